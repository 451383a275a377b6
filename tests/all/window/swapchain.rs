//! Surfaces that behave as other platforms' do, made by editing what a real one says.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use ashfx::ash::vk;
use ashfx::glam::UVec2;
use ashfx::window::winit::window::Window;
use ashfx::*;

use super::display::{Desktop, Server};
use super::{Scene, pixel_art, small_pages};
use crate::common::*;
use crate::intercept::*;

pub const SIZE: UVec2 = UVec2::new(100, 60);

/// A window whose Vulkan calls can be edited.
pub struct Watched {
    pub renderer: Renderer,
    pub scene: Scene,
    pub window: Arc<Window>,
    pub desktop: Desktop,
    /// The extent of each swapchain that was made.
    pub chains: Rc<RefCell<Vec<UVec2>>>,
    _silence: Silence,
    pub vulkan: Intercept,
}

impl Watched {
    pub fn run(body: impl FnOnce(&mut Self)) {
        Self::run_edited(|_| (), body);
    }

    /// `edit` runs before the window is added.
    fn run_edited(edit: impl FnOnce(&Intercept), body: impl FnOnce(&mut Self)) {
        Server::X11.run(|mut desktop| {
            let (vulkan, silence, window) =
                (Intercept::new(), Silence::default(), desktop.window((0, 0), SIZE));
            let chains = Rc::<RefCell<Vec<UVec2>>>::default();
            let made = chains.clone();
            vulkan.after(vkCreateSwapchainKHR, move |(_, info, ..)| {
                let vk::Extent2D { width, height } = argument(info).image_extent;
                made.borrow_mut().push(UVec2::new(width, height));
            });
            edit(&vulkan);
            let mut renderer = Renderer::new(&vulkan.device(&silence), small_pages()).unwrap();
            let options = OutputOptions { acquire_timeout: Duration::from_secs(7), ..pixel_art() };
            renderer.add_window(window.clone(), SIZE, options).unwrap();
            let scene = Scene::new(&mut renderer);
            body(&mut Self { renderer, scene, window, desktop, chains, _silence: silence, vulkan });
        });
    }

    pub fn present(&mut self) -> Result<Presented> {
        self.scene.present(&mut self.renderer)
    }

    #[track_caller]
    pub fn expect_frames(&mut self, count: usize, want: Presented) {
        (0..count).for_each(|_| assert_eq!(self.present().unwrap(), want));
    }

    #[track_caller]
    pub fn expect_scene(&mut self, size: UVec2) {
        self.expect_frames(1, Presented::Shown);
        self.desktop.screen.expect(size, Scene::picture(size));
    }

    /// Makes the surface state whatever extent the cell holds.
    fn state_extent(&self) -> Rc<Cell<Option<UVec2>>> {
        let stated = Rc::<Cell<Option<UVec2>>>::default();
        let extent = stated.clone();
        self.vulkan.after(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, move |(.., out)| {
            if let Some(UVec2 { x: width, y: height }) = extent.get() {
                answer(out).current_extent = vk::Extent2D { width, height };
                answer(out).min_image_extent = vk::Extent2D { width: 1, height: 1 };
                answer(out).max_image_extent = vk::Extent2D { width: 1000, height: 1000 };
            }
        });
        stated
    }
}

/// Answers one of Vulkan's two-call enumerations.
fn offer<T: Copy>(items: &[T], count: *mut u32, out: *mut T) -> vk::Result {
    *answer(count) = items.len() as u32;
    for (index, item) in items.iter().enumerate().filter(|_| !out.is_null()) {
        *answer(out.wrapping_add(index)) = *item;
    }
    vk::Result::SUCCESS
}

#[test]
fn no_area_makes_no_swapchain() {
    Watched::run(|it| {
        let stated = it.state_extent();
        it.expect_frames(1, Presented::Shown);
        // Either the window or the surface may be the one that says so.
        for (told, extent) in [(UVec2::ZERO, None), (SIZE.with_y(0), None), (SIZE, Some(UVec2::ZERO))] {
            stated.set(extent);
            it.renderer.resize(told).unwrap();
            it.expect_frames(100, Presented::Skipped);
        }
        assert_eq!(it.vulkan.count(vkAcquireNextImageKHR), 1);
        stated.set(None);
        it.expect_scene(SIZE);
        assert_eq!(*it.chains.borrow(), [SIZE]);
    });
}

