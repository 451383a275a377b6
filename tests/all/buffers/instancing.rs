//! Instanced meshes, vertex layouts, the numbers of vertices and instances, and flat varyings.

use ashfx::ash::vk::Format as F;

use super::*;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Rock {
    model: [f32; 16],
    skipped: u32,
    level: u16,
    shift: i8,
    blue: u8,
}

#[test]
fn instances_have_attributes_in_any_layout_whether_streamed_or_frozen() {
    let mut rig = Rig::new();
    // The mesh has no colour, so every instance must read the same white.
    let shader = inking(
        &mut rig,
        "in vec2 in_Position; in mat4 model; in uint level; in int shift; in float blue; in vec4 in_Colour;",
        "p = (model * vec4(in_Position, 0.0, 1.0)).xy + vec2(shift, 0.0);
         ink = in_Colour * vec4(level / 255.0, gl_InstanceIndex / 255.0 * 50.0, blue, 1.0);",
    );
    let format = VertexFormat::builder().matrix("model", 4, ElementType::Float4).padding(4);
    let format = format.vulkan("level", F::R16_UINT).vulkan("shift", F::R8_SINT).vulkan("blue", F::R8_UNORM);
    let (format, positions) = (format.build().unwrap(), positions());
    let rocks = [0, 1, 2].map(|x: u8| {
        let model = Mat4::from_translation(Vec3::X * f32::from(x + 3)).to_cols_array();
        Rock { model, skipped: u32::MAX, level: u16::from(x) * 100, shift: -3, blue: 7 * x }
    });
    let streamed = Vertices::new(&positions, Primitive::Triangles, &PIXEL).indexed(&[0, 1, 2, 2, 1, 3]);
    let (mesh, buffer) = (rig.create_mesh(streamed).unwrap(), rig.create_buffer("rocks", &rocks).unwrap());
    let corners = rig.create_buffer("corners", &PIXEL).unwrap();
    let mut state = State::default();
    state.shader = Some(shader);
    let surface = rig.create_surface((3, 1)).unwrap();
    rig.prepare_instanced_mesh(surface, &state, &positions, Primitive::Triangles, &format).unwrap();
    let pipelines = rig.memory().pipelines_created;

    let all = [red(0), [100, 50, 7, 255], [200, 100, 14, 255]];
    for (instances, want) in [
        (Instances::new(&format, &rocks), all),
        (Instances::in_buffer(&format, buffer), all),
        (Instances::in_buffer(&format, buffer.range(72..)), [CLEAR, [100, 0, 7, 255], [200, 50, 14, 255]]),
        (Instances::in_buffer(&format, buffer.range(216..)), [CLEAR; 3]),
    ] {
        for way in 0..4 {
            let picture = rig.paint((3, 1), |canvas| {
                canvas.set_shader(shader);
                match way {
                    0 => canvas.draw(streamed.instanced(instances)),
                    1 => canvas.draw(mesh.instanced(instances)),
                    2 => {
                        let vertices = Vertices::in_buffer(&positions, Primitive::Triangles, corners);
                        canvas.draw(vertices.indexed(&[0, 1, 2, 2, 1, 3]).instanced(instances));
                    }
                    _ => {
                        canvas.draw(
                            streamed.instanced(Instances::new(&format, &[Rock { shift: -99, ..rocks[0] }])),
                        );
                        let mut list = DrawList::new();
                        canvas.fork(&mut list).draw(streamed.instanced(instances));
                        canvas.append(&mut list);
                    }
                }
            });
            picture.expect_all(row(want));
        }
    }
    assert_eq!(rig.memory().pipelines_created, pipelines);
}

