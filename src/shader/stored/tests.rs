//! Files whose checksum is right and whose contents are not, and files of other ages.

use super::code::Model;
use super::*;
use crate::shader::{
    Attribute, BufferInfo, ChannelSource, Interface, Obstacle, Scalar, Stages, Storage, TextureKind,
    UniformInfo, Variant,
};

const MEDLEY: &[u8] = include_bytes!("../../../tests/fixtures/released/medley.ashfx");
const MIRROR: &[u8] = include_bytes!("../../../tests/fixtures/released/mirror.ashfx");
const EMBERS: &[u8] = include_bytes!("../../../tests/fixtures/released/embers.ashfx");
const HEADER_BYTES: usize = MAGIC.len() + 8 + blake3::OUT_LEN;

/// A released file in the latest format, after an edit.
fn edited(file: &[u8], edit: impl FnOnce(&mut Body)) -> Vec<u8> {
    let mut body = v1::read(&file[HEADER_BYTES..], 1).unwrap();
    edit(&mut body);
    seal(FORMAT_VERSION, 1, &v2::write(body))
}

#[track_caller]
fn assert_damaged<T>(result: Result<T, ShaderError>, cause: &str) {
    let message = result.map(drop).expect_err(cause).to_string();
    assert!(message.contains("damaged") && message.contains(cause), "expected {cause:?} in: {message}");
}

fn uniform<'a>(interface: &'a mut Interface, name: &str) -> &'a mut UniformInfo {
    interface.uniforms.iter_mut().find(|uniform| uniform.name == name).unwrap()
}

fn buffer(stride: Option<u32>) -> BufferInfo {
    BufferInfo { name: "B".into(), fixed_size: 4, stride, read: true }
}

fn move_array(interface: &mut Interface, slot: u32) {
    let Storage::Bulk { block_slot, .. } = &mut uniform(interface, "u_large").storage else { panic!() };
    *block_slot = Some(slot);
}

#[test]
fn each_bad_number_in_an_interface_is_refused() {
    type Edit = fn(&mut Interface);
    let cases: [(Edit, &str); 27] = [
        (|it| it.record_slots = 0, "record"),
        (|it| it.record_slots = u32::MAX, "record"),
        (|it| it.record_slots -= 1, "out of bounds"),
        (|it| it.outputs = 0x11, "outputs"),
        (|it| it.varying_components = 125, "varyings"),
        (|it| it.attributes[0].components = 0, "attribute"),
        (|it| it.attributes = vec![it.attributes[0].clone(); 17], "too many attributes"),
        (|it| it.attributes[0].columns = 5, "impossible type"),
        (|it| it.attributes[0].scalar = Scalar::Bool, "impossible type"),
        (
            |it| it.attributes = vec![Attribute { columns: 4, ..it.attributes[0].clone() }; 5],
            "too many attributes",
        ),
        (|it| it.buffers = vec![buffer(Some(4)); 9], "too many storage buffers"),
        (|it| it.buffers = vec![buffer(Some(0))], "no size"),
        (|it| it.samplers = vec![it.samplers[0].clone(); 16], "too many samplers"),
        (|it| it.samplers[1].slot = Some(u32::MAX), "out of bounds"),
        (|it| it.samplers[1].slot = Some(0), "overlaps"),
        (|it| it.samplers[1].slot = None, "only if it is read"),
        (|it| it.dialect = crate::shader::Dialect::Shadertoy, "lacks a channel"),
        (|it| uniform(it, "u_gain").ty.rows = 0, "impossible type"),
        (|it| uniform(it, "u_gain").ty.columns = 5, "impossible type"),
        (|it| uniform(it, "u_gain").initial.push(0), "initialiser"),
        (|it| uniform(it, "u_gain").storage = Storage::Inline { word: u32::MAX }, "out of bounds"),
        (|it| uniform(it, "u_huge").storage = uniform(it, "u_large").storage, "overlaps"),
        (|it| uniform(it, "u_huge").array_len = Some(u32::MAX), "too large"),
        (|it| move_array(it, 1020), "out of bounds"),
        (|it| move_array(it, 0), "overlaps"),
        (|it| it.tables = Some(uniform(it, "u_large").clone()), "overlaps"),
        (|it| it.tables = Some(uniform(it, "u_gain").clone()), "tables"),
    ];
    for (edit, cause) in cases {
        let file = edited(MEDLEY, |body| edit(&mut body.programs[0].0.interface));
        assert_damaged(Program::from_precompiled(&file), cause);
    }
}

#[test]
fn each_bad_wiring_is_refused() {
    type Edit = fn(&mut Vec<(PassKind, Vec<ChannelInput>)>);
    let cases: [(Edit, &str); 7] = [
        (|passes| drop(passes.remove(0)), "differ in number"),
        (|passes| passes.swap(2, 3), "last pass"),
        (|passes| passes[2].0 = PassKind::Image, "no buffer"),
        (|passes| passes[2].0 = PassKind::Buffer(4), "no buffer"),
        (|passes| passes[3].1[2].channel = 4, "channels"),
        (|passes| passes[3].1[1].channel = 0, "channels"),
        (|passes| passes[3].1[0].source = ChannelSource::Pass(PassKind::Image), "not there"),
    ];
    for (edit, cause) in cases {
        let file = edited(EMBERS, |body| edit(&mut body.wiring.as_mut().unwrap().passes));
        assert_damaged(Project::from_precompiled(&file), cause);
    }
    let empty = edited(EMBERS, |body| {
        body.programs.clear();
        body.wiring.as_mut().unwrap().passes.clear();
    });
    assert_damaged(Project::from_precompiled(&empty), "last pass");
    assert_damaged(Project::from_precompiled(&edited(EMBERS, |body| body.wiring = None)), "one program");
}

