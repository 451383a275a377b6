use super::*;
use crate::shader::{Dialect, Storage, TextureKind};

fn names(program: &Program) -> Vec<&str> {
    program.interface().uniforms.iter().map(|uniform| &*uniform.name).collect()
}

#[test]
fn programs_can_cross_threads() {
    let program = std::thread::spawn(|| compiled(fragment("void main() {}"))).join().unwrap();
    std::thread::scope(|scope| assert_eq!(scope.spawn(|| program.name()).join().unwrap(), "test"));
}

#[test]
fn uniforms_are_listed_in_the_authors_order_and_spelling() {
    let program = compiled(fragment(
        "struct Lamp { vec3 ink; float taps[2]; sampler2D mask; };
         uniform float sample, gm_pOwn, ash_Own, ash_Time;
         uniform Lamp lamps[2];
         uniform sampler2D texture, layers[2], gm_BaseTexture;
         void main() { gl_FragColor = texture2D(texture, vec2(ash_Time)); }",
    ));
    let members = ["lamps[0].ink", "lamps[0].taps", "lamps[1].ink", "lamps[1].taps"];
    assert_eq!(names(&program), [&["sample", "gm_pOwn", "ash_Own"][..], &members].concat());
    let samplers: Vec<_> = program.interface().samplers.iter().map(|one| (&*one.name, one.read)).collect();
    let unread = |name| (name, false);
    let expected = [
        unread("lamps[0].mask"),
        unread("lamps[1].mask"),
        ("texture", true),
        unread("layers[0]"),
        unread("layers[1]"),
    ];
    assert_eq!(samplers, expected);
}

#[test]
fn records_are_tight_and_large_arrays_stay_out_of_them() {
    let slots = |declarations| {
        compiled(fragment(&format!("{declarations} void main() {{}}"))).interface().record_slots
    };
    assert_eq!(slots("uniform sampler2D unread;"), 2);
    assert_eq!(slots("uniform float a; uniform vec2 b; uniform vec3 c; uniform int d; uniform bool e;"), 4);
    assert_eq!(slots("uniform float a; uniform mat3 b; uniform vec2 c;"), 5);
    assert_eq!(slots("uniform vec4 a[8];"), 10);
    assert_eq!(slots("uniform vec4 a[9], b[2000]; uniform vec2 c;"), 3);

    let text = "uniform vec4 huge[1200], big[100]; void main() { gl_FragColor = huge[1] + big[1]; }";
    let program = compiled(fragment(text));
    let fits = program.interface().uniforms.iter().map(|uniform| match uniform.storage {
        Storage::Bulk { block_slot, .. } => block_slot.is_some(),
        Storage::Inline { .. } => panic!("{} is in the record", uniform.name),
    });
    assert_eq!(fits.collect::<Vec<_>>(), [false, true]);
}

#[test]
fn initialisers_give_uniforms_their_first_values() {
    let program = compiled(fragment(
        "const float HALF = 1.0 / 2.0;
         uniform vec2 a = mat2(2.0) * vec2(HALF, -1), b;
         uniform int c[] = int[](-7 / 2, 1 << 4);
         uniform bool d = HALF < 1.0;
         void main() {}",
    ));
    let initial: Vec<_> = program.interface().uniforms.iter().map(|uniform| &uniform.initial[..]).collect();
    assert_eq!(initial, [&[1f32.to_bits(), (-2f32).to_bits()][..], &[], &[-3i32 as u32, 16], &[1]]);
}

#[test]
fn only_what_can_affect_the_picture_counts_as_read() {
    let program = compiled(Program::load(fixture("medley.fsh")));
    let attributes = program.interface().attributes.iter().map(|one| (&*one.name, one.components, one.read));
    let expected = [
        ("in_TextureCoord0", 2, true),
        ("in_Position", 4, true),
        ("in_Normal", 3, false),
        ("in_Colour", 4, true),
    ];
    assert_eq!(attributes.collect::<Vec<_>>(), expected);
    assert_eq!(program.interface().varying_components, 12);
    assert!(!program.interface().reads_frame);
    assert!(compiled(fragment("void main() { gl_FragColor = ash_FrameUVs; }")).interface().reads_frame);
}

#[test]
fn only_written_outputs_are_declared() {
    let outputs = |code| {
        compiled(fragment(&format!("void unused() {{ gl_FragData[3].r = 1.0; }} void main() {{ {code} }}")))
            .interface()
            .outputs
    };
    assert_eq!(outputs(""), 0b1);
    assert_eq!(outputs("gl_FragData[2].rg = vec2(1.0);"), 0b101);
    assert_eq!(outputs("for (int i = 0; i < gl_MaxDrawBuffers; i++) gl_FragData[i] = vec4(i);"), 0b1111);
}

#[test]
fn shadertoy_always_lists_its_four_channels_first() {
    let program =
        compiled(toy("uniform sampler2D own; uniform samplerCube iChannel3; uniform vec2 iResolution;
            uniform float iTime, gain;
         void mainImage(out vec4 c, vec2 p) {
             c = texture(iChannel3, iChannelResolution[1]) * iCurrentCursor * iChannelTime[2] * iResolution.y;
         }"));
    let samplers: Vec<_> =
        program.interface().samplers.iter().map(|one| (&*one.name, one.kind, one.read)).collect();
    let flat = |name, read| (name, TextureKind::Flat, read);
    let cube = ("iChannel3", TextureKind::Cube, true);
    assert_eq!(
        samplers,
        [
            flat("iChannel0", false),
            flat("iChannel1", true),
            flat("iChannel2", false),
            cube,
            flat("own", false)
        ]
    );
    assert_eq!(names(&program), ["iChannelTime", "iCurrentCursor", "gain"]);
}

#[test]
fn vulkan_glsl_has_blocks_and_locations() {
    let text = "#version 450
        layout(location = 0) in vec2 uv;
        layout(location = 1) out vec4 second;
        layout(set = 1, binding = 0) uniform sampler2D own;
        layout(set = 1, binding = 1) uniform sampler2D ramp;
        layout(push_constant) uniform Push { float gain; } push;
        layout(std140, binding = 2) uniform Loose { vec2 shift; };
        void main() { second = texture(own, uv + shift) * texture(ramp, uv) * push.gain; }";
    let program = compiled(Program::vulkan(None, Source::new("test.frag", text)));
    let interface = program.interface();
    assert_eq!(names(&program), ["push.gain", "shift"]);
    assert_eq!((interface.dialect, interface.samplers.len()), (Dialect::Vulkan, 1));
    assert_eq!((interface.outputs, interface.varying_components), (0b11, 2));
}
