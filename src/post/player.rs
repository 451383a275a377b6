//! Plays a Shadertoy project: its buffers, its cube map and its image.

use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec4};

use super::cover::{Cover, Form, InputNeeds, Job, writes_every_pixel};
use super::graph::default_format;
use super::playback::{KEYS, Media, Playback, reads_channel};
use super::pool::{Lease, Shape};
use super::report::{Hindrance, PassReport, require};
use crate::assets::{Assets, Shader, Sprite, Surface};
use crate::canvas::{Binding, DrawList, ShadertoyAlpha};
use crate::error::ensure;
use crate::renderer::{Renderer, SurfaceOptions, TextureOptions};
use crate::shader::{ChannelFilter, ChannelInput, ChannelSource, MediaKind, PassKind, Project, TextureKind};
use crate::types::{Checkpoints, Contents, Filter, Format, PixelRect, Sampling, Wrap, handles};
use crate::{Error, Result};

const CUBE_SIDE: u32 = 1024;
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];
const KEYBOARD_SIZE: UVec2 = UVec2::new(KEYS as u32, 3);

handles! {
    /// A Shadertoy [`Project`] with its buffers and its clock.
    pub struct Player;
}

pub(super) struct PlayerInfo {
    playback: Playback,
    /// For each pass of the project.
    tabs: Vec<Tab>,
    keyboard: Option<Keyboard>,
}

struct Tab {
    name: Arc<str>,
    shader: Shader,
    /// The latest result first, then the other half of a double buffer. They are stored bottom row first,
    /// as on the site, so that growing or shrinking keeps the bottom left.
    surfaces: Vec<Surface>,
    /// Which of them was the latest.
    earlier: Checkpoints<Surface>,
}

struct Keyboard {
    texture: Sprite,
    uploaded: [[u8; KEYS]; 3],
}

impl Renderer {
    /// Loads any file that [`Project::load`] does.
    pub fn load_player(&mut self, path: impl AsRef<Path>) -> Result<Player> {
        self.create_player(self.load_project(path.as_ref())?)
    }

    /// Makes a player that stands at frame 0. Its buffers take the size of what it is first played on.
    pub fn create_player(&mut self, project: Project) -> Result<Player> {
        let tabs = self.new_tabs(&project)?;
        Ok(self.post.players.insert(PlayerInfo { playback: Playback::new(project), tabs, keyboard: None }))
    }

    /// Gives a player new code. Its clock runs on, and it keeps its media, its uniforms' values, and the
    /// buffers that are still alike.
    pub fn replace_project(&mut self, player: Player, project: Project) -> Result<()> {
        self.playback(player)?;
        let mut tabs = self.new_tabs(&project)?;
        let playback = &mut self.post.players[player].playback;
        let before = playback.replace_project(project.clone());
        let mut old = std::mem::take(&mut self.post.players[player].tabs);
        for (index, (tab, pass)) in tabs.iter_mut().zip(project.passes()).enumerate() {
            let at = before.passes().iter().position(|old| old.kind == pass.kind);
            let Some(at) = at.filter(|_| holder_of(&project, index) == index) else { continue };
            // The old handle has the uniforms' values.
            if self.replace_shader(old[at].shader, pass.program.clone()).is_ok() {
                std::mem::swap(&mut tab.shader, &mut old[at].shader);
            }
            if needs(&before, at) == needs(&project, index) {
                tab.surfaces = std::mem::take(&mut old[at].surfaces);
                tab.earlier = std::mem::take(&mut old[at].earlier);
            }
        }
        self.post.players[player].tabs = tabs;
        self.free_tabs(old);
        Ok(())
    }

    /// Frees a player with its buffers, but not the media that it was given.
    pub fn free_player(&mut self, player: Player) -> Result<()> {
        let info = self.post.players.remove(player).ok_or(Error::Stale("player"))?;
        if let Some(keyboard) = info.keyboard {
            self.remove_sprite(keyboard.texture);
        }
        self.free_tabs(info.tabs);
        Ok(())
    }

    /// A player's controls.
    pub fn playback(&mut self, player: Player) -> Result<&mut Playback> {
        self.settle();
        Ok(&mut self.post.players.get_mut(player).ok_or(Error::Stale("player"))?.playback)
    }

