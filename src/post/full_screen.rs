//! One full-screen pass, as a draw or a dispatch: what chains and players have in common.

use glam::Vec4;

use super::PostOptions;
use super::pool::{Lease, Pool, SurfaceSpec};
use super::report::{Hindrance, PassReport, SWITCHED_OFF, Verdict, require};
use crate::Result;
use crate::assets::{Shader, Sprite, Surface};
use crate::canvas::{PassOptions, ShadertoyAlpha, State};
use crate::core::Core;
use crate::gpu::{BatchKind, Readiness};
use crate::list::{BatchState, Target};
use crate::shader::abi::{Flags, Switches};
use crate::shader::{Obstacle, Program, TextureKind};
use crate::types::{Blend, Compute, Contents, Filter, Inputs, PixelRect, Sampling};

/// Below this many pixels, a pass costs too little for it to matter whether it is drawn or dispatched.
const MIN_DISPATCHED_PIXELS: u32 = 128 * 128;

/// What a call does with its passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Draw,
    /// Only makes their pipelines.
    Prepare,
    /// Only has other threads make their pipelines, and notes whether they are still at it.
    Request {
        is_coming: bool,
    },
}

/// How a pass, or several that were merged, treats alpha.
#[derive(Clone, Copy, Debug)]
pub(super) struct AlphaForm {
    /// The first shader reads and writes premultiplied colour.
    pub premultiplied: bool,
    /// What merged shaders hand to each other.
    pub between: Option<Contents>,
    /// What the target will hold, unless it is data or a host's, and so has a form of its own.
    pub result: Contents,
}

/// What a pass needs of a texture, and gets by a copy if need be.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InputNeeds {
    /// It has a texture to itself, so that coordinates run 0 to 1 across it.
    pub whole: bool,
    pub premultiplied: bool,
    /// It does not hold linear light.
    pub encoded: bool,
}

/// One shader over the whole of a surface, with blending off.
pub(super) struct FullScreenPass<'a> {
    pub name: &'a str,
    /// Its uniforms and samplers have been set.
    pub shader: Shader,
    pub source: Sprite,
    pub sampling: Sampling,
    pub target: Surface,
    pub alpha: ShadertoyAlpha,
    pub form: AlphaForm,
    /// The target's first row is the picture's bottom, as in a Shadertoy buffer.
    pub bottom_up: bool,
    /// What the pixels that the shader leaves out become. With `None` they stay.
    pub background: Option<Vec4>,
    /// Whether the pass's textures allow a dispatch.
    pub compute: Verdict,
    pub inputs: Inputs,
    /// Any that it needs to stand for one of several merged passes.
    pub switches: Switches,
}

pub(super) fn writes_every_pixel(program: &Program) -> bool {
    matches!(program.as_compute(), Ok(()) | Err(Obstacle::Derivatives))
        && program.interface().outputs & 1 != 0
}

/// What the passes of one call draw with.
pub(super) struct PassContext<'a> {
    pub core: &'a mut Core,
    pub pool: &'a mut Pool,
    pub reports: &'a mut Vec<PassReport>,
    pub options: PostOptions,
    pub purpose: Purpose,
}

