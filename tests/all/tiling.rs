//! Tiled sprites and nine-slice panels.

use ashfx::glam::{Vec2, Vec3, vec2};
use ashfx::*;

use crate::common::*;

fn texel(x: u32, y: u32) -> Rgba8 {
    [x as u8 * 30, y as u8 * 30, 255, 255]
}

/// A sprite whose texels all differ, beside a green one.
fn numbered(rig: &mut Rig, size: (u32, u32)) -> Sprite {
    rig.solid(size, GREEN);
    rig.sprite(size, texel)
}

const PASS_THROUGH: &str = "void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord); }";

#[test]
fn tiles_repeat_from_the_offset_and_stop_at_the_rectangle() {
    let mut rig = Rig::new();
    let (sprite, shader) = (numbered(&mut rig, (3, 2)), rig.fragment(PASS_THROUGH));
    // Few tiles are quads, and many are one quad that wraps unless a shader is set.
    for (side, shader) in [(20, None), (120, None), (120, Some(shader))] {
        let picture = rig.paint((side + 4, side + 4), |canvas| {
            canvas.set_shader(shader);
            canvas.draw(
                sprite
                    .tiled(Rect::new(2.0, 1.0, side as f32, side as f32))
                    .offset((-601.0, 3.0))
                    .scaled_by((2.0, -1.0)),
            );
            assert_eq!(canvas.state().sampling, Sampling::NEAREST);
        });
        picture.expect_all(|x, y| {
            let inside = (2..side + 2).contains(&x) && (1..side + 1).contains(&y);
            if inside { texel((x + 599) / 2 % 3, 1 - y % 2) } else { CLEAR }
        });
    }
}

#[test]
fn filtering_reads_the_next_tile_and_never_a_neighbour() {
    let mut rig = Rig::new();
    rig.solid((2, 2), GREEN);
    let stripes = rig.sprite((2, 2), |x, _| if x == 0 { RED } else { BLUE });
    for side in [8, 64] {
        let picture = rig.paint((side, side), |canvas| {
            canvas.set_sampling(Sampling::LINEAR);
            canvas.draw(stripes.tiled_over_view().offset((0.5, 0.3)));
        });
        picture.expect_all(|_, _| [128, 0, 128, 255]);
    }
}

#[test]
fn tiling_the_view_follows_the_camera() {
    let mut rig = Rig::new();
    let sprite = numbered(&mut rig, (5, 4));
    let camera = Camera::centred((-1000.0, 333.0), (32.0, 32.0));
    let picture = rig.paint((32, 32), |canvas| {
        canvas.set_camera(camera);
        assert_eq!(canvas.visible_rect(), Some(Rect::new(-1016.0, 317.0, 32.0, 32.0)));
        canvas.draw(sprite.tiled_over_view());
    });
    picture.expect_all(|x, y| texel((x + 4) % 5, (y + 317) % 4));

    let turned = rig.paint((32, 32), |canvas| {
        canvas.set_camera(camera.rotated(40.0).zoomed(0.7));
        canvas.draw(sprite.tiled_over_view().scaled(3.7).alpha(0.5));
    });
    assert_eq!(turned.count(|pixel| pixel[3] == 128), 32 * 32);
}

#[test]
fn panels_keep_their_corners_and_stretch_or_repeat_the_rest() {
    let mut rig = Rig::new();
    let slices = NineSlice::new(numbered(&mut rig, (6, 7)), [1.0, 2.0, 3.0, 1.0]);
    // The texel at a pixel of a side whose borders and middle have these sizes in the sprite.
    let along = |pixel: u32, length: u32, [near, middle, far]: [u32; 3], repeat: bool| match pixel {
        _ if pixel < 2 * near => (pixel / 2, false),
        _ if pixel >= length - 2 * far => (near + middle + (pixel + 2 * far - length) / 2, false),
        _ if repeat => (near + (pixel - 2 * near) / 2 % middle, true),
        _ => (near + (pixel - 2 * near) * middle / (length - 2 * (near + far)), true),
    };
    let kinds = [
        (slices, false, Some(false)),
        (slices.repeating_middle(), false, Some(true)),
        (slices.repeating_edges().hollow(), true, None),
    ];
    for (slices, edges, middle) in kinds {
        let picture = rig
            .paint((22, 26), |canvas| canvas.draw(slices.over(Rect::new(0.0, 0.0, 22.0, 26.0)).scaled(2.0)));
        picture.expect_all(|x, y| {
            let at = |repeat| (along(x, 22, [1, 2, 3], repeat), along(y, 26, [2, 4, 1], repeat));
            let in_middle = matches!(at(false), ((_, true), (_, true)));
            let repeat = if in_middle { middle } else { Some(edges) };
            repeat.map(at).map_or(CLEAR, |((x, _), (y, _))| texel(x, y))
        });
    }
}

