//! What every test starts from: a renderer that fails its test on any validation message.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use ashfx::glam::UVec2;
use ashfx::image::{Rgba, RgbaImage};
use ashfx::shader::{Program, Source};
use ashfx::*;

pub type Rgba8 = [u8; 4];

pub const CLEAR: Rgba8 = [0, 0, 0, 0];
pub const BLACK: Rgba8 = [0, 0, 0, 255];
pub const WHITE: Rgba8 = [255, 255, 255, 255];
pub const RED: Rgba8 = [255, 0, 0, 255];
pub const GREEN: Rgba8 = [0, 255, 0, 255];
pub const BLUE: Rgba8 = [0, 0, 255, 255];

/// Collects validation messages, and panics when dropped if there were any.
#[derive(Default)]
pub struct Silence(Arc<Mutex<Vec<String>>>);

impl Silence {
    pub fn options(&self) -> DeviceOptions {
        let messages = self.0.clone();
        let validation = Validation::new(move |message| messages.lock().unwrap().push(message.to_owned()));
        DeviceOptions { validation: Some(validation), ..DeviceOptions::default() }
    }

    /// For a test with a messenger of its own.
    pub fn note(&self, message: String) {
        self.0.lock().unwrap().push(message);
    }
}

impl Drop for Silence {
    fn drop(&mut self) {
        let messages = self.0.lock().unwrap();
        let report = messages.iter().take(5).cloned().collect::<Vec<_>>().join("\n\n");
        if std::thread::panicking() {
            eprintln!("{report}");
        } else {
            assert!(messages.is_empty(), "{} validation messages:\n{report}", messages.len());
        }
    }
}

/// A renderer under validation. The device goes before the messages are checked, so leaks count too.
pub struct Rig {
    renderer: Renderer,
    _silence: Silence,
}

impl Rig {
    pub fn new() -> Self {
        Self::with_painter(Compute::default())
    }

    pub fn with_painter(painter: Compute) -> Self {
        // Small pages keep software drivers quick.
        Self::with(RendererOptions { page_size: 256, painter, ..RendererOptions::default() })
    }

    pub fn with(options: RendererOptions) -> Self {
        Self::on(None, options)
    }

    /// Through this loader, or else the system's.
    pub fn on(loader: Option<ash::Entry>, options: RendererOptions) -> Self {
        let silence = Silence::default();
        let device = Device::new(DeviceOptions { loader, ..silence.options() })
            .unwrap_or_else(|error| panic!("{error}"));
        Self { renderer: Renderer::new(&device, options).unwrap(), _silence: silence }
    }

    /// Whether one draw call can use many textures here.
    pub fn indexes_textures(&self) -> bool {
        self.device().features().descriptor_indexing
    }

    /// Draws on a new, transparent surface, and reads it back.
    #[track_caller]
    pub fn paint(&mut self, size: (u32, u32), draw: impl FnOnce(&mut Canvas)) -> Picture {
        self.try_paint(size, draw).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn try_paint(&mut self, size: (u32, u32), draw: impl FnOnce(&mut Canvas)) -> Result<Picture> {
        let surface = self.create_surface(size)?;
        draw(&mut self.canvas_on(surface));
        let pixels = self.read_pixels(surface);
        self.free_surface(surface)?;
        pixels.map(Picture)
    }

    #[track_caller]
    pub fn read(&mut self, source: impl Into<Sprite>) -> Picture {
        Picture(self.read_pixels(source).unwrap_or_else(|error| panic!("{error}")))
    }

    /// A sprite on a shared page.
    pub fn sprite(&mut self, size: (u32, u32), pixel: impl Fn(u32, u32) -> Rgba8) -> Sprite {
        self.create_sprite(&image(size, pixel), SpriteOptions::default()).unwrap()
    }

    pub fn solid(&mut self, size: (u32, u32), colour: Rgba8) -> Sprite {
        self.sprite(size, |_, _| colour)
    }

    /// A GameMaker fragment shader behind the pass-through vertex stage, with its two varyings declared.
    #[cfg(feature = "compiler")]
    #[track_caller]
    pub fn fragment(&mut self, source: &str) -> Shader {
        let source = format!("varying vec2 v_vTexcoord; varying vec4 v_vColour; {source}");
        self.compiled(Program::gamemaker(None, Source::new("test.fsh", source)))
    }

    #[cfg(feature = "compiler")]
    #[track_caller]
    pub fn gamemaker(&mut self, vertex: &str, fragment: &str) -> Shader {
        self.compiled(Program::gamemaker(
            Some(Source::new("test.vsh", vertex)),
            Source::new("test.fsh", fragment),
        ))
    }

    #[track_caller]
    pub fn compiled(&mut self, program: Result<Program, shader::ShaderError>) -> Shader {
        self.add_shader(program.unwrap_or_else(|error| panic!("{error}"))).unwrap()
    }
}

impl Deref for Rig {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        &self.renderer
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }
}

