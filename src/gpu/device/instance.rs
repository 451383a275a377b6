//! The Vulkan instance: its validation messages, and the choice among its devices.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use ash::vk::{self, PhysicalDeviceType as Type};
use ash::{ext, khr};

use super::{Called, Features, WindowSurface};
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

/// The kinds of device, best first.
const PREFERENCE: [Type; 5] =
    [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU, Type::OTHER, Type::CPU];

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

pub(super) struct DeviceChoice {
    pub physical: vk::PhysicalDevice,
    pub queue_family: u32,
    pub features: Features,
}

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
        if api_version < vk::API_VERSION_1_1 {
            return Err(Error::NoDriver("the loader is older than Vulkan 1.1".into()));
        }
        let offered = offered.called("vkEnumerateInstanceExtensionProperties")?;
        let mut extensions: Vec<&CStr> =
            OPTIONAL_EXTENSIONS.into_iter().filter(|name| lists(&offered, name)).collect();
        extensions.extend(validation.is_some().then_some(ext::validation_features::NAME));

        let portability = extensions.contains(&khr::portability_enumeration::NAME);
        let flags = portability.then_some(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        let application = vk::ApplicationInfo::default().engine_name(c"ashfx").api_version(api_version);
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let mut info = vk::InstanceCreateInfo::default()
            .flags(flags.unwrap_or_default())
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

        let (messenger, validation) = (vk::DebugUtilsMessengerEXT::null(), validation.map(Box::new));
        let mut instance = Self { raw, entry, api_version, extensions, messenger, validation };
        instance.listen()?;
        Ok(instance)
    }

    pub fn has(&self, extension: &CStr) -> bool {
        self.extensions.contains(&extension)
    }

    /// The best usable device whose index or name matches `wanted`: discrete first, software last.
    pub(super) fn choose_device(
        &self,
        wanted: Option<&str>,
        window: Option<&WindowSurface>,
    ) -> Result<DeviceChoice> {
        // SAFETY: the instance is alive.
        let physicals = match unsafe { self.raw.enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            result => result.called("vkEnumeratePhysicalDevices")?,
        };
        if physicals.is_empty() {
            return Err(Error::NoDriver("no installed driver has a device".into()));
        }

        let (mut usable, mut refusals) = (Vec::new(), Vec::new());
        for (index, physical) in physicals.into_iter().enumerate() {
            // SAFETY: the instance listed it.
            let properties = unsafe { self.raw.get_physical_device_properties(physical) };
            let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
            let matches = |wanted: &str| match wanted.parse::<usize>() {
                Ok(number) if number < 100 => number == index,
                _ => name.to_lowercase().contains(&wanted.to_lowercase()),
            };
            let rank = PREFERENCE.iter().take_while(|&&kind| kind != properties.device_type).count();
            let verdict = match wanted {
                Some(wanted) if !matches(wanted) => {
                    Err(Error::Invalid(format!("it does not match `{wanted}`")))
                }
                _ => self.examine(physical, window),
            };
            match verdict {
                Ok(choice) => usable.push((rank, name.into_owned(), choice)),
                Err(why @ (Error::Unsupported(_) | Error::Invalid(_))) => {
                    refusals.push(format!("{index}, {name}: {why}"))
                }
                Err(error) => return Err(error),
            }
        }
        let best = usable.into_iter().min_by_key(|(rank, ..)| *rank);
        let (_, name, choice) = best.ok_or_else(|| Error::NoDevice(refusals.join("; ")))?;
        log::info!("drawing on {name}, with {:?}", choice.features);
        Ok(choice)
    }

    fn examine(&self, physical: vk::PhysicalDevice, window: Option<&WindowSurface>) -> Result<DeviceChoice> {
        // SAFETY: the instance listed the device, and knows its own version.
        let features = unsafe { Features::query(&self.raw, physical, self.api_version) }?;
        // SAFETY: as above.
        let families = unsafe { self.raw.get_physical_device_queue_family_properties(physical) };
        for (queue_family, family) in (0..).zip(families) {
            if family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && window.map_or(Ok(true), |window| window.is_supported(physical, queue_family))?
            {
                return Ok(DeviceChoice { physical, queue_family, features });
            }
        }
        let lack = if window.is_some() { "presenting to this window" } else { "graphics" };
        Err(Error::Unsupported(lack.into()))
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
