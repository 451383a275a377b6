//! With a margin, a label is one picture.

use ashfx::effects::{Blur, Outline};

use super::*;

const OUTLINE: Outline =
    Outline { colour: Colour::rgba(255, 0, 0, 128), thickness: 3.0, neighbours: effects::Neighbours::Eight };

/// Expects the picture that the same shader makes of the label as a sprite.
#[track_caller]
fn expect_like_a_sprite(rig: &mut Rig, size: (u32, u32), label: Label, set_up: impl Fn(&mut Canvas)) {
    let plain = picture_of(rig, size, label).0.to_image();
    let sprite = rig.create_sprite(&plain, SpriteOptions::default()).unwrap();
    let want = rig.paint(size, |canvas| {
        set_up(canvas);
        canvas.draw(sprite.at(Vec2::ZERO).alpha(0.75));
    });
    let got = rig.paint(size, |canvas| {
        set_up(canvas);
        canvas.draw(label.alpha(0.75));
    });
    assert!(got.count(|pixel| pixel != CLEAR) > plain.pixels().filter(|pixel| pixel[3] > 0).count());
    got.expect_like(&want, 2);
}

#[test]
fn an_effect_lies_behind_every_letter_and_line_and_blends_once() {
    let mut rig = Rig::new();
    let shadow = rig.fragment(
        "void main() {
            vec4 own = texture2D(gm_BaseTexture, v_vTexcoord);
            float shadow = texture2D(gm_BaseTexture, v_vTexcoord + 4.0 * ash_TexelSize).a;
            float alpha = max(own.a, shadow);
            gl_FragColor = vec4(vec3(own.a / max(alpha, 0.001)), alpha) * v_vColour;
        }",
    );
    let fonts = [
        rig.default_font(),
        #[cfg(feature = "text")]
        load(&mut rig, "Sans"),
    ];
    for font in fonts {
        let label = font.text("AVA jiffy\nTall").line_spacing(0.7).at([6.0, 5.0]);
        expect_like_a_sprite(&mut rig, (80, 40), label, |canvas| canvas.set_effect(OUTLINE));
        expect_like_a_sprite(&mut rig, (80, 40), label, |canvas| canvas.set_effect(Blur { radius: 3.0 }));
        expect_like_a_sprite(&mut rig, (80, 40), label, |canvas| {
            canvas.set_shader(shadow);
            canvas.set_shaping(Shaping::margin(4.0));
        });
    }
}

#[test]
fn a_large_label_has_no_seams_and_only_what_is_in_view_is_uploaded() {
    let mut rig = Rig::new();
    let text = format!("{}\n", "Wi#".repeat(70)).repeat(400);
    // Four tiles meet at (960, 961) of it.
    let label = rig.default_font().text(&text).at([-940.0, -940.0]);
    let whole = picture_of(&mut rig, (56, 56), label.at([-932.0, -932.0])).0.to_image();
    let sprite = rig.create_sprite(&whole, SpriteOptions::default()).unwrap();
    let want = rig.paint((40, 40), |canvas| {
        canvas.set_effect(OUTLINE);
        canvas.draw(sprite.at([-8.0, -8.0]));
    });
    let got = rig.paint((40, 40), |canvas| {
        canvas.set_effect(OUTLINE);
        canvas.draw(label);
    });
    assert_eq!(rig.stats().sprites, 4);
    got.expect_like(&want, 1);
}

#[test]
fn a_label_is_uploaded_once_and_changing_ones_do_not_pile_up() {
    let mut rig = Rig::with(RendererOptions { page_size: 64, ..RendererOptions::default() });
    let font = rig.default_font();
    let mut draw = |text: &str| {
        rig.paint((4, 4), |canvas| {
            canvas.set_effect(OUTLINE);
            canvas.draw(font.text(text));
        });
        (rig.stats().upload_bytes, rig.memory().textures)
    };
    assert!(draw("Steady").0 > 0);
    assert_eq!(draw("Steady").0, 0);
    let textures: Vec<_> = (100..220).map(|score| draw(&format!("Score {score}")).1).collect();
    assert!(textures[60..].iter().max() <= textures[..60].iter().max(), "{textures:?}");
}
