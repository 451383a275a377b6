//! Random sequences of draws and state changes: batched, they equal the same drawn one at a time.

use ashfx::effects::{Gradient, Outline, Wave};
use ashfx::glam::{Mat4, Vec2, vec2};
use ashfx::*;
use fastrand::Rng;

use crate::common::*;

const SIZE: u32 = 192;
const STEPS: usize = 150;

struct Props {
    sprites: Vec<Sprite>,
    shaders: [Option<Shader>; 3],
    level: Uniform<f32>,
    table: Uniform<[f32]>,
    ink: Sampler,
    scratch: Surface,
    layer: Layer,
    tilemap: Tilemap,
}

impl Props {
    fn new(rig: &mut Rig) -> Self {
        let picture = |seed: u32| {
            image((5 + seed, 9), move |x, y| {
                [40 * x as u8 % 251, 28 * y as u8, 60 * seed as u8, 255 - 25 * y as u8]
            })
        };
        let options = |seed| SpriteOptions { own_page: seed == 1, ..SpriteOptions::centred() };
        let mut sprites: Vec<_> = [0, 1]
            .into_iter()
            .map(|seed| rig.create_sprite(&picture(seed), options(seed)).unwrap())
            .collect();
        let scratch = rig.create_surface((8, 8)).unwrap();
        sprites.extend([rig.white(), scratch.sprite()]);
        let mixing = rig.fragment(
            "uniform float u_level; uniform float u_table[64]; uniform sampler2D u_ink;
            void main() {
                vec4 texel = v_vColour * texture2D(gm_BaseTexture, v_vTexcoord);
                gl_FragColor = mix(texel, texture2D(u_ink, vec2(0.3, u_table[63])), u_level);
            }",
        );
        let leaning = rig.gamemaker(
            "attribute vec3 in_Position; attribute vec4 in_Colour; varying vec4 v_colour;
            void main() {
                v_colour = in_Colour;
                gl_Position = gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION] * vec4(in_Position.xy + 40.0 * in_Colour.rg, 0.0, 1.0);
            }",
            "varying vec4 v_colour; void main() { gl_FragColor = v_colour; }",
        );
        let frozen = (0..12).map(|index| sprites[index % 3].at((index as f32 * 3.0, 9.0)).alpha(0.7));
        Self {
            layer: rig.create_layer(frozen).unwrap(),
            tilemap: rig.create_tilemap(&sprites[..1], (6, 3), |_| Some(Tile::new(0))).unwrap(),
            sprites,
            shaders: [None, Some(mixing), Some(leaning)],
            level: rig.uniform(mixing, "u_level").unwrap(),
            table: rig.uniform_array(mixing, "u_table").unwrap(),
            ink: rig.sampler(mixing, "u_ink").unwrap(),
            scratch,
        }
    }

    fn start(&self, canvas: &mut Canvas) {
        canvas.clear(Colour::rgb(20, 40, 60));
        canvas.on(self.scratch, |canvas| canvas.clear(Colour::rgba(200, 0, 200, 128)));
        canvas.set(self.level, 0.0);
        canvas.set_array(self.table, &[0.1; 64]);
        canvas.unset_texture(self.ink);
    }

    fn change(&self, canvas: &mut Canvas, rng: &mut Rng) {
        match rng.u8(..40) {
            0..12 => canvas.set_shader(self.shaders[rng.usize(..2)]),
            12 => canvas.set_shader(self.shaders[2]),
            13..20 => canvas.set_blend([Blend::NORMAL, Blend::ADD, Blend::BM_MAX][rng.usize(..3)]),
            20..26 => canvas.set(self.level, rng.f32()),
            26 => canvas.set_array(self.table, &[rng.f32(); 64]),
            27 | 28 => canvas.set_texture(self.ink, self.sprites[rng.usize(..4)], Sampling::NEAREST),
            29 | 30 => canvas.set_tint(colour(rng)),
            31 | 32 => canvas.set_world(
                Mat4::from_translation((point(rng) / 4.0).extend(0.0))
                    * Mat4::from_rotation_z(rng.f32() / 2.0),
            ),
            33 => canvas
                .set_scissor(rng.bool().then(|| PixelRect::new(rng.i32(-9..60), rng.i32(-9..60), 150, 150))),
            34 => canvas.set_alpha_test(rng.bool().then(|| rng.u8(..128))),
            35 => canvas.set_sampling([Sampling::NEAREST, Sampling::LINEAR][rng.usize(..2)]),
            36 => canvas.on(self.scratch, |canvas| canvas.clear(colour(rng))),
            37 => canvas.set_effect(Outline { colour: colour(rng), ..Outline::default() }),
            38 => canvas.set_effect(Gradient { from: colour(rng), ..Gradient::default() }),
            _ => canvas.set_effect(Wave::default()),
        }
    }

    fn draw(&self, canvas: &mut Canvas, rng: &mut Rng) {
        let sprite = self.sprites[rng.usize(..4)];
        let degrees = if rng.bool() { 0.0 } else { rng.f32() * 360.0 };
        let draw = sprite
            .at(point(rng))
            .scaled_by((rng.f32() * 8.0 - 4.0, 1.0 + rng.f32() * 3.0))
            .rotated(degrees)
            .tinted(colour(rng));
        match rng.u8(..40) {
            0 => canvas.draw(draw.grid(2, 3)),
            1 | 2 => canvas.draw(draw.margin(3.0)),
            3 | 4 => canvas.draw(draw.corner_colours([(); 4].map(|()| colour(rng)))),
            5 => {
                let triangle = [(); 3].map(|()| Vertex::new(point(rng), colour(rng), point(rng) / 192.0));
                canvas
                    .draw(Vertices::new(Vertex::format(), Primitive::Triangles, &triangle).textured(sprite));
            }
            6 => canvas.draw_all((0..300).map(|_| sprite.at(point(rng)).alpha(0.1))),
            7..11 => {
                canvas.draw(sprite.quad(Rect::at(point(rng), (30.0, -20.0)).corners()).tinted(colour(rng)))
            }
            11..22 => self.draw_other(canvas, rng),
            _ => canvas.draw(draw),
        }
    }

    /// Anything but a sprite.
    fn draw_other(&self, canvas: &mut Canvas, rng: &mut Rng) {
        let (at, colour) = (point(rng), colour(rng));
        let rect = Rect::at(at, point(rng).abs() / 4.0);
        let label = canvas.default_font().text("Mixed 12").at(at).size(8.0 * rng.u8(1..4) as f32);
        match rng.u8(..12) {
            0 | 1 => canvas.draw(label.rotated(30.0 * rng.u8(..3) as f32).tinted(colour)),
            2 => canvas.draw_all((0..50).map(|_| label.at(point(rng)).alpha(0.1))),
            3 => canvas.draw(shapes::rectangle(rect).tinted(colour)),
            4 => canvas.draw(shapes::rectangle(rect).rounded(5.0).outlined(2.0).tinted(colour)),
            5 => canvas.draw(shapes::ellipse(at, rect.size()).tinted(colour)),
            6 => canvas.draw(shapes::line(at, point(rng)).width(rng.u8(..4) as f32).tinted(colour)),
            7 => canvas.draw_all((0..40).map(|_| shapes::circle(point(rng), 9.0).alpha(0.1))),
            8 => canvas.draw(self.sprites[0].tiled(rect).tinted(colour)),
            9 => canvas.draw(NineSlice::new(self.sprites[0], [2.0; 4]).over(rect).tinted(colour)),
            10 => canvas.draw(self.layer.at(at)),
            _ => canvas.draw(self.tilemap.at(at)),
        }
    }
}

