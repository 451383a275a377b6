//! `textureGather` and its forms with offsets.

use super::*;

/// The order in which the four texels come.
const CORNERS: [(i32, i32); 4] = [(0, 1), (1, 1), (1, 0), (0, 0)];

fn marked(x: u32, y: u32) -> Rgba8 {
    [10 + 15 * (x + 4 * y) as u8, 250 - 15 * (x + 4 * y) as u8, 99, 255]
}

#[test]
fn a_sampler_gathers_its_own_texels_wherever_they_are_stored() {
    let mut rig = Rig::new();
    rig.solid((4, 4), WHITE);
    let (shared, white) = (rig.sprite((4, 4), marked), rig.white());
    let alone = rig.create_sprite(&image((4, 4), marked), SpriteOptions::exact()).unwrap();
    let at = "t, gl_FragCoord.xy / 4.0";
    let cases = [
        (format!("textureGather({at})"), 0, CORNERS),
        (format!("textureGatherOffset({at}, ivec2(-2, 1), 1)"), 1, CORNERS.map(|(x, y)| (x - 2, y + 1))),
        (
            format!("textureGatherOffsets({at}, ivec2[](ivec2(0), ivec2(2, 0), ivec2(0, -1), ivec2(3)))"),
            0,
            [(0, 0), (2, 0), (0, -1), (3, 3)],
        ),
    ];
    for (read, channel, offsets) in cases {
        let shader = reading(&mut rig, "uniform sampler2D t;", &read);
        for (sprite, sampling) in [shared, alone]
            .into_iter()
            .flat_map(|it| [(it, Sampling::LINEAR), (it, Sampling::NEAREST.repeating())])
        {
            println!("{read} under {sampling:?}");
            let inside = |at: u32, by: i32| match sampling.wrap {
                Wrap::Clamp => (at as i32 + by).clamp(0, 3) as u32,
                _ => (at as i32 + by).rem_euclid(4) as u32,
            };
            rig.set_texture(shader, "t", sprite, sampling).unwrap();
            shaded(&mut rig, shader, white, (4, 4))
                .expect_all(|x, y| offsets.map(|(dx, dy)| marked(inside(x, dx), inside(y, dy))[channel]));
        }
    }
}

#[test]
fn a_part_gathers_nothing_from_around_it() {
    let mut rig = Rig::new();
    let (sprite, shader) = (rig.sprite((4, 4), marked), reading(&mut rig, "", "textureGather(own, uv)"));
    for (part, last) in [(Rect::new(0.0, 0.0, 4.0, 4.0), 3), (Rect::new(0.0, 0.0, 2.0, 2.0), 1)] {
        let picture = rig.paint((last + 1, last + 1), |canvas| {
            canvas.set_blend(Blend::OFF);
            canvas.set_shader(shader);
            canvas.draw(sprite.at(Vec2::ZERO).part(part));
        });
        picture.expect_all(|x, y| {
            CORNERS.map(|(dx, dy)| marked((x + dx as u32).min(last), (y + dy as u32).min(last))[0])
        });
    }
}

#[test]
fn texels_are_converted_as_for_any_read() {
    let mut rig = Rig::new();
    let white = rig.white();
    let [flat, cube] = [false, true]
        .map(|cube| rig.create_surface_with((2, 2), SurfaceOptions { cube, ..Default::default() }).unwrap());
    [flat, cube].into_iter().for_each(|surface| rig.canvas_on(surface).clear(Colour::from([200, 0, 0, 128])));
    let light = TextureData::new(
        F::R32G32B32A32_SFLOAT,
        (1, 1),
        vec![bytemuck::bytes_of(&[0.5776f32, 0.0, 0.0, 1.0]).into()],
    );
    let light = make(&mut rig, &light);
    for (texture, ty, at) in
        [(flat.sprite(), "2D", "uv"), (light, "2D", "uv"), (cube.sprite(), "Cube", "vec3(1.0, 0.0, 0.0)")]
    {
        let shader =
            reading(&mut rig, &format!("uniform sampler{ty} t;"), &format!("textureGather(t, {at}, 0)"));
        rig.set_texture(shader, "t", texture, Sampling::NEAREST).unwrap();
        shaded(&mut rig, shader, white, (1, 1)).expect(0, 0, [200; 4]);
    }
}
