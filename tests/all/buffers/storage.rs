//! Shaders that read storage buffers.

use super::*;

const INK: &str = "readonly buffer Inks { vec4 inks[]; }; void main() { c = inks[0]; }";

fn inks(rig: &mut Rig, colours: &[Rgba8]) -> Buffer {
    let floats: Vec<Vec4> = colours.iter().map(|&colour| Colour::from(colour).into()).collect();
    rig.create_buffer("inks", &floats).unwrap()
}

#[test]
fn the_manuals_lamps_light_sprites_meshes_and_passes_from_source_and_from_a_file() {
    let mut rig = Rig::new();
    let program = Program::vulkan(None, Source::new("lamps.frag", example(1))).unwrap();
    let stored = Program::from_precompiled(&program.to_precompiled().unwrap()).unwrap();
    let floats: [[f32; 4]; 5] = [
        [0.0, 0.0, 0.2, 9.0],
        [0.5, 0.5, 0.5, 9.0],
        [1.0, 0.0, 0.0, 9.0],
        [2.5, 0.5, 0.5, 9.0],
        [0.0, 1.0, 0.0, 9.0],
    ];
    let (lamps, white, format) =
        (rig.create_buffer("lamps", &floats).unwrap(), rig.solid((3, 1), WHITE), positions());
    let strip = PIXEL.map(|[x, y]| [3.0 * x, y]);
    for program in [program, stored] {
        let shader = rig.add_shader(program).unwrap();
        for (range, third) in [(lamps.range(..), [0, 255, 51, 255]), (lamps.range(..79), [0, 0, 51, 255])] {
            rig.set_buffer(shader, "Lamps", range).unwrap();
            for way in 0..3 {
                let picture = rig.paint((3, 1), |canvas| {
                    canvas.set_shader(shader);
                    match way {
                        0 => canvas.draw(white.at(Vec2::ZERO)),
                        1 => canvas.draw(Vertices::new(&format, Primitive::TriangleStrip, &strip)),
                        _ => canvas.cover(white),
                    }
                });
                picture.expect_all(row([[255, 0, 51, 255], [0, 0, 51, 255], third]));
            }
        }
    }
}

#[test]
fn no_index_leaves_its_range() {
    let mut rig = Rig::new();
    let shader = fragment(
        &mut rig,
        "struct Pair { vec4 two[2]; }; readonly buffer Pairs { Pair all[]; } pairs; uniform int far;
         void main() {
             int x = int(gl_FragCoord.x);
             Pair copy = pairs.all[far];
             c = x == 0 ? pairs.all[-far].two[-far] : x == 1 ? copy.two[0] : x == 2 ? pairs.all[1000].two[far]
                 : pairs.all[uint(far) * 2u].two[1];
         }",
    );
    let skipped = rig.storage_alignment().next_multiple_of(16);
    let colours = [vec![WHITE; skipped as usize / 16], vec![RED, GREEN, BLUE, BLACK, WHITE, WHITE]].concat();
    let (buffer, white) = (inks(&mut rig, &colours), rig.solid((4, 1), WHITE));
    rig.set_buffer(shader, "Pairs", buffer.range(skipped..skipped + 64)).unwrap();
    rig.set_uniform(shader, "far", &[i32::MAX.into()]).unwrap();
    let picture = rig.paint((4, 1), |canvas| {
        canvas.set_shader(shader);
        canvas.draw(white.at(Vec2::ZERO));
    });
    picture.expect_all(row([RED, BLUE, BLACK, GREEN]));
}