fn point(rng: &mut Rng) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * (SIZE as f32 + 20.0) - 10.0
}

fn colour(rng: &mut Rng) -> Colour {
    Colour::rgba(rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(100..))
}

#[test]
fn batched_equals_one_at_a_time() {
    compare_with_one_at_a_time(Compute::Never);
}

#[test]
fn batched_equals_one_at_a_time_when_painted() {
    compare_with_one_at_a_time(Compute::Always);
}

fn compare_with_one_at_a_time(painter: Compute) {
    let mut rig = Rig::with_painter(painter);
    let props = Props::new(&mut rig);
    let (mut list, mut saved_draws) = (DrawList::new(), 0);
    // Software drivers paint slowly. These seeds include a fork and a sort.
    for seed in if painter == Compute::Always { 2..5 } else { 0..10 } {
        let step = |canvas: &mut Canvas, index: usize| {
            let mut rng = Rng::with_seed(seed << 32 | index as u64);
            props.change(canvas, &mut rng);
            props.draw(canvas, &mut rng);
        };
        let batched = rig.paint((SIZE, SIZE), |canvas| {
            props.start(canvas);
            if seed % 3 == 2 {
                let mut fork = canvas.fork(&mut list);
                (0..STEPS).for_each(|index| step(&mut fork, index));
                canvas.append(&mut list);
            } else if seed % 5 == 4 {
                canvas.sort_by_depth(|canvas| (0..STEPS).for_each(|index| step(canvas, index)));
            } else {
                (0..STEPS).for_each(|index| step(canvas, index));
            }
        });
        let batched_draws = rig.stats().draws;
        assert_eq!(rig.stats().painted > 0, painter == Compute::Always);

        // A canvas for each step: nothing is batched, regrouped or spilled across them.
        let surface = rig.create_surface((SIZE, SIZE)).unwrap();
        let mut canvas = rig.canvas_on(surface);
        props.start(&mut canvas);
        let mut state = canvas.state().clone();
        for index in 0..STEPS {
            let mut canvas = rig.canvas_on(surface);
            canvas.set_state(&state);
            step(&mut canvas, index);
            state = canvas.state().clone();
        }
        assert!(batched.count(|pixel| pixel != [20, 40, 60, 255]) > 5000);
        // A batch with one unusual texture reads all of its textures the general way, which rounds differently.
        batched.expect_like(&rig.read(surface), 2);
        saved_draws += rig.stats().draws.saturating_sub(batched_draws);
    }
    // Without descriptor indexing, most of these steps change texture and so cannot share a draw. The painter needs no
    // batches to take several steps at once.
    assert!(
        painter == Compute::Always || saved_draws > if rig.indexes_textures() { 100 } else { 50 },
        "only {saved_draws} draws were saved by batching"
    );
}
