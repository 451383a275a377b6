//! Storage buffers, flat varyings and the types of attributes.

use rustc_hash::FxHashMap;

use super::*;
use crate::shader::{Obstacle, Scalar, Stages, Variant};

fn vulkan(vertex: &str, fragment: &str) -> Result<Program, ShaderError> {
    let vertex = (!vertex.is_empty()).then(|| Source::new("test.vert", vertex));
    Program::vulkan(vertex, Source::new("test.frag", format!("layout(location = 0) out vec4 c; {fragment}")))
}

/// Where shaderc put the runtime array of the block in set 2, and its stride.
fn placed_by_shaderc(program: &Program) -> (u32, Option<u32>) {
    let stages = program.stages(Variant::Mesh).unwrap();
    let Stages::Graphics { fragment, .. } = &*stages else { panic!() };
    let (mut rest, mut runtime_arrays, mut found) = (&fragment[5..], Vec::new(), Vec::new());
    let (mut strides, mut offsets) = (FxHashMap::default(), FxHashMap::default());
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16) as usize);
        match (first & 0xFFFF, &instruction[1..]) {
            (71, &[id, 6, stride]) => drop(strides.insert(id, stride)),
            (72, &[id, member, 35, offset]) => drop(offsets.insert((id, member), offset)),
            (29, &[id, _]) => runtime_arrays.push(id),
            // The heap's block has one member, and each of these has more.
            (30, &[id, _, .., last]) if runtime_arrays.contains(&last) => {
                found.push((offsets[&(id, instruction.len() as u32 - 3)], Some(strides[&last])));
            }
            _ => {}
        }
    }
    assert_eq!(found.len(), 1);
    found[0]
}

/// The sizes are all that keeps a read within its buffer.
#[test]
fn sizes_are_those_that_shaderc_lays_out() {
    let mut dice = fastrand::Rng::with_seed(1);
    let plain =
        ["float", "vec2", "vec3", "ivec4", "bool", "uvec3", "mat2", "mat3", "mat2x3", "mat3x2", "mat4"];
    for case in 0..40 {
        let mut member = |name: &str, structs: &[&str], suffixes: &[&str]| {
            let types = [&plain[..], structs, structs, structs].concat();
            format!("{} {name}{};", dice.choice(types).unwrap(), dice.choice(suffixes).unwrap())
        };
        let sized = ["", "", "[3]", "[2][2]"];
        let inner = ["a", "b"].map(|name| member(name, &[], &sized)).concat();
        let outer = ["a", "b", "d"].map(|name| member(name, &["Inner"], &sized)).concat();
        let fixed = ["a", "b"].map(|name| member(name, &["Inner", "Outer"], &sized)).concat();
        let (last, rules) =
            (member("all", &["Inner", "Outer"], &["[]", "[][2]"]), ["std430", "std140"][case % 2]);
        let text = format!(
            "struct Inner {{ {inner} }}; struct Outer {{ {outer} }};
             layout({rules}) readonly buffer B {{ {fixed} {last} }}; void main() {{ c.r = all.length(); }}"
        );
        let program = compiled(vulkan("", &text));
        let buffer = &program.interface().buffers[0];
        assert_eq!((buffer.fixed_size, buffer.stride), placed_by_shaderc(&program), "{text}");
    }
}

#[test]
fn the_interface_lists_buffers_and_types_and_survives_a_file() {
    let vertex = "readonly buffer Both { vec3 shift; } both; in mat4 model; in uvec2 ids; flat out uint id;
        void main() { gl_Position = model * vec4(both.shift, gl_VertexIndex); id = ids.y; }";
    let fragment = "readonly buffer Spare { int unused[]; }; readonly buffer Both { vec3 shift; };
        readonly buffer Inks { float gain; vec3 inks[]; }; flat in uint id; void main() { c.rgb = inks[id]; }";
    let program = compiled(vulkan(vertex, fragment));
    let interface = program.interface();
    let buffers =
        interface.buffers.iter().map(|it| (&*it.name, it.fixed_size, it.stride, it.min_size(), it.read));
    let expected =
        [("Both", 12, None, 12, true), ("Spare", 0, Some(4), 4, false), ("Inks", 16, Some(16), 32, true)];
    assert_eq!(Vec::from_iter(buffers), expected);
    let attributes = interface.attributes.iter().map(|it| (it.scalar, it.components, it.columns));
    assert_eq!(Vec::from_iter(attributes), [(Scalar::Float, 4, 4), (Scalar::Uint, 2, 1)]);
    assert!(interface.uniforms.is_empty());

    let stored = compiled(Program::from_precompiled(&program.to_precompiled().unwrap()));
    assert_eq!(stored.interface(), interface);
    compiled(stored.stages(Variant::Mesh));
}

