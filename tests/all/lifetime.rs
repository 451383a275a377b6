//! How long things last, and that nothing piles up.

use ashfx::glam::UVec2;
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;
use crate::embedding::{halves, solid};
use crate::intercept::Intercept;
use crate::misuse::expect_working;

fn renderer(device: &Device, size: (u32, u32)) -> Renderer {
    // On one thread, so that every pipeline is counted.
    let options = RendererOptions { page_size: 64, compile_threads: 1, ..RendererOptions::default() };
    let mut renderer = Renderer::new(device, options).unwrap();
    renderer.add_offscreen(size, OutputOptions::default()).unwrap();
    renderer
}

fn shown(renderer: &mut Renderer) -> Picture {
    Picture(renderer.read_output(renderer.output()).unwrap())
}

#[test]
fn what_is_freed_in_flight_still_shows_and_then_goes() {
    let (vulkan, silence) = (Intercept::new(), Silence::default());
    let mut renderer = renderer(&vulkan.device(&silence), (8, 4));
    let mut levels = Vec::new();
    for round in 0..1000 {
        let options = || SpriteOptions { own_page: round % 2 == 0, ..SpriteOptions::default() };
        let mut frame = renderer.begin_frame().unwrap();
        let red = frame.create_sprite(&image((4, 4), |_, _| RED), options()).unwrap();
        frame.canvas().draw(red.at((0.0, 0.0)));
        frame.free_sprite(red).unwrap();
        let blue = frame.create_sprite(&image((4, 4), |_, _| BLUE), options()).unwrap();
        frame.canvas().draw(blue.at((4.0, 0.0)));
        frame.free_sprite(blue).unwrap();
        assert!(matches!(frame.free_sprite(red), Err(Error::Stale(_))));
        frame.present().unwrap();
        if round % 111 == 1 {
            shown(&mut renderer).expect_all(halves(RED, BLUE));
            let MemoryReport { textures, texture_bytes, .. } = renderer.memory();
            levels.push((textures, texture_bytes, vulkan.live()["Image"], vulkan.live()["Memory"]));
        }
    }
    assert!(levels.windows(2).all(|pair| pair[0] == pair[1]), "{levels:?}");
}

#[test]
fn stale_handles_are_errors() {
    let mut rig = Rig::new();
    let (sprite, surface) = (rig.solid((4, 4), RED), rig.create_surface((4, 4)).unwrap());
    let shader = rig.fragment("void main() { gl_FragColor = vec4(1.0); }");
    let mesh = rig.create_mesh(Vertices::new(Vertex::format(), Primitive::Points, &[0.0f32; 6])).unwrap();
    rig.free_sprite(sprite)
        .and(rig.free_surface(surface))
        .and(rig.free_shader(shader))
        .and(rig.free_mesh(mesh))
        .unwrap();
    // Their places are taken again.
    let (blue, _) = (rig.solid((4, 4), BLUE), rig.create_surface((4, 4)).unwrap());
    let draws: [&dyn Fn(&mut Canvas); 4] = [
        &|canvas| canvas.draw(sprite.at((0.0, 0.0))),
        &|canvas| canvas.on(surface, |canvas| canvas.clear(Colour::RED)),
        &|canvas| canvas.draw(mesh),
        &|canvas| {
            canvas.set_shader(shader);
            canvas.draw(blue.at((0.0, 0.0)));
        },
    ];
    for draw in draws {
        assert!(matches!(rig.try_paint((4, 4), draw), Err(Error::Stale(_))));
    }
    expect_working(&mut rig);
}

#[test]
fn surfaces_persist_and_start_transparent_in_recycled_memory() {
    let mut rig = Rig::new();
    let output = rig.add_offscreen((8, 8), OutputOptions::default()).unwrap();
    let pattern = |x, y| [x as u8 * 16, y as u8 * 16, 7, 255];
    let (sprite, kept) = (rig.sprite((16, 16), pattern), rig.create_surface((16, 16)).unwrap());
    rig.canvas_on(kept).draw(sprite.at((0.0, 0.0)));
    for side in [64, 1, 200] {
        rig.resize_output(output, (side, side)).unwrap();
        rig.begin_frame().unwrap().present().unwrap();
        rig.paint((16, 16), |canvas| canvas.clear(Colour::RED)).expect_all(|_, _| RED);
        rig.wait_until_idle().unwrap();
        rig.paint((16, 16), |_| {}).expect_within(0, |_, _| CLEAR);
    }
    rig.read(kept).expect_within(0, pattern);
}

