//! DDS and KTX2 files, which are put together here from their specifications.

use super::*;

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// `pixels` are the flags, code, bits and four masks of its format. `rest` follows the first header.
fn dds((width, height): (u32, u32), levels: u32, pixels: [u32; 7], caps2: u32, rest: &[u8]) -> Vec<u8> {
    let start = words(&[124, 0x2_1007, height, width, 0, 0, levels]);
    [b"DDS ", &start[..], &[0; 44], &words(&[32]), &words(&pixels), &words(&[0x1000, caps2, 0, 0, 0]), rest]
        .concat()
}

fn coded(code: &[u8; 4]) -> [u32; 7] {
    [4, u32::from_le_bytes(*code), 0, 0, 0, 0, 0]
}

/// `shape` is its width, height, depth, layers and faces.
fn ktx2(format: F, shape: [u32; 5], scheme: u32, setting: &str, levels: &[Vec<u8>]) -> Vec<u8> {
    let (count, mut index) = (levels.len() as u32, Vec::new());
    let (description, setting) =
        (80 + 24 * count, [&words(&[setting.len() as u32]), setting.as_bytes()].concat());
    let mut at = description + 4 + setting.len() as u32;
    for level in levels {
        index.extend(words(&[at, 0, level.len() as u32, 0, 0, 0]));
        at += level.len() as u32;
    }
    let places = [count, scheme, description, 4, description + 4, setting.len() as u32, 0, 0, 0, 0];
    let header = words(&[&[format.as_raw() as u32, 1][..], &shape, &places].concat());
    [&b"\xABKTX 20\xBB\r\n\x1A\n"[..], &header, &index, &words(&[4]), &setting, &levels.concat()].concat()
}

/// The levels of 6 by 6 pixels, in red, green and blue.
fn levels() -> Vec<Vec<u8>> {
    vec![bc1(RED).repeat(4), bc1(GREEN).into(), bc1(BLUE).into()]
}

fn flat_files() -> [Vec<u8>; 5] {
    let (format, shape, all) = (F::BC1_RGBA_SRGB_BLOCK, [6, 6, 0, 0, 1], levels().concat());
    let packed = |pack: fn(&[u8]) -> Vec<u8>| levels().iter().map(|level| pack(level)).collect::<Vec<_>>();
    let zstd =
        packed(|it| ruzstd::encoding::compress_to_vec(it, ruzstd::encoding::CompressionLevel::Fastest));
    [
        dds((6, 6), 3, coded(b"DXT1"), 0, &all),
        dds((6, 6), 3, coded(b"DX10"), 0, &[words(&[72, 3, 0, 1, 0]), all].concat()),
        ktx2(format, shape, 0, "KTXorientation\0rd\0", &levels()),
        ktx2(format, shape, 2, "", &zstd),
        ktx2(format, shape, 3, "", &packed(|it| miniz_oxide::deflate::compress_to_vec_zlib(it, 6))),
    ]
}

#[test]
fn a_file_loads_as_a_sprite_with_its_levels_and_as_an_image() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("any.name");
    for file in flat_files() {
        std::fs::write(&path, file).unwrap();
        let sprite = rig.load_sprite_with(&path, SpriteOptions::centred()).unwrap();
        let picture = rig.paint((18, 6), |canvas| {
            for level in [0.0, 1.0, 2.0] {
                canvas.set_sampling(Sampling::MIPMAP.levels(level..=level));
                canvas.draw(sprite.at((3.0 + 6.0 * level, 3.0)));
            }
        });
        picture.expect_all(|x, _| RUNGS[x as usize / 6]);
        assert_eq!(load_image(&path).unwrap(), image((6, 6), |_, _| RED));
        assert_eq!(rig.load_strip(&path, 2, SpriteOptions::default()).unwrap().frames.len(), 2);
    }
}

#[test]
fn uncompressed_pixels_load_in_any_order() {
    let one =
        |pixels, bytes: &[u8]| decode_image("one", &dds((1, 1), 0, pixels, 0, bytes)).unwrap()[(0, 0)].0;
    assert_eq!(one([0x41, 0, 32, 0xFF_0000, 0xFF00, 0xFF, 0xFF00_0000], &[1, 2, 3, 4]), [3, 2, 1, 4]);
    assert_eq!(one([0x40, 0, 24, 0xFF_0000, 0xFF00, 0xFF, 0], &[1, 2, 3]), [3, 2, 1, 255]);
    assert_eq!(one([0x40, 0, 16, 0xF800, 0x7E0, 0x1F, 0], &[0xE0, 0xFF]), YELLOW);
    assert_eq!(one([0x2_0001, 0, 16, 0xFF, 0, 0, 0xFF00], &[9, 7]), [9, 9, 9, 7]);
    let file = ktx2(F::B8G8R8_SRGB, [1, 1, 0, 0, 1], 0, "", &[vec![1, 2, 3]]);
    assert_eq!(decode_image("one", &file).unwrap()[(0, 0)].0, [3, 2, 1, 255]);
}

