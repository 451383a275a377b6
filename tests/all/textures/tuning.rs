//! Samplers with a bias, a range of levels or an anisotropy.

use super::*;
use crate::post::processed;

/// Each sampling, and the level that it reads of a [`ladder`] which is drawn at half its size.
fn cases() -> [(Sampling, usize); 7] {
    let mipmap = Sampling::MIPMAP;
    [
        (mipmap, 1),
        (mipmap.bias(-1.0), 0),
        (Sampling::NEAREST.bias(2.0), 3),
        (mipmap.levels(2.0..), 2),
        (mipmap.bias(3.0).levels(..=2.0), 2),
        (mipmap.bias(f32::INFINITY), 4),
        (mipmap.levels(3.0..=f32::NAN), 3),
    ]
}

#[test]
fn a_draws_own_texture_takes_each_tuning_in_one_frame() {
    let mut rig = Rig::new();
    let sprite = make(&mut rig, &ladder());
    let picture = rig.paint((56, 24), |canvas| {
        for (index, (sampling, _)) in cases().into_iter().enumerate() {
            let x = 8.0 * index as f32;
            canvas.set_sampling(sampling);
            canvas.draw(sprite.at((x, 0.0)).scaled(0.5));
            // A part is read with care, at a level that the shader works out.
            canvas.draw(sprite.at((x, 8.0)).scaled(0.5).part(Rect::new(0.0, 0.0, 16.0, 16.0)).margin(0.01));
            let mut list = DrawList::default();
            canvas.fork(&mut list).draw(sprite.at((x, 16.0)).scaled(0.5));
            canvas.append(&mut list);
        }
    });
    for (index, (sampling, level)) in (0..).zip(cases()) {
        println!("{sampling:?}");
        [4, 12, 20].into_iter().for_each(|y| picture.expect(8 * index + 4, y, RUNGS[level]));
    }
}

#[test]
fn samplers_and_passes_take_them_too() {
    let mut rig = Rig::new();
    let sprite = make(&mut rig, &ladder());
    let sampler = reading(&mut rig, "uniform sampler2D other, t;", "texture(t, uv) * texture(other, uv).a");
    let toy = "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / 8.0); }";
    let toy = rig.compiled(Program::shadertoy(Source::new("toy.glsl", toy)));
    let (copy, plain) = (
        reading(&mut rig, "", "texture(own, uv)"),
        rig.create_texture((1, 1), &WHITE, Default::default()).unwrap(),
    );
    for (sampling, level) in cases() {
        println!("{sampling:?}");
        rig.set_texture(sampler, "t", sprite, sampling).unwrap();
        shaded(&mut rig, sampler, plain, (8, 8)).expect_all(|_, _| RUNGS[level]);
        processed(&mut rig, plain, (8, 8), &[sampler]).expect_all(|_, _| RUNGS[level]);
        for shader in [copy, toy] {
            let chain = rig.create_chain([Pass::new(shader).sampling(sampling)]).unwrap();
            processed(&mut rig, sprite, (8, 8), &[chain]).expect_all(|_, _| RUNGS[level]);
        }
    }
}

#[test]
fn a_bias_blurs_the_pass_before_and_keeps_within_a_part() {
    let mut rig = Rig::new();
    let halves = image((16, 16), |x, _| if x < 8 { RED } else { BLUE });
    let sprite = rig.create_sprite(&halves, SpriteOptions { mipmaps: true, ..Default::default() }).unwrap();
    let (copy, soft) = (reading(&mut rig, "", "texture(own, uv)"), Sampling::MIPMAP.bias(4.0));
    let chain = rig.create_chain([Pass::new(copy), Pass::new(copy).sampling(soft)]).unwrap();
    processed(&mut rig, sprite, (16, 16), &[chain]).expect_all(|_, _| [128, 0, 128, 255]);
    let picture = rig.paint((8, 16), |canvas| {
        canvas.set_sampling(soft);
        canvas.draw(sprite.at(Vec2::ZERO).part(Rect::new(0.0, 0.0, 8.0, 16.0)));
    });
    picture.expect_all(|_, _| RED);
}

#[test]
fn anisotropy_reads_a_finer_level_at_a_slant() {
    let mut rig = Rig::new();
    let sprite = make(&mut rig, &ladder());
    let mut at_a_slant = |samples| {
        let picture = rig.paint((16, 4), |canvas| {
            canvas.set_sampling(Sampling::MIPMAP.anisotropy(samples));
            canvas.draw(sprite.at(Vec2::ZERO).scaled_by((1.0, 0.25)));
        });
        picture.at(8, 2)
    };
    let found = [0, 4, u32::MAX].map(&mut at_a_slant);
    let sharp = if rig.device().features().anisotropy { RED } else { BLUE };
    assert_eq!(found, [BLUE, sharp, sharp]);
    assert_eq!(Sampling::MIPMAP.anisotropy(99).filter, Filter::Anisotropic);
    assert_eq!(Sampling::MIPMAP.bias(f32::NAN).levels(..), Sampling::MIPMAP);
}

#[test]
fn samplers_are_bounded_and_reused() {
    let mut rig = Rig::new();
    let sprite = make(&mut rig, &ladder());
    let mut paint = |numbers: std::ops::Range<u16>| {
        rig.try_paint((1, 1), |canvas| {
            for number in numbers {
                let [least, bias] = [number % 16, number / 16].map(|steps| f32::from(steps) / 16.0);
                canvas.set_sampling(Sampling::MIPMAP.bias(bias + 1.0).levels(least..));
                canvas.draw(sprite.at(Vec2::ZERO).scaled(1.0 / 16.0));
            }
        })
    };
    expect_error(paint(0..300), &["256", "samplers"]);
    for first in (0..600).step_by(60) {
        paint(first..first + 60).unwrap().expect(0, 0, YELLOW);
    }
}
