//! What the screen shows, on X11 and on Wayland.

use std::sync::Arc;

use ashfx::glam::UVec2;
use ashfx::window::winit::window::Window;
use ashfx::*;

use super::display::{Desktop, Server, xdotool};
use super::{Scene, fill, pixel_art, small_pages};
use crate::common::*;

const SIZE: UVec2 = UVec2::new(200, 120);

/// Makes each function a test on both servers.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {
        mod x11 {$(
            #[test]
            fn $test() {
                super::Server::X11.run(super::$test);
            }
        )*}
        mod wayland {$(
            #[test]
            fn $test() {
                super::Server::Wayland.run(super::$test);
            }
        )*}
    };
}

on_both! {
    presents_and_is_resized,
    survives_500_resizes,
    skips_frames_at_zero_size,
    closes_in_mid_frame,
    reads_back_in_mid_frame,
    presents_in_every_mode,
    stays_opaque,
}

struct Shown {
    renderer: Renderer,
    window: Arc<Window>,
    scene: Scene,
    _silence: Silence,
}

fn open(desktop: &mut Desktop) -> Shown {
    let (silence, window) = (Silence::default(), desktop.window((0, 0), SIZE));
    let device = Device::for_window(window.clone(), silence.options()).unwrap();
    let mut renderer = Renderer::new(&device, small_pages()).unwrap();
    renderer.add_window(window.clone(), SIZE, pixel_art()).unwrap();
    Shown { scene: Scene::new(&mut renderer), renderer, window, _silence: silence }
}

impl Shown {
    fn resize(&mut self, desktop: &mut Desktop, size: UVec2) {
        desktop.resize(&self.window, size);
        self.renderer.resize(size).unwrap();
    }

    #[track_caller]
    fn present(&mut self) {
        assert_eq!(self.scene.present(&mut self.renderer).unwrap(), Presented::Shown);
    }

    #[track_caller]
    fn expect_scene(&mut self, desktop: &Desktop, size: UVec2) {
        self.present();
        assert_eq!(self.renderer.output_size(self.renderer.output()).unwrap(), size);
        desktop.screen.expect(size, Scene::picture(size));
    }
}

// Weston puts a window anywhere that it fits, so none grows past its first size.
fn presents_and_is_resized(mut desktop: Desktop) {
    let mut shown = open(&mut desktop);
    shown.expect_scene(&desktop, SIZE);
    for size in [UVec2::new(91, 117), UVec2::new(190, 101)] {
        shown.resize(&mut desktop, size);
        shown.expect_scene(&desktop, size);
    }
}

fn survives_500_resizes(mut desktop: Desktop) {
    let (mut shown, mut random) = (open(&mut desktop), fastrand::Rng::with_seed(1));
    shown.renderer.set_present_mode(shown.renderer.output(), PresentMode::Immediate).unwrap();
    let held = |shown: &mut Shown| {
        shown.expect_scene(&desktop, SIZE);
        shown.renderer.wait_until_idle().unwrap();
        shown.renderer.memory()
    };
    let before = held(&mut shown);
    for _ in 0..500 {
        shown.resize(&mut desktop, UVec2::new(random.u32(1..SIZE.x), random.u32(1..SIZE.y)));
        shown.present();
    }
    shown.resize(&mut desktop, SIZE);
    shown.expect_scene(&desktop, SIZE);
    shown.renderer.wait_until_idle().unwrap();
    let after = shown.renderer.memory();
    assert_eq!((after.textures, after.texture_bytes), (before.textures, before.texture_bytes));
}

fn skips_frames_at_zero_size(mut desktop: Desktop) {
    let mut shown = open(&mut desktop);
    shown.present();
    let renderer = &mut shown.renderer;
    let [before, during] = [(); 2].map(|()| renderer.create_surface((4, 4)).unwrap());
    renderer.canvas_on(before).clear(Colour::RED);
    for size in [(0, 0), (SIZE.x, 0)] {
        renderer.resize(size).unwrap();
        let mut frame = renderer.begin_frame().unwrap();
        assert!(!frame.is_visible());
        frame.canvas_on(during).clear(Colour::BLUE);
        frame.gui().clear(Colour::GREEN);
        assert_eq!(frame.present().unwrap(), Presented::Skipped);
    }
    renderer.resize(SIZE).unwrap();
    Picture(renderer.read_pixels(before).unwrap()).expect_all(|_, _| RED);
    Picture(renderer.read_pixels(during).unwrap()).expect_all(|_, _| BLUE);
    shown.expect_scene(&desktop, SIZE);
}

fn closes_in_mid_frame(mut desktop: Desktop) {
    let Shown { mut renderer, window, scene, _silence } = open(&mut desktop);
    scene.present(&mut renderer).unwrap();
    let (output, watched) = (renderer.output(), Arc::downgrade(&window));
    let mut frame = renderer.begin_frame().unwrap();
    scene.draw(&mut frame);
    // This takes an image from the window, which then never gets it back.
    frame.submit().unwrap();
    drop(window);
    assert!(watched.upgrade().is_some(), "the renderer keeps the window alive");
    frame.remove_output(output).unwrap();
    assert!(watched.upgrade().is_none());
    scene.draw(&mut frame);
    expect_error(frame.present(), &["output", "freed"]);
    desktop.pump();

    renderer.add_window(desktop.window((0, 0), SIZE), SIZE, pixel_art()).unwrap();
    assert_eq!(scene.present(&mut renderer).unwrap(), Presented::Shown);
    desktop.screen.expect(SIZE, Scene::picture(SIZE));
    // The renderer goes too while it holds an image.
    let mut frame = renderer.begin_frame().unwrap();
    scene.draw(&mut frame);
    frame.submit().unwrap();
    drop(frame);
    drop(renderer);
}

