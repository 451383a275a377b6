//! The optional features of a host's device.

use ash::vk::{
    DeviceCreateInfo as VkDeviceCreateInfo, Instance as VkInstance, PhysicalDevice as VkPhysicalDevice,
};

use super::prelude::*;
use crate::{FeatureStorage, Features};

/// cbindgen:ignore
#[expect(non_camel_case_types, reason = "the header must use Vulkan's name")]
pub type PFN_vkGetInstanceProcAddr = Option<vk::PFN_vkGetInstanceProcAddr>;

/// `ASHFX_FEATURE_` bits. All are optional: with none, any Vulkan 1.1 device will do.
pub type AshfxFeatures = u32;

/// Lets one draw call use many textures.
pub const ASHFX_FEATURE_DESCRIPTOR_INDEXING: AshfxFeatures = 1;
/// Lets post passes run as compute: `shaderStorageImageWriteWithoutFormat`.
pub const ASHFX_FEATURE_STORAGE_WITHOUT_FORMAT: AshfxFeatures = 2;
/// `samplerAnisotropy`
pub const ASHFX_FEATURE_ANISOTROPY: AshfxFeatures = 4;
/// For any blend mode where a shader writes only some of several targets: `independentBlend`.
pub const ASHFX_FEATURE_INDEPENDENT_BLEND: AshfxFeatures = 8;
/// For a `gl_PointSize` above 1: `largePoints`.
pub const ASHFX_FEATURE_LARGE_POINTS: AshfxFeatures = 16;
/// For drawing inside a host's pass of that kind: `dynamicRendering`.
pub const ASHFX_FEATURE_DYNAMIC_RENDERING: AshfxFeatures = 32;
/// A lack, which only a portability device can have: `triangleFans` is off.
pub const ASHFX_FEATURE_NO_TRIANGLE_FANS: AshfxFeatures = 64;
/// Keeps BC1 to BC7 textures compressed, which are otherwise decoded: `textureCompressionBC`.
pub const ASHFX_FEATURE_COMPRESSION_BC: AshfxFeatures = 128;
/// For ETC2 and EAC textures: `textureCompressionETC2`.
pub const ASHFX_FEATURE_COMPRESSION_ETC2: AshfxFeatures = 256;
/// For ASTC textures: `textureCompressionASTC_LDR`.
pub const ASHFX_FEATURE_COMPRESSION_ASTC: AshfxFeatures = 512;
/// Lets sprites under more blend modes share a draw call: `dualSrcBlend`.
pub const ASHFX_FEATURE_DUAL_SOURCE_BLEND: AshfxFeatures = 1024;
/// Lets what was compiled ahead for a shader serve every blend mode and target: `graphicsPipelineLibrary`, which a host
/// enables itself, with its two extensions.
pub const ASHFX_FEATURE_PIPELINE_LIBRARIES: AshfxFeatures = 2048;

/// Each field is the opposite of what `Features::none` has if its bit is set.
fn fields(features: &mut Features) -> impl Iterator<Item = (AshfxFeatures, &mut bool)> {
    [
        (ASHFX_FEATURE_DESCRIPTOR_INDEXING, &mut features.descriptor_indexing),
        (ASHFX_FEATURE_STORAGE_WITHOUT_FORMAT, &mut features.storage_without_format),
        (ASHFX_FEATURE_ANISOTROPY, &mut features.anisotropy),
        (ASHFX_FEATURE_INDEPENDENT_BLEND, &mut features.independent_blend),
        (ASHFX_FEATURE_LARGE_POINTS, &mut features.large_points),
        (ASHFX_FEATURE_DYNAMIC_RENDERING, &mut features.dynamic_rendering),
        (ASHFX_FEATURE_NO_TRIANGLE_FANS, &mut features.triangle_fans),
        (ASHFX_FEATURE_COMPRESSION_BC, &mut features.texture_compression_bc),
        (ASHFX_FEATURE_COMPRESSION_ETC2, &mut features.texture_compression_etc2),
        (ASHFX_FEATURE_COMPRESSION_ASTC, &mut features.texture_compression_astc),
        (ASHFX_FEATURE_DUAL_SOURCE_BLEND, &mut features.dual_source_blend),
        (ASHFX_FEATURE_PIPELINE_LIBRARIES, &mut features.pipeline_libraries),
    ]
    .into_iter()
}