#[test]
fn an_impossible_size_states_itself_and_the_limit() {
    let mut rig = Rig::new();
    let limit = rig.device().properties().limits.max_image_dimension2_d;
    for width in [0, limit + 1] {
        expect_error(rig.create_surface((width, 4)), &[&format!("{width}x4"), &format!("1 to {limit}")]);
    }
    expect_working(&mut rig);
}

#[test]
fn dropped_and_forgotten_frames_are_harmless() {
    let silence = Silence::default();
    let mut renderer = renderer(&Device::new(silence.options()).unwrap(), (8, 4));
    let (red, surface) = (solid(&mut renderer, RED), renderer.create_surface((4, 4)).unwrap());
    let mut levels = Vec::new();
    for round in 0..40 {
        let mut frame = renderer.begin_frame().unwrap();
        frame.canvas_on(surface).clear(Colour::rgb(0, 0, round));
        frame.canvas().clear(Colour::GREEN);
        frame.post(&[effects::Greyscale::default()]);
        frame.gui().draw(red.at((4.0, 0.0)));
        #[expect(clippy::forget_non_drop, reason = "it must stay harmless if a frame gains a destructor")]
        std::mem::forget(frame);
        levels.push(renderer.memory().textures);
    }
    assert_eq!(levels[5], levels[39]);
    let mut frame = renderer.begin_frame().unwrap();
    frame.canvas().clear(Colour::BLACK);
    frame.canvas().draw(surface.at((0.0, 0.0)));
    frame.present().unwrap();
    shown(&mut renderer).expect_all(halves([0, 0, 39, 255], BLACK));

    // The renderer goes with one frame running and another half drawn.
    renderer.begin_frame().unwrap().present().unwrap();
    renderer.begin_frame().unwrap().canvas().draw(red.at((0.0, 0.0)));
}

/// Something that can draw one texel of its colour.
#[derive(Clone, Copy)]
enum Thing {
    Sprite(Sprite),
    Surface(Surface),
    Mesh(Mesh),
    Layer(Layer, Sprite),
    Shader(Shader),
}

impl Thing {
    fn new(
        renderer: &mut Renderer,
        random: &mut fastrand::Rng,
        program: &Program,
        colour: Rgba8,
    ) -> Result<Self> {
        let size = (random.u32(1..48), random.u32(1..48));
        let picture = image(size, |_, _| colour);
        Ok(match random.u8(..32) {
            0..10 => {
                let options = SpriteOptions { mipmaps: random.u8(..4) == 0, ..SpriteOptions::default() };
                Self::Sprite(renderer.create_sprite(&picture, options)?)
            }
            10..14 => Self::Sprite(renderer.create_texture(size, &picture, TextureOptions::default())?),
            14..24 => {
                let options =
                    SurfaceOptions { samples: if random.u8(..4) == 0 { 4 } else { 1 }, ..Default::default() };
                let surface = renderer.create_surface_with(size, options)?;
                let mut canvas = renderer.canvas_on(surface);
                canvas.clear(Colour::from(colour));
                if random.bool() {
                    canvas.clear_depth(0.5);
                }
                renderer.resize_surface(surface, UVec2::from(size) + random.u32(..2))?;
                Self::Surface(surface)
            }
            24..28 => {
                let corners =
                    [(0.0, 0.0), (2.0, 0.0), (0.0, 2.0)].map(|at| Vertex::new(at, colour.into(), at));
                Self::Mesh(renderer.create_mesh(Vertices::new(
                    Vertex::format(),
                    Primitive::Triangles,
                    &corners,
                ))?)
            }
            28..31 => {
                let sprite = renderer.create_sprite(&picture, SpriteOptions::default())?;
                Self::Layer(renderer.create_layer([sprite.at((0.0, 0.0))])?, sprite)
            }
            _ => {
                let shader = renderer.add_shader(program.clone())?;
                renderer.set_uniform(shader, "colour", &colour.map(|channel| f64::from(channel) / 255.0))?;
                Self::Shader(shader)
            }
        })
    }

