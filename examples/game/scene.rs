//! Draws the world: the ground, all that stands on it, and the light that falls on both.

use std::f32::consts::TAU;

use ashfx::effects::{ColourOverlay, LightSweep, Outline, Wind};
use ashfx::glam::{UVec2, Vec2, vec2};
use ashfx::*;

use crate::VIEW;
use crate::art::{Art, CORNERS, TILE, noise};
use crate::world::{self, CRYSTAL_BLUE, SLIME_PINK, SPELL_REACH, World};

const PLANTS: usize = 900;
/// The places at the end of the meadow, for flowers that grow where slimes burst.
const SPARE_PLANTS: usize = 200;
const DUSK: Colour = Colour::hex(0x6a6cb0);
const LANTERN: Colour = Colour::hex(0xffc27a);

pub struct Scene {
    pub land: Tilemap,
    pub paths: Tilemap,
    meadow: Layer,
    sown: usize,
    light: Surface,
}

/// A tilemap whose tiles follow which of their corners are `covered`.
fn contour(renderer: &mut Renderer, tile_set: &[Sprite], covered: fn(Vec2) -> bool) -> Result<Tilemap> {
    renderer.create_tilemap(tile_set, world::SIZE.as_uvec2() / TILE, |cell: UVec2| {
        let corners = Rect::at((cell * TILE).as_vec2(), Vec2::splat(TILE as f32)).corners();
        let wanted = corners.iter().rev().fold(0, |bits, &corner| bits << 1 | u8::from(covered(corner)));
        let turn = |&(bits, tile): &(u8, Tile)| Some((bits << 1 & 15 | bits >> 3, tile.rotated()));
        let turns = |(&bits, index)| std::iter::successors(Some((bits, Tile::new(index))), turn).take(4);
        // Starting at a turn of its own hides that full tiles are all one sprite.
        let fitting = CORNERS.iter().zip(0..).flat_map(turns).filter(|&(bits, _)| bits == wanted);
        fitting.cycle().nth((noise(cell.as_vec2()) * 4.0) as usize).map(|(_, tile)| tile)
    })
}

impl Scene {
    pub fn new(renderer: &mut Renderer, art: &Art) -> Result<Self> {
        let mut random = fastrand::Rng::with_seed(1);
        let plants = (0..PLANTS).map(|index| {
            let kinds = if index % 6 == 0 { &art.flowers } else { &art.plants };
            let grows = |point| !world::is_path(point) && noise(point / 28.0) > 0.5;
            Some(kinds[random.usize(..kinds.len())].at(world::somewhere(&mut random, grows)))
        });
        let calm: Vec<_> = art.land.iter().map(|surf| surf.frame(0.0)).collect();
        Ok(Self {
            land: contour(renderer, &calm, |corner| world::elevation(corner) > 0.0)?,
            paths: contour(renderer, &art.path, world::is_path)?,
            meadow: renderer.create_layer(plants.chain([None; SPARE_PLANTS]))?,
            sown: 0,
            light: renderer.create_surface(VIEW.as_uvec2())?,
        })
    }

    /// Moves the surf on, and sows flowers.
    pub fn update(&mut self, renderer: &mut Renderer, art: &Art, world: &World) -> Result<()> {
        let time = renderer.inputs().time;
        for (surf, index) in art.land.iter().zip(0..) {
            renderer.set_tile_sprite(self.land, index, surf.frame(3.0 * time))?;
        }
        for &place in &world.burst {
            let ring =
                [0.0, 1.3, 2.5, 3.8, 5.0].map(|angle| place + vec2(7.0, 5.0) * Vec2::from_angle(angle));
            renderer.update_layer(
                self.meadow,
                PLANTS + self.sown,
                ring.map(|at| art.flowers[1].at(at.round())),
            )?;
            self.sown = (self.sown + ring.len()) % SPARE_PLANTS;
        }
        Ok(())
    }

    pub fn draw(&self, canvas: &mut Canvas<'_>, art: &Art, world: &World) {
        let time = canvas.state().inputs.time;
        let shake = 3.0 * (1.0 - 3.0 * world.since_hurt).max(0.0) * Vec2::from_angle(70.0 * time);
        // A corner at whole pixels keeps the art from shimmering.
        let corner = (world.witch.round() + shake - VIEW / 2.0).floor();
        let camera = Camera::centred(corner + VIEW / 2.0, VIEW);
        canvas.set_camera(camera);

        canvas.draw(art.sea.tiled_over_view().offset((time * vec2(4.0, 1.5)).round()));
        canvas.draw(self.land);
        canvas.draw(self.paths);
        canvas.set_effect(Wind {
            lean: 0.0,
            sway: 1.2,
            wavelength: 160.0,
            grid: Grid::Cells(1, 2),
            ..Wind::default()
        });
        canvas.draw(self.meadow);
        canvas.reset_shader();
        draw_shadows(canvas, world);
        canvas.sort_by_depth(|canvas| canvas.scoped(|canvas| draw_standing(canvas, art, world, time)));

        canvas.set_blend(Blend::ADD);
        canvas.on(self.light, |canvas| {
            canvas.clear(DUSK);
            canvas.set_camera(camera);
            draw_lights(canvas, world, time);
        });
        canvas.set_blend(Blend::MULTIPLY);
        canvas.cover(self.light);
        canvas.set_blend(Blend::ADD);
        draw_magic(canvas, art, world, time);
    }
}

