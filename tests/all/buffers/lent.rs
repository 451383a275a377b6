//! A host's buffers, which its own commands write just before each recording.
#![allow(clippy::undocumented_unsafe_blocks, reason = "the tests keep the host's contract, under validation")]

use ashfx::ash::vk::{self, AccessFlags as Access, BufferUsageFlags as Usage, PipelineStageFlags as Stage};
use ashfx::gpu_allocator::MemoryLocation;

use super::*;
use crate::engine::*;
use crate::engine_pass::EnginePass;

fn host_buffer(engine: &Engine, size: u64, usage: Usage) -> SharedBuffer {
    let usage = usage | Usage::TRANSFER_DST;
    unsafe {
        let buffer =
            engine.raw.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None).unwrap();
        let memory =
            engine.allocate(engine.raw.get_buffer_memory_requirements(buffer), MemoryLocation::CpuToGpu);
        engine.raw.bind_buffer_memory(buffer, memory.memory(), memory.offset()).unwrap();
        engine.at_end(move |engine| {
            engine.raw.destroy_buffer(buffer, None);
            engine.allocator.lock().unwrap().free(memory).unwrap();
        });
        SharedBuffer { buffer, size, usage }
    }
}

fn write<T: bytemuck::Pod>(
    engine: &Engine,
    commands: vk::CommandBuffer,
    to: SharedBuffer,
    at: u64,
    data: &[T],
) {
    unsafe { engine.raw.cmd_update_buffer(commands, to.buffer, at, bytemuck::cast_slice(data)) };
}

fn barrier(
    engine: &Engine,
    commands: vk::CommandBuffer,
    buffer: vk::Buffer,
    [old, new]: [(Stage, Access); 2],
) {
    let barrier = vk::BufferMemoryBarrier::default().buffer(buffer).size(vk::WHOLE_SIZE);
    let barriers = [barrier.src_access_mask(old.1).dst_access_mask(new.1)];
    unsafe {
        engine.raw.cmd_pipeline_barrier(commands, old.0, new.0, Default::default(), &[], &barriers, &[])
    };
}

const COPIED: (Stage, Access) = (Stage::TRANSFER, Access::TRANSFER_WRITE);
const COMPUTED: (Stage, Access) = (Stage::COMPUTE_SHADER, Access::SHADER_WRITE);

/// Draws a frame of this size on the host's image, and then another inside its pass. `set_up` lends the buffers.
fn in_both_ways<T>(
    engine: &Engine,
    size: (u32, u32),
    set_up: impl Fn(&mut Renderer) -> T,
    write: impl Fn(vk::CommandBuffer) -> (Stage, Access),
    draw: impl Fn(&mut Canvas, &T),
) -> [Texels; 2] {
    let (image, pass) =
        (engine.image(UNORM, size), EnginePass::new(engine, &[UNORM], size, vk::SampleCountFlags::TYPE_1));
    [false, true].map(|in_pass| {
        let mut renderer = if in_pass { engine.renderer() } else { engine.renderer_for(image.output()) };
        if in_pass {
            pass.add_output(&mut renderer, 0, Encoding::default()).unwrap();
        }
        let (lent, commands) = (set_up(&mut renderer), engine.begin());
        let mut frame = renderer.begin_frame().unwrap();
        draw(&mut frame.output_canvas(), &lent);
        let written = write(commands);
        for read in frame.buffer_accesses() {
            barrier(engine, commands, read.buffer, [written, (read.stages, read.access)]);
        }
        let recording = if in_pass {
            let recording = unsafe { frame.record_for_pass(commands) }.unwrap();
            pass.begin(commands);
            unsafe { renderer.record_in_pass(recording, commands) }.unwrap();
            pass.end(commands);
            recording
        } else {
            engine.fill(commands, image, [0.0, 0.0, 0.0, 1.0], ATTACHED);
            unsafe { frame.record_to(commands, image.going(ATTACHED, ATTACHED)) }.unwrap()
        };
        engine.complete(&mut renderer, commands, recording).unwrap();
        engine.read(if in_pass { pass.results[0] } else { image }, ATTACHED)
    })
}

