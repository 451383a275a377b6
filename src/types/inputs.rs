//! The clock and pointer that shaders see.

use std::time::Instant;

use glam::{Vec2, Vec4};

use super::{Checkpoints, with_defaults};

with_defaults! {
    /// What `ash_Time`, `iTime`, `iMouse` and their kin read.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Inputs {
        /// Seconds since the start. While this is the renderer's own time, stock effects follow that clock at its full
        /// precision; see [`Renderer::set_time`](crate::Renderer::set_time).
        pub time: f32 = 0.0,
        /// Seconds since the last frame.
        pub time_delta: f32 = 1.0 / 60.0,
        /// The frame's number, from 0.
        pub frame: i32 = 0,
        /// `iMouse`: pixels from the bottom left, as Shadertoy defines them.
        pub mouse: Vec4 = Vec4::ZERO,
        /// `iDate`: year, month from 0, day from 1, and seconds since midnight.
        pub date: Vec4 = Vec4::ZERO,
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

/// The time that shaders see unless the caller sets it.
#[derive(Default)]
pub(crate) struct Clock {
    inputs: Inputs,
    /// `inputs.time` before rounding.
    seconds: f64,
    /// The caller has set the time, so it no longer runs by itself.
    manual: bool,
    /// When the first and the latest frame began.
    span: Option<(Instant, Instant)>,
    /// The numbers of the frames that may yet be lost.
    unconfirmed: Checkpoints<i32>,
    /// The number of a lost frame, which the next takes over, so that shaders see every number.
    lost: Option<i32>,
}

impl Clock {
    pub fn set(&mut self, inputs: Inputs) {
        if inputs.time != self.inputs.time {
            self.seconds = inputs.time.into();
        }
        (self.inputs, self.manual) = (inputs, true);
    }

    pub fn set_time(&mut self, seconds: f64) {
        (self.seconds, self.inputs.time, self.manual) = (seconds, seconds as f32, true);
    }

    pub fn set_mouse(&mut self, mouse: Vec4) {
        self.inputs.mouse = mouse;
    }

    pub fn inputs(&self) -> Inputs {
        self.inputs
    }

    /// The inputs, and their time before rounding.
    pub fn read(&self) -> (Inputs, f64) {
        (self.inputs, self.seconds)
    }

    /// The frames of this recording and the later ones are lost.
    pub fn rewind(&mut self, recording: u64) {
        self.lost = self.unconfirmed.rewind(recording).last().or(self.lost);
    }

    /// The recordings before this one are sure to run.
    pub fn confirm(&mut self, recording: u64) {
        self.unconfirmed.confirm(recording).for_each(drop);
    }

    /// Begins a frame that goes with this recording.
    pub fn begin_frame(&mut self, recording: u64) {
        if self.manual {
            return;
        }
        let now = Instant::now();
        let (first, latest) = self.span.get_or_insert((now, now));
        if now > *latest {
            self.inputs.frame = self.inputs.frame.wrapping_add(1);
            self.inputs.time_delta = (now - std::mem::replace(latest, now)).as_secs_f32();
        }
        self.inputs.frame = self.lost.take().unwrap_or(self.inputs.frame);
        self.unconfirmed.save(recording, self.inputs.frame);
        self.seconds = (now - *first).as_secs_f64();
        self.inputs.time = self.seconds as f32;
        self.inputs.date = Inputs::today();
    }
}
