//! The controls of a Shadertoy player: its clock, pointer and keys, and the media that the caller supplies.

use glam::Vec2;

use crate::Result;
use crate::assets::Sprite;
use crate::error::ensure;
use crate::gpu::Gpu;
use crate::shader::{ChannelSource, MediaKind, PassKind, Project, ProjectPass, TextureKind};
use crate::types::{Checkpoints, Inputs, Mouse};

/// The keyboard texture has a column for each JavaScript key code.
pub(super) const KEYS: usize = 256;

// The rows of the keyboard texture.
const HELD: usize = 0;
const PRESSED: usize = 1;
const TOGGLED: usize = 2;

/// The controls of a [`Player`](super::Player), from [`Renderer::playback`](crate::Renderer::playback).
#[derive(Debug)]
pub struct Playback {
    project: Project,
    media: Vec<Media>,
    pub(super) keys: [[u8; KEYS]; 3],
    /// The position and the button, once the caller has given them.
    pointer: Option<(Vec2, bool)>,
    paused: bool,
    progress: Progress,
    /// What that was before the frames that may yet be lost.
    earlier: Checkpoints<Progress>,
}

/// What running a frame changes.
#[derive(Clone, Copy, Debug)]
struct Progress {
    mouse: Mouse,
    time: f64,
    /// Whether `time` is already that of the next frame.
    time_is_set: bool,
    /// `None` before the first.
    frame: Option<i32>,
    /// A buffer is new or resized, so the buffers must run even in a pause.
    renewed: bool,
    /// The key presses that frames have used up since this was a checkpoint.
    presses: [u8; KEYS],
}

impl Playback {
    pub(super) fn new(project: Project) -> Self {
        Self {
            media: project.passes().iter().flat_map(media_of).collect(),
            project,
            keys: [[0; KEYS]; 3],
            pointer: None,
            paused: false,
            progress: Progress {
                mouse: Mouse::default(),
                time: 0.0,
                time_is_set: true,
                frame: None,
                renewed: false,
                presses: [0; KEYS],
            },
            earlier: Checkpoints::default(),
        }
    }

    /// Swaps the project, and keeps what was supplied for media that the new one reads too.
    pub(super) fn replace_project(&mut self, project: Project) -> Project {
        let old = std::mem::replace(&mut self.media, project.passes().iter().flat_map(media_of).collect());
        for new in &mut self.media {
            let same = || old.iter().filter(|old| (&old.name, old.kind) == (&new.name, new.kind));
            let in_place = same().find(|old| (old.pass, old.channel) == (new.pass, new.channel));
            if let Some(old) = in_place.or_else(|| same().next()) {
                (new.texture, new.time) = (old.texture, old.time);
            }
        }
        std::mem::replace(&mut self.project, project)
    }

    /// What it plays. Its [notices](Project::notices) say what was left out.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// Each channel that reads media, supplied or not.
    pub fn media(&self) -> &[Media] {
        &self.media
    }

    /// Supplies media, for later frames. `name` is [`Media::name`] or the file name at its end, `iChannel1`
    /// for that channel of every pass, or `Buffer A.iChannel1` for one.
    ///
    /// For video or sound, write to the texture each frame, or supply another.
    pub fn set_media(&mut self, name: &str, texture: impl Into<Sprite>) -> Result<()> {
        let texture = Some(texture.into());
        self.change_media(name, |media| media.texture = texture)
    }

    /// Sets the `iChannelTime` of media, in seconds. `name` is as for [`Playback::set_media`].
    pub fn set_media_time(&mut self, name: &str, seconds: f32) -> Result<()> {
        self.change_media(name, |media| media.time = seconds)
    }

    /// The media that a name stands for in [`Playback::set_media`]. It is an error if there is none.
    pub fn media_named(&self, name: &str) -> Result<impl Iterator<Item = &Media>> {
        let list = || self.media.iter().map(|m| format!("`{}` ({}.iChannel{})", m.name, m.pass, m.channel));
        ensure!(
            self.media.iter().any(|media| media.answers_to(name)),
            "{} reads no media called `{name}`; it reads {}",
            self.project.name(),
            if self.media.is_empty() { "none".into() } else { list().collect::<Vec<_>>().join(", ") }
        );
        Ok(self.media.iter().filter(move |media| media.answers_to(name)))
    }

