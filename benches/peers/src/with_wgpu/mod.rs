//! The peers built on wgpu, over Vulkan.

mod frames;
mod gpu;
mod post;
mod sprites;

use anyhow::Result;

use crate::common::run::Contender;
use crate::common::scene::Kind::{self, Crowd, Effects, Pages, Post, Room, Smoke, Sparse, Swarm, Switches};
use frames::Frames;
use gpu::Gpu;
use post::{ComputeChain, RasterChain};
use sprites::{Batching, Sprites};

pub fn contenders() -> Result<Vec<Contender>> {
    let gpu = Gpu::new()?;
    let sprites = |name, scenes: &'static [Kind], label, batching| {
        let gpu = gpu.clone();
        Contender::new(name, scenes)
            .setup(label, move |scene| Ok(Frames::new(&gpu, Sprites::new(&gpu, scene, batching))))
    };
    let raster = |name, label, chain: fn(&Gpu, &_) -> RasterChain| {
        let gpu = gpu.clone();
        Contender::new(name, &[Post]).setup(label, move |scene| Ok(Frames::new(&gpu, chain(&gpu, scene))))
    };
    Ok(vec![
        sprites(
            "wgpu",
            &[Swarm, Pages, Effects, Switches],
            "a draw for each change",
            Batching::DrawPerChange,
        ),
        sprites("wgpu-tuned", &[Swarm, Pages, Effects, Sparse, Smoke], "batched by hand", Batching::OneDraw),
        sprites("wgpu-tuned", &[Crowd, Room], "batched by hand", Batching::OneDraw).setup("front to back", {
            let gpu = gpu.clone();
            move |scene| Ok(Frames::new(&gpu, Sprites::new(&gpu, scene, Batching::FrontToBack)))
        }),
        raster("wgpu", "a pass for each effect", RasterChain::separate),
        raster("wgpu-tuned", "merged by hand", RasterChain::merged),
        Contender::new("wgpu-compute", &[Post])
            .setup("merged by hand", move |scene| Ok(Frames::new(&gpu, ComputeChain::new(&gpu, scene)))),
    ])
}
