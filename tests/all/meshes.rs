//! Vertex formats, primitives, matrices and cameras.

use ashfx::glam::{Mat4, Vec2, Vec3, vec2, vec3};
use ashfx::shader::Usage;
use ashfx::*;

use crate::common::*;

fn white(points: &[(f32, f32)]) -> Vec<Vertex> {
    points.iter().map(|&point| Vertex::new(point, Colour::WHITE, Vec2::ZERO)).collect()
}

const CLOCKWISE_SQUARE: [(f32, f32); 4] = [(0.0, 0.0), (4.0, 0.0), (4.0, 4.0), (0.0, 4.0)];

#[test]
fn all_six_primitives_sent_anew_or_frozen() {
    type Case = (Primitive, &'static [(f32, f32)], Option<&'static [u32]>, fn(u32, u32) -> bool);
    let square = |x, y| x < 4 && y < 4;
    let cases: [Case; 6] = [
        (Primitive::Points, &[(1.5, 2.5), (4.5, 0.5)], None, |x, y| [(1, 2), (4, 0)].contains(&(x, y))),
        (Primitive::Lines, &[(-1.0, 1.5), (9.0, 1.5), (2.5, -1.0), (2.5, 9.0)], None, |x, y| {
            y == 1 || x == 2
        }),
        (Primitive::LineStrip, &[(-1.0, 1.5), (9.0, 1.5), (9.0, 3.5), (-1.0, 3.5)], None, |_, y| {
            y == 1 || y == 3
        }),
        (Primitive::Triangles, &CLOCKWISE_SQUARE, Some(&[0, 1, 2, 2, 3, 0]), square),
        (Primitive::TriangleStrip, &CLOCKWISE_SQUARE, Some(&[0, 1, 3, 2]), square),
        (Primitive::TriangleFan, &CLOCKWISE_SQUARE, None, square),
    ];
    let mut rig = Rig::new();
    for (primitive, points, indices, covered) in cases {
        let data = white(points);
        let vertices = Vertices::new(Vertex::format(), primitive, &data);
        let vertices = indices.map_or(vertices, |indices| vertices.indexed(indices));
        let want = |x, y| if covered(x, y) { WHITE } else { CLEAR };
        rig.paint((6, 6), |canvas| canvas.draw(vertices)).expect_all(want);

        let (mesh, surface) = (rig.create_mesh(vertices).unwrap(), rig.create_surface((6, 6)).unwrap());
        rig.canvas_on(surface).draw(mesh);
        rig.free_mesh(mesh).unwrap();
        rig.read(surface).expect_all(want);
        expect_error(rig.try_paint((1, 1), |canvas| canvas.draw(mesh)), &["mesh", "freed"]);
    }
}

#[test]
fn elements_find_attributes_by_name_or_by_gamemakers_rules() {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Odd {
        bytes: [u8; 4],
        first: f32,
        colours: [[u8; 4]; 2],
        position: [f32; 2],
        second: [f32; 4],
        normal: [f32; 3],
    }
    let format = (VertexFormat::builder().named("in_Bones", ElementType::UByte4))
        .custom(ElementType::Float1, Usage::TexCoord)
        .colour()
        .colour()
        .position_2d()
        .custom(ElementType::Float4, Usage::TexCoord)
        .normal()
        .build()
        .unwrap();
    let vertices = CLOCKWISE_SQUARE.map(|(x, y)| Odd {
        bytes: [1, 2, 200, 4],
        first: 0.2,
        colours: [[0, 0, 0, 255], [0, 0, 51, 0]],
        position: [x, y],
        second: [0.0, 0.0, 0.0, 0.4],
        normal: [0.0, 0.2, 0.0],
    });
    let mut rig = Rig::new();
    let shader = rig.gamemaker(
        "attribute vec4 in_Position; attribute vec2 in_Sway; attribute vec4 in_Bones; attribute vec4 in_Wind;
        attribute vec4 in_Colour1; attribute vec4 in_Colour0; attribute vec3 in_Normal; varying vec4 v_sum;
        void main() {
            gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * in_Position;
            v_sum = vec4(in_Bones.z / 255.0, in_Sway.x + in_Sway.y + in_Normal.y, in_Wind.w + in_Colour1.b, in_Colour0.a);
        }",
        "varying vec4 v_sum; void main() { gl_FragColor = v_sum; }",
    );
    let picture = rig.paint((4, 4), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(Vertices::new(&format, Primitive::TriangleFan, &vertices));
    });
    picture.expect_all(|_, _| [200, 102, 153, 255]);

    let (plain, sprite) = (white(&CLOCKWISE_SQUARE), rig.white());
    let mut lacking = |draw: &dyn Fn(&mut Canvas)| {
        rig.try_paint((1, 1), |canvas| {
            canvas.set_shader(shader);
            draw(canvas);
        })
    };
    let with_default_format =
        |canvas: &mut Canvas| canvas.draw(Vertices::new(Vertex::format(), Primitive::TriangleFan, &plain));
    expect_error(lacking(&with_default_format), &["test", "in_Bones", "Position Float3"]);
    expect_error(lacking(&|canvas| canvas.draw(sprite.at(Vec2::ZERO))), &["in_Bones", "a sprite"]);
}

