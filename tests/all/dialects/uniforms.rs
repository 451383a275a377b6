use super::*;

/// Sets the uniforms, and asserts that the `vec3` expression is then (0.2, 0.4, 0.6). In it, `one` is
/// an `int` that is not known until run time.
#[track_caller]
fn expect_steel_from(rig: &mut Rig, declarations: &str, values: &[(&str, &[f64])], expression: &str) {
    let text = format!(
        "{declarations} void main() {{ int one = int(v_vColour.a + .5);
            gl_FragColor = vec4({expression}, 1.); }}"
    );
    let (shader, sprite) = (rig.fragment(&text), rig.solid(SIZE, WHITE));
    for (name, numbers) in values {
        rig.set_uniform(shader, name, numbers).unwrap();
    }
    println!("{declarations}");
    expect_every_way(rig, shader, sprite, |_, _| STEEL);
}

#[test]
fn tightly_packed_values_are_read_in_place() {
    let rig = &mut Rig::new();
    let ramp: Vec<f64> = (0..18).map(|n| f64::from(n) / 10.0).collect();
    expect_steel_from(rig, "uniform float a[3];", &[("a", &[0.2, 0.4, 0.6])], "a[0], a[one], a[2]");
    expect_steel_from(rig, "uniform vec3 b[2];", &[("b", &ramp[..6])], "b[0].z, b[one].y, b[1].x * 2.");
    expect_steel_from(
        rig,
        "uniform vec2 c[2 * 2];",
        &[("c", &ramp[..8])],
        "c[one].x, c[one + 1].x, c[3][one - 1]",
    );
    expect_steel_from(
        rig,
        "uniform mat3 m[2];",
        &[("m", &ramp)],
        "m[0][0].z, m[0][one].y, (m[one] * vec3(0, 1, 0)).x / 2.",
    );
    expect_steel_from(
        rig,
        "uniform bool yes, no; uniform ivec2 whole; uniform mat2 m; uniform float unread;",
        &[("yes", &[1.0]), ("whole", &[7.0, -4.0]), ("m", &ramp[4..8]), ("unread", &[9.0])],
        "yes && !no ? .2 : 0., float(whole.y) / -10., m[one].x",
    );
}

#[test]
fn structs_and_whole_arrays_load() {
    let declarations =
        "struct Lamp { float reach; vec3 ink; vec2 taps[3]; }; uniform Lamp lamps[2]; uniform float all[40];
        float last(float whole[40]) { return whole[39]; } float blue(Lamp lamp) { return lamp.taps[2].y; }";
    let all: Vec<f64> = (0..40).map(|n| f64::from(n + 1) / 200.0).collect();
    let values: [(_, &[f64]); 3] = [
        ("all", &all),
        ("lamps[1].ink", &[9.0, 0.4, 9.0]),
        ("lamps[1].taps", &[9.0, 9.0, 9.0, 9.0, 9.0, 0.6]),
    ];
    expect_steel_from(
        &mut Rig::new(),
        declarations,
        &values,
        "last(all), lamps[one].ink.g, blue(lamps[one])",
    );
}

#[test]
fn large_arrays_work_and_an_index_cannot_leave_them() {
    let rig = &mut Rig::new();
    for length in [4, 300, 2500] {
        let mut sites = vec![9.0; 2 * length];
        (sites[0], sites[3], sites[2 * length - 1]) = (0.2, 0.4, 0.6);
        let declarations =
            format!("const int N = {length}; uniform vec4 before, after; uniform vec2 sites[N];");
        let values: [(_, &[f64]); 3] = [("sites", &sites), ("before", &[9.0; 4]), ("after", &[9.0; 4])];
        expect_steel_from(
            rig,
            &declarations,
            &values,
            "sites[-one].x, sites[one].y, sites[one * 2000000000].y",
        );
    }
}

#[test]
fn uniforms_start_at_their_initialiser_or_zero_and_globals_see_them() {
    let declarations =
        "uniform float given = 1. / 5., unset; uniform vec2 gm_pExtent; vec2 cell = 1. / gm_pExtent;";
    expect_steel_from(
        &mut Rig::new(),
        declarations,
        &[("gm_pExtent", &[2.5, 1.0])],
        "given, cell.x, unset + .6",
    );
}

#[test]
fn one_uniform_serves_both_stages_and_each_draw_keeps_its_value() {
    let mut rig = Rig::new();
    let shader = rig.gamemaker(
        "attribute vec3 in_Position; uniform float level; varying float half_level;
         void main() { gl_Position = gm_Matrices[4] * vec4(in_Position, 1.); half_level = level / 2.; }",
        "uniform float level; varying float half_level; void main() {
            gl_FragColor = vec4(half_level, level, 0., 1.); }",
    );
    let (level, column) = (rig.uniform::<f32>(shader, "level").unwrap(), rig.solid((1, 8), WHITE));
    let picture = rig.paint(SIZE, |canvas| {
        canvas.set_shader(shader);
        for x in 0..8 {
            canvas.set(level, x as f32 * 20.0 / 255.0);
            canvas.draw(column.at((x as f32, 0.0)));
        }
    });
    picture.expect_all(|x, _| [10 * x as u8, 20 * x as u8, 0, 255]);
}
