//! Playing a Shadertoy project: its buffers, its cube map and its image.
//!
//! A player is a [`Playback`], which is the controls that the caller sees, and a [`PlayerTab`] for each pass of the
//! project, which has the pass's shader and surfaces. `run.rs` draws a frame. This file makes, replaces and
//! frees players, and rolls them back after a lost frame.

mod playback;
mod run;
mod tab;

pub use playback::{Media, Playback};

use self::run::Keyboard;
use self::tab::{BufferNeeds, PlayerTab, holder_of};
use super::Post;
use crate::assets::{Shader, Sprite, Surface};
use crate::core::Core;
use crate::shader::{PassKind, Project};
use crate::types::handles;
use crate::{Error, Result};

handles! {
    /// A Shadertoy [`Project`] with its buffers and its clock.
    pub struct Player;
}

pub(crate) struct PlayerInfo {
    pub playback: Playback,
    /// For each pass of the project.
    tabs: Vec<PlayerTab>,
    keyboard: Option<Keyboard>,
    /// While it runs as a post step, what stands in for each picture and video that was not supplied.
    input: Option<Sprite>,
}

impl Post {
    pub fn create_player(&mut self, core: &mut Core, project: Project) -> Result<Player> {
        let tabs = PlayerTab::for_each_pass(core, &project)?;
        let playback = Playback::new(project);
        Ok(self.players.insert(PlayerInfo { playback, tabs, keyboard: None, input: None }))
    }

    pub fn free_player(&mut self, core: &mut Core, player: Player) -> Result<()> {
        let info = self.players.remove(player).ok_or(Error::Stale("player"))?;
        info.keyboard.into_iter().for_each(|keyboard| core.release_sprite(keyboard.texture));
        info.tabs.into_iter().for_each(|tab| tab.free(core));
        Ok(())
    }

    pub fn player(&self, player: Player) -> Result<&PlayerInfo> {
        self.players.get(player).ok_or(Error::Stale("player"))
    }

    /// The player, with any lost frames undone so that changes build on the right state.
    pub fn player_mut(&mut self, core: &mut Core, player: Player) -> Result<&mut PlayerInfo> {
        self.roll_back_lost(core);
        self.players.get_mut(player).ok_or(Error::Stale("player"))
    }

    /// Whether a surface is one of a player's buffers, which only the player may free or resize.
    pub fn is_player_buffer(&self, surface: Surface) -> bool {
        self.players.values().any(|player| player.buffers().any(|buffer| buffer == surface))
    }
}

impl PlayerInfo {
    pub fn replace_project(&mut self, core: &mut Core, project: Project) -> Result<()> {
        let mut old = std::mem::replace(&mut self.tabs, PlayerTab::for_each_pass(core, &project)?);
        let before = self.playback.replace_project(project.clone());
        for (index, (tab, pass)) in self.tabs.iter_mut().zip(project.passes()).enumerate() {
            let at = before.passes().iter().position(|old| old.kind == pass.kind);
            let Some(at) = at.filter(|_| holder_of(&project, index) == index) else { continue };
            // The old handle has the uniforms' values.
            if core.replace_shader(old[at].shader, pass.program.clone()).is_ok() {
                std::mem::swap(&mut tab.shader, &mut old[at].shader);
            }
            if BufferNeeds::of(&before, at) == BufferNeeds::of(&project, index) {
                std::mem::swap(&mut tab.buffer, &mut old[at].buffer);
            }
        }
        old.into_iter().for_each(|tab| tab.free(core));
        Ok(())
    }

    pub fn shaders(&self) -> impl Iterator<Item = Shader> {
        self.tabs.iter().map(|tab| tab.shader)
    }

    /// The latest result of a buffer or of the cube map, once that has run.
    pub fn latest(&self, kind: PassKind) -> Option<Surface> {
        let index = self.playback.project().passes().iter().position(|pass| pass.kind == kind)?;
        self.tabs[index].buffer.latest()
    }

    fn buffers(&self) -> impl Iterator<Item = Surface> {
        self.tabs.iter().flat_map(|tab| tab.buffer.surfaces())
    }

    /// Undoes the frames of this recording and the later ones. Any that are still in the list were built on
    /// the lost ones, and would overwrite the halves that are the latest again, so they are cancelled.
    pub(super) fn rewind(&mut self, recording: u64, core: &mut Core) {
        self.tabs.iter_mut().for_each(|tab| tab.buffer.rewind(recording));
        if self.playback.rewind(recording) {
            let (list, assets) = core.list_and_assets();
            let textures = self.buffers().map(|buffer| assets.sprites[buffer.sprite()].texture);
            textures.for_each(|texture| list.commands_mut().cancel_draws_on(texture));
        }
    }
}
