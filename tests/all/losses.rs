//! A lost frame loses its draws and nothing else, and a call that returns `Ok` has its effect.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

use ashfx::ash::vk;
use ashfx::*;

use crate::common::*;
use crate::engine::{ATTACHED, Engine, SAMPLED, UNORM};
use crate::intercept::{Intercept, vkBeginCommandBuffer, vkCreateGraphicsPipelines, vkQueueSubmit};

/// Makes copies of every kind among draws, has `lose` drop those, and checks the copies. `run` submits and waits.
fn expect_copies_to_survive(
    renderer: &mut Renderer,
    run: impl Fn(&mut Renderer),
    lose: impl Fn(&mut Renderer),
) {
    let smooth = SurfaceOptions { samples: 4, ..SurfaceOptions::default() };
    let floats = SurfaceOptions::default().format(Format::Rgba16Float);
    let levels = SurfaceOptions { mipmaps: true, ..SurfaceOptions::default() };
    let [resized, copy, mipmapped, shown] = [smooth, floats, levels, SurfaceOptions::default()]
        .map(|options| renderer.create_surface_with((4, 4), options).unwrap());
    let brief = renderer.create_surface((4, 4)).unwrap();
    for (surface, colour) in [(resized, Colour::RED), (brief, Colour::BLUE), (mipmapped, Colour::WHITE)] {
        renderer.canvas_on(surface).clear(colour);
    }
    run(renderer);

    let area = PixelRect::new(0, 0, 2, 2);
    renderer.canvas_on(resized).clear(Colour::BLACK);
    renderer.resize_surface(resized, (9, 9)).unwrap();
    renderer.resize_surface(resized, (6, 6)).unwrap();
    renderer.copy_surface(brief, area, copy, (0, 0)).unwrap();
    // Uploads keep their order among the copies.
    renderer.update_sprite(brief, (0, 0), &image((2, 2), |_, _| GREEN)).unwrap();
    let [shared, own] = [SpriteOptions::default(), SpriteOptions::exact()]
        .map(|options| renderer.create_sprite_from_surface(brief, area, options).unwrap());
    renderer.update_sprite(own, (0, 0), &image((1, 1), |_, _| RED)).unwrap();
    renderer.free_surface(brief).unwrap();
    renderer.canvas_on(mipmapped).build_mipmaps(mipmapped);
    lose(renderer);
    lose(renderer);

    let mut canvas = renderer.canvas_on(shown);
    for (x, sprite) in [resized.sprite(), copy.sprite(), shared].into_iter().enumerate() {
        canvas.draw(sprite.at((x as f32, 0.0)));
    }
    canvas.draw(own.at((0.0, 1.0)));
    canvas.set_sampling(Sampling { filter: Filter::Mipmap, ..Sampling::NEAREST });
    canvas.draw(mipmapped.sprite().stretched(Rect::new(3.0, 0.0, 1.0, 1.0)));
    let readback = renderer.begin_readback(shown, PixelRect::new(0, 0, 4, 2)).unwrap();
    run(renderer);
    let picture = Picture(renderer.take_readback(readback).unwrap().unwrap());
    picture
        .expect_all(|x, y| [[RED, BLUE, GREEN, WHITE], [RED, GREEN, GREEN, GREEN]][y as usize][x as usize]);
}

#[test]
fn copies_survive_a_frame_that_is_too_large() {
    expect_copies_to_survive(
        &mut Rig::new(),
        |renderer| renderer.wait_until_idle().unwrap(),
        |renderer| {
            overfill(renderer);
            assert!(matches!(renderer.submit(), Err(Error::FrameTooLarge(_))));
        },
    );
}

#[test]
fn copies_survive_a_lack_of_memory() {
    const FULL: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;
    let vulkan = Intercept::new();
    let faults: [&dyn Fn(); 3] = [
        &|| vulkan.fail(vkBeginCommandBuffer, 0, FULL),
        &|| vulkan.fail(vkCreateGraphicsPipelines, 0, FULL),
        &|| vulkan.fail(vkQueueSubmit, 0, FULL),
    ];
    for fault in faults {
        expect_copies_to_survive(
            &mut Rig::on(Some(vulkan.loader()), RendererOptions { page_size: 64, ..Default::default() }),
            |renderer| renderer.wait_until_idle().unwrap(),
            |renderer| {
                fault();
                assert!(matches!(renderer.submit(), Err(Error::OutOfMemory { .. })));
            },
        );
    }
}

#[test]
fn copies_survive_a_discarded_recording() {
    let engine = Engine::new();
    expect_copies_to_survive(
        &mut engine.renderer(),
        |renderer| engine.flush(renderer).unwrap(),
        |renderer| {
            unsafe { renderer.record(engine.begin()).and_then(|lost| renderer.discarded(lost)) }.unwrap()
        },
    );
}

/// A change to the first pixel of the image with this number.
#[derive(Clone, Copy)]
enum Change {
    Draw(usize, Rgba8),
    Upload(usize, Rgba8),
    Copy { from: usize, to: usize },
}