#[test]
fn the_extent_is_the_windows_unless_the_surface_states_one() {
    Watched::run(|it| {
        let (stated, large) = (it.state_extent(), UVec2::new(1000, 700));
        stated.set(Some(UVec2::MAX));
        it.expect_frames(1, Presented::Shown);
        it.desktop.resize(&it.window, large);
        it.renderer.resize(large).unwrap();
        it.expect_frames(1, Presented::Shown);

        it.desktop.resize(&it.window, UVec2::splat(1000));
        it.renderer.resize((5000, 5000)).unwrap();
        it.expect_frames(1, Presented::Shown);

        stated.set(None);
        it.desktop.resize(&it.window, SIZE * 2);
        it.renderer.resize((17, 17)).unwrap();
        it.expect_scene(SIZE * 2);
        assert_eq!(*it.chains.borrow(), [SIZE, large, UVec2::splat(1000), SIZE * 2]);
    });
}

/// No driver gives this order on request, so acquires, submissions and presents are only noted.
#[test]
fn a_present_semaphore_waits_for_its_own_image() {
    Watched::run(|it| {
        let order = [0, 1, 0, 0, 2, 1, 1, 2, 0];
        it.expect_frames(1, Presented::Shown);
        it.renderer.wait_until_idle().unwrap();
        let (indices, signalled) = (RefCell::new(VecDeque::from(order)), Rc::new(Cell::new(None)));
        let presents = Rc::<RefCell<Vec<_>>>::default();
        it.vulkan.around(vkAcquireNextImageKHR, move |(.., out), _| {
            *answer(out) = indices.borrow_mut().pop_front().unwrap();
            vk::Result::SUCCESS
        });
        let signal = signalled.clone();
        it.vulkan.around(vkQueueSubmit, move |(queue, _, info, fence), submit| {
            signal.set(Some(*argument(argument(info).p_signal_semaphores)));
            submit((queue, 0, std::ptr::null(), fence))
        });
        it.vulkan.around(vkGetQueryPoolResults, |_, _| vk::Result::NOT_READY);
        let seen = presents.clone();
        it.vulkan.around(vkQueuePresentKHR, move |(_, info), _| {
            let (index, waited) = (argument(info).p_image_indices, argument(info).p_wait_semaphores);
            seen.borrow_mut().push((*argument(index), *argument(waited), signalled.take()));
            vk::Result::SUCCESS
        });
        it.expect_frames(order.len(), Presented::Shown);

        let mut owners = HashMap::new();
        for (&(index, waited, signalled), want) in presents.borrow().iter().zip(order) {
            assert_eq!((index, signalled), (want, Some(waited)));
            assert_eq!(
                *owners.entry(waited).or_insert(index),
                index,
                "another image's present may still wait"
            );
        }
        assert_eq!(owners.len(), 3);
    });
}

#[test]
fn always_suboptimal_earns_one_rebuild() {
    Watched::run(|it| {
        let (at_acquire, at_present) = (Rc::new(Cell::new(true)), Rc::new(Cell::new(true)));
        let say = |on: &Cell<bool>, real| if on.get() { vk::Result::SUBOPTIMAL_KHR } else { real };
        let (acquire, present) = (at_acquire.clone(), at_present.clone());
        it.vulkan.around(vkAcquireNextImageKHR, move |args, real| say(&acquire, real(args)));
        it.vulkan.around(vkQueuePresentKHR, move |args, real| say(&present, real(args)));
        it.expect_frames(100, Presented::Shown);
        assert_eq!((it.vulkan.count(vkQueuePresentKHR), it.chains.borrow().len()), (100, 2));

        // After good frames, it has a new cause.
        for (acquire, present, chains) in [(true, false, 3), (false, true, 4)] {
            [&at_acquire, &at_present].iter().for_each(|on| on.set(false));
            it.expect_frames(2, Presented::Shown);
            at_acquire.set(acquire);
            at_present.set(present);
            it.expect_frames(10, Presented::Shown);
            assert_eq!(it.chains.borrow().len(), chains);
        }
        it.expect_scene(SIZE);
    });
}

