//! Batching, threads, caches and eviction.

use super::*;
use crate::counting::allocations_in;

/// Its pages hold a handful of large glyphs each.
fn cramped() -> Rig {
    Rig::with(RendererOptions { page_size: 64, ..RendererOptions::default() })
}

/// Draws glyphs that no earlier call has, out of sight, and submits.
fn churn(rig: &mut Rig, surface: Surface) {
    let sheet = image((30 * 12, 30), |_, _| RED);
    let options = SpriteFontOptions { characters: "abcdefghijkl".into(), ..Default::default() };
    let font = rig.create_sprite_font(&sheet, options).unwrap();
    rig.canvas_on(surface).draw(font.text("abcdefghijkl").at([0.0, -100.0]));
    rig.free_font(font).unwrap();
    rig.submit().unwrap();
}

#[test]
fn the_default_font_costs_nothing_until_it_is_drawn_and_uploads_once() {
    let mut rig = Rig::new();
    let before = rig.memory().textures;
    let label = rig.default_font().text("TL");
    rig.measure(label).unwrap();
    rig.submit().unwrap();
    assert_eq!(rig.memory().textures, before);

    let surface = rig.create_surface((16, 16)).unwrap();
    for uploads in [true, false] {
        rig.canvas_on(surface).draw(label);
        rig.submit().unwrap();
        assert_eq!((rig.stats().upload_bytes > 0, rig.memory().textures), (uploads, before + 2));
    }
}

#[test]
fn labels_and_sprites_share_one_draw_call_and_keep_their_order() {
    let mut rig = Rig::new();
    let (font, red) = (rig.default_font(), rig.solid((3, 10), RED));
    let picture = rig.paint((12, 100), |canvas| {
        for row in 0..10 {
            let position = [0.0, 10.0 * row as f32];
            canvas.draw(font.text("TL").at(position));
            canvas.draw(red.at(position));
        }
    });
    picture.expect_all(|x, y| if x < 3 { RED } else { white_where(in_tl)(x, y % 10) });
    assert_eq!((rig.stats().draws, rig.stats().sprites), (if rig.indexes_textures() { 1 } else { 20 }, 30));
}

#[test]
fn a_page_past_the_texture_table_is_bound() {
    for texture_table in 0..6 {
        let mut rig =
            Rig::with(RendererOptions { texture_table, page_size: 64, ..RendererOptions::default() });
        let label = rig.default_font().text("TL");
        let surface = rig.create_surface((12, 20)).unwrap();
        rig.canvas_on(surface).draw(label);
        rig.canvas_on(surface).draw(label.at([0.0, 10.0]));
        rig.read(surface).expect_all(white_where(|x, y| in_tl(x, y % 10)));
    }
}

#[test]
fn labels_sort_by_depth() {
    let mut rig = Rig::new();
    let label = rig.default_font().text("TL");
    let picture = rig.paint((12, 10), |canvas| {
        canvas.sort_by_depth(|canvas| {
            canvas.draw(label);
            canvas.set_depth(5.0);
            canvas.draw(label.tinted(Colour::RED));
        })
    });
    picture.expect_all(white_where(in_tl));
}

#[test]
fn forked_canvases_draw_new_glyphs_on_other_threads() {
    let mut rig = cramped();
    let font = rig.default_font();
    let mut lists: [DrawList; 4] = Default::default();
    for _ in 0..2 {
        let picture = rig.paint((48, 160), |canvas| {
            canvas.draw(font.text("pushes the forks up the heap").at([0.0, -50.0]));
            std::thread::scope(|scope| {
                for (row, list) in lists.iter_mut().enumerate() {
                    let mut fork = canvas.fork(list);
                    let label = font.text("TL").size(8.0 * (row + 1) as f32).at([0.0, 40.0 * row as f32]);
                    scope.spawn(move || fork.draw(label));
                }
            });
            lists.iter_mut().for_each(|list| canvas.append(list));
        });
        picture.expect_all(white_where(|x, y| in_tl(x / (y / 40 + 1), y % 40 / (y / 40 + 1))));
    }
}

#[test]
fn a_list_can_move_to_another_renderer() {
    let mut list = DrawList::new();
    for colour in [RED, GREEN] {
        let mut rig = Rig::new();
        let options = SpriteFontOptions { characters: "a".into(), ..Default::default() };
        let font = rig.create_sprite_font(&image((2, 2), |_, _| colour), options).unwrap();
        let picture = rig.paint((2, 2), |canvas| {
            canvas.fork(&mut list).draw(font.text("a"));
            canvas.append(&mut list);
        });
        picture.expect_all(|_, _| colour);
    }
}