/// Makes a compute pipeline with these storage buffers, and gives what dispatches one group of it.
fn compute<'a>(
    engine: &'a Engine,
    code: &str,
    buffers: &[SharedBuffer],
) -> impl Fn(vk::CommandBuffer) + use<'a> {
    let (raw, kind, count) = (&engine.raw, vk::DescriptorType::STORAGE_BUFFER, buffers.len() as u32);
    let compiler = shaderc::Compiler::new().unwrap();
    let spirv =
        compiler.compile_into_spirv(code, shaderc::ShaderKind::Compute, "host's", "main", None).unwrap();
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(1);
    let bindings =
        Vec::from_iter((0..count).map(|at| binding.binding(at).stage_flags(vk::ShaderStageFlags::COMPUTE)));
    let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: count }];
    let whole = |it: &SharedBuffer| vk::DescriptorBufferInfo::default().buffer(it.buffer).range(it.size);
    let (infos, point) = (Vec::from_iter(buffers.iter().map(whole)), vk::PipelineBindPoint::COMPUTE);
    unsafe {
        let module = raw
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv.as_binary()), None)
            .unwrap();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let sets = [raw.create_descriptor_set_layout(&info, None).unwrap()];
        let layout = raw
            .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&sets), None)
            .unwrap();
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
        let info =
            vk::ComputePipelineCreateInfo::default().stage(stage.module(module).name(c"main")).layout(layout);
        let pipeline = raw.create_compute_pipelines(Default::default(), &[info], None).unwrap()[0];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = raw.create_descriptor_pool(&info, None).unwrap();
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&sets);
        let set = raw.allocate_descriptor_sets(&info).unwrap()[0];
        let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kind).buffer_info(&infos);
        raw.update_descriptor_sets(&[write], &[]);
        engine.at_end(move |Engine { raw, .. }| {
            raw.destroy_descriptor_pool(pool, None);
            raw.destroy_pipeline(pipeline, None);
            raw.destroy_pipeline_layout(layout, None);
            raw.destroy_descriptor_set_layout(sets[0], None);
            raw.destroy_shader_module(module, None);
        });
        move |commands| {
            raw.cmd_bind_pipeline(commands, point, pipeline);
            raw.cmd_bind_descriptor_sets(commands, point, layout, 0, &[set], &[]);
            raw.cmd_dispatch(commands, 1, 1, 1);
        }
    }
}

#[test]
fn the_manuals_particles_are_written_counted_and_drawn_without_a_readback() {
    let engine = Engine::new();
    let particles = host_buffer(&engine, 4 * 16, Usage::STORAGE_BUFFER);
    let instances = host_buffer(&engine, 4 * 32, Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER);
    let command =
        host_buffer(&engine, 16, Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER | Usage::TRANSFER_SRC);
    let dispatch = compute(&engine, example(2), &[particles, instances, command]);
    let simulate = |commands| {
        let alive =
            [[0.0f32, 0.0, 1.0, 0.0], [1.0, 0.0, 0.0, 0.0], [2.0, 0.0, 1.0, 1.0], [3.0, 0.0, 0.4, 0.0]];
        write(&engine, commands, particles, 0, &alive);
        // What lies past the count would show.
        write(&engine, commands, instances, 0, &[SpriteInstance::new(0, (1.0, 0.0)); 4]);
        write(&engine, commands, command, 0, &[SpriteInstance::VERTEX_COUNT, 0, 0, 0]);
        for SharedBuffer { buffer, .. } in [particles, instances, command] {
            barrier(&engine, commands, buffer, [COPIED, (COMPUTED.0, Access::SHADER_READ | COMPUTED.1)]);
        }
        dispatch(commands);
        COMPUTED
    };
    let set_up = |renderer: &mut Renderer| {
        let sprites = [RED, GREEN]
            .map(|ink| renderer.create_sprite(&image((1, 1), |_, _| ink), Default::default()).unwrap());
        (
            sprites,
            [instances, command].map(|buffer| unsafe { renderer.import_buffer("lent", buffer) }.unwrap()),
        )
    };
    let pictures =
        in_both_ways(&engine, (4, 2), set_up, simulate, |canvas, (sprites, [instances, command])| {
            canvas.draw(instances.sprites(sprites).indirect(*command));
            canvas.set_world(Mat4::from_translation(Vec3::Y));
            canvas.set_shaping(Shaping { grid: Some(Grid::Cells(3, 2)), ..Shaping::default() });
            canvas.draw(instances.sprites(sprites).indirect(*command));
        });
    pictures.iter().for_each(|picture| picture.expect_all(row([RED, BLACK, GREEN, red(102)])));
}