fn to_bits(mut features: Features) -> AshfxFeatures {
    let mut none = Features::none(features.api_version);
    fields(&mut features)
        .zip(fields(&mut none))
        .filter(|(own, none)| own != none)
        .map(|((bit, _), _)| bit)
        .sum()
}

pub(super) fn from_bits(bits: AshfxFeatures, api_version: u32) -> Result<Features> {
    let mut features = Features::none(version_or_default(api_version));
    fields(&mut features).for_each(|(bit, field)| *field ^= bits & bit != 0);
    match bits ^ to_bits(features) {
        0 => Ok(features),
        unknown => Err(invalid(format_args!("{unknown:#x} is no AshfxFeatures"))),
    }
}

fn version_or_default(api_version: u32) -> u32 {
    given(api_version).unwrap_or(vk::API_VERSION_1_1)
}

/// # Safety
/// The instance is alive, and the function is its loader's.
pub(super) unsafe fn load_instance(
    loader: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
) -> Result<ash::Instance> {
    let get_instance_proc_addr = loader.ok_or_else(|| null("get_instance_proc_addr"))?;
    let instance = real(instance, "instance")?;
    // A call of a function that ash could not find would end the process.
    for name in [c"vkGetDeviceProcAddr", c"vkGetPhysicalDeviceProperties2"] {
        // SAFETY: the caller's promise.
        if unsafe { get_instance_proc_addr(instance, name.as_ptr()) }.is_none() {
            return Err(Error::Unsupported(format!("{name:?}; is the instance of Vulkan 1.1 or later?")));
        }
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { ash::Instance::load(&ash::StaticFn { get_instance_proc_addr }, instance) })
}

/// Says what ashfx can use of a physical device, for `ashfx_add_features`. Here and below, `api_version` is the lesser
/// of the instance's and the device's, and 0 is Vulkan 1.1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_query_features(
    get_instance_proc_addr: PFN_vkGetInstanceProcAddr,
    instance: VkInstance,
    physical_device: VkPhysicalDevice,
    api_version: u32,
    features: *mut AshfxFeatures,
) -> AshfxStatus {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (features, physical) = (out(features, "features")?, real(physical_device, "physical_device")?);
        let instance = load_instance(get_instance_proc_addr, instance)?;
        *features = to_bits(Features::query(&instance, physical, version_or_default(api_version))?);
        Ok(())
    })
}

/// Says what ashfx can use of a device that was created from `info`, whichever structures that has in its chain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_features_enabled_by(
    info: *const VkDeviceCreateInfo,
    api_version: u32,
    features: *mut AshfxFeatures,
) -> AshfxStatus {
    // SAFETY: the contract.
    guard(|| unsafe {
        let (features, info) = (out(features, "features")?, info.as_ref().ok_or_else(|| null("info"))?);
        *features = to_bits(Features::enabled_by(info, version_or_default(api_version)));
        Ok(())
    })
}

/// What `ashfx_add_features` adds to a `VkDeviceCreateInfo`.
pub struct AshfxFeatureStorage(FeatureStorage);

/// Changes `info` so that it enables these features and their extensions too. A feature is switched on in your own
/// structure if the chain has one for it, so those must be writable. All else goes into a new `storage`, which you
/// destroy once the device has been created.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ashfx_add_features(
    info: *mut VkDeviceCreateInfo,
    api_version: u32,
    features: AshfxFeatures,
    storage: *mut *mut AshfxFeatureStorage,
) -> AshfxStatus {
    // SAFETY: the contract. The storage is on the heap before anything points into it.
    guard(|| unsafe {
        let (storage, info) = (out(storage, "storage")?, info.as_mut().ok_or_else(|| null("info"))?);
        let features = from_bits(features, api_version)?;
        *storage = Box::into_raw(Box::new(AshfxFeatureStorage(FeatureStorage::default())));
        *info = features.add_to(*info, &mut (**storage).0);
        Ok(())
    })
}

/// NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn ashfx_destroy_feature_storage(storage: Option<Box<AshfxFeatureStorage>>) -> AshfxStatus {
    destroy(storage)
}