#[test]
fn bad_code_is_refused_before_a_driver_sees_it() {
    type Edit = fn(&mut Packed);
    let cases: [(Edit, &str); 6] = [
        (|it| it.variants.retain(|(variant, _)| *variant != Variant::BoundSprites), "falls back on"),
        (|it| it.variants[1].1[1] = u32::MAX, "missing"),
        (|it| it.variants[1].1.truncate(1), "missing"),
        (|it| it.variants[1].1.reverse(), "entry point"),
        (|it| it.deflated = it.deflated[..100].into(), "inflate"),
        (|it| it.deflated = miniz_oxide::deflate::compress_to_vec(&[1, 0].repeat(8), 1).into(), "not SPIR-V"),
    ];
    for (edit, cause) in cases {
        let program = Program::from_precompiled(&edited(MIRROR, |body| edit(&mut body.programs[0].1)));
        assert_damaged(program.and_then(|program| program.stages(Variant::BoundSprites)), cause);
    }

    let program = Program::from_precompiled(MIRROR).unwrap();
    let stages = program.stages(Variant::Compute).unwrap();
    let Stages::Compute(module) = &*stages else { panic!() };
    for (place, word) in [(0, 0), (1, 0x0002_0000), (3, u32::MAX), (4, 1), (5, 17), (5, u32::MAX)] {
        let mut module = module.clone();
        module[place] = word;
        assert!(
            code::check(&module, Model::Compute, &program.0.description).is_err(),
            "word {place} may be {word}"
        );
    }
}

#[test]
fn a_texture_is_never_bound_where_the_code_takes_another_kind() {
    let edits: [fn(&mut Interface); 2] =
        [|it| it.samplers[1].kind = TextureKind::Cube, |it| it.samplers.clear()];
    for edit in edits {
        let file = edited(MEDLEY, |body| edit(&mut body.programs[0].0.interface));
        assert_damaged(Program::from_precompiled(&file).unwrap().stages(Variant::Mesh), "about a sampler");
    }
}

#[test]
#[cfg(feature = "compiler")]
fn code_never_reads_a_storage_buffer_that_is_not_bound() {
    let text = "readonly buffer B { vec4 a; }; void main() { gl_FragColor = a; }";
    let file =
        Program::vulkan(None, crate::shader::Source::new("b.frag", text)).unwrap().to_precompiled().unwrap();
    let mut body = v2::read(&file[HEADER_BYTES..], INTERFACE_VERSION).unwrap();
    body.programs[0].0.interface.buffers[0].read = false;
    let program = Program::from_precompiled(&seal(FORMAT_VERSION, INTERFACE_VERSION, &v2::write(body)));
    assert_damaged(program.and_then(|program| program.stages(Variant::Mesh)), "about a storage buffer");
}

#[test]
fn no_changed_byte_panics() {
    let mut dice = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for (format, file) in [(1, MEDLEY.to_vec()), (2, edited(MEDLEY, |_| ()))] {
        for _ in 0..500 {
            let mut body = file[HEADER_BYTES..].to_vec();
            // The source text ends, and the interface begins, within this range.
            body[dice.usize(1100..1500)] = dice.u8(..);
            refused += u32::from(decode(&seal(format, 1, &body), "changed").is_err());
        }
    }
    assert!(refused > 200, "only {refused} were refused");
}

#[test]
fn an_old_file_written_again_keeps_its_interface_version_and_its_code() {
    let old = Program::from_precompiled(MIRROR).unwrap();
    let again = Program::from_precompiled(&old.to_precompiled().unwrap()).unwrap();
    assert_eq!((again.interface_version(), &again.0.description), (1, &old.0.description));
    for variant in Variant::ALL.into_iter().filter(|&variant| old.has(variant)) {
        let [old, again] = [&old, &again].map(|program| format!("{:?}", program.stages(variant).unwrap()));
        assert_eq!(old, again);
    }
    assert_eq!(Program::stock("sprite").unwrap().interface_version(), INTERFACE_VERSION);
}

#[test]
fn unknown_variants_and_facts_are_passed_over_and_missing_ones_done_without() {
    let file = edited(MIRROR, |_| ());
    let mut body: v2::Body = from_bytes(&file[HEADER_BYTES..]).unwrap();
    for (name, _) in &mut body.programs[0].variants {
        if ["indexed sprites", "compute"].contains(&name.as_str()) {
            *name += ", improved";
        }
    }
    body.programs[0].facts.0.retain(|(name, _)| name != "rigid");
    body.programs[0].facts.0.push(("from the future".into(), vec![0xFF; 3]));

    let whole = Program::from_precompiled(&file).unwrap();
    assert!(whole.is_rigid() && whole.as_compute().is_ok());
    let partial = Program::from_precompiled(&seal(2, 1, &to_bytes(&body))).unwrap();
    let again = Program::from_precompiled(&partial.to_precompiled().unwrap()).unwrap();
    for program in [partial, again] {
        assert_eq!(
            Variant::ALL.map(|variant| program.has(variant)),
            [false, true, true, false, false, false]
        );
        assert_eq!((program.is_rigid(), program.as_compute()), (false, Err(Obstacle::NotPrecompiled)));
    }
}