fn draw_shadows(canvas: &mut Canvas<'_>, world: &World) {
    let shadow = |at: Vec2, radius: f32| {
        shapes::ellipse(at.round() - Vec2::Y, (radius, 0.42 * radius))
            .tinted(Colour::hex(0x10203a))
            .alpha(0.35)
    };
    canvas.draw_all(world.trees.iter().map(|&tree| shadow(tree, 16.0)));
    canvas.draw_all(world.slimes.iter().map(|slime| shadow(slime.position, 7.0)));
    canvas.draw_all(world.crystals.iter().map(|&crystal| shadow(crystal, 4.0)));
    canvas.draw(shadow(world.witch, 6.0));
}

/// Draws in any order: what stands lower on the screen is nearer.
fn draw_standing(canvas: &mut Canvas<'_>, art: &Art, world: &World, time: f32) {
    canvas.set_effect(Wind { lean: 0.0, sway: 1.5, wavelength: 160.0, ..Wind::default() });
    for (&tree, sprite) in world.trees.iter().zip(art.trees.iter().cycle()) {
        let hides_witch = Rect::at(tree - vec2(18.0, 44.0), (36.0, 44.0)).contains(world.witch);
        canvas.set_depth(-tree.y);
        canvas.draw(sprite.at(tree).alpha(if hides_witch { 0.55 } else { 1.0 }));
    }

    let nearest = world.nearest_crystal();
    for &crystal in &world.crystals {
        if crystal == nearest {
            canvas.set_effect(Outline::default());
        } else {
            canvas.set_effect(LightSweep::default());
        }
        canvas.set_depth(-crystal.y);
        canvas
            .draw(art.crystal.at(crystal - vec2(0.5, (4.0 + 1.5 * (3.0 * time + crystal.x).sin()).round())));
    }

    let flash = |colour, on: bool| ColourOverlay { colour, amount: f32::from(on) };
    for slime in &world.slimes {
        let hop = 5.0 * (TAU * slime.phase).sin().max(0.0);
        canvas.set_effect(flash(Colour::WHITE, slime.doom.is_some()));
        canvas.set_depth(-slime.position.y);
        canvas.draw(art.slime.frame(4.0 * slime.phase + 0.5).at((slime.position - Vec2::Y * hop).round()));
    }

    canvas.set_effect(flash(SLIME_PINK, world.since_hurt < 1.0 && world.since_hurt % 0.2 < 0.1));
    canvas.set_depth(-world.witch.y);
    canvas
        .draw(art.witch.frame(world.stride / 7.0).at(world.witch.round()).mirrored(world.faces_left, false));
}

fn draw_lights(canvas: &mut Canvas<'_>, world: &World, time: f32) {
    let light = |at: Vec2, radius: f32, colour: Colour| {
        shapes::circle(at - Vec2::Y * 6.0, radius).radial_colours(colour, Colour::BLACK)
    };
    canvas.draw(light(world.witch, 105.0 + 6.0 * noise(Vec2::splat(7.0 * time)), LANTERN));
    canvas.draw_all(world.crystals.iter().map(|&crystal| light(crystal, 38.0, CRYSTAL_BLUE)));
    canvas.draw_all(world.slimes.iter().map(|slime| light(slime.position, 20.0, SLIME_PINK).alpha(0.7)));
}

fn draw_magic(canvas: &mut Canvas<'_>, art: &Art, world: &World, time: f32) {
    if let Some(radius) = world.spell_radius() {
        let fade = (3.0 * (1.0 - radius / SPELL_REACH)).min(1.0);
        let disc = shapes::circle(world.spell_centre.round() - Vec2::Y * 5.0, radius).tinted(LANTERN);
        canvas.draw(disc.radial_colours(Colour::BLACK, Colour::WHITE).alpha(0.2 * fade));
        canvas.draw(disc.outlined(1.0 + 1.5 * fade).alpha(fade));
    }
    canvas.draw_all(world.particles.iter().map(|particle| {
        let size = if particle.life > 0.6 { 1.0 } else { 1.0 / 3.0 };
        art.spark.at(particle.position).scaled(size).tinted(particle.colour).alpha(2.0 * particle.life)
    }));
    // Fireflies wander round the trees.
    canvas.draw_all(world.trees.iter().map(|&tree| {
        let wander = vec2(noise(tree + 0.3 * time), noise(tree - 0.3 * time)) - 0.5;
        shapes::point(tree + 110.0 * wander)
            .tinted(Colour::hex(0xeaff8a))
            .alpha(0.6 + (2.0 * time + tree.x).sin())
    }));
}
