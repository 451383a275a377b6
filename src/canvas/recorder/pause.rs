//! What lets a canvas last from one call to the next, for callers that can hold no borrow and pass no closure.

use super::{Dirty, Saved, State, TargetSurfaces};
use crate::Result;
use crate::assets::{Assets, Draw};
use crate::canvas::{Canvas, DrawList};
use crate::error::ensure;
use crate::list::Command;
use crate::shader::abi::Instance;
use crate::types::Inputs;

/// A canvas's settings and targets, while its list is used for other things.
pub(crate) struct PausedCanvas {
    state: State,
    surfaces: TargetSurfaces,
    stack: Vec<Saved>,
}

impl PausedCanvas {
    pub fn has_pushed(&self) -> bool {
        !self.stack.is_empty()
    }
}

impl<'a> Canvas<'a> {
    /// The list's last canvas once more. Nothing but its uniforms may have changed since.
    #[inline(always)]
    pub(crate) fn again(list: &'a mut DrawList, assets: &'a Assets, mapped: &'a mut [Instance]) -> Self {
        Self { list, assets, mapped }
    }

    /// Takes the settings out. Any sort ends here, and any timed pass when the list is finished.
    pub(crate) fn pause(&mut self) -> PausedCanvas {
        self.end_sort().ok();
        let recorder = &mut self.list.recorder;
        let stack = std::mem::take(&mut recorder.stack);
        PausedCanvas { state: recorder.state.clone(), surfaces: recorder.surfaces, stack }
    }

    /// Like [`Canvas::new`], but with the settings and targets of an earlier one.
    pub(crate) fn resume(&mut self, paused: PausedCanvas, time: (Inputs, f64)) {
        self.list.recorder.begin(time);
        self.set_surfaces(paused.surfaces);
        *self.list.recorder.change(Dirty::all()) = paused.state;
        self.list.recorder.stack = paused.stack;
    }

    /// Draws the sprite only if that is a matter of one store, which calls nothing and cannot fail.
    #[inline(always)]
    pub(crate) fn draw_if_ready(&mut self, draw: Draw) -> bool {
        let DrawList { recorder, uniforms, sprites, .. } = &mut *self.list;
        let Some((shape, flags)) = sprites.get(draw.sprite) else { return false };
        let instance = Instance { record: recorder.record.slot, ..draw.instance(shape) };
        recorder.is_ready_for(flags)
            && !uniforms.record_changed()
            && recorder.list.push_sprite_if_room(self.mapped, instance)
    }

    pub(crate) fn begin_timed(&mut self, name: &str) -> Result<()> {
        let recorder = &mut self.list.recorder;
        let is_sorting = recorder.sorter.is_active();
        ensure!(!is_sorting, "pass `{name}` is inside `sort_by_depth`; time the whole sort instead");
        let name = recorder.list.timer_names.intern(name);
        recorder.push_command(Command::BeginTimer(name));
        recorder.open_timers += 1;
        Ok(())
    }

    pub(crate) fn end_timed(&mut self) -> Result<()> {
        let recorder = &mut self.list.recorder;
        ensure!(recorder.open_timers > 0, "no timed pass is open; a change to the renderer also ends one");
        ensure!(!recorder.sorter.is_active(), "a sort must end before the timed pass that it is in");
        recorder.open_timers -= 1;
        recorder.push_command(Command::EndTimer);
        Ok(())
    }

    pub(crate) fn begin_sort(&mut self) -> Result<()> {
        let recorder = &mut self.list.recorder;
        ensure!(!recorder.sorter.is_active(), "a sort is open already");
        recorder.close_batch();
        recorder.sorter.begin(&recorder.list, recorder.state.depth);
        Ok(())
    }

    pub(crate) fn end_sort(&mut self) -> Result<()> {
        let recorder = &mut self.list.recorder;
        ensure!(recorder.sorter.is_active(), "no sort is open; a change to the renderer also ends one");
        recorder.close_batch();
        recorder.sorter.end(&mut recorder.list);
        Ok(())
    }
}
