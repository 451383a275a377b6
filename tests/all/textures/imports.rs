//! A host's compressed images, arrays and depth, and its device without the features for blocks.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use ashfx::ash::vk::{self, ImageLayout as Layout};
use ashfx::gpu_allocator::MemoryLocation;

use super::depth::wall;
use super::*;
use crate::engine::*;

/// An image of the host's with these bytes, ready to be sampled. With several layers, its view is of an array.
fn uploaded(engine: &Engine, format: F, size: (u32, u32), layers: u32, bytes: &[u8]) -> SharedImage {
    let (raw, commands, extent) = (&engine.raw, engine.begin(), extent(size.into()).into());
    let info =
        vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(extent);
    let info = info.mip_levels(1).array_layers(layers).samples(vk::SampleCountFlags::TYPE_1);
    let staging =
        vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(vk::BufferUsageFlags::TRANSFER_SRC);
    let colour = vk::ImageAspectFlags::COLOR;
    let range = vk::ImageSubresourceRange::default().aspect_mask(colour).level_count(1).layer_count(layers);
    let region = vk::ImageSubresourceLayers::default().aspect_mask(colour).layer_count(layers);
    let region = vk::BufferImageCopy::default().image_subresource(region).image_extent(extent);
    unsafe {
        let image = raw
            .create_image(&info.usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST), None)
            .unwrap();
        let memory = engine.allocate(raw.get_image_memory_requirements(image), MemoryLocation::GpuOnly);
        raw.bind_image_memory(image, memory.memory(), memory.offset()).unwrap();
        let kind = if layers > 1 { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(kind).format(format);
        let view = raw.create_image_view(&info.subresource_range(range), None).unwrap();

        let buffer = raw.create_buffer(&staging, None).unwrap();
        let mut mapped =
            engine.allocate(raw.get_buffer_memory_requirements(buffer), MemoryLocation::CpuToGpu);
        raw.bind_buffer_memory(buffer, mapped.memory(), mapped.offset()).unwrap();
        mapped.mapped_slice_mut().unwrap()[..bytes.len()].copy_from_slice(bytes);
        let host = Image { image, view, format, size: size.into() };
        engine.barrier(commands, host, Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL);
        raw.cmd_copy_buffer_to_image(commands, buffer, image, Layout::TRANSFER_DST_OPTIMAL, &[region]);
        engine.barrier(commands, host, Layout::TRANSFER_DST_OPTIMAL, SAMPLED);
        engine.wait(engine.submit(commands));
        engine.at_end(move |engine| {
            engine.raw.destroy_image_view(view, None);
            engine.raw.destroy_image(image, None);
            engine.raw.destroy_buffer(buffer, None);
            [memory, mapped].into_iter().for_each(|it| engine.allocator.lock().unwrap().free(it).unwrap());
        });
        host.shared(false)
    }
}

fn painted(
    engine: &Engine,
    renderer: &mut Renderer,
    size: (u32, u32),
    draw: impl FnOnce(&mut Canvas),
) -> Texels {
    let surface = renderer.create_surface(size).unwrap();
    draw(&mut renderer.canvas_on(surface));
    engine.flush(renderer).unwrap();
    engine.read_surface(renderer, surface)
}

const GREY: Rgba8 = [132, 130, 132, 255];

fn grey_block() -> [u8; 8] {
    u64::from(16u16 << 11 | 32 << 5 | 16).to_le_bytes()
}

