//! The renderer's own limits, and devices that have no more than Vulkan demands.

use ashfx::ash::vk::{self, FormatFeatureFlags as Can, MemoryPropertyFlags as Kind};
use ashfx::glam::Vec4;
use ashfx::shader::{Program, Source, TextureKind};
use ashfx::*;

use crate::common::*;
use crate::embedding::halves;
use crate::intercept::*;
use crate::misuse::expect_working;

fn rig_through(vulkan: &Intercept) -> Rig {
    Rig::on(
        Some(vulkan.loader()),
        RendererOptions { page_size: 256, compile_threads: 1, ..Default::default() },
    )
}

/// The specification's minimum of each limit and format that ashfx touches, and no optional feature.
fn lower_to_minimum(vulkan: &Intercept) {
    vulkan.edit_properties(|properties| {
        let limits = &mut properties.limits;
        (limits.max_image_dimension2_d, limits.max_image_dimension_cube, limits.max_image_dimension3_d) =
            (4096, 4096, 256);
        (limits.max_framebuffer_width, limits.max_framebuffer_height) = (4096, 4096);
        limits.max_viewport_dimensions = [4096; 2];
        (limits.max_vertex_output_components, limits.max_fragment_input_components) = (64, 64);
        (limits.max_vertex_input_attributes, limits.max_fragment_combined_output_resources) = (16, 4);
        (limits.max_storage_buffer_range, limits.max_sampler_anisotropy) = (1 << 27, 1.0);
    });
    vulkan.edit_features(|features| *features = Default::default());
    vulkan.edit_queues(|family| family.timestamp_valid_bits = 0);
    vulkan.edit_formats(|format, can| match format {
        vk::Format::R4G4B4A4_UNORM_PACK16 | vk::Format::D24_UNORM_S8_UINT => *can = Can::empty(),
        vk::Format::D32_SFLOAT_S8_UINT => *can = Can::DEPTH_STENCIL_ATTACHMENT,
        vk::Format::R32_SFLOAT | vk::Format::R32G32B32A32_SFLOAT => {
            *can &= !(Can::SAMPLED_IMAGE_FILTER_LINEAR | Can::COLOR_ATTACHMENT_BLEND);
        }
        _ => {}
    });
}

/// Passes `count` vectors between the stages, and shows their mean.
fn with_varyings(count: usize) -> Program {
    let (declared, each) =
        (format!("varying vec4 v[{count}];"), format!("for (int i = 0; i < {count}; i++)"));
    let vertex = format!(
        "attribute vec3 in_Position; {declared} void main() {{ {each} v[i] = vec4(1.0, 0.0, 0.0, 1.0); \
         gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.0); }}"
    );
    let fragment = format!("{declared} void main() {{ {each} gl_FragColor += v[i] / {count}.0; }}");
    Program::gamemaker(Some(Source::new("wide.vsh", vertex)), Source::new("wide.fsh", fragment)).unwrap()
}

#[test]
fn the_least_device_draws_the_same_picture() {
    let scene = |rig: &mut Rig| {
        let sprite = rig.sprite((16, 16), |x, y| [x as u8 * 16, y as u8 * 16, 200, 255]);
        let smooth = SurfaceOptions { samples: 4, mipmaps: true, ..SurfaceOptions::default() };
        let (surface, font) = (rig.create_surface_with((32, 32), smooth).unwrap(), rig.default_font());
        let mut canvas = rig.canvas_on(surface);
        canvas.set_depth_test(DepthTest::default());
        canvas.set_sampling(Sampling::LINEAR);
        canvas.draw(sprite.at((8.0, 8.0)));
        canvas.set_depth(5.0);
        canvas.timed("text", |canvas| canvas.draw(font.text("least").at((2.0, 12.0))));
        canvas.build_mipmaps(surface);
        rig.set_post_options(PostOptions { compute: Compute::Always, ..PostOptions::default() });
        rig.post_process(surface, surface, &[effects::Bloom { radius: 4.0, ..Default::default() }]).unwrap();
        rig.read(surface)
    };
    let vulkan = Intercept::new();
    lower_to_minimum(&vulkan);
    let mut least = rig_through(&vulkan);
    let picture = scene(&mut least);
    assert!(picture.count(|pixel| pixel[3] == 255) > 256);
    picture.expect_like(&scene(&mut Rig::new()), 2);
    assert_eq!((least.timings().len(), vulkan.count(vkCreateQueryPool)), (0, 0));
    assert_eq!((least.indexes_textures(), vulkan.count(vkCreateComputePipelines)), (false, 0));
}

