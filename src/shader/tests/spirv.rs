use std::collections::HashSet;
use std::io::Write;
use std::process::{Command, Stdio};

use rspirv::dr::{Module, Operand, load_words};
use rspirv::spirv::{Capability, Decoration, Op};

use super::*;
use crate::shader::{
    STOCK_NAMES, Scalar, Shadertoy, Spirv, Stages, Storage, TextureKind, UniformType, Variant, patch,
};

fn modules(program: &Program, variant: Variant) -> Vec<Vec<u32>> {
    match &*compiled(program.stages(variant)) {
        Stages::Graphics { vertex, fragment } => vec![vertex.clone(), fragment.clone()],
        Stages::Compute(compute) => vec![compute.clone()],
    }
}

#[track_caller]
pub fn assert_valid(program: &Program) {
    for variant in Variant::ALL.into_iter().filter(|&variant| program.has(variant)) {
        for words in modules(program, variant) {
            let name = format!("{variant:?} of {}", program.name());
            assert_valid_for("vulkan1.2", &words, &name);
            assert_valid_for("vulkan1.1", &patch::for_vulkan_1_1(&words).unwrap(), &name);
        }
    }
}

#[track_caller]
fn assert_valid_for(version: &str, words: &[u32], name: &str) {
    let mut command = Command::new("spirv-val");
    command.args(["--target-env", version, "-"]).stdin(Stdio::piped());
    let mut validator = command.spawn().expect("spirv-val, which scripts/test installs");
    validator.stdin.take().unwrap().write_all(bytemuck::cast_slice(words)).unwrap();
    assert!(validator.wait().unwrap().success(), "{name} is not valid for {version}");
}

#[test]
fn all_that_is_new_since_vulkan_1_1_is_rewritten() {
    let code = "#version 450
        struct Part { mat2 turn; vec3 tints[2]; };
        struct Whole { Part parts[2]; float gain; };
        layout(binding = 0) uniform Block { Whole one, other; bool which; int index; };
        layout(constant_id = 0) const bool wide = false;
        const ivec2 step = wide ? ivec2(2) : ivec2(1);
        layout(location = 0) out vec4 colour;
        void main() {
            const float table[3] = float[](1.0, 2.0, 3.0);
            Whole a = one, b = other, chosen = which ? a : b;
            vec3 c = a.parts[0].tints[0], d = b.parts[1].tints[1], e = which ? c : d;
            colour = vec4(e + chosen.parts[index].tints[step.x], table[index]);
        }";
    let mut options = shaderc::CompileOptions::new().unwrap();
    options.set_target_env(shaderc::TargetEnv::Vulkan, shaderc::EnvVersion::Vulkan1_2 as u32);
    let compiler = shaderc::Compiler::new().unwrap();
    let words = compiler
        .compile_into_spirv(code, shaderc::ShaderKind::Fragment, "new", "main", Some(&options))
        .unwrap();
    let opcodes: HashSet<_> =
        load_words(words.as_binary()).unwrap().all_inst_iter().map(|it| it.class.opcode).collect();
    assert!([Op::CopyLogical, Op::Select, Op::SpecConstantOp].iter().all(|op| opcodes.contains(op)));
    let placed = patch::place_outputs(words.as_binary(), 1, 0b101).unwrap();
    assert_valid_for("vulkan1.1", &patch::for_vulkan_1_1(&placed).unwrap(), "it");
    // A module that is cut short is refused or left to the driver, but causes no panic.
    let refused = (0..placed.len()).filter(|&length| patch::for_vulkan_1_1(&placed[..length]).is_none());
    assert!(refused.count() > placed.len() / 2);
}

