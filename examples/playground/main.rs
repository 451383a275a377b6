//! Sliders for any shader, made from its reflection. egui gets its input through `App::event`, and ashfx
//! draws its meshes in `App::overlay`. A shader file is loaded again whenever it is saved.

#[path = "../common/mod.rs"]
mod common;
mod painter;
mod sliders;

use std::path::PathBuf;
use std::process::ExitCode;

use ashfx::glam::{UVec2, Vec2};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::shader::{Program, Source, TextureKind};
use ashfx::window::winit::event::WindowEvent;
use ashfx::window::winit::window::Window;
use ashfx::window::{App, Context, WindowOptions};
use ashfx::{
    Colour, Frame, HotReload, Player, Renderer, Result, Sampling, Scaling, Shader, Sprite, SpriteOptions,
};
use clap::Parser;

use self::painter::Painter;
use self::sliders::Control;

const SIZE: UVec2 = UVec2::new(960, 540);

/// Sliders for a shader's uniforms.
#[derive(Parser)]
struct Options {
    /// A GameMaker or Shadertoy shader, or a Shadertoy export.
    shader: Option<PathBuf>,
    /// The picture that the shader draws and samples.
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
    #[command(flatten)]
    common: common::Arguments,
}

fn main() -> ExitCode {
    let Options { shader, image, common } = Options::parse();
    common.run(WindowOptions::new("ashfx playground", SIZE), |renderer| {
        Playground::new(renderer, shader, image)
    })
}

#[derive(Clone, Copy)]
enum Subject {
    Shader(Shader),
    Project(Player),
}

struct Playground {
    subject: Subject,
    name: String,
    picture: Sprite,
    controls: Vec<Control>,
    reloader: HotReload,
    /// Why the last save could not be used.
    problem: Option<String>,
    egui: egui::Context,
    /// Made once there is a window.
    input: Option<egui_winit::State>,
    painter: Painter,
}

impl Playground {
    fn new(renderer: &mut Renderer, path: Option<PathBuf>, image: Option<PathBuf>) -> Result<Self> {
        let mut reloader = HotReload::new()?;
        let subject = match &path {
            Some(path) if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) => {
                let player = renderer.load_player(path)?;
                reloader.watch(renderer, player).map(|()| Subject::Project(player))?
            }
            Some(path) => {
                let shader = renderer.load_shader(path)?;
                reloader.watch(renderer, shader).map(|()| Subject::Shader(shader))?
            }
            None => {
                let marble = Program::gamemaker(None, Source::new("marble.fsh", include_str!("marble.fsh")))?;
                Subject::Shader(renderer.add_shader(marble)?)
            }
        };
        let image = image.map_or_else(|| Ok(beach_balls()), ashfx::load_image)?;
        let name = path.as_ref().and_then(|path| path.file_name()).unwrap_or("marble.fsh".as_ref());
        let mut playground = Self {
            subject,
            name: name.to_string_lossy().into_owned(),
            picture: renderer.create_sprite(&image, SpriteOptions::exact())?,
            controls: Vec::new(),
            reloader,
            problem: None,
            egui: egui::Context::default(),
            input: None,
            painter: Painter::default(),
        };
        playground.reflect(renderer)?;
        Ok(playground)
    }

    /// Gives each uniform a control, and each sampler the picture.
    fn reflect(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.controls.clear();
        match self.subject {
            Subject::Shader(shader) => {
                self.controls = Control::for_each_uniform(renderer, shader)?;
                let samplers = renderer.program(shader)?.interface().samplers.clone();
                for sampler in samplers.iter().filter(|sampler| sampler.kind == TextureKind::Flat) {
                    renderer.set_texture(
                        shader,
                        &sampler.name,
                        self.picture,
                        Sampling::LINEAR.repeating(),
                    )?;
                }
            }
            Subject::Project(player) => {
                let playback = renderer.playback(player)?;
                for media in playback.media().to_vec() {
                    if media.texture_kind() == TextureKind::Flat {
                        playback
                            .set_media(&format!("{}.iChannel{}", media.pass, media.channel), self.picture)?;
                    }
                }
                for shader in renderer.player_shaders(player)? {
                    self.controls.extend(Control::for_each_uniform(renderer, shader)?);
                }
            }
        }
        Ok(())
    }

    fn panel(&mut self, ui: &mut egui::Ui) {
        ui.heading(&self.name);
        if let Some(problem) = &self.problem {
            ui.label(egui::RichText::new(problem).monospace().color(ui.visuals().error_fg_color));
        }
        ui.separator();
        if self.controls.is_empty() {
            ui.label("It declares no uniforms of its own.");
        }
        for (index, control) in self.controls.iter_mut().enumerate() {
            ui.push_id(index, |ui| {
                ui.monospace(format!("{} {}", control.info.ty, control.info.name));
                ui.horizontal(|ui| control.show(ui));
            });
        }
    }
}