#[test]
fn blocks_stay_compressed_only_where_the_feature_is_enabled() {
    for engine in [Engine::with(vk::API_VERSION_1_1, |_| {}), Engine::bare()] {
        let mut renderer = engine.renderer();
        let levels = vec![[bc1(RED), grey_block()].concat(), bc1(BLUE).into()];
        let sprite = make(&mut renderer, &TextureData::new(F::BC1_RGB_SRGB_BLOCK, (7, 3), levels));
        let stored = if engine.features.texture_compression_bc { F::BC1_RGB_UNORM_BLOCK } else { UNORM };
        assert_eq!(renderer.shared_image(sprite).unwrap().format, stored);
        let picture = painted(&engine, &mut renderer, (7, 6), |canvas| {
            canvas.draw(sprite.at(Vec2::ZERO));
            canvas.set_sampling(Sampling::MIPMAP.bias(1.0));
            canvas.draw(sprite.at((0.0, 3.0)));
        });
        picture.expect_all(|x, y| {
            if y >= 3 {
                BLUE
            } else if x < 4 {
                RED
            } else {
                GREY
            }
        });

        let astc = TextureData::new(F::ASTC_4X4_SRGB_BLOCK, (4, 4), vec![vec![0; 16]]);
        let made = renderer.create_sprite_from_data(&astc, SpriteOptions::default());
        if engine.features.texture_compression_astc {
            made.unwrap();
        } else {
            expect_error(made, &["does not support", "ASTC_4X4"]);
        }
    }
}

#[test]
fn a_hosts_compressed_image_shows_in_its_true_colours() {
    let engine = Engine::with(vk::API_VERSION_1_1, |_| {});
    let mut renderer = engine.renderer();
    for format in [F::BC1_RGB_UNORM_BLOCK, F::BC1_RGBA_SRGB_BLOCK] {
        let shared = uploaded(&engine, format, (7, 3), 1, &[bc1(RED), grey_block()].concat());
        let sprite = unsafe { renderer.import_texture("blocks", shared) }.unwrap();
        painted(&engine, &mut renderer, (7, 3), |canvas| canvas.draw(sprite.at(Vec2::ZERO)))
            .expect_all(|x, _| if x < 4 { RED } else { GREY });
        expect_error(unsafe { renderer.import_surface("blocks", shared) }, &["COLOR_ATTACHMENT", "BC1"]);
    }
}

#[test]
fn the_holes_in_a_hosts_blocks_leave_no_fringe() {
    let engine = Engine::with(vk::API_VERSION_1_1, |_| {});
    let (mut renderer, hole) = (engine.renderer(), [0, 0, 0, 0, 255, 255, 255, 255]);
    let shared = uploaded(&engine, F::BC1_RGBA_UNORM_BLOCK, (8, 4), 1, &[bc1(WHITE), hole].concat());
    let sprite = unsafe { renderer.import_texture("blocks", shared) }.unwrap();
    let picture = painted(&engine, &mut renderer, (1, 1), |canvas| {
        canvas.set_sampling(Sampling::LINEAR);
        canvas.draw(sprite.at((-3.5, 0.0)));
    });
    picture.expect_all(|_, _| [128; 4]);
}

#[test]
fn a_bias_is_refused_on_a_device_that_has_none() {
    let engine = Engine::with(vk::API_VERSION_1_1, |features| features.mipmap_bias = false);
    let mut renderer = engine.renderer();
    let (surface, white) = (renderer.create_surface((1, 1)).unwrap(), renderer.white());
    let mut canvas = renderer.canvas_on(surface);
    canvas.set_sampling(Sampling::MIPMAP.bias(1.0));
    canvas.draw(white.at(Vec2::ZERO));
    expect_error(engine.flush(&mut renderer), &["does not support", "bias"]);
}

#[test]
fn a_hosts_array_is_read_and_gathered_in_its_true_colours() {
    let engine = Engine::bare();
    let mut renderer = engine.renderer();
    let shared = uploaded(&engine, F::R8G8B8A8_SRGB, (1, 1), 2, &[RED, GREY].concat());
    let array = unsafe { renderer.import_texture_as("layers", shared, TextureKind::Array) }.unwrap();
    let text = "uniform sampler2DArray t; layout(location = 0) out vec4 colour;
        void main() { colour = vec4(textureGather(t, vec3(1.0)).x, texture(t, vec3(1.0)).gba); }";
    let shader = renderer.add_shader(Program::vulkan(None, Source::new("a.frag", text)).unwrap()).unwrap();
    renderer.set_texture(shader, "t", array, Sampling::LINEAR).unwrap();
    let white = renderer.white();
    let picture = painted(&engine, &mut renderer, (1, 1), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(white.at(Vec2::ZERO));
    });
    picture.expect_all(|_, _| GREY);
}

