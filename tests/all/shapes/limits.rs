//! What shapes cost, and what becomes of bad and extreme ones.

use super::*;
use crate::counting::allocations_in;

#[test]
fn shapes_and_sprites_are_one_draw_call() {
    let mut rig = Rig::new();
    let sprite = if rig.indexes_textures() { rig.solid((4, 4), RED) } else { rig.white() };
    let surface = rig.create_surface((32, 32)).unwrap();
    let mut canvas = rig.canvas_on(surface);
    canvas.draw(sprite.at((0.0, 0.0)));
    canvas.draw(line((0.0, 0.0), (9.0, 4.0)));
    canvas.set_world(Mat4::from_rotation_z(0.1));
    canvas.draw(circle((9.0, 9.0), 5.0));
    canvas.draw(polygon(&ARROW).outlined(2.0).alpha(0.5));
    canvas.draw(sprite.at((4.0, 0.0)));
    rig.submit().unwrap();
    assert_eq!(rig.stats().draws, 1);
}

#[test]
fn shapes_of_one_kind_send_little_but_instances() {
    let mut rig = Rig::new();
    let shader = rig.fragment("void main() { gl_FragColor = vec4(v_vTexcoord, 0, 1); }");
    for shader in [None, Some(shader)] {
        rig.paint((32, 32), |canvas| {
            canvas.set_shader(shader);
            for size in (0..1000).map(|step| 4.0 + step as f32 / 100.0) {
                canvas.draw(rectangle(Rect::new(0.0, 0.0, size, 3.0)));
                canvas.draw(ellipse((9.0, 9.0), (size, 3.0)));
                canvas.draw(rectangle(Rect::new(size.floor(), 0.0, 9.0, 9.0)).rounded(3.0).outlined(1.0));
            }
        });
        let Stats { bytes, sprites, .. } = rig.stats();
        assert!(bytes < sprites as usize * 32 + 32_000, "{bytes} bytes for {sprites} instances");
    }
}

#[test]
fn a_steady_frame_of_shapes_allocates_nothing() {
    let mut rig = Rig::new();
    let (surface, sprite) = (rig.create_surface((32, 32)).unwrap(), rig.solid((4, 4), RED));
    let layer = rig.create_layer([sprite.at(Vec2::ZERO)]).unwrap();
    let map = rig.create_tilemap(&[sprite], (4, 4), |_| None).unwrap();
    let mut frame = || {
        let count = allocations_in(|| {
            rig.update_layer(layer, 0, [sprite.at(Vec2::ONE)]).unwrap();
            rig.set_tile(map, (1, 1), Tile::new(0)).unwrap();
            let canvas = &mut rig.canvas_on(surface);
            each_kind(ramp, |draw| draw(canvas));
            for width in [1.0, 4.0] {
                canvas.draw(polygon(&ARROW).outlined(width).alpha(0.5));
                canvas.draw(line(ARROW[0], ARROW[1]).width(width).round().alpha(0.5));
            }
            canvas.draw(sprite.tiled_over_view());
            canvas.draw(NineSlice::new(sprite, [1.0; 4]).over(SQUARE));
            canvas.draw(layer);
            canvas.draw(map);
        });
        rig.submit().unwrap();
        count
    };
    assert_eq!([(); 12].map(|()| frame())[8..], [0; 4]);
}

#[test]
fn a_long_graph_or_brush_stroke_blends_each_pixel_once() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(5));
    let graph: Vec<_> =
        (0..2000u16).map(|x| vec2(f32::from(x) * 4.0, f32::from(x % 2) * 20.0 + random.f32())).collect();
    let picture =
        on_black(&mut rig, (64, 20), |canvas| canvas.draw(polyline(&graph).width(2.0).round().tinted(HALF)));
    expect_field(&picture, 0.25, |point| to_path(&graph[..20], point) - 1.0);

    // A pointer's positions: close together, and in whole pixels.
    let coil = |along: f32| (vec2(along, 20.0) + 50.0 * Vec2::from_angle(along / 20.0)).round();
    let stroke: Vec<_> = (0..400u16).map(|step| coil(step.into())).collect();
    let picture = on_black(&mut rig, (64, 20), |canvas| {
        canvas.draw(polyline(&stroke).width(24.0).round().tinted(HALF))
    });
    expect_field(&picture, 0.25, |point| to_path(&stroke, point) - 12.0);
}

