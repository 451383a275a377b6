//! The buffers that carry one recording's data to the GPU.

use std::ops::Range;
use std::ptr::NonNull;

use ash::vk::{self, BufferUsageFlags as Usage, DescriptorType as Type};
use gpu_allocator::MemoryLocation::{self, CpuToGpu, GpuOnly, GpuToCpu};

use crate::gpu::device::{Buffer, Device, Owned};
use crate::gpu::resources::{DEFAULT_ATTRIBUTES, PendingWork, Resources, new_sets, write_to};
use crate::list::CommandList;
use crate::shader::abi::{self, Instance, Slot};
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
#[derive(Default)]
pub(super) struct Stream {
    pub set: vk::DescriptorSet,
    pub offsets: StreamOffsets,
    /// Written straight into device memory where the CPU can reach that.
    pub data: GrowableBuffer,
    /// Where the CPU cannot, a copy in device memory of the heap and the uniform blocks, since every pixel reads those.
    mirror: GrowableBuffer,
    /// One for each run of the uploads: a single one, unless they exceed the largest buffer.
    staging: Vec<GrowableBuffer>,
    runs: Vec<Range<usize>>,
    /// Holds `set`, as long as that points at the current buffers.
    pool: Option<Owned<vk::DescriptorPool>>,
}

impl Stream {
    /// Copies everything in, and says how many bytes that was besides the uploads. The GPU must be
    /// done with this stream.
    pub fn fill(
        &mut self,
        resources: &Resources,
        list: &CommandList,
        uniform_blocks: &[Slot],
        uploads: &PendingWork,
    ) -> Result<usize> {
        let device = &resources.device;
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
        let pool = self.pool.take();
        let draw_usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER;
        let usage = shader_usage | draw_usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let new_data = self.data.fit(device, needed, "frame data", usage, CpuToGpu)?;
        let direct = self.data.buffer.as_ref().is_some_and(Buffer::is_device_local);
        let mirrored = if direct { 0 } else { read_by_shaders };
        let usage = shader_usage | Usage::TRANSFER_DST;
        let new_mirror = self.mirror.fit(device, mirrored, "frame data mirror", usage, GpuOnly)?;
        if direct {
            self.mirror = GrowableBuffer::default();
        }
        let unchanged = pool.filter(|_| !new_data && !new_mirror);
        self.pool = Some(unchanged.map_or_else(|| self.allocate_set(resources), Ok)?);
        self.stage(device, uploads)?;
        starts.into_iter().zip(parts).for_each(|(start, part)| self.data.write(start, part));
        Ok(parts.iter().map(|part| part.len()).sum())
    }

    fn stage(&mut self, device: &Device, uploads: &PendingWork) -> Result<()> {
        uploads.runs(device.max_bytes(), &mut self.runs);
        self.staging.resize_with(self.runs.len(), GrowableBuffer::default);
        for (buffer, run) in self.staging.iter_mut().zip(&self.runs) {
            // Cached host memory: the CPU writes it fastest, and it spares the small window into device memory.
            buffer.fit(device, run.len(), "uploads", Usage::TRANSFER_SRC, GpuToCpu)?;
            buffer.write(0, &uploads.bytes()[run.clone()]);
        }
        Ok(())
    }