/// Every texture function of GLSL ES, through a parameter, an array and a struct.
fn every_read() -> Program {
    compiled(toy("struct Layer { float gain; sampler2D page; };
         uniform Layer layers[2];
         uniform sampler2D pages[2];
         vec4 reads(sampler2D s, vec2 p) {
             const ivec2 o = ivec2(1);
             vec3 q = vec3(p, 2);
             return texture(s, p) + texture(s, p, 1.) + textureLod(s, p, 1.) + textureGrad(s, p, p, p)
                 + textureProj(s, q) + textureProj(s, q.xyzz, 1.) + textureProjLod(s, q, 1.)
                 + textureProjGrad(s, q, p, p)
                 + textureOffset(s, p, o) + textureOffset(s, p, o, 1.) + textureLodOffset(s, p, 1., o)
                 + textureGradOffset(s, p, p, p, o) + textureProjOffset(s, q, o)
                 + textureProjLodOffset(s, q, 1., o)
                 + textureProjGradOffset(s, q, p, p, o) + texelFetch(s, o, 0) + texelFetchOffset(s, o, 1, o)
                 + texture2D(s, p) + texture2DProj(s, q) + texture2DLodEXT(s, p, 1.)
                 + texture2DProjGradEXT(s, q, p, p)
                 + vec4(textureSize(s, 1), 0, 0);
         }
         void mainImage(out vec4 c, vec2 p) {
             Layer layer = layers[int(p.x)];
             c = reads(iCh0.sampler, p) + reads(pages[int(p.y)], p) + reads(layer.page, p) * layer.gain;
         }"))
}

fn capabilities(module: &Module) -> Vec<Capability> {
    module.capabilities.iter().map(|declared| declared.operands[0].unwrap_capability()).collect()
}

#[test]
fn every_variant_is_valid() {
    let solids = Source::new(
        "solids.glsl",
        "void mainCubemap(out vec4 c, vec2 p, vec3 origin, vec3 d) {
             c = texture(iChannel0, d) + textureCubeLodEXT(iChannel0, d, 1.) + textureGrad(iChannel0, d, d, d)
                 + texture(iChannel1, d, 1.) + textureProjOffset(iChannel1, d.xyzz, ivec3(1))
                 + texelFetch(iChannel1, textureSize(iChannel1, 0), 0) + iChannelResolution[int(p.x)].xyzz;
         }",
    );
    let channels = [TextureKind::Cube, TextureKind::Volume, TextureKind::Flat, TextureKind::Cube];
    let solids = compiled(Program::shadertoy(Shadertoy { channels, cubemap: true, ..solids.into() }));
    assert!(!solids.has(Variant::IndexedSprites));
    let medleys = ["medley.fsh", "medley.glsl"].map(|name| compiled(Program::load(fixture(name))));
    for program in medleys.iter().chain(&[solids, every_read()]) {
        assert_valid(program);
    }
}

#[test]
fn every_stock_shader_is_embedded_and_valid() {
    assert!(STOCK_NAMES.contains(&"sprite"));
    for name in STOCK_NAMES {
        assert_valid(&Program::stock(name).unwrap());
    }
}

#[test]
fn every_indexed_read_is_marked_non_uniform() {
    let module = load_words(&modules(&every_read(), Variant::IndexedSprites)[1]).unwrap();
    let marks = module
        .annotations
        .iter()
        .filter(|note| note.operands.get(1) == Some(&Operand::Decoration(Decoration::NonUniform)));
    let marked: HashSet<_> = marks.map(|note| note.operands[0].unwrap_id_ref()).collect();
    let reads = [
        Op::ImageSampleImplicitLod,
        Op::ImageSampleExplicitLod,
        Op::ImageFetch,
        Op::ImageQuerySizeLod,
        Op::ImageQueryLevels,
    ];
    for read in reads {
        let images = module
            .all_inst_iter()
            .filter(|one| one.class.opcode == read)
            .map(|one| one.operands[0].unwrap_id_ref());
        let images: HashSet<_> = images.collect();
        assert!(!images.is_empty() && images.is_subset(&marked), "{read:?}");
    }
}

#[test]
fn bound_variants_need_no_optional_feature() {
    let program = every_read();
    for words in
        [Variant::BoundSprites, Variant::Mesh].into_iter().flat_map(|variant| modules(&program, variant))
    {
        let module = load_words(words).unwrap();
        assert!(
            capabilities(&module)
                .iter()
                .all(|one| matches!(one, Capability::Shader | Capability::ImageQuery))
        );
        let types = &module.types_global_values;
        let is_sampler =
            |id| types.iter().any(|ty| ty.result_id == Some(id) && ty.class.opcode == Op::TypeSampledImage);
        assert!(
            !types
                .iter()
                .any(|ty| ty.class.opcode == Op::TypeArray && is_sampler(ty.operands[0].unwrap_id_ref()))
        );
    }
}

/// The translator keeps `const` only where it believes that shaderc folds the initialiser.
#[test]
fn any_built_in_may_initialise_a_global_constant() {
    let one = "radians degrees sin cos tan asin acos atan exp log exp2 log2 sqrt inversesqrt normalize floor ceil \
               fract trunc round roundEven abs sign length sinh cosh tanh asinh acosh atanh";
    let two = "atan pow reflect mod min max step distance dot cross lessThan greaterThanEqual equal notEqual";
    let others = "clamp(V, 0., 1.); mix(V, V, V); mix(V, V, bvec3(V)); mix(ivec3(V), ivec3(V), bvec3(V)); \
                  mix(bvec3(V), bvec3(V), bvec3(V)); smoothstep(0., 1., V); step(0., V); faceforward(V, V, V); \
                  refract(V, V, .5); any(not(bvec3(V))); all(bvec3(V)); abs(-3) % 2; max(uvec3(V), 1u) << 2; \
                  transpose(mat3(V, V, V)); outerProduct(V, V) * V; mat3(mat2(2)) / 2. * mat3(1); floatBitsToInt(V); \
                  (V == V ? vec3[](V, V) : vec3[](V, -V))[int(dot(V, V))];
                      float[](1.) == float[](2.) ^^ true; 1 / 0";
    let calls = one.split_whitespace().map(|name| format!("{name}(V)"));
    let calls = calls
        .chain(two.split(' ').map(|name| format!("{name}(V, V)")))
        .chain(others.split(';').map(str::to_owned));
    let (mut constants, mut sum) = (String::new(), String::new());
    for (index, call) in calls.enumerate() {
        constants += &format!("const float k{index} = float({call});\n");
        sum += &format!("c += k{index};");
    }
    assert_valid(&compiled(toy(&format!(
        "const vec3 V = vec3(.5);\n{constants}void mainImage(out vec4 c, vec2 p) {{ {sum} }}"
    ))));
}

#[test]
fn ready_spirv_gets_the_standard_vertex_stage_and_a_slot_for_each_uniform() {
    let standard = Program::stock("sprite").unwrap();
    let words = modules(&standard, Variant::BoundSprites);
    let vec3 = UniformType { scalar: Scalar::Float, rows: 3, columns: 1 };
    let (uniforms, samplers) = ([("a", vec3, Some(2)), ("b", vec3, None)], [("ramp", TextureKind::Flat)]);
    let spirv = Spirv {
        name: "ready",
        fragment: &words[1],
        uniforms: &uniforms,
        samplers: &samplers,
        ..Spirv::default()
    };
    let program = compiled(Program::from_spirv(&spirv));
    assert_eq!(modules(&program, Variant::BoundSprites), words);
    assert_eq!(program.interface().uniforms[1].storage, Storage::Inline { word: 12 });
    assert_eq!((program.interface().samplers[0].slot, program.interface().record_slots), (Some(4), 7));
    assert_refused(Program::from_spirv(&Spirv { fragment: &[1; 8], ..spirv }), "not SPIR-V");
}
