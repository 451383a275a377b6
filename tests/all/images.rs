//! Image files: each format, colour profiles, animations, and files that are cut short or too large.

use std::io::Cursor;
use std::time::Duration;

use ashfx::image::codecs::gif::GifEncoder;
use ashfx::image::codecs::jpeg::JpegEncoder;
use ashfx::image::codecs::png::PngEncoder;
use ashfx::image::{Delay, DynamicImage, GrayImage, ImageEncoder, ImageFormat, RgbImage, RgbaImage};
use ashfx::*;
use moxcms::ColorProfile;

use crate::common::*;

const LOSSLESS: [ImageFormat; 6] = [
    ImageFormat::Png,
    ImageFormat::Gif,
    ImageFormat::WebP,
    ImageFormat::Bmp,
    ImageFormat::Qoi,
    ImageFormat::Tga,
];

fn pattern() -> RgbaImage {
    image((11, 9), |x, y| if x == y { CLEAR } else { [(x * 23) as u8, (y * 31) as u8, (x * y) as u8, 255] })
}

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn with_profile(mut encoder: impl ImageEncoder, picture: impl Into<DynamicImage>, profile: Vec<u8>) {
    encoder.set_icc_profile(profile).unwrap();
    picture.into().write_with_encoder(encoder).unwrap();
}

fn jpeg_with_profile(picture: impl Into<DynamicImage>, profile: Vec<u8>) -> Vec<u8> {
    let mut file = Vec::new();
    with_profile(JpegEncoder::new_with_quality(&mut file, 100), picture, profile);
    file
}

#[track_caller]
fn expect_colour(file: &[u8], want: Rgba8) {
    let got = decode_image("file", file).unwrap()[(3, 3)].0;
    assert!(distance(got, want) <= 2, "{got:?} is not {want:?}");
}

/// Frame `n` is 4x1 with only pixel `n` red.
fn dot(frame: usize) -> RgbaImage {
    image((4, 1), |x, _| if x as usize == frame { RED } else { CLEAR })
}

fn gif_of(delays: &[u32]) -> Vec<u8> {
    let mut file = Vec::new();
    let frames = delays.iter().enumerate().map(|(frame, &delay)| {
        ashfx::image::Frame::from_parts(dot(frame), 0, 0, Delay::from_numer_denom_ms(delay, 1))
    });
    GifEncoder::new(&mut file).encode_frames(frames).unwrap();
    file
}

fn apng_of(delays: &[u32]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 4, 1);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_animated(delays.len() as u32, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for (frame, &delay) in delays.iter().enumerate() {
        writer.set_frame_delay(delay as u16, 1000).unwrap();
        writer.write_image_data(&dot(frame)).unwrap();
    }
    writer.finish().unwrap();
    file
}

/// As libwebp writes it: frames cropped to what is opaque, and no word of alpha. They stand two pixels apart.
fn webp_of(delays: &[u32]) -> Vec<u8> {
    let chunk = |tag: &[u8], data: &[u8]| {
        [tag, &(data.len() as u32).to_le_bytes(), data, &[0][..data.len() % 2]].concat()
    };
    let pixel = &encoded(RgbImage::from_pixel(1, 1, [255, 0, 0].into()), ImageFormat::WebP)[12..];
    let mut chunks = [chunk(b"VP8X", &[2, 0, 0, 0, 7, 0, 0, 0, 0, 0]), chunk(b"ANIM", &[0; 6])].concat();
    for (frame, &delay) in (0..).zip(delays) {
        let header = [frame, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, delay as u8, 0, 0, 3];
        chunks.extend(chunk(b"ANMF", &[&header, pixel].concat()));
    }
    chunk(b"RIFF", &[b"WEBP", &chunks[..]].concat())
}

