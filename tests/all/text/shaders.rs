//! Labels under shaders.

use ashfx::effects::{Gradient, Outline};
use ashfx::shader::{Program, Source};

use super::*;

fn byte(fraction: f32) -> u8 {
    (fraction * 255.0).round() as u8
}

/// Draws `TL` over `LT` at (2, 1) and again centred on (25, 11), and expects `shade` of the place in each label.
#[track_caller]
fn expect_span(rig: &mut Rig, set_up: impl Fn(&mut Canvas), shade: impl Fn(Vec2) -> Rgba8) {
    let label = rig.default_font().text("TL\nLT");
    let picture = rig.paint((32, 24), |canvas| {
        set_up(canvas);
        canvas.draw(label.at([2.0, 1.0]));
        canvas.draw(label.at([25.0, 11.0]).centred());
    });
    assert_eq!(rig.stats().draws, 1);
    picture.expect_all(|x, y| {
        let (x, y) = (x as i32 - if x < 16 { 2 } else { 20 }, y as i32 - 1);
        let inside = in_tl(x, y) || in_l(x, y - 10) || in_t(x - 6, y - 10);
        if inside { shade(Vec2::new(x as f32 + 0.5, y as f32 + 0.5) / Vec2::new(11.0, 20.0)) } else { CLEAR }
    });
}

#[test]
fn a_gamemaker_shader_sees_the_whole_label_as_its_frame() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "void main() {
            vec2 across = (v_vTexcoord - ash_FrameUVs.xy) / (ash_FrameUVs.zw - ash_FrameUVs.xy);
            float area = ash_FrameSize.x * ash_FrameSize.y;
            gl_FragColor = vec4(across, area / 255.0, texture2D(gm_BaseTexture, v_vTexcoord).a);
        }",
    );
    expect_span(&mut rig, |canvas| canvas.set_shader(shader), |at| [byte(at.x), byte(at.y), 220, 255]);
}

#[test]
fn a_shadertoy_shader_spans_the_label_and_is_masked_by_its_glyphs() {
    let mut rig = Rig::new();
    let code = "void mainImage(out vec4 colour, vec2 pixel) {
        vec2 uv = pixel / iResolution.xy;
        colour = vec4(uv, texture(iChannel0, uv).a, 1.0);
    }";
    let shader = rig.compiled(Program::shadertoy(Source::new("sweep.glsl", code)));
    expect_span(&mut rig, |canvas| canvas.set_shader(shader), |at| [byte(at.x), byte(1.0 - at.y), 255, 255]);
}

#[test]
fn the_stock_gradient_runs_across_a_label() {
    let gradient =
        Gradient { from: Colour::RED, to: Colour::BLUE, direction: Vec2::X, ..Gradient::default() };
    expect_span(
        &mut Rig::new(),
        |canvas| canvas.set_effect(gradient),
        |at| [byte(1.0 - at.x), 0, byte(at.x), 255],
    );
}

#[test]
fn a_margin_reads_as_transparent_and_never_as_another_glyph() {
    let mut rig = Rig::new();
    let font = rig.default_font();
    picture_of(&mut rig, (8, 8), font.text("#@MWTHB8&%"));
    let shader = rig.fragment(
        "void main() {
            vec2 reach = vec2(4.0, 0.0) * ash_TexelSize;
            gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord - reach) + texture2D(gm_BaseTexture, v_vTexcoord + reach);
        }",
    );
    let picture = rig.paint((24, 12), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(font.text("T").at([10.0, 0.0]).margin(4.0));
    });
    picture.expect_all(white_where(|x, y| in_t(x - 6, y) || in_t(x - 14, y)));
}

#[test]
fn the_stock_outline_brings_its_own_margin() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("TL").size(16.0).at([4.0, 4.0]);
    let picture = rig.paint((32, 28), |canvas| {
        canvas.set_effect(Outline { colour: Colour::RED, thickness: 2.0, ..Outline::default() });
        canvas.draw(label);
    });
    let inside = |x: i32, y: i32| in_tl((x - 4).div_euclid(2), (y - 4).div_euclid(2));
    picture.expect_all(|x, y| match (x as i32, y as i32) {
        (x, y) if inside(x, y) => WHITE,
        (x, y) if (0..25).any(|at| inside(x + at % 5 - 2, y + at / 5 - 2)) => RED,
        _ => CLEAR,
    });
}

#[test]
fn a_shaders_grid_bends_the_middle_of_each_glyph() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("||");
    // The bar's quad runs from y = 0 to 10, so only a grid has vertices at 5.
    let shader = rig.gamemaker(
        "attribute vec3 in_Position;
        void main() {
            float shift = abs(in_Position.y - 5.0) < 0.1 ? 10.0 : 0.0;
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position + vec3(shift, 0.0, 0.0), 1.0);
        }",
        "void main() { gl_FragColor = vec4(1.0); }",
    );
    let picture = rig.paint((20, 10), |canvas| {
        canvas.set_shader(shader);
        canvas.set_shaping(Shaping::grid(Grid::Pixels(5.0)));
        canvas.draw(label);
    });
    assert_eq!(rig.stats().draws, 1);
    picture.expect_all(white_where(|x, y| (-1..4).contains(&(x - (2 * y + 1).min(19 - 2 * y)))));
}
