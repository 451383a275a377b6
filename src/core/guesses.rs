//! What to compile before any draw asks for it, and in which order.
//!
//! A shader's first guess is its variant with bound textures, which can stand in for sprites and passes of every kind;
//! `gpu/resources/pipelines/stand_ins.rs` says how. Layers need the variant that indexes textures, and meshes their own.

use glam::UVec2;

use super::Core;
use crate::assets::Shader;
use crate::canvas::State;
use crate::list::Target;
use crate::parallel::Urgency::{self, Likely, Possible, Unlikely};
use crate::shader::Variant::{self, BoundSprites, IndexedSprites, Mesh};
use crate::shader::{Dialect, STOCK_NAMES};
use crate::types::{MeshLayout, Primitive, Vertex};

/// Only this many layouts of meshes are tried on every shader.
const MAX_LAYOUTS: usize = 8;

#[derive(Default)]
pub(super) struct Guesses {
    has_stock: bool,
    has_layers: bool,
    /// Of the meshes so far.
    layouts: Vec<MeshLayout>,
}

impl Core {
    /// For a shader of the caller's, which may be put to any use.
    pub fn guess_uses(&mut self, shader: Shader) {
        let info = &self.assets.shaders[shader];
        let is_toy = info.interface().dialect == Dialect::Shadertoy;
        // The guess for a shader of interface version 1 serves only sprites, and only under the usual blend modes.
        let is_old = !info.program.has_live_switches();
        self.guess_passes(shader);
        if self.gpu.guesses() {
            self.gpu.guess_painting(self.assets.shaders[shader].id, Possible);
        }
        self.guess(shader, IndexedSprites, None, if is_old { Likely } else { Unlikely });
        let (vertices, primitive) = (Vertex::format().clone(), Primitive::Triangles);
        let usual = (!is_toy).then_some(MeshLayout { vertices, instances: None, primitive });
        for layout in self.guesses.layouts.clone().iter().chain(&usual) {
            self.guess(shader, Mesh, Some(layout), Unlikely);
        }
    }

    /// For a shader that draws only full-screen passes.
    pub fn guess_passes(&mut self, shader: Shader) {
        self.guess(shader, BoundSprites, None, Likely);
    }

    /// Whether a full-screen pass of this shader would be drawn without a wait.
    pub fn is_pass_guessed(&mut self, shader: Shader) -> bool {
        let info = &self.assets.shaders[shader];
        info.program.has_live_switches() && self.gpu.has_guessed(info.id, BoundSprites)
    }

    /// For a renderer that turns out to draw frames. One that draws a single picture has no use for these.
    pub fn guess_stock_uses(&mut self) {
        if !std::mem::replace(&mut self.guesses.has_stock, true) {
            self.guess(self.assets.built_in, IndexedSprites, None, Likely);
            self.guess_uses(self.assets.built_in);
            // The slowest to compile go first, so that all are done soonest.
            let mut stock = self.assets.stock.clone();
            stock.sort_by_key(|&it| self.assets.shaders.get(it).is_some_and(|info| info.program.can_link()));
            for shader in stock {
                self.guess(shader, BoundSprites, None, Possible);
            }
        }
    }

    /// For a renderer that has a layer or a tilemap.
    pub(super) fn guess_layer_uses(&mut self) {
        if !std::mem::replace(&mut self.guesses.has_layers, true) {
            for shader in self.shaders_for_canvas() {
                self.guess(shader, IndexedSprites, None, Unlikely);
            }
        }
    }

    /// For a layout that may be new, with every shader that it can feed.
    pub(super) fn guess_mesh_uses(&mut self, layout: &MeshLayout) {
        if self.guesses.layouts.len() < MAX_LAYOUTS && !self.guesses.layouts.contains(layout) {
            self.guesses.layouts.push(layout.clone());
            for shader in self.shaders_for_canvas() {
                self.guess(shader, Mesh, Some(layout), Unlikely);
            }
        }
    }

    /// Learns from a list that has been recorded.
    pub(super) fn guess_from_list(&mut self) {
        self.guess_stock_uses();
        let is_new = |layout: &&MeshLayout| !self.guesses.layouts.contains(layout);
        if self.guesses.layouts.len() < MAX_LAYOUTS
            && let Some(layout) = self.list.commands().layouts.iter().find(is_new).cloned()
        {
            self.guess_mesh_uses(&layout);
        }
    }

    /// All but Shadertoy's, and the stock shaders that only post steps use.
    fn shaders_for_canvas(&self) -> Vec<Shader> {
        let is_pass =
            |name: &str| name.starts_with("bloom") || name.starts_with("blur_") || name.ends_with("_pass");
        let stock = || STOCK_NAMES.iter().zip(&self.assets.stock);
        let suits = |shader: &Shader| {
            self.assets.shaders[*shader].interface().dialect != Dialect::Shadertoy
                && !stock().any(|(name, stock)| stock == shader && is_pass(name))
        };
        self.assets.shaders.keys().filter(suits).collect()
    }

    fn guess(&mut self, shader: Shader, variant: Variant, mesh: Option<&MeshLayout>, urgency: Urgency) {
        let Some(info) = self.assets.shaders.get(shader).filter(|_| self.gpu.guesses()) else { return };
        // Ready SPIR-V is vouched for only as it is drawn: its fragment stage need not fit a standard vertex stage.
        // And a guess has one target, so a host's validation layer would warn of any further output.
        let can_guess = info.program.pass_count() > 0 && info.interface().outputs <= 1;
        if can_guess && info.program.has(variant) && (variant != IndexedSprites || self.gpu.has_table()) {
            // It has the format of most surfaces, which is all that matters here.
            let target = Target::of(self.assets.sprites[self.assets.white].texture);
            let state = State { shader: Some(shader), ..State::default() };
            self.gpu.guess(&state.batch_state(info.id, target, UVec2::ONE), variant, mesh, urgency);
        }
    }
}