#[test]
fn each_format_loads_whatever_its_name_and_whatever_follows_it() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("picture.dat");
    for format in LOSSLESS {
        let file = encoded(pattern(), format);
        assert!(decode_image("file", &file).unwrap() == pattern(), "{format:?}");
        assert!(decode_frames("file", &file).unwrap() == [(pattern(), Duration::from_millis(100))]);
        std::fs::write(&path, [&file[..], b"\0\xFF\xD8 a note from the camera"].concat()).unwrap();
        let sprite = rig.load_sprite_with(&path, SpriteOptions::exact()).unwrap();
        assert_eq!(rig.read(sprite).at(4, 2), [92, 62, 8, 255], "{format:?}");
    }
    let jpeg = encoded(RgbImage::from_pixel(8, 8, [200, 100, 50].into()), ImageFormat::Jpeg);
    expect_colour(&[&jpeg[..], &jpeg[..40]].concat(), [200, 100, 50, 255]);
}

#[test]
fn a_file_that_is_cut_short_anywhere_never_gives_another_picture() {
    let photo = DynamicImage::from(pattern()).into_rgb8();
    let mut files = LOSSLESS.map(|format| encoded(pattern(), format)).to_vec();
    files.extend([encoded(photo, ImageFormat::Jpeg), gif_of(&[20; 3]), webp_of(&[20; 3]), apng_of(&[20; 3])]);
    for file in files {
        let whole = decode_frames("file", &file).unwrap();
        for length in 0..file.len() {
            match decode_frames("cut", &file[..length]) {
                // A PNG can lose its last checksum, and nothing else.
                Ok(frames) => assert!(frames == whole && file.len() - length <= 4, "{length} of {file:?}"),
                Err(error) => assert!(matches!(error, Error::Image { .. }), "{error}"),
            }
        }
    }
    expect_error(decode_image("a.gif", gif_of(&[20; 3]).split_last().unwrap().1), &["a.gif"]);
    let noise = RgbImage::from_fn(64, 64, |x, y| [(x * y * 7) as u8; 3].into());
    expect_error(decode_image("a.jpg", &encoded(noise, ImageFormat::Jpeg)[..1500]), &["a.jpg", "cut short"]);
}

#[test]
fn a_jpegs_profile_is_applied_and_a_pngs_is_not() {
    let (orange, p3) = (RgbImage::from_pixel(8, 8, [200, 100, 50].into()), ColorProfile::new_display_p3());
    // In linear light, sRGB's red is 1.2249 R - 0.2249 G, and so on.
    expect_colour(&jpeg_with_profile(orange.clone(), p3.encode().unwrap()), [215, 93, 31, 255]);
    let mut png = Vec::new();
    with_profile(PngEncoder::new(&mut png), orange.clone(), p3.encode().unwrap());
    assert_eq!(decode_image("file", &png).unwrap()[(3, 3)].0, [200, 100, 50, 255]);

    let linear_grey = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let grey = GrayImage::from_pixel(8, 8, [128].into());
    expect_colour(&jpeg_with_profile(grey, linear_grey.clone()), [188, 188, 188, 255]);
    for unsuitable in [linear_grey, b"no profile".to_vec()] {
        expect_colour(&jpeg_with_profile(orange.clone(), unsuitable), [200, 100, 50, 255]);
    }
}

/// A progressive 8x8 JPEG of cyan ink alone, in a scan for each ink, with these segments first.
fn cyan_jpeg(segments: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let segment =
        |marker: u8, data: &[u8]| [&[0xFF, marker], &(data.len() as u16 + 2).to_be_bytes(), data].concat();
    let mut file = vec![0xFF, 0xD8];
    file.extend(segments.iter().flat_map(|(marker, data)| segment(*marker, data)));
    file.extend(segment(0xEE, b"Adobe\0\x64\0\0\0\0\0"));
    file.extend(segment(0xDB, &[&[0][..], &[8; 64]].concat()));
    file.extend(segment(0xC2, &[8, 0, 8, 0, 8, 4, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0, 4, 0x11, 0]));
    // One code, 0, for a difference of seven bits. So a byte is a block: 0 for -127, and 127 for 127.
    file.extend(segment(0xC4, &[&[0, 1][..], &[0; 15], &[7]].concat()));
    for (ink, block) in (1..).zip([0, 127, 127, 127]) {
        file.extend(segment(0xDA, &[1, ink, 0, 0, 0, 0]));
        file.push(block);
    }
    [file, vec![0xFF, 0xD9]].concat()
}

