//! Shapes: which pixels they cover, how often, and what shaders see of them.

mod intricate;
mod limits;
mod margins;

use std::f32::consts::TAU;

use ashfx::glam::{IVec2, Mat4, Vec2, Vec3, vec2};
use ashfx::shader::{Program, Source};
use ashfx::shapes::*;
use ashfx::*;

use crate::common::*;

/// Drawn on black, it gives `ONCE`; where it blends twice, 192.
const HALF: Colour = Colour::rgba(255, 255, 255, 128);
const ONCE: Rgba8 = [128, 128, 128, 255];

fn on_black(rig: &mut Rig, size: (u32, u32), draw: impl FnOnce(&mut Canvas)) -> Picture {
    rig.paint(size, |canvas| {
        canvas.clear(Colour::BLACK);
        draw(canvas);
    })
}

fn centre(x: u32, y: u32) -> Vec2 {
    vec2(x as f32 + 0.5, y as f32 + 0.5)
}

fn once_if(covered: bool) -> Rgba8 {
    if covered { ONCE } else { BLACK }
}

/// Asserts that pixels well inside a signed distance field are covered once, those well outside not at
/// all, and none twice.
#[track_caller]
fn expect_field(picture: &Picture, margin: f32, field: impl Fn(Vec2) -> f32) {
    picture.expect_all(|x, y| match field(centre(x, y)) {
        near if near.abs() <= margin => once_if(picture.at(x, y) != BLACK),
        clear => once_if(clear < 0.0),
    });
}

fn to_path(path: &[Vec2], point: Vec2) -> f32 {
    let to_segment = |&[a, b]: &[Vec2; 2]| {
        point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-9)).clamp(0.0, 1.0)))
    };
    path.array_windows().map(to_segment).fold(f32::INFINITY, f32::min)
}

fn to_rounded_box(point: Vec2, half: Vec2, radius: f32) -> f32 {
    let past = point.abs() - half + radius;
    past.max(Vec2::ZERO).length() + past.max_element().min(0.0) - radius
}

/// Whether a pixel is on Bresenham's line, with ties going right and down.
fn on_line(a: IVec2, b: IVec2, pixel: IVec2) -> bool {
    let (major, minor) = if (b.y - a.y).abs() > (b.x - a.x).abs() { (1, 0) } else { (0, 1) };
    let (a, b) = if a[major] > b[major] { (b, a) } else { (a, b) };
    let (run, rise, along) = ((b[major] - a[major]).max(1), b[minor] - a[minor], pixel[major] - a[major]);
    (a[major]..=b[major]).contains(&pixel[major])
        && pixel[minor] == a[minor] + (2 * along * rise + run).div_euclid(2 * run)
}

fn random_points(random: &mut fastrand::Rng, count: usize, whole: bool) -> Vec<Vec2> {
    let mut coordinate =
        || if whole { random.i32(0..8) as f32 * 6.0 + 3.0 } else { random.f32() * 56.0 - 4.0 };
    (0..count).map(|_| vec2(coordinate(), coordinate())).collect()
}

#[test]
fn points_and_rectangles_hit_the_pixels_that_they_name() {
    let picture = on_black(&mut Rig::new(), (30, 14), |canvas| {
        canvas.set_tint(HALF);
        canvas.draw(point((0.0, 0.0)));
        canvas.draw(point((2.9, 0.9)));
        canvas.draw(point((6.0, 1.0)).size(3.0));
        canvas.draw(rectangle(Rect::new(1.0, 4.0, 5.0, 3.0)));
        canvas.draw(rectangle(Rect::new(6.0, 13.0, -5.0, -3.0)));
        canvas.draw(rectangle(Rect::new(9.0, 1.0, 7.0, 5.0)).outlined(1.0));
        canvas.draw(rectangle(Rect::new(9.0, 7.0, 7.0, 6.0)).outlined(2.0));
        canvas.draw(rectangle(Rect::new(18.0, 1.0, 3.0, 4.0)).outlined(9.0));
        canvas.draw(rectangle(Rect::new(22.0, 8.0, 6.0, 2.0)).rotated(90.0));
    });
    let filled = [(0, 0, 1, 1), (2, 0, 1, 1), (5, 0, 3, 3), (1, 4, 5, 3), (1, 10, 5, 3)];
    let more = [(9, 1, 7, 5), (9, 7, 7, 6), (18, 1, 3, 4), (24, 6, 2, 6)];
    let holes = [(10, 2, 5, 3), (11, 9, 3, 2)];
    picture.expect_all(|x, y| {
        let within = |&(left, top, width, height): &(u32, u32, u32, u32)| {
            (left..left + width).contains(&x) && (top..top + height).contains(&y)
        };
        once_if(filled.iter().chain(&more).any(within) && !holes.iter().any(within))
    });
}