#[test]
fn one_buffer_holds_vertices_indices_instances_commands_and_storage() {
    let engine = Engine::new();
    let usage = Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER | Usage::STORAGE_BUFFER;
    let all = host_buffer(&engine, 512, usage);
    let fill = |commands| {
        write(&engine, commands, all, 16, &PIXEL.map(|[x, y]| [9.0, x, y]));
        write(&engine, commands, all, 0, &[9u16, 0, 1, 2, 3, 9]);
        write(&engine, commands, all, 80, &[0u32, 1, 2, 3]);
        write(&engine, commands, all, 96, &[0.0f32, 1.0, 2.0]);
        write(&engine, commands, all, 128, &[4u32, 2, 0, 0]);
        write(&engine, commands, all, 144, &[4u32, 1, 1, 0, 0]);
        write(&engine, commands, all, 256, &[RED, GREEN, BLUE]);
        COPIED
    };
    let set_up = |renderer: &mut Renderer| {
        let shader = inking(
            renderer,
            "in vec2 in_Position; in float x; readonly buffer Inks { uint inks[]; };",
            "p = in_Position + vec2(x, 0.0); ink = unpackUnorm4x8(inks[gl_InstanceIndex]);",
        );
        let buffer = unsafe { renderer.import_buffer("all", all) }.unwrap();
        renderer.set_buffer(shader, "Inks", buffer.range(256..)).unwrap();
        (shader, buffer)
    };
    let format = VertexFormat::builder().padding(4).position_2d().build().unwrap();
    let places = VertexFormat::builder().named("x", ElementType::Float1).build().unwrap();
    let pictures = in_both_ways(&engine, (3, 6), set_up, fill, |canvas, &(shader, buffer)| {
        let strip = Vertices::in_buffer(&format, Primitive::TriangleStrip, buffer.range(16..64));
        let short = strip.indexed_by(buffer.range(2..10), IndexType::U16);
        let whole = strip.indexed_by(buffer.range(..12), IndexType::U16);
        let long = strip.indexed_by(buffer.range(80..96), IndexType::U32);
        let instances = Instances::in_buffer(&places, buffer.range(96..108));
        let [strip, short, whole, long] =
            [strip, short, whole, long].map(|vertices| vertices.instanced(instances));
        canvas.set_shader(shader);
        let indirect = [strip.indirect(buffer.range(128..)), whole.indirect(buffer.range(144..164))];
        for (y, draw) in (0u8..).zip([strip, short, long].into_iter().chain(indirect)) {
            canvas.set_world(Mat4::from_translation(Vec3::Y * f32::from(y)));
            canvas.draw(draw);
        }
        // The command's two instances overrule the bare count. They have no attributes, and the built-in shader takes white for the colour.
        canvas.reset_shader();
        canvas.set_world(Mat4::from_translation(Vec3::Y * 5.0));
        canvas.draw(
            Vertices::new(&positions(), Primitive::TriangleStrip, &PIXEL)
                .instanced(0)
                .indirect(buffer.range(128..)),
        );
    });
    let full = [RED, GREEN, BLUE];
    let rows = [full, full, full, [RED, GREEN, BLACK], [RED, BLACK, BLACK], [WHITE, BLACK, BLACK]];
    pictures.iter().for_each(|picture| picture.expect_all(|x, y| rows[y as usize][x as usize]));
}