#[test]
fn what_the_least_device_lacks_is_refused_by_name() {
    let vulkan = Intercept::new();
    lower_to_minimum(&vulkan);
    let mut rig = rig_through(&vulkan);
    let white = rig.white();
    expect_error(rig.create_surface((4097, 1)), &["4097x1", "4096"]);
    let volume = TextureOptions { kind: TextureKind::Volume, ..TextureOptions::default() };
    expect_error(rig.create_texture((1, 1), &[0; 4 * 257], volume), &["257", "256"]);

    expect_error(rig.add_shader(with_varyings(14)), &["56 numbers in varyings", "52"]);
    let widest = rig.add_shader(with_varyings(13)).unwrap();
    let cover = |shader| move |canvas: &mut Canvas| (canvas.set_shader(shader), canvas.cover(white)).1;
    rig.paint((2, 2), cover(widest)).expect_all(|_, _| RED);
    let four = "void main() { for (int i = 0; i < 4; i++) gl_FragData[i] = vec4(1.0); }";
    let four = Program::gamemaker(None, Source::new("four.fsh", four)).unwrap();
    expect_error(rig.add_shader(four), &["4 colour outputs", "3"]);

    let [first, second] = [(); 2].map(|()| rig.create_surface((2, 2)).unwrap());
    let mut canvas = rig.canvas_on(first);
    canvas.push_targets(&[first, second]);
    canvas.cover(white);
    canvas.set_blend(Blend::OFF);
    canvas.cover(white);
    canvas.pop_target();
    expect_error(rig.submit(), &["only some targets"]);
    rig.read(first).expect_all(|_, _| WHITE);
    rig.read(second).expect_all(|_, _| CLEAR);
    expect_error(rig.depth_texture(first), &["sampling this depth buffer"]);

    // Floats that cannot be blended or filtered are still drawn on and read.
    let floats =
        rig.create_surface_with((2, 1), SurfaceOptions::default().format(Format::Rgba32Float)).unwrap();
    rig.canvas_on(floats).cover(white);
    expect_error(rig.submit(), &["blending in R32G32B32A32_SFLOAT", "Blend::OFF"]);
    let texels = [Vec4::new(1.0, 0.0, 0.0, 1.0), Vec4::new(0.0, 0.0, 1.0, 1.0)];
    rig.write_texture(floats, PixelRect::new(0, 0, 2, 1), bytemuck::bytes_of(&texels)).unwrap();
    let picture = rig.paint((8, 1), |canvas| (canvas.set_sampling(Sampling::LINEAR), canvas.cover(floats)).1);
    picture.expect_all(halves(RED, BLUE));
}

#[test]
fn the_most_varyings_and_samplers_are_valid_on_a_real_device() {
    let mut rig = Rig::new();
    let limits = rig.device().properties().limits;
    let most =
        (limits.max_vertex_output_components.min(limits.max_fragment_input_components) as usize - 12) / 4;
    let widest = rig.add_shader(with_varyings(most)).unwrap();
    let samplers = rig.fragment("uniform sampler2D s[15]; void main() { for (int i = 0; i < 15; i++) gl_FragColor += texture2D(s[i], v_vTexcoord) / 15.0; }");
    let red = rig.solid((2, 2), RED);
    (0..15)
        .for_each(|index| rig.set_texture(samplers, &format!("s[{index}]"), red, Sampling::NEAREST).unwrap());
    let point = [Vertex::new((0.5, 0.5), Colour::WHITE, (0.0, 0.0))];
    for shader in [widest, samplers] {
        let picture = rig.paint((2, 1), |canvas| {
            canvas.set_shader(shader);
            canvas.draw(Vertices::new(Vertex::format(), Primitive::Points, &point));
            canvas.draw(red.at((1.0, 0.0)));
        });
        picture.expect_all(|_, _| RED);
    }
}

#[test]
fn an_rgba4_surface_is_stored_wider_where_it_cannot_be_drawn_on() {
    let vulkan = Intercept::new();
    vulkan.edit_formats(|format, can| {
        if format == vk::Format::R4G4B4A4_UNORM_PACK16 {
            *can = Can::SAMPLED_IMAGE;
        }
    });
    let mut rig = rig_through(&vulkan);
    let surface = rig.create_surface_with((4, 4), SurfaceOptions::named("small").format(Format::Rgba4));
    let surface = surface.unwrap();
    rig.canvas_on(surface).clear(Colour::RED);
    let picture = rig.read(surface);
    assert_eq!(picture.0.format(), Format::Rgba8);
    picture.expect_all(|_, _| RED);
}

