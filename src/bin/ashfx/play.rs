//! `ashfx play`: a shader in a window, reloaded on save.

use std::time::{Duration, Instant};

use ashfx::glam::Vec2;
use ashfx::shader::ChannelSource;
use ashfx::window::{self, App, Context, Input, KeyCode, WindowOptions};
use ashfx::{Colour, Frame, HotReload, Playback, Renderer, Result, Surface, SurfaceOptions};

use crate::keys;
use crate::scene::{Loaded, Scene, Settings};

/// How long the title stands, so that it can be read.
const TITLE_PERIOD: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(
    after_help = "F5 restarts, F6 pauses and Escape quits. Space pauses too, unless the shader reads keys."
)]
pub struct Arguments {
    #[command(flatten)]
    settings: Settings,
    /// Exits after this many frames
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
}

struct Viewer {
    name: String,
    scene: Scene,
    picture: Surface,
    reload: HotReload,
    /// Whether the last save did not load.
    outdated: bool,
    paused: bool,
    time: f64,
    frame: i32,
    titled: Option<Instant>,
}

pub fn run(Arguments { settings, frames }: &Arguments) -> Result<()> {
    let loaded = Loaded::new(settings)?;
    let name = settings.shader.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let options = WindowOptions { frames: *frames, ..WindowOptions::new(&name, loaded.size) };
    window::run(options, |renderer| {
        let options = SurfaceOptions { storage: true, ..SurfaceOptions::named("the picture").data() };
        let picture = renderer.create_surface_with(loaded.size, options)?;
        let (scene, mut reload) = (Scene::new(renderer, loaded, settings)?, HotReload::new()?);
        match scene {
            Scene::Quad { shader, .. } => reload.watch(renderer, shader)?,
            Scene::Toy { player, .. } => reload.watch(renderer, player)?,
        }
        let (time, paused, outdated) = (settings.time, false, false);
        Ok(Viewer { name, scene, picture, reload, outdated, paused, time, frame: 0, titled: None })
    })
}

impl App for Viewer {
    fn frame(&mut self, frame: &mut Frame<'_>, context: &mut Context) -> Result<()> {
        if context.input.pressed(KeyCode::Escape) {
            context.exit();
        }
        self.reload(frame)?;
        self.control(frame, &context.input)?;

        let size = frame.size_of(frame.picture())?;
        frame.resize_surface(self.picture, size)?;
        self.scene.draw(frame, self.picture, self.time, self.frame)?;
        if self.scene.has_memory() {
            frame.show(self.picture);
        } else {
            // A sprite's shader may leave parts transparent.
            let mut canvas = frame.canvas();
            canvas.clear(Colour::from([48, 48, 48, 255]));
            canvas.draw(self.picture.at(Vec2::ZERO));
        }

        let title_is_old = self.titled.is_none_or(|at| at.elapsed() > TITLE_PERIOD);
        if let Some(window) = context.window().filter(|_| title_is_old) {
            window.set_title(&self.title(frame)?);
            self.titled = Some(Instant::now());
        }
        Ok(())
    }
}

impl Viewer {
    fn reload(&mut self, renderer: &mut Renderer) -> Result<()> {
        for reloaded in self.reload.poll(renderer) {
            self.outdated = reloaded.result.is_err();
            match reloaded.result {
                Ok(()) => crate::notice(format!("reloaded {}", self.name)),
                Err(error) => crate::report(&error),
            }
            if let Scene::Toy { player, supplier } = &mut self.scene {
                supplier.fill(renderer, *player)?;
            }
        }
        Ok(())
    }

    /// Acts on the keys, and moves the clock to this frame.
    fn control(&mut self, renderer: &mut Renderer, input: &Input) -> Result<()> {
        let clock = renderer.inputs();
        let playback = match self.scene {
            Scene::Toy { player, .. } => Some(renderer.playback(player)?),
            Scene::Quad { .. } => None,
        };
        let space = input.pressed(KeyCode::Space) && !playback.as_deref().is_some_and(reads_keys);
        self.paused ^= space || input.pressed(KeyCode::F6);
        let restart = input.pressed(KeyCode::F5);
        if restart {
            (self.time, self.frame) = (0.0, 0);
        } else if !self.paused && clock.frame != 0 {
            (self.time, self.frame) = (self.time + f64::from(clock.time_delta), self.frame.wrapping_add(1));
        }

        let Some(playback) = playback else { return Ok(()) };
        playback.set_paused(self.paused);
        if restart {
            playback.restart();
        }
        let mut down = [false; 256];
        // A tap that begins and ends between two frames still counts for one.
        keys::all().for_each(|(code, key)| down[usize::from(code)] |= input.held(key) || input.pressed(key));
        (0..=u8::MAX).zip(down).for_each(|(code, down)| playback.set_key(code, down));
        Ok(())
    }

    fn title(&self, renderer: &Renderer) -> Result<String> {
        let size = renderer.size_of(self.picture)?;
        let mut title = format!("{} | {}x{} | {:.1} s", self.name, size.x, size.y, self.time);
        if let Some(whole) = renderer.timings().first() {
            title += &format!(" | GPU {:.2} ms", whole.duration.as_secs_f64() * 1e3);
        }
        title += if self.paused { " | paused" } else { "" };
        title += if self.outdated { " | the last save has an error" } else { "" };
        Ok(title)
    }
}

fn reads_keys(playback: &Playback) -> bool {
    let mut inputs = playback.project().passes().iter().flat_map(|pass| &pass.inputs);
    inputs.any(|input| input.source == ChannelSource::Keyboard)
}
