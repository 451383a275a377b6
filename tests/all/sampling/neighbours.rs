//! Parts, slices and sprites on a page show nothing of what lies beside them.

use super::*;

/// Draws many times under each filter, on plain and multisampled surfaces, and expects no green anywhere.
fn expect_no_green(rig: &mut Rig, draw: impl Fn(&mut Canvas, Vec2, Vec2, f32)) {
    let mut random = fastrand::Rng::with_seed(3);
    for samples in [1, 4] {
        let surface =
            rig.create_surface_with((96, 96), SurfaceOptions { samples, ..Default::default() }).unwrap();
        for (filter, shaded) in FILTERS.into_iter().flat_map(|filter| [(filter, false), (filter, true)]) {
            let mut canvas = rig.canvas_on(surface);
            canvas.clear(Colour::BLACK);
            canvas.set_sampling(clamped(filter));
            if shaded {
                canvas.set_effect(effects::PassThrough);
            }
            for index in 0..48 {
                let position = Vec2::new(random.f32(), random.f32()) * 96.0;
                let scale = [(); 2].map(|()| [0.06, 0.13, 0.37, 1.0, -1.0, 1.7][random.usize(..6)]);
                draw(
                    &mut canvas,
                    position,
                    scale.into(),
                    if index % 2 == 0 { 0.0 } else { random.f32() * 360.0 },
                );
            }
            let picture = rig.read(surface);
            assert!(picture.count(|pixel| pixel[0] > 200) > 100);
            assert_eq!(
                picture.count(|pixel| pixel[1] > 1),
                0,
                "{filter:?}, {samples} samples, shaded: {shaded}"
            );
        }
    }
}

#[test]
fn a_sprite_on_a_page_shows_no_neighbour() {
    let mut rig = Rig::new();
    let sheet = image((80, 80), |x, y| if (x / 16, y / 16) == (2, 2) { RED } else { GREEN });
    let red = rig.create_sheet(&sheet, 5, 5, SpriteOptions::default()).unwrap().frames[12];
    expect_no_green(&mut rig, |canvas, at, scale, degrees| {
        canvas.draw(red.at(at).scaled_by(scale).rotated(degrees));
        canvas.draw(red.tiled(Rect::at(at, (9.3, 7.1))).scaled_by(scale));
    });
}

#[test]
fn a_part_shows_nothing_around_it() {
    let mut rig = Rig::new();
    let part = Rect::new(13.0, 22.0, 21.0, 18.0);
    let picture =
        image((64, 64), |x, y| if part.contains((x as f32 + 0.5, y as f32 + 0.5)) { RED } else { GREEN });
    for options in [SpriteOptions::default(), mipmapped()] {
        let sprite = rig.create_sprite(&picture, options).unwrap();
        expect_no_green(&mut rig, |canvas, at, scale, degrees| {
            let draw = sprite.at(at).part(part).scaled_by(scale).rotated(degrees);
            canvas.draw(draw);
            canvas.draw(draw.margin(3.0));
            canvas.draw(draw.corner_colours([Colour::WHITE; 4]));
        });
    }
}

#[test]
fn a_shader_that_reads_past_a_part_gets_what_is_there() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((4, 1), |x, _| if x < 2 { RED } else { GREEN });
    let shader = rig.fragment(
        "void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord + vec2(ash_TexelSize.x, 0.0)); }",
    );
    let picture = rig.paint((2, 1), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(sprite.at(Vec2::ZERO).part(Rect::new(0.0, 0.0, 2.0, 1.0)));
    });
    picture.expect_all(|x, _| [RED, GREEN][x as usize]);
}

#[test]
fn each_slice_of_a_panel_keeps_its_own_colour() {
    let mut rig = Rig::new();
    let colour = |column: u32, row: u32| [column as u8 * 120, row as u8 * 120, 0, 255];
    let sprite = rig.sprite((6, 6), |x, y| colour(x / 2, y / 2));
    let slices = NineSlice::new(sprite, [2.0; 4]);
    let slice_at = |pixel: u32| u32::from(pixel >= 6) + u32::from(pixel >= 34);
    for slices in [slices, slices.repeating_edges().repeating_middle()] {
        for sampling in [Sampling::LINEAR, Sampling::LINEAR.repeating(), clamped(Filter::Anisotropic)] {
            let picture = rig.paint((40, 40), |canvas| {
                canvas.set_sampling(sampling);
                canvas.draw(slices.over(Rect::new(0.0, 0.0, 40.0, 40.0)).scaled(3.0));
            });
            picture.expect_all(|x, y| colour(slice_at(x), slice_at(y)));
        }
    }
}

#[test]
fn borders_that_meet_stretch_their_seam() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((4, 4), |x, _| if x < 2 { RED } else { BLUE });
    for (borders, red) in [([2.0; 4], 6), ([4.0, 0.0, 0.0, 4.0], 2)] {
        let slices = NineSlice::new(sprite, borders).repeating_middle();
        let picture = rig.paint((12, 12), |canvas| canvas.draw(slices.over(Rect::new(0.0, 0.0, 12.0, 12.0))));
        picture.expect_all(|x, _| if x < red { RED } else { BLUE });
    }
}
