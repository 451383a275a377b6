//! `ashfx::window`, driven by real keys and clicks.

use std::time::Instant;

use ashfx::glam::{UVec2, Vec2, Vec4};
use ashfx::window::winit::dpi::PhysicalSize;
use ashfx::window::winit::event::WindowEvent;
use ashfx::window::winit::window::Window;
use ashfx::window::{App, Context, KeyCode, MouseButton, WindowOptions, run, run_on};
use ashfx::*;

use super::display::{Desktop, Server, ask_to_close, xdotool};
use super::{GAME, Scene, pixel_art, small_pages};
use crate::common::*;

const SIZE: UVec2 = UVec2::new(200, 120);

fn options(silence: &Silence, size: UVec2) -> WindowOptions {
    let (device, renderer) = (silence.options(), small_pages());
    WindowOptions { device, renderer, output: pixel_art(), ..WindowOptions::new("test", size) }
}

/// Runs once a frame until it returns true.
type Step<'a> = &'a mut dyn FnMut(&mut Frame, &mut Context) -> bool;

/// Draws the scene, takes its steps in turn and exits. It keeps the Q key to itself.
struct Script<'a, 'b> {
    scene: Scene,
    steps: &'a mut [Step<'b>],
    since: Instant,
}

impl App for Script<'_, '_> {
    fn frame(&mut self, frame: &mut Frame, context: &mut Context) -> Result<()> {
        self.scene.draw(frame);
        assert!(
            self.since.elapsed().as_secs() < 60,
            "stuck with {} steps to go: {context:?}",
            self.steps.len()
        );
        if self.steps[0](frame, context) {
            self.steps.split_off_first_mut();
            self.since = Instant::now();
        }
        if self.steps.is_empty() {
            context.exit();
        }
        Ok(())
    }

    fn event(&mut self, _: &Window, event: &WindowEvent) -> bool {
        matches!(event, WindowEvent::KeyboardInput { event, .. } if event.physical_key == KeyCode::KeyQ)
    }
}

fn play(desktop: Desktop, size: UVec2, steps: &mut [Step]) {
    let silence = Silence::default();
    run_on(desktop.events, options(&silence, size), |renderer| {
        Ok(Script { scene: Scene::new(renderer), steps, since: Instant::now() })
    })
    .unwrap();
}

fn send(context: &Context, commands: &str) -> bool {
    xdotool(&commands.replace("WINDOW", &u64::from(context.window().unwrap().id()).to_string()));
    true
}

#[test]
fn keys_and_mouse_reach_the_app() {
    Server::X11.run(|desktop| {
        let mut wheel = 0.0;
        let steps: &mut [Step] = &mut [
            &mut |_, context| send(context, "windowmove WINDOW 0 0 windowfocus --sync WINDOW"),
            &mut |_, context| context.window().unwrap().has_focus(),
            &mut |_, context| send(context, "keydown q keydown a"),
            &mut |_, context| context.input.pressed(KeyCode::KeyA),
            &mut |_, context| {
                assert!(context.input.held(KeyCode::KeyA) && !context.input.pressed(KeyCode::KeyA));
                assert!(!context.input.held(KeyCode::KeyQ), "the app took that one");
                send(context, "keyup q keyup a")
            },
            &mut |_, context| context.input.released(KeyCode::KeyA) && !context.input.held(KeyCode::KeyA),
            // The game is four times as large, behind a bar of 20 pixels.
            &mut |_, context| send(context, "mousemove 60 40 mousedown 1"),
            &mut |frame, context| {
                let pressed = context.input.button_pressed(MouseButton::Left);
                if pressed {
                    assert_eq!(context.input.window_mouse, Vec2::new(60.0, 40.0));
                    assert_eq!(context.input.mouse, Vec2::new(10.0, 10.0));
                    assert_eq!(frame.inputs().mouse, Vec4::new(10.0, 20.0, 10.0, 20.0));
                }
                pressed && send(context, "mousemove 140 80")
            },
            &mut |frame, _| frame.inputs().mouse == Vec4::new(30.0, 10.0, 10.0, -20.0),
            &mut |_, context| send(context, "mouseup 1"),
            &mut |frame, context| {
                context.input.button_released(MouseButton::Left)
                    && frame.inputs().mouse == Vec4::new(30.0, 10.0, -10.0, -20.0)
            },
            &mut |_, context| send(context, "click 5"),
            &mut |_, context| {
                wheel += context.input.wheel;
                wheel < 0.0
            },
        ];
        play(desktop, SIZE, steps);
    });
}

