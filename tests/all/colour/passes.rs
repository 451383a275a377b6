//! A shader gives one picture, as a post pass and on a canvas.

use super::*;

const SIZE: (u32, u32) = (8, 8);
const OPTIONS: [PostOptions; 3] = [
    PostOptions::PLAIN,
    PostOptions { merge: true, compute: Compute::Never },
    PostOptions { merge: true, compute: Compute::Always },
];

/// A translucent sprite, and surfaces that are opaque, painted and lit.
fn sources(rig: &mut Rig) -> [Sprite; 4] {
    let sprite = rig.sprite(SIZE, |x, y| [200, 30 * y as u8, 40, 40 + 30 * x as u8]);
    let mut drawn = |background: Colour, light: u8| {
        let draw = |canvas: &mut Canvas| {
            canvas.clear(background);
            canvas.draw(sprite.at((0.0, 2.0)));
            if light > 0 {
                fill(canvas, Blend::ADD, Rect::new(2.0, 0.0, 4.0, 5.0), [light, 20, 0, 255]);
            }
        };
        surface(rig, SIZE, draw).sprite()
    };
    [sprite, drawn(Colour::BLUE, 0), drawn(Colour::TRANSPARENT, 0), drawn(Colour::TRANSPARENT, 50)]
}

fn pass_over(rig: &mut Rig, source: Sprite, steps: &[impl Step]) -> Picture {
    let target =
        rig.create_surface_with(SIZE, SurfaceOptions { storage: true, ..Default::default() }).unwrap();
    rig.post_process(source, target, steps).unwrap();
    seen(rig, target)
}

#[test]
fn shaders_give_the_same_picture_as_passes_as_they_do_drawn() {
    let mut rig = Rig::new();
    let shaders = ["vec4(c.bgr * 0.5 + 0.1, c.a)", "vec4(c.rgb * c.rgb, 0.75 * c.a)"].map(|result| {
        rig.fragment(&format!(
            "void main() {{ vec4 c = texture2D(gm_BaseTexture, v_vTexcoord); gl_FragColor = {result}; }}"
        ))
    });
    for source in sources(&mut rig) {
        let mut drawn = source;
        for count in 1..=shaders.len() {
            let draw = |canvas: &mut Canvas| {
                canvas.set_shader(shaders[count - 1]);
                canvas.draw(drawn.at(Vec2::ZERO));
            };
            drawn = surface(&mut rig, SIZE, draw).sprite();
            let want = seen(&mut rig, drawn);
            for options in OPTIONS {
                rig.set_post_options(options);
                pass_over(&mut rig, source, &shaders[..count]).expect_like(&want, 2);
            }
        }
    }
}

#[test]
fn steps_that_change_nothing_keep_paint_and_light_as_they_are() {
    let mut rig = Rig::new();
    let (still, grade) = (effects::Blur { radius: 0.0 }, effects::ColourGrade::default());
    let dark = effects::Bloom { intensity: 0.0, ..Default::default() };
    for source in sources(&mut rig) {
        let want = seen(&mut rig, source);
        for options in OPTIONS {
            rig.set_post_options(options);
            pass_over(&mut rig, source, &[] as &[Shader]).expect_like(&want, 1);
            let steps = [grade.step(), still.step(), effects::PassThrough.step(), dark.step(), grade.step()];
            pass_over(&mut rig, source, &steps).expect_like(&want, 2);
        }
    }
}

#[test]
fn a_blur_of_a_translucent_sprite_takes_no_colour_from_clear_texels() {
    let mut rig = Rig::new();
    let sprite = rig.sprite(SIZE, |x, _| if x < 3 { RED } else { [0, 255, 0, 0] });
    let copy = rig.fragment("void main() { gl_FragColor = texture2D(gm_BaseTexture, v_vTexcoord); }");
    let (blur, target) = (effects::Blur { radius: 6.0 }, rig.create_surface(SIZE).unwrap());
    for steps in [&[blur.step()][..], &[copy.step(), blur.step(), copy.step()]] {
        rig.post_process(sprite, target, steps).unwrap();
        let picture = rig.read(target);
        assert!((60..200).contains(&picture.at(3, 4)[3]), "{:?}", picture.at(3, 4));
        picture.expect_all(|x, y| [picture.at(x, y)[3], 0, 0, picture.at(x, y)[3]]);
    }
}

#[test]
fn a_pass_can_hand_data_to_the_next_in_any_channel() {
    let mut rig = Rig::new();
    let write = rig.fragment("void main() { gl_FragColor = vec4(0.2, 0.4, 0.6, 0.0); }");
    let read =
        rig.fragment("void main() { gl_FragColor = vec4(texture2D(gm_BaseTexture, v_vTexcoord).rgb, 1.0); }");
    for source in &sources(&mut rig)[..3] {
        for options in OPTIONS {
            rig.set_post_options(options);
            pass_over(&mut rig, *source, &[write, read]).expect_all(|_, _| [51, 102, 153, 255]);
        }
    }
}

#[test]
fn what_an_exact_mode_stored_goes_through_a_frames_passes_as_stored() {
    let mut rig = Rig::new();
    let output = rig.add_offscreen(SIZE, OutputOptions::default()).unwrap();
    let application = rig.application_surface(output).unwrap();
    rig.prepare(application, &State::default()).unwrap();
    rig.prepare_post(application, None, &[effects::PassThrough]).unwrap();
    let made = rig.memory().pipelines_created;
    let mut frame = rig.begin_frame().unwrap();
    frame.canvas().clear(Colour::RED);
    fill(&mut frame.canvas(), Blend::BM_NORMAL, ALL, [0, 0, 255, 128]);
    frame.post(&[effects::PassThrough]);
    frame.present().unwrap();
    Picture(rig.read_output(output).unwrap()).expect_all(|_, _| [127, 0, 128, 255]);
    assert_eq!(rig.memory().pipelines_created, made + 1, "only the blend mode was not prepared");
}