    fn change_media(&mut self, name: &str, change: impl FnMut(&mut Media)) -> Result<()> {
        self.media_named(name).map(drop)?;
        self.media.iter_mut().filter(|media| media.answers_to(name)).for_each(change);
        Ok(())
    }

    /// Sets the pointer, in pixels from the bottom left. Until this is called, `iMouse` is the renderer's.
    pub fn set_pointer(&mut self, position: impl Into<Vec2>, down: bool) {
        self.pointer = Some((position.into(), down));
    }

    /// Presses or releases a key of the keyboard texture, by its JavaScript key code. Auto-repeat is ignored.
    pub fn set_key(&mut self, code: u8, down: bool) {
        let (key, level) = (usize::from(code), if down { u8::MAX } else { 0 });
        if std::mem::replace(&mut self.keys[HELD][key], level) < level {
            self.keys[PRESSED][key] = u8::MAX;
            self.keys[TOGGLED][key] ^= u8::MAX;
        }
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or resumes the clock and the buffers. The Image pass still draws, and follows the mouse.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Goes back to frame 0 at time 0, with empty buffers.
    pub fn restart(&mut self) {
        self.change_progress(|progress| progress.frame = None);
        self.seek(0.0);
    }

    /// Sets the next frame's `iTime`.
    pub fn seek(&mut self, seconds: f64) {
        self.change_progress(|progress| (progress.time, progress.time_is_set) = (seconds, true));
    }

    /// Makes a change that holds even if the frames before it are lost.
    fn change_progress(&mut self, change: impl FnMut(&mut Progress)) {
        self.earlier.iter_mut().chain([&mut self.progress]).for_each(change);
    }

    /// The latest frame's `iTime`.
    pub fn time(&self) -> f64 {
        self.progress.time
    }

    /// The latest frame's `iFrame`.
    pub fn frame(&self) -> i32 {
        self.progress.frame.unwrap_or(0)
    }

    /// Whether the next frame is frame 0, which starts with empty buffers.
    pub(super) fn is_at_start(&self) -> bool {
        self.progress.frame.is_none()
    }

    /// Whether the next frame runs the buffers, and not only the image.
    pub(super) fn runs_buffers(&self) -> bool {
        !self.paused || self.is_at_start() || self.progress.renewed
    }

    pub(super) fn note_new_buffer(&mut self) {
        self.change_progress(|progress| progress.renewed = true);
    }

    /// Moves on by one of the renderer's frames, unless it is paused. The frame goes with the next recording.
    pub(super) fn advance(&mut self, outer: Inputs, gpu: &Gpu) -> Inputs {
        self.earlier.confirm(gpu.first_unsubmitted()).for_each(drop);
        self.earlier.save(gpu.next_recording(), self.progress);
        let Progress { mouse, time, time_is_set, frame, renewed, .. } = &mut self.progress;
        let running = !self.paused && frame.is_some();
        if !std::mem::take(time_is_set) && running {
            *time += f64::from(outer.time_delta);
        }
        *renewed = false;
        Inputs {
            time: *time as f32,
            time_delta: if running { outer.time_delta } else { Inputs::default().time_delta },
            frame: *frame.insert(frame.unwrap_or(0).wrapping_add(running.into())),
            mouse: self.pointer.map_or(outer.mouse, |(position, down)| mouse.update(position, down)),
            date: outer.date,
        }
    }

    /// A key counts as pressed for one frame. If that frame is lost, the next must see the press.
    pub(super) fn end_frame(&mut self) {
        let pressed = std::mem::replace(&mut self.keys[PRESSED], [0; KEYS]);
        if let Some(checkpoint) = self.earlier.iter_mut().next_back() {
            checkpoint.presses.iter_mut().zip(pressed).for_each(|(used, level)| *used |= level);
        }
    }

    /// Undoes the frames of this recording and the later ones, and says whether there were any.
    pub(super) fn rewind(&mut self, recording: u64) -> bool {
        let mut any = false;
        for checkpoint in self.earlier.rewind(recording) {
            self.keys[PRESSED].iter_mut().zip(checkpoint.presses).for_each(|(level, used)| *level |= used);
            (self.progress, any) = (Progress { presses: [0; KEYS], ..checkpoint }, true);
        }
        any
    }
}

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
    fn answers_to(&self, name: &str) -> bool {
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

fn media_of(pass: &ProjectPass) -> impl Iterator<Item = Media> {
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
