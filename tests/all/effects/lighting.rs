//! The four ways to light.

use ashfx::effects::*;
use ashfx::glam::{Vec2, Vec3};

use super::*;

const LAMP: Vec3 = Vec3::new(6.0, 5.0, -8.0);
const SUNLIGHT: Vec3 = Vec3::new(-2.0, 1.0, 2.0);

/// A red lamp and a green sun over blue ambient light, with a gap and a dead lamp between them.
fn lights() -> Lighting {
    let mut lighting = Lighting::new(Colour::rgb(0, 0, 51));
    lighting.lights[1] = Some(Light::Point { position: LAMP, range: 24.0, colour: Colour::RED });
    lighting.lights[2] = Some(Light::Point { position: LAMP, range: 0.0, colour: Colour::WHITE });
    lighting.lights[7] = Some(Light::Directional { direction: SUNLIGHT, colour: Colour::GREEN });
    lighting
}

fn lit(position: Vec3, normal: Vec3) -> Rgba8 {
    let (ray, normal) = (LAMP - position, normal.normalize());
    let lamp = normal.dot(ray.normalize()) * (1.0 - ray.length_squared() / 576.0).max(0.0).powi(2);
    opaque(Vec3::new(lamp, normal.dot(-SUNLIGHT / 3.0), 0.2))
}

#[test]
fn vertex_lighting_lights_a_sprite_across_its_grid() {
    let mut rig = rig_at(0.0);
    let white = rig.solid(SIZE, WHITE);
    let effect = VertexLighting { grid: Grid::Pixels(0.5), ..VertexLighting::new(lights()) };
    drawn(&mut rig, SIZE, effect, white.at(Vec2::ZERO))
        .expect_all(|x, y| lit(centre_of(x, y).extend(0.0), -Vec3::Z));
}

#[test]
fn mesh_lighting_uses_the_normals_of_the_vertices() {
    let format = VertexFormat::builder().position_3d().normal().build().unwrap();
    let normal = Vec3::new(1.0, -1.0, -2.0);
    let corners =
        [[0.0, 0.0], [64.0, 0.0], [0.0, 64.0]].map(|corner| [Vec2::from(corner).extend(0.0), normal]);
    let mut sun = lights();
    sun.lights[1] = None;
    let effect = MeshLighting { intensity: 0.5, ..MeshLighting::new(sun) };
    drawn(&mut Rig::new(), SIZE, effect, Vertices::new(&format, Primitive::Triangles, &corners))
        .expect_all(|_, _| opaque(Vec3::new(0.0, 0.5 * normal.normalize().dot(-SUNLIGHT / 3.0), 0.2)));
}

#[test]
fn flat_lighting_finds_the_side_that_faces_either_kind_of_camera() {
    let (mut rig, format) = (Rig::new(), VertexFormat::builder().position_3d().build().unwrap());
    let on_slope = |point: Vec2| point.extend(0.25 * point.x);
    let mut corners = [[-99.0, -99.0], [200.0, -99.0], [-99.0, 200.0]].map(|corner| on_slope(corner.into()));
    let normal = Vec3::new(0.25, 0.0, -1.0);
    for _winding in 0..2 {
        corners.reverse();
        let face = Vertices::new(&format, Primitive::Triangles, &corners);
        drawn(&mut rig, SIZE, FlatLighting::new(lights()), face)
            .expect_all(|x, y| lit(on_slope(centre_of(x, y)), normal));
        let seen_in_perspective = rig.paint((1, 1), |canvas| {
            canvas.set_camera(Camera::perspective(Vec3::new(0.0, 0.0, -50.0), Vec3::ZERO, Vec3::Y, 1.0, 1.0));
            canvas.set_effect(FlatLighting::new(lights()));
            canvas.draw(face);
        });
        seen_in_perspective.expect(0, 0, lit(Vec3::ZERO, normal));
    }
}

#[test]
fn a_normal_map_on_a_page_turns_and_mirrors_with_its_sprite() {
    let mut rig = rig_at(0.0);
    let encoded = |x: u32, y: u32| [40 + x as u8 * 11, 220 - y as u8 * 9, 230, 255];
    let white = rig.create_sprite(&image((16, 16), |_, _| WHITE), SpriteOptions::centred()).unwrap();
    let effect = NormalMapped::new(rig.sprite((16, 16), encoded), lights());
    posted(&mut rig, (16, 16), |_, _| WHITE, &[effect]).expect_all(|x, y| {
        lit(
            centre_of(x, y).extend(0.0),
            (fractions(encoded(x, y)).truncate() * 2.0 - 1.0) * Vec3::new(1.0, -1.0, -1.0),
        )
    });

    let middle = Vec2::splat(8.0);
    let draw = white.at(middle);
    for (draw, right, down) in [
        (draw, Vec2::X, Vec2::Y),
        (draw.rotated(90.0), -Vec2::Y, Vec2::X),
        (draw.mirrored(true, false), -Vec2::X, Vec2::Y),
    ] {
        drawn(&mut rig, (16, 16), effect, draw).expect_all(|x, y| {
            let ray = centre_of(x, y) - middle;
            let texel = (Vec2::new(ray.dot(right), ray.dot(down)) + middle).as_uvec2();
            let bump = fractions(encoded(texel.x, texel.y)) * 2.0 - 1.0;
            lit(centre_of(x, y).extend(0.0), (bump.x * right - bump.y * down).extend(-bump.z))
        });
    }
}
