//! A discarded pixel still serves its neighbours' derivatives.

use super::*;

/// It cuts through every quad that it touches.
const CUT: &str = "mod(floor(gl_FragCoord.x) + floor(gl_FragCoord.y), 3.0) == 0.0";

fn is_cut(x: u32, y: u32) -> bool {
    (x + y).is_multiple_of(3)
}

#[test]
fn derivatives_after_a_discard_are_those_without_it() {
    let slope = "gl_FragColor = vec4(.2 * dFdx(p.x), .4 * dFdy(p.y), .3 * fwidth(p.x + p.y), 1.);";
    let ways_to_discard = [
        "if (CUT) discard; p = gl_FragCoord.xy;",
        "if (!(CUT)) p = vec2(0); else { discard; } p += gl_FragCoord.xy;",
        "cut(); p = gl_FragCoord.xy;",
        "for (int i = 0; i < 4; i++) { if (i == 1) cut(); p += gl_FragCoord.xy / 4.; }",
        "cut(); for (float left = 100.; left > 0.;) { p += gl_FragCoord.xy / 100.; left--; }",
        // Only the discard ends these, or keeps a pixel out of them.
        "while (CUT) discard; p = gl_FragCoord.xy;",
        "for (;;) { cut(); if (!(CUT)) break; } p = gl_FragCoord.xy;",
    ];
    let mut rig = Rig::new();
    let sprite = rig.solid(SIZE, WHITE);
    for code in ways_to_discard {
        println!("{code}");
        let text = format!("void cut() {{ if (CUT) discard; }} void main() {{ vec2 p; {code} {slope} }}");
        let shader = rig.fragment(&text.replace("CUT", CUT));
        expect_every_way(&mut rig, shader, sprite, |x, y| if is_cut(x, y) { [0; 4] } else { STEEL });
    }
}

#[test]
fn a_read_after_a_discard_chooses_the_same_mipmap() {
    let mut rig = Rig::new();
    let options = TextureOptions { mipmaps: true, ..TextureOptions::default() };
    let texture = rig.create_texture(SIZE, &image(SIZE, marked), options).unwrap();
    let [whole, cut] = ["false", CUT].map(|condition| {
        let shader = rig.fragment(&format!(
            "void main() {{ if ({condition}) discard;
                 vec2 uv = texture2DLodEXT(gm_BaseTexture, v_vTexcoord, 0.).aa * v_vTexcoord;
                 gl_FragColor = texture2D(gm_BaseTexture, uv); }}"
        ));
        Way::Sprite.paint(&mut rig, shader, texture, |canvas| canvas.set_sampling(Sampling::MIPMAP))
    });
    cut.expect_all(|x, y| if is_cut(x, y) { [0; 4] } else { whole.at(x, y) });
}