#[test]
fn mistakes_are_refused_by_name() {
    let cases = [
        ("buffer B { float a[]; }; void main() { a[0]++; }", "`a` is read-only"),
        ("writeonly buffer B { float a[]; }; void main() { a[0] = 1.0; }", "`a` is read-only"),
        ("readonly buffer B { float a[]; }; void main() { a[0] = 1.0; }", "`a` is read-only"),
        ("readonly buffer B { float a; } b; void f(out float x) {} void main() { f(b.a); }", "read-only"),
        ("readonly buffer B { float a[]; int n; };", "only the last member"),
        ("readonly buffer B { float a[2][]; };", "no arrays of"),
        ("struct S { float a[]; };", "a member cannot be"),
        ("struct S { sampler2D t; }; readonly buffer B { S a[]; };", "cannot hold a sampler"),
        ("readonly buffer B { float a; } b[2];", "no arrays of storage buffers"),
        ("readonly buffer B { float a; }; readonly buffer B { float b; };", "already a storage buffer"),
        ("layout(row_major) readonly buffer B { mat4 a; };", "`row_major` is not supported"),
        ("readonly buffer B { layout(offset = 16) float a; };", "`offset` is not supported"),
        ("readonly buffer B { float a[]; }; void main() { c.r = (true ? a : a)[9]; }", "can only be indexed"),
        ("readonly buffer B { float a[]; }; void main() { c.r = a[-1]; }", "index -1 is outside"),
        ("readonly buffer B { float a; } b; void main() { c.r = b.d; }", "`B` has no `.d`"),
        ("readonly buffer B { float a; } b; void main() { c.r = b; }", "expected `.`"),
        ("void main() { readonly buffer B { float a; }; }", "outside functions"),
        ("void main() { c.r = gl_InstanceIndex; }", "`gl_InstanceIndex` is not declared"),
    ];
    for (fragment, reason) in cases {
        assert_refused(vulkan("", fragment), reason);
    }
    let blocks: String = (0..9).map(|n| format!("readonly buffer B{n} {{ float a{n}; }};")).collect();
    let reading = |count| {
        let sum: String = (0..count).map(|n| format!("c.r += a{n};")).collect();
        vulkan("", &format!("{blocks} void main() {{ {sum} }}"))
    };
    compiled(reading(8));
    assert_refused(reading(9), "8 storage buffers at most");

    let pairs = [
        (
            "readonly buffer B { vec2 a[]; }; void main() {}",
            "readonly buffer B { vec3 a[]; }; void main() {}",
            "other members",
        ),
        ("out int n; void main() { n = 1; }", "in int n; void main() { c.r = n; }", "unless it is `flat`"),
        (
            "flat out bool n; void main() { n = true; }",
            "flat in bool n; void main() { c = vec4(n); }",
            "not `bool`",
        ),
        ("in bool n; void main() {}", "void main() {}", "an attribute must be"),
        (
            "in mat4 a, b, d, e; in vec4 f; void main() { gl_Position = a * b * d * e * f; }",
            "void main() {}",
            "16 attributes",
        ),
    ];
    for (vertex, fragment, reason) in pairs {
        assert_refused(vulkan(vertex, fragment), reason);
    }
}

#[test]
fn what_differs_between_corners_keeps_a_pass_from_running_per_pixel() {
    let passing = |qualifier: &str, value: &str| {
        let vertex = format!(
            "in vec3 in_Position; {qualifier} out float v; readonly buffer B {{ float a[]; }};
             void main() {{ gl_Position = gm_Matrices[4] * vec4(in_Position, 1.0); v = {value}; }}"
        );
        let program =
            compiled(vulkan(&vertex, &format!("{qualifier} in float v; void main() {{ c.r = v; }}")));
        program.as_compute().inspect(|()| drop(compiled(program.stages(Variant::Compute))))
    };
    assert_eq!(passing("", "in_Position.x"), Ok(()));
    assert_eq!(passing("flat", "a[gl_InstanceIndex] + a.length()"), Ok(()));
    assert_eq!(passing("flat", "in_Position.x"), Err(Obstacle::VertexStage));
    assert_eq!(passing("", "gl_VertexIndex"), Err(Obstacle::VertexStage));
    assert_eq!(passing("", "a[int(in_Position.x)]"), Err(Obstacle::VertexStage));
}
