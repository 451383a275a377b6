//! Post-processing, Shadertoy projects and hot reload.

mod chains;
mod losses;
mod optimised;
mod player;
mod reload;
mod upkeep;

use std::time::{Duration, Instant};

use ashfx::glam::Vec3;
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;

const COPY: &str = "void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord); }";
const ADD: &str = "uniform vec3 u_add;
    void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord) + vec4(u_add, 0.0); }";
const TOY_COPY: &str = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy); }";

const MERGED: PostOptions = PostOptions { merge: true, compute: Compute::Never };
const DISPATCHED: PostOptions = PostOptions { merge: false, compute: Compute::Always };
const BOTH: PostOptions = PostOptions { merge: true, compute: Compute::Always };

fn toy(rig: &mut Rig, code: &str) -> Shader {
    rig.compiled(Program::shadertoy(Source::new("test.glsl", code)))
}

fn target(rig: &mut Rig, size: (u32, u32)) -> Surface {
    rig.create_surface_with(size, SurfaceOptions { storage: true, ..SurfaceOptions::default().data() })
        .unwrap()
}

fn texture(rig: &mut Rig, size: (u32, u32), pixel: impl Fn(u32, u32) -> Rgba8) -> Sprite {
    rig.create_sprite(&image(size, pixel), SpriteOptions::exact()).unwrap()
}

/// Post-processes onto a new surface, and reads that back.
#[track_caller]
pub fn processed<S: Copy + Into<PostStep>>(
    rig: &mut Rig,
    source: Sprite,
    size: (u32, u32),
    steps: &[S],
) -> Picture {
    let target = target(rig, size);
    rig.post_process(source, target, steps).unwrap();
    let picture = rig.read(target);
    rig.free_surface(target).unwrap();
    picture
}

fn grey(level: u8) -> Rgba8 {
    [level, level, level, 255]
}

fn add(shader: Shader, level: u8) -> Pass {
    Pass::new(shader).uniform("u_add", Vec3::splat(f32::from(level) / 255.0))
}

/// Polls until something has been reloaded.
pub fn next_reload(reload: &mut HotReload, rig: &mut Rig) -> Result<()> {
    let start = Instant::now();
    loop {
        if let Some(reloaded) = reload.poll(rig).pop() {
            return reloaded.result;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "the save went unnoticed");
        std::thread::sleep(Duration::from_millis(10));
    }
}