#[test]
fn frame_data_is_mirrored_where_the_cpu_cannot_reach_device_memory() {
    let vulkan = Intercept::new();
    // One real kind of memory poses as the two of a discrete GPU.
    vulkan.edit_memory(|memory| {
        memory.memory_type_count = 2;
        memory.memory_types[0].property_flags = Kind::DEVICE_LOCAL;
        memory.memory_types[1] =
            memory.memory_types[0].property_flags(Kind::HOST_VISIBLE | Kind::HOST_COHERENT);
    });
    vulkan.after(vkGetBufferMemoryRequirements2, |(.., needs)| {
        answer(needs).memory_requirements.memory_type_bits = 0b11
    });
    vulkan.around(vkAllocateMemory, |(device, info, callbacks, out), next| {
        next((device, &argument(info).memory_type_index(0), callbacks, out))
    });
    let mut rig = rig_through(&vulkan);
    let shader = rig.fragment("uniform float red; void main() { gl_FragColor = vec4(red, 0.0, 0.0, 1.0); }");
    let (red, white) = (rig.uniform::<f32>(shader, "red").unwrap(), rig.white());
    // The second frame outgrows the first one's buffers.
    for (frames, repeats) in (1..).zip([1, 400, 1]) {
        let picture = rig.paint((64, 2), |canvas| {
            canvas.set_shader(shader);
            canvas.set(red, frames as f32 / 255.0);
            canvas.cover(white);
            for x in (0..64).cycle().take(64 * repeats) {
                canvas.set(red, x as f32 / 63.75);
                canvas.draw(white.at((x as f32, 0.0)));
            }
        });
        picture.expect_within(0, |x, y| [if y == 0 { 4 * x as u8 } else { frames as u8 }, 0, 0, 255]);
        assert_eq!(vulkan.count(vkCmdCopyBuffer), frames);
    }
}

#[test]
fn no_buffer_exceeds_the_largest_allocation() {
    const MOST: u64 = 1 << 20;
    let vulkan = Intercept::new();
    vulkan.edit_chained(|limits: &mut vk::PhysicalDeviceMaintenance3Properties| {
        limits.max_memory_allocation_size = MOST
    });
    vulkan.after(vkCreateBuffer, |(_, info, ..)| assert!(argument(info).size <= MOST));
    let mut rig = rig_through(&vulkan);
    expect_error(rig.create_surface_with((1024, 1024), SurfaceOptions::named("map")), &["map", "1048576"]);
    let vertices = vec![0.0f32; 6 * 50_000];
    expect_error(
        rig.create_mesh(Vertices::new(Vertex::format(), Primitive::Points, &vertices)),
        &["1200000"],
    );

    // Uploads that exceed it together are spread over several buffers.
    let colour = |index: u32| [index as u8 * 30, 9, 0, 255];
    let sprites: Vec<_> = (0..8).map(|index| rig.solid((300, 300), colour(index))).collect();
    let picture =
        rig.paint((8, 1), |canvas| canvas.draw_all((0..8).map(|x| sprites[x].at((x as f32, -299.0)))));
    picture.expect_within(0, |x, _| colour(x));

    let white = rig.white();
    let many = |count| move |canvas: &mut Canvas| canvas.draw_all((0..count).map(|_| white.at((0.0, 0.0))));
    rig.paint((1, 1), many(30_000)).expect(0, 0, WHITE);
    assert!(matches!(rig.try_paint((1, 1), many(80_000)), Err(Error::FrameTooLarge(_))));
    expect_working(&mut rig);
}

#[test]
fn a_full_texture_table_costs_draws_until_there_is_room() {
    let mut rig =
        Rig::with(RendererOptions { texture_table: 12, page_size: 64, ..RendererOptions::default() });
    let colour = |index: u32| [index as u8 * 10, 99, 0, 255];
    let surface = rig.create_surface((24, 1)).unwrap();
    let mut draws_for = |count: u32| {
        let create =
            |index| rig.create_sprite(&image((1, 1), |_, _| colour(index)), SpriteOptions::exact()).unwrap();
        let sprites: Vec<_> = (0..count).map(create).collect();
        let mut canvas = rig.canvas_on(surface);
        canvas.draw_all((0..24).map(|x| sprites[x % sprites.len()].at((x as f32, 0.0))));
        sprites.into_iter().for_each(|sprite| rig.free_sprite(sprite).unwrap());
        rig.read(surface).expect_within(0, |x, _| colour(x % count));
        (rig.stats().draws, rig.stats().breaks.texture)
    };
    let draws = [4, 24, 4].map(&mut draws_for);
    let roomy = if rig.indexes_textures() { (1, 0) } else { (24, 23) };
    assert_eq!(draws, [roomy, (24, 23), roomy]);
}

