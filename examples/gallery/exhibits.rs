//! What each tile shows.

use ashfx::effects::*;
use ashfx::glam::{Mat4, Vec2, Vec3};
use ashfx::*;

use crate::art::{self, scatter};

pub const TILE: Vec2 = Vec2::new(192.0, 136.0);
const MIDDLE: Vec2 = Vec2::new(96.0, 68.0);

pub enum Show {
    Draw(fn(&mut Canvas, &Props)),
    /// Over [`Props::view`].
    Post(fn() -> Box<dyn Step>),
}

pub const EXHIBITS: [(&str, Show); 24] = [
    ("tone map", Show::Post(|| Box::new(ToneMap { exposure: 3.0, ..ToneMap::default() }))),
    ("colour overlay", Show::Draw(colour_overlay)),
    ("greyscale", Show::Draw(|canvas, props| props.ember_with(canvas, Greyscale::default()))),
    ("rainbow", Show::Draw(rainbow)),
    ("outline", Show::Draw(outline)),
    ("palette swap", Show::Draw(palette_swap)),
    ("gradient", Show::Draw(gradient)),
    ("light sweep", Show::Draw(light_sweep)),
    ("wave", Show::Draw(wave)),
    ("wind", Show::Draw(wind)),
    ("shockwave", Show::Draw(shockwave)),
    ("water", Show::Draw(water)),
    ("vertex lighting", Show::Draw(vertex_lighting)),
    ("normal mapped", Show::Draw(normal_mapped)),
    ("mesh lighting", Show::Draw(|canvas, props| props.ball_with(canvas, MeshLighting::new(daylight())))),
    ("flat lighting", Show::Draw(|canvas, props| props.ball_with(canvas, FlatLighting::new(daylight())))),
    ("sprite blur", Show::Draw(|canvas, props| props.ember_with(canvas, Blur::default()))),
    ("blur", Show::Post(|| Box::new(Blur { radius: 18.0 }))),
    ("bloom", Show::Post(|| Box::new(Bloom { threshold: 0.8, intensity: 3.0, ..Bloom::default() }))),
    ("magnifier", Show::Post(|| Box::new(Magnifier { radius: 34.0, ..Magnifier::at((104.0, 98.0)) }))),
    ("handheld", Show::Post(|| Box::new(Handheld { dither: 1.0, ..Handheld::default() }))),
    ("colour grade", Show::Post(|| Box::new(moonlight()))),
    ("vignette", Show::Post(|| Box::new(Vignette { strength: 0.9, ..Vignette::default() }))),
    ("scanlines", Show::Post(|| Box::new(Scanlines::default()))),
];

pub struct Props {
    ember: Sprite,
    /// Colour and normals.
    wall: [Sprite; 2],
    landscape: Sprite,
    plants: [Sprite; 3],
    ball: Mesh,
    font: Font,
}

impl Props {
    pub fn new(renderer: &mut Renderer) -> Result<Self> {
        Ok(Self {
            ember: art::EMBER.paint(renderer)?,
            wall: art::WALL.variants(renderer)?,
            landscape: art::LANDSCAPE.paint(renderer)?,
            plants: art::PLANT.variants(renderer)?,
            ball: ball(renderer)?,
            font: renderer.default_font(),
        })
    }

    pub fn view(&self) -> Draw<Detail> {
        self.landscape.at(Vec2::ZERO).part(Rect::new(543.0, 100.0, 480.0, 340.0)).sized(TILE)
    }

    fn ember_with(&self, canvas: &mut Canvas, effect: impl Effect) {
        canvas.set_effect(effect);
        canvas.draw(self.ember.at(MIDDLE).scaled(0.9));
    }

    fn ball_with(&self, canvas: &mut Canvas, effect: impl Effect) {
        let spin = Mat4::from_rotation_x(0.5) * Mat4::from_rotation_y(canvas.state().inputs.time);
        canvas.set_world(
            Mat4::from_translation(MIDDLE.extend(0.0)) * spin * Mat4::from_scale(Vec3::splat(54.0)),
        );
        canvas.set_depth_test(DepthTest::default());
        canvas.set_effect(effect);
        canvas.draw(self.ball);
    }
}

/// A coarse unit sphere, on which each point is its own normal.
fn ball(renderer: &mut Renderer) -> Result<Mesh> {
    let point = |column: u8, row: u8| {
        let around = (30.0 * f32::from(column) + 15.0 * f32::from(row)).to_radians();
        let down = Vec2::from_angle((22.5 * f32::from(row)).to_radians());
        [Vec3::new(down.y * around.cos(), down.x, down.y * around.sin()); 2]
    };
    let cell =
        |x: u8, y: u8| [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)].map(|(dx, dy)| point(x + dx, y + dy));
    let vertices: Vec<_> = (0..96).flat_map(|index| cell(index % 12, index / 12)).collect();
    let format = VertexFormat::builder().position_3d().normal().build()?;
    renderer.create_mesh(Vertices::new(&format, Primitive::Triangles, &vertices))
}

fn daylight() -> Lighting {
    let light = |direction, colour| Some(Light::Directional { direction, colour: Colour::hex(colour) });
    let mut lighting = Lighting::new(Colour::hex(0x1c1438));
    lighting.lights[0] = light(Vec3::new(0.7, 0.7, 0.6), 0xffa060);
    lighting.lights[1] = light(Vec3::new(-1.0, -0.5, 0.1), 0x2090e0);
    lighting
}