#[test]
fn bare_counts_draw_from_storage_buffers_alone() {
    let mut rig = Rig::new();
    let shader = inking(
        &mut rig,
        "readonly buffer Corners { vec2 corners[]; }; readonly buffer Inks { uint inks[]; };",
        "p = corners[gl_VertexIndex] + vec2(gl_InstanceIndex, 0.0); ink = unpackUnorm4x8(inks[gl_InstanceIndex]);",
    );
    let buffers = [rig.create_buffer("corners", &PIXEL), rig.create_buffer("inks", &[RED, GREEN, BLUE])];
    for (name, buffer) in ["Corners", "Inks"].into_iter().zip(buffers) {
        rig.set_buffer(shader, name, buffer.unwrap()).unwrap();
    }
    let vertices = Vertices::counted(Primitive::TriangleStrip, 4);
    let mesh = rig.create_mesh(vertices).unwrap();
    for frozen in [false, true] {
        let picture = rig.paint((5, 1), |canvas| {
            canvas.set_shader(shader);
            if frozen { canvas.draw(mesh.instanced(4)) } else { canvas.draw(vertices.instanced(4)) }
        });
        picture.expect_all(row([RED, GREEN, BLUE, BLUE, CLEAR]));
    }
}

#[test]
fn a_sprites_instance_number_does_not_show_how_it_was_batched() {
    let mut rig = Rig::new();
    let shader = inking(
        &mut rig,
        "in vec2 in_Position;",
        "p = in_Position; ink = vec4(gl_InstanceIndex * 0.2, 0, 0, 1);",
    );
    let dot = rig.solid((1, 1), WHITE);
    let dots = [0.0, 1.0, 2.0].map(|x| dot.at((x, 0.0)));
    let layer = rig.create_layer(dots).unwrap();
    let tiles = rig.create_tilemap(&[dot], (3, 1), |_| Some(Tile::new(0))).unwrap();
    let buffer =
        rig.create_buffer("dots", &[0.0, 1.0, 2.0].map(|x| SpriteInstance::new(0, (x, 0.0)))).unwrap();
    let mut expect = |want, draw: &dyn Fn(&mut Canvas)| {
        let picture = rig.paint((3, 1), |canvas| {
            canvas.draw(dot.at((-5.0, 0.0)));
            let mut list = DrawList::new();
            let mut fork = canvas.fork(&mut list);
            fork.set_shader(shader);
            draw(&mut fork);
            canvas.append(&mut list);
        });
        picture.expect_all(row(want));
    };
    expect([BLACK; 3], &|canvas| canvas.draw_all(dots));
    expect([BLACK; 3], &|canvas| canvas.cover(dot));
    expect([CLEAR, red(51), red(102)], &|canvas| canvas.draw(layer.range(1..)));
    expect([BLACK, red(51), red(102)], &|canvas| canvas.draw(tiles));
    expect([CLEAR, BLACK, red(51)], &|canvas| canvas.draw(buffer.range(32..).sprites(&[dot])));
}

#[test]
fn a_sprites_vertices_are_numbered_row_by_row_and_varyings_of_every_kind_arrive() {
    let mut rig = Rig::new();
    let varyings = "flat X ivec3 whole; X float number; flat X uint bits[2]; flat X mat2 matrix;";
    let vertex = "in vec3 in_Position; void main() {
        gl_Position = gm_Matrices[4] * vec4(in_Position, 1.0);
        number = gl_VertexIndex; whole = ivec3(-7, 16777217, 0); bits[1] = 0xFFC00001u; matrix = mat2(0.25); }";
    let fragment = "out vec4 c; void main() {
        bool exact = whole == ivec3(-7, 16777217, 0) && bits[1] == 0xFFC00001u && matrix == mat2(0.25);
        c = vec4(number * 40.0 / 255.0, exact, 0.0, 1.0); }";
    let stage = |direction, text| Source::new("test", varyings.replace('X', direction) + text);
    let shader = rig.compiled(Program::vulkan(Some(stage("out", vertex)), stage("in", fragment)));
    let sprite = rig.solid((4, 2), WHITE);
    for columns in [1, 2] {
        let picture = rig.paint((4, 2), |canvas| {
            canvas.set_shader(shader);
            canvas.draw(sprite.at(Vec2::ZERO).grid(columns, 1));
        });
        let columns = f32::from(columns);
        let number = |x, y| (x as f32 + 0.5) / 4.0 * columns + (y as f32 + 0.5) / 2.0 * (columns + 1.0);
        picture.expect_all(|x, y| [(number(x, y) * 40.0) as u8, 255, 0, 255]);
    }
}

