//! The driver's compiled pipelines, kept on disk between runs.
//!
//! Drivers trust this data, and some crash on a damaged copy. So the file is a magic word, the identity
//! of the device and driver, a checksum and the data, and the first three are checked here.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};
use std::time::Duration;

use ash::vk;

use crate::gpu::device::{Called, Device, Owned};
use crate::{Error, Result, disk};

const MAGIC: &[u8] = b"\x89ASHFX pipelines 1\r\n";
/// Drivers never forget a pipeline, so a cache that outgrows this starts again.
const MAX_BYTES: usize = 256 << 20;
/// The files of other devices go once they have been unused for this long, or total more than this.
const MAX_IDLE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_FOLDER_BYTES: u64 = 2 * MAX_BYTES as u64;
const EXTENSION: &str = "pipelines";

pub(crate) struct DriverCache {
    device: Device,
    /// Any number of threads may make pipelines with it, but none while another cache is merged into it.
    handle: RwLock<Owned<vk::PipelineCache>>,
    file: Option<Mutex<CacheFile>>,
    /// Whether a pipeline has been made since the file was read or written.
    changed: AtomicBool,
}

struct CacheFile {
    path: PathBuf,
    header: Vec<u8>,
    /// Of the data that was last read or written.
    checksum: Option<blake3::Hash>,
}

impl DriverCache {
    /// A file that is missing, damaged or another driver's counts as empty.
    pub fn new(device: &Device, folder: Option<&Path>) -> Result<Self> {
        let mut file = folder.map(|folder| CacheFile::new(device, folder));
        let data = file.as_mut().and_then(CacheFile::read_if_changed).unwrap_or_default();
        let (handle, file) = (RwLock::new(create(device, &data)?), file.map(Mutex::new));
        Ok(Self { device: device.clone(), handle, file, changed: AtomicBool::new(false) })
    }

    /// A driver's cache never forgets. So pipelines that come in `endless` variety go there only if it has a file, and so
    /// saves the next run some time.
    pub fn lend<T>(&self, endless: bool, create: impl FnOnce(vk::PipelineCache) -> T) -> T {
        let handle = self.handle.read().unwrap_or_else(PoisonError::into_inner);
        let made = create(if endless && self.file.is_none() { vk::PipelineCache::null() } else { **handle });
        self.changed.store(true, Ordering::Release);
        made
    }

    pub fn save(&self) -> Result<()> {
        let Some(file) = self.file.as_ref().filter(|_| self.changed.swap(false, Ordering::Acquire)) else {
            return Ok(());
        };
        let saved = self.save_in(&mut file.lock().unwrap_or_else(PoisonError::into_inner));
        saved.inspect_err(|_| self.changed.store(true, Ordering::Release))
    }

    fn save_in(&self, file: &mut CacheFile) -> Result<()> {
        let raw = self.device.raw();
        // What another renderer or process has saved meanwhile is kept too.
        if let Some(data) = file.read_if_changed() {
            let theirs = create(&self.device, &data)?;
            let ours = self.handle.write().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: both are of this device, and the lock keeps other threads from ours.
            unsafe { raw.merge_pipeline_caches(**ours, &[*theirs]) }.called("vkMergePipelineCaches")?;
        }
        let ours = **self.handle.read().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the cache is of this device. If it grows between ash's two calls, ash asks again.
        let data = unsafe { raw.get_pipeline_cache_data(ours) }.called("vkGetPipelineCacheData")?;
        file.write(if data.len() <= MAX_BYTES { &data } else { &[] })?;
        disk::mark_used(&file.path);
        disk::evict(file.path.parent().unwrap_or(&file.path), MAX_FOLDER_BYTES, MAX_IDLE, is_cache_file);
        Ok(())
    }
}

impl Drop for DriverCache {
    fn drop(&mut self) {
        // Failing to save costs the next start some time, and nothing else.
        self.save().unwrap_or_else(|error| log::warn!("pipelines are not cached: {error}"));
    }
}

fn create(device: &Device, data: &[u8]) -> Result<Owned<vk::PipelineCache>> {
    let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
    // SAFETY: the data is empty, or exactly what this driver once gave for this device.
    device.own("vkCreatePipelineCache", |raw| unsafe { raw.create_pipeline_cache(&info, None) })
}

fn is_cache_file(path: &Path) -> bool {
    let mut magic = [0; MAGIC.len()];
    path.extension().is_some_and(|extension| extension == EXTENSION)
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == MAGIC
}

impl CacheFile {
    fn new(device: &Device, folder: &Path) -> Self {
        let mut ids = vk::PhysicalDeviceIDProperties::default();
        let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        let (host, about) = (&device.0.host, device.properties());
        // SAFETY: the physical device is of this instance, and both have Vulkan 1.1.
        unsafe { host.instance.get_physical_device_properties2(host.physical_device, &mut query) };
        let (vendor_id, device_id) = (about.vendor_id, about.device_id);
        let numbers = [vendor_id, device_id, about.driver_version, usize::BITS].map(u32::to_le_bytes);
        let uuids = [ids.device_uuid, ids.driver_uuid, about.pipeline_cache_uuid];
        Self {
            // Each model of GPU has its own file, and a new driver overwrites the old one's.
            path: folder.join(format!("{vendor_id:04x}-{device_id:04x}.{EXTENSION}")),
            header: [MAGIC, numbers.as_flattened(), uuids.as_flattened()].concat(),
            checksum: None,
        }
    }

    /// The file's data, if it is sound and not what was last seen there.
    fn read_if_changed(&mut self) -> Option<Vec<u8>> {
        let seen = self.checksum.take();
        // Opening a pipe would wait for ever.
        let mut file = File::open(Some(&self.path).filter(|path| path.is_file())?).ok()?;
        let (mut header, mut checksum) = (vec![0; self.header.len()], [0; blake3::OUT_LEN]);
        file.read_exact(&mut header).ok().filter(|()| header == self.header)?;
        file.read_exact(&mut checksum).ok()?;
        let mut data = Vec::new();
        file.take(MAX_BYTES as u64).read_to_end(&mut data).ok()?;
        self.checksum = Some(blake3::hash(&data)).filter(|hash| *hash == checksum);
        self.checksum.filter(|&checksum| Some(checksum) != seen).map(|_| data)
    }

    fn write(&mut self, data: &[u8]) -> Result<()> {
        let checksum = blake3::hash(data);
        if self.checksum != Some(checksum) {
            let bytes = [&self.header, checksum.as_bytes().as_slice(), data].concat();
            disk::replace_file(&self.path, &bytes)
                .map_err(|cause| Error::Io { path: self.path.clone(), cause })?;
            self.checksum = Some(checksum);
        }
        Ok(())
    }
}
