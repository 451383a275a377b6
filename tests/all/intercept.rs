//! A Vulkan loader that stands between this process and the real one, to count, fail and edit calls.
//!
//! It sits above the validation layer, which therefore never sees a failed call or an edited answer.
//! A plan belongs to the thread that made it; calls on other threads pass straight through.
#![allow(dead_code, reason = "a toolbox for several test files")]

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::{LazyLock, OnceLock};

use ashfx::ash::{self, vk};
use ashfx::{Device, DeviceOptions};

use crate::common::Silence;

/// One Vulkan function. To intercept another, add a line to the table at the end.
pub trait Call: 'static {
    const NAME: &str;
    type Args: Copy + 'static;
    type Output: Outcome;
}

/// What a Vulkan function returns: a result, or nothing.
pub trait Outcome: Copy {
    fn from_result(result: vk::Result) -> Option<Self>;
    fn succeeded(self) -> bool;
}

impl Outcome for () {
    fn from_result(_: vk::Result) -> Option<Self> {
        None
    }

    fn succeeded(self) -> bool {
        true
    }
}

impl Outcome for vk::Result {
    fn from_result(result: vk::Result) -> Option<Self> {
        Some(result)
    }

    fn succeeded(self) -> bool {
        self == Self::SUCCESS
    }
}