#[test]
fn a_layout_without_colour_or_coordinates_supplies_white_and_zero() {
    let mut rig = Rig::new();
    let texture = rig.sprite((2, 2), |x, y| if (x, y) == (0, 0) { GREEN } else { RED });
    let format = VertexFormat::builder().position_2d().build().unwrap();
    let floats: Vec<f32> = CLOCKWISE_SQUARE.iter().flat_map(|&(x, y)| [x, y]).collect();
    let picture = rig.paint((4, 4), |canvas| {
        canvas.draw(Vertices::new(&format, Primitive::TriangleFan, &floats).textured(texture))
    });
    picture.expect_all(|_, _| GREEN);
}

#[test]
fn a_sprite_on_a_page_textures_a_mesh_as_if_it_were_alone() {
    let mut rig = Rig::new();
    let pattern = image((4, 4), |x, y| [80 * x as u8, 80 * y as u8, 0, 255]);
    rig.solid((4, 4), BLUE);
    let [shared, alone] = [false, true].map(|own_page| {
        rig.create_sprite(&pattern, SpriteOptions { own_page, ..Default::default() }).unwrap()
    });
    rig.solid((4, 4), BLUE);
    let vertices = CLOCKWISE_SQUARE
        .map(|(x, y)| Vertex::new((x * 6.0, y * 6.0), Colour::WHITE, vec2(x, y) * 0.75 - 1.0));
    for wrap in [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror] {
        for filter in [Filter::Nearest, Filter::Linear] {
            let [shared, alone] = [shared, alone].map(|texture| {
                rig.paint((24, 24), |canvas| {
                    canvas.set_sampling(Sampling { filter, wrap });
                    canvas.draw(
                        Vertices::new(Vertex::format(), Primitive::TriangleFan, &vertices).textured(texture),
                    );
                })
            });
            shared.expect_like(&alone, 2);
            if (wrap, filter) == (Wrap::Repeat, Filter::Nearest) {
                shared.expect_all(|x, y| pattern[(x / 2 % 4, y / 2 % 4)].0);
            }
        }
    }
}

