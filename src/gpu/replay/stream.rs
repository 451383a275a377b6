//! The buffers that carry one recording's data to the GPU.

use std::ops::Range;

use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use gpu_allocator::MemoryLocation;

use super::GrowableBuffer;
use crate::gpu::device::{Device, Owned};
use crate::gpu::resources::{
    DEFAULT_ATTRIBUTES, Descriptors, PendingWork, allocate_sets, descriptor_write, new_pool,
};
use crate::list::CommandList;
use crate::shader::abi::{self, Slot};
use crate::{Error, Result};

const UNIFORM_BLOCK_BYTES: usize = abi::BLOCK_SLOTS as usize * size_of::<Slot>();
/// The largest offset alignment that a device may ask of a uniform buffer.
pub(super) const UNIFORM_ALIGNMENT: usize = 256;

/// Where each part starts in the data buffer. The heap is at 0.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StreamOffsets {
    pub uniform_blocks: usize,
    pub instances: usize,
    pub vertices: usize,
    pub default_attributes: usize,
}

/// The list's data and the uniform blocks, end to end in one buffer, and the bytes of the uploads in others.
pub(super) struct Stream {
    set: vk::DescriptorSet,
    offsets: StreamOffsets,
    /// Written straight into device memory where the CPU can reach that.
    data: GrowableBuffer,
    /// Where the CPU cannot, a copy in device memory of the heap and the uniform blocks, since every pixel reads those.
    mirror: GrowableBuffer,
    /// One for each run of the uploads: a single one, unless they exceed the largest buffer.
    staging: Vec<GrowableBuffer>,
    runs: Vec<Range<usize>>,
    /// Whether `set` points at the current buffers.
    described: bool,
    _pool: Owned<vk::DescriptorPool>,
}

impl Stream {
    pub fn new(device: &Device, descriptors: &Descriptors) -> Result<Self> {
        let sizes = [(Type::STORAGE_BUFFER, 1), (Type::UNIFORM_BUFFER_DYNAMIC, 1)];
        let pool = new_pool(device, Default::default(), 1, sizes)?;
        let [set] = allocate_sets(device, &pool, descriptors.data_set())?;
        let (offsets, data, mirror, staging, runs) = Default::default();
        Ok(Self { set, offsets, data, mirror, staging, runs, described: false, _pool: pool })
    }

    /// Copies everything in, and says how many bytes that was besides the uploads. The GPU must be
    /// done with this stream.
    pub fn fill(
        &mut self,
        device: &Device,
        list: &CommandList,
        uniform_blocks: &[Slot],
        uploads: &PendingWork,
    ) -> Result<usize> {
        let parts: [&[u8]; 5] = [
            bytemuck::cast_slice(&list.heap),
            bytemuck::cast_slice(uniform_blocks),
            bytemuck::cast_slice(&list.instances),
            &list.vertices,
            bytemuck::bytes_of(&DEFAULT_ATTRIBUTES),
        ];
        let mut end = 0usize;
        let starts = parts.map(|part| {
            let start = end.next_multiple_of(UNIFORM_ALIGNMENT);
            end = start + part.len();
            start
        });
        let [_, uniform_blocks, instances, vertices, default_attributes] = starts;
        self.offsets = StreamOffsets { uniform_blocks, instances, vertices, default_attributes };

        // A uniform block is bound at its full size, however little of it is used.
        let read_by_shaders = instances + UNIFORM_BLOCK_BYTES;
        let needed = end.max(read_by_shaders);
        if needed > device.max_bytes() {
            return Err(Error::FrameTooLarge("as many bytes as the device's largest buffer (1 GiB or more)"));
        }
        let shader_usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        let described = std::mem::take(&mut self.described);
        let usage = shader_usage | Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::TRANSFER_SRC;
        let new_data = self.data.fit(device, needed, "frame data", usage, MemoryLocation::CpuToGpu)?;
        let direct = self.data.is_device_local();
        let (mirrored, usage) =
            (if direct { 0 } else { read_by_shaders }, shader_usage | Usage::TRANSFER_DST);
        let new_mirror =
            self.mirror.fit(device, mirrored, "frame data mirror", usage, MemoryLocation::GpuOnly)?;
        if direct {
            self.mirror = GrowableBuffer::default();
        }
        if !described || new_data || new_mirror {
            self.describe(device);
        }
        self.described = true;
        self.stage(device, uploads)?;
        starts.into_iter().zip(parts).for_each(|(start, part)| self.data.write(start, part));
        Ok(parts.iter().map(|part| part.len()).sum())
    }

    fn stage(&mut self, device: &Device, uploads: &PendingWork) -> Result<()> {
        uploads.runs(device.max_bytes(), &mut self.runs);
        self.staging.resize_with(self.runs.len(), GrowableBuffer::default);
        for (buffer, run) in self.staging.iter_mut().zip(&self.runs) {
            // Cached host memory: the CPU writes it fastest, and it spares the small window into device memory.
            buffer.fit(device, run.len(), "uploads", Usage::TRANSFER_SRC, MemoryLocation::GpuToCpu)?;
            buffer.write(0, &uploads.bytes()[run.clone()]);
        }
        Ok(())
    }

    fn describe(&self, device: &Device) {
        let source = if self.mirror.size() > 0 { &self.mirror } else { &self.data };
        let info =
            |range: usize| [vk::DescriptorBufferInfo::default().buffer(source.handle()).range(range as u64)];
        let heap = info(source.size().min(device.limits().max_storage_buffer_range as usize));
        let uniform_blocks = info(UNIFORM_BLOCK_BYTES);
        let writes = [
            descriptor_write(self.set, abi::HEAP_BINDING, Type::STORAGE_BUFFER).buffer_info(&heap),
            descriptor_write(self.set, abi::BLOCK_BINDING, Type::UNIFORM_BUFFER_DYNAMIC)
                .buffer_info(&uniform_blocks),
        ];
        // SAFETY: the recording that last used the set has finished, and both ranges are within the buffer.
        unsafe { device.raw().update_descriptor_sets(&writes, &[]) };
    }

    pub fn set(&self) -> vk::DescriptorSet {
        self.set
    }

    pub fn offsets(&self) -> &StreamOffsets {
        &self.offsets
    }

    pub fn data(&self) -> vk::Buffer {
        self.data.handle()
    }

    /// The buffer and offset at which this byte of the uploads is.
    pub fn staged(&self, byte: usize) -> (vk::Buffer, u64) {
        let index = self.runs.partition_point(|run| run.start <= byte) - 1;
        (self.staging[index].handle(), (byte - self.runs[index].start) as u64)
    }

    /// The buffer that the start of the data must be copied to, if any, and how many bytes.
    pub fn mirror(&self) -> Option<(vk::Buffer, u64)> {
        (self.mirror.size() > 0 && self.offsets.instances > 0)
            .then(|| (self.mirror.handle(), self.offsets.instances as u64))
    }

    pub fn bytes(&self) -> u64 {
        [&self.data, &self.mirror].into_iter().chain(&self.staging).map(|buffer| buffer.size() as u64).sum()
    }
}