#[test]
fn thin_lines_and_outlines_are_bresenhams_with_each_pixel_once() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(1));
    for round in 0..60 {
        let mut points = random_points(&mut random, 2 + round % 4, round % 3 == 0);
        let colour = if round % 8 < 4 { HALF } else { Colour::rgb(128, 128, 128) };
        let picture = on_black(&mut rig, (47, 49), |canvas| match points[..] {
            [a, b] => canvas.draw(line(a, b).tinted(colour)),
            _ => canvas.draw(polygon(&points).outlined(1.0).tinted(colour)),
        });
        points.push(points[0]);
        let pixels: Vec<_> = points.iter().map(|point| (point + 1.0 / 128.0).floor().as_ivec2()).collect();
        picture.expect_all(|x, y| {
            once_if(pixels.array_windows().any(|&[a, b]| on_line(a, b, IVec2::new(x as i32, y as i32))))
        });
    }
}

#[test]
fn no_camera_makes_a_stroke_thinner_than_a_pixel() {
    let mut rig = Rig::new();
    let flat = Camera::centred((0.0, 0.0), (32.0, 32.0));
    let tilted = Camera::perspective(Vec3::new(3.0, 30.0, -40.0), Vec3::ZERO, Vec3::NEG_Y, 50.0, 1.0);
    for (camera, width) in [(flat.zoomed(0.01), 1.0), (flat.zoomed(7.0).rotated(33.0), 0.0), (tilted, 0.0)] {
        let at = |x, y| camera.to_world(centre(x, y), Vec2::splat(32.0));
        let picture = on_black(&mut rig, (32, 32), |canvas| {
            canvas.set_camera(camera);
            canvas.draw(line(at(2, 5), at(29, 15)).width(width).tinted(HALF));
            canvas.draw(point(at(7, 25)).size(width).tinted(HALF));
        });
        let on = |x, y| on_line(IVec2::new(2, 5), IVec2::new(29, 15), IVec2::new(x as i32, y as i32));
        picture.expect_all(|x, y| once_if(on(x, y) || (x, y) == (7, 25)));
    }
    let picture = on_black(&mut rig, (8, 8), |canvas| {
        canvas.set_camera(Camera::pixels((80.0, 80.0)));
        canvas.draw(rectangle(Rect::new(0.0, 0.0, 80.0, 80.0)).outlined(1.0).tinted(HALF));
    });
    picture.expect_all(|x, y| once_if(x % 7 == 0 || y % 7 == 0));
}

#[test]
fn wide_lines_are_centred_on_their_points() {
    let picture = on_black(&mut Rig::new(), (24, 16), |canvas| {
        canvas.set_tint(HALF);
        canvas.draw(line((1.0, 2.0), (9.0, 2.0)).width(3.0));
        canvas.draw(line((3.0, 14.0), (3.0, 6.0)).width(2.0));
        canvas.draw(polygon(&Rect::new(12.0, 3.0, 9.0, 9.0).corners()).outlined(3.0));
    });
    picture.expect_all(|x, y| {
        let frame = matches!((x, y), (11..23, 2..14)) && !matches!((x, y), (14..20, 5..11));
        once_if(frame || matches!((x, y), (1..9, 1..4) | (2..4, 6..14)))
    });
}

#[test]
fn round_shapes_follow_their_distance_fields_at_any_zoom_and_angle() {
    let mut rig = Rig::new();
    let boxes = [
        (vec2(28.0, 28.0), 28.0),
        (vec2(25.0, 14.0), 6.0),
        (vec2(24.0, 10.0), 99.0),
        (vec2(20.0, 15.0), 0.0),
    ];
    for (index, (half, radius)) in boxes.into_iter().enumerate() {
        for (width, zoom, degrees) in
            [(f32::INFINITY, 1.0, 0.0), (99.0, 200.0, 17.0), (2.0, 0.1, 31.0), (8.0, 9.0, 0.0)]
        {
            let picture = on_black(&mut rig, (64, 64), |canvas| {
                canvas.set_camera(Camera::centred((0.0, 0.0), (64.0, 64.0)).zoomed(zoom));
                // Culling rules out mirrored quarters, and must leave every quad.
                canvas.set_cull(if zoom < 5.0 { Cull::None } else { Cull::CounterClockwise });
                canvas.set_tint(HALF);
                if index == 0 {
                    canvas.draw(circle((0.0, 0.0), radius / zoom).outlined(width / zoom).rotated(degrees));
                } else {
                    let rect = Rect { min: -half / zoom, max: half / zoom };
                    canvas
                        .draw(rectangle(rect).rounded(radius / zoom).outlined(width / zoom).rotated(degrees));
                }
            });
            expect_field(&picture, 0.21, |point| {
                let point = Vec2::from_angle(degrees.to_radians()).rotate(point - 32.0);
                let outside = to_rounded_box(point, half, radius.min(half.min_element()));
                outside.max(-outside - width)
            });
        }
    }
}