#[test]
fn memory_is_level_while_glyphs_come_and_go() {
    let mut rig = cramped();
    let label = rig.default_font().text("TL");
    let surface = rig.create_surface((12, 10)).unwrap();
    let mut textures = Vec::new();
    for round in 0..60 {
        churn(&mut rig, surface);
        // Long enough apart for its page to be evicted.
        if round % 15 == 0 {
            picture_of(&mut rig, (12, 10), label).expect_all(white_where(in_tl));
        }
        rig.wait_until_idle().unwrap();
        textures.push(rig.memory().textures);
    }
    assert!(textures[30..].iter().max() <= textures[..30].iter().max(), "{textures:?}");
}

#[test]
fn a_forked_list_keeps_its_glyphs_until_it_is_appended() {
    let mut rig = cramped();
    let label = rig.default_font().text("TL");
    let (surface, mut list) = (rig.create_surface((12, 10)).unwrap(), DrawList::new());
    rig.canvas_on(surface).fork(&mut list).draw(label);
    (0..20).for_each(|_| churn(&mut rig, surface));
    rig.canvas_on(surface).append(&mut list);
    rig.read(surface).expect_all(white_where(in_tl));
}

#[test]
fn a_frame_with_more_glyphs_than_are_kept_is_right_and_settles() {
    let mut rig = cramped();
    let font = rig.default_font();
    let surface = rig.create_surface((200, 16 * 17 * 5)).unwrap();
    let top = |times: i32| 5 * times * (times - 1);
    let before = rig.memory().textures;
    for uploads in [true, false, false] {
        let mut canvas = rig.canvas_on(surface);
        canvas.clear(Colour::TRANSPARENT);
        for times in 1..=16 {
            canvas.draw(font.text("TL").size(8.0 * times as f32).at([0.0, top(times) as f32]));
        }
        rig.submit().unwrap();
        assert_eq!(rig.stats().upload_bytes > 0, uploads);
    }
    assert!(rig.memory().textures > before + 16);
    let inside =
        |x, y| (1..=16).rfind(|&times| top(times) <= y).is_some_and(|n| in_tl(x / n, (y - top(n)) / n));
    rig.read(surface).expect_all(white_where(inside));

    (0..80).for_each(|_| rig.submit().unwrap());
    rig.wait_until_idle().unwrap();
    assert!(rig.memory().textures <= before + 5);
}

#[test]
fn steady_and_changing_labels_allocate_nothing() {
    use std::fmt::Write;

    let mut rig = Rig::new();
    let (font, surface) = (rig.default_font(), rig.create_surface((12, 10)).unwrap());
    #[cfg(feature = "text")]
    let steady = load(&mut rig, "Sans").text("Unchanged, שלום").wrap(60.0).at([20.0, 0.0]);
    #[cfg(not(feature = "text"))]
    let steady = font.text("Unchanged").at([20.0, 0.0]);
    let mut score = String::with_capacity(32);
    for frame in 0..30 {
        let mut canvas = rig.canvas_on(surface);
        let allocations = allocations_in(|| {
            canvas.draw(font.text("TL"));
            canvas.draw(steady);
            // Enough to go through the cache several times.
            for player in 0..100 {
                score.clear();
                write!(score, "Score {}", 10_000 + 100 * frame + player).unwrap();
                canvas.draw(font.text(&score).at([20.0, 0.0]));
            }
        });
        assert!(frame < 2 || allocations == 0, "{allocations} in frame {frame}");
        rig.submit().unwrap();
    }
    rig.read(surface).expect_all(white_where(in_tl));
}

/// A long batch goes to the GPU while it is drawn, before anyone knows whether its page will be in the table.
#[test]
fn a_long_batch_of_new_glyphs_is_right_on_any_page() {
    for texture_table in [0, 8, 64] {
        let mut rig =
            Rig::with(RendererOptions { texture_table, page_size: 16, ..RendererOptions::default() });
        let (font, text) = (rig.default_font(), "TL".repeat(200));
        for times in 1..=6 {
            let label = font.text(&text).size(8.0 * times as f32).wrap(24.0 * times as f32).line_height(0.0);
            picture_of(&mut rig, (144, 60), label)
                .expect_all(white_where(|x, y| x < 24 * times && in_tl(x / times % 12, y / times)));
        }
    }
}
