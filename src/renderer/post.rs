//! The renderer's methods for post-processing, chains and Shadertoy players.

use std::path::Path;

use super::Renderer;
use crate::Result;
use crate::assets::{Shader, Sprite, Surface};
use crate::canvas::UniformValue;
use crate::post::{Chain, Pass, PassInput, PassReport, Playback, Player, PostOptions, Purpose, Step};
use crate::shader::{PassKind, Program, Project};
use crate::types::Sampling;

/// # Post-processing
impl Renderer {
    /// Runs a sprite or surface through [steps](Step), and replaces all of `target` with the
    /// result. The two may be the same. This needs no frame.
    ///
    /// Passes run at the target's size. The last can run as compute only if the target was made with
    /// [`SurfaceOptions::storage`](crate::SurfaceOptions::storage).
    pub fn post_process<S: Step>(
        &mut self,
        source: impl Into<Sprite>,
        target: Surface,
        steps: &[S],
    ) -> Result<()> {
        let steps = &mut steps.iter().map(Step::step);
        self.post.process(&mut self.core, source.into(), Some(target), steps, Purpose::Draw).map(drop)
    }

    /// Makes, ahead of time, the merged shaders, pipelines and surfaces for [`Renderer::post_process`] or,
    /// without a target, for [`Frame::post`](super::Frame::post) on a picture like `source`. It draws nothing.
    ///
    /// A merged shader that is made this way stays until one of its shaders is freed or reloaded.
    pub fn prepare_post<S: Step>(
        &mut self,
        source: impl Into<Sprite>,
        target: impl Into<Option<Surface>>,
        steps: &[S],
    ) -> Result<()> {
        let steps = &mut steps.iter().map(Step::step);
        self.post.process(&mut self.core, source.into(), target.into(), steps, Purpose::Prepare).map(drop)
    }

    /// How post-processing is optimised.
    pub fn post_options(&self) -> PostOptions {
        self.post.options
    }

    /// Changes how later post-processing is optimised.
    pub fn set_post_options(&mut self, options: PostOptions) {
        self.post.options = options;
    }

    /// How each pass ran, in the last submission or recording that had any.
    pub fn post_report(&self) -> &[PassReport] {
        &self.post.last_reports
    }

    /// Offers a program from [`Program::merged`], which is used wherever the shaders that it was made from
    /// would merge. Builds without the `compiler` feature merge only what they are given this way.
    pub fn add_merged(&mut self, program: Program) {
        self.post.add_merged(program);
    }

    /// [`Renderer::add_merged`], for a file that `ashfx compile --chain` wrote.
    pub fn load_merged(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.add_merged(Program::load(path)?);
        Ok(())
    }

    /// Makes a chain of passes, or of bare shaders. The shaders stay the caller's.
    pub fn create_chain<P: Into<Pass>>(&mut self, passes: impl IntoIterator<Item = P>) -> Result<Chain> {
        self.post.create_chain(&self.core, passes.into_iter().map(Into::into).collect())
    }

    /// Gives a chain other passes, and [restarts](Renderer::restart_chain) it.
    pub fn replace_chain<P: Into<Pass>>(
        &mut self,
        chain: Chain,
        passes: impl IntoIterator<Item = P>,
    ) -> Result<()> {
        self.post.replace_chain(&self.core, chain, passes.into_iter().map(Into::into).collect())
    }

    /// Makes a chain forget its last results, so that [`PassInput::LastFrame`] reads transparent again.
    pub fn restart_chain(&mut self, chain: Chain) -> Result<()> {
        self.post.restart_chain(chain)
    }

    /// Frees a chain, but not its shaders. Post-processing that was done with it still happens.
    pub fn free_chain(&mut self, chain: Chain) -> Result<()> {
        self.post.free_chain(chain)
    }

    /// A chain's passes.
    pub fn passes(&self, chain: Chain) -> Result<&[Pass]> {
        self.post.passes(chain)
    }

    /// [`Pass::uniform`], for a pass of a chain. It is cheap enough for every frame.
    pub fn set_pass_uniform<T: UniformValue>(
        &mut self,
        chain: Chain,
        pass: usize,
        name: &str,
        value: T,
    ) -> Result<()> {
        self.post.edit_pass(&self.core, chain, pass)?.set_uniform(name, &[value], false)
    }

    /// [`Pass::uniform_array`], for a pass of a chain.
    pub fn set_pass_uniform_array<T: UniformValue>(
        &mut self,
        chain: Chain,
        pass: usize,
        name: &str,
        values: &[T],
    ) -> Result<()> {
        self.post.edit_pass(&self.core, chain, pass)?.set_uniform(name, values, true)
    }

    /// Like [`Renderer::set_uniform`], which takes the numbers of a uniform of any type, for a pass of a chain.
    pub fn set_pass_numbers<N: Copy + Into<f64>>(
        &mut self,
        chain: Chain,
        pass: usize,
        name: &str,
        numbers: &[N],
    ) -> Result<()> {
        self.post.edit_pass(&self.core, chain, pass)?.set_numbers(name, numbers)
    }

    /// [`Pass::texture`], for a pass of a chain.
    pub fn set_pass_texture(
        &mut self,
        chain: Chain,
        pass: usize,
        name: &str,
        input: impl Into<PassInput>,
        sampling: Sampling,
    ) -> Result<()> {
        self.post.edit_pass(&self.core, chain, pass)?.set_texture(name, input.into(), sampling)
    }
}

/// # Shadertoy players
impl Renderer {
    /// Loads any file that [`Project::load`] does.
    pub fn load_player(&mut self, path: impl AsRef<Path>) -> Result<Player> {
        self.create_player(self.core.load_project(path.as_ref())?)
    }

    /// Makes a player that stands at frame 0. Its buffers take the size of what it is first played on.
    pub fn create_player(&mut self, project: Project) -> Result<Player> {
        self.post.create_player(&mut self.core, project)
    }

    /// Gives a player new code. Its clock runs on, and it keeps its media, its uniforms' values, and the
    /// buffers that are still alike.
    pub fn replace_project(&mut self, player: Player, project: Project) -> Result<()> {
        self.post.player_mut(&mut self.core, player)?.replace_project(&mut self.core, project)
    }

    /// Frees a player with its buffers, but not the media that it was given.
    pub fn free_player(&mut self, player: Player) -> Result<()> {
        self.post.free_player(&mut self.core, player)
    }

    /// A player's controls.
    pub fn playback(&mut self, player: Player) -> Result<&mut Playback> {
        Ok(&mut self.post.player_mut(&mut self.core, player)?.playback)
    }

    /// The shaders of a player's passes, in the project's order, for setting uniforms that they declare.
    pub fn player_shaders(&self, player: Player) -> Result<Vec<Shader>> {
        Ok(self.post.player(player)?.shaders().collect())
    }

    /// The surface that holds the latest result of a buffer or of Cube A, once that has run. A buffer's first
    /// row is the picture's bottom. The surface is the player's, so it cannot be freed or resized, and may be
    /// another after the next frame.
    pub fn player_buffer(&self, player: Player, pass: PassKind) -> Result<Option<Surface>> {
        Ok(self.post.player(player)?.latest(pass))
    }

    /// Runs a player's next frame, and replaces all of `target` with its image. This needs no frame.
    ///
    /// # Errors
    /// Names any [media](Playback::media) that has not been supplied, and then draws nothing.
    pub fn play(&mut self, player: Player, target: Surface) -> Result<()> {
        self.post.play(&mut self.core, player, target)
    }
}
