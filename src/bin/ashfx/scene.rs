//! A shader of either dialect with its pictures and values: what `render` and `play` draw.

use std::path::Path;

use ashfx::glam::{DVec4, UVec2};
use ashfx::image::RgbaImage;
use ashfx::shader::{Program, Project};
use ashfx::{Error, Inputs, Player, Renderer, Result, Sampling, Shader, Sprite, Surface, load_image};

use crate::media::{self, Supplier};
use crate::settings::Settings;
use crate::{built_ins, quad};

const DEFAULT_SIZE: UVec2 = UVec2::new(640, 360);
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

pub enum Code {
    Program(Program),
    Project(Project),
}

impl Code {
    /// `name` picks a shader from an export.
    pub fn load(path: &Path, name: Option<&str>) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        Ok(match extension.to_str() {
            Some("json") if let Some(name) = name => Self::Project(Project::load_named(path, name)?),
            _ if name.is_some() => return Err(not_an_export(path)),
            Some("json" | "glsl") => Self::Project(Project::load(path)?),
            // A precompiled file may hold either.
            Some("ashfx") if let Ok(project) = Project::load(path) => Self::Project(project),
            _ => Self::Program(Program::load(path)?),
        })
    }
}

pub fn not_an_export(path: &Path) -> Error {
    Error::Invalid(format!("--name picks a shader from a Shadertoy export, and {} is none", path.display()))
}

/// The files that a scene is made from, read before any device or window is.
pub struct Loaded {
    code: Code,
    image: Option<RgbaImage>,
    pub size: UVec2,
}

impl Loaded {
    pub fn new(settings: &Settings) -> Result<Self> {
        let code = Code::load(&settings.shader, settings.name.as_deref())?;
        let image = settings.image.as_ref().map(load_image).transpose()?;
        let size = settings.size.or(image.as_ref().map(|image| image.dimensions().into()));
        Ok(Self { code, image, size: size.unwrap_or(DEFAULT_SIZE) })
    }
}

pub enum Scene {
    Quad { shader: Shader, image: Sprite },
    Toy { player: Player, supplier: Supplier },
}

impl Scene {
    pub fn new(
        renderer: &mut Renderer,
        Loaded { code, image, .. }: Loaded,
        settings: &Settings,
    ) -> Result<Self> {
        let scene = match code {
            Code::Program(program) => {
                let shader = renderer.add_shader(built_ins::make_ordinary(program, settings)?)?;
                for (name, path) in &settings.textures {
                    let samplers = &renderer.program(shader)?.interface().samplers;
                    let kind =
                        samplers.iter().find(|sampler| sampler.name == *name).map(|sampler| sampler.kind);
                    let texture = media::load(renderer, path, kind.unwrap_or_default())?;
                    renderer.set_texture(shader, name, texture, Sampling::NEAREST)?;
                }
                let image = image.unwrap_or_else(|| media::test_card(DEFAULT_SIZE));
                Self::Quad { shader, image: renderer.create_sprite(&image, ashfx::SpriteOptions::exact())? }
            }
            Code::Project(project) => {
                project.notices().iter().for_each(crate::notice);
                let player = renderer.create_player(project)?;
                for (name, path) in &settings.textures {
                    let kind = match renderer.playback(player)?.media_named(name) {
                        Ok(mut media) => media.next().map(|it| it.texture_kind()),
                        // Every shader declares all four, and what is declared may be set.
                        Err(unread) if CHANNELS.contains(&name.as_str()) => {
                            crate::notice(unread);
                            continue;
                        }
                        Err(error) => return Err(error),
                    };
                    let texture = media::load(renderer, path, kind.unwrap_or_default())?;
                    renderer.playback(player)?.set_media(name, texture)?;
                }
                let mut supplier = Supplier::new(renderer, image)?;
                supplier.fill(renderer, player)?;
                Self::Toy { player, supplier }
            }
        };
        settings.uniforms.iter().try_for_each(|(name, numbers)| scene.set(renderer, name, numbers))?;
        Ok(scene)
    }

    fn set(&self, renderer: &mut Renderer, name: &str, numbers: &[f64]) -> Result<()> {
        let shaders = match *self {
            Self::Quad { shader, .. } => {
                let name = built_ins::current_name(renderer.program(shader)?, name);
                return renderer.set_uniform(shader, &name, numbers);
            }
            Self::Toy { .. } if name == "iMouse" => {
                let four = <[f64; 4]>::try_from(numbers);
                let four = four.map_err(|_| Error::Invalid("`iMouse` takes 4 numbers".into()))?;
                renderer.set_mouse(DVec4::from(four).as_vec4());
                return Ok(());
            }
            Self::Toy { player, .. } => renderer.player_shaders(player)?,
        };
        // One pass that takes it is enough. Otherwise the error is the last one's, the Image pass.
        let results = shaders.into_iter().map(|shader| renderer.set_uniform(shader, name, numbers));
        results.reduce(Result::or).unwrap_or(Ok(()))
    }

    /// Whether a frame depends on those before it.
    pub fn has_memory(&self) -> bool {
        matches!(self, Self::Toy { .. })
    }

    /// Draws the next frame, which is number `frame`.
    pub fn draw(&self, renderer: &mut Renderer, target: Surface, time: f64, frame: i32) -> Result<()> {
        match *self {
            Self::Quad { shader, image } => {
                let inputs = Inputs { time: time as f32, frame, ..renderer.inputs() };
                quad::draw(renderer, shader, image, target, inputs)
            }
            Self::Toy { player, .. } => {
                renderer.playback(player)?.seek(time);
                renderer.play(player, target)
            }
        }
    }
}