#[test]
fn inks_are_seen_through_their_profile() {
    let file = cyan_jpeg(&[]);
    expect_colour(&file, [1, 255, 255, 255]);
    assert!((0..file.len()).all(|length| decode_image("cut", &file[..length]).is_err()));

    // A press whose cyan prints a grey of lightness 50. Its table has the 16 corners of the four inks.
    let ramp: Vec<u8> = (0..=255).collect();
    let corners = (0..16).flat_map(|corner| [if corner < 8 { 255 } else { 128 }, 128, 128]).collect();
    let identity = [1u32, 0, 0, 0, 1, 0, 0, 0, 1].map(|number| (number << 16).to_be_bytes()).concat();
    let table =
        [b"mft1\0\0\0\0\x04\x03\x02\0".to_vec(), identity, ramp.repeat(4), corners, ramp.repeat(3)].concat();
    let mut profile = ColorProfile::new_srgb().encode().unwrap()[..128].to_vec();
    profile[..4].copy_from_slice(&(144 + table.len() as u32).to_be_bytes());
    profile[8..24].copy_from_slice(b"\x02\x10\0\0prtrCMYKLab ");
    profile.extend(
        [1u32.to_be_bytes(), *b"A2B0", 144u32.to_be_bytes(), (table.len() as u32).to_be_bytes()].concat(),
    );
    let segment = [&b"ICC_PROFILE\0\x01\x01"[..], &profile, &table].concat();
    expect_colour(&cyan_jpeg(&[(0xE2, segment)]), [120, 120, 120, 255]);
}

#[test]
fn a_photograph_is_turned_upright() {
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 100);
    // One entry: the orientation is 6, a quarter turn clockwise.
    encoder
        .set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".to_vec())
        .unwrap();
    GrayImage::from_fn(16, 8, |x, _| [if x < 8 { 255 } else { 0 }].into())
        .write_with_encoder(encoder)
        .unwrap();
    assert!(decode_image("file", &file).unwrap() == image((8, 16), |_, y| if y < 8 { WHITE } else { BLACK }));
}

#[test]
fn an_animation_plays_each_frame_for_its_own_delay() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let (path, delays) = (folder.path().join("walk"), [50, 0, 200]);
    for (file, step) in [(gif_of(&delays), 1), (apng_of(&delays), 1), (webp_of(&delays), 2)] {
        std::fs::write(&path, file).unwrap();
        let walk = rig.load_animation(&path, SpriteOptions::default()).unwrap();
        assert_eq!(walk.delays, [50, 100, 200].map(Duration::from_millis));
        for (seconds, frame) in
            [(0.0, 0), (0.049, 0), (0.05, 1), (0.15, 2), (0.35, 0), (35.06, 1), (-0.01, 2)]
        {
            let picture = rig.paint((8, 1), |canvas| canvas.draw(walk.frame_at(seconds).at([0.0, 0.0])));
            picture.expect_all(|x, _| if x == frame * step { RED } else { CLEAR });
        }
        assert_eq!(load_image(&path).unwrap().as_raw()[..8], *[RED, CLEAR].as_flattened());
    }
    assert_eq!(TimedAnimation::default().frame_at(f32::NAN), Sprite::default());
}

#[test]
fn what_is_too_large_is_refused_before_it_is_decoded() {
    let resized = |mut file: Vec<u8>, at: usize, size: &[u8]| {
        file[at..][..size.len()].copy_from_slice(size);
        file
    };
    // 0x5000 is 20,480, and 0x3000 is 12,288.
    for (format, at, size) in [
        (ImageFormat::Gif, 6, &[0, 0x50][..]),
        (ImageFormat::Bmp, 18, &[0, 0x50]),
        (ImageFormat::Tga, 12, &[0, 0x50]),
        (ImageFormat::Qoi, 6, &[0x50, 0]),
    ] {
        expect_error(
            decode_image("wide", &resized(encoded(pattern(), format), at, size)),
            &["20480x9", "16384"],
        );
    }
    let gif = resized(gif_of(&[20; 3]), 6, &[0, 0x30, 0, 0x30]);
    let webp = resized(webp_of(&[20; 3]), 24, &[0xFF, 0x2F, 0, 0xFF, 0x2F, 0]);
    for file in [gif, webp] {
        expect_error(decode_frames("long", &file), &["long", "3 frames of 12288x12288", "1 GiB"]);
    }
}