/// The real function, or an earlier hook on it.
pub type Next<'a, C> = &'a dyn Fn(<C as Call>::Args) -> <C as Call>::Output;
type Hook<C> = Rc<dyn Fn(<C as Call>::Args, Next<'_, C>) -> <C as Call>::Output>;

struct Fault {
    /// `None` for any call that could give the result.
    call: Option<&'static str>,
    skip: usize,
    result: vk::Result,
}

#[derive(Default)]
struct Plan {
    counts: BTreeMap<&'static str, usize>,
    live: BTreeMap<&'static str, isize>,
    hooks: HashMap<&'static str, Box<dyn Any>>,
    fault: Option<Fault>,
    failed: Option<&'static str>,
    spared: Vec<&'static str>,
    devices: Vec<vk::Device>,
    lost: Vec<vk::Device>,
}

thread_local!(static PLAN: RefCell<Option<Plan>> = const { RefCell::new(None) });

fn plan<T>(use_plan: impl FnOnce(&mut Plan) -> T) -> Option<T> {
    PLAN.with_borrow_mut(|plan| plan.as_mut().map(use_plan))
}

/// This thread's plan, for as long as the value lives.
pub struct Intercept(PhantomData<*const ()>);

impl Intercept {
    pub fn new() -> Self {
        assert!(PLAN.replace(Some(Plan::default())).is_none(), "a thread has one plan at a time");
        Self(PhantomData)
    }

    pub fn loader(&self) -> ash::Entry {
        // SAFETY: the function answers as the system's loader does, which stays loaded.
        unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
    }

    /// This loader, under validation.
    pub fn options(&self, silence: &Silence) -> DeviceOptions {
        DeviceOptions { loader: Some(self.loader()), ..silence.options() }
    }

    pub fn device(&self, silence: &Silence) -> Device {
        Device::new(self.options(silence)).unwrap_or_else(|error| panic!("{error}"))
    }

    /// Function tables through which calls on an existing device are intercepted, and no others.
    pub fn borrow(&self, instance: &ash::Instance, device: &ash::Device) -> (ash::Instance, ash::Device) {
        plan(|plan| plan.devices.push(device.handle()));
        // SAFETY: both are alive, and came from the system's loader.
        unsafe {
            let instance = ash::Instance::load(self.loader().static_fn(), instance.handle());
            let device = ash::Device::load(instance.fp_v1_0(), device.handle());
            (instance, device)
        }
    }

    /// How often a function has been called, failures included.
    pub fn count<C: Call>(&self, _: C) -> usize {
        plan(|plan| plan.counts.get(C::NAME).copied()).flatten().unwrap_or(0)
    }

    /// How many objects of each kind (`Image`, `Memory`, ...) exist. Kinds with none are left out.
    pub fn live(&self) -> BTreeMap<&'static str, isize> {
        let mut live = plan(|plan| plan.live.clone()).unwrap();
        live.retain(|_, count| *count != 0);
        live
    }

    /// Fails one call to come, after `skip` of those that could give `result`. A lost device stays lost.
    pub fn fail_any(&self, skip: usize, result: vk::Result) {
        plan(|plan| (plan.fault, plan.failed) = (Some(Fault { call: None, skip, result }), None));
    }

    /// Like `fail_any`, for one function.
    pub fn fail<C: Call<Output = vk::Result>>(&self, _: C, skip: usize, result: vk::Result) {
        plan(|plan| (plan.fault, plan.failed) = (Some(Fault { call: Some(C::NAME), skip, result }), None));
    }

    /// The function that the last planned failure hit, if it has come.
    pub fn failed(&self) -> Option<&'static str> {
        plan(|plan| plan.failed).flatten()
    }

    /// The calls that planned failures have skipped, in order.
    pub fn spared(&self) -> Vec<&'static str> {
        plan(|plan| plan.spared.clone()).unwrap()
    }

    /// Withdraws a failure that has not come.
    pub fn stop_failing(&self) {
        plan(|plan| plan.fault = None);
    }

    /// Runs `hook` in place of a function, which it may call in turn. A panic in it aborts the process.
    pub fn around<C: Call>(&self, _: C, hook: impl Fn(C::Args, Next<'_, C>) -> C::Output + 'static) {
        let hook: Hook<C> = match hook_of::<C>() {
            Some(inner) => Rc::new(move |args, real| hook(args, &|args| inner(args, real))),
            None => Rc::new(hook),
        };
        plan(|plan| plan.hooks.insert(C::NAME, Box::new(hook)));
    }

    /// Runs `hook` on a function's arguments once it has returned.
    pub fn after<C: Call>(&self, call: C, hook: impl Fn(C::Args) + 'static) {
        self.around(call, move |args, next| {
            let output = next(args);
            hook(args);
            output
        });
    }

    /// Edits the limits and the API version.
    pub fn edit_properties(&self, edit: impl Fn(&mut vk::PhysicalDeviceProperties) + Copy + 'static) {
        self.after(vkGetPhysicalDeviceProperties, move |(_, out)| edit(answer(out)));
        self.after(vkGetPhysicalDeviceProperties2, move |(_, out)| edit(&mut answer(out).properties));
    }

    /// Edits the core features.
    pub fn edit_features(&self, edit: impl Fn(&mut vk::PhysicalDeviceFeatures) + 'static) {
        self.after(vkGetPhysicalDeviceFeatures2, move |(_, out)| edit(&mut answer(out).features));
    }

    /// Edits a struct of features or properties wherever a query's chain has it.
    pub fn edit_chained<T: vk::TaggedStructure + 'static>(&self, edit: impl Fn(&mut T) + Copy + 'static) {
        let walk = move |mut link: *mut vk::BaseOutStructure<'static>| {
            while !link.is_null() {
                if answer(link).s_type == T::STRUCTURE_TYPE {
                    edit(answer(link.cast()));
                }
                link = answer(link).p_next;
            }
        };
        self.after(vkGetPhysicalDeviceFeatures2, move |(_, out)| walk(out.cast()));
        self.after(vkGetPhysicalDeviceProperties2, move |(_, out)| walk(out.cast()));
    }

    /// Edits what a format can do with optimal tiling.
    pub fn edit_formats(&self, edit: impl Fn(vk::Format, &mut vk::FormatFeatureFlags) + 'static) {
        self.after(vkGetPhysicalDeviceFormatProperties, move |(_, format, out)| {
            edit(format, &mut answer(out).optimal_tiling_features)
        });
    }

    pub fn edit_memory(&self, edit: impl Fn(&mut vk::PhysicalDeviceMemoryProperties) + 'static) {
        self.after(vkGetPhysicalDeviceMemoryProperties, move |(_, out)| edit(answer(out)));
    }

    pub fn edit_queues(&self, edit: impl Fn(&mut vk::QueueFamilyProperties) + 'static) {
        self.after(vkGetPhysicalDeviceQueueFamilyProperties, move |(_, count, out)| {
            let count = if out.is_null() { 0 } else { *answer(count) as usize };
            (0..count).for_each(|index| edit(answer(out.wrapping_add(index))));
        });
    }
}