#[test]
fn an_indirect_draw_finds_indices_of_ours_or_says_that_the_driver_cannot() {
    let engine = Engine::new();
    let (image, command) = (engine.image(UNORM, (1, 1)), host_buffer(&engine, 20, Usage::INDIRECT_BUFFER));
    let commands = engine.begin();
    write(&engine, commands, command, 0, &[4u32, 1, 0, 0, 0]);
    barrier(
        &engine,
        commands,
        command.buffer,
        [COPIED, (Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ)],
    );
    engine.wait(engine.submit(commands));
    let (mut renderer, format) = (engine.renderer_for(image.output()), positions());
    let command = unsafe { renderer.import_buffer("command", command) }.unwrap();
    let streamed = Vertices::new(&format, Primitive::TriangleStrip, &PIXEL).indexed(&[0, 1, 2, 3]);
    let mesh = renderer.create_mesh(streamed).unwrap();
    let frozen = engine.frame(&mut renderer, image, |frame| frame.gui().draw(mesh.indirect(command)));
    frozen.unwrap().expect_all(|_, _| WHITE);
    match engine.frame(&mut renderer, image, |frame| frame.gui().draw(streamed.indirect(command))) {
        Ok(picture) => picture.expect_all(|_, _| WHITE),
        refused => expect_error(refused, &["does not support", "freeze the mesh"]),
    }
}

#[test]
fn reads_are_listed_and_freeing_leaves_the_buffer_alone() {
    let engine = Engine::new();
    let mut renderer = engine.renderer();
    let shared = [Usage::VERTEX_BUFFER | Usage::STORAGE_BUFFER, Usage::INDEX_BUFFER]
        .map(|it| host_buffer(&engine, 32, it));
    let [read, _unread] = shared.map(|buffer| unsafe { renderer.import_buffer("lent", buffer) }.unwrap());
    let shader = fragment(&mut renderer, "readonly buffer B { vec4 ink; }; void main() { c = ink; }");
    renderer.set_buffer(shader, "B", read).unwrap();
    let (own, surface) =
        (renderer.create_buffer("own", &PIXEL).unwrap(), renderer.create_surface((1, 1)).unwrap());
    let (before, format) = (renderer.memory(), positions());
    assert_eq!((renderer.buffer_size(read).unwrap(), renderer.buffer_accesses()), (32, &[][..]));

    let mut canvas = renderer.canvas_on(surface);
    canvas.set_shader(shader);
    canvas.draw_all([read, own].map(|buffer| Vertices::in_buffer(&format, Primitive::TriangleStrip, buffer)));
    renderer.free_buffer(read).unwrap();
    let &[BufferAccess { buffer, usage, stages, access, .. }] = renderer.buffer_accesses() else { panic!() };
    assert_eq!((buffer, usage), (shared[0].buffer, Usage::VERTEX_BUFFER | Usage::STORAGE_BUFFER));
    assert!(stages.contains(Stage::VERTEX_INPUT | Stage::FRAGMENT_SHADER));
    assert_eq!(access, Access::VERTEX_ATTRIBUTE_READ | Access::SHADER_READ);

    let commands = engine.begin();
    write(&engine, commands, shared[0], 0, &[0.0f32, 1.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0]);
    barrier(&engine, commands, buffer, [COPIED, (stages, access)]);
    let recording = unsafe { renderer.record(commands) }.unwrap();
    engine.complete(&mut renderer, commands, recording).unwrap();
    engine.read_surface(&renderer, surface).expect_all(|_, _| GREEN);
    // The engine destroys the buffer, and validation would object to a second time.
    assert_eq!(
        (renderer.memory().buffers, renderer.memory().buffer_bytes),
        (before.buffers - 1, before.buffer_bytes)
    );
    assert_eq!(renderer.buffer_accesses(), []);
}