    fn draw(self, canvas: &mut Canvas, white: Sprite) {
        canvas.set_shader(if let Self::Shader(shader) = self { Some(shader) } else { None });
        match self {
            Self::Sprite(sprite) => canvas.draw(sprite.at((0.0, 0.0))),
            Self::Surface(surface) => canvas.draw(surface.at((0.0, 0.0))),
            Self::Mesh(mesh) => canvas.draw(mesh),
            Self::Layer(layer, _) => canvas.draw(layer),
            Self::Shader(_) => canvas.draw(white.at((0.0, 0.0))),
        }
    }

    fn free(self, renderer: &mut Renderer) -> Result<()> {
        match self {
            Self::Sprite(sprite) => renderer.free_sprite(sprite),
            Self::Surface(surface) => renderer.free_surface(surface),
            Self::Mesh(mesh) => renderer.free_mesh(mesh),
            Self::Layer(layer, sprite) => renderer.free_layer(layer).and(renderer.free_sprite(sprite)),
            Self::Shader(shader) => renderer.free_shader(shader),
        }
    }
}

/// `ASHFX_SOAK_FRAMES` sets its length.
#[test]
fn memory_descriptors_and_pipelines_stay_level_in_a_soak() {
    const PLACES: usize = 12;
    const ROUND: usize = 100;
    let frames: usize = std::env::var("ASHFX_SOAK_FRAMES").map_or(300, |frames| frames.parse().unwrap());
    let (vulkan, silence) = (Intercept::new(), Silence::default());
    let mut renderer = renderer(&vulkan.device(&silence), (PLACES as u32, 1));
    let source = Source::new("flat.fsh", "uniform vec4 colour; void main() { gl_FragColor = colour; }");
    let (program, white) = (Program::gamemaker(None, source).unwrap(), renderer.white());
    let (mut random, mut things, mut levels) = (fastrand::Rng::with_seed(6), [None; PLACES], Vec::new());

    for _ in 0..frames.div_ceil(ROUND) {
        for number in 1..=ROUND {
            let mut frame = renderer.begin_frame().unwrap();
            frame.canvas().clear(Colour::BLACK);
            let mut want = [BLACK; PLACES];
            for (x, place) in things.iter_mut().enumerate() {
                if place.is_none() && random.bool() {
                    let colour = [random.u8(..), random.u8(..), random.u8(..), 255];
                    *place = Some((Thing::new(&mut frame, &mut random, &program, colour).unwrap(), colour));
                }
                let Some((thing, colour)) = *place else { continue };
                let mut canvas = frame.canvas();
                canvas.set_viewport(PixelRect::new(x as i32, 0, 1, 1));
                thing.draw(&mut canvas, white);
                want[x] = colour;
                if random.u8(..6) == 0 || number == ROUND {
                    thing.free(&mut frame).unwrap();
                    *place = None;
                }
            }
            if number % 10 == 0 {
                frame.present().unwrap();
                shown(&mut renderer).expect_all(|x, _| want[x as usize]);
            } else if random.u8(..10) > 0 {
                frame.present().unwrap();
            }
        }
        // With everything freed, what is left must not depend on how much has come and gone.
        renderer.wait_until_idle().unwrap();
        let MemoryReport { texture_bytes, buffer_bytes, textures, buffers, shaders, .. } = renderer.memory();
        levels.push((texture_bytes, buffer_bytes, textures, buffers, shaders));
        // These grow to what two frames in flight need, whenever two first are.
        let (memory, live) = (renderer.memory(), vulkan.live());
        assert!(memory.frame_bytes <= 1 << 20 && memory.descriptor_sets <= 256, "{memory:?}");
        assert!(live["Memory"] <= 2 && live["DescriptorPool"] <= 5 && live["Buffer"] <= 4, "{live:?}");
        assert!(memory.pipelines <= 12 && live["Pipeline"] == memory.pipelines as isize, "{memory:?}");
        assert_eq!(live["Image"], textures as isize);
    }
    println!("after {frames} frames: {:?}, {:?}", renderer.memory(), vulkan.live());
    assert!(levels.windows(2).all(|pair| pair[0] == pair[1]), "{levels:?}");
}