#[test]
fn arrays_cubes_and_volumes_keep_their_order() {
    let mut rig = Rig::new();
    let [first, second] =
        [[RED, GREEN, BLUE, WHITE, YELLOW, BLACK], [WHITE; 6]].map(|colours| colours.map(bc1));
    let by_layer: Vec<u8> = (0..6).flat_map(|layer| [second[layer], first[layer]].concat()).collect();
    let (format, by_level) = (F::BC1_RGB_UNORM_BLOCK, [second.concat(), first.concat()]);
    let array = reading(&mut rig, "uniform sampler2DArray t;", "textureLod(t, vec3(0.5, 0.5, 2.0), 1.0)");
    let cube = reading(&mut rig, "uniform samplerCube t;", "textureLod(t, vec3(0.0, 1.0, 0.0), 1.0)");
    let volume = reading(&mut rig, "uniform sampler3D t;", "texelFetch(t, ivec3(0), 1)");
    let cases = [
        (array, dds((4, 4), 2, coded(b"DX10"), 0, &[words(&[71, 3, 0, 6, 0]), by_layer.clone()].concat())),
        (cube, dds((4, 4), 2, coded(b"DXT1"), 0xFE00, &by_layer)),
        (array, ktx2(format, [4, 4, 0, 6, 1], 0, "", &by_level)),
        (cube, ktx2(format, [4, 4, 0, 0, 6], 0, "", &by_level)),
        (volume, ktx2(F::R8G8B8A8_UNORM, [1, 1, 2, 0, 1], 0, "", &[RED.repeat(2), BLUE.into()])),
    ];
    for (shader, file) in cases {
        let (texture, white) = (rig.decode_sprite(&file, SpriteOptions::default()).unwrap(), rig.white());
        rig.set_texture(shader, "t", texture, Sampling::MIPMAP).unwrap();
        shaded(&mut rig, shader, white, (1, 1)).expect(0, 0, BLUE);
    }
}

#[test]
fn a_file_that_is_cut_anywhere_says_so() {
    for file in flat_files() {
        for length in 5..file.len() {
            expect_error(decode_image("rock.tex", &file[..length]), &["rock.tex", "cut short"]);
        }
    }
}

#[test]
fn no_change_to_a_byte_panics() {
    for file in flat_files() {
        for (at, value) in (0..file.len()).flat_map(|at| [0, 1, 6, 0x80, 0xFF].map(|value| (at, value))) {
            let mut changed = file.clone();
            changed[at] = value;
            if let Ok(data) = TextureData::decode("changed", &changed) {
                assert!(!data.levels.is_empty());
                data.to_image("changed").ok();
            }
        }
    }
}

#[test]
fn what_is_not_supported_is_named() {
    let (format, flat, block) = (F::BC1_RGB_UNORM_BLOCK, [4, 4, 0, 0, 1], [vec![0; 8]]);
    let cases = [
        (ktx2(F::UNDEFINED, flat, 1, "", &block), "Basis Universal"),
        (ktx2(format, flat, 2, "", &block), "does not decompress"),
        (ktx2(format, [8, 4, 0, 0, 1], 0, "", &block), "level 0"),
        (ktx2(format, [4, 4, 0, 2, 6], 0, "", &block), "array of cube maps"),
        (ktx2(format, flat, 0, "KTXorientation\0ru\0", &block), "orientation `ru`"),
        (ktx2(format, flat, 0, "KTXswizzle\0rrr1\0", &block), "swizzle `rrr1`"),
        (ktx2(F::R16G16_UINT, flat, 0, "", &block), "R16G16_UINT"),
        (b"\xABKTX 11\xBB\r\n\x1A\n".to_vec(), "version 1"),
        (dds((4, 4), 1, coded(b"UYVY"), 0, &[]), "`UYVY`"),
        (dds((4, 4), 1, coded(b"DXT1"), 0x600, &[]), "faces missing"),
        (dds((40_000, 4), 1, coded(b"DXT1"), 0, &[]), "40000x4"),
    ];
    for (file, cause) in cases {
        expect_error(decode_image("rock.tex", &file), &["rock.tex", cause]);
    }
}