    /// Makes a new set for the current buffers, and gives its pool.
    fn allocate_set(&mut self, resources: &Resources) -> Result<Owned<vk::DescriptorPool>> {
        let (device, layout) = (&resources.device, *resources.descriptors.data_set);
        let sizes = [(Type::STORAGE_BUFFER, 1), (Type::UNIFORM_BUFFER_DYNAMIC, 1)];
        let (pool, sets) = new_sets(device, layout, 1, &sizes, Default::default())?;
        self.set = sets[0];
        let source = if self.mirror.size() > 0 { &self.mirror } else { &self.data };
        let info =
            |range: usize| [vk::DescriptorBufferInfo::default().buffer(source.handle()).range(range as u64)];
        let heap = info(source.size().min(device.limits().max_storage_buffer_range as usize));
        let uniform_blocks = info(UNIFORM_BLOCK_BYTES);
        let writes = [
            write_to(self.set, abi::HEAP_BINDING, Type::STORAGE_BUFFER).buffer_info(&heap),
            write_to(self.set, abi::BLOCK_BINDING, Type::UNIFORM_BUFFER_DYNAMIC).buffer_info(&uniform_blocks),
        ];
        // SAFETY: the set is new, and both ranges are within the buffer.
        unsafe { device.raw().update_descriptor_sets(&writes, &[]) };
        Ok(pool)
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

/// The mapped buffer that long batches are written to while they are being drawn. Each list's buffer leaves with
/// its recording, in exchange for that of a finished one.
#[derive(Default)]
pub(crate) struct MappedInstances {
    pub buffer: GrowableBuffer,
    /// The most instances that recent lists have wanted. It fades slowly, so that small submissions
    /// between large ones do not shrink it.
    peak: usize,
    /// Whether the buffer has been sized for the list that is being drawn.
    fitted: bool,
    room: Room,
}

/// The instances that fit the current buffer, worked out once, since a caller in C asks for each sprite.
struct Room(NonNull<[Instance]>);

// SAFETY: it is only a view of the buffer beside it, which is both.
unsafe impl Send for Room {}
// SAFETY: as above.
unsafe impl Sync for Room {}

impl Default for Room {
    fn default() -> Self {
        Self(NonNull::from_mut(&mut []))
    }
}

impl MappedInstances {
    /// The room for the list that is being drawn.
    pub fn instances(&mut self, device: &Device) -> &mut [Instance] {
        if !std::mem::replace(&mut self.fitted, true) {
            let bytes = (self.peak * size_of::<Instance>()).min(device.max_bytes());
            // Without the buffer, instances stay in the list and are copied like any others.
            let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::STORAGE_BUFFER;
            let _ = self.buffer.fit(device, bytes, "long batches", usage, CpuToGpu);
            let bytes = self.buffer.bytes();
            let whole = if self.peak == 0 { 0 } else { bytes.len() - bytes.len() % size_of::<Instance>() };
            self.room = Room(bytemuck::try_cast_slice_mut(&mut bytes[..whole]).unwrap_or_default().into());
        }
        self.instances_again()
    }

    #[inline(always)]
    pub fn instances_again(&mut self) -> &mut [Instance] {
        // SAFETY: the room is emptied whenever the buffer leaves, and nothing else reaches that buffer's bytes.
        unsafe { self.room.0.as_mut() }
    }

    /// Trades the buffer that `list` has filled for an idle one.
    pub fn exchange(&mut self, list: &CommandList, idle: &mut GrowableBuffer) {
        std::mem::swap(&mut self.buffer, idle);
        self.peak = list.spill_wanted().map_or(0, |wanted| wanted.max(self.peak - self.peak.div_ceil(64)));
        (self.fitted, self.room) = (false, Room::default());
    }
}

/// A buffer that is refilled for each recording. It grows at once, and shrinks only after long being mostly empty.
#[derive(Default)]
pub(crate) struct GrowableBuffer {
    buffer: Option<Buffer>,
    /// For how many uses in a row it has been mostly empty.
    idle_uses: u32,
}

impl GrowableBuffer {
    const MIN_BYTES: usize = 256 << 10;
    const PATIENCE: u32 = 120;

    /// Makes it hold `needed` bytes, and says whether that took a new buffer.
    pub(super) fn fit(
        &mut self,
        device: &Device,
        needed: usize,
        name: &str,
        usage: Usage,
        location: MemoryLocation,
    ) -> Result<bool> {
        let wanted =
            if needed == 0 { 0 } else { (needed + needed / 4).max(Self::MIN_BYTES).min(device.max_bytes()) };
        self.idle_uses = if self.size() > 4 * wanted { self.idle_uses + 1 } else { 0 };
        if self.size() >= needed && self.idle_uses < Self::PATIENCE {
            return Ok(false);
        }
        (self.buffer, self.idle_uses) = (None, 0);
        if wanted > 0 {
            self.buffer = Some(Buffer::new(device, name, wanted.max(needed), usage, location)?);
        }
        Ok(true)
    }

    pub fn size(&self) -> usize {
        self.buffer.as_ref().map_or(0, Buffer::size)
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.as_ref().map_or(vk::Buffer::null(), Buffer::handle)
    }

    fn bytes(&mut self) -> &mut [u8] {
        self.buffer.as_mut().map(Buffer::bytes).unwrap_or_default()
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes()[offset..][..bytes.len()].copy_from_slice(bytes);
    }
}