#[test]
fn bad_numbers_and_degenerate_shapes_draw_nothing() {
    let mut rig = Rig::new();
    let (a, b, c) = (vec2(1.0, 1.0), vec2(14.0, 2.0), vec2(7.0, 14.0));
    let picture = rig.paint((16, 16), |canvas| {
        canvas.set_tint(HALF);
        for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            let lost = vec2(bad, 5.0);
            canvas.draw(point(lost));
            canvas.draw(point(a).size(bad));
            canvas.draw(line(a, lost));
            canvas.draw(line(a, b).width(bad));
            canvas.draw(line(a, b).width(bad).round());
            canvas.draw(polyline(&[a, b, lost, c]));
            canvas.draw(polygon(&[a, b, lost, c]));
            canvas.draw(triangle(a, b, lost));
            canvas.draw(rectangle(Rect { min: a, max: lost }));
            canvas.draw(rectangle(Rect { min: a, max: lost }).rounded(2.0).outlined(1.0));
            canvas.draw(circle(c, bad));
            canvas.draw(circle(lost, 4.0));
            canvas.draw(strip(&[a, b, lost].map(|at| Vertex::new(at, Colour::RED, at))));
        }
        for bad in [f32::NAN, -3.0] {
            canvas.draw(circle(c, bad));
            canvas.draw(circle(c, 5.0).outlined(bad));
            canvas.draw(rectangle(SQUARE).rounded(bad));
            canvas.draw(line(a, b).width(bad));
            canvas.draw(triangle(a, b, c).outlined(bad));
        }
        canvas.draw(circle(c, 0.0));
        canvas.draw(line(c, c).width(5.0));
        canvas.draw(fan(&[]));
        canvas.draw(polyline(&[]).closed());
        for points in [&[][..], &[a], &[a, b], &[a; 5], &[a, b, a, b], &[a, a.midpoint(c), c]] {
            canvas.draw(polygon(points));
        }
    });
    picture.expect_all(|_, _| CLEAR);

    expect_error(
        rig.try_paint((4, 4), |canvas| canvas.draw(polygon(&ARROW).corner_colours(&[Colour::RED]))),
        &["4", "not 1"],
    );
    expect_error(
        rig.try_paint((4, 4), |canvas| canvas.draw(polyline(&vec![a; 70_000]))),
        &["65536", "70000"],
    );
    let gone = rig.solid((2, 2), RED);
    rig.free_sprite(gone).unwrap();
    let vertices = [a, b, c].map(|at| Vertex::new(at, Colour::RED, at));
    expect_error(rig.try_paint((4, 4), |canvas| canvas.draw(fan(&vertices).textured(gone))), &["freed"]);
}

#[test]
fn huge_shapes_cover_what_they_should_and_extreme_ones_do_no_harm() {
    let mut rig = Rig::new();
    let picture = on_black(&mut rig, (16, 16), |canvas| canvas.draw(circle((3.3, 4.1), 1e5).tinted(HALF)));
    picture.expect_all(|_, _| ONCE);
    let far = [vec2(-1e9, 3.0), vec2(1e9, 3.0), vec2(1e9, 1e9)];
    let picture = on_black(&mut rig, (16, 16), |canvas| canvas.draw(polyline(&far).tinted(HALF)));
    picture.expect_all(|_, y| once_if(y == 3));

    let picture = rig.paint((16, 16), |canvas| {
        canvas.set_tint(HALF);
        for (scale, width) in [1e-30, 1e-7, 1e12, 1e37]
            .into_iter()
            .flat_map(|scale| [0.0, 3.0, 1e30].map(|width| (scale, width)))
        {
            let points = ARROW.map(|point| (point - 9.0) * scale);
            canvas.draw(polygon(&points));
            canvas.draw(polygon(&points).outlined(width));
            canvas.draw(polyline(&points).width(width.min(300.0)).round());
            canvas.draw(circle((0.0, 0.0), scale).outlined(width));
        }
        canvas.set_camera(Camera::pixels((16.0, 16.0)).zoomed(0.0));
        canvas.draw(polygon(&ARROW).outlined(2.0));
        canvas.clear(Colour::RED);
    });
    picture.expect_all(|_, _| RED);
}