impl Drop for Intercept {
    fn drop(&mut self) {
        PLAN.take();
    }
}

/// For hooks alone: what one of the call's arguments points at.
pub fn argument<'a, T>(pointer: *const T) -> &'a T {
    // SAFETY: a Vulkan call's pointers are valid until it returns, and a hook runs within it.
    unsafe { pointer.as_ref() }.expect("a null argument")
}

/// For hooks alone: where the call writes its answer.
pub fn answer<'a, T>(pointer: *mut T) -> &'a mut T {
    // SAFETY: as for `argument`, and the caller does not look at it meanwhile.
    unsafe { pointer.as_mut() }.expect("a null argument")
}

fn hook_of<C: Call>() -> Option<Hook<C>> {
    plan(|plan| plan.hooks.get(C::NAME)?.downcast_ref().cloned()).flatten()
}

fn dispatch<C: Call>(args: C::Args, real: Next<'_, C>) -> C::Output {
    let fallible = C::Output::from_result(vk::Result::SUCCESS).is_some();
    let failure = plan(|plan| {
        *plan.counts.entry(C::NAME).or_default() += 1;
        fallible.then(|| plan.failure_of(C::NAME)).flatten()
    });
    if let Some(output) = failure.flatten().and_then(C::Output::from_result) {
        return output;
    }
    let output = hook_of::<C>().map_or_else(|| real(args), |hook| hook(args, real));
    if output.succeeded() {
        plan(|plan| plan.note_objects(C::NAME, &args));
    }
    output
}

impl Plan {
    fn failure_of(&mut self, call: &'static str) -> Option<vk::Result> {
        const LOST: vk::Result = vk::Result::ERROR_DEVICE_LOST;
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| call.starts_with(prefix));
        if !self.lost.is_empty() && starts(&["vkQueue", "vkWait", "vkAcquire", "vkDeviceWait", "vkGetQuery"])
        {
            return Some(LOST);
        }
        let fault = self.fault.as_mut()?;
        let applies = match (fault.call, fault.result) {
            (Some(wanted), _) => wanted == call,
            (None, vk::Result::TIMEOUT) => starts(&["vkWait", "vkAcquire"]),
            // Drivers report this from more calls than the specification lists.
            (None, LOST) => !self.devices.is_empty() && !starts(&["vkGetPhysicalDevice", "vkEnumerate"]),
            (None, _) => true,
        };
        if !applies || fault.skip > 0 {
            fault.skip -= usize::from(applies);
            self.spared.extend(applies.then_some(call));
            return None;
        }
        let result = self.fault.take()?.result;
        self.failed = Some(call);
        if result == LOST {
            // A lost device's work counts as finished, and validation must see that it is.
            self.lost = self.devices.clone();
            self.lost.iter().for_each(|&device| _ = vkDeviceWaitIdle::real((device,)));
        }
        Some(result)
    }

    fn note_objects(&mut self, call: &'static str, args: &dyn Any) {
        if let (vkCreateDevice::NAME, Some(&(.., out))) =
            (call, args.downcast_ref::<<vkCreateDevice as Call>::Args>())
        {
            self.devices.push(*answer(out));
        } else if let (vkDestroyDevice::NAME, Some((gone, _))) =
            (call, args.downcast_ref::<<vkDestroyDevice as Call>::Args>())
        {
            self.devices.retain(|device| device != gone);
            self.lost.retain(|device| device != gone);
        }
        let (kind, change) = match call {
            "vkAllocateMemory" => ("Memory", 1),
            "vkFreeMemory" => ("Memory", -1),
            _ if call.ends_with("Pipelines") => ("Pipeline", 1),
            _ if call.starts_with("vkCreate") => (&call["vkCreate".len()..], 1),
            _ if call.starts_with("vkDestroy") => (&call["vkDestroy".len()..], -1),
            _ => return,
        };
        *self.live.entry(if kind.ends_with("SurfaceKHR") { "SurfaceKHR" } else { kind }).or_default() +=
            change;
    }
}

