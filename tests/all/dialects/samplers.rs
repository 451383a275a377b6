use super::*;

/// Reads far enough outside 0 to 1 to cross two seams, and never on a texel's edge.
const WIDE_READ: &str = "uniform sampler2D other;
    void main() { gl_FragColor = texture2D(other, gl_FragCoord.xy * vec2(.0431, .0393) - .71); }";

#[test]
fn a_sprite_on_a_shared_page_reads_like_a_texture_of_its_own() {
    let mut rig = Rig::new();
    let (shader, white) = (rig.fragment(WIDE_READ), rig.solid((64, 64), GREEN));
    let (shared, alone) = (rig.sprite(SIZE, marked), on_own_page(&mut rig, marked));
    for filter in [Filter::Nearest, Filter::Linear, Filter::NearestMipmap] {
        for wrap in [Wrap::Clamp, Wrap::Repeat, Wrap::Mirror] {
            let [want, got] = [alone, shared].map(|sprite| {
                rig.set_texture(shader, "other", sprite, Sampling { filter, wrap }).unwrap();
                rig.paint((64, 64), |canvas| {
                    canvas.set_shader(shader);
                    canvas.draw(white.at(Vec2::ZERO));
                })
            });
            println!("{filter:?} {wrap:?}");
            got.expect_like(&want, 2);
        }
    }
}

#[test]
fn what_was_cropped_reads_as_transparent() {
    let mut rig = Rig::new();
    let block = |x, y| if (3..5).contains(&x) && (2..5).contains(&y) { marked(x, y) } else { CLEAR };
    let options = SpriteOptions { crop: true, bleed: false, ..SpriteOptions::default() };
    let (shader, white) = (rig.fragment(WIDE_READ), rig.solid((64, 64), GREEN));
    let (cropped, alone) =
        (rig.create_sprite(&image(SIZE, block), options).unwrap(), on_own_page(&mut rig, block));
    for sampling in [Sampling::NEAREST, Sampling::LINEAR, Sampling::LINEAR.repeating()] {
        let [want, got] = [alone, cropped].map(|sprite| {
            rig.set_texture(shader, "other", sprite, sampling).unwrap();
            rig.paint((64, 64), |canvas| {
                canvas.set_blend(Blend::OFF);
                canvas.set_shader(shader);
                canvas.draw(white.at(Vec2::ZERO));
            })
        });
        got.expect_like(&want, 2);
    }
}

#[test]
fn samplers_travel_through_parameters_arrays_and_structs() {
    let mut rig = Rig::new();
    let shader = rig.fragment(
        "struct Layer { float gain; sampler2D page; };
         uniform sampler2D texture, pages[6];
         uniform Layer layer;
         vec4 tap(sampler2D page) { return texture2D(page, vec2(.5)); }
         vec4 tap(Layer whole) { return tap(whole.page) * whole.gain; }
         void main() { int row = int(gl_FragCoord.y);
             gl_FragColor = row == 7 ? tap(texture) : row == 6 ? tap(layer) : tap(pages[row]); }",
    );
    let names =
        (0..6).map(|index| format!("pages[{index}]")).chain(["layer.page", "texture"].map(str::to_owned));
    for (row, name) in names.enumerate() {
        let page = on_own_page(&mut rig, |_, _| marked(0, row as u32));
        rig.set_texture(shader, &name, page, Sampling::NEAREST).unwrap();
    }
    rig.set_uniform(shader, "layer.gain", &[1.0]).unwrap();
    let sprite = rig.solid(SIZE, WHITE);
    expect_every_way(&mut rig, shader, sprite, |_, y| marked(0, y));
}

#[test]
fn every_kind_of_read_finds_the_same_texel() {
    let mut rig = Rig::new();
    let reads = [
        "texture(s, uv, 0.)",
        "textureLod(s, uv, 0.)",
        "textureGrad(s, uv, dFdx(uv), dFdy(uv))",
        "textureProj(s, vec4(uv * 2., 9., 2.))",
        "textureOffset(s, uv - vec2(1, 2) / 8., ivec2(1, 2))",
        "textureProjLodOffset(s, vec3(uv * 2. + .25, 2.), 0., ivec2(-1))",
        "texelFetch(s, ivec2(p), 0) + texelFetch(s, ivec2(p) + 8, 0) + texelFetch(s, ivec2(-1), 0)
            + texelFetch(s, ivec2(0), 40)",
        "texelFetchOffset(s, ivec2(p) - 3, 0, ivec2(3))",
        "texture2DLodEXT(s, p / vec2(textureSize(s, 0)), 0.)",
    ];
    let sprites = [rig.sprite(SIZE, marked), on_own_page(&mut rig, marked)];
    for read in reads {
        let shader = toy(
            &mut rig,
            &format!(
                "#define s iChannel0\nvoid mainImage(out vec4 c, vec2 p) {{ vec2 uv = p / 8.; c = {read}; }}"
            ),
        );
        for sprite in sprites {
            println!("{read}");
            Way::Sprite.paint(&mut rig, shader, sprite, |_| ()).expect_all(marked);
        }
    }
}

#[test]
fn cube_maps_and_volumes_are_read() {
    let mut rig = Rig::new();
    let shader = toy(
        &mut rig,
        "uniform samplerCube iChannel1; uniform sampler3D iChannel2;
         void mainImage(out vec4 c, vec2 p) {
             c.r = texture(iChannel1, vec3(0, -1, 0)).r;
             c.g = texture(iChannel2, vec3(.5, .5, .9)).r - texelFetch(iChannel2, ivec3(0, 0, 3), 0).r;
             c.b = iChannelResolution[2].z / 10.;
         }",
    );
    let texels = [0, 0, 0, 51, 0, 153].map(|red| [red, 0, 0, 255]);
    for (name, kind) in [("iChannel1", shader::TextureKind::Cube), ("iChannel2", shader::TextureKind::Volume)]
    {
        let texture =
            rig.create_texture((1, 1), texels.as_flattened(), TextureOptions { kind, ..Default::default() });
        rig.set_texture(shader, name, texture.unwrap(), Sampling::NEAREST).unwrap();
    }
    let sprite = rig.solid(SIZE, WHITE);
    expect_every_way(&mut rig, shader, sprite, |_, _| STEEL);
}
