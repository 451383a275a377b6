//! Array textures, and arrays of samplers.

use super::*;

const DECLARED: &str = "layout(set = 1, binding = 1) uniform sampler2DArray t;";

/// Three layers of 4 by 2, in which every texel differs.
fn marked(x: u32, y: u32, layer: u32) -> Rgba8 {
    [20 + 60 * x as u8, 20 + 60 * y as u8, 20 + 60 * layer as u8, 255]
}

fn layers() -> TextureData {
    TextureData::array(&[0, 1, 2].map(|layer| image((4, 2), |x, y| marked(x, y, layer)))).unwrap()
}

#[test]
fn every_function_reads_the_layer_that_it_names() {
    let mut rig = Rig::new();
    let (array, sprite) =
        (make(&mut rig, &layers()), rig.create_texture((1, 1), &WHITE, Default::default()).unwrap());
    type Expected = fn(u32, u32) -> Rgba8;
    let cases: [(&str, Expected); 10] = [
        ("texture(t, vec3(uv, 1.4))", |x, y| marked(x, y, 1)),
        ("texture(t, vec3(uv, 9.0), 1.0)", |x, y| marked(x, y, 2)),
        ("textureLod(t, vec3(uv, -3.0), 0.0)", |x, y| marked(x, y, 0)),
        ("textureGrad(t, vec3(uv, 2.0), vec2(0.0), vec2(0.0))", |x, y| marked(x, y, 2)),
        ("textureOffset(t, vec3(uv, 1.0), ivec2(1, 0))", |x, y| marked((x + 1) % 4, y, 1)),
        ("texelFetchOffset(t, ivec3(0, 1, 2), 0, ivec2(3, 0))", |_, _| marked(3, 1, 2)),
        ("texelFetch(t, ivec3(0, 0, 3), 0)", |_, _| CLEAR),
        ("vec4(textureSize(t, 0), 255.0) / 255.0 * 20.0", |_, _| [80, 40, 60, 255]),
        ("textureGatherOffset(t, vec3(uv, 2.0), ivec2(1), 2)", |_, _| [140; 4]),
        ("texture(t, vec3(uv, 0.0)) * 0.5 + texture(own, uv) * texture(t, vec3(uv, 2.0)) * 0.5", |x, y| {
            marked(x, y, 1)
        }),
    ];
    for (read, want) in cases {
        println!("{read}");
        let shader = reading(&mut rig, DECLARED, read);
        rig.set_texture(shader, "t", array, Sampling::NEAREST.repeating()).unwrap();
        shaded(&mut rig, shader, sprite, (4, 2)).expect_all(want);
    }
}

#[test]
fn layers_have_mipmaps_of_their_own_and_no_fringes() {
    let mut rig = Rig::new();
    let halves = |colour| image((6, 2), move |x, _| if x < 3 { colour } else { CLEAR });
    let data = TextureData::array(&[halves(RED), halves(GREEN)]).unwrap();
    let (shader, white) =
        (reading(&mut rig, DECLARED, "textureLod(t, vec3(0.5, 0.5, 1.0), 9.0)"), rig.white());
    for mipmaps in [false, true] {
        let array =
            rig.create_sprite_from_data(&data, SpriteOptions { mipmaps, ..Default::default() }).unwrap();
        rig.set_texture(shader, "t", array, Sampling::MIPMAP).unwrap();
        shaded(&mut rig, shader, white, (1, 1)).expect_within(2, |_, _| [0, 255, 0, 128]);
    }
}

#[test]
fn an_array_survives_precompiling_and_works_in_a_pass() {
    let mut rig = Rig::new();
    let source = reading(
        &mut rig,
        &format!("{DECLARED} uniform samplerCube c;"),
        "texture(t, vec3(uv, 1.0)) + texture(c, uv.xxy)",
    );
    let bytes = rig.program(source).unwrap().to_precompiled().unwrap();
    let (shader, white) = (rig.compiled(Program::from_precompiled(&bytes)), rig.white());
    assert_eq!(rig.program(shader).unwrap().interface().samplers[0].kind, TextureKind::Array);
    shaded(&mut rig, shader, white, (1, 1)).expect(0, 0, BLACK);

    let options = TextureOptions { kind: TextureKind::Array, ..Default::default() };
    let array = rig.create_texture((4, 2), &layers().levels[0], options).unwrap();
    rig.set_texture(shader, "t", array, Sampling::NEAREST).unwrap();
    crate::post::processed(&mut rig, white, (4, 2), &[shader]).expect_all(|x, y| marked(x, y, 1));
}

#[test]
fn an_array_of_samplers_takes_any_index() {
    let mut rig = Rig::new();
    let declared = "layout(set = 1, binding = 1) uniform sampler2D t[4];";
    let shader = reading(&mut rig, declared, "texture(t[int(gl_FragCoord.x)], vec2(0.5))");
    for (index, colour) in RUNGS[..4].iter().enumerate() {
        let sprite = rig.solid((2, 2), *colour);
        rig.set_texture(shader, &format!("t[{index}]"), sprite, Sampling::LINEAR).unwrap();
    }
    let white = rig.white();
    shaded(&mut rig, shader, white, (6, 1)).expect_all(|x, _| RUNGS[x.min(3) as usize]);
}

#[test]
fn the_wrong_kind_or_shape_is_refused() {
    let mut rig = Rig::new();
    let (array, white) = (make(&mut rig, &layers()), rig.white());
    let shader = reading(&mut rig, DECLARED, "texture(t, vec3(0.0))");
    expect_error(rig.set_texture(shader, "t", white, Sampling::NEAREST), &["Array", "Flat"]);
    expect_error(rig.try_paint((1, 1), |canvas| canvas.draw(array.at(Vec2::ZERO))), &["Array", "Flat"]);
    expect_error(TextureData::array(&[]), &["at least one"]);
    expect_error(
        TextureData::array(&[1, 2].map(|side| image((side, 1), |_, _| RED))),
        &["one size", "[2, 1]"],
    );
    let options = TextureOptions { kind: TextureKind::Array, ..Default::default() };
    expect_error(rig.create_texture((1, 1), &RED.repeat(70_000), options), &["layers", "70000"]);
}