#[test]
fn each_draw_reads_the_buffer_and_the_bytes_of_its_time() {
    let mut rig = Rig::new();
    let (shader, other) = (fragment(&mut rig, INK), fragment(&mut rig, INK));
    let (first, second, dot) = (inks(&mut rig, &[RED]), inks(&mut rig, &[GREEN]), rig.solid((1, 1), WHITE));
    let (block, surface) = (rig.storage_buffer(shader, "Inks").unwrap(), rig.create_surface((8, 1)).unwrap());
    rig.set_buffer(other, "Inks", second).unwrap();
    let at = |x: u8| dot.at((f32::from(x), 0.0));
    let mut canvas = rig.canvas_on(surface);
    canvas.set_shader(shader);
    for (x, buffer) in [(0, first), (1, first), (2, second)] {
        canvas.set_buffer(block, buffer);
        canvas.draw(at(x));
    }
    canvas.reset_shader();
    canvas.draw(at(3));
    let mut list = DrawList::new();
    let mut fork = canvas.fork(&mut list);
    fork.set_shader(other);
    fork.draw(at(4));
    canvas.append(&mut list);
    canvas.set_buffer(block, first);
    canvas.set_shader(shader);
    canvas.draw(at(5));

    rig.update_buffer(first, 0, &[0.0f32, 0.0, 1.0]).unwrap();
    // A reload keeps the buffer, and the handle.
    let text = Source::new("again.frag", format!("readonly buffer New {{ int n; }}; out vec4 c; {INK}"));
    rig.replace_shader(shader, Program::vulkan(None, text).unwrap()).unwrap();
    let mut canvas = rig.canvas_on(surface);
    canvas.set_shader(shader);
    canvas.draw(at(6));
    canvas.set_buffer(block, second);
    canvas.draw(at(7));
    let before = rig.memory().buffers;
    [first, second].into_iter().for_each(|buffer| rig.free_buffer(buffer).unwrap());
    rig.submit().unwrap();
    assert_eq!((rig.stats().draws, rig.stats().breaks.buffer), (7, 2));
    rig.read(surface).expect_all(row([RED, RED, GREEN, WHITE, GREEN, RED, BLUE, GREEN]));
    assert_eq!(rig.memory().buffers, before - 2);
}

#[test]
fn post_passes_read_them_merged_or_dispatched_up_to_the_limit() {
    let mut rig = Rig::new();
    let shader = fragment(
        &mut rig,
        "layout(location = 0) in vec2 uv; readonly buffer Inks { vec4 inks[]; };
         void main() { c = texture(gm_BaseTexture, uv) + inks[int(gl_FragCoord.x)]; }",
    );
    let (usual, own) = (inks(&mut rig, &[red(10), red(20)]), inks(&mut rig, &[GREEN, BLUE]));
    rig.set_buffer(shader, "Inks", usual).unwrap();
    let source = rig.solid((2, 1), BLACK);
    let target = rig
        .create_surface_with((2, 1), SurfaceOptions { storage: true, ..SurfaceOptions::default() })
        .unwrap();
    let passes = [vec![Pass::new(shader).buffer("Inks", own)], vec![Pass::new(shader); 9]].concat();
    let chain = rig.create_chain(passes).unwrap();
    for (merge, compute) in [(false, Compute::Never), (true, Compute::Never), (true, Compute::Always)] {
        rig.set_post_options(PostOptions { merge, compute });
        rig.post_process(source, target, &[chain]).unwrap();
        rig.submit().unwrap();
        let (stats, runs) = (rig.stats(), if merge { 2 } else { 10 });
        assert_eq!(stats.dispatches, if compute == Compute::Always { runs } else { 0 });
        assert!(stats.draws + stats.dispatches <= runs + 1, "{stats:?}");
        rig.read(target).expect_all(row([[90, 255, 0, 255], [180, 0, 255, 255]]));
    }
    expect_error(
        rig.create_chain([Pass::new(shader).buffer("Ink", own)]),
        &["no such storage buffer", "`Inks`"],
    );
}