#[test]
fn borders_that_do_not_fit_shrink_without_overlapping() {
    let mut rig = Rig::new();
    let slices = NineSlice::new(rig.solid((9, 9), WHITE), [4.0; 4]);
    let picture =
        rig.paint((8, 8), |canvas| canvas.draw(slices.over(Rect::new(1.0, 1.0, 5.0, 3.0)).alpha(0.5)));
    picture.expect_all(|x, y| if matches!((x, y), (1..6, 1..4)) { [128; 4] } else { CLEAR });
}

#[test]
fn a_shader_sees_a_panel_as_the_whole_sprite() {
    let mut rig = Rig::new();
    let slices = NineSlice::new(numbered(&mut rig, (4, 4)), [1.0; 4]);
    let shader = rig.fragment(
        "void main() { vec2 across = (v_vTexcoord - ash_FrameUVs.xy) / (ash_FrameUVs.zw - ash_FrameUVs.xy);
            gl_FragColor = vec4(floor(across * ash_FrameSize) * 30.0 / 255.0, 1, 1); }",
    );
    let picture = rig.paint((10, 10), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(slices.over(Rect::new(0.0, 0.0, 10.0, 10.0)));
    });
    picture.expect_all(|x, y| texel(x.div_ceil(4), y.div_ceil(4)));
}

#[test]
fn a_panel_takes_a_shaders_margin() {
    let mut rig = Rig::new();
    let [_, red, _] = [GREEN, RED, GREEN].map(|colour| rig.solid((8, 8), colour));
    for (thickness, scale) in [(1, 1), (4, 1), (1, 2)] {
        let picture = rig.paint((32, 32), |canvas| {
            canvas.set_effect(effects::Outline { thickness: thickness as f32, ..Default::default() });
            let panel = NineSlice::new(red, [2.0; 4]).over(Rect::new(8.0, 8.0, 16.0, 16.0));
            canvas.draw(panel.scaled(scale as f32));
        });
        picture.expect_all(|x, y| match (2 * x).abs_diff(31).max((2 * y).abs_diff(31)) / 2 {
            ..8 => RED,
            from_centre if from_centre < 8 + thickness * scale => WHITE,
            _ => CLEAR,
        });
    }
}

#[test]
fn bad_tilings_and_panels_draw_nothing_or_say_why() {
    let mut rig = Rig::new();
    let (sprite, shader) = (numbered(&mut rig, (4, 4)), rig.fragment(PASS_THROUGH));
    let (slices, rect) = (NineSlice::new(sprite, [1.0; 4]).repeating_middle(), Rect::new(0.0, 0.0, 8.0, 8.0));
    let picture = rig.paint((8, 8), |canvas| {
        for bad in [f32::NAN, f32::INFINITY, 0.0] {
            canvas.draw(sprite.tiled(rect).scaled(bad));
            canvas.draw(sprite.tiled(Rect::new(0.0, 0.0, bad, 8.0)));
            canvas.draw(slices.over(rect).scaled(bad));
            canvas.draw(slices.over(Rect::new(0.0, 0.0, 8.0, bad)));
        }
        canvas.draw(sprite.tiled(rect).offset(vec2(f32::NAN, 0.0)));
        canvas.draw(sprite.tiled(Rect::new(8.0, 8.0, -8.0, -8.0)));
        canvas.draw(slices.over(Rect::new(8.0, 8.0, -8.0, -8.0)));
    });
    picture.expect_all(|_, _| CLEAR);

    let vast = Rect::at(Vec2::ZERO, Vec2::splat(1e30));
    let mut fails =
        |draw: &dyn Fn(&mut Canvas), words: &[&str]| expect_error(rig.try_paint((8, 8), draw), words);
    fails(&|canvas| canvas.draw(slices.over(vast)), &["repeat", "scale it up"]);
    fails(
        &|canvas| {
            canvas.set_shader(shader);
            canvas.draw(sprite.tiled(vast));
        },
        &["repeat", "1048576"],
    );
    for borders in [[2.5; 4], [-1.0; 4], [f32::NAN; 4]] {
        fails(&|canvas| canvas.draw(NineSlice::new(sprite, borders).over(rect)), &["borders", "4x4"]);
    }
    fails(
        &|canvas| {
            canvas.set_camera(Camera::perspective(
                Vec3::new(0.0, 0.0, -9.0),
                Vec3::new(99.0, 0.0, -9.0),
                Vec3::NEG_Z,
                60.0,
                1.0,
            ));
            canvas.draw(sprite.tiled_over_view());
        },
        &["view", "rectangle"],
    );
}