#[test]
fn a_hidden_window_costs_one_timeout_a_frame() {
    Watched::run(|it| {
        let (hidden, waits) = (Rc::new(Cell::new(true)), Rc::<RefCell<Vec<u64>>>::default());
        let (is_hidden, seen) = (hidden.clone(), waits.clone());
        it.vulkan.around(vkAcquireNextImageKHR, move |args, real| {
            seen.borrow_mut().push(args.2);
            if is_hidden.get() { vk::Result::TIMEOUT } else { real(args) }
        });
        for _ in 0..10 {
            let mut frame = it.renderer.begin_frame().unwrap();
            it.scene.draw(&mut frame);
            frame.submit().unwrap();
            assert!(!frame.is_visible());
            assert_eq!(frame.present().unwrap(), Presented::Skipped);
        }
        assert_eq!(*waits.borrow(), [7_000_000_000; 10]);
        it.renderer.wait_until_idle().unwrap();
        hidden.set(false);
        it.expect_scene(SIZE);
        assert_eq!(it.chains.borrow().len(), 1);
    });
}

#[test]
fn a_missing_present_mode_falls_back_without_tearing() {
    use {PresentMode::*, vk::PresentModeKHR as Raw};
    Watched::run(|it| {
        let (offered, used) = (Rc::<Cell<&[Raw]>>::default(), Rc::<Cell<Raw>>::default());
        let (modes, mode) = (offered.clone(), used.clone());
        it.vulkan.around(vkGetPhysicalDeviceSurfacePresentModesKHR, move |args, real| {
            // Validation wants to have seen the question.
            let _ = real((args.0, args.1, &mut 0, std::ptr::null_mut()));
            offer(modes.get(), args.2, args.3)
        });
        it.vulkan.after(vkCreateSwapchainKHR, move |(_, info, ..)| mode.set(argument(info).present_mode));
        let cases: [(&[Raw], _, _, _); _] = [
            (&[Raw::FIFO, Raw::MAILBOX, Raw::IMMEDIATE], Immediate, Immediate, Raw::IMMEDIATE),
            (&[Raw::FIFO, Raw::IMMEDIATE], Mailbox, Vsync, Raw::FIFO),
            (&[Raw::FIFO, Raw::MAILBOX], Immediate, Mailbox, Raw::MAILBOX),
            (&[Raw::FIFO, Raw::MAILBOX], Adaptive, Vsync, Raw::FIFO),
            (&[Raw::FIFO], Immediate, Vsync, Raw::FIFO),
        ];
        for (modes, asked, got, raw) in cases {
            offered.set(modes);
            it.renderer.set_present_mode(it.renderer.output(), asked).unwrap();
            it.expect_frames(1, Presented::Shown);
            assert_eq!(
                (it.renderer.present_mode(it.renderer.output()).unwrap(), used.get()),
                (Some(got), raw)
            );
        }
    });
}

#[test]
fn an_srgb_window_shows_the_same_picture() {
    let format = vk::Format::B8G8R8A8_SRGB;
    let only_srgb = |vulkan: &Intercept| {
        vulkan.around(vkGetPhysicalDeviceSurfaceFormatsKHR, move |(.., count, out), _| {
            offer(&[vk::SurfaceFormatKHR::default().format(format)], count, out)
        })
    };
    Watched::run_edited(only_srgb, |it| {
        let output = it.renderer.output();
        assert_eq!(it.renderer.output_format(output).unwrap(), format);
        let mut state = State::default();
        for blend in [Blend::NORMAL, Blend::BM_NORMAL] {
            state.blend = blend;
            it.renderer.prepare(it.renderer.application_surface(output).unwrap(), &state).unwrap();
            it.renderer.prepare_output(output, &state).unwrap();
        }
        let prepared = it.renderer.memory().pipelines_created;
        it.expect_scene(SIZE);
        it.desktop.resize(&it.window, SIZE * 2);
        it.renderer.resize(SIZE * 2).unwrap();
        it.expect_scene(SIZE * 2);
        assert_eq!(it.renderer.memory().pipelines_created, prepared);
    });
}
