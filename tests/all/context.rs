//! A frame and a canvas that stay open from one call to the next.

use ashfx::shader::{Program, Source};
use ashfx::*;

use crate::common::*;

fn context(silence: &Silence) -> RendererContext {
    let device = Device::new(silence.options()).unwrap();
    let mut renderer =
        Renderer::new(&device, RendererOptions { page_size: 64, ..Default::default() }).unwrap();
    renderer.add_offscreen((4, 1), OutputOptions::default()).unwrap();
    RendererContext::new(renderer)
}

fn solid(context: &mut RendererContext, colour: Rgba8) -> Sprite {
    context.renderer_mut().create_sprite(&image((1, 1), |_, _| colour), SpriteOptions::default()).unwrap()
}

fn draw(context: &mut RendererContext, sprite: Draw) -> Result<(), &Error> {
    if context.draw_if_ready(sprite) {
        return Ok(());
    }
    context.draw(|canvas| {
        canvas.draw(sprite);
        Ok(())
    })
}

fn set(context: &mut RendererContext, change: impl FnOnce(&mut Canvas)) {
    let result = context.draw(|canvas| {
        change(canvas);
        Ok(())
    });
    result.unwrap();
}

#[track_caller]
fn expect_shown(context: &mut RendererContext, want: [Rgba8; 4]) {
    let output = context.output();
    Picture(context.renderer_mut().read_output(output).unwrap()).expect_all(|x, _| want[x as usize]);
}

#[test]
fn a_canvas_keeps_its_settings_and_pushes_while_the_renderer_changes() {
    let silence = Silence::default();
    let context = &mut context(&silence);
    context.begin_frame(context.output()).unwrap();
    context.begin_canvas(FrameCanvas::Picture).unwrap();
    set(context, |canvas| {
        canvas.set_tint(Colour::RED);
        canvas.push();
        canvas.set_tint(Colour::GREEN);
    });
    let white = solid(context, WHITE);
    draw(context, white.at((0.0, 0.0))).unwrap();
    // This draws on another canvas, and submits.
    let other = context.renderer_mut().create_surface((2, 2)).unwrap();
    context.renderer_mut().post_process(white, other, &[effects::PassThrough]).unwrap();
    context.renderer_mut().submit().unwrap();
    draw(context, white.at((1.0, 0.0))).unwrap();
    set(context, |canvas| canvas.pop());
    draw(context, white.at((2.0, 0.0))).unwrap();
    context.end_frame().unwrap().present().unwrap();
    expect_shown(context, [GREEN, GREEN, RED, BLACK]);
}

#[test]
fn long_batches_and_values_by_index_draw_in_order() {
    let silence = Silence::default();
    let context = &mut context(&silence);
    let (white, blue) = (solid(context, WHITE), solid(context, BLUE));
    let code = "uniform vec4 u_ink; uniform sampler2D u_mask;
                void main() { gl_FragColor = u_ink * texture2D(u_mask, vec2(0.5)); }";
    let program = Program::gamemaker(None, Source::new("ink.fsh", code)).unwrap();
    let shader = context.renderer_mut().add_shader(program).unwrap();
    let ink = context.uniform_index(shader, "u_ink").unwrap();
    // Later frames have a mapped buffer, which the last overfills.
    for count in [600, 600, 30_000] {
        context.begin_frame(context.output()).unwrap();
        context.begin_canvas(FrameCanvas::Output).unwrap();
        set(context, |canvas| canvas.set_shader(shader));
        for (x, (colour, mask)) in
            [(RED, white), (GREEN, white), (WHITE, white), (WHITE, blue)].into_iter().enumerate()
        {
            context.set_uniform_at(shader, ink, &colour.map(|byte| byte / 255)).unwrap();
            context.set_texture(shader, "u_mask", mask, Sampling::NEAREST).unwrap();
            (0..count / 4).for_each(|_| draw(context, white.at((x as f32, 0.0))).unwrap());
        }
        context.end_frame().unwrap().present().unwrap();
        assert_eq!(context.stats().sprites, count);
        expect_shown(context, [RED, GREEN, WHITE, BLUE]);
    }
    expect_error(context.set_uniform_at(shader, 1, &[0.0]), &["no uniform 1"]);
}

#[test]
fn a_bad_draw_is_told_at_once_and_with_its_frame() {
    let silence = Silence::default();
    let context = &mut context(&silence);
    let red = solid(context, RED);
    context.begin_frame(context.output()).unwrap();
    context.begin_canvas(FrameCanvas::Gui).unwrap();
    expect_error(draw(context, Sprite::from_bits(0).at((0.0, 0.0))), &["freed"]);
    solid(context, BLUE);
    draw(context, Sprite::from_bits(red.to_bits()).at((0.0, 0.0))).unwrap();
    expect_error(context.end_timed(), &["no timed pass"]);
    expect_error(context.end_frame().unwrap().present(), &["freed"]);
    expect_shown(context, [RED, BLACK, BLACK, BLACK]);
}

#[test]
fn calls_out_of_order_are_errors() {
    let silence = Silence::default();
    let context = &mut context(&silence);
    let (red, output) = (solid(context, RED), context.output());
    expect_error(context.end_frame(), &["no frame"]);
    expect_error(context.begin_canvas(FrameCanvas::Gui), &["no frame"]);
    expect_error(context.begin_canvas_on(Surface::from_sprite(red)), &["surface"]);
    expect_error(draw(context, red.at((0.0, 0.0))), &["no canvas"]);
    expect_error(context.renderer_mut().submit(), &["no frame"]);

    context.begin_frame(output).unwrap();
    expect_error(context.begin_frame(output), &["open already"]);
    context.begin_canvas(FrameCanvas::Gui).unwrap();
    set(context, |canvas| canvas.push());
    solid(context, BLUE);
    expect_error(context.end_frame().unwrap().present(), &["no matching pop"]);
    expect_error(draw(context, red.at((0.0, 0.0))), &["no canvas"]);
}

#[test]
fn a_sort_that_is_left_open_still_sorts() {
    let silence = Silence::default();
    let context = &mut context(&silence);
    let (red, blue) = (solid(context, RED), solid(context, BLUE));
    context.begin_frame(context.output()).unwrap();
    context.begin_canvas(FrameCanvas::Picture).unwrap();
    context.begin_timed("sorted").unwrap();
    context.begin_sort().unwrap();
    draw(context, red.at((0.0, 0.0))).unwrap();
    set(context, |canvas| canvas.set_depth(5.0));
    draw(context, blue.at((0.0, 0.0)).scaled(2.0)).unwrap();
    context.end_frame().unwrap().present().unwrap();
    context.renderer_mut().wait_until_idle().unwrap();
    assert_eq!(&*context.timings()[1].name, "sorted");
    expect_shown(context, [RED, BLUE, BLACK, BLACK]);
}