// SAFETY: this runs the start-up code of the system's Vulkan loader, as any Vulkan program must.
static SYSTEM: LazyLock<ash::Entry> =
    LazyLock::new(|| unsafe { ash::Entry::load() }.expect("a Vulkan loader"));
static GET_DEVICE_PROC_ADDR: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

type Function = unsafe extern "system" fn();

/// An intercepted function. `real` is the loader's entry point, which dispatches on its first argument
/// and so serves every instance and device.
struct Row {
    name: &'static str,
    wrapper: *const (),
    real: &'static OnceLock<Function>,
}

fn wrapped(name: &CStr, real: Function) -> Function {
    let row = rows().find(|row| row.name.as_bytes() == name.to_bytes() && row.real.get().is_some());
    // SAFETY: the wrapper is a function, and the caller casts it to the signature that its name has.
    row.map_or(real, |row| unsafe { std::mem::transmute::<*const (), Function>(row.wrapper) })
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> Option<Function> {
    // SAFETY: the caller passes a live instance or none, and a string; each function has the type of its name.
    unsafe {
        let (real, name) = (SYSTEM.get_instance_proc_addr(instance, name)?, CStr::from_ptr(name));
        let resolve = |row: Row| {
            let name = std::ffi::CString::new(row.name).unwrap();
            SYSTEM.get_instance_proc_addr(instance, name.as_ptr()).map(|real| row.real.set(real));
        };
        if name != c"vkGetDeviceProcAddr" {
            rows().filter(|row| row.name.as_bytes() == name.to_bytes()).for_each(resolve);
            return Some(wrapped(name, real));
        }
        // Device functions are asked for without the instance, so find them now.
        rows().for_each(resolve);
        GET_DEVICE_PROC_ADDR
            .get_or_init(|| std::mem::transmute::<Function, vk::PFN_vkGetDeviceProcAddr>(real));
        Some(std::mem::transmute::<vk::PFN_vkGetDeviceProcAddr, Function>(get_device_proc_addr))
    }
}

unsafe extern "system" fn get_device_proc_addr(device: vk::Device, name: *const c_char) -> Option<Function> {
    // SAFETY: the caller passes a live device and a string.
    unsafe { Some(wrapped(CStr::from_ptr(name), GET_DEVICE_PROC_ADDR.get()?(device, name)?)) }
}

/// Each line makes a [`Call`] of that name, whose arguments are a tuple.
macro_rules! calls {
    ($($name:ident($($arg:ident: $ty:ty),*) $(-> $output:ty)?;)*) => {
        $(
            #[allow(non_camel_case_types)]
            #[derive(Clone, Copy)]
            pub struct $name;

            impl Call for $name {
                const NAME: &str = stringify!($name);
                type Args = ($($ty,)*);
                type Output = calls!(@output $($output)?);
            }

            impl $name {
                fn slot() -> &'static OnceLock<Function> {
                    static REAL: OnceLock<Function> = OnceLock::new();
                    &REAL
                }

                fn real(($($arg,)*): <Self as Call>::Args) $(-> $output)? {
                    type Signature = unsafe extern "system" fn($($ty),*) $(-> $output)?;
                    // SAFETY: the table spells the function's signature, and the arguments are a caller's.
                    unsafe { std::mem::transmute::<Function, Signature>(*Self::slot().get().unwrap())($($arg),*) }
                }

                extern "system" fn wrapper($($arg: $ty),*) $(-> $output)? {
                    dispatch::<Self>(($($arg,)*), &Self::real)
                }
            }
        )*

        fn rows() -> impl Iterator<Item = Row> {
            [$(Row { name: $name::NAME, wrapper: $name::wrapper as *const (), real: $name::slot() }),*].into_iter()
        }
    };
    (@output) => { () };
    (@output $output:ty) => { $output };
}

