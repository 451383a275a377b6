use super::*;

/// If this fails, files that users have shipped no longer work: raise the format's or the interface's version.
#[test]
fn a_version_1_file_still_draws() {
    let mut rig = Rig::new();
    let shader =
        rig.compiled(Program::from_precompiled(include_bytes!("../../fixtures/shaders/version-1.ashfx")));
    let (sprite, other) = (rig.sprite(SIZE, marked), rig.solid(SIZE, GREEN));
    rig.set_texture(shader, "other", other, Sampling::LINEAR).unwrap();
    rig.set_uniform(shader, "gains", &[0.4; 80]).unwrap();
    rig.set_uniform(shader, "blue", &[0.6]).unwrap();
    expect_every_way(&mut rig, shader, sprite, |x, y| [marked(x, y)[0], 102, 153, 255]);
}