#[test]
fn a_hosts_depth_hides_draws_and_is_written() {
    let engine = Engine::bare();
    let (mut renderer, depth) = (engine.renderer(), engine.image(DEPTH, (4, 2)));
    let commands = engine.begin();
    engine.barrier(commands, depth, Layout::UNDEFINED, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
    engine.wait(engine.submit(commands));
    let [first, second] = [(); 2].map(|()| renderer.create_surface((4, 2)).unwrap());
    unsafe { renderer.import_depth(first, depth.shared(false)) }.unwrap();
    renderer.canvas_on(first).clear_depth(1.0);
    wall(&mut renderer, first, 3.0, 0.0, RED);
    assert!(renderer.accesses().iter().any(|access| access.image == depth.image && access.written));
    renderer.free_surface(first).unwrap();
    engine.flush(&mut renderer).unwrap();

    unsafe { renderer.import_depth(second, depth.shared(false)) }.unwrap();
    renderer.canvas_on(second).clear(Colour::BLACK);
    wall(&mut renderer, second, 4.0, 100.0, GREEN);
    engine.flush(&mut renderer).unwrap();
    engine.read_surface(&renderer, second).expect_all(|x, _| if x < 3 { BLACK } else { GREEN });

    expect_error(renderer.depth_texture(second), &["lent"]);
    let (white, mut canvas) = (renderer.white(), renderer.canvas_on(second));
    canvas.set_stencil(Stencil::default());
    canvas.draw(white.at(Vec2::ZERO));
    expect_error(engine.flush(&mut renderer), &["stencil", "depth image"]);
}

#[test]
fn what_can_be_told_of_a_bad_loan_is_refused() {
    let engine = Engine::bare();
    let (mut renderer, good) = (engine.renderer(), engine.image(UNORM, (4, 2)).shared(false));
    let surface = renderer.create_surface((4, 2)).unwrap();
    let of = |format| SharedImage { format, ..good };
    let cases = [
        (SharedImage { image: vk::Image::null(), ..good }, "image of `bad` is null"),
        (SharedImage { view: vk::ImageView::null(), ..good }, "view of `bad` is null"),
        (SharedImage { size: (0, 2).into(), ..good }, "0x2"),
        (SharedImage { size: (1 << 20, 2).into(), ..good }, "1048576x2"),
        (of(F::UNDEFINED), "UNDEFINED"),
        (of(F::from_raw(-7)), "format of its view"),
        (of(F::G8_B8R8_2PLANE_420_UNORM), "one plane"),
        (of(F::R8G8B8A8_UINT), "shaders read floats"),
        (of(F::A2B10G10R10_SINT_PACK32), "shaders read floats"),
        (of(F::S8_UINT), "no colour"),
        (of(F::PVRTC1_2BPP_UNORM_BLOCK_IMG), "SAMPLED_IMAGE"),
    ];
    for (shared, cause) in cases {
        expect_error(unsafe { renderer.import_texture("bad", shared) }, &[cause]);
        expect_error(unsafe { renderer.import_surface("bad", shared) }, &[cause]);
    }
    expect_error(unsafe { renderer.import_surface("bad", of(DEPTH)) }, &["import_depth"]);
    expect_error(unsafe { renderer.import_depth(surface, good) }, &["no depth or stencil"]);
    let small = SharedImage { size: (2, 2).into(), ..of(DEPTH) };
    expect_error(unsafe { renderer.import_depth(surface, small) }, &["[4, 2]", "[2, 2]"]);
}
