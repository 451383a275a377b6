//! Getting pixels to the GPU and back. Times are from the first call until the GPU has finished.

use anyhow::Result;
use ashfx::glam::UVec2;
use ashfx::{Format, PixelRect, SpriteOptions, TextureOptions};
use fastrand::Rng;

use crate::stopwatch::{Stopwatch, ball};

pub fn run(stopwatch: &Stopwatch) -> Result<()> {
    let mut rng = Rng::with_seed(13);
    let images: Vec<_> = (8..72).map(|side| ball(&mut rng, side)).collect();
    for count in stopwatch.counts(10_000) {
        let times = stopwatch.once(
            |_| Ok(Rng::with_seed(17)),
            |renderer, mut rng| {
                for _ in 0..count {
                    renderer.create_sprite(&images[rng.usize(..images.len())], SpriteOptions::default())?;
                }
                Ok(())
            },
        )?;
        stopwatch.report("packing images of 8 to 71 px", count, times);
    }

    for size in [UVec2::new(1920, 1080), UVec2::new(6072, 3415)].map(|size| stopwatch.size(size)) {
        let (pixels, area) = (size.element_product() as usize, PixelRect::of_size(size));
        let mut bytes = vec![0; pixels * Format::Rgba8.bytes_per_pixel()];
        rng.fill(&mut bytes);
        let times = stopwatch.once(
            |_| Ok(()),
            |renderer, ()| {
                Ok(renderer.create_sprite_from_rgba(size, &bytes, SpriteOptions::default()).map(drop)?)
            },
        )?;
        stopwatch.report("one large sprite, in pixels", pixels, times);

        let mut renderer = stopwatch.renderer()?;
        let video = renderer.create_texture(size, &bytes, TextureOptions::default())?;
        let times =
            stopwatch.frames(&mut renderer, |renderer| Ok(renderer.write_texture(video, area, &bytes)?))?;
        stopwatch.report("upload every frame, in pixels", pixels, times);
        let times =
            stopwatch.frames(&mut renderer, |renderer| Ok(renderer.read_pixels(video).map(drop)?))?;
        stopwatch.report("waiting readback, in pixels", pixels, times);

        // What the same bytes cost once they leave the caches. Frames in flight take turns among a few buffers.
        let mut copies = [(); 3].map(|()| bytes.clone());
        let times = stopwatch.frames(&mut renderer, |_| {
            copies.rotate_left(1);
            std::hint::black_box(&mut copies[0]).copy_from_slice(&bytes);
            Ok(())
        })?;
        stopwatch.report("a bare copy, in pixels", pixels, times);
    }
    Ok(())
}
