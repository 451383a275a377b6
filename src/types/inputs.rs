//! The clock and pointer that shaders see.

use glam::{Vec2, Vec4};

/// What `ash_Time`, `iTime`, `iMouse` and their kin read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inputs {
    /// Seconds since the start. While this is the renderer's own time, stock effects follow that clock at its full
    /// precision; see [`Renderer::set_time`](crate::Renderer::set_time).
    pub time: f32,
    /// Seconds since the last frame.
    pub time_delta: f32,
    /// The frame's number, from 0.
    pub frame: i32,
    /// `iMouse`: pixels from the bottom left, as Shadertoy defines them.
    pub mouse: Vec4,
    /// `iDate`: year, month from 0, day from 1, and seconds since midnight.
    pub date: Vec4,
}

impl Default for Inputs {
    fn default() -> Self {
        Self { time: 0.0, time_delta: 1.0 / 60.0, frame: 0, mouse: Vec4::ZERO, date: Vec4::ZERO }
    }
}

impl Inputs {
    /// The local date and time, as [`Inputs::date`] holds them.
    pub fn today() -> Vec4 {
        let now = jiff::ZonedDateTime::now();
        let seconds = now.time().duration_since(jiff::civil::Time::midnight()).as_secs_f32();
        Vec4::new(now.year().into(), (now.month() - 1).into(), now.day().into(), seconds)
    }

    /// What `time` lacks of `clock`, if it is that clock's reading and not a time of the caller's own.
    pub(crate) fn time_remainder(&self, clock: f64) -> f32 {
        if clock as f32 == self.time { (clock - f64::from(self.time)) as f32 } else { 0.0 }
    }
}

/// Turns a pointer into Shadertoy's `iMouse`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mouse {
    dragged_to: Vec2,
    pressed_at: Vec2,
    down: bool,
}

impl Mouse {
    /// Takes this frame's position, in pixels from the bottom left, and gives [`Inputs::mouse`].
    pub fn update(&mut self, position: Vec2, down: bool) -> Vec4 {
        let pressed = down && !self.down;
        self.down = down;
        if down {
            self.dragged_to = position.floor();
        }
        if pressed {
            self.pressed_at = self.dragged_to;
        }
        let signed = |value: f32, positive: bool| if positive { value } else { -value };
        self.dragged_to.extend(signed(self.pressed_at.x, down)).extend(signed(self.pressed_at.y, pressed))
    }
}