/// Stands for any pointer that no test looks through.
type Opaque = *const c_void;
type Gpu = vk::PhysicalDevice;
type R = vk::Result;

calls! {
    vkEnumerateInstanceVersion(out: *mut u32) -> R;
    vkEnumerateInstanceExtensionProperties(layer: Opaque, count: *mut u32, out: *mut vk::ExtensionProperties) -> R;
    vkCreateInstance(info: *const vk::InstanceCreateInfo<'static>, a: Opaque, out: *mut vk::Instance) -> R;
    vkDestroyInstance(instance: vk::Instance, a: Opaque);
    vkCreateDebugUtilsMessengerEXT(instance: vk::Instance, info: Opaque, a: Opaque, out: Opaque) -> R;
    vkDestroyDebugUtilsMessengerEXT(instance: vk::Instance, handle: u64, a: Opaque);
    vkEnumeratePhysicalDevices(instance: vk::Instance, count: *mut u32, out: *mut Gpu) -> R;
    vkEnumerateDeviceExtensionProperties(gpu: Gpu, layer: Opaque, count: *mut u32, out: *mut vk::ExtensionProperties) -> R;
    vkGetPhysicalDeviceProperties(gpu: Gpu, out: *mut vk::PhysicalDeviceProperties);
    vkGetPhysicalDeviceProperties2(gpu: Gpu, out: *mut vk::PhysicalDeviceProperties2<'static>);
    vkGetPhysicalDeviceFeatures2(gpu: Gpu, out: *mut vk::PhysicalDeviceFeatures2<'static>);
    vkGetPhysicalDeviceMemoryProperties(gpu: Gpu, out: *mut vk::PhysicalDeviceMemoryProperties);
    vkGetPhysicalDeviceQueueFamilyProperties(gpu: Gpu, count: *mut u32, out: *mut vk::QueueFamilyProperties);
    vkGetPhysicalDeviceFormatProperties(gpu: Gpu, format: vk::Format, out: *mut vk::FormatProperties);
    vkGetPhysicalDeviceImageFormatProperties(gpu: Gpu, format: vk::Format, kind: vk::ImageType, tiling: vk::ImageTiling,
        usage: vk::ImageUsageFlags, flags: vk::ImageCreateFlags, out: *mut vk::ImageFormatProperties) -> R;
    vkCreateDevice(gpu: Gpu, info: *const vk::DeviceCreateInfo<'static>, a: Opaque, out: *mut vk::Device) -> R;
    vkDestroyDevice(device: vk::Device, a: Opaque);
    vkDeviceWaitIdle(device: vk::Device) -> R;
    vkSetDebugUtilsObjectNameEXT(device: vk::Device, info: *const vk::DebugUtilsObjectNameInfoEXT<'static>) -> R;

    vkAllocateMemory(device: vk::Device, info: *const vk::MemoryAllocateInfo<'static>, a: Opaque, out: *mut vk::DeviceMemory) -> R;
    vkFreeMemory(device: vk::Device, memory: vk::DeviceMemory, a: Opaque);
    vkMapMemory(device: vk::Device, memory: vk::DeviceMemory, offset: u64, size: u64, flags: u32, out: Opaque) -> R;
    vkGetBufferMemoryRequirements2(device: vk::Device, info: Opaque, out: *mut vk::MemoryRequirements2<'static>);
    vkBindBufferMemory(device: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) -> R;
    vkBindImageMemory(device: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) -> R;

    vkCreateBuffer(device: vk::Device, info: *const vk::BufferCreateInfo<'static>, a: Opaque, out: *mut vk::Buffer) -> R;
    vkCreateImage(device: vk::Device, info: *const vk::ImageCreateInfo<'static>, a: Opaque, out: *mut vk::Image) -> R;
    vkCreateImageView(device: vk::Device, info: Opaque, a: Opaque, out: Opaque) -> R;
    vkCreateRenderPass(device: vk::Device, info: Opaque, a: Opaque, out: Opaque) -> R;
    vkCreateFramebuffer(device: vk::Device, info: Opaque, a: Opaque, out: Opaque) -> R;
    vkCreateSampler(device: vk::Device, info: *const vk::SamplerCreateInfo<'static>, a: Opaque, out: Opaque) -> R;
    vkCreateCommandPool(device: vk::Device, info: Opaque, a: Opaque, out: Opaque) -> R;
    vkCreateDescriptorPool(device: vk::Device, info: Opaque, a: Opaque, out: Opaque) -> R;
    vkCreateDescriptorSetLayout(device: vk::Device, info: *const vk::DescriptorSetLayoutCreateInfo<'static>, a: Opaque, out: Opaque) -> R;
    vkCreatePipelineLayout(device: vk::Device, info: *const vk::PipelineLayoutCreateInfo<'static>, a: Opaque, out: Opaque) -> R;
    vkCreatePipelineCache(device: vk::Device, info: *const vk::PipelineCacheCreateInfo<'static>, a: Opaque, out: Opaque) -> R;
    vkCreateShaderModule(device: vk::Device, info: *const vk::ShaderModuleCreateInfo<'static>, a: Opaque, out: Opaque) -> R;
    vkCreateQueryPool(device: vk::Device, info: Opaque, a: Opaque, out: Opaque) -> R;
    vkCreateFence(device: vk::Device, info: Opaque, a: Opaque, out: *mut vk::Fence) -> R;
    vkCreateSemaphore(device: vk::Device, info: Opaque, a: Opaque, out: *mut vk::Semaphore) -> R;
    vkCreateGraphicsPipelines(device: vk::Device, cache: vk::PipelineCache, count: u32,
        infos: *const vk::GraphicsPipelineCreateInfo<'static>, a: Opaque, out: *mut vk::Pipeline) -> R;
    vkCreateComputePipelines(device: vk::Device, cache: vk::PipelineCache, count: u32, infos: Opaque, a: Opaque,
        out: *mut vk::Pipeline) -> R;
    vkDestroyBuffer(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyImage(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyImageView(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyRenderPass(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyFramebuffer(device: vk::Device, handle: u64, a: Opaque);
    vkDestroySampler(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyCommandPool(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyDescriptorPool(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyDescriptorSetLayout(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyPipelineLayout(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyPipelineCache(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyShaderModule(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyQueryPool(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyFence(device: vk::Device, handle: u64, a: Opaque);
    vkDestroySemaphore(device: vk::Device, handle: u64, a: Opaque);
    vkDestroyPipeline(device: vk::Device, handle: u64, a: Opaque);

    vkAllocateDescriptorSets(device: vk::Device, info: Opaque, out: Opaque) -> R;
    vkUpdateDescriptorSets(device: vk::Device, count: u32, writes: *const vk::WriteDescriptorSet<'static>, copies: u32, b: Opaque);
    vkGetPipelineCacheData(device: vk::Device, cache: vk::PipelineCache, size: *mut usize, out: Opaque) -> R;
    vkMergePipelineCaches(device: vk::Device, cache: vk::PipelineCache, count: u32, sources: Opaque) -> R;
    vkGetQueryPoolResults(device: vk::Device, pool: u64, first: u32, count: u32, size: usize, out: Opaque, stride: u64, flags: u32) -> R;
    vkAllocateCommandBuffers(device: vk::Device, info: Opaque, out: Opaque) -> R;
    vkResetCommandPool(device: vk::Device, pool: vk::CommandPool, flags: u32) -> R;
    vkBeginCommandBuffer(commands: vk::CommandBuffer, info: Opaque) -> R;
    vkEndCommandBuffer(commands: vk::CommandBuffer) -> R;
    vkCmdBindDescriptorSets(commands: vk::CommandBuffer, point: vk::PipelineBindPoint, layout: u64, first: u32, count: u32,
        sets: *const vk::DescriptorSet, offset_count: u32, offsets: Opaque);
    vkCmdCopyBuffer(commands: vk::CommandBuffer, from: vk::Buffer, to: vk::Buffer, count: u32, regions: Opaque);
    vkCmdBeginDebugUtilsLabelEXT(commands: vk::CommandBuffer, label: *const vk::DebugUtilsLabelEXT<'static>);
    vkCmdEndDebugUtilsLabelEXT(commands: vk::CommandBuffer);
    vkCmdBeginRenderPass(commands: vk::CommandBuffer, info: Opaque, contents: u32);
    vkResetFences(device: vk::Device, count: u32, fences: *const vk::Fence) -> R;
    vkWaitForFences(device: vk::Device, count: u32, fences: *const vk::Fence, all: vk::Bool32, timeout: u64) -> R;
    vkQueueSubmit(queue: vk::Queue, count: u32, infos: *const vk::SubmitInfo<'static>, fence: vk::Fence) -> R;
    vkQueueWaitIdle(queue: vk::Queue) -> R;

    vkCreateXlibSurfaceKHR(instance: vk::Instance, info: Opaque, a: Opaque, out: *mut vk::SurfaceKHR) -> R;
    vkCreateXcbSurfaceKHR(instance: vk::Instance, info: Opaque, a: Opaque, out: *mut vk::SurfaceKHR) -> R;
    vkCreateWaylandSurfaceKHR(instance: vk::Instance, info: Opaque, a: Opaque, out: *mut vk::SurfaceKHR) -> R;
    vkDestroySurfaceKHR(instance: vk::Instance, surface: vk::SurfaceKHR, a: Opaque);
    vkGetPhysicalDeviceSurfaceSupportKHR(gpu: Gpu, family: u32, surface: vk::SurfaceKHR, out: *mut vk::Bool32) -> R;
    vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu: Gpu, surface: vk::SurfaceKHR, out: *mut vk::SurfaceCapabilitiesKHR) -> R;
    vkGetPhysicalDeviceSurfaceFormatsKHR(gpu: Gpu, surface: vk::SurfaceKHR, count: *mut u32, out: *mut vk::SurfaceFormatKHR) -> R;
    vkGetPhysicalDeviceSurfacePresentModesKHR(gpu: Gpu, surface: vk::SurfaceKHR, count: *mut u32, out: *mut vk::PresentModeKHR) -> R;
    vkCreateSwapchainKHR(device: vk::Device, info: *const vk::SwapchainCreateInfoKHR<'static>, a: Opaque, out: *mut vk::SwapchainKHR) -> R;
    vkDestroySwapchainKHR(device: vk::Device, swapchain: vk::SwapchainKHR, a: Opaque);
    vkGetSwapchainImagesKHR(device: vk::Device, swapchain: vk::SwapchainKHR, count: *mut u32, out: *mut vk::Image) -> R;
    vkAcquireNextImageKHR(device: vk::Device, swapchain: vk::SwapchainKHR, timeout: u64, semaphore: vk::Semaphore,
        fence: vk::Fence, out: *mut u32) -> R;
    vkQueuePresentKHR(queue: vk::Queue, info: *const vk::PresentInfoKHR<'static>) -> R;
}

#[test]
fn counts_edits_and_fails_calls() {
    let (vulkan, silence) = (Intercept::new(), Silence::default());
    vulkan.edit_properties(|properties| properties.limits.max_image_dimension2_d = 4096);
    let device = vulkan.device(&silence);
    assert_eq!(device.properties().limits.max_image_dimension2_d, 4096);

    let mut renderer = ashfx::Renderer::new(&device, Default::default()).unwrap();
    let images = vulkan.live()["Image"];
    vulkan.fail(vkCreateImage, 1, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
    renderer.create_surface((4, 4)).unwrap();
    assert!(matches!(renderer.create_surface((4, 4)), Err(ashfx::Error::OutOfMemory { .. })));
    assert_eq!((vulkan.failed(), vulkan.live()["Image"]), (Some("vkCreateImage"), images + 1));
    renderer.submit().unwrap();
    assert_eq!(vulkan.count(vkQueueSubmit), 1);

    drop((renderer, device));
    assert_eq!(vulkan.live(), BTreeMap::new());
}
