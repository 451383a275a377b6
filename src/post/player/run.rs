//! Drawing one frame of a player.

use glam::Vec4;

use super::tab::{BufferNeeds, holder_of};
use super::{Player, PlayerInfo};
use crate::assets::{Sprite, Surface};
use crate::canvas::ShadertoyAlpha;
use crate::core::Core;
use crate::error::ensure;
use crate::post::full_screen::{AlphaForm, FullScreenPass, PassContext};
use crate::post::pool::{Lease, SurfaceSpec};
use crate::post::report::{Hindrance, PassReport, require};
use crate::post::{Post, Purpose};
use crate::shader::TextureKind;
use crate::types::{Contents, Inputs, Sampling};
use crate::{Error, Result};

impl Post {
    pub fn play(&mut self, core: &mut Core, player: Player, target: Surface) -> Result<()> {
        self.player_mut(core, player)?;
        let Self { players, pool, reports, options, .. } = self;
        let mut cx = PassContext { core, pool, reports, options: *options, purpose: Purpose::Draw };
        let (info, _) = cx.core.assets().surface(target)?;
        ensure!(info.kind == TextureKind::Flat, "`{}` is not flat, so nothing can play on it", info.name);
        if players[player].reads(&cx, target) {
            return Err(Error::SamplesTarget(info.name.to_string()));
        }
        players[player].run(&mut cx, None, target)
    }
}

impl PlayerInfo {
    /// Whether its media rule out drawing on this surface.
    pub(in crate::post) fn reads(&self, cx: &PassContext<'_>, surface: Surface) -> bool {
        let mut textures = self.playback.media().iter().filter_map(|media| media.texture);
        textures.any(|texture| cx.is_part_of(texture, surface))
    }

    /// `input` stands in for each picture and video that was not supplied.
    pub(in crate::post) fn run(
        &mut self,
        cx: &mut PassContext<'_>,
        input: Option<Sprite>,
        target: Surface,
    ) -> Result<()> {
        self.check_media(cx.core.assets(), input)?;
        self.tabs.iter().try_for_each(|tab| cx.core.assets().shader(tab.shader).map(drop))?;
        let size = cx.core.assets().sprite(target.sprite())?.size;
        for (index, tab) in self.tabs.iter_mut().enumerate() {
            let needs = BufferNeeds::of(self.playback.project(), index);
            tab.fit(cx.core, needs, size, || self.playback.note_new_buffer())?;
        }
        self.update_keyboard(cx.core)?;

        let (outer, recording) = (cx.core.clock().inputs(), cx.core.gpu().next_recording());
        let draws = cx.purpose == Purpose::Draw;
        let runs_buffers = !draws || self.playback.runs_buffers();
        if draws && self.playback.is_at_start() {
            self.tabs.iter().for_each(|tab| tab.buffer.clear(cx.core));
        }
        let inputs = if draws { self.playback.advance(outer, recording) } else { outer };
        // The image is the last pass.
        let count = self.tabs.len();
        for index in if runs_buffers { 0 } else { count - 1 }..count {
            self.run_tab(cx, index, input, target, inputs)?;
            cx.pool.end_leases(Lease::Pass);
        }
        if draws {
            self.playback.end_frame();
        }
        Ok(())
    }

    fn run_tab(
        &mut self,
        cx: &mut PassContext<'_>,
        index: usize,
        input: Option<Sprite>,
        image: Surface,
        inputs: Inputs,
    ) -> Result<()> {
        let offers_mipmaps = self.bind_channels(cx, index, input)?;
        let Self { tabs, playback, .. } = self;
        let (tab, holder) = (&tabs[index], holder_of(playback.project(), index));
        let (name, buffer) = (tab.name.clone(), tabs[holder].buffer.back());
        let (shader, program) = (tab.shader, &cx.core.assets().shader(tab.shader)?.program);
        let picks_mipmaps = offers_mipmaps && program.chooses_mipmaps();
        // Derivatives come from blocks of 2x2 pixels, which match the site's only if rows run bottom up as there.
        // So an image that may use them is drawn upside down, and then copied.
        let inverted = if buffer.is_none() && (picks_mipmaps || program.as_compute().is_err()) {
            let info = cx.core.assets().sprite(image.sprite())?;
            let spec = SurfaceSpec::between(info, info);
            Some(cx.borrow_surface(spec, Lease::Pass)?)
        } else {
            None
        };
        let pass = FullScreenPass {
            name: &name,
            shader,
            source: cx.core.assets().white,
            sampling: Sampling::NEAREST,
            target: buffer.or(inverted).unwrap_or(image),
            alpha: if buffer.is_some() { ShadertoyAlpha::Written } else { ShadertoyAlpha::Opaque },
            form: AlphaForm::straight(Contents::Premultiplied),
            bottom_up: buffer.or(inverted).is_some(),
            background: buffer.is_none().then_some(Vec4::W),
            compute: require(!picks_mipmaps, Hindrance::Mipmaps),
            inputs,
        };
        let compute = cx.draw(&pass)?;
        if let Some(inverted) = inverted {
            cx.copy_flipped(inverted, image)?;
        }
        if cx.purpose == Purpose::Draw {
            self.tabs[holder].buffer.swap(cx.core.gpu().next_recording());
            cx.reports.pending.push(PassReport { name, merged: Err(Hindrance::Project), compute });
        }
        Ok(())
    }
}
