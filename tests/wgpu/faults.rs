//! Vulkan calls fail, ours and wgpu's. Each failure must end in a typed error or a recovery, and never in a panic.

use std::collections::BTreeMap;

use ashfx::ash::vk;
use ashfx::*;

use crate::common::*;
use crate::host::*;
use crate::intercept::*;

const NO_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;

/// Takes a step, and once more if memory was lacking. wgpu answers most failures of its own by losing the device.
#[track_caller]
fn step<T>(mut step: impl FnMut() -> Result<T>) -> Option<T> {
    match step() {
        Ok(value) => Some(value),
        Err(Error::DeviceLost) => None,
        Err(Error::OutOfMemory { .. }) => match step() {
            Err(Error::DeviceLost) => None,
            result => Some(result.unwrap()),
        },
        Err(error) => panic!("the failure was reported as {error:?}"),
    }
}

/// Gives the picture, unless the device was lost.
fn scenario(
    mut renderer: on_wgpu::Renderer,
    theirs: &wgpu::Texture,
    target: &wgpu::Texture,
) -> Option<Pixels> {
    let red = step(|| renderer.create_sprite(&image((4, 4), |_, _| RED), SpriteOptions::default()))?;
    let green = step(|| renderer.import_texture(theirs, Alpha::Straight))?;
    let surface = step(|| renderer.create_surface((4, 4)))?;
    step(|| renderer.export(surface))?;
    step(|| {
        let mut frame = renderer.begin_frame(target)?;
        frame.canvas_on(surface).draw(green.at((0.0, 0.0)));
        frame.gui().draw_all([red.at((0.0, 0.0)), surface.at((4.0, 0.0))]);
        frame.finish()
    })?;
    let picture = step(|| renderer.import_texture(target, Alpha::Straight))?;
    step(|| renderer.read_pixels(picture))
}

/// Fails the first few calls of a function in turn, or with `ASHFX_EVERY_FAULT` all, and says whether the device lived
/// through any.
fn survives<C: Call<Output = vk::Result> + Copy>(call: C) -> bool {
    let (most, mut survived) =
        (if std::env::var_os("ASHFX_EVERY_FAULT").is_some() { usize::MAX } else { 4 }, false);
    for skip in 0..most {
        println!("no memory for call {skip} of {}", C::NAME);
        let (vulkan, mut picture) = (Intercept::new(), None);
        with_adapter(vulkan.loader(), vk::API_VERSION_1_3, |instance, adapter| {
            let host = Host::new(instance, adapter, skip % 2 == 1);
            let (theirs, target) = (host.filled((4, 4), GREEN), host.filled((8, 4), BLUE));
            // Made beforehand, since wgpu leaks shader modules when it fails to make a pipeline.
            let renderer = host.renderer();
            vulkan.fail(call, skip, NO_MEMORY);
            picture = scenario(renderer, &theirs, &target);
            vulkan.stop_failing();
        });
        if vulkan.failed().is_none() {
            assert!(skip > 0, "{} is never called", C::NAME);
            break;
        }
        if let Some(picture) = picture {
            Picture(picture).expect_all(halves(RED, GREEN));
            assert_eq!(vulkan.live(), BTreeMap::new());
            survived = true;
        }
    }
    survived
}

/// wgpu itself mishandles a failure to make a semaphore or framebuffer, to end a command buffer, or to reset a pool of them.
#[test]
fn without_memory() {
    assert!(survives(vkBindBufferMemory));
    assert!(survives(vkCreateImage));
    assert!(survives(vkCreateImageView));
    assert!(survives(vkCreateBuffer));
    assert!(survives(vkCreateGraphicsPipelines));
    // wgpu makes these too, and may lose the device over them.
    survives(vkAllocateDescriptorSets);
    survives(vkAllocateCommandBuffers);
    survives(vkQueueSubmit);
}

#[test]
fn with_a_device_that_is_lost_in_a_submission() {
    for (with_features, skip) in [(false, 0), (true, 1), (false, 2)] {
        let vulkan = Intercept::new();
        with_adapter(vulkan.loader(), vk::API_VERSION_1_3, |instance, adapter| {
            let host = Host::new(instance, adapter, with_features);
            let (theirs, target) = (host.filled((4, 4), GREEN), host.filled((8, 4), BLUE));
            let renderer = host.renderer();
            vulkan.fail(vkQueueSubmit, skip, vk::Result::ERROR_DEVICE_LOST);
            assert_eq!(scenario(renderer, &theirs, &target), None);
        });
    }
}

#[test]
fn a_failed_recording_loses_its_draws_and_keeps_its_uploads() {
    for with_features in [false, true] {
        let vulkan = Intercept::new();
        with_adapter(vulkan.loader(), vk::API_VERSION_1_3, |instance, adapter| {
            let host = Host::new(instance, adapter, with_features);
            vulkan.fail(vkCreateImage, 0, NO_MEMORY);
            let refusal = on_wgpu::Renderer::new(&host.device, &host.queue, small_pages());
            assert!(matches!(refusal, Err(Error::OutOfMemory { .. })));
            let (mut renderer, target) = (host.renderer(), host.filled((8, 4), BLUE));
            let red = solid(&mut renderer, RED);
            let mut frame = renderer.begin_frame(&target).unwrap();
            frame.gui().draw(red.at((4.0, 0.0)));
            vulkan.fail(vkCreateBuffer, 0, NO_MEMORY);
            assert!(matches!(frame.finish(), Err(Error::OutOfMemory { .. })));

            let mut frame = renderer.begin_frame(&target).unwrap();
            frame.gui().draw(red.at((0.0, 0.0)));
            frame.finish().unwrap();
            expect(host.read(&target), halves(RED, BLUE));
        });
    }
}

#[test]
fn a_submission_that_wgpu_refuses_loses_its_draws_and_keeps_its_uploads() {
    let vulkan = Intercept::new();
    with_adapter(vulkan.loader(), vk::API_VERSION_1_3, |instance, adapter| {
        let host = Host::new(instance, adapter, false);
        let mut renderer = host.renderer();
        let [spare, surface] = [(); 2].map(|()| renderer.create_surface((8, 4)).unwrap());
        // As if another thread destroyed it while the recording was being made.
        let exported = std::cell::Cell::new(Some(renderer.export(spare).unwrap()));
        vulkan.after(vkCreateGraphicsPipelines, move |_| {
            exported.take().iter().for_each(wgpu::Texture::destroy)
        });
        let red = solid(&mut renderer, RED);
        renderer.canvas_on(surface).draw(red.at((4.0, 0.0)));
        expect_error(renderer.submit(), &["wgpu refused", "destroyed"]);
        renderer.canvas_on(surface).draw(red.at((0.0, 0.0)));
        Picture(renderer.read_pixels(surface).unwrap()).expect_all(halves(RED, CLEAR));
    });
}
