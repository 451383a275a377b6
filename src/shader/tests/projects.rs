use serde_json::{Value, json};

use super::*;
use crate::shader::{ChannelFilter, ChannelSource, Export, MediaKind, PassKind, Project, TextureKind};

const BLANK: &str = "void mainImage(out vec4 c, vec2 p) {}";

fn import(export: Value) -> Result<Project, ShaderError> {
    Project::from_json(&Source::new("toy.json", export.to_string()))
}

fn media(kind: MediaKind, name: &str) -> ChannelSource {
    ChannelSource::Media { kind, name: name.to_owned() }
}

#[test]
fn the_sites_form_gives_passes_in_run_order() {
    let project = compiled(Project::load(fixture("trail.json")));
    let kinds: Vec<_> = project.passes().iter().map(|pass| pass.kind).collect();
    assert_eq!((project.name(), kinds), ("Trail", vec![PassKind::Buffer(1), PassKind::Image]));
    let inputs = project.passes()[1]
        .inputs
        .iter()
        .map(|one| (one.channel, one.source.clone(), one.filter, one.repeat, one.vflip));
    let expected = [
        (0, ChannelSource::Pass(PassKind::Buffer(1)), ChannelFilter::Nearest, false, false),
        (2, media(MediaKind::Texture, "/media/a/moss.jpg"), ChannelFilter::Mipmap, true, true),
    ];
    assert_eq!(inputs.collect::<Vec<_>>(), expected);
    assert!(matches!(project.notices(), [only] if only.contains("Sound")));
}

#[test]
fn the_apis_form_links_by_number_and_types_its_channels() {
    let inputs = json!([
        { "channel": 0, "id": 41, "ctype": "cubemap", "src": "/media/previz/cubemap00.png" },
        { "channel": 1, "id": 39, "ctype": "volume", "src": "/media/a/noise.bin" },
        { "channel": 2, "id": 33, "ctype": "keyboard" },
        { "channel": 3, "id": 260, "ctype": "buffer" },
    ]);
    let cube = "void mainCubemap(out vec4 c, vec2 p, vec3 o, vec3 d) {}";
    let project = compiled(import(json!({ "Shader": { "renderpass": [
        { "type": "image", "code": BLANK, "inputs": inputs },
        { "type": "cubemap", "code": cube, "outputs": [{ "id": 41 }] },
    ]}})));
    let [cube, image] = project.passes() else { panic!("{project:?}") };
    let sources: Vec<_> = image.inputs.iter().map(|input| input.source.clone()).collect();
    assert_eq!(
        sources,
        [
            ChannelSource::Pass(cube.kind),
            media(MediaKind::Volume, "/media/a/noise.bin"),
            ChannelSource::Keyboard
        ]
    );
    let kinds: Vec<_> = image.program.interface().samplers.iter().map(|sampler| sampler.kind).collect();
    assert_eq!(kinds, [TextureKind::Cube, TextureKind::Volume, TextureKind::Flat, TextureKind::Flat]);
    assert!(matches!(project.notices(), [only] if only.contains("iChannel3 of Image is left empty")));
}

#[test]
fn a_lone_shader_has_an_input_for_each_channel_that_it_reads() {
    let project = compiled(Project::load(fixture("medley.glsl")));
    let sources: Vec<_> = project.passes()[0].inputs.iter().map(|input| input.source.clone()).collect();
    assert_eq!(sources, [media(MediaKind::Texture, "iChannel0")]);
    assert_refused(Project::load(fixture("medley.fsh")), "not a Shadertoy shader");
}

#[test]
fn what_is_wrong_with_an_export_is_named() {
    let image = json!({ "type": "image", "code": BLANK });
    let reading = |input| json!([{ "type": "image", "code": BLANK, "inputs": [input] }]);
    let cases = [
        (json!([]), "no Image pass"),
        (json!([image, image]), "two Image passes"),
        (json!([{ "type": "image" }]), "missing field `code`"),
        (json!([{ "type": "smell", "code": "" }]), "`smell`"),
        (json!(vec![json!({ "type": "buffer", "code": BLANK }); 5]), "4 buffers at most"),
        (reading(json!({ "channel": 4 })), "channels are 0 to 3"),
        (reading(json!({ "channel": 0, "type": "radio" })), "`radio`"),
        (json!([image, { "type": "common", "code": "\noops;" }]), "toy.json (Common):2"),
    ];
    for (passes, reason) in cases {
        assert_refused(import(json!({ "renderpass": passes })), reason);
    }
    assert_refused(import(json!({ "shaders": [] })), "holds no shaders");
    assert_refused(Project::from_json(&Source::new("toy.json", "{")), "not JSON");
}

#[test]
fn an_export_of_many_gives_each_shader_by_name_or_id() {
    let shader = |id: &str, name: &str, code: &str| json!({ "info": { "id": id, "name": name }, "renderpass": [{ "type": "image", "code": code }] });
    let all = [
        shader("aaa111", "Tide", BLANK),
        shader("bbb222", "Copy", BLANK),
        shader("ccc333", "Copy", "oops"),
        json!({ "Shader": shader("", "Étude", BLANK) }),
        json!(null),
    ];
    for json in [json!({ "userName": "someone", "shaders": all }), json!(all)] {
        let source = Source::new("all.json", json.to_string());
        let export = compiled(Export::parse(&source));
        let load = |choice| export.find(choice).and_then(|shader| shader.compile());
        for (choice, name) in [("Tide", "Tide"), ("bbb222", "Copy"), (" étude", "Étude"), ("4", "Étude")] {
            assert_eq!(compiled(load(choice)).name(), name);
        }
        assert_refused(load("ccc333"), "all.json, Copy (Image):1");
        assert_refused(load("5"), "not a Shadertoy export");
        assert_refused(load("Copy"), "choose by id:\n  Copy (id bbb222)\n  Copy (id ccc333)");
        assert_refused(load("Ebb"), "`Ebb`; it holds:\n  Tide (id aaa111)");
        assert_refused(Project::from_json(&source), "holds 5 shaders");
        assert_refused(Project::from_json(&source), "Étude (id 4)");
    }
}

#[test]
fn how_a_tool_spelt_an_exports_numbers_and_keywords_changes_nothing() {
    let wiring = |kind: &str, channel: Value, id: Value, sampler: Value| {
        let inputs = json!([
            { "channel": channel, "type": "texture", "filepath": "Moss.png", "sampler": sampler },
            { "channel": 3, "type": kind, "id": id },
        ]);
        let passes = json!([{ "code": BLANK, "inputs": inputs }, { "type": kind, "code": BLANK }]);
        compiled(import(json!({ "renderpass": passes }))).passes()[1].inputs.clone()
    };
    let sampler = |filter, wrap, vflip: Value| json!({ "filter": filter, "wrap": wrap, "vflip": vflip });
    let plain = wiring("buffer", json!(2), json!(257), sampler("nearest", "repeat", json!("true")));
    assert_eq!(plain[1].source, ChannelSource::Pass(PassKind::Buffer(0)));
    assert_eq!(
        plain,
        wiring("BUFFER", json!(2.0), json!(257.0), sampler("Nearest", "Repeat", json!("True")))
    );
    assert_eq!(
        plain,
        wiring(" buffer", json!("2"), json!("257"), sampler("nearest ", "repeat", json!(true)))
    );
}