#[test]
fn a_buffer_that_does_not_suit_is_an_error_and_draws_nothing() {
    let mut rig = Rig::new();
    let (shader, buffer) = (fragment(&mut rig, INK), inks(&mut rig, &[RED, GREEN]));
    let (block, dot) = (rig.storage_buffer(shader, "Inks").unwrap(), rig.solid((1, 1), WHITE));
    let surface = rig.create_surface((1, 1)).unwrap();
    let draw = |rig: &mut Rig, range: Option<BufferRange>| {
        let mut canvas = rig.canvas_on(surface);
        canvas.set_shader(shader);
        range.inspect(|&range| canvas.set_buffer(block, range));
        canvas.draw(dot.at(Vec2::ZERO));
        rig.submit()
    };
    expect_error(draw(&mut rig, None), &["`Inks`", "not set", "set_buffer"]);
    let (empty, freed) = (inks(&mut rig, &[]), inks(&mut rig, &[RED]));
    rig.free_buffer(freed).unwrap();
    let cases: [(_, &[&str]); 6] = [
        (buffer.range(..15), &["`Inks`", "at least 16 bytes", "15 of `inks`"]),
        (empty.range(..), &["at least 16 bytes"]),
        (buffer.range(2..), &["multiple of", "not 2"]),
        (buffer.range(..33), &["0..33", "32 bytes"]),
        (buffer.range(u64::MAX..), &["not a range within"]),
        (freed.range(..), &["`Inks`", "freed"]),
    ];
    for (range, words) in cases {
        expect_error(rig.set_buffer(shader, "Inks", range), words);
        expect_error(draw(&mut rig, Some(range)), words);
    }
    rig.read(surface).expect_all(|_, _| CLEAR);
    expect_error(rig.set_buffer(shader, "inks", buffer), &["no such storage buffer", "`Inks`"]);
    expect_error(rig.set_uniform(shader, "Inks", &[0.0]), &["is a storage buffer"]);
    expect_error(rig.update_buffer(buffer, 30, &[0u32]), &["do not fit"]);
    expect_error(rig.update_buffer(buffer, u64::MAX, &[0u32]), &["do not fit"]);
    expect_error(rig.free_buffer(freed), &["buffer was freed"]);
    draw(&mut rig, Some(buffer.into())).unwrap();
    rig.read(surface).expect_all(|_, _| RED);
}

#[test]
fn a_device_with_vulkans_minimum_reads_three() {
    let vulkan = crate::intercept::Intercept::new();
    vulkan.edit_properties(|properties| {
        let limits = &mut properties.limits;
        (limits.max_per_stage_descriptor_storage_buffers, limits.max_bound_descriptor_sets) = (4, 4);
        limits.min_storage_buffer_offset_alignment = 256;
    });
    let mut rig =
        Rig::on(Some(vulkan.loader()), RendererOptions { compile_threads: 1, ..Default::default() });
    let summing = |count| {
        let blocks: String = (0..count).map(|n| format!("readonly buffer B{n} {{ vec4 a{n}; }};")).collect();
        let sum: String = (0..count).map(|n| format!("c += a{n};")).collect();
        Program::vulkan(
            None,
            Source::new("sum.frag", format!("out vec4 c; {blocks} void main() {{ {sum} }}")),
        )
    };
    expect_error(rig.add_shader(summing(4).unwrap()), &["4 storage buffers", "3 is the most"]);
    let (shader, dot) = (rig.compiled(summing(3)), rig.solid((1, 1), BLACK));
    for (name, colour) in [("B0", red(1)), ("B1", red(20)), ("B2", red(100))] {
        let buffer = inks(&mut rig, &[colour; 2]);
        expect_error(rig.set_buffer(shader, name, buffer.range(16..)), &["multiple of 256"]);
        rig.set_buffer(shader, name, buffer).unwrap();
    }
    // Together they would read six, so they stay apart.
    let target = rig.create_surface((1, 1)).unwrap();
    rig.post_process(dot, target, &[shader, shader]).unwrap();
    rig.read(target).expect_within(0, |_, _| red(121));
}
