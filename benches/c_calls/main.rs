//! What a sprite costs the CPU through the C interface, beside its cost in Rust: drawing it, and recording the frame.
//!
//! `cargo bench --features capi --bench c_calls`. The C side calls through pointers that the compiler cannot see
//! through, as a program does that is linked to the shared library.

mod header;
mod host;

use std::hint::black_box;
use std::ptr::null;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use ashfx::shader::Program;
use ashfx::{Colour, Device, Draw, Renderer, Shader, Sprite, SpriteOptions, Surface, Uniform};

use self::header::{self as c, SpriteDraw};
use self::host::Host;

const KINDS: usize = 8;
const TEXELS: [u8; 16] = [255; 16];
const SIDE: u32 = 1024;
const SHADER: &[u8] = include_bytes!("../../shaders/compiled/colour_overlay.ashfx");
const WARM_FRAMES: usize = 8;
const FRAMES: usize = 41;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Singly,
    Array,
    WithUniform,
}

fn scatter<S: Copy>(sprites: &[S], count: usize) -> Vec<SpriteDraw<S>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut draw = || SpriteDraw {
        sprite: sprites[rng.usize(..KINDS)],
        position: [rng.f32(), rng.f32()].map(|fraction| fraction * SIDE as f32),
        scale: [0.5 + rng.f32(); 2],
        degrees: rng.f32() * 360.0,
        colour: Colour::hex(rng.u32(..)),
    };
    (0..count).map(|_| draw()).collect()
}

struct InRust {
    renderer: Renderer,
    surface: Surface,
    shader: Shader,
    amount: Uniform<f32>,
    sprites: Vec<Sprite>,
}

impl InRust {
    fn new(host: &Host) -> Result<Self> {
        // SAFETY: the host is never destroyed.
        let mut renderer = Renderer::new(&unsafe { Device::adopt(host.loan.clone()) }?, Default::default())?;
        let sprites =
            (0..KINDS).map(|_| renderer.create_sprite_from_rgba((2, 2), &TEXELS, SpriteOptions::default()));
        let sprites = sprites.collect::<Result<_, _>>()?;
        let (surface, shader) = (
            renderer.create_surface((SIDE, SIDE))?,
            renderer.add_shader(Program::from_precompiled(SHADER)?)?,
        );
        Ok(Self { amount: renderer.uniform(shader, "u_amount")?, renderer, surface, shader, sprites })
    }

    fn frame(&mut self, host: &Host, way: Way, draws: &[SpriteDraw<Sprite>]) -> Result<Duration> {
        let place = |it: &SpriteDraw<Sprite>| -> Draw {
            it.sprite.at(it.position).scaled_by(it.scale).rotated(it.degrees).tinted(it.colour)
        };
        let (recording, time) = host.run(|| {
            let start = Instant::now();
            let mut canvas = self.renderer.canvas_on(self.surface);
            match way {
                Way::Singly => draws.iter().for_each(|it| canvas.draw(place(it))),
                Way::Array => canvas.draw_all(draws.iter().map(place)),
                Way::WithUniform => {
                    canvas.set_shader(self.shader);
                    for it in draws {
                        canvas.set(self.amount, it.degrees);
                        canvas.draw(place(it));
                    }
                }
            }
            // SAFETY: the host runs it, and waits.
            Ok((unsafe { self.renderer.record(host.commands) }?, start.elapsed()))
        })?;
        self.renderer.submitted(recording)?;
        // SAFETY: it has waited.
        unsafe { self.renderer.finished(recording) }?;
        Ok(time)
    }
}

struct InC {
    renderer: c::Renderer,
    surface: u64,
    shader: u64,
    amount: c::Uniform,
    sprites: [u64; KINDS],
}

fn check(status: i32) -> Result<()> {
    // SAFETY: the message is a string.
    ensure!(status == 0, "{:?}", unsafe { std::ffi::CStr::from_ptr(c::ashfx_last_error()) });
    Ok(())
}