    /// The shaders of a player's passes, in the project's order, for setting uniforms that they declare.
    pub fn player_shaders(&self, player: Player) -> Result<Vec<Shader>> {
        Ok(self.player(player)?.tabs.iter().map(|tab| tab.shader).collect())
    }

    /// The surface that holds the latest result of a buffer or of Cube A, once that has run. A buffer's first
    /// row is the picture's bottom. The surface is the player's, so it cannot be freed or resized, and may be
    /// another after the next frame.
    pub fn player_buffer(&self, player: Player, pass: PassKind) -> Result<Option<Surface>> {
        Ok(self.player(player)?.latest(pass))
    }

    /// Runs a player's next frame, and replaces all of `target` with its image. This needs no frame.
    ///
    /// # Errors
    /// Names any [media](Playback::media) that has not been supplied, and then draws nothing.
    pub fn play(&mut self, player: Player, target: Surface) -> Result<()> {
        self.playback(player)?;
        let (info, _) = self.assets.surface(target)?;
        ensure!(info.kind == TextureKind::Flat, "`{}` is not flat, so nothing can play on it", info.name);
        if self.player_reads(player, Some(target)) {
            return Err(Error::SamplesTarget(info.name.to_string()));
        }
        self.run_player(player, None, target, Job::Draw)
    }

    fn player(&self, player: Player) -> Result<&PlayerInfo> {
        self.post.players.get(player).ok_or(Error::Stale("player"))
    }

    fn new_tabs(&mut self, project: &Project) -> Result<Vec<Tab>> {
        let mut tabs = Vec::new();
        for pass in project.passes() {
            let shader = self.add_shader(pass.program.clone());
            let shader = shader.inspect_err(|_| self.free_tabs(std::mem::take(&mut tabs)))?;
            let (surfaces, earlier) = Default::default();
            tabs.push(Tab { name: pass.program.name().into(), shader, surfaces, earlier });
        }
        Ok(tabs)
    }

    fn free_tabs(&mut self, tabs: Vec<Tab>) {
        for tab in tabs {
            tab.surfaces.iter().for_each(|surface| self.remove_sprite(surface.sprite()));
            // This fails only if the caller has freed it already.
            self.free_shader(tab.shader).ok();
        }
    }

    pub(super) fn player_reads(&self, player: Player, target: Option<Surface>) -> bool {
        let mut textures = self.post.players[player].playback.media.iter().filter_map(|media| media.texture);
        target.is_some_and(|target| textures.any(|texture| self.is_part_of(texture, target)))
    }

    /// `input` stands in for each picture and video that was not supplied.
    pub(super) fn run_player(
        &mut self,
        player: Player,
        input: Option<Sprite>,
        target: Surface,
        job: Job,
    ) -> Result<()> {
        self.check_media(player, input)?;
        self.post.players[player].tabs.iter().try_for_each(|tab| self.assets.shader(tab.shader).map(drop))?;
        self.fit_buffers(player, self.size_of(target)?)?;
        self.update_keyboard(player)?;

        let (outer, recording) = (self.inputs(), self.gpu.next_recording());
        let playback = &mut self.post.players[player].playback;
        let restarted = playback.progress.frame.is_none();
        let runs_buffers =
            job == Job::Prepare || restarted || playback.progress.renewed || !playback.is_paused();
        let inputs = if job == Job::Draw { playback.advance(outer, recording) } else { outer };
        if restarted && job == Job::Draw {
            self.clear_buffers(player);
        }
        let count = self.post.players[player].tabs.len();
        for index in if runs_buffers { 0 } else { count - 1 }..count {
            self.run_tab(player, index, input, target, inputs, job)?;
            self.post.pool.end_leases(Lease::Pass);
        }
        if job == Job::Draw {
            self.post.players[player].playback.end_frame();
        }
        Ok(())
    }

