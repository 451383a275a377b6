//! Draws the scene of `scene.c` on a renderer of our own, and fails unless a picture has the same pixels.
//! `scripts/check-c` runs it with the picture that C drew.

use anyhow::{Context, Result, ensure};
use ashfx::effects::{Bloom, Neighbours, Outline, Vignette};
use ashfx::glam::{Mat4, Vec4, vec2};
use ashfx::image::{Rgba, RgbaImage};
use ashfx::*;

fn make_art(renderer: &mut Renderer) -> Result<Sprite> {
    let pixel = |x: u32, y: u32| [x * 23, y * 23, x * y % 2 * 255, if x + y < 4 { 0 } else { 255 - x * 8 }];
    let image = RgbaImage::from_fn(12, 12, |x, y| Rgba(pixel(x, y).map(|channel| channel as u8)));
    Ok(renderer.create_sprite(
        &image,
        SpriteOptions { origin: Origin::Fraction(vec2(0.5, 0.25)), ..Default::default() },
    )?)
}

fn draw_sprites(canvas: &mut Canvas, art: Sprite) {
    let pink = Colour::rgba(255, 128, 192, 200);
    let particle =
        |i: f32| art.at((60.0 + 9.0 * i, 8.0)).scaled_by((1.0, 0.5)).rotated(20.0 * i).tinted(pink);
    canvas.draw(art.at((8.0, 6.0)));
    canvas.set_sampling(Sampling::LINEAR);
    canvas.draw(art.at((32.0, 8.0)).scaled_by((-2.0, 1.5)).rotated(30.0).tinted(pink));
    canvas.set_blend(Blend::ADD);
    canvas.draw_all((0..8).map(|i| particle(i as f32)));
    let blend = Blend::factors(Factor::SrcAlpha, Factor::InvSrcColour).equation(Equation::DestMinusSource);
    canvas.set_blend(blend.alpha_factors(Factor::Zero, Factor::One).alpha_equation(Equation::Add));
    canvas.draw(art.stretched(Rect::new(136.0, 2.0, 20.0, 14.0)));
    canvas.set_blend(Blend::NORMAL);
    canvas.set_sampling(Sampling::NEAREST);
    canvas.draw(art.tiled(Rect::new(160.0, 2.0, 30.0, 20.0)).tinted(pink));
    canvas.draw(NineSlice::new(art, [2.0, 3.0, 4.0, 5.0]).over(Rect::new(2.0, 26.0, 30.0, 20.0)));
    let part =
        art.at((40.0, 30.0)).part(Rect::new(2.0, 4.0, 8.0, 6.0)).origin((1.0, 2.0)).sized((20.0, 16.0));
    canvas.draw(part.corner_colours([Colour::RED, Colour::GREEN, Colour::BLUE, pink]));
    canvas.set_effect(Outline { colour: Colour::YELLOW, neighbours: Neighbours::Four, ..Outline::default() });
    canvas.draw(art.at((72.0, 32.0)));
    canvas.reset_shader();

    canvas.sort_by_depth(|canvas| {
        canvas.draw(art.at((90.0, 30.0)));
        canvas.set_depth(10.0);
        canvas.draw(art.at((94.0, 32.0)).tinted(Colour::RED));
    });
}

fn draw_shapes_and_text(canvas: &mut Canvas, font: Font) {
    let points = [vec2(150.0, 28.0), vec2(170.0, 30.0), vec2(160.0, 36.0), vec2(172.0, 46.0)];
    canvas.scoped(|canvas| {
        canvas.clear_stencil(0);
        canvas.set_stencil(Stencil::write(1));
        canvas.draw(shapes::ellipse((122.0, 36.0), (14.0, 9.0)).tinted(Colour::BLUE));
        canvas.set_stencil(Stencil::equal(1));
        canvas.set_colour_mask(ColourMask::G);
        canvas.draw(shapes::line((104.0, 26.0), (140.0, 44.0)).width(5.0));
    });
    canvas.draw(shapes::polygon(&points).tinted(Colour::GREEN));
    canvas.draw(shapes::polyline(&points).width(2.0).tinted(Colour::rgba(255, 0, 0, 128)));
    canvas.draw(shapes::rectangle(Rect::new(176.0, 26.0, 14.0, 20.0)).rounded(4.0).outlined(2.0));
    canvas.set_scissor(PixelRect::new(0, 0, 150, 128));
    let label = font.text("Café crème, twice").size(11.0).wrap(70.0).line_height(10.0).centred();
    canvas.draw(label.at((130.0, 66.0)).scaled_by((1.0, 1.25)).rotated(10.0));
    canvas.set_scissor(None);
}