#[test]
fn the_outline_of_a_narrow_ellipse_has_one_width_all_round() {
    let (mut rig, radii) = (Rig::new(), vec2(30.0, 9.0));
    let edge: Vec<_> = (0..=200).map(|step| radii * Vec2::from_angle(step as f32 * TAU / 200.0)).collect();
    for width in [1.0, 6.0, 9.0] {
        let picture = on_black(&mut rig, (64, 24), |canvas| {
            canvas.draw(ellipse((32.0, 12.0), radii).outlined(width).tinted(HALF))
        });
        expect_field(&picture, 0.25, |point| {
            let point = point - vec2(32.0, 12.0);
            let outside = to_path(&edge, point).copysign((point / radii).length() - 1.0);
            outside.max(-outside - width)
        });
    }
}

#[test]
fn translucent_paths_neither_crack_nor_blend_twice_where_they_cross() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(2));
    for round in 0..80 {
        let mut points = random_points(&mut random, 2 + round % 7, round % 3 == 0);
        let (width, is_round, closed) = (2.0 + random.f32() * 8.0, round % 2 == 0, round % 5 == 0);
        let mut path = polyline(&points).width(width).tinted(HALF);
        path = if is_round { path.round() } else { path };
        path = if closed { path.closed() } else { path };
        let picture = on_black(&mut rig, (48, 48), |canvas| {
            canvas.set_cull(Cull::CounterClockwise);
            canvas.draw(path);
        });
        points.extend(closed.then_some(points[0]));
        expect_field(&picture, 0.25, |point| {
            let outside = to_path(&points, point) - width / 2.0;
            // Near a point that is not round, the shape of the corner decides.
            let near_corner = points.iter().any(|corner| corner.distance(point) < 2.0 * width);
            let beside = |&[a, b]: &[Vec2; 2]| {
                (0.3..a.distance(b) - 0.3).contains(&(point - a).dot((b - a).normalize()))
                    && to_path(&[a, b], point) < width / 2.0 - 0.3
            };
            if is_round || !near_corner || points.array_windows().any(beside) { outside } else { 0.0 }
        });
    }
}

#[test]
fn polygons_fill_what_an_odd_number_of_edges_surround() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(3));
    for round in 0..60 {
        let mut points = random_points(&mut random, 3 + round % 9, round % 2 == 1 && round % 9 > 1);
        let picture = on_black(&mut rig, (48, 48), |canvas| {
            canvas.set_cull(Cull::CounterClockwise);
            match points[..] {
                [a, b, c] => canvas.draw(triangle(a, b, c).tinted(HALF)),
                _ => canvas.draw(polygon(&points).tinted(HALF)),
            }
        });
        points.push(points[0]);
        expect_field(&picture, 0.02, |point| {
            let crosses = |&&[a, b]: &&[Vec2; 2]| {
                (a.y > point.y) != (b.y > point.y)
                    && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
            };
            let inside = points.array_windows().filter(crosses).count() % 2 == 1;
            to_path(&points, point) * if inside { -1.0 } else { 1.0 }
        });
    }
}

/// Red grows with x and green with y, by 8 a pixel.
fn ramp(point: Vec2) -> Colour {
    Colour::rgb((point.x * 8.0) as u8, (point.y * 8.0) as u8, 255)
}

const SQUARE: Rect = Rect::new(0.0, 0.0, 30.0, 30.0);
const ARROW: [Vec2; 4] = [vec2(0.0, 0.0), vec2(30.0, 15.0), vec2(0.0, 30.0), vec2(12.0, 15.0)];

/// Draws one of each kind of shape that has the bounds `SQUARE`, with the colours that `colour` gives its corners.
fn each_kind(colour: fn(Vec2) -> Colour, mut check: impl FnMut(&dyn Fn(&mut Canvas))) {
    let (corners, arrow) = (SQUARE.corners().map(colour), ARROW.map(colour));
    let vertices = SQUARE.corners().map(|corner| Vertex::new(corner, colour(corner), (0.0, 0.0)));
    check(&|canvas| canvas.draw(rectangle(SQUARE).corner_colours(corners)));
    check(&|canvas| canvas.draw(rectangle(SQUARE).rounded(8.0).corner_colours(corners)));
    check(&|canvas| canvas.draw(rectangle(SQUARE).outlined(4.0).corner_colours(corners)));
    check(&|canvas| canvas.draw(circle(SQUARE.centre(), 15.0).outlined(5.0).corner_colours(corners)));
    check(&|canvas| canvas.draw(polygon(&ARROW).corner_colours(&arrow)));
    check(&|canvas| {
        canvas.draw(triangle(ARROW[0], ARROW[1], ARROW[2]).corner_colours([0, 1, 2].map(|at| arrow[at])))
    });
    check(&|canvas| canvas.draw(fan(&vertices)));
}

