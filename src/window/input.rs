//! The state of the keyboard and mouse.

use glam::{Vec2, Vec4};
use rustc_hash::FxHashSet;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::Mouse;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Control {
    Key(KeyCode),
    Button(MouseButton),
}

/// The keyboard and mouse, as of this frame.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The pointer, in pixels of the application surface.
    pub mouse: Vec2,
    /// The pointer, in physical pixels of the window, as the GUI counts them.
    pub window_mouse: Vec2,
    /// Lines scrolled since the last frame; positive is away from the user.
    pub wheel: f32,
    held: FxHashSet<Control>,
    pressed: FxHashSet<Control>,
    released: FxHashSet<Control>,
    shadertoy: Mouse,
}

impl Input {
    /// Whether a key is down.
    pub fn held(&self, key: KeyCode) -> bool {
        self.held.contains(&Control::Key(key))
    }

    /// Whether a key went down since the last frame. Auto-repeat does not count.
    pub fn pressed(&self, key: KeyCode) -> bool {
        self.pressed.contains(&Control::Key(key))
    }

    /// Whether a key came up since the last frame, or the window lost the focus while it was down.
    pub fn released(&self, key: KeyCode) -> bool {
        self.released.contains(&Control::Key(key))
    }

    /// Whether a mouse button is down.
    pub fn button_held(&self, button: MouseButton) -> bool {
        self.held.contains(&Control::Button(button))
    }

    /// Whether a mouse button went down since the last frame.
    pub fn button_pressed(&self, button: MouseButton) -> bool {
        self.pressed.contains(&Control::Button(button))
    }

    /// Whether a mouse button came up since the last frame.
    pub fn button_released(&self, button: MouseButton) -> bool {
        self.released.contains(&Control::Button(button))
    }

    /// A press that the app has `taken` is ignored; a release never is, or the key would stick.
    pub(super) fn handle(&mut self, event: &WindowEvent, taken: bool) {
        const PIXELS_PER_LINE: f32 = 40.0;
        let (control, state) = match *event {
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => (Control::Key(key), state),
            WindowEvent::MouseInput { button, state, .. } => (Control::Button(button), state),
            WindowEvent::CursorMoved { position, .. } => {
                return self.window_mouse = <(f32, f32)>::from(position).into();
            }
            WindowEvent::MouseWheel { delta, .. } if !taken => {
                return self.wheel += match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_LINE,
                };
            }
            WindowEvent::Focused(false) => return self.released.extend(self.held.drain()),
            _ => return,
        };
        // A key that was down when the focus came, such as the Tab of Alt+Tab, was not pressed for us.
        let inherited = matches!(event, WindowEvent::KeyboardInput { is_synthetic: true, .. });
        if !state.is_pressed() {
            self.released.extend(self.held.take(&control));
        } else if !taken && self.held.insert(control) && !inherited {
            self.pressed.insert(control);
        }
    }

    pub(super) fn shadertoy_mouse(&mut self, height: u32) -> Vec4 {
        // A click that begins and ends between two frames still counts for one.
        let down = self.button_held(MouseButton::Left) || self.button_pressed(MouseButton::Left);
        self.shadertoy.update(Vec2::new(self.mouse.x, height as f32 - self.mouse.y), down)
    }

    pub(super) fn end_frame(&mut self) {
        self.pressed.clear();
        self.released.clear();
        self.wheel = 0.0;
    }
}
