//! What a player's `iChannel0` to `iChannel3` read: buffers, media and the keyboard.

use glam::UVec2;

use super::media::reads_channel;
use super::playback::KEYS;
use super::{Media, PlayerInfo};
use crate::assets::{Assets, Sprite};
use crate::canvas::Binding;
use crate::core::{Core, TextureOptions};
use crate::error::ensure;
use crate::post::full_screen::{InputNeeds, PassContext};
use crate::shader::{ChannelFilter, ChannelInput, ChannelSource, MediaKind};
use crate::types::{Filter, Format, PixelRect, Sampling, Wrap};
use crate::{Error, Result};

const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];
const KEYBOARD_SIZE: UVec2 = UVec2::new(KEYS as u32, 3);

pub(super) struct Keyboard {
    pub texture: Sprite,
    uploaded: [[u8; KEYS]; 3],
}

impl PlayerInfo {
    pub(super) fn check_media(&self, assets: &Assets, input: Option<Sprite>) -> Result<()> {
        let playback = &self.playback;
        for media in playback.media() {
            let Media { name, kind, pass, channel, .. } = media;
            let place = || format!("iChannel{channel} of {pass} in {}", playback.project().name());
            let Some(texture) = texture_of(media, input) else {
                return Err(Error::MissingMedia {
                    name: name.clone(),
                    reader: format!("{} reads the {kind:?}", place()),
                });
            };
            let (given, wanted) = (assets.sprite(texture)?.kind, media.texture_kind());
            ensure!(given == wanted, "{} takes a {wanted:?} texture, but was given a {given:?} one", place());
        }
        Ok(())
    }

    pub(super) fn update_keyboard(&mut self, core: &mut Core) -> Result<()> {
        let Self { playback, keyboard, .. } = self;
        let mut inputs = playback.project().passes().iter().flat_map(|pass| &pass.inputs);
        let (keys, wanted) = (playback.keys(), inputs.any(|input| input.source == ChannelSource::Keyboard));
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
    pub(super) fn bind_channels(
        &mut self,
        cx: &mut PassContext<'_>,
        index: usize,
        input: Option<Sprite>,
    ) -> Result<bool> {
        let shader = self.tabs[index].shader;
        let (mut times, mut mipmaps) = ([0.0; 4], false);
        for (channel, time) in times.iter_mut().enumerate() {
            let binding = match self.channel(index, channel as u8, input) {
                Some((binding, seconds)) => {
                    (*time, mipmaps) = (seconds.into(), mipmaps || binding.sampling.filter.uses_mipmaps());
                    let sprite = cx.readable(binding.sprite, binding.sampling, InputNeeds::default())?;
                    Binding { sprite, ..binding }
                }
                // Left unset, `iChannel0` would read the draw's own texture.
                None => Binding {
                    sprite: cx.core.assets().unset[0],
                    sampling: Sampling::NEAREST,
                    bottom_up: true,
                },
            };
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
    fn channel(&self, index: usize, channel: u8, input: Option<Sprite>) -> Option<(Binding, f32)> {
        let pass = &self.playback.project().passes()[index];
        let wiring =
            pass.inputs.iter().find(|input| input.channel == channel && reads_channel(pass, channel))?;
        let (sprite, time) = match wiring.source {
            ChannelSource::Pass(kind) => (self.latest(kind)?.sprite(), 0.0),
            ChannelSource::Keyboard => (self.keyboard.as_ref()?.texture, 0.0),
            ChannelSource::Media { .. } => {
                let here = |media: &&Media| (media.pass, media.channel) == (pass.kind, channel);
                let media = self.playback.media().iter().find(here)?;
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