#[track_caller]
fn expect_ramp(picture: &Picture) {
    assert!(picture.count(|pixel| pixel != CLEAR) > 200);
    picture
        .expect_within(2, |x, y| if picture.at(x, y) == CLEAR { CLEAR } else { ramp(centre(x, y)).into() });
}

#[test]
fn corner_colours_are_interpolated() {
    let mut rig = Rig::new();
    each_kind(ramp, |draw| expect_ramp(&rig.paint((32, 32), draw)));

    let disc = rig.paint((32, 32), |canvas| {
        canvas.draw(circle((16.0, 16.0), 25.0).radial_colours(Colour::BLACK, Colour::rgb(250, 0, 0)));
    });
    disc.expect_within(3, |x, y| [(centre(x, y).distance(Vec2::splat(16.0)) * 10.0) as u8, 0, 0, 255]);

    let (ends, colours) = ([vec2(0.0, 2.0), vec2(30.0, 2.0)], [Colour::BLACK, Colour::rgb(240, 0, 0)]);
    let lines = rig.paint((30, 4), |canvas| {
        canvas.draw(line(ends[0], ends[1]).width(4.0).end_colours(colours[0], colours[1]));
    });
    lines.expect_all(|x, _| [x as u8 * 8 + 4, 0, 0, 255]);
}

#[test]
fn shaders_see_coordinates_and_a_size_across_the_bounds() {
    let mut rig = Rig::new();
    let by_uv = rig.fragment(
        "void main() { gl_FragColor = vec4(v_vTexcoord * 240.0 / 255.0, 1, 1) * texture2D(gm_BaseTexture, v_vTexcoord); }",
    );
    let code = "void mainImage(out vec4 c, vec2 p) { c = vec4(vec2(p.x, iResolution.y - p.y) * 8.0 / 255.0, 1, 1); }";
    let by_pixel = rig.compiled(Program::shadertoy(Source::new("test.glsl", code)));
    for shader in [by_uv, by_pixel] {
        let mut check = |draw: &dyn Fn(&mut Canvas)| {
            expect_ramp(&rig.paint((32, 32), |canvas| {
                // What is remembered of a shape without a shader must not serve under one.
                canvas.scoped(|canvas| {
                    canvas.set_tint(Colour::TRANSPARENT);
                    draw(canvas);
                });
                canvas.set_shader(shader);
                draw(canvas);
            }));
        };
        each_kind(|_| Colour::WHITE, &mut check);
        check(&|canvas| canvas.draw(rectangle(SQUARE)));
        check(&|canvas| canvas.draw(circle(SQUARE.centre(), 15.0)));
        check(&|canvas| canvas.draw(line((0.0, 15.0), (30.0, 15.0)).width(30.0)));
    }
}

#[test]
fn strips_fans_and_lists_are_the_triangles_of_a_vertex_buffer() {
    let (mut rig, mut random) = (Rig::new(), fastrand::Rng::with_seed(4));
    rig.solid((8, 8), GREEN);
    let sprite = rig.sprite((8, 8), |x, y| [x as u8 * 32, y as u8 * 32, 255, 255]);
    for round in 0..18 {
        let vertices: Vec<_> = (random_points(&mut random, 3 + round / 3, true).into_iter())
            .map(|at| Vertex::new(at + 0.3, Colour::rgba(255, 255, random.u8(..), 150), at / 24.0 - 0.5))
            .collect();
        let (shape, primitive) = match round % 3 {
            0 => (triangles(&vertices), Primitive::Triangles),
            1 => (strip(&vertices), Primitive::TriangleStrip),
            _ => (fan(&vertices), Primitive::TriangleFan),
        };
        let mut paint = |draw: &dyn Fn(&mut Canvas)| {
            on_black(&mut rig, (48, 48), |canvas| {
                canvas.set_sampling(if round % 2 == 0 {
                    Sampling::LINEAR
                } else {
                    Sampling::LINEAR.repeating()
                });
                canvas.set_cull(if round % 4 == 0 { Cull::Clockwise } else { Cull::None });
                draw(canvas);
            })
        };
        let mesh = Vertices::new(Vertex::format(), primitive, &vertices);
        paint(&|canvas| canvas.draw(shape.textured(sprite)))
            .expect_like(&paint(&|canvas| canvas.draw(mesh.textured(sprite))), 2);
    }
}