#[test]
fn data_that_does_not_fit_is_refused() {
    let mut rig = Rig::new();
    let (format, square) = (Vertex::format(), white(&CLOCKWISE_SQUARE));
    let cases = [
        (Vertices::new(format, Primitive::Triangles, &[0u8; 50]), ["24 bytes", "50"]),
        (Vertices::new(format, Primitive::Triangles, &[[0f32; 3]; 4]), ["24 bytes", "has 12"]),
        (Vertices::new(format, Primitive::Triangles, &square).indexed(&[0, 1, 4]), ["index 4", "4 vertices"]),
    ];
    for (vertices, words) in cases {
        expect_error(rig.create_mesh(vertices), &words);
        expect_error(rig.try_paint((1, 1), |canvas| canvas.draw(vertices)), &words);
    }
    expect_error(VertexFormat::builder().build(), &["1 to 16"]);
    expect_error(
        VertexFormat::builder().named("a", ElementType::Float1).named("a", ElementType::Float2).build(),
        &["two", "`a`"],
    );

    let empty = Vertices::new(format, Primitive::Triangles, &square[..0]);
    let frozen = rig.create_mesh(empty).unwrap();
    let picture = rig.paint((1, 1), |canvas| {
        canvas.draw(empty);
        canvas.draw(frozen);
    });
    picture.expect(0, 0, CLEAR);
}

#[test]
fn culling_removes_the_winding_that_it_names() {
    let mut rig = Rig::new();
    let (sprite, square) = (rig.white(), white(&CLOCKWISE_SQUARE));
    for (cull, want) in [
        (Cull::None, [WHITE; 3]),
        (Cull::Clockwise, [CLEAR, CLEAR, WHITE]),
        (Cull::CounterClockwise, [WHITE, WHITE, CLEAR]),
    ] {
        let picture = rig.paint((6, 1), |canvas| {
            canvas.set_cull(cull);
            canvas.draw(Vertices::new(Vertex::format(), Primitive::TriangleFan, &square));
            canvas.draw(sprite.at((4.0, 0.0)).grid(2, 3));
            canvas.draw(sprite.at((6.0, 0.0)).mirrored(true, false));
        });
        picture.expect_all(|x, _| want[x.saturating_sub(3) as usize]);
    }
}

#[test]
fn matrices_and_cameras_put_points_where_they_say() {
    let mut rig = Rig::new();
    let (dot, size) = (rig.white(), Vec2::splat(32.0));
    let eye = vec3(0.0, 0.0, -16.0);
    for (camera, want) in [
        (Camera::centred((0.0, 0.0), size), (20, 18)),
        (Camera::centred((0.0, 0.0), size).zoomed(2.0), (25, 21)),
        (Camera::centred((0.0, 0.0), size).rotated(90.0), (18, 11)),
        // At 90 degrees, a unit at a distance of 16 is a pixel; the world's y is up.
        (Camera::perspective(eye, Vec3::ZERO, Vec3::Y, 90.0, 1.0), (20, 13)),
    ] {
        let picture = rig.paint((32, 32), |canvas| {
            canvas.set_camera(camera);
            canvas.set_world(Mat4::from_translation(vec3(3.0, 2.0, 0.0)));
            canvas.draw(dot.at((1.0, 0.0)));
        });
        picture.expect(want.0, want.1, WHITE);
        assert!(picture.count(|pixel| pixel != CLEAR) <= 4);
        let on_screen = camera.to_screen(vec3(4.6, 2.6, 0.0), size);
        assert_eq!(<(u32, u32)>::from(on_screen.as_uvec2()), want);
        assert!(camera.to_world(on_screen, size).abs_diff_eq(vec2(4.6, 2.6), 0.01));
    }
}

#[test]
fn the_built_in_shader_tests_alpha_and_fogs() {
    let mut rig = Rig::new();
    let sprite = rig.sprite((2, 1), |x, _| [255, 0, 0, 128 + x as u8]);
    let picture = rig.paint((4, 1), |canvas| {
        canvas.set_blend(Blend::OFF);
        canvas.set_alpha_test(128);
        canvas.draw(sprite.at(Vec2::ZERO));
        canvas.set_alpha_test(None);
        canvas.set_fog(Fog { colour: Colour::BLUE, start: 16_000.0, end: 16_100.0 });
        canvas.set_depth(20.0);
        canvas.draw(sprite.at((2.0, 0.0)));
    });
    picture.expect_all(|x, _| [CLEAR, [255, 0, 0, 129], [204, 0, 51, 128], [204, 0, 51, 129]][x as usize]);
    assert_eq!(rig.stats().draws, 1);
}