    fn check_media(&self, player: Player, input: Option<Sprite>) -> Result<()> {
        let playback = &self.post.players[player].playback;
        for media in &playback.media {
            let Media { name, kind, pass, channel, .. } = media;
            let place = || format!("iChannel{channel} of {pass} in {}", playback.project.name());
            let Some(texture) = texture_of(media, input) else {
                return Err(Error::Invalid(format!(
                    "{} reads the {kind:?} `{name}`, which was not supplied; give it with `Playback::set_media`",
                    place()
                )));
            };
            let (given, wanted) = (self.assets.sprite(texture)?.kind, media.texture_kind());
            ensure!(given == wanted, "{} takes a {wanted:?} texture, but was given a {given:?} one", place());
        }
        Ok(())
    }

    /// Makes or resizes the buffers.
    fn fit_buffers(&mut self, player: Player, size: UVec2) -> Result<()> {
        for index in 0..self.post.players[player].tabs.len() {
            let project = &self.post.players[player].playback.project;
            let cube = project.passes()[index].kind == PassKind::Cubemap;
            let Needs { surfaces, mipmaps } = needs(project, index);
            let (size, format) = if cube {
                (UVec2::splat(CUBE_SIDE), Format::Rgba16Float)
            } else {
                (size, Format::Rgba32Float)
            };
            for half in 0..surfaces {
                let tab = &self.post.players[player].tabs[index];
                match tab.surfaces.get(half) {
                    Some(&surface) if self.size_of(surface)? == size => continue,
                    Some(&surface) => self.reallocate_surface(surface, size)?,
                    None => {
                        let named = SurfaceOptions::named(&*tab.name).data();
                        let options = SurfaceOptions { format, mipmaps, cube, storage: !cube, ..named };
                        let surface = self.create_surface_with(size, options)?;
                        self.post.players[player].tabs[index].surfaces.push(surface);
                    }
                }
                self.post.players[player].playback.change_progress(|progress| progress.renewed = true);
            }
        }
        Ok(())
    }

    fn clear_buffers(&mut self, player: Player) {
        let tabs = std::mem::take(&mut self.post.players[player].tabs);
        for &surface in tabs.iter().flat_map(|tab| &tab.surfaces) {
            let cube = self.assets.surface(surface).is_ok_and(|(info, _)| info.kind == TextureKind::Cube);
            let mut canvas = self.canvas_on(surface);
            for face in 0..if cube { 6 } else { 1 } {
                canvas.push_cube_face(surface, face);
                canvas.clear(Vec4::ZERO);
                canvas.pop_target();
            }
            canvas.build_mipmaps(surface);
        }
        self.post.players[player].tabs = tabs;
    }

    fn update_keyboard(&mut self, player: Player) -> Result<()> {
        let PlayerInfo { playback, keyboard, .. } = &self.post.players[player];
        let mut inputs = playback.project.passes().iter().flat_map(|pass| &pass.inputs);
        let (keys, wanted) = (playback.keys, inputs.any(|input| input.source == ChannelSource::Keyboard));
        let texture = match keyboard {
            Some(Keyboard { texture, uploaded }) if wanted && *uploaded != keys => {
                let texture = *texture;
                self.write_texture(texture, PixelRect::of_size(KEYBOARD_SIZE), keys.as_flattened())?;
                texture
            }
            None if wanted => {
                let name = Some("keyboard".into());
                let options = TextureOptions { name, format: Format::R8, ..TextureOptions::default() };
                self.create_texture(KEYBOARD_SIZE, keys.as_flattened(), options)?
            }
            _ => return Ok(()),
        };
        self.post.players[player].keyboard = Some(Keyboard { texture, uploaded: keys });
        Ok(())
    }