#[test]
fn a_flat_varying_is_that_of_the_first_vertex() {
    let mut rig = Rig::new();
    let shader =
        inking(&mut rig, "in vec2 in_Position; in vec4 in_Colour;", "p = in_Position; ink = in_Colour;");
    let corners = [((0.0, 0.0), RED), ((9.0, 0.0), GREEN), ((0.0, 9.0), BLUE)];
    let corners = corners.map(|(at, colour)| Vertex::new(at, colour.into(), Vec2::ZERO));
    let picture = rig.paint((4, 4), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(Vertices::new(Vertex::format(), Primitive::Triangles, &corners).indexed(&[1, 2, 0]));
    });
    picture.expect_all(|_, _| GREEN);
}

#[test]
fn what_could_lead_the_gpu_astray_is_refused() {
    let builder = VertexFormat::builder;
    expect_error(builder().vulkan("a", F::R8G8B8_UNORM).build(), &["R8G8B8_UNORM", "guarantees"]);
    expect_error(builder().vulkan("a", F::R16_UINT).build(), &["2 bytes", "multiple of 4"]);
    expect_error(builder().padding(2).position_2d().padding(2).build(), &["byte 2", "multiple of 4"]);
    expect_error(builder().position_2d().padding(u32::MAX).build(), &["2048"]);
    expect_error(builder().matrix("a", 0, ElementType::Float4).build(), &["columns", "1 to 4"]);

    let mut rig = Rig::new();
    let shader = inking(&mut rig, "in vec2 in_Position; in mat2 turn;", "p = turn * in_Position;");
    let (format, buffer, dot) =
        (positions(), rig.create_buffer("corners", &PIXEL).unwrap(), rig.solid((1, 1), RED));
    let strip = |range: BufferRange| Vertices::in_buffer(&format, Primitive::TriangleStrip, range);
    let all = strip(buffer.into());
    expect_error(rig.create_mesh(all), &["on the device already"]);
    let mut refuse = |words: &[&str], draw: &dyn Fn(&mut Canvas)| {
        let drawn = rig.try_paint((1, 1), |canvas| {
            canvas.set_shader(shader);
            draw(canvas);
        });
        expect_error(drawn, words);
    };
    refuse(&["no host's buffer", "indices"], &|canvas| canvas.draw(all.indexed_by(buffer, IndexType::U16)));
    refuse(&["no host's buffer", "indirect"], &|canvas| canvas.draw(all.indirect(buffer)));
    refuse(&["no index 4"], &|canvas| canvas.draw(all.indexed(&[4])));
    refuse(&["8 bytes each", "28 bytes"], &|canvas| canvas.draw(strip(buffer.range(4..))));
    refuse(&["multiple of 4", "not 2"], &|canvas| canvas.draw(strip(buffer.range(2..10))));
    refuse(&["buffer was freed"], &|canvas| canvas.draw(strip(Buffer::default().into())));
    refuse(&["8 bytes an instance"], &|canvas| {
        canvas.draw(all.instanced(Instances::new(&format, &[0u32; 3])))
    });
    let empty = VertexFormat::empty();
    refuse(&["bare count"], &|canvas| canvas.draw(all.instanced(Instances::in_buffer(empty, buffer))));
    refuse(&["0 bytes an instance"], &|canvas| canvas.draw(all.instanced(Instances::new(empty, &[0u32]))));
    refuse(&["`turn`", "lacks"], &|canvas| canvas.draw(all.instanced(2)));
    refuse(&["`turn`", "a sprite"], &|canvas| canvas.draw(dot.at(Vec2::ZERO)));
    let vector = builder().named("turn", ElementType::Float4).build().unwrap();
    let vectors = Instances::in_buffer(&vector, buffer);
    refuse(&["`turn` as a mat2", "turn Float4"], &|canvas| canvas.draw(all.instanced(vectors)));
    let twice = Vertices::in_buffer(&vector, Primitive::Points, buffer);
    refuse(&["both", "`turn`"], &|canvas| canvas.draw(twice.instanced(vectors)));
}