impl InC {
    fn new(Host { entry, loan, .. }: &Host) -> Result<Self> {
        let desc = c::RendererDesc {
            struct_size: size_of::<c::RendererDesc>(),
            get_instance_proc_addr: entry.static_fn().get_instance_proc_addr,
            instance: loan.instance.handle(),
            physical_device: loan.physical_device,
            device: loan.device.handle(),
            queue_family: loan.queue_family,
            api_version: loan.features.api_version,
            features: loan.features.descriptor_indexing.into(),
            debug_utils: 0,
        };
        let surface =
            c::SurfaceDesc { struct_size: size_of::<c::SurfaceDesc>(), name: null(), size: [SIDE; 2] };
        let mut it = Self {
            renderer: std::ptr::null_mut(),
            surface: 0,
            shader: 0,
            amount: Default::default(),
            sprites: [0; KINDS],
        };
        // SAFETY: every pointer is valid, and the host is never destroyed.
        unsafe {
            check(c::ashfx_create_renderer(&desc, &mut it.renderer))?;
            for sprite in &mut it.sprites {
                check(c::ashfx_create_sprite(
                    it.renderer,
                    2,
                    2,
                    TEXELS.as_ptr(),
                    TEXELS.len(),
                    null(),
                    sprite,
                ))?;
            }
            check(c::ashfx_create_surface(it.renderer, &surface, &mut it.surface))?;
            check(c::ashfx_decode_shader(it.renderer, SHADER.as_ptr(), SHADER.len(), &mut it.shader))?;
            check(c::ashfx_find_uniform(it.renderer, it.shader, c"u_amount".as_ptr(), &mut it.amount))?;
        }
        Ok(it)
    }

    fn frame(&self, host: &Host, way: Way, draws: &[SpriteDraw<u64>]) -> Result<Duration> {
        let calls: (c::DrawSprite, c::DrawSprites, c::SetUniform) =
            (c::ashfx_draw_sprite_ext, c::ashfx_draw_sprites, c::ashfx_set_uniform_f);
        let ((draw_one, draw_many, set), renderer, mut recording) =
            (black_box(calls), self.renderer, Default::default());
        // SAFETY: every pointer is valid, and the host runs the recording and waits. A bad draw is reported with that.
        unsafe {
            let draw = |&SpriteDraw { sprite, position: [x, y], scale: [sx, sy], degrees, colour }: &_| {
                draw_one(renderer, sprite, x, y, sx, sy, degrees, colour);
            };
            let time = host.run(|| {
                let start = Instant::now();
                check(c::ashfx_begin_canvas_on(renderer, self.surface))?;
                match way {
                    Way::Singly => draws.iter().for_each(draw),
                    Way::Array => check(draw_many(renderer, draws.as_ptr(), draws.len(), 0))?,
                    Way::WithUniform => {
                        check(c::ashfx_set_shader(renderer, self.shader))?;
                        for it in draws {
                            check(set(renderer, self.amount, &it.degrees, 1))?;
                            draw(it);
                        }
                    }
                }
                check(c::ashfx_record(renderer, host.commands, &mut recording)).map(|()| start.elapsed())
            })?;
            check(c::ashfx_submitted(renderer, recording))?;
            check(c::ashfx_finished(renderer, recording)).map(|()| time)
        }
    }
}

fn main() -> Result<()> {
    let host = Host::new()?;
    let (mut in_rust, in_c) = (InRust::new(&host)?, InC::new(&host)?);
    println!(
        "On {}\n{:<22} {:>8} {:>8} {:>8} {:>6}",
        in_rust.renderer.device().name(),
        "sprites",
        "count",
        "Rust ns",
        "C ns",
        "ratio"
    );
    for (way, name) in
        [(Way::Singly, "singly"), (Way::Array, "from an array"), (Way::WithUniform, "with a uniform each")]
    {
        for count in [10_000, 100_000] {
            let draws = (scatter(&in_rust.sprites, count), scatter(&in_c.sprites, count));
            // They take turns, so that both meet the same noise.
            let turn = |_| Ok([in_rust.frame(&host, way, &draws.0)?, in_c.frame(&host, way, &draws.1)?]);
            let mut times =
                (0..WARM_FRAMES + FRAMES).map(turn).collect::<Result<Vec<_>>>()?.split_off(WARM_FRAMES);
            let [rust, c] = [0, 1].map(|side| {
                times.sort_unstable_by_key(|pair| pair[side]);
                times[FRAMES / 2][side].as_secs_f64() * 1e9 / count as f64
            });
            println!("{name:<22} {count:>8} {rust:>8.2} {c:>8.2} {:>6.2}", c / rust);
        }
    }
    Ok(())
}