impl PassContext<'_> {
    /// Lists the pass, or only makes its pipeline if the call prepares. Says whether it runs as compute.
    pub fn draw(&mut self, pass: &FullScreenPass<'_>) -> Result<Verdict> {
        let info = self.core.assets().surface(pass.target)?.0;
        let shader = self.core.assets().shader(pass.shader)?;
        let AlphaForm { premultiplied, between, result } = pass.form;
        let mut result = if info.follows_draws() { result } else { info.contents };
        // A shader of interface version 1 cannot convert a premultiplied result, so that is stored as it is.
        let old = shader.program.interface_version() == 1;
        // Premultiplied colour can go straight to a target that holds such, with no conversion in the shader.
        let fits =
            between.is_none() && result.is_premultiplied() && !info.flags.contains(Flags::LINEAR_LIGHT);
        let as_written = premultiplied && (fits || old);
        if as_written && !fits {
            result = Contents::Lit;
        }
        let blend = if result.is_premultiplied() && !as_written { Blend::REPLACE } else { Blend::OFF };
        let viewport = PixelRect::of_size(info.size);
        let state = State { blend, shader: Some(pass.shader), viewport, ..State::default() };
        let mut switches = pass.switches;
        switches.set(Switches::PREMULTIPLIED_RESULT, premultiplied && !as_written);
        switches.set(Switches::PREMULTIPLIED_STAGES, between.is_some_and(Contents::is_premultiplied));
        let state = state.batch_state(shader.id, Target::of(info.texture), info.size);
        let state = BatchState { verbatim: premultiplied, ..state };
        let verdict = self.compute_verdict(pass, &shader.program, &state);
        if self.purpose == Purpose::Prepare {
            self.core.gpu_mut().prepare_pass(&state, switches, verdict.is_ok())?;
            return Ok(verdict);
        }
        if let Purpose::Request { is_coming } = &mut self.purpose {
            let (gpu, kind) = (self.core.gpu_mut(), BatchKind::Pass { compute: verdict.is_ok(), switches });
            for plain in [true, false] {
                *is_coming |= gpu.request(&state, kind, plain) == Readiness::Coming;
            }
            return Ok(verdict);
        }

        let mut flags = Flags::PER_PIXEL;
        flags.set(Flags::BOTTOM_UP, pass.bottom_up);
        let options = PassOptions { flags, switches, compute: verdict.is_ok() };
        let background = pass.background.filter(|_| !writes_every_pixel(&shader.program));
        let faces = if info.kind == TextureKind::Cube { 6 } else { 1 };

        let mut canvas = self.core.canvas_on(pass.target);
        canvas.set_blend(blend);
        canvas.set_premultiplied_reads(premultiplied);
        canvas.set_shader(pass.shader);
        canvas.set_inputs(pass.inputs);
        canvas.set_sampling(pass.sampling);
        canvas.set_shadertoy_alpha(pass.alpha);
        canvas.timed(pass.name, |canvas| {
            for face in 0..faces {
                canvas.push_cube_face(pass.target, face);
                if let Some(colour) = background {
                    canvas.clear(colour);
                }
                canvas.cover_with(pass.source, options);
                canvas.pop_target();
            }
        });
        canvas.declare_contents(result);
        Ok(verdict)
    }

    /// Whether any pass is to run as compute.
    fn wants_compute(&self) -> Verdict {
        let nvidia = self.core.device().is_nvidia();
        match self.options.compute {
            Compute::Measured => require(nvidia, "that is not known to be faster on this device"),
            Compute::Always => Ok(()),
            Compute::Never => Err(Hindrance::Rule(SWITCHED_OFF)),
        }
    }

    fn compute_verdict(&self, pass: &FullScreenPass<'_>, program: &Program, state: &BatchState) -> Verdict {
        self.wants_compute()?;
        pass.compute.clone()?;
        program.as_compute().map_err(Hindrance::Code)?;
        require(self.core.gpu().can_dispatch(state), "its target is not a storage image")?;
        let large = state.viewport.size.element_product() >= MIN_DISPATCHED_PIXELS;
        require(large || self.options.compute == Compute::Always, "it is too small to gain")
    }

    /// A surface from the pool, with whatever pixels its last user left.
    pub fn borrow_surface(&mut self, spec: SurfaceSpec, lease: Lease) -> Result<Surface> {
        self.pool.lease(self.core, SurfaceSpec { storage: self.wants_compute().is_ok(), ..spec }, lease)
    }

    /// Stretches a picture that holds `from` over a surface, which then holds `result`.
    pub fn copy_over(
        &mut self,
        source: Sprite,
        target: Surface,
        filter: Filter,
        [from, result]: [Contents; 2],
    ) -> Result<()> {
        let pass = FullScreenPass {
            name: "copy",
            shader: self.core.assets().built_in,
            source,
            sampling: Sampling { filter, ..Sampling::NEAREST },
            target,
            alpha: ShadertoyAlpha::Written,
            form: AlphaForm { premultiplied: from.is_premultiplied(), between: None, result },
            bottom_up: false,
            background: None,
            compute: Err(Hindrance::Rule("it only copies")),
            inputs: self.core.clock().inputs(),
            switches: Switches::empty(),
        };
        self.draw(&pass).map(drop)
    }

    /// Copies a surface's rows to another of its size, last row first.
    pub fn copy_flipped(&mut self, source: Surface, target: Surface) -> Result<()> {
        if self.purpose == Purpose::Prepare {
            return self.core.prepare([(target, &State { blend: Blend::OFF, ..State::default() })], None);
        }
        let mut canvas = self.core.canvas_on(target);
        canvas.set_blend(Blend::OFF);
        canvas.draw(source.at((0.0, canvas.size().y as f32)).mirrored(false, true));
        Ok(())
    }

    /// What a picture holds as far as its readers can tell.
    pub fn picture_contents(&self, sprite: Sprite) -> Result<Contents> {
        let straightened = self.core.assets().sprite(sprite)?.flags.contains(Flags::STRAIGHT);
        if straightened { Ok(Contents::Straight) } else { self.core.contents_of(sprite) }
    }

    /// The sprite, or else a copy for the next pass that meets its needs, and has mipmaps if `sampling` wants them.
    pub fn readable(&mut self, sprite: Sprite, sampling: Sampling, needs: InputNeeds) -> Result<Sprite> {
        let (info, contents) = (self.core.assets().sprite(sprite)?, self.picture_contents(sprite)?);
        let (mipmaps, straight) = (sampling.filter.uses_mipmaps(), contents == Contents::Straight);
        let falls_short = mipmaps && !info.mipmaps
            || needs.whole && !info.fills_page()
            || needs.premultiplied && straight
            || needs.encoded && info.flags.contains(Flags::LINEAR_LIGHT);
        if info.kind != TextureKind::Flat || !falls_short {
            return Ok(sprite);
        }
        let fringes =
            info.flags.intersects(Flags::FRINGES | Flags::STRAIGHT) && sampling.filter != Filter::Nearest;
        let multiplies = straight && (needs.premultiplied || mipmaps || fringes);
        let spec = SurfaceSpec { size: info.size, format: info.format, mipmaps, storage: false };
        let copy = self.borrow_surface(spec, Lease::Pass)?;
        let result = if multiplies { Contents::Premultiplied } else { contents };
        self.copy_over(sprite, copy, Filter::Nearest, [contents, result])?;
        Ok(copy.sprite())
    }

    /// Whether sampling `sprite` rules out drawing on `surface`.
    pub fn is_part_of(&self, sprite: Sprite, surface: Surface) -> bool {
        let depth = self.core.assets().surface(surface).ok().and_then(|(_, details)| details.depth);
        sprite == surface.sprite() || Some(sprite) == depth
    }
}