impl App for Playground {
    fn frame(&mut self, frame: &mut Frame, _: &mut Context) -> Result<()> {
        for reloaded in self.reloader.poll(frame) {
            self.problem = reloaded.result.err().map(|error| error.to_string());
            self.reflect(frame)?;
        }
        self.controls.iter_mut().try_for_each(|control| control.apply(frame))?;
        match self.subject {
            Subject::Shader(shader) => {
                let mut canvas = frame.canvas();
                canvas.clear(Colour::hex(0x20242c));
                canvas.set_shader(shader);
                let place = Scaling::KeepAspect.place(canvas.size_of(self.picture)?, canvas.size());
                // The grid gives a vertex shader something to bend.
                canvas.draw(self.picture.stretched(place.into()).grid(32, 18));
                Ok(())
            }
            Subject::Project(player) => {
                let target = frame.picture();
                frame.play(player, target)
            }
        }
    }

    fn overlay(&mut self, frame: &mut Frame, context: &mut Context) -> Result<()> {
        let window = context.window().zip(self.input.as_mut());
        let offscreen = || egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(egui::Pos2::ZERO, SIZE.as_vec2().to_array().into())),
            ..Default::default()
        };
        let input = window.map_or_else(offscreen, |(window, state)| state.take_egui_input(window));
        let output = self.egui.clone().run(input, |egui| {
            egui::SidePanel::left("uniforms")
                .show(egui, |ui| egui::ScrollArea::vertical().show(ui, |ui| self.panel(ui)));
        });
        if let Some((window, state)) = context.window().zip(self.input.as_mut()) {
            state.handle_platform_output(window, output.platform_output);
        }
        let primitives = self.egui.tessellate(output.shapes, output.pixels_per_point);
        self.painter.paint(frame, &primitives, &output.textures_delta, output.pixels_per_point)
    }

    fn event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let new =
            || egui_winit::State::new(self.egui.clone(), egui::ViewportId::ROOT, window, None, None, None);
        self.input.get_or_insert_with(new).on_window_event(window, event).consumed
    }
}

/// Colours, edges and fine lines, for a shader to work on.
fn beach_balls() -> RgbaImage {
    const COLOURS: [u32; 6] = [0xe4572e, 0xf3f3f3, 0x17bebb, 0xffc914, 0xf3f3f3, 0x3a6ee8];
    RgbaImage::from_fn(SIZE.x / 2, SIZE.y / 2, |x, y| {
        let from_centre = Vec2::new((x % 96) as f32, (y % 90) as f32) - Vec2::new(47.5, 44.5);
        let segment =
            (from_centre.to_angle() / std::f32::consts::TAU * 6.0 + 3.0 + (x / 96 + y / 90) as f32) as usize;
        let ball =
            Colour::hex(COLOURS[segment % 6]).mix(Colour::BLACK, (from_centre + 14.0).length() / 130.0);
        let floor = Colour::hex(if (x / 16 + y / 16) % 2 == 0 { 0x2b3140 } else { 0x39415a });
        Rgba(ball.mix(floor, (from_centre.length() - 34.0).clamp(0.0, 1.0)).into())
    })
}
