//! Paces, times and reads back the frames of any wgpu peer.

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Context, Result};
use image::RgbaImage;
use wgpu::BufferUsages;

use super::gpu::Gpu;
use crate::common::scene::{HEIGHT, Scene, WIDTH};
use crate::common::timing::{FRAMES_IN_FLIGHT, Outcome, Renderer, TimestampRing, timed};

/// The part of a frame that differs between the peers.
pub trait Work {
    /// Returns the number of draws and dispatches.
    fn encode(&self, encoder: &mut wgpu::CommandEncoder, scene: &Scene, stamps: Stamps) -> Result<u32>;

    fn target(&self) -> &wgpu::TextureView;
}

/// The queries for the start of a frame's first pass and the end of its last. wgpu's own uploads come
/// before that, so they show in the frame time but not in the GPU time.
#[derive(Clone, Copy)]
pub struct Stamps<'a> {
    query_set: &'a wgpu::QuerySet,
    start: u32,
}

impl<'a> Stamps<'a> {
    pub fn for_render_pass(self, index: usize, passes: usize) -> Option<wgpu::RenderPassTimestampWrites<'a>> {
        let (is_first, is_last) = (index == 0, index + 1 == passes);
        (is_first || is_last).then_some(wgpu::RenderPassTimestampWrites {
            query_set: self.query_set,
            beginning_of_pass_write_index: is_first.then_some(self.start),
            end_of_pass_write_index: is_last.then_some(self.start + 1),
        })
    }

    pub fn for_compute_pass(self) -> wgpu::ComputePassTimestampWrites<'a> {
        wgpu::ComputePassTimestampWrites {
            query_set: self.query_set,
            beginning_of_pass_write_index: Some(self.start),
            end_of_pass_write_index: Some(self.start + 1),
        }
    }
}

pub struct Frames<W> {
    gpu: Gpu,
    work: W,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    query_set: wgpu::QuerySet,
    timestamps: TimestampRing,
    draws: u32,
}

impl<W> Frames<W> {
    pub fn new(gpu: &Gpu, work: W) -> Self {
        let queries = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: TimestampRing::QUERIES,
        };
        Self {
            gpu: gpu.clone(),
            work,
            in_flight: VecDeque::new(),
            query_set: gpu.device.create_query_set(&queries),
            timestamps: TimestampRing::default(),
            draws: 0,
        }
    }

    /// The `size` bytes that `copy` puts in a buffer, once all frames are done.
    fn read(
        &self,
        size: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u8>> {
        let buffer = self.gpu.buffer(size, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        self.gpu.queue.submit([encoder.finish()]);
        // A failure to map shows when the range is asked for.
        buffer.map_async(wgpu::MapMode::Read, .., |_| {});
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}

impl<W: Work> Renderer for Frames<W> {
    fn draw_frame(&mut self, scene: &Scene) -> Result<Duration> {
        let mut waited = Duration::ZERO;
        if self.in_flight.len() == FRAMES_IN_FLIGHT {
            let oldest = wgpu::PollType::Wait { submission_index: self.in_flight.pop_front(), timeout: None };
            (_, waited) = timed(|| self.gpu.device.poll(oldest))?;
        }
        let stamps = Stamps { query_set: &self.query_set, start: self.timestamps.advance() };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.draws = self.work.encode(&mut encoder, scene, stamps)?;
        self.in_flight
            .push_back(self.gpu.queue.submit([encoder.finish()]).context("wgpu refused the frame")?);
        Ok(waited)
    }

    fn finish(&mut self) -> Result<Outcome> {
        let pixels = self.read((WIDTH * HEIGHT * 4) as usize, |encoder, buffer| {
            let target = self.work.target().texture();
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(WIDTH * 4), ..Default::default() };
            let destination = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        })?;
        let queries = self.timestamps.written();
        let size = queries as usize * size_of::<u64>();
        let ticks = self.read(size, |encoder, buffer| {
            let resolved = self.gpu.buffer(size, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
            encoder.resolve_query_set(&self.query_set, 0..queries, &resolved, 0);
            encoder.copy_buffer_to_buffer(&resolved, 0, buffer, 0, None);
        })?;
        let ticks: Vec<_> = ticks.as_chunks().0.iter().map(|&bytes| u64::from_ne_bytes(bytes)).collect();
        Ok(Outcome {
            device: self.gpu.name.clone(),
            picture: RgbaImage::from_raw(WIDTH, HEIGHT, pixels).context("the picture is cut short")?,
            gpu_ms: TimestampRing::milliseconds(&ticks, self.gpu.queue.get_timestamp_period()),
            draws: Some(self.draws),
        })
    }
}