/// Works on surfaces at random while some submissions are lost, and checks each against a model.
fn expect_only_draws_to_be_lost(
    renderer: &mut Renderer,
    run: impl Fn(&mut Renderer),
    lose: impl Fn(&mut Renderer),
) {
    let (mut dice, pixel) = (fastrand::Rng::with_seed(5), PixelRect::new(0, 0, 1, 1));
    let (mut colours, mut pending) = (Vec::new(), Vec::new());
    let mut live: Vec<(usize, Surface)> = Vec::new();
    for _ in 0..600 {
        if live.len() < 2 || live.len() < 12 && dice.u8(..4) == 0 {
            live.push((colours.len(), renderer.create_surface((2, 2)).unwrap()));
            colours.push(CLEAR);
            continue;
        }
        dice.shuffle(&mut live);
        let ((number, surface), (from, source)) = (live[0], live[1]);
        let colour = [dice.u8(..), dice.u8(..), 0, 255];
        match dice.u8(..9) {
            0 => {
                renderer.canvas_on(surface).clear(Colour::from(colour));
                pending.push(Change::Draw(number, colour));
            }
            1 => {
                renderer.update_sprite(surface, (0, 0), &image((1, 1), |_, _| colour)).unwrap();
                pending.push(Change::Upload(number, colour));
            }
            2 | 3 => {
                renderer.copy_surface(source, pixel, surface, (0, 0)).unwrap();
                pending.push(Change::Copy { from, to: number });
            }
            4 => renderer.resize_surface(surface, (dice.u32(1..5), dice.u32(1..5))).unwrap(),
            5 | 6 => renderer.free_surface(live.swap_remove(0).1).unwrap(),
            7 => {
                lose(renderer);
                pending.retain(|change| !matches!(change, Change::Draw(..)));
            }
            _ => {
                let mut read = |&(number, surface): &(usize, Surface)| {
                    (number, renderer.begin_readback(surface, pixel).unwrap())
                };
                let readbacks: Vec<(usize, _)> = live.iter().map(&mut read).collect();
                run(renderer);
                for change in pending.drain(..) {
                    match change {
                        Change::Draw(to, colour) | Change::Upload(to, colour) => colours[to] = colour,
                        Change::Copy { from, to } => colours[to] = colours[from],
                    }
                }
                for (number, readback) in readbacks {
                    Picture(renderer.take_readback(readback).unwrap().unwrap()).expect(0, 0, colours[number]);
                }
            }
        }
    }
    run(renderer);
}

#[test]
fn random_work_loses_only_its_draws() {
    // So small a table also has textures moving into it all the time.
    let options = RendererOptions { texture_table: 8, page_size: 64, ..RendererOptions::default() };
    let engine = Engine::new();
    expect_only_draws_to_be_lost(
        &mut Renderer::new(&unsafe { Device::adopt(engine.loan()) }.unwrap(), options.clone()).unwrap(),
        |renderer| engine.flush(renderer).unwrap(),
        |renderer| {
            unsafe { renderer.record(engine.begin()).and_then(|lost| renderer.discarded(lost)) }.unwrap()
        },
    );
    let vulkan = Intercept::new();
    expect_only_draws_to_be_lost(
        &mut Rig::on(Some(vulkan.loader()), options),
        |renderer| renderer.wait_until_idle().unwrap(),
        |renderer| {
            vulkan.fail(vkQueueSubmit, 0, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
            assert!(renderer.submit().is_err());
        },
    );
}

#[test]
fn the_next_frame_takes_the_number_of_a_discarded_one() {
    let engine = Engine::new();
    let image = engine.image(UNORM, (2, 2));
    let mut renderer = engine.renderer_for(image.output());
    for number in 0..3 {
        let lost = [number, number + 1].map(|number| {
            let frame = renderer.begin_frame().unwrap();
            assert_eq!(frame.inputs().frame, number);
            unsafe { frame.record_to(engine.begin(), image.going(ATTACHED, SAMPLED)) }.unwrap()
        });
        unsafe { renderer.discarded(lost[0]) }.unwrap();
        engine.frame(&mut renderer, image, |frame| assert_eq!(frame.inputs().frame, number)).unwrap();
    }
}

#[test]
fn a_resized_application_surface_stops_following_its_output() {
    for size in [(3, 2), (8, 8)] {
        let mut rig = Rig::new();
        let output = rig.add_offscreen((8, 8), OutputOptions::default()).unwrap();
        let application = rig.application_surface(output).unwrap();
        rig.resize_surface(application, size).unwrap();
        rig.resize((12, 12)).unwrap();
        rig.begin_frame().unwrap().present().unwrap();
        assert_eq!(rig.size_of(application).unwrap(), size.into());
    }
}

#[test]
fn feature_structs_can_be_attached_again_and_after_a_move() {
    fn chain(info: &vk::DeviceCreateInfo) -> Vec<vk::StructureType> {
        let first = unsafe { info.p_next.cast::<vk::BaseInStructure>().as_ref() };
        let links = std::iter::successors(first, |link| unsafe { link.p_next.as_ref() });
        links.take(10).map(|link| link.s_type).collect()
    }
    let mut features = Features::none(vk::API_VERSION_1_3);
    (features.dynamic_rendering, features.synchronization2) = (true, true);
    let mut structs = Box::new(features.structs());
    let mut own = vk::PhysicalDeviceVulkan11Features::default();
    let first = chain(&structs.attach(vk::DeviceCreateInfo::default().push_next(&mut own)));
    assert_eq!((first.len(), first[3]), (4, own.s_type));
    assert_eq!(chain(&structs.attach(Default::default())), first[..3]);
    let mut moved = *structs;
    drop(structs);
    assert_eq!(chain(&moved.attach(Default::default())), first[..3]);
}