/// A warm and a cold lamp that circle the middle.
fn lamps(canvas: &Canvas) -> Lighting {
    let arm = Vec2::from_angle(canvas.state().inputs.time) * Vec2::new(56.0, 36.0);
    let lamp = |place: Vec2, colour| Light::Point { position: place.extend(-30.0), range: 150.0, colour };
    let mut lighting = Lighting::new(Colour::hex(0x141430));
    lighting.lights[0] = Some(lamp(MIDDLE - arm, Colour::hex(0xffa050)));
    lighting.lights[1] = Some(lamp(MIDDLE + arm, Colour::hex(0x30a0ff)));
    lighting
}

fn moonlight() -> ColourGrade {
    let (shadows, highlights) = (Colour::hex(0x04102c), Colour::hex(0xb8f0ff));
    ColourGrade { contrast: 1.2, saturation: 0.25, gamma: 0.8, shadows, highlights, ..ColourGrade::default() }
}

fn colour_overlay(canvas: &mut Canvas, props: &Props) {
    props.ember_with(canvas, ColourOverlay { colour: Colour::hex(0x7fe6ff), ..ColourOverlay::default() });
}

fn rainbow(canvas: &mut Canvas, props: &Props) {
    props.ember_with(canvas, Rainbow { amount: 0.75, ..Rainbow::default() });
}

fn outline(canvas: &mut Canvas, props: &Props) {
    props.ember_with(canvas, Outline { thickness: 3.0, ..Outline::default() });
}

fn palette_swap(canvas: &mut Canvas, props: &Props) {
    let fire = [0xf04628, 0xff9628, 0xffe078, 0x3c1428, 0xffffff].map(Colour::hex);
    let ice = [0x3a62e0, 0x4cb8f8, 0xc8f4ff, 0x141c48, 0xffffff].map(Colour::hex);
    props.ember_with(canvas, PaletteSwap { tolerance: 255, ..PaletteSwap::new(&fire, &ice) });
}

fn gradient(canvas: &mut Canvas, props: &Props) {
    canvas.set_sampling(Sampling::NEAREST);
    canvas.set_effect(Gradient::default());
    canvas.draw(props.font.text("GAME\nOVER").size(48.0).centred().line_spacing(0.9).at(MIDDLE));
}

fn light_sweep(canvas: &mut Canvas, props: &Props) {
    canvas.set_effect(LightSweep::default());
    let button = shapes::rectangle(Rect::new(20.0, 40.0, 152.0, 56.0)).rounded(14.0);
    canvas.draw(button.corner_colours([0xff6a5c, 0xff6a5c, 0xc02068, 0xc02068].map(Colour::hex)));
    canvas.reset_shader();
    canvas.set_sampling(Sampling::NEAREST);
    canvas.draw(props.font.text("PLAY").size(24.0).centred().at(MIDDLE));
}

fn wave(canvas: &mut Canvas, props: &Props) {
    props.ember_with(
        canvas,
        Wave { amplitude: Vec2::new(4.0, 1.0), wavelength: 36.0, grid: Grid::Pixels(4.0), ..Wave::default() },
    );
}

fn wind(canvas: &mut Canvas, props: &Props) {
    canvas.set_effect(Wind { lean: 26.0, sway: 14.0, wavelength: 300.0, ..Wind::default() });
    for index in 0..36 {
        let root = Vec2::new(5.5 * index as f32 - 20.0, TILE.y);
        let plant = props.plants[index % 3].at(root).scaled_by((0.5, 0.2 + 0.13 * scatter(index).y));
        canvas.draw(plant.tinted(Colour::hex(0x38b878).mix(Colour::hex(0xe0f070), scatter(index).x)));
    }
}

fn bricks(wall: Sprite) -> Draw<Detail> {
    wall.at((-8.0, -8.0)).part(Rect::new(300.0, 100.0, 416.0, 304.0)).scaled(0.5)
}

fn shockwave(canvas: &mut Canvas, props: &Props) {
    let radius = (canvas.state().inputs.time * 80.0) % 160.0;
    canvas.set_effect(Shockwave {
        width: 48.0,
        strength: 11.0,
        grid: Grid::Pixels(4.0),
        ..Shockwave::at(MIDDLE, radius)
    });
    canvas.draw(bricks(props.wall[0]));
}

fn water(canvas: &mut Canvas, props: &Props) {
    canvas.set_effect(Water { wavelength: Vec2::splat(70.0), grid: Grid::Pixels(4.0), ..Water::default() });
    canvas.draw(bricks(props.wall[0]).tinted(Colour::hex(0x60e0ff)));
}

fn vertex_lighting(canvas: &mut Canvas, props: &Props) {
    canvas.set_effect(VertexLighting { intensity: 2.0, ..VertexLighting::new(lamps(canvas)) });
    canvas.draw(bricks(props.wall[0]));
}

fn normal_mapped(canvas: &mut Canvas, props: &Props) {
    let [colour, normals] = props.wall;
    let lit = NormalMapped::new(normals, lamps(canvas));
    canvas.set_effect(NormalMapped { intensity: 2.0, sampling: Sampling::LINEAR, ..lit });
    canvas.draw(colour.at((-410.0, -80.0)).scaled(0.5));
}
