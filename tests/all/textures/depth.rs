//! One depth buffer for several surfaces.

use super::*;

const SIZE: (u32, u32) = (4, 2);

/// Fills these columns at a depth, under the depth test.
pub fn wall(renderer: &mut Renderer, surface: Surface, columns: f32, depth: f32, colour: Rgba8) {
    let (white, mut canvas) = (renderer.white(), renderer.canvas_on(surface));
    canvas.set_depth_test(DepthTest::default());
    canvas.set_depth(depth);
    canvas.draw(white.stretched(Rect::new(0.0, 0.0, columns, 99.0)).tinted(Colour::from(colour)));
}

/// Clears a surface, fills it from afar, and asserts that this many columns are hidden.
#[track_caller]
fn expect_hidden(rig: &mut Rig, surface: Surface, columns: u32) {
    rig.canvas_on(surface).clear(Colour::BLACK);
    wall(rig, surface, 99.0, 100.0, GREEN);
    rig.read(surface).expect_all(|x, _| if x < columns { BLACK } else { GREEN });
}

fn pair(rig: &mut Rig, samples: u32) -> [Surface; 2] {
    let options = |name| SurfaceOptions { samples, ..SurfaceOptions::named(name) };
    ["scene", "glow"].map(|name| rig.create_surface_with(SIZE, options(name)).unwrap())
}

#[test]
fn a_surface_is_hidden_by_what_was_drawn_on_the_owner() {
    let mut rig = Rig::new();
    for samples in [1, 4] {
        let [scene, glow] = pair(&mut rig, samples);
        wall(&mut rig, scene, 2.0, 0.0, RED);
        // This has a buffer of its own, and must not come to write the shared one.
        wall(&mut rig, glow, 4.0, -50.0, BLUE);
        rig.share_depth(glow, scene).unwrap();
        expect_hidden(&mut rig, glow, 2);
        wall(&mut rig, glow, 1.0, -50.0, BLUE);
        wall(&mut rig, scene, 4.0, -10.0, WHITE);
        rig.read(scene).expect_all(|x, _| if x < 1 { RED } else { WHITE });
        rig.canvas_on(scene).clear(Colour::BLACK);
        expect_hidden(&mut rig, glow, 0);
    }
}

#[test]
fn the_buffer_lasts_until_its_last_surface_goes() {
    let mut rig = Rig::new();
    rig.wait_until_idle().unwrap();
    let before = rig.memory().textures;
    let [scene, glow] = pair(&mut rig, 1);
    rig.share_depth(glow, scene).unwrap();
    let depth = rig.depth_texture(glow).unwrap();
    assert_eq!(rig.depth_texture(scene).unwrap(), depth);
    wall(&mut rig, scene, 3.0, 0.0, RED);
    rig.free_surface(scene).unwrap();
    rig.wait_until_idle().unwrap();
    let sampled = rig.paint(SIZE, |canvas| canvas.draw(depth.at(Vec2::ZERO)));
    sampled.expect_all(|x, _| [if x < 3 { 127 } else { 255 }, 0, 0, 255]);
    expect_hidden(&mut rig, glow, 3);

    rig.canvas_on(glow).draw(depth.at(Vec2::ZERO));
    expect_error(rig.submit(), &["scene depth", "was the target"]);
    rig.resize_surface(glow, (6, 6)).unwrap();
    assert_eq!(rig.size_of(depth).unwrap(), (6, 6).into());
    expect_hidden(&mut rig, glow, 0);
    rig.free_surface(glow).unwrap();
    rig.wait_until_idle().unwrap();
    assert!(rig.size_of(depth).is_err() && rig.memory().textures == before);
}

#[test]
fn surfaces_are_resized_in_either_order_and_go_on_sharing() {
    let mut rig = Rig::new();
    let [scene, glow] = pair(&mut rig, 1);
    rig.share_depth(glow, scene).unwrap();
    for (order, size) in [([scene, glow], (8, 3)), ([glow, scene], (5, 5))] {
        rig.resize_surface(order[0], size).unwrap();
        wall(&mut rig, glow, 1.0, 0.0, RED);
        expect_error(rig.submit(), &["`glow`", "`scene depth`", "resize"]);
        rig.resize_surface(order[1], size).unwrap();
        wall(&mut rig, scene, 3.0, 0.0, RED);
        expect_hidden(&mut rig, glow, 3);
    }
    rig.unshare_depth(glow).unwrap();
    expect_hidden(&mut rig, glow, 0);

    // The owner can leave too, and come back to a buffer of its own.
    rig.share_depth(scene, glow).unwrap();
    rig.wait_until_idle().unwrap();
    wall(&mut rig, glow, 2.0, 0.0, RED);
    expect_hidden(&mut rig, scene, 2);
    rig.unshare_depth(scene).unwrap();
    expect_hidden(&mut rig, scene, 0);
}

#[test]
fn surfaces_that_differ_or_are_gone_cannot_share() {
    let mut rig = Rig::new();
    let ([scene, glow], [smooth, _]) = (pair(&mut rig, 1), pair(&mut rig, 4));
    let small = rig.create_surface((1, 1)).unwrap();
    expect_error(rig.share_depth(small, scene), &["[1, 1]", "[4, 2]"]);
    expect_error(rig.share_depth(smooth, scene), &["samples", "with 4"]);
    rig.share_depth(scene, scene).unwrap();
    rig.free_surface(glow).unwrap();
    expect_error(rig.share_depth(scene, glow), &["freed"]);
    expect_error(rig.unshare_depth(glow), &["freed"]);
}
