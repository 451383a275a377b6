use ashfx::glam::vec4;

use super::*;

#[test]
fn habits_of_the_site_work() {
    let cases = [
        ("unwritten variables", "void mainImage(out vec4 ink, vec2 at) { float heap; heap += .2;
            ink += heap; ink.gb += vec2(.2, .4); }"),
        (
            "integers and arrays",
            "void mainImage(out vec4 c, in vec2 p) {
                 uint key = 0xF0u >> 3u ^ 4u; int left = -7 - int(p.x / 99.), rest = left; rest %= 4;
                 const float steps[] = float[](0.f, 1e-1F);
                 c.rgb = vec3(key & 7u, left % 3 * -4, rest * -2) * steps[steps.length() - 1]; }",
        ),
        (
            "switch, and a declaration that it jumps over",
            "void mainImage(out vec4 c, vec2 p) {
                 for (int i; i < 3; i++) switch (i) { case 0: float x = .2; c.r = x; break;
                     case 1: c.g = x + .2; default: c.g += .1; c.b += .3; } }",
        ),
        (
            "names that hide the site's and GLSL's",
            "precision mediump float; float wobble(float iTime) { float length = iTime * 2.; return length; }
             vec3 texture(float sample) { return vec3(sample, wobble(sample), .6); }
             void mainImage(out vec4 c, vec2 p) { c.rgb = texture(.2); }",
        ),
        (
            "old spellings and redeclared inputs",
            "uniform vec2 iResolution; uniform float iTime; uniform sampler2D iChannel0;
             void mainImage(out vec4 c, vec2 p) { c = texture2D(iChannel0, p / iResolution)
                 + iGlobalTime + iCurrentCursor; }",
        ),
        ("a bare main", "void main() { gl_FragColor = texture2D(iChannel0, gl_FragCoord.xy / iResolution.xy); }"),
        (
            "a macro that wraps mainImage, and a comment that continues",
            "#define mainImage inner(out vec4, vec2); void mainImage(out vec4 c, vec2 p) { inner(c, p); c *= 2.; } void inner\n\
             #if HW_PERFORMANCE && __VERSION__ == 300\nvoid mainImage(out vec4 c, vec2 p) {
                 c = vec4(.1, .2, .3, 0); // \\\nc = vec4(1);\n}\n#endif",
        ),
        ("iCh0", "void mainImage(out vec4 c, vec2 p) { st_assert(iCh1.loaded == 0);
            c = texture(iCh0.sampler, p / iCh0.size.xy) * float(iCh0.loaded); }"),
    ];
    expect_steel(&cases, toy);
}

#[test]
fn the_origin_is_at_the_bottom_left_and_alpha_is_ignored() {
    let mut rig = Rig::new();
    let shader = toy(
        &mut rig,
        "void mainImage(out vec4 c, vec2 p) {
             c = vec4(p.y / iResolution.y, dFdy(p.y) * .4, fract(p) == vec2(.5)
                 && gl_FragCoord.xy == p, 0); }",
    );
    let sprite = rig.solid(SIZE, WHITE);
    expect_every_way(&mut rig, shader, sprite, |_, y| {
        [[239, 207, 175, 143, 112, 80, 48, 16][y as usize], 102, 255, 255]
    });
}

#[test]
fn a_sprite_is_its_own_screen_and_masks_and_tints_the_picture() {
    let mut rig = Rig::new();
    let shader = toy(
        &mut rig,
        "void mainImage(out vec4 c, vec2 p) {
            c = vec4(2, texture(iChannel0, p / iResolution.xy).g, iResolution.x / 10., .4); }",
    );
    let sprite = rig.sprite((6, 4), |x, y| [0, marked(x, y)[1], 0, 50 + 40 * x as u8]);
    for mode in [ShadertoyAlpha::Masked, ShadertoyAlpha::Opaque, ShadertoyAlpha::Written] {
        let picture = rig.paint((16, 16), |canvas| {
            canvas.set_blend(Blend::OFF);
            canvas.set_shader(shader);
            canvas.set_shadertoy_alpha(mode);
            canvas.draw(sprite.at((7.0, 9.0)).tinted(Colour::rgb(51, 255, 255)));
        });
        picture.expect_all(|x, y| match (x.wrapping_sub(7), y.wrapping_sub(9)) {
            (x @ 0..6, y @ 0..4) => [51, marked(x, y)[1], 153, [50 + 40 * x as u8, 255, 102][mode as usize]],
            _ => CLEAR,
        });
    }
}

#[test]
fn channels_are_upright_however_they_are_drawn() {
    let mut rig = Rig::new();
    let shader = toy(
        &mut rig,
        "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / 8.) * .5
            + texelFetch(iChannel3, ivec2(p), 0) * .5; }",
    );
    let sprite = rig.sprite(SIZE, marked);
    rig.set_texture(shader, "iChannel3", sprite, Sampling::LINEAR).unwrap();
    expect_every_way(&mut rig, shader, sprite, marked);
}

#[test]
fn the_inputs_arrive() {
    let mut rig = Rig::new();
    let shader = toy(
        &mut rig,
        "uniform float own;
         void mainImage(out vec4 c, vec2 p) {
             st_assert(iTime == 3. && iTimeDelta == .25 && iFrame == 12 && iFrameRate == 4.
                 && iSampleRate == 44100., 1);
             st_assert(iMouse == vec4(1, 2, 3, -4) && iDate == vec4(5, 6, 7, 8), 2);
             st_assert(iChannelResolution[0] == vec3(8, 8, 1) && iChannelResolution[int(p.x) % 3
                 + 1] == vec3(0), 3);
             st_assert(own == 0.);
             c = vec4(iChannelTime[2], iCurrentCursor.y, .6, 0); }",
    );
    rig.set_uniform(shader, "iChannelTime", &[0.0, 0.0, 0.2, 0.0]).unwrap();
    rig.set_uniform(shader, "iCurrentCursor", &[0.0, 0.4, 0.0, 0.0]).unwrap();
    let (mouse, date) = (vec4(1.0, 2.0, 3.0, -4.0), vec4(5.0, 6.0, 7.0, 8.0));
    let (inputs, sprite) =
        (Inputs { time: 3.0, time_delta: 0.25, frame: 12, mouse, date }, rig.solid(SIZE, WHITE));
    for (own, want) in [(0.0, STEEL), (1.0, RED)] {
        rig.set_uniform(shader, "own", &[own]).unwrap();
        for way in Way::ALL {
            way.paint(&mut rig, shader, sprite, |canvas| canvas.set_inputs(inputs)).expect_all(|_, _| want);
        }
    }
}
