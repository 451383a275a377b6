//! Each way of drawing, by itself.

use anyhow::Result;
use ashfx::glam::{Vec2, vec2};
use ashfx::shapes::{circle, line, polygon, rectangle};
use ashfx::{Canvas, Colour, Primitive, Rect, SpriteOptions, Vertex, Vertices};
use fastrand::Rng;

use crate::stopwatch::{SCREEN, Stopwatch, anywhere, ball};

pub fn run(stopwatch: &Stopwatch) -> Result<()> {
    let (mut renderer, mut rng) = (stopwatch.renderer()?, Rng::with_seed(11));
    let target = renderer.create_surface(SCREEN)?;
    let sprite = renderer.create_sprite(&ball(&mut rng, 4), SpriteOptions::centred())?;
    let font = renderer.default_font();
    let places: Vec<_> = (0..stopwatch.counts(300_000)[1]).map(|_| anywhere(&mut rng)).collect();
    let names: Vec<_> =
        (0..stopwatch.counts(4000)[1]).map(|index| format!("Goblin number {index}")).collect();
    let near = |index: usize| places[index / 3] + [Vec2::ZERO, Vec2::X, Vec2::Y][index % 3] * 3.0;
    let vertices: Vec<_> =
        (0..places.len()).map(|index| Vertex::new(near(index), Colour::WHITE, Vec2::ZERO)).collect();
    let star: [Vec2; 10] =
        std::array::from_fn(|index| Vec2::from_angle(index as f32 * 0.628) * [12.0, 5.0][index % 2]);
    let score = std::cell::Cell::new(0u32);

    type Work<'a> = (&'a str, usize, &'a dyn Fn(&mut Canvas<'_>, &[Vec2]));
    let works: [Work<'_>; 14] = [
        ("sprites", 200_000, &|canvas, places| canvas.draw_all(places.iter().map(|&at| sprite.at(at)))),
        ("sprite parts", 10_000, &|canvas, places| {
            canvas.draw_all(places.iter().map(|&at| sprite.at(at).part(Rect::new(1.0, 1.0, 2.0, 3.0))));
        }),
        ("sprites sorted by depth", 10_000, &|canvas, places| {
            canvas.sort_by_depth(|canvas| {
                for &at in places {
                    canvas.set_depth(-at.y);
                    canvas.draw(sprite.at(at));
                }
            });
        }),
        ("sprites with a world matrix each", 10_000, &|canvas, places| {
            for &at in places {
                canvas.set_world(ashfx::glam::Mat4::from_translation(at.extend(0.0)));
                canvas.draw(sprite.at(Vec2::ZERO));
            }
        }),
        ("labels of 17 characters", 1000, &|canvas, places| {
            canvas.draw_all(places.iter().zip(&names).map(|(&at, name)| font.text(name).at(at)));
        }),
        ("labels that change every frame", 1000, &|canvas, places| {
            for &at in places {
                canvas.draw(font.text(&format!("Score {}", score.replace(score.get() + 1))).at(at));
            }
        }),
        ("timed passes, each named apart", 4000, &|canvas, places| {
            names[..places.len()].iter().for_each(|name| canvas.timed(name, |_| ()));
        }),
        ("rectangles", 10_000, &|canvas, places| {
            canvas.draw_all(places.iter().map(|&at| rectangle(Rect::at(at, (9.0, 5.0)))))
        }),
        ("lines", 10_000, &|canvas, places| {
            canvas.draw_all(places.iter().map(|&at| line(at, at + vec2(20.0, 9.0))))
        }),
        ("circles", 10_000, &|canvas, places| canvas.draw_all(places.iter().map(|&at| circle(at, 8.0)))),
        ("rounded outlines", 1000, &|canvas, places| {
            canvas.draw_all(
                places.iter().map(|&at| rectangle(Rect::at(at, (60.0, 24.0))).rounded(6.0).outlined(2.0)),
            );
        }),
        ("concave polygons", 1000, &|canvas, places| {
            places.iter().for_each(|&at| canvas.draw(polygon(&star.map(|point| point + at))))
        }),
        ("streamed vertices", 300_000, &|canvas, places| {
            canvas.draw(Vertices::new(Vertex::format(), Primitive::Triangles, &vertices[..places.len()]));
        }),
        ("streamed meshes of one triangle", 1000, &|canvas, places| {
            let triangles = vertices.chunks_exact(3).take(places.len());
            canvas.draw_all(
                triangles.map(|triangle| Vertices::new(Vertex::format(), Primitive::Triangles, triangle)),
            );
        }),
    ];
    for (work, usual, draw) in works {
        for count in stopwatch.counts(usual) {
            let times = stopwatch.frames(&mut renderer, |renderer| {
                draw(&mut renderer.canvas_on(target), &places[..count]);
                Ok(())
            })?;
            stopwatch.report(work, count, times);
        }
    }

    for count in stopwatch.counts(100_000) {
        let layer = renderer.create_layer(places[..count].iter().map(|&at| sprite.at(at)))?;
        let times = stopwatch.frames(&mut renderer, |renderer| {
            renderer.canvas_on(target).draw(layer);
            Ok(())
        })?;
        stopwatch.report("frozen layer", count, times);
        renderer.free_layer(layer)?;
    }
    Ok(())
}
