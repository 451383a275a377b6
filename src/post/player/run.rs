//! Drawing one frame of a player, with what its `iChannel0` to `iChannel3` read: buffers, media and the keyboard.

use glam::{UVec2, Vec4};

use super::playback::{KEYS, reads_channel};
use super::tab::{BufferNeeds, holder_of};
use super::{Media, Player, PlayerInfo};
use crate::assets::{Assets, Sprite, Surface};
use crate::canvas::{Binding, ShadertoyAlpha};
use crate::core::{Core, TextureOptions};
use crate::error::ensure;
use crate::post::full_screen::{AlphaForm, FullScreenPass, InputNeeds, PassContext};
use crate::post::pool::{Lease, SurfaceSpec};
use crate::post::report::{Hindrance, IN_PROJECT, MIPMAPS, PassReport, require};
use crate::post::{Post, Purpose};
use crate::shader::abi::Switches;
use crate::shader::{ChannelFilter, ChannelInput, ChannelSource, MediaKind, TextureKind};
use crate::types::{Contents, Filter, Format, Inputs, PixelRect, Sampling, Wrap};
use crate::{Error, Result};

const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];
const KEYBOARD_SIZE: UVec2 = UVec2::new(KEYS as u32, 3);

pub(super) struct Keyboard {
    pub texture: Sprite,
    uploaded: [[u8; KEYS]; 3],
}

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
        self.input = input;
        self.check_media(cx.core.assets())?;
        self.tabs.iter().try_for_each(|tab| cx.core.assets().shader(tab.shader).map(drop))?;
        let size = cx.core.assets().sprite(target.sprite())?.size;
        for (index, tab) in self.tabs.iter_mut().enumerate() {
            let needs = BufferNeeds::of(self.playback.project(), index);
            if tab.fit(cx.core, needs, size)? {
                self.playback.note_new_buffer();
            }
        }
        self.update_keyboard(cx.core)?;

        let outer = cx.core.clock().inputs();
        let draws = cx.purpose == Purpose::Draw;
        let runs_buffers = !draws || self.playback.runs_buffers();
        if draws && self.playback.is_at_start() {
            self.tabs.iter().for_each(|tab| tab.buffer.clear(cx.core));
        }
        let inputs = if draws { self.playback.advance(outer, cx.core.gpu()) } else { outer };
        // The image is the last pass.
        let count = self.tabs.len();
        for index in if runs_buffers { 0 } else { count - 1 }..count {
            self.run_tab(cx, index, target, inputs)?;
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
        tab: usize,
        image: Surface,
        inputs: Inputs,
    ) -> Result<()> {
        let offers_mipmaps = self.bind_channels(cx, tab)?;
        let Self { tabs, playback, .. } = self;
        let (tab, holder) = (&tabs[tab], holder_of(playback.project(), tab));
        let (name, buffer) = (tab.name.clone(), tabs[holder].buffer.back());
        let (shader, program) = (tab.shader, &cx.core.assets().shader(tab.shader)?.program);
        let picks_mipmaps = offers_mipmaps && program.chooses_mipmaps();
        // Derivatives come from blocks of 2x2 pixels, which match the site's only if rows run bottom up as there.
        // So an image that may use them is drawn upside down, and then copied.
        let inverts = buffer.is_none() && (picks_mipmaps || program.as_compute().is_err());
        let info = cx.core.assets().sprite(image.sprite())?;
        let spec = SurfaceSpec::between(info, info);
        let inverted = inverts.then(|| cx.borrow_surface(spec, Lease::Pass)).transpose()?;
        let pass = FullScreenPass {
            name: &name,
            shader,
            source: cx.core.assets().white,
            sampling: Sampling::NEAREST,
            target: buffer.or(inverted).unwrap_or(image),
            alpha: if buffer.is_some() { ShadertoyAlpha::Written } else { ShadertoyAlpha::Opaque },
            form: AlphaForm { premultiplied: false, between: None, result: Contents::Premultiplied },
            bottom_up: buffer.or(inverted).is_some(),
            background: buffer.is_none().then_some(Vec4::W),
            compute: require(!picks_mipmaps, MIPMAPS),
            inputs,
            switches: Switches::empty(),
        };
        let compute = cx.draw(&pass)?;
        if let Some(inverted) = inverted {
            cx.copy_flipped(inverted, image)?;
        }
        if cx.purpose == Purpose::Draw {
            self.tabs[holder].buffer.swap(cx.core.gpu());
            cx.reports.push(PassReport { name, merged: Err(Hindrance::Rule(IN_PROJECT)), compute });
        }
        Ok(())
    }

    fn check_media(&self, assets: &Assets) -> Result<()> {
        let playback = &self.playback;
        for media in playback.media() {
            let Media { name, kind, pass, channel, .. } = media;
            let place = || format!("iChannel{channel} of {pass} in {}", playback.project().name());
            let Some(texture) = self.texture_of(media) else {
                let reader = format!("{} reads the {kind:?}", place());
                return Err(Error::MissingMedia { name: name.clone(), reader });
            };
            let (given, wanted) = (assets.sprite(texture)?.kind, media.texture_kind());
            ensure!(given == wanted, "{} takes a {wanted:?} texture, but was given a {given:?} one", place());
        }
        Ok(())
    }

    fn update_keyboard(&mut self, core: &mut Core) -> Result<()> {
        let Self { playback, keyboard, .. } = self;
        let mut inputs = playback.project().passes().iter().flat_map(|pass| &pass.inputs);
        let (keys, wanted) = (playback.keys, inputs.any(|input| input.source == ChannelSource::Keyboard));
        let texture = match keyboard {
            Some(Keyboard { texture, uploaded }) if wanted && *uploaded != keys => {
                core.write_texture(*texture, PixelRect::of_size(KEYBOARD_SIZE), keys.as_flattened())?;
                *texture
            }
            None if wanted => {
                let name = Some("keyboard".into());
                let options = TextureOptions { name, format: Format::R8, ..TextureOptions::default() };
                core.create_texture(KEYBOARD_SIZE, keys.as_flattened(), options)?
            }
            _ => return Ok(()),
        };
        self.keyboard = Some(Keyboard { texture, uploaded: keys });
        Ok(())
    }

    /// Sets a pass's channels and their times, and says whether any is read with mipmaps.
    fn bind_channels(&mut self, cx: &mut PassContext<'_>, index: usize) -> Result<bool> {
        let shader = self.tabs[index].shader;
        let (mut times, mut mipmaps) = ([0.0; 4], false);
        for (channel, time) in times.iter_mut().enumerate() {
            // Left unset, `iChannel0` would read the draw's own texture.
            let sprite = cx.core.assets().unset[0];
            let mut binding = Binding { sprite, sampling: Sampling::NEAREST, bottom_up: true };
            if let Some((wired, seconds)) = self.channel(index, channel as u8) {
                (*time, mipmaps) = (seconds.into(), mipmaps || wired.sampling.filter.uses_mipmaps());
                let sprite = cx.readable(wired.sprite, wired.sampling, InputNeeds::default())?;
                binding = Binding { sprite, ..wired };
            }
            let (list, assets) = cx.core.list_and_assets();
            let info = assets.shader(shader)?;
            // The caller may have replaced the shader by one of another dialect.
            let Some(sampler) = info.interface().sampler_index(CHANNELS[channel]) else { continue };
            if sampler == 0 {
                // In WebGL, a sampler of the author's own that nobody sets reads the first channel.
                let (before, samplers) =
                    (list.uniforms().binding(shader, info, 0), &info.interface().samplers);
                for own in (4..samplers.len()).filter(|&own| samplers[own].kind == samplers[0].kind) {
                    if list.uniforms().binding(shader, info, own).is_none_or(|set| Some(set) == before) {
                        list.uniforms().bind(shader, info, own, Some(binding));
                    }
                }
            }
            list.uniforms().bind(shader, info, sampler, Some(binding));
        }
        if cx.core.assets().shader(shader)?.interface().uniform_index("iChannelTime").is_some() {
            cx.core.set_uniform(shader, "iChannelTime", &times)?;
        }
        Ok(mipmaps)
    }

    /// What a channel of a pass reads now, and its time.
    fn channel(&self, index: usize, channel: u8) -> Option<(Binding, f32)> {
        let pass = &self.playback.project().passes()[index];
        let wiring =
            pass.inputs.iter().find(|input| input.channel == channel && reads_channel(pass, channel))?;
        let (sprite, time) = match wiring.source {
            ChannelSource::Pass(kind) => (self.latest(kind)?.sprite(), 0.0),
            ChannelSource::Keyboard => (self.keyboard.as_ref()?.texture, 0.0),
            ChannelSource::Media { .. } => {
                let here = |media: &&Media| (media.pass, media.channel) == (pass.kind, channel);
                let media = self.playback.media().iter().find(here)?;
                (self.texture_of(media)?, media.time)
            }
        };
        Some((Binding { sprite, sampling: sampling_of(wiring), bottom_up: !wiring.vflip }, time))
    }

    fn texture_of(&self, media: &Media) -> Option<Sprite> {
        media.texture.or(self.input.filter(|_| matches!(media.kind, MediaKind::Texture | MediaKind::Video)))
    }
}

fn sampling_of(input: &ChannelInput) -> Sampling {
    let filter = match input.filter {
        ChannelFilter::Nearest => Filter::Nearest,
        ChannelFilter::Linear => Filter::Linear,
        ChannelFilter::Mipmap => Filter::Mipmap,
    };
    Sampling { filter, wrap: if input.repeat { Wrap::Repeat } else { Wrap::Clamp } }
}
