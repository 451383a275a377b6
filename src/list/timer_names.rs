//! The names of timed passes, which commands give by number.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// Names that are built at run time, such as "frame 12", must not pile up.
const KEPT_NAMES: usize = 256;

/// They are kept from frame to frame, so that timing a pass does not allocate.
#[derive(Default)]
pub(crate) struct TimerNames {
    names: Vec<Arc<str>>,
    numbers: FxHashMap<Arc<str>, u32>,
}

impl TimerNames {
    pub fn intern(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            let (name, number) = (Arc::<str>::from(name), self.names.len() as u32);
            self.names.push(name.clone());
            self.numbers.insert(name, number);
            number
        })
    }

    /// Forgets them if they are many. No command may name any.
    pub fn trim(&mut self) {
        if self.names.len() > KEPT_NAMES {
            *self = Self::default();
        }
    }
}

impl Index<u32> for TimerNames {
    type Output = Arc<str>;

    fn index(&self, number: u32) -> &Arc<str> {
        &self.names[number as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_never_repeat_do_not_pile_up() {
        let mut names = TimerNames::default();
        for frame in 0..3 * KEPT_NAMES {
            for name in ["world", &format!("frame {frame}")] {
                let number = names.intern(name);
                assert_eq!((names.intern(name), &*names[number]), (number, name));
            }
            names.trim();
            assert!(names.names.len() <= KEPT_NAMES);
        }
    }
}
