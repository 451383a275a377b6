//! Blocks, on a device that reads them and on one that does not.

use super::*;

fn random(format: F, size: (u32, u32), block_bytes: usize) -> TextureData {
    let (mut random, blocks) =
        (fastrand::Rng::with_seed(7), (size.0.div_ceil(4) * size.1.div_ceil(4)) as usize);
    let mut bytes: Vec<_> = std::iter::repeat_with(|| random.u8(..)).take(blocks * block_bytes).collect();
    // A first byte of 0 is no mode of BC7, and these two bits choose a valid one of BC6H.
    bytes.iter_mut().step_by(block_bytes).for_each(|first| *first = *first & !2 | 0x40);
    TextureData::new(format, size, vec![bytes])
}

#[test]
fn every_bc_format_shows_as_it_decodes_at_a_size_that_is_no_multiple_of_four() {
    let (mut rig, size) = (Rig::new(), (10, 7));
    #[rustfmt::skip]
    let formats = [
        (F::BC1_RGB_UNORM_BLOCK, 8), (F::BC1_RGBA_SRGB_BLOCK, 8), (F::BC2_UNORM_BLOCK, 16), (F::BC3_SRGB_BLOCK, 16),
        (F::BC4_UNORM_BLOCK, 8), (F::BC4_SNORM_BLOCK, 8), (F::BC5_UNORM_BLOCK, 16), (F::BC5_SNORM_BLOCK, 16),
        (F::BC6H_UFLOAT_BLOCK, 16), (F::BC6H_SFLOAT_BLOCK, 16), (F::BC7_UNORM_BLOCK, 16), (F::BC7_SRGB_BLOCK, 16),
    ];
    let shader = reading(&mut rig, "", "texture(own, uv)");
    for (format, bytes) in formats {
        println!("{format:?}");
        let data = random(format, size, bytes);
        let (sprite, decoded) = (make(&mut rig, &data), data.to_image("random").unwrap());
        // Hardware may miss the colours between a block's two ends by 3% of their distance, which signs can double.
        let tolerance = if matches!(format, F::BC4_SNORM_BLOCK | F::BC5_SNORM_BLOCK) { 18 } else { 9 };
        shaded(&mut rig, shader, sprite, size).expect_within(tolerance, |x, y| decoded[(x, y)].0);
    }
}

#[test]
fn srgb_blocks_keep_their_colour_and_can_have_mipmaps_built() {
    let mut rig = Rig::new();
    let grey = u64::from(16u16 << 11 | 32 << 5 | 16).to_le_bytes();
    for format in [F::BC1_RGB_UNORM_BLOCK, F::BC1_RGB_SRGB_BLOCK] {
        let sprite = make(&mut rig, &TextureData::new(format, (4, 4), vec![grey.into()]));
        rig.paint((4, 4), |canvas| canvas.draw(sprite.at(Vec2::ZERO)))
            .expect_all(|_, _| [132, 130, 132, 255]);
    }
    let data = TextureData::new(F::BC1_RGB_UNORM_BLOCK, (8, 4), vec![[bc1(RED), bc1(BLUE)].concat()]);
    let sprite =
        rig.create_sprite_from_data(&data, SpriteOptions { mipmaps: true, ..Default::default() }).unwrap();
    let picture = rig.paint((8, 4), |canvas| {
        canvas.set_sampling(Sampling::MIPMAP.levels(3.0..));
        canvas.draw(sprite.at(Vec2::ZERO));
    });
    picture.expect_all(|_, _| [128, 0, 128, 255]);
}

#[test]
fn transparent_black_leaves_no_fringe_at_any_level() {
    let mut rig = Rig::new();
    let hole = [0, 0, 0, 0, 255, 255, 255, 255];
    let opaque = [255, 255, 0, 0, 0, 0, 0, 0];
    let pairs = [
        (F::BC1_RGBA_UNORM_BLOCK, bc1(WHITE).to_vec(), hole.to_vec()),
        (F::BC3_UNORM_BLOCK, [opaque, bc1(WHITE)].concat(), vec![0; 16]),
    ];
    for (format, white, clear) in pairs {
        let level = |blocks: usize| [white.repeat(blocks), clear.repeat(blocks)].concat().repeat(blocks);
        let sprite = make(&mut rig, &TextureData::new(format, (32, 16), vec![level(4), level(2), level(1)]));
        for sampling in [Sampling::LINEAR, Sampling::MIPMAP.levels(1.0..), Sampling::MIPMAP.levels(1.5..)] {
            let picture = rig.paint((128, 4), |canvas| {
                canvas.set_sampling(sampling);
                canvas.draw(sprite.at(Vec2::ZERO).scaled(4.0));
            });
            // White, premultiplied, has every channel equal to its alpha.
            picture.expect_within(2, |x, y| [picture.at(x, y)[3]; 4]);
            let soft = picture.count(|pixel| (1..255).contains(&pixel[3])) / 4;
            let widths = if sampling == Sampling::LINEAR { 4..=4 } else { 8..=16 };
            assert!(widths.contains(&soft), "{format:?} under {sampling:?} fades over {soft} pixels");
        }
    }
}

#[test]
fn premultiplied_data_is_read_with_straight_alpha() {
    let mut rig = Rig::new();
    let mut data = TextureData::new(F::R8G8B8A8_SRGB, (1, 1), vec![vec![128, 64, 0, 128]]);
    data.premultiplied = true;
    let (sprite, shader) = (make(&mut rig, &data), reading(&mut rig, "", "texture(own, uv)"));
    shaded(&mut rig, shader, sprite, (1, 1)).expect(0, 0, [255, 128, 0, 128]);
    assert_eq!(data.to_image("one").unwrap()[(0, 0)].0[0], 255);
}

#[test]
fn data_that_does_not_add_up_is_refused() {
    let mut rig = Rig::new();
    let mut refuse = |data: TextureData, words: &[&str]| {
        expect_error(rig.create_sprite_from_data(&data, SpriteOptions::default()), words);
    };
    let blocks = |size, levels: &[usize]| {
        TextureData::new(F::BC1_RGB_UNORM_BLOCK, size, levels.iter().map(|&bytes| vec![0; bytes]).collect())
    };
    refuse(blocks((5, 4), &[8]), &["level 0", "16 bytes", "8 were"]);
    refuse(blocks((8, 8), &[32, 7]), &["level 1"]);
    refuse(blocks((2, 2), &[8, 8, 8]), &["3 mipmap levels", "allows 2"]);
    refuse(blocks((0, 4), &[8]), &["no pixels"]);
    refuse(blocks((4, 4), &[]), &["no pixels"]);
    refuse(blocks((u32::MAX, u32::MAX), &[8]), &["16384"]);
    refuse(TextureData::new(F::R32_UINT, (1, 1), vec![vec![0; 4]]), &["R32_UINT"]);

    let astc = TextureData::new(F::ASTC_6X5_SRGB_BLOCK, (7, 5), vec![vec![0; 32]]);
    expect_error(astc.to_image("photo"), &["photo", "ASTC_6X5"]);
    let sprite = make(&mut rig, &blocks((4, 4), &[8]));
    expect_error(rig.read_pixels(sprite), &["compressed", "draw it on a surface"]);
    expect_error(rig.update_sprite(sprite, (0, 0), &image((4, 4), |_, _| RED)), &["compressed"]);
}
