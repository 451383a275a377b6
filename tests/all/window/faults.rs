//! A failure at each call that a window's life makes, in turn.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use ashfx::ash::vk::{self, Result as R};
use ashfx::window::winit::window::Window;
use ashfx::*;

use super::display::Server;
use super::swapchain::{SIZE, Watched};
use super::{Scene, pixel_art, small_pages};
use crate::common::*;
use crate::intercept::*;

/// Plans a failure of one function, after so many good calls.
type Plan = fn(&Intercept, usize, R);

macro_rules! plans {
    ($($call:ident),*) => {
        [$((|vulkan, skip, result| vulkan.fail($call, skip, result)) as Plan),*]
    };
}

const SURFACE_CALLS: [Plan; 9] = plans![
    vkCreateXlibSurfaceKHR,
    vkGetPhysicalDeviceSurfaceSupportKHR,
    vkGetPhysicalDeviceSurfaceFormatsKHR,
    vkGetPhysicalDeviceSurfaceCapabilitiesKHR,
    vkGetPhysicalDeviceSurfacePresentModesKHR,
    vkCreateSwapchainKHR,
    vkGetSwapchainImagesKHR,
    vkAcquireNextImageKHR,
    vkQueuePresentKHR
];
const HELPING_CALLS: [Plan; 4] = plans![vkCreateImageView, vkCreateSemaphore, vkQueueSubmit, vkQueueWaitIdle];

/// Adds a window, draws, submits in mid-frame, drops a frame and rebuilds. Gives every error on the way.
fn live(renderer: &mut Renderer, scene: Scene, window: &Arc<Window>) -> Vec<Error> {
    let mut errors = Vec::new();
    let mut add =
        || renderer.add_window(window.clone(), SIZE, pixel_art()).map_err(|error| errors.push(error));
    let output = add().or_else(|()| add()).unwrap();
    errors.extend(scene.present(renderer).err());
    errors.extend(
        (renderer.begin_frame())
            .and_then(|mut frame| {
                scene.draw(&mut frame);
                frame.submit()
            })
            .err(),
    );
    renderer.set_present_mode(output, PresentMode::Immediate).unwrap();
    errors.extend(scene.present(renderer).err());
    errors
}

/// Fails each occurrence of each call, and checks the error with `allowed`. The window must then work again.
fn fail_in_turn(plans: &[Plan], result: R, allowed: impl Fn(&str, &[Error]) -> bool) {
    Watched::run(|it| {
        let mut hit = BTreeSet::new();
        let mut level = None;
        for plan in plans {
            for skip in 0.. {
                it.renderer.remove_output(it.renderer.output()).unwrap();
                plan(&it.vulkan, skip, result);
                let errors = live(&mut it.renderer, it.scene, &it.window);
                it.vulkan.stop_failing();
                it.expect_frames(2, Presented::Shown);
                let Some(call) = it.vulkan.failed() else { break };
                assert!(allowed(call, &errors), "{result:?} from call {skip} of {call} gave {errors:?}");
                hit.insert(call);

                let live = it.vulkan.live();
                let kept = ["SurfaceKHR", "SwapchainKHR"].map(|kind| live[kind]);
                assert_eq!(*level.get_or_insert(kept), [1, 1]);
            }
            it.expect_scene(SIZE);
        }
        assert_eq!(hit.len(), plans.len(), "only {hit:?} were reached");
        it.renderer.remove_output(it.renderer.output()).unwrap();
        let live = it.vulkan.live();
        assert!(["SurfaceKHR", "SwapchainKHR", "Semaphore"].iter().all(|kind| !live.contains_key(kind)));
    });
}

#[test]
fn out_of_memory_is_reported_and_passes() {
    let plans = [SURFACE_CALLS.as_slice(), &HELPING_CALLS].concat();
    fail_in_turn(&plans, R::ERROR_OUT_OF_HOST_MEMORY, |failed, errors| match errors {
        [Error::OutOfMemory { call }] => *call == failed || failed == "vkCreateXlibSurfaceKHR",
        // Waiting is simply tried again.
        [] => failed == "vkQueueWaitIdle",
        _ => false,
    });
}

#[test]
fn a_lost_surface_is_made_again() {
    // Only `add_window` asks these, and it has no frame to skip.
    let when_adding = ["vkGetPhysicalDeviceSurfaceSupportKHR", "vkGetPhysicalDeviceSurfaceFormatsKHR"];
    fail_in_turn(&SURFACE_CALLS[1..], R::ERROR_SURFACE_LOST_KHR, |call, errors| match errors {
        [Error::SurfaceLost] => when_adding.contains(&call),
        errors => errors.is_empty() && !when_adding.contains(&call),
    });
}

