//! Uniforms that are set as the fields of a struct.

use ashfx::glam::{Mat2, Vec2, Vec3, Vec4, vec2};
use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;

const CHANNELS: &str = "uniform vec2 u_red_green; uniform float u_blue, u_alpha = 1.0;
    void main() { gl_FragColor = vec4(u_red_green, u_blue, u_alpha); }";

uniform_struct! {
    /// As the record has them.
    #[derive(Clone, Copy)]
    struct InOrder { u_red_green: Vec2, pub blue: f32 = "u_blue" }
}

uniform_struct! {
    #[derive(Clone, Copy)]
    struct Reversed {
        u_blue: f32,
        u_red_green: Vec2,
    }
}

#[test]
fn each_sprite_has_its_own_struct_in_any_order_of_fields() {
    let mut rig = Rig::new();
    let (white, shader) = (rig.white(), rig.fragment(CHANNELS));
    let (in_order, reversed) = (rig.uniform_struct(shader).unwrap(), rig.uniform_struct(shader).unwrap());
    let picture = rig.paint((200, 1), |canvas| {
        for x in 0..200 {
            let (u_red_green, blue) = (vec2(x as f32, 7.0) / 255.0, 1.0 - x as f32 / 255.0);
            match x % 2 {
                0 => canvas.set_struct(in_order, InOrder { u_red_green, blue }),
                _ => canvas.set_struct(reversed, Reversed { u_red_green, u_blue: blue }),
            }
            // The first is set before its shader is.
            canvas.set_shader(shader);
            canvas.draw(white.at((x as f32, 0.0)));
        }
    });
    picture.expect_within(0, |x, _| [x as u8, 7, 255 - x as u8, 255]);
    assert_eq!(rig.stats().draws, 1);
}

#[test]
fn fields_may_be_of_every_kind() {
    uniform_struct! {
        #[derive(Clone, Copy)]
        struct Mixed { on: bool, turn: Mat2, few: [Vec3; 2], many: [Vec4; 16], index: i32 = "pick.index", ink: Colour }
    }
    let mut rig = Rig::new();
    let white = rig.white();
    let shader = rig.fragment(
        "struct Pick { int index; }; uniform Pick pick; uniform vec4 ink, many[16]; uniform vec3 few[2];
        uniform mat2 turn; uniform bool on;
        void main() { gl_FragColor = vec4(many[pick.index].x, few[1].z, on ? turn[1][0] : 0.0, ink.g); }",
    );
    let uniforms = rig.uniform_struct(shader).unwrap();
    let picture = rig.paint((4, 1), |canvas| {
        canvas.set_shader(shader);
        for index in 0..4 {
            let (level, mut many) = (0.2 * index as f32, [Vec4::ZERO; 16]);
            many[index as usize + 12].x = level;
            let (turn, few) = (Mat2::from_cols_array(&[0.0, 0.0, 0.4, 0.0]), [Vec3::ONE, Vec3::Z * level]);
            canvas.set_struct(
                uniforms,
                Mixed { on: index > 1, turn, few, many, index: index + 12, ink: Colour::GREEN },
            );
            canvas.draw(white.at((index as f32, 0.0)));
        }
    });
    picture.expect_all(|x, _| [51 * x as u8, 51 * x as u8, if x > 1 { 102 } else { 0 }, 255]);
}

#[test]
fn a_struct_that_does_not_match_is_refused() {
    let mut rig = Rig::new();
    let shader = rig
        .fragment("uniform vec2 a, b[3]; uniform sampler2D c; void main() { gl_FragColor = vec4(a, b[0]); }");
    macro_rules! refused {
        ($fields:tt, $words:expr) => {{
            uniform_struct! { #[derive(Clone, Copy)] struct Wrong $fields }
            expect_error(rig.uniform_struct::<Wrong>(shader), &$words);
        }};
    }
    refused!({ a: Vec2, bb: Vec2 }, ["`bb`", "no such uniform", "`b`"]);
    refused!({ a: Vec3 }, ["`a`", "vec2", "vec3"]);
    refused!({ b: [Vec2; 4] }, ["`b`", "an array of 3", "an array of 4"]);
    refused!({ b: Vec2 }, ["`b`", "an array of 3", "no array"]);
    refused!({ a: [Vec2; 1] }, ["`a`", "no array", "an array of 1"]);
    refused!({ c: i32 }, ["`c`", "a sampler"]);
    refused!({ a: Vec2, again: Vec2 = "a" }, ["`a`", "two fields"]);
}

#[test]
fn fields_follow_their_names_through_a_reload() {
    let mut rig = Rig::new();
    let (white, shader) = (rig.white(), rig.fragment(CHANNELS));
    let uniforms = rig.uniform_struct(shader).unwrap();
    let draw = |canvas: &mut Canvas| {
        canvas.set_shader(shader);
        for (x, blue) in [(0.0, 0.2), (1.0, 0.4)] {
            canvas.set_struct(uniforms, InOrder { u_red_green: vec2(1.0, 0.0), blue });
            canvas.draw(white.at((x, 0.0)));
        }
    };
    rig.paint((2, 1), draw).expect_all(|x, _| [255, 0, 51 * (x as u8 + 1), 255]);
    // One has moved, and the other has changed its type.
    let code = "uniform vec4 u_red_green; uniform float u_new, u_blue;
        void main() { gl_FragColor = vec4(u_red_green.x + u_new, u_blue, 0.0, 1.0); }";
    rig.replace_shader(shader, Program::gamemaker(None, Source::new("new.fsh", code)).unwrap()).unwrap();
    rig.paint((2, 1), draw).expect_all(|x, _| [0, 51 * (x as u8 + 1), 0, 255]);
    rig.free_shader(shader).unwrap();
    expect_error(rig.try_paint((2, 1), draw), &["shader", "freed"]);
}
