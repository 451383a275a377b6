//! What Rust programs expect of any crate: errors to match on, a log, and serde. It is a program of its own because a
//! process has only one logger.

use std::error::Error as _;
use std::sync::Mutex;

use ashfx::effects::{Blur, Vignette};
use ashfx::image::RgbaImage;
use ashfx::shader::{Program, Source};
use ashfx::*;

struct Lines(Mutex<Vec<String>>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        self.0.lock().unwrap().push(format!("{} {}", record.level(), record.args()));
    }

    fn flush(&self) {}
}

#[test]
fn what_is_no_error_but_worth_knowing_is_logged() {
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    let count = |words: &str| LINES.0.lock().unwrap().iter().filter(|line| line.contains(words)).count();

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("inky.fsh");
    std::fs::write(
        &file,
        "uniform sampler2D u_ink; void main() { gl_FragColor = texture2D(u_ink, vec2(0)); }",
    )
    .unwrap();
    let device = Device::new(DeviceOptions::default()).unwrap();
    assert!(count(&format!("INFO drawing on {}", device.name())) > 0);

    // No folder can be made inside a file.
    let options = RendererOptions { cache_dir: Some(file.join("cache")), ..RendererOptions::default() };
    let mut renderer = Renderer::new(&device, options).unwrap();
    let (shader, surface) = (renderer.load_shader(&file).unwrap(), renderer.create_surface((4, 4)).unwrap());
    assert_eq!(count("WARN shader inky is not cached"), 1);

    for _ in 0..3 {
        let mut canvas = renderer.canvas_on(surface);
        canvas.set_shader(shader);
        canvas.draw(shapes::rectangle(Rect::new(0.0, 0.0, 2.0, 2.0)));
        renderer.submit().unwrap();
    }
    assert_eq!(count("WARN sampler `u_ink` of shader inky is not set"), 1);
    assert_eq!(count("for a pipeline of inky"), 1);
    drop(renderer);
    assert_eq!(count("WARN pipelines are not cached"), 1);
}

#[test]
fn errors_have_fields_and_sources() {
    let mut renderer = Renderer::offscreen((4, 4)).unwrap();
    let error = renderer.load_sprite("no such file.png").unwrap_err();
    let cause = error.source().and_then(|cause| cause.downcast_ref::<std::io::Error>());
    assert_eq!(cause.map(std::io::Error::kind), Some(std::io::ErrorKind::NotFound));

    let error = renderer.create_sprite_from_rgba((2, 2), &[0; 15], SpriteOptions::default()).unwrap_err();
    assert!(matches!(error, Error::ByteCount { needed: 16, given: 15, .. }), "{error}");

    let error = renderer.create_sheet(&RgbaImage::new(10, 4), 3, 1, SpriteOptions::default()).unwrap_err();
    assert!(matches!(error, Error::Sheet { cells: glam::UVec2 { x: 3, y: 1 }, .. }), "{error}");

    let error = renderer.create_font(b"wOF2....".to_vec(), FontOptions::default()).unwrap_err();
    assert!(matches!(error, Error::Font { problem: FontProblem::WebFont("WOFF2"), .. }), "{error}");

    let error = renderer.measure(renderer.default_font().text(&"a".repeat(2 << 20))).unwrap_err();
    assert!(matches!(error, Error::TooMany { count: 0x20_0000, limit: 0x10_0000, .. }), "{error}");

    let surface = renderer.create_surface((4, 4)).unwrap();
    let error = renderer.post_process(surface, surface, &[Blur { radius: 2000.0 }]).unwrap_err();
    assert!(
        matches!(&error, Error::OutOfRange { value: 2000.0, range, .. } if *range.end() == 1024.0),
        "{error}"
    );

    let toy = Source::new("toy.glsl", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel1, p); }");
    let project = shader::Project::from_program(Program::shadertoy(toy).unwrap()).unwrap();
    let player = renderer.create_player(project).unwrap();
    let error = renderer.play(player, surface).unwrap_err();
    assert!(matches!(&error, Error::MissingMedia { name, .. } if name == "iChannel1"), "{error}");
}

#[test]
fn values_and_effects_survive_serde() {
    let settings =
        (Blend::ADD, Blend::BM_ADD, Sampling::LINEAR, ColourMask::RGB, Camera::pixels((320.0, 180.0)));
    let values = (settings, Colour::rgba(1, 2, 3, 4), Rect::new(1.0, 2.0, 3.5, 4.0), Vignette::default());
    assert_eq!(values, serde_json::from_str(&serde_json::to_string(&values).unwrap()).unwrap());

    let partial: Vignette = serde_json::from_str(r#"{ "strength": 0.25 }"#).unwrap();
    assert_eq!(partial, Vignette { strength: 0.25, ..Vignette::default() });
}