fn make_mesh(renderer: &mut Renderer, art: Sprite) -> Result<(Mesh, Shader)> {
    let format = VertexFormat::builder().position_2d().colour().build()?;
    let corner = |x: f32, y: f32, colour: Colour| [x.to_bits(), y.to_bits(), bytemuck::cast(colour)];
    let corners =
        [corner(0.0, 0.0, Colour::RED), corner(16.0, 0.0, Colour::GREEN), corner(0.0, 16.0, Colour::BLUE)];
    let mesh =
        renderer.create_mesh(Vertices::new(&format, Primitive::Triangles, &corners).indexed(&[2, 0, 1]))?;
    let shader = renderer.load_shader("tests/c/shifted.fsh")?;
    renderer.set_uniform(shader, "u_gain", &[1.0, 0.5, 2.0])?;
    renderer.set_texture(shader, "u_pattern", art, Sampling { wrap: Wrap::Mirror, ..Sampling::NEAREST })?;
    Ok((mesh, shader))
}

fn draw_meshes(canvas: &mut Canvas, art: Sprite, (mesh, shader): (Mesh, Shader)) -> Result<()> {
    let shift = VertexFormat::builder().named("in_Shift", ElementType::Float2).build()?;
    canvas.set_shader(shader);
    canvas.set_world(Mat4::from_cols(
        Vec4::X,
        Vec4::new(0.5, 1.0, 0.0, 0.0),
        Vec4::Z,
        Vec4::new(4.0, 52.0, 0.0, 1.0),
    ));
    canvas.draw(mesh.instanced(Instances::new(&shift, &[0.0f32, 0.0, 20.0, 4.0])));
    canvas.reset_shader();
    let fan = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)]
        .map(|(u, v)| Vertex::new((44.0 + 20.0 * u, 20.0 * v), Colour::WHITE, (u, v)));
    canvas.set_cull(Cull::CounterClockwise);
    canvas.draw(Vertices::new(Vertex::format(), Primitive::TriangleFan, &fan).textured(art));
    Ok(())
}

fn make_chain(renderer: &mut Renderer) -> Result<Chain> {
    let pass = Pass::new(renderer.load_shader("tests/c/ghost.glsl")?);
    let second = pass.clone().reading(PassInput::ChainInput).uniform("u_amount", 0.25f32);
    let second = second.texture("iChannel1", PassInput::LastFrame(0), Sampling::NEAREST);
    Ok(renderer.create_chain([pass.scaled(0.5).format(Format::Rgba16Float), second])?)
}

fn draw_scene() -> Result<RgbaImage> {
    let device = Device::new(DeviceOptions::default())?;
    let mut renderer = Renderer::new(&device, RendererOptions { page_size: 128, ..Default::default() })?;
    let output = renderer.add_offscreen((192, 128), OutputOptions::default())?;
    let font = renderer.load_font("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")?;
    let player = renderer.load_player("tests/fixtures/released/embers.json")?;
    let art = make_art(&mut renderer)?;
    renderer.playback(player)?.set_media("coals.png", art)?;
    let (screen, inset) = (renderer.create_surface((48, 32))?, renderer.create_surface((40, 32))?);
    let (chain, mesh) = (make_chain(&mut renderer)?, make_mesh(&mut renderer, art)?);
    let (bloom, vignette) = (Bloom { radius: 6.0, threshold: 0.75, ..Bloom::default() }, Vignette::default());

    for number in 0..2 {
        renderer.set_inputs(Inputs {
            time: number as f32 * 0.5,
            time_delta: 0.5,
            frame: number,
            ..Inputs::default()
        });
        let mut frame = renderer.begin_frame()?;
        frame.play(player, screen)?;
        let mut canvas = frame.canvas();
        canvas.clear(Vec4::new(0.125, 0.25, 0.375, 1.0));
        draw_sprites(&mut canvas, art);
        draw_shapes_and_text(&mut canvas, font);
        canvas.on(inset, |canvas| {
            canvas.set_camera(Camera::centred((0.0, 2.0), (20.0, 16.0)).rotated(15.0));
            canvas.set_alpha_test(200);
            canvas.draw(art.at((0.0, 0.0)));
            canvas.set_alpha_test(None);
        });
        canvas.draw_all([screen.at((8.0, 88.0)), inset.at((64.0, 88.0))]);
        draw_meshes(&mut canvas, art, mesh)?;
        frame.post(&[chain.step(), bloom.step(), vignette.step()]);
        let score = frame.default_font().text("Score 1200");
        frame.gui().draw(score.at((120.0, 110.0)).tinted(Colour::rgba(255, 255, 0, 192)));
        frame.present()?;
    }
    Ok(renderer.read_output(output)?.to_image())
}

fn main() -> Result<()> {
    let path = std::env::args().nth(1).context("scripts/check-c runs this, with the picture that C drew")?;
    let (from_c, own) = (load_image(path)?, draw_scene()?);
    ensure!(from_c.dimensions() == own.dimensions(), "the pictures differ in size");
    let mut differing = own.enumerate_pixels().filter(|&(x, y, pixel)| from_c[(x, y)] != *pixel);
    if let Some((x, y, pixel)) = differing.next() {
        anyhow::bail!(
            "({x}, {y}) is {:?} in C and {pixel:?} in Rust; {} more differ",
            from_c[(x, y)],
            differing.count()
        );
    }
    println!("C and Rust draw the same pixels");
    Ok(())
}