#[test]
fn what_can_be_checked_is() {
    let engine = Engine::new();
    let pass = EnginePass::new(&engine, &[UNORM], (2, 2), vk::SampleCountFlags::TYPE_1);
    let mut renderer = engine.renderer();
    pass.add_output(&mut renderer, 0, Encoding::default()).unwrap();
    let shared = host_buffer(&engine, 64, Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER);
    let mut import = |shared| unsafe { renderer.import_buffer("lent", shared) };
    expect_error(import(SharedBuffer { buffer: vk::Buffer::null(), ..shared }), &["null"]);
    expect_error(import(SharedBuffer { size: vk::WHOLE_SIZE, ..shared }), &["size in bytes"]);
    expect_error(import(SharedBuffer { usage: Usage::UNIFORM_BUFFER, ..shared }), &["no draw could read"]);
    let lent = import(shared).unwrap();
    expect_error(renderer.update_buffer(lent, 0, &[0u32]), &["only the host writes"]);
    let shader = fragment(&mut renderer, "readonly buffer B { vec4 ink; }; void main() { c = ink; }");
    expect_error(renderer.set_buffer(shader, "B", lent), &["`lent`", "without STORAGE_BUFFER usage"]);

    let (format, dot) = (positions(), [crate::embedding::solid(&mut renderer, RED)]);
    let own = renderer.create_buffer("own", &[SpriteInstance::new(0, Vec2::ZERO)]).unwrap();
    let strip = Vertices::new(&format, Primitive::TriangleStrip, &PIXEL);
    let mut refuse = |words: &[&str], draw: &dyn Fn(&mut Canvas)| {
        expect_error(pass.frame(&mut renderer, |frame| draw(&mut frame.output_canvas())), words);
    };
    refuse(&["without VERTEX_BUFFER"], &|canvas| canvas.draw(lent.sprites(&dot)));
    refuse(&["multiple of 2"], &|canvas| canvas.draw(strip.indexed_by(lent.range(1..), IndexType::U16)));
    refuse(&["multiple of 4"], &|canvas| canvas.draw(strip.indexed_by(lent.range(2..), IndexType::U32)));
    refuse(&["4 bytes each"], &|canvas| canvas.draw(strip.indexed_by(lent.range(..6), IndexType::U32)));
    refuse(&["0..68", "64 bytes"], &|canvas| canvas.draw(strip.indexed_by(lent.range(..68), IndexType::U32)));
    refuse(&["multiple of 4"], &|canvas| canvas.draw(strip.indirect(lent.range(2..))));
    refuse(&["takes 16 bytes", "has 12"], &|canvas| canvas.draw(strip.indirect(lent.range(52..))));
    refuse(&["takes 20 bytes"], &|canvas| canvas.draw(strip.indexed(&[0]).indirect(lent.range(48..))));
    refuse(&["TRANSFER_SRC", "grid"], &|canvas| {
        canvas.set_shaping(Shaping { grid: Some(Grid::Cells(2, 2)), ..Shaping::default() });
        canvas.draw(own.sprites(&dot).indirect(lent));
    });

    // Draws in the host's pass run last, and would read the later bytes.
    renderer.set_buffer(shader, "B", own).unwrap();
    for as_storage in [false, true] {
        let edited = pass.frame(&mut renderer, |frame| {
            let mut canvas = frame.output_canvas();
            canvas.set_shader(shader);
            if as_storage {
                canvas.draw(strip);
            } else {
                canvas.reset_shader();
                canvas.draw(own.sprites(&dot));
            }
            frame.update_buffer(own, 0, &[0u32]).unwrap();
        });
        expect_error(edited, &["buffer", "edit it first"]);
    }
}
