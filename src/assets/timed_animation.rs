//! Animations whose frames say how long they show, as those of a GIF do.

use std::time::Duration;

use super::{Animation, Sprite};

/// The frames of an animated sprite, and how long each shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TimedAnimation {
    /// The frames, which [`Animation::frame`] finds by index.
    pub animation: Animation,
    /// One for each frame.
    pub delays: Vec<Duration>,
}

impl TimedAnimation {
    /// How long it takes to play once.
    pub fn duration(&self) -> Duration {
        self.delays.iter().sum()
    }

    /// The frame that shows this many seconds after the start, as it plays over and over.
    pub fn frame_at(&self, seconds: impl Into<f64>) -> Sprite {
        // Whole microseconds keep a time such as 0.3 from falling just short of its frame.
        let micros = (seconds.into() * 1e6).round() as i128;
        let mut left = micros.checked_rem_euclid(self.duration().as_micros() as i128).unwrap_or(0);
        let index = self.delays.iter().position(|delay| {
            left -= delay.as_micros() as i128;
            left < 0
        });
        self.animation.frame(index.unwrap_or(0) as f32)
    }
}