/// Passes a limit of the frame, so that all draws since the last submission are dropped.
pub fn overfill(renderer: &mut Renderer) {
    let (surface, vertices) = (renderer.create_surface((1, 1)).unwrap(), vec![0.0f32; 6 * 23_000_000]);
    renderer.canvas_on(surface).draw(Vertices::new(Vertex::format(), Primitive::Points, &vertices));
    renderer.free_surface(surface).unwrap();
}

pub fn image((width, height): (u32, u32), pixel: impl Fn(u32, u32) -> Rgba8) -> RgbaImage {
    RgbaImage::from_fn(width, height, |x, y| Rgba(pixel(x, y)))
}

/// Pixels as the GPU holds them, with assertions that allow 1 of 255 unless told otherwise.
pub struct Picture(pub Pixels);

impl Picture {
    pub fn at(&self, x: u32, y: u32) -> Rgba8 {
        Colour::from(self.0.value(x, y)).into()
    }

    pub fn positions(&self) -> impl Iterator<Item = (u32, u32)> + use<> {
        let UVec2 { x: width, y: height } = self.0.size();
        (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }

    pub fn count(&self, matches: impl Fn(Rgba8) -> bool) -> usize {
        self.positions().filter(|&(x, y)| matches(self.at(x, y))).count()
    }

    #[track_caller]
    pub fn expect(&self, x: u32, y: u32, want: Rgba8) {
        assert!(distance(self.at(x, y), want) <= 1, "({x}, {y}) is {:?}, not {want:?}", self.at(x, y));
    }

    #[track_caller]
    pub fn expect_all(&self, want: impl Fn(u32, u32) -> Rgba8) {
        self.expect_within(1, want);
    }

    #[track_caller]
    pub fn expect_within(&self, tolerance: u8, want: impl Fn(u32, u32) -> Rgba8) {
        let mut wrong = self.positions().filter(|&(x, y)| distance(self.at(x, y), want(x, y)) > tolerance);
        if let Some((x, y)) = wrong.next() {
            panic!(
                "({x}, {y}) is {:?}, not {:?}, and {} more differ",
                self.at(x, y),
                want(x, y),
                wrong.count()
            );
        }
    }

    #[track_caller]
    pub fn expect_like(&self, other: &Picture, tolerance: u8) {
        assert_eq!(self.0.size(), other.0.size());
        self.expect_within(tolerance, |x, y| other.at(x, y));
    }
}

pub fn distance(a: Rgba8, b: Rgba8) -> u8 {
    a.into_iter().zip(b).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

/// Asserts that a call failed with a message that has each of these words.
#[track_caller]
pub fn expect_error<T, E: std::fmt::Display>(result: Result<T, E>, words: &[&str]) {
    let Err(error) = result else { panic!("no error, where one about {words:?} was expected") };
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "`{message}` lacks one of {words:?}");
}