fn follows_its_window(desktop: Desktop) {
    let (screen, small) = (desktop.screen, UVec2::new(130, 100));
    let steps: &mut [Step] = &mut [
        &mut |_, context| {
            context.window().unwrap().set_decorations(false);
            true
        },
        &mut |_, _| screen.shows(SIZE, Scene::picture(SIZE)).is_ok(),
        &mut |_, context| {
            let _ = context.window().unwrap().request_inner_size(PhysicalSize::new(small.x, small.y));
            true
        },
        &mut |_, _| screen.shows(small, Scene::picture(small)).is_ok(),
        // Frames go on while nothing can be shown, and afterwards.
        &mut |frame, _| frame.resize((0, 0)).is_ok(),
        &mut |frame, _| !frame.is_visible(),
        &mut |frame, _| !frame.is_visible() && frame.resize(small).is_ok(),
        &mut |frame, _| frame.is_visible(),
        &mut |frame, _| frame.is_visible(),
    ];
    play(desktop, SIZE, steps);
}

#[test]
fn follows_its_window_on_x11() {
    Server::X11.run(follows_its_window);
}

#[test]
fn follows_its_window_on_wayland() {
    Server::Wayland.run(follows_its_window);
}

#[test]
fn a_dense_display_gets_more_pixels_and_the_same_game() {
    Server::DenseX11.run(|desktop| {
        let check: Step = &mut |frame, _| {
            assert_eq!(frame.output_size(frame.output()).unwrap(), UVec2::new(1200, 900));
            assert_eq!(
                (frame.gui().size(), frame.size_of(frame.picture()).unwrap()),
                ((1200, 900).into(), GAME)
            );
            frame.is_visible()
        };
        play(desktop, UVec2::new(800, 600), &mut [check]);
    });
}

/// Has its close button clicked, refuses, and has it clicked again.
struct Reluctant<'a> {
    clicks: u8,
    requests: &'a mut u8,
}

impl App for Reluctant<'_> {
    fn frame(&mut self, frame: &mut Frame, context: &mut Context) -> Result<()> {
        assert!(*self.requests < 2, "a frame began after the window closed");
        frame.gui().clear(Colour::RED);
        if self.clicks == *self.requests {
            self.clicks += 1;
            ask_to_close(context.window().unwrap());
        }
        Ok(())
    }

    fn event(&mut self, _: &Window, event: &WindowEvent) -> bool {
        *self.requests += u8::from(*event == WindowEvent::CloseRequested);
        *self.requests < 2
    }
}

#[test]
fn closes_unless_the_app_refuses() {
    Server::X11.run(|desktop| {
        let (silence, mut requests) = (Silence::default(), 0);
        run_on(desktop.events, options(&silence, SIZE), |_| {
            Ok(Reluctant { clicks: 0, requests: &mut requests })
        })
        .unwrap();
        assert_eq!(requests, 2);
    });
}

/// Shows its frame's number in red, and fails at the fifth.
struct Counter<'a>(&'a mut u8);

impl App for Counter<'_> {
    fn frame(&mut self, frame: &mut Frame, _: &mut Context) -> Result<()> {
        *self.0 += 1;
        assert_eq!(frame.inputs().frame + 1, i32::from(*self.0));
        frame.canvas().clear(Colour::rgb(*self.0 * 10, 0, 0));
        if *self.0 == 5 { Err(Error::Invalid("the fifth".into())) } else { Ok(()) }
    }

    fn overlay(&mut self, frame: &mut Frame, _: &mut Context) -> Result<()> {
        super::fill(&mut frame.gui(), PixelRect::new(0, 0, 1, 1), BLUE);
        Ok(())
    }
}

#[test]
fn ends_after_the_frames_asked_for() {
    Server::X11.run(|desktop| {
        let (silence, mut frames) = (Silence::default(), 0);
        let options = WindowOptions { frames: Some(3), ..options(&silence, SIZE) };
        run_on(desktop.events, options, |_| Ok(Counter(&mut frames))).unwrap();
        assert_eq!(frames, 3);
    });
}

#[test]
fn ends_with_the_apps_error() {
    Server::Wayland.run(|desktop| {
        let (silence, mut frames) = (Silence::default(), 0);
        expect_error(
            run_on(desktop.events, options(&silence, SIZE), |_| Ok(Counter(&mut frames))),
            &["fifth"],
        );
        assert_eq!(frames, 5);
    });
}

#[test]
fn refuses_a_window_of_no_size() {
    Server::X11.run(|desktop| {
        let (silence, mut frames) = (Silence::default(), 0);
        let result =
            run_on(desktop.events, options(&silence, UVec2::new(0, 9)), |_| Ok(Counter(&mut frames)));
        expect_error(result, &["window", "0x9"]);
    });
}

#[test]
fn draws_to_a_file_without_a_display() {
    let (silence, folder, mut frames) = (Silence::default(), tempfile::tempdir().unwrap(), 0);
    let path = folder.path().join("last.png");
    let options = WindowOptions { frames: Some(3), out: Some(path.clone()), ..options(&silence, GAME) };
    run(options, |_| Ok(Counter(&mut frames))).unwrap();
    let want = image(GAME.into(), |x, y| if (x, y) == (0, 0) { BLUE } else { [30, 0, 0, 255] });
    assert!(load_image(path).unwrap() == want);
}