#[test]
fn textures_made_while_the_table_was_full_batch_once_it_has_room() {
    let mut rig =
        Rig::with(RendererOptions { texture_table: 12, page_size: 64, ..RendererOptions::default() });
    let target = rig.create_surface((40, 20)).unwrap();
    let fillers = [(); 12].map(|()| rig.create_surface((1, 1)).unwrap());
    let own = rig.create_sprite(&image((1, 1), |_, _| RED), SpriteOptions::exact()).unwrap();
    let (shared, neighbour) = (rig.solid((1, 1), GREEN), rig.solid((1, 1), BLUE));
    let surface = rig.create_surface((1, 1)).unwrap();
    let (depth, font) = (rig.depth_texture(surface).unwrap(), rig.default_font());
    let draw = |rig: &mut Rig| {
        let mut canvas = rig.canvas_on(surface);
        canvas.clear(Colour::WHITE);
        canvas.clear_depth(1.0);
        let mut canvas = rig.canvas_on(target);
        canvas.clear(Colour::BLACK);
        for (x, sprite) in [own, shared, surface.sprite(), neighbour].into_iter().enumerate() {
            canvas.draw(sprite.at((x as f32, 0.0)));
        }
        canvas.draw(font.text("ash").at((5.0, 2.0)));
        let (picture, draws) = (rig.read(target), rig.stats().draws);
        assert_eq!([0, 1, 2, 3].map(|x| picture.at(x, 0)), [RED, GREEN, WHITE, BLUE]);
        assert_eq!(rig.paint((1, 1), |canvas| canvas.draw(depth.at((0.0, 0.0)))).at(0, 0)[0], 255);
        (picture, draws)
    };
    let (before, draws) = draw(&mut rig);
    assert_eq!(draws, 5);
    fillers.into_iter().for_each(|filler| rig.free_surface(filler).unwrap());
    rig.wait_until_idle().unwrap();
    let (after, draws) = draw(&mut rig);
    after.expect_like(&before, 0);
    assert_eq!(draws, if rig.indexes_textures() { 1 } else { 5 });
}

#[test]
fn a_frame_past_a_limit_is_dropped_and_the_next_is_right() {
    let mut rig = Rig::new();
    let shader =
        rig.fragment("uniform vec4 big[4096]; void main() { gl_FragColor = big[int(gl_FragCoord.x)]; }");
    let (big, white) = (rig.uniform_array::<Vec4>(shader, "big").unwrap(), rig.white());
    let vertices = vec![0.0f32; 6 << 18];
    type Flood<'a> = &'a dyn Fn(&mut Canvas);
    let floods: [(&str, Flood); 4] = [
        ("sprites", &|canvas| canvas.draw_all(std::iter::repeat_n(white.at((0.0, 0.0)), (1 << 24) + 1))),
        ("uniforms", &|canvas| {
            canvas.set_shader(shader);
            for round in 0..2100 {
                canvas.set_array(big, &[Vec4::splat(round as f32)]);
                canvas.draw(white.at((0.0, 0.0)));
            }
        }),
        ("vertices", &|canvas| {
            (0..90).for_each(|_| canvas.draw(Vertices::new(Vertex::format(), Primitive::Points, &vertices)))
        }),
        ("batches", &|canvas| (0..=1 << 21).for_each(|_| canvas.timed("", |_| {}))),
    ];
    for (limit, flood) in floods {
        // An upload that was placed among the dropped draws still happens.
        let (sprite, surface) = (rig.solid((4, 4), RED), rig.create_surface((4, 4)).unwrap());
        rig.canvas_on(surface).clear(Colour::RED);
        rig.update_sprite(sprite, (0, 0), &image((4, 4), |_, _| BLUE)).unwrap();
        flood(&mut rig.canvas_on(surface));
        let outcome = rig.submit();
        assert!(
            matches!(&outcome, Err(Error::FrameTooLarge(what)) if what.contains(limit)),
            "{limit}: {outcome:?}"
        );
        rig.read(surface).expect_all(|_, _| CLEAR);
        rig.paint((8, 4), |canvas| canvas.draw(sprite.at((0.0, 0.0)))).expect_all(halves(BLUE, CLEAR));
    }
}
