//! `tinted` and `alpha`, in each order and on each drawable.

use ashfx::glam::{Vec2, vec2};
use ashfx::shapes::*;
use ashfx::*;

use crate::common::*;

#[test]
fn an_opacity_holds_before_a_tint_or_after_it_on_every_drawable() {
    let mut rig = Rig::new();
    let (white, font) = (rig.solid((8, 8), WHITE), rig.default_font());
    let all = Rect::new(0.0, 0.0, 8.0, 8.0);
    let corners = all.corners();
    let vertices = corners.map(|corner| Vertex::new(corner, Colour::WHITE, Vec2::ZERO));
    let faint_blue = Colour::BLUE.with_alpha(0.25);
    macro_rules! check {
        ($($plain:expr),* $(,)?) => {$(
            for (draw, want) in [
                ($plain.alpha(0.5).tinted(Colour::RED), [128, 0, 0, 255]),
                ($plain.tinted(Colour::RED).alpha(0.5), [128, 0, 0, 255]),
                ($plain.alpha(0.5).tinted(faint_blue), [0, 0, 128, 255]),
                ($plain.tinted(faint_blue).alpha(0.5), [0, 0, 128, 255]),
                ($plain.tinted(faint_blue), [0, 0, 64, 255]),
                ($plain.tinted(faint_blue).tinted(Colour::RED), RED),
                ($plain.alpha(0.25).tinted(Colour::RED).alpha(1.0), RED),
            ] {
                let picture = rig.paint((8, 8), |canvas| {
                    canvas.clear(Colour::BLACK);
                    canvas.draw(draw);
                });
                assert!(distance(picture.at(2, 2), want) <= 1, "{draw:?} gave {:?}", picture.at(2, 2));
            }
        )*};
    }
    check!(
        white.at(Vec2::ZERO),
        white.stretched(all),
        white.tiled(all),
        NineSlice::new(white, [2.0; 4]).over(all),
        font.text("H").scaled(4.0).at([0.0, -8.0]),
        point([2.0, 2.0]),
        line([0.0, 2.0], [7.0, 2.0]).round(),
        polyline(&corners).width(8.0),
        rectangle(all),
        circle([4.0, 4.0], 4.0),
        triangle(Vec2::ZERO, vec2(8.0, 0.0), vec2(0.0, 8.0)),
        polygon(&corners).outlined(8.0),
        fan(&vertices),
    );
}
