//! The pictures, videos and sounds that a project reads, and that the caller supplies.

use crate::assets::Sprite;
use crate::shader::{ChannelSource, MediaKind, PassKind, ProjectPass, TextureKind};

/// A picture, video or sound that a project reads, and that does not come with it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Media {
    /// The site's path for it or, in a lone shader, the channel's name.
    pub name: String,
    /// What it is.
    pub kind: MediaKind,
    /// The pass that reads it.
    pub pass: PassKind,
    /// The `iChannel` that it is there.
    pub channel: u8,
    /// What has been supplied for it.
    pub texture: Option<Sprite>,
    /// Its `iChannelTime`.
    pub time: f32,
}

impl Media {
    /// The kind of texture that can stand for it.
    pub fn texture_kind(&self) -> TextureKind {
        match self.kind {
            MediaKind::Cubemap => TextureKind::Cube,
            MediaKind::Volume => TextureKind::Volume,
            MediaKind::Texture | MediaKind::Video | MediaKind::Audio => TextureKind::Flat,
        }
    }

    /// Its whole name, its file's name, `iChannel0` for that channel of any pass, or `Buffer A.iChannel0`.
    pub(super) fn answers_to(&self, name: &str) -> bool {
        let is_channel =
            |name: &str| name.strip_prefix("iChannel").is_some_and(|n| n.parse() == Ok(self.channel));
        let in_pass =
            |(pass, channel)| is_channel(channel) && self.pass.to_string().eq_ignore_ascii_case(pass);
        self.name == name
            || self.name.rsplit('/').next() == Some(name)
            || is_channel(name)
            || name.rsplit_once('.').is_some_and(in_pass)
    }
}

pub(super) fn media_of(pass: &ProjectPass) -> impl Iterator<Item = Media> {
    pass.inputs.iter().filter_map(|input| match &input.source {
        ChannelSource::Media { kind, name } if reads_channel(pass, input.channel) => Some(Media {
            name: name.clone(),
            kind: *kind,
            pass: pass.kind,
            channel: input.channel,
            texture: None,
            time: 0.0,
        }),
        _ => None,
    })
}

pub(super) fn reads_channel(pass: &ProjectPass, channel: u8) -> bool {
    let samplers = &pass.program.interface().samplers;
    // Samplers of the author's own start out on the first channel.
    let own = samplers.iter().skip(4).filter(|_| channel == 0);
    samplers.get(usize::from(channel)).into_iter().chain(own).any(|sampler| sampler.read)
}