    fn run_tab(
        &mut self,
        player: Player,
        index: usize,
        input: Option<Sprite>,
        image: Surface,
        inputs: crate::Inputs,
        job: Job,
    ) -> Result<()> {
        let offers_mipmaps = self.bind_channels(player, index, input, job)?;
        let PlayerInfo { tabs, playback, .. } = &self.post.players[player];
        let (tab, holder) = (&tabs[index], holder_of(&playback.project, index));
        let (name, buffer) = (tab.name.clone(), tabs[holder].surfaces.last().copied());
        let (shader, program) = (tab.shader, self.program(tab.shader)?);
        let picks_mipmaps = offers_mipmaps && program.chooses_mipmaps();
        // Derivatives come from blocks of 2x2 pixels, which are the site's only if rows run the same way.
        let inverted = if buffer.is_none() && (picks_mipmaps || program.as_compute().is_err()) {
            let info = self.assets.sprite(image.sprite())?;
            let shape =
                Shape { size: info.size, format: default_format(info.format, info.format), mipmaps: false };
            Some(self.borrow_surface(shape, Lease::Pass)?)
        } else {
            None
        };
        let cover = Cover {
            name: &name,
            shader,
            source: self.white(),
            sampling: Sampling::NEAREST,
            target: buffer.or(inverted).unwrap_or(image),
            alpha: if buffer.is_some() { ShadertoyAlpha::Written } else { ShadertoyAlpha::Opaque },
            form: Form::straight(Contents::Premultiplied),
            bottom_up: buffer.or(inverted).is_some(),
            background: buffer.is_none().then_some(Vec4::W),
            compute: require(!picks_mipmaps, Hindrance::Mipmaps),
            inputs,
        };
        let compute = self.run_cover(&cover, job)?;
        if let Some(inverted) = inverted {
            self.turn_over(inverted, image, job)?;
        }
        if job == Job::Draw {
            self.post.players[player].tabs[holder].swap_halves(self.gpu.next_recording());
            self.post.reports.pending.push(PassReport { name, merged: Err(Hindrance::Project), compute });
        }
        Ok(())
    }

    /// Sets a pass's channels and their times, and says whether any is read with mipmaps.
    fn bind_channels(
        &mut self,
        player: Player,
        index: usize,
        input: Option<Sprite>,
        job: Job,
    ) -> Result<bool> {
        let shader = self.post.players[player].tabs[index].shader;
        let (mut times, mut mipmaps) = ([0.0; 4], false);
        for (channel, time) in times.iter_mut().enumerate() {
            let binding = match self.post.players[player].channel(index, channel as u8, input) {
                Some((binding, seconds)) => {
                    (*time, mipmaps) = (seconds.into(), mipmaps || binding.sampling.filter.uses_mipmaps());
                    Binding {
                        sprite: self.readable(
                            binding.sprite,
                            binding.sampling,
                            InputNeeds::default(),
                            job,
                        )?,
                        ..binding
                    }
                }
                // Left unset, `iChannel0` would read the draw's own texture.
                None => {
                    Binding { sprite: self.assets.unset[0], sampling: Sampling::NEAREST, bottom_up: true }
                }
            };
            let info = self.assets.shader(shader)?;
            // The caller may have replaced the shader by one of another dialect.
            let Some(sampler) = info.interface().sampler_index(CHANNELS[channel]) else { continue };
            if sampler == 0 {
                // In WebGL, a sampler of the author's own that nobody sets reads the first channel.
                let (before, samplers) =
                    (self.list.uniforms().binding(shader, info, 0), &info.interface().samplers);
                for own in (4..samplers.len()).filter(|&own| samplers[own].kind == samplers[0].kind) {
                    if self.list.uniforms().binding(shader, info, own).is_none_or(|set| Some(set) == before) {
                        self.list.uniforms().bind(shader, info, own, Some(binding));
                    }
                }
            }
            self.list.uniforms().bind(shader, info, sampler, Some(binding));
        }
        if self.program(shader)?.interface().uniform_index("iChannelTime").is_some() {
            self.set_uniform(shader, "iChannelTime", &times)?;
        }
        Ok(mipmaps)
    }
}

#[cfg(feature = "compiler")]
impl crate::Reload for Player {
    fn files(&self, renderer: &Renderer) -> Result<Vec<std::path::PathBuf>> {
        Ok(renderer.player(*self)?.playback.project.source_files().to_vec())
    }

    fn reload(&self, renderer: &mut Renderer, path: &Path) -> Result<()> {
        let project = renderer.player(*self)?.playback.project.load_again(path)?;
        renderer.replace_project(*self, project)
    }
}

impl Tab {
    /// Makes the half that this recording draws on the latest.
    fn swap_halves(&mut self, recording: u64) {
        if let [latest, _] = self.surfaces[..] {
            self.earlier.save(recording, latest);
            self.surfaces.reverse();
        }
    }
}

