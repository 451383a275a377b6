//! A steady frame allocates nothing.

use ashfx::effects::{Bloom, Outline, Vignette};
use ashfx::glam::{Mat4, Vec2, Vec3, vec2};
use ashfx::image::RgbaImage;
use ashfx::shader::{Program, Source};
use ashfx::shapes::{circle, line};
use ashfx::*;

use crate::common::Rig;
use crate::counting::allocations_in;

#[test]
fn a_steady_frame_of_everything_allocates_nothing() -> Result<()> {
    let mut rig = Rig::new();
    rig.add_offscreen((96, 64), OutputOptions::default())?;
    let image = RgbaImage::from_pixel(4, 4, [255; 4].into());
    let sprites = [
        rig.create_sprite(&image, SpriteOptions::default())?,
        rig.create_sprite(&image, SpriteOptions::exact())?,
    ];
    let code = "uniform float u_level; uniform vec4 u_table[40]; uniform sampler2D u_ink;
        void main() { gl_FragColor = u_table[39] * u_level + texture2D(u_ink, vec2(0.5)); }";
    let shader = rig.add_shader(Program::gamemaker(None, Source::new("level.fsh", code))?)?;
    let (level, table) = (rig.uniform::<f32>(shader, "u_level")?, rig.uniform_array(shader, "u_table")?);
    let (ink, scratch, font) =
        (rig.sampler(shader, "u_ink")?, rig.create_surface((8, 8))?, rig.default_font());
    let layer = rig.create_layer([sprites[0].at(Vec2::ONE); 10])?;
    let triangle =
        [Vec2::ZERO, Vec2::X, Vec2::Y].map(|corner| Vertex::new(corner * 9.0, Colour::RED, corner));
    let mut list = DrawList::new();

    let mut draw_frame = |number: u8| {
        let mut frame = rig.begin_frame()?;
        let mut canvas = frame.canvas();
        let place = |index: usize| vec2((index * 7 % 96) as f32, (index * 5 % 64) as f32);
        canvas.clear(Colour::BLACK);
        canvas.timed("particles", |canvas| {
            canvas.draw_all((0..1000).map(|index| sprites[index / 500].at(place(index))))
        });
        canvas.on(scratch, |canvas| canvas.draw(circle((4.0, 4.0), 3.0)));
        canvas.sort_by_depth(|canvas| {
            for index in 0..40 {
                canvas.set_depth(place(index).y);
                canvas.set_shader((index % 2 == 0).then_some(shader));
                canvas.set(level, index as f32 + f32::from(number));
                canvas.set_array(table, &[Colour::rgb(number, 0, 0); 40]);
                canvas.set_texture(ink, scratch, Sampling::LINEAR);
                canvas.draw(sprites[0].at(place(index)).margin(1.0));
            }
        });
        canvas.fork(&mut list).draw(line((0.0, 0.0), (50.0, 9.0)));
        canvas.append(&mut list);
        canvas.scoped(|canvas| {
            canvas.set_world(Mat4::from_translation(Vec3::X * f32::from(number)));
            canvas.set_depth_test(DepthTest::default());
            canvas.draw(Vertices::new(Vertex::format(), Primitive::Triangles, &triangle));
            canvas.draw(layer);
            canvas.set_effect(Outline::default());
            canvas.draw(sprites[1].at((9.0, 9.0)));
        });
        frame.post(&[Bloom { radius: 20.0, ..Bloom::default() }]);
        frame.post(&[Vignette::default()]);
        frame.gui().draw(font.text("Lives 3").at((2.0, 2.0)));
        frame.present()?;
        // A driver that is sometimes ahead would make the number of frames in flight, and so of buffers, vary.
        rig.wait_until_idle()
    };
    let counts: Vec<_> = (0..60).map(|number| allocations_in(|| draw_frame(number).unwrap())).collect();
    assert!(counts[0] > 0, "the counter is not counting");
    assert_eq!(counts[20..], [0; 40], "allocations in each frame: {counts:?}");
    Ok(())
}