fn reads_back_in_mid_frame(mut desktop: Desktop) {
    let mut shown = open(&mut desktop);
    shown.expect_scene(&desktop, SIZE);
    fn begin(renderer: &mut Renderer) -> Frame<'_> {
        let mut frame = renderer.begin_frame().unwrap();
        frame.canvas().clear(Colour::BLUE);
        frame.gui().clear(Colour::GREEN);
        let picture = frame.picture();
        Picture(frame.read_pixels(picture).unwrap()).expect_all(|_, _| BLUE);
        frame
    }
    // More than there are images, so that none may be lost.
    for _ in 0..8 {
        drop(begin(&mut shown.renderer));
    }
    desktop.screen.shows(SIZE, Scene::picture(SIZE)).unwrap();

    let mut frame = begin(&mut shown.renderer);
    fill(&mut frame.gui(), PixelRect::new(0, 0, 5, 5), RED);
    assert_eq!(frame.present().unwrap(), Presented::Shown);
    desktop.screen.expect(SIZE, |x, y| if x < 5 && y < 5 { RED } else { GREEN });

    drop(begin(&mut shown.renderer));
    shown.resize(&mut desktop, SIZE - 20);
    shown.expect_scene(&desktop, SIZE - 20);
}

fn presents_in_every_mode(mut desktop: Desktop) {
    let mut shown = open(&mut desktop);
    let output = shown.renderer.output();
    let modes = [PresentMode::Immediate, PresentMode::Mailbox, PresentMode::Adaptive, PresentMode::Vsync];
    for (mode, red) in modes.into_iter().zip([50, 100, 150, 200]) {
        for _ in 0..6 {
            let mut frame = shown.renderer.begin_frame().unwrap();
            frame.set_present_mode(output, mode).unwrap();
            frame.gui().clear(Colour::rgb(red, 0, 0));
            assert_eq!(frame.present().unwrap(), Presented::Shown);
        }
        desktop.screen.expect(SIZE, |_, _| [red, 0, 0, 255]);
    }
    assert_eq!(shown.renderer.present_mode(output).unwrap(), Some(PresentMode::Vsync));
}

fn stays_opaque(mut desktop: Desktop) {
    let mut shown = open(&mut desktop);
    let dot = shown.scene.dot.stretched(Rect::at((0.0, 0.0), SIZE.as_vec2()));
    let mut expect = |want, draws, draw: &dyn Fn(&mut Frame)| {
        let mut frame = shown.renderer.begin_frame().unwrap();
        frame.canvas().clear(Colour::RED);
        draw(&mut frame);
        frame.present().unwrap();
        desktop.screen.expect(SIZE, |_, _| want);
        assert_eq!(shown.renderer.stats().draws, draws);
    };
    let erase = |frame: &mut Frame| {
        let mut gui = frame.gui();
        gui.set_blend(Blend::ERASE);
        gui.draw(dot);
    };
    expect(BLACK, 3, &erase);
    // Normal blending needs no extra pass.
    expect(BLUE, 2, &|frame| frame.gui().draw(dot.tinted(Colour::BLUE)));
    expect(BLACK, 2, &|frame| frame.gui().clear(Colour::TRANSPARENT));
    expect(GREEN, 2, &|frame| frame.gui().draw(dot.tinted(Colour::GREEN)));
    expect(BLACK, 1, &|frame| {
        erase(frame);
        frame.submit().unwrap();
    });
}

#[test]
fn one_renderer_serves_two_windows() {
    Server::X11.run(|mut desktop| {
        let mut shown = open(&mut desktop);
        let (renderer, size) = (&mut shown.renderer, UVec2::new(60, SIZE.y));
        let window = desktop.window((SIZE.x.cast_signed(), 0), size);
        let (first, second) =
            (renderer.output(), renderer.add_window(window, size, Default::default()).unwrap());
        let blue = |renderer: &mut Renderer| {
            let mut frame = renderer.begin_frame_on(second).unwrap();
            frame.canvas().clear(Colour::BLUE);
            assert_eq!(frame.present().unwrap(), Presented::Shown);
        };
        for _ in 0..5 {
            shown.scene.present(renderer).unwrap();
            blue(renderer);
        }
        let scene = Scene::picture(SIZE);
        desktop.screen.expect(SIZE.with_x(260), |x, y| if x < SIZE.x { scene(x, y) } else { BLUE });

        drop(shown.window);
        renderer.remove_output(first).unwrap();
        desktop.pump();
        assert_eq!(renderer.output(), second);
        blue(renderer);
        desktop.screen.expect(size, |_, _| BLUE);
    });
}

#[test]
fn a_window_destroyed_from_outside_is_reported() {
    Server::X11.run(|mut desktop| {
        let mut shown = open(&mut desktop);
        shown.expect_scene(&desktop, SIZE);
        let mut frame = shown.renderer.begin_frame().unwrap();
        shown.scene.draw(&mut frame);
        xdotool(&format!("windowclose {}", u64::from(shown.window.id())));
        let first = frame.present();
        shown.renderer.resize(SIZE / 2).unwrap();
        let later = (0..4).map(|_| shown.scene.present(&mut shown.renderer));
        let error = [first].into_iter().chain(later).find_map(Result::err);
        // Recent Mesa has only one way to refuse a surface.
        assert!(
            matches!(error, Some(Error::SurfaceLost | Error::OutOfMemory { call: "vkCreateSurfaceKHR" })),
            "{error:?}"
        );
    });
}
