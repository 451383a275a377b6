//! Large arrays of constants, which reach a shader as data rather than as code.

use super::*;

fn list(length: i32, entry: impl Fn(i32) -> String) -> String {
    (0..length).map(entry).collect::<Vec<_>>().join(", ")
}

/// `i` is the pixel's number, from 0 to 63.
fn program(globals: &str, code: &str) -> Program {
    let text = format!(
        "{globals} void main() {{ int i = int(gl_FragCoord.y) * 8 + int(gl_FragCoord.x); {code} gl_FragColor /= 255.; }}"
    );
    Program::gamemaker(None, Source::new("tables.fsh", text)).unwrap()
}

#[track_caller]
fn expect_numbers(program: Program, want: impl Fn(i32) -> [i32; 4]) {
    let mut rig = Rig::new();
    let (shader, sprite) = (rig.add_shader(program).unwrap(), rig.solid(SIZE, STEEL));
    expect_every_way(&mut rig, shader, sprite, |x, y| want((8 * y + x) as i32).map(|number| number as u8));
}

#[test]
fn tables_are_read_at_any_index_however_they_are_declared() {
    let (falling, pairs) = (list(200, |n| format!("{}", 199 - n)), list(200, |n| format!("vec2({n}, -{n})")));
    let globals = format!(
        "const int FALLING[200] = int[]({falling}); vec2 pairs[200] = vec2[]({pairs});
         void never_called() {{ pairs[0].x = 9.; }}"
    );
    let code = format!(
        "int local[] = int[]({falling}), at = i; float sized[FALLING[198]];
         gl_FragColor = vec4(-pairs[FALLING[at++]].y, local[10 * i - 20], int[]({falling})[i], pairs[3].x + sized[0]);
         gl_FragColor.a += float(at);"
    );
    expect_numbers(program(&globals, &code), |i| {
        [199 - i, 199 - (10 * i - 20).clamp(0, 199), 199 - i, 4 + i]
    });
}

#[test]
fn tables_hold_values_of_every_type() {
    let globals = format!(
        "struct Item {{ bool odd; vec3 place; uint marks[3]; mat2 turn; }};
         const Item ITEMS[64] = Item[]({}); const vec3 TRIPLES[64] = vec3[]({});
         uint last(Item item) {{ return item.marks[2]; }}",
        list(64, |n| format!(
            "Item({}, vec3(0, 0, {n}), uint[](1u, 2u, {n}u), mat2(0, 0, {n}, 0))",
            n % 2 == 1
        )),
        list(64, |n| format!("vec3({n}, 100, 200)")),
    );
    let code =
        "gl_FragColor = vec4(ITEMS[i].odd ? ITEMS[i].place.z : 99., ITEMS[i].marks[i % 3] + last(ITEMS[i]),
                                    ITEMS[63 - i].turn[1].x, TRIPLES[i][i % 3]);";
    expect_numbers(program(&globals, code), |i| {
        let part = i as usize % 3;
        [if i % 2 == 1 { i } else { 99 }, [1, 2, i][part] + i, 63 - i, [i, 100, 200][part]]
    });
}

#[test]
fn an_array_that_is_assigned_to_stays_a_variable() {
    let globals =
        format!("int a[128] = int[]({}); void put(out int to) {{ to = 200; }}", list(128, |n| n.to_string()));
    let code = "put(a[5]); gl_FragColor = vec4(a[i]);";
    expect_numbers(program(&globals, code), |i| [if i == 5 { 200 } else { i }; 4]);
}

#[test]
fn a_table_is_stored_with_its_program_and_is_no_uniform() {
    // The second is too large for the steady block.
    for length in [256, 8192] {
        let globals = format!(
            "uniform float own[40]; const int T[] = int[]({});",
            list(length, |n| ((length - 1 - n) % 251).to_string())
        );
        let compiled = program(&globals, "gl_FragColor = vec4(T[T.length() - 1 - i]) + own[i];");
        let stored = Program::from_precompiled(&compiled.to_precompiled().unwrap()).unwrap();
        let names: Vec<_> = stored.interface().uniforms.iter().map(|uniform| &uniform.name).collect();
        assert_eq!(names, ["own"]);
        expect_numbers(stored, |i| [i; 4]);
    }
}

#[test]
fn each_stage_and_each_merged_pass_keeps_its_own_table() {
    let table =
        |times: i32| format!("const int T[256] = int[]({});", list(256, |n| (n * times % 256).to_string()));
    let mut rig = Rig::new();
    let sprite = rig.sprite(SIZE, marked);
    let both = rig.gamemaker(
        &format!(
            "{} attribute vec3 in_Position; uniform int at = 7; varying float v;
             void main() {{ v = float(T[at]); gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position, 1.); }}",
            table(3)
        ),
        &format!(
            "{} varying float v; void main() {{ gl_FragColor = vec4(T[int(v + .5)]) / 255.; }}",
            table(5)
        ),
    );
    expect_every_way(&mut rig, both, sprite, |_, _| [105; 4]);

    let code =
        "gl_FragColor = vec4(T[int(texture2D(gm_BaseTexture, v_vTexcoord).r * 255. + .5)], 0, 0, 255);";
    let passes = [3, 5].map(|times| program(&format!("varying vec2 v_vTexcoord; {}", table(times)), code));
    let merged = rig.add_shader(Program::merged(&passes).unwrap().program).unwrap();
    let picture = Way::Pass.paint(&mut rig, merged, sprite, |_| ());
    picture.expect_all(|x, y| [marked(x, y)[0].wrapping_mul(15), 0, 0, 255]);
}
