//! A shader of either dialect with its pictures and values: what `render` and `play` draw.

use std::path::{Path, PathBuf};

use ashfx::glam::{DVec4, UVec2};
use ashfx::image::RgbaImage;
use ashfx::shader::{Program, Project};
use ashfx::{Error, Inputs, Player, Renderer, Result, Sampling, Shader, Sprite, Surface, load_image};

use crate::media::{self, Supplier};
use crate::quad;

const DEFAULT_SIZE: UVec2 = UVec2::new(640, 360);
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

// The arguments that describe a scene, shared by `render` and `play`.
#[derive(clap::Args)]
pub struct Settings {
    /// A .fsh, .shader, .glsl, exported .json, .frag or precompiled .ashfx file
    pub shader: PathBuf,
    /// Which shader to take from a Shadertoy export of many
    #[arg(long, value_name = "NAME_OR_ID")]
    pub name: Option<String>,
    /// The picture that the shader works on [default: a test card]
    #[arg(long, value_name = "IN.png")]
    pub image: Option<PathBuf>,
    /// The size in pixels [default: the image's, or 640x360]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The time of the first frame, in seconds
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_negative_numbers = true, value_parser = seconds)]
    pub time: f64,
    /// Sets a uniform of any type from its numbers, flat and tightly packed
    #[arg(long = "set", value_name = "NAME=1,2,3", value_parser = uniform)]
    pub uniforms: Vec<(String, Vec<f64>)>,
    /// Gives a sampler its picture. For Shadertoy, NAME is a channel, such as iChannel0, or a media file's name
    #[arg(long = "texture", value_name = "NAME=FILE", value_parser = texture)]
    pub textures: Vec<(String, PathBuf)>,
}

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
    pub fn new(renderer: &mut Renderer, loaded: Loaded, settings: &Settings) -> Result<Self> {
        let scene = match loaded.code {
            Code::Program(program) => {
                let shader = renderer.add_shader(quad::make_ordinary(program, settings)?)?;
                for (name, path) in &settings.textures {
                    let interface = renderer.program(shader)?.interface();
                    let sampler = interface.samplers.iter().find(|sampler| sampler.name == *name);
                    let kind = sampler.map(|sampler| sampler.kind).unwrap_or_default();
                    let texture = media::load(renderer, path, kind)?;
                    renderer.set_texture(shader, name, texture, Sampling::NEAREST)?;
                }
                let image = loaded.image.unwrap_or_else(|| media::test_card(DEFAULT_SIZE));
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
                let mut supplier = Supplier::new(renderer, loaded.image)?;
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
                let name = quad::current_name(renderer.program(shader)?, name);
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

fn size(text: &str) -> Result<UVec2, &'static str> {
    let sides =
        text.split_once(['x', 'X']).and_then(|(x, y)| Some(UVec2::new(x.parse().ok()?, y.parse().ok()?)));
    sides.filter(|size| size.min_element() > 0).ok_or("give a width and a height from 1, such as 640x360")
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|time: &f64| time.is_finite()).ok_or("give a number of seconds, such as 1.5")
}

fn uniform(text: &str) -> Result<(String, Vec<f64>), String> {
    let (name, numbers) =
        text.split_once('=').ok_or("give a name and its numbers, such as u_tint=1,0.5,0")?;
    let number = |word: &str| match word.trim() {
        "true" => Ok(1.0),
        "false" => Ok(0.0),
        word => word.parse().map_err(|_| format!("`{word}` is not a number")),
    };
    Ok((name.to_owned(), numbers.split(',').map(number).collect::<Result<_, _>>()?))
}

fn texture(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, file) = text.split_once('=').ok_or("give a name and a file, such as u_mask=mask.png")?;
    Ok((name.to_owned(), file.into()))
}
