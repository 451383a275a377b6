//! The Vulkan instance, and its validation messages.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ash::{ext, khr, vk};

use super::Called;
use crate::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Enabled if present, so that any window can be added later.
const OPTIONAL_EXTENSIONS: [&CStr; 9] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::android_surface::NAME,
    ext::metal_surface::NAME,
    khr::portability_enumeration::NAME,
    ext::debug_utils::NAME,
];

/// Turns on Khronos's validation layer, with its synchronisation checks, and receives its warnings and errors.
#[derive(Clone)]
pub struct Validation(Arc<dyn Fn(&str) + Send + Sync>);

impl Validation {
    /// `report` may be called from any thread. A panic in it aborts the process.
    pub fn new(report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self(Arc::new(report))
    }
}

crate::error::debug_showing!(Validation);

pub(crate) struct VulkanInstance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    pub api_version: u32,
    extensions: Vec<&'static CStr>,
    messenger: vk::DebugUtilsMessengerEXT,
    /// Boxed because the messenger points at it.
    validation: Option<Box<Validation>>,
}

impl VulkanInstance {
    pub fn new(loader: Option<ash::Entry>, validation: Option<Validation>) -> Result<Self> {
        // SAFETY: this runs the start-up code of the system's Vulkan loader, as any Vulkan program must.
        let entry = loader.map_or_else(|| unsafe { ash::Entry::load() }, Ok);
        let entry = entry.map_err(|error| Error::NoDriver(error.to_string()))?;
        // SAFETY: neither query has preconditions.
        let (version, offered) = unsafe {
            (entry.try_enumerate_instance_version(), entry.enumerate_instance_extension_properties(None))
        };
        let api_version = version.called("vkEnumerateInstanceVersion")?.unwrap_or(0).min(vk::API_VERSION_1_3);
        if api_version < vk::API_VERSION_1_2 {
            return Err(Error::NoDriver("the loader is older than Vulkan 1.2".into()));
        }
        let offered = offered.called("vkEnumerateInstanceExtensionProperties")?;
        let mut extensions: Vec<&CStr> =
            OPTIONAL_EXTENSIONS.into_iter().filter(|name| lists(&offered, name)).collect();
        if validation.is_some() {
            extensions.push(ext::validation_features::NAME);
        }

        let mut flags = vk::InstanceCreateFlags::empty();
        if extensions.contains(&khr::portability_enumeration::NAME) {
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let application = vk::ApplicationInfo::default().engine_name(c"ashfx").api_version(api_version);
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let mut info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application)
            .enabled_extension_names(&names);
        if validation.is_some() {
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: everything that `info` points at lives until the call returns.
        let raw = match unsafe { entry.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                Err(Error::NoDriver("the loader lists none".into()))
            }
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => Err(Error::Unsupported(
                "validation: the layer is not installed (on Debian: vulkan-validationlayers)".into(),
            )),
            result => result.called("vkCreateInstance"),
        }?;

        let mut instance = Self {
            raw,
            entry,
            api_version,
            extensions,
            messenger: vk::DebugUtilsMessengerEXT::null(),
            validation: validation.map(Box::new),
        };
        instance.listen()?;
        Ok(instance)
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }

    fn listen(&mut self) -> Result<()> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};

        let Some(validation) = self.validation.as_deref().filter(|_| self.has(ext::debug_utils::NAME)) else {
            return Ok(());
        };
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(forward_message))
            .user_data(std::ptr::from_ref(validation).cast_mut().cast());
        let debug = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and the box outlives the messenger.
        let messenger = unsafe { debug.create_debug_utils_messenger(&info, None) };
        self.messenger = messenger.called("vkCreateDebugUtilsMessengerEXT")?;
        Ok(())
    }
}

impl Drop for VulkanInstance {
    fn drop(&mut self) {
        // SAFETY: the device and every surface hold the instance, so they are gone.
        unsafe {
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                ext::debug_utils::Instance::new(&self.entry, &self.raw)
                    .destroy_debug_utils_messenger(self.messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(super) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

unsafe extern "system" fn forward_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    validation: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer that `listen` gave it.
    let (message, validation) = unsafe { ((*data).message_as_c_str(), &*validation.cast::<Validation>()) };
    validation.0(&message.unwrap_or_default().to_string_lossy());
    vk::FALSE
}
