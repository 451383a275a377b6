//! Shapes that cross themselves too often to be cut into triangles.

use super::*;

const SIZE: (u32, u32) = (48, 48);

/// A pen going round one figure many times, never quite on the same track.
fn scribble() -> Vec<Vec2> {
    let point = |t: f32| vec2(24.0 + 30.0 * t.sin(), 24.0 + 15.0 * (2.0 * t).sin() + (t * 0.37).cos());
    (0..2400u16).map(|step| point(f32::from(step) * 0.11)).collect()
}

/// Draws it translucent, and expects the picture of the opaque one, whose pieces may simply overlap.
#[track_caller]
fn expect_like_opaque(samples: u32, camera: Camera, path: Polyline, tolerance: u8, most_wrong: usize) {
    let mut rig = Rig::new();
    let [opaque, half] = [1.0, 0.5].map(|alpha| {
        let surface =
            rig.create_surface_with(SIZE, SurfaceOptions { samples, ..Default::default() }).unwrap();
        let mut canvas = rig.canvas_on(surface);
        canvas.clear(Colour::BLACK);
        canvas.set_camera(camera);
        canvas.draw(path.alpha(alpha));
        rig.read(surface)
    });
    let halved = |[r, g, b, a]: Rgba8| [r / 2, g / 2, b / 2, a];
    let wrong =
        half.positions().filter(|&(x, y)| distance(half.at(x, y), halved(opaque.at(x, y))) > tolerance);
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.len() <= most_wrong, "{wrong:?}");
    assert!((100..2200).contains(&opaque.count(|pixel| pixel != BLACK)));
    assert_eq!(half.count(|pixel| pixel[0] > 129), 0);
}

#[test]
fn a_scribble_blends_each_pixel_once() {
    let points = scribble();
    let picture = on_black(&mut Rig::new(), SIZE, |canvas| {
        canvas.draw(polyline(&points).width(5.0).round().tinted(HALF))
    });
    expect_field(&picture, 0.25, |point| to_path(&points, point) - 2.5);
}

// In these, a few samples lie so near an edge that the rasteriser's rounding decides.
#[test]
fn a_scribble_keeps_its_smooth_edges_under_multisampling() {
    expect_like_opaque(4, Camera::pixels((48.0, 48.0)), polyline(&scribble()).width(5.0), 2, 12);
}

#[test]
fn a_scribble_keeps_its_colours_with_the_later_on_top() {
    let points = scribble();
    let colours: Vec<_> = (0..2400).map(|at| Colour::RED.mix(Colour::BLUE, at as f32 / 2400.0)).collect();
    let path = polyline(&points).width(5.0).corner_colours(&colours);
    expect_like_opaque(1, Camera::pixels((48.0, 48.0)).rotated(20.0), path, 2, 24);
}

#[test]
fn a_scribble_may_run_on_behind_the_eye() {
    let camera =
        Camera::perspective(Vec3::new(24.0, 30.0, -8.0), Vec3::new(24.0, 18.0, 0.0), Vec3::NEG_Z, 90.0, 1.0);
    expect_like_opaque(1, camera, polyline(&scribble()).width(3.0), 2, 6);
}

#[test]
fn a_tangled_polygon_fills_what_an_odd_number_of_edges_surround() {
    let points = random_points(&mut fastrand::Rng::with_seed(5), 3000, false);
    let picture = on_black(&mut Rig::new(), SIZE, |canvas| canvas.draw(polygon(&points).tinted(HALF)));
    picture.expect_all(|x, y| {
        let here = centre(x, y).as_dvec2();
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let crossed = edges.map(|(a, b)| (a.as_dvec2(), b.as_dvec2())).filter(|&(a, b)| {
            (a.y > here.y) != (b.y > here.y) && (b - a).perp_dot(here - a) * (b.y - a.y) > 0.0
        });
        once_if(crossed.count() % 2 == 1)
    });
}

#[test]
fn a_shader_spans_all_of_a_shape_that_is_partly_out_of_view() {
    let mut rig = Rig::new();
    let shader = rig.fragment("void main() { gl_FragColor = vec4(v_vTexcoord.x, 0, 0, 1); }");
    let points = scribble();
    // The figure runs from x = -6 to 54.
    for (width, reach) in [(1.0, 0.0), (4.0, 2.0)] {
        let picture = rig.paint(SIZE, |canvas| {
            canvas.set_shader(shader);
            canvas.draw(polyline(&points).width(width).round());
        });
        assert!(picture.count(|pixel| pixel != CLEAR) > 100);
        picture.expect_within(2, |x, y| match picture.at(x, y) {
            CLEAR => CLEAR,
            _ => [((x as f32 + 6.5 + reach) / (60.0 + 2.0 * reach) * 255.0) as u8, 0, 0, 255],
        });
    }
}
