//! Users' shaders of each dialect, and the stock effects.

use ashfx::effects::{Gradient, Outline, Rainbow, Wave, Wind};
use ashfx::shader::{Program, Source};

use super::*;

/// Sprites under a shader, which `each` can set up anew for every one.
fn under(rig: &mut Rig, shader: Shader, each: impl Fn(&mut Canvas, &mut Rng)) -> Picture {
    let (sprite, rng) = (shaded(rig), &mut Rng::with_seed(1));
    rig.paint(SIZE, |canvas| {
        canvas.set_sampling(Sampling::LINEAR);
        canvas.set_shader(shader);
        for _ in 0..40 {
            each(canvas, rng);
            scatter(canvas, sprite, 1, rng);
        }
    })
}

#[test]
fn a_gamemaker_shader_has_its_uniforms_and_samplers_and_starts_afresh_for_each_sprite() {
    Executors::new().compare("gamemaker", Nearly, |rig| {
        let shader = rig.fragment(
            "uniform float u_level; uniform vec4 u_table[40]; uniform sampler2D u_ink;
            float total = 0.1; vec2 sum;
            void main() {
                total += u_level * 0.5;
                sum += gl_FragCoord.xy / 200.0;
                vec4 ink = texture2D(u_ink, v_vTexcoord * 9.0) * u_table[39];
                gl_FragColor += v_vColour * vec4(total, sum * ink.rg, gl_FrontFacing ? 0.5 : 1.0);
            }",
        );
        let (level, table) =
            (rig.uniform(shader, "u_level").unwrap(), rig.uniform_array(shader, "u_table").unwrap());
        let ink = shaded(rig);
        rig.set_texture(shader, "u_ink", ink, Sampling::LINEAR).unwrap();
        under(rig, shader, |canvas, rng| {
            canvas.set(level, rng.f32());
            canvas.set_array(table, &[glam::Vec4::splat(rng.f32()); 40]);
        })
    });
}

#[test]
fn a_discard_ends_the_loops_that_wait_for_it() {
    Executors::new().compare("discard", Nearly, |rig| {
        let shader = rig.fragment(
            "void leave_if(bool holds) { if (holds) discard; }
            void main() {
                float turns = 0.0;
                while (mod(gl_FragCoord.x, 8.0) < 3.0) leave_if(turns++ > 1.0);
                gl_FragColor = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
            }",
        );
        under(rig, shader, |_, _| {})
    });
}

#[test]
fn a_vertex_stage_may_move_corners_and_pass_flat_varyings() {
    Executors::new().compare("vulkan", Nearly, |rig| {
        let vertex = "#version 450
            layout(location = 0) in vec3 in_Position;
            layout(location = 1) in vec4 in_Colour;
            layout(location = 0) out vec4 colours[7];
            layout(location = 7) flat out int corner;
            void main() {
                corner = gl_VertexIndex;
                for (int i = 0; i < 7; i++) colours[i] = in_Colour * float(i + corner) / 9.0;
                gl_Position = vec4((in_Position.xy + float(corner * corner)) / 70.0 - 1.0, in_Colour.r * 0.3 * float(corner), 1.0);
            }";
        let fragment = "#version 450
            layout(location = 0) in vec4 colours[7];
            layout(location = 7) flat in int corner;
            layout(location = 0) out vec4 colour;
            void main() { colour = vec4(colours[1].r + colours[6].g, gl_FragCoord.z, float(corner) / 3.0, 0.8); }";
        let program = Program::vulkan(Some(Source::new("test.vert", vertex)), Source::new("test.frag", fragment));
        let shader = rig.compiled(program);
        under(rig, shader, |_, _| {})
    });
}

#[test]
fn a_shadertoy_shader_spans_each_sprite() {
    Executors::new().compare("shadertoy", Nearly, |rig| {
        let code = "void mainImage(out vec4 colour, vec2 pixel) {
            vec2 uv = pixel / iResolution.xy;
            colour = vec4(0.5 + 0.5 * cos(3.0 * uv), texture(iChannel0, uv.yx).r, 1.0);
        }";
        let shader = rig.compiled(Program::shadertoy(Source::new("test.glsl", code)));
        under(rig, shader, |_, _| {})
    });
}

#[test]
fn the_stock_effects_and_the_built_in_tests_look_the_same() {
    let settings: [&dyn Fn(&mut Canvas); 6] = [
        &|canvas| canvas.set_effect(Outline::default()),
        &|canvas| canvas.set_effect(Rainbow::default()),
        &|canvas| canvas.set_effect(Gradient::default()),
        &|canvas| canvas.set_effect(Wave::default()),
        &|canvas| canvas.set_effect(Wind::default()),
        &|canvas| canvas.set_alpha_test(Some(100)),
    ];
    let mut executors = Executors::new();
    for (index, set) in settings.into_iter().enumerate() {
        executors.compare(&format!("effect {index}"), Nearly, |rig| {
            let (sprite, rng) = (shaded(rig), &mut Rng::with_seed(2));
            rig.paint(SIZE, |canvas| {
                canvas.set_inputs(Inputs::default());
                set(canvas);
                scatter(canvas, sprite, 20, rng);
            })
        });
    }
}

#[test]
fn shaders_that_alternate_are_painted_together_once_they_are_linked() {
    let mut executors = Executors::new();
    let stats = executors.compare_any("linked", Nearly, |rig| {
        let sprite = shaded(rig);
        let dim = rig.fragment("uniform float u_level; void main() { gl_FragColor = v_vColour * u_level; }");
        let level = rig.uniform(dim, "u_level").unwrap();
        let frame = |rig: &mut Rig| {
            let rng = &mut Rng::with_seed(3);
            rig.paint(SIZE, |canvas| {
                for index in 0..60 {
                    canvas.set_shader((index % 2 == 0).then_some(dim));
                    canvas.set(level, rng.f32());
                    canvas.set_blend(if index % 3 == 0 { Blend::ADD } else { Blend::NORMAL });
                    scatter(canvas, sprite, 1, rng);
                }
            })
        };
        // The link is compiled on another thread.
        for _ in 0..1200 {
            frame(rig);
            if rig.stats().dispatches <= 2 || !rig.indexes_textures() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        frame(rig)
    });
    assert_eq!((stats.painted, stats.draws), (60, 0));
    assert!(stats.dispatches == 2 || !executors.painter.indexes_textures(), "{stats:?}");
}