#[test]
fn out_of_date_is_rebuilt() {
    fail_in_turn(&SURFACE_CALLS[5..], R::ERROR_OUT_OF_DATE_KHR, |_, errors| errors.is_empty());
}

#[test]
fn a_timeout_skips_a_frame() {
    fail_in_turn(&plans![vkAcquireNextImageKHR], R::TIMEOUT, |_, errors| errors.is_empty());
}

#[test]
fn an_image_that_is_not_ready_skips_a_frame() {
    fail_in_turn(&plans![vkAcquireNextImageKHR], R::NOT_READY, |_, errors| errors.is_empty());
}

#[test]
fn a_window_in_use_is_named() {
    fail_in_turn(&plans![vkCreateSwapchainKHR], R::ERROR_NATIVE_WINDOW_IN_USE_KHR, |_, errors| {
        matches!(errors, [Error::Vulkan { call: "vkCreateSwapchainKHR", .. }])
    });
}

#[test]
fn after_a_lost_device_a_new_renderer_takes_the_window() {
    Server::X11.run(|mut desktop| {
        let (vulkan, silence, window) = (Intercept::new(), Silence::default(), desktop.window((0, 0), SIZE));
        for plan in plans![vkCreateSwapchainKHR, vkAcquireNextImageKHR, vkQueueSubmit, vkQueuePresentKHR] {
            for skip in 0..2 {
                let device = Device::for_window(window.clone(), vulkan.options(&silence)).unwrap();
                let mut renderer = Renderer::new(&device, small_pages()).unwrap();
                let scene = Scene::new(&mut renderer);
                plan(&vulkan, skip, R::ERROR_DEVICE_LOST);
                let errors = live(&mut renderer, scene, &window);
                assert!(!errors.is_empty() && errors.iter().all(|error| matches!(error, Error::DeviceLost)));
                assert!(matches!(scene.present(&mut renderer), Err(Error::DeviceLost)));
                drop((renderer, device));
                assert_eq!(vulkan.live(), BTreeMap::new());
            }
        }
        let mut renderer = Renderer::new(&vulkan.device(&silence), small_pages()).unwrap();
        let scene = Scene::new(&mut renderer);
        assert!(live(&mut renderer, scene, &window).is_empty());
        desktop.screen.expect(SIZE, Scene::picture(SIZE));
    });
}

/// Makes every acquire fail while the cell holds a result.
fn keep_failing(vulkan: &Intercept, result: R) -> Rc<Cell<Option<vk::Result>>> {
    let failure = Rc::new(Cell::new(Some(result)));
    let current = failure.clone();
    vulkan.around(vkAcquireNextImageKHR, move |args, real| current.get().unwrap_or_else(|| real(args)));
    failure
}

#[test]
fn a_surface_that_stays_lost_is_reported() {
    Watched::run(|it| {
        for _ in 0..2 {
            let failure = keep_failing(&it.vulkan, R::ERROR_SURFACE_LOST_KHR);
            it.expect_frames(1, Presented::Skipped);
            (0..3).for_each(|_| expect_error(it.present(), &["window", "remove its output"]));
            failure.set(None);
            it.expect_scene(SIZE);
        }
    });
}

#[test]
fn a_failure_while_a_surface_is_made_again_is_reported_and_passes() {
    Watched::run(|it| {
        for plan in &SURFACE_CALLS {
            it.vulkan.fail(vkQueuePresentKHR, 0, R::ERROR_SURFACE_LOST_KHR);
            it.expect_frames(1, Presented::Skipped);
            plan(&it.vulkan, 0, R::ERROR_OUT_OF_DEVICE_MEMORY);
            assert!(matches!(it.present(), Err(Error::OutOfMemory { .. })));
            it.expect_frames(1, Presented::Shown);
        }
        it.expect_scene(SIZE);
    });
}

#[test]
fn a_chain_that_stays_out_of_date_is_tried_once_a_frame() {
    Watched::run(|it| {
        let failure = keep_failing(&it.vulkan, R::ERROR_OUT_OF_DATE_KHR);
        it.expect_frames(20, Presented::Skipped);
        assert_eq!((it.vulkan.count(vkAcquireNextImageKHR), it.chains.borrow().len()), (20, 20));
        failure.set(None);
        it.expect_scene(SIZE);
    });
}
