//! The time that shaders see unless the caller sets it.

use std::time::Instant;

use glam::Vec4;

use super::{Checkpoints, Inputs};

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
