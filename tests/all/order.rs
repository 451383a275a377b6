//! Whatever is sorted, regrouped or batched, the picture is that of painting each box in turn. A failure shrinks to
//! the fewest boxes that show it.

use std::cell::RefCell;

use ashfx::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common::*;

const SIDE: u32 = 24;

#[derive(Clone, Debug)]
struct Paint {
    area: Rect,
    colour: [u8; 3],
    adds: bool,
    inverts: bool,
    depth: i8,
}

fn paint() -> impl Strategy<Value = Paint> {
    let area = (0..SIDE, 0..SIDE, 1..10u32, 1..10u32)
        .prop_map(|(x, y, width, height)| Rect::new(x as f32, y as f32, width as f32, height as f32));
    (area, any::<[u8; 3]>(), any::<bool>(), any::<bool>(), -2..3i8)
        .prop_map(|(area, colour, adds, inverts, depth)| Paint { area, colour, adds, inverts, depth })
}

fn painted_in_turn(paints: &[Paint], x: u32, y: u32) -> Rgba8 {
    let centre = glam::vec2(x as f32, y as f32) + 0.5;
    let mut pixel = BLACK;
    for paint in paints.iter().filter(|paint| paint.area.contains(centre)) {
        for (below, channel) in pixel.iter_mut().zip(paint.colour) {
            let channel = if paint.inverts { 255 - channel } else { channel };
            *below = if paint.adds { below.saturating_add(channel) } else { channel };
        }
    }
    pixel
}

#[test]
fn boxes_show_in_the_order_of_their_calls_or_depths() {
    boxes_show_in_order(Compute::Never);
}

#[test]
fn boxes_show_in_that_order_when_painted() {
    boxes_show_in_order(Compute::Always);
}

fn boxes_show_in_order(painter: Compute) {
    let mut rig = Rig::with_painter(painter);
    let invert = rig.fragment("void main() { gl_FragColor = vec4(1.0 - v_vColour.rgb, 1.0); }");
    let (white, rig) = (rig.white(), RefCell::new(rig));
    let config =
        Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let scenes = (prop::collection::vec(paint(), 0..80), any::<bool>());
    let outcome = TestRunner::new(config).run(&scenes, |(mut paints, sorted)| {
        let draw = |canvas: &mut Canvas| {
            for &Paint { area, colour: [red, green, blue], adds, inverts, depth } in &paints {
                canvas.set_blend(if adds { Blend::ADD } else { Blend::NORMAL });
                canvas.set_shader(inverts.then_some(invert));
                canvas.set_depth(depth.into());
                canvas.draw(white.stretched(area).tinted(Colour::rgb(red, green, blue)));
            }
        };
        let picture = rig.borrow_mut().paint((SIDE, SIDE), |canvas| {
            canvas.clear(Colour::BLACK);
            if sorted { canvas.sort_by_depth(draw) } else { draw(canvas) }
        });
        if sorted {
            paints.sort_by_key(|paint| -paint.depth);
        }
        for (x, y) in picture.positions() {
            prop_assert_eq!(picture.at(x, y), painted_in_turn(&paints, x, y), "at ({}, {})", x, y);
        }
        Ok(())
    });
    outcome.unwrap();
}
