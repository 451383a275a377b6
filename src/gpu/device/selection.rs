//! Choosing a physical device.

use ash::vk;

use super::features::Features;
use super::{Called, VulkanInstance, WindowSurface};
use crate::{Error, Result};

pub(super) struct DeviceChoice {
    pub physical: vk::PhysicalDevice,
    pub queue_family: u32,
    pub features: Features,
}

/// The best usable device whose index or name matches `wanted`: discrete first, software last.
pub(super) fn choose_device(
    instance: &VulkanInstance,
    wanted: Option<&str>,
    window: Option<&WindowSurface>,
) -> Result<DeviceChoice> {
    // SAFETY: the instance is alive.
    let physicals = match unsafe { instance.raw.enumerate_physical_devices() } {
        Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
        result => result.called("vkEnumeratePhysicalDevices")?,
    };
    if physicals.is_empty() {
        return Err(Error::NoDriver("no installed driver has a device".into()));
    }

    let (mut usable, mut refusals) = (Vec::new(), Vec::new());
    for (index, physical) in physicals.into_iter().enumerate() {
        // SAFETY: the instance listed it.
        let properties = unsafe { instance.raw.get_physical_device_properties(physical) };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        let matches = |wanted: &str| match wanted.parse::<usize>() {
            Ok(number) if number < 100 => number == index,
            _ => name.to_lowercase().contains(&wanted.to_lowercase()),
        };
        match wanted.filter(|wanted| !matches(wanted)).map_or_else(
            || examine(instance, physical, window),
            |wanted| Err(Error::Invalid(format!("it does not match `{wanted}`"))),
        ) {
            Ok(choice) => usable.push((rank(properties.device_type), name.into_owned(), choice)),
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

fn examine(
    instance: &VulkanInstance,
    physical: vk::PhysicalDevice,
    window: Option<&WindowSurface>,
) -> Result<DeviceChoice> {
    // SAFETY: the instance listed the device, and knows its own version.
    let (features, families) = unsafe {
        (
            Features::query(&instance.raw, physical, instance.api_version)?,
            instance.raw.get_physical_device_queue_family_properties(physical),
        )
    };
    for (queue_family, family) in (0..).zip(families) {
        if family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            && window.map_or(Ok(true), |window| window.is_supported(physical, queue_family))?
        {
            return Ok(DeviceChoice { physical, queue_family, features });
        }
    }
    Err(Error::Unsupported(if window.is_some() { "presenting to this window" } else { "graphics" }.into()))
}

fn rank(kind: vk::PhysicalDeviceType) -> u8 {
    match kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => 0,
        vk::PhysicalDeviceType::INTEGRATED_GPU => 1,
        vk::PhysicalDeviceType::VIRTUAL_GPU => 2,
        vk::PhysicalDeviceType::CPU => 4,
        _ => 3,
    }
}