impl PlayerInfo {
    pub(super) fn buffers(&self) -> impl Iterator<Item = Surface> {
        self.tabs.iter().flat_map(|tab| &tab.surfaces).copied()
    }

    pub(super) fn confirm(&mut self, recording: u64) {
        self.playback.earlier.confirm(recording).for_each(drop);
        self.tabs.iter_mut().for_each(|tab| tab.earlier.confirm(recording).for_each(drop));
    }

    /// Undoes the frames of this recording and the later ones. Any that are still in `list` were built on
    /// the lost ones, and would overwrite the halves that are the latest again, so they are cancelled.
    pub(super) fn rewind(&mut self, recording: u64, assets: &Assets, list: &mut DrawList) {
        for Tab { surfaces, earlier, .. } in &mut self.tabs {
            if earlier.rewind(recording).last().is_some_and(|latest| latest != surfaces[0]) {
                surfaces.reverse();
            }
        }
        if self.playback.rewind(recording) {
            self.buffers().for_each(|buffer| {
                list.commands_mut().cancel_draws_on(assets.sprites[buffer.sprite()].texture)
            });
        }
    }

    fn latest(&self, kind: PassKind) -> Option<Surface> {
        let index = self.playback.project.passes().iter().position(|pass| pass.kind == kind)?;
        self.tabs[index].surfaces.first().copied()
    }

    /// What a channel of a pass reads now, and its time.
    fn channel(&self, index: usize, channel: u8, input: Option<Sprite>) -> Option<(Binding, f32)> {
        let pass = &self.playback.project.passes()[index];
        let wiring =
            pass.inputs.iter().find(|input| input.channel == channel && reads_channel(pass, channel))?;
        let (sprite, time) = match wiring.source {
            ChannelSource::Pass(kind) => (self.latest(kind)?.sprite(), 0.0),
            ChannelSource::Keyboard => (self.keyboard.as_ref()?.texture, 0.0),
            ChannelSource::Media { .. } => {
                let here = |media: &&Media| (media.pass, media.channel) == (pass.kind, channel);
                let media = self.playback.media.iter().find(here)?;
                (texture_of(media, input)?, media.time)
            }
        };
        Some((Binding { sprite, sampling: sampling_of(wiring), bottom_up: !wiring.vflip }, time))
    }
}

fn texture_of(media: &Media, input: Option<Sprite>) -> Option<Sprite> {
    media.texture.or(input.filter(|_| matches!(media.kind, MediaKind::Texture | MediaKind::Video)))
}

fn sampling_of(input: &ChannelInput) -> Sampling {
    let filter = match input.filter {
        ChannelFilter::Nearest => Filter::Nearest,
        ChannelFilter::Linear => Filter::Linear,
        ChannelFilter::Mipmap => Filter::Mipmap,
    };
    Sampling { filter, wrap: if input.repeat { Wrap::Repeat } else { Wrap::Clamp } }
}

/// What a pass draws on.
#[derive(PartialEq)]
struct Needs {
    surfaces: usize,
    mipmaps: bool,
}

/// The pass that has the surfaces which this one draws on: itself, unless an export lists its buffer twice.
fn holder_of(project: &Project, index: usize) -> usize {
    let passes = project.passes();
    passes.iter().position(|pass| pass.kind == passes[index].kind).unwrap_or(index)
}

fn needs(project: &Project, index: usize) -> Needs {
    let pass = &project.passes()[index];
    let reads_it = |input: &&ChannelInput| input.source == ChannelSource::Pass(pass.kind);
    // The site has two of everything, which only a pass that sees its older pixels can tell.
    let mut writers = project.passes().iter().filter(|other| other.kind == pass.kind);
    let double = writers
        .any(|pass| pass.inputs.iter().any(|input| reads_it(&input)) || !writes_every_pixel(&pass.program));
    let holds = pass.kind != PassKind::Image && holder_of(project, index) == index;
    let mut readers = project.passes().iter().flat_map(|pass| &pass.inputs).filter(reads_it);
    Needs {
        surfaces: if holds { 1 + usize::from(double) } else { 0 },
        mipmaps: readers.any(|input| input.filter == ChannelFilter::Mipmap),
    }
}
