//! One full-screen pass, as a draw or a dispatch: what chains and players have in common.

use glam::Vec4;

use super::Compute;
use super::pool::{Lease, Shape};
use super::report::{Hindrance, Verdict, require};
use crate::draw::{PassOptions, Target};
use crate::shader::abi::Flags;
use crate::shader::{Obstacle, Program, TextureKind};
use crate::{
    Blend, Filter, Inputs, Renderer, Result, Sampling, Shader, ShadertoyAlpha, Sprite, State, Surface,
};

/// Below this many pixels, a pass costs too little for its way to matter.
const MIN_DISPATCHED_PIXELS: u32 = 128 * 128;

/// What a call does with its passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Job {
    Draw,
    /// Only makes their pipelines.
    Prepare,
}

pub(super) struct Cover<'a> {
    pub name: &'a str,
    /// With its values in place.
    pub shader: Shader,
    pub source: Sprite,
    pub sampling: Sampling,
    pub target: Surface,
    pub alpha: ShadertoyAlpha,
    pub bottom_up: bool,
    /// What the pixels that the shader leaves out become. With `None` they stay.
    pub background: Option<Vec4>,
    /// Whether the pass's textures allow a dispatch.
    pub compute: Verdict,
    pub inputs: Inputs,
}

pub(super) fn writes_every_pixel(program: &Program) -> bool {
    matches!(program.as_compute(), Ok(()) | Err(Obstacle::Derivatives))
        && program.interface().outputs & 1 != 0
}

impl Renderer {
    /// Says whether it ran as compute.
    pub(super) fn run_cover(&mut self, cover: &Cover<'_>, job: Job) -> Result<Verdict> {
        let verdict = self.can_dispatch(cover);
        let (info, shader) = (self.assets.surface(cover.target)?.0, self.assets.shader(cover.shader)?);
        if job == Job::Prepare {
            let state = State { blend: Blend::OFF, ..State::default() };
            let setup = state.setup(shader.id, Target::of(info.texture), info.size);
            self.gpu.resources.prepare_pass(&setup, verdict.is_ok())?;
            return Ok(verdict);
        }

        let options = PassOptions { bottom_up: cover.bottom_up, compute: verdict.is_ok(), per_pixel: true };
        let background = cover.background.filter(|_| !writes_every_pixel(&shader.program));
        let (faces, mipmaps) = (if info.kind == TextureKind::Cube { 6 } else { 1 }, info.mipmaps);

        let mut canvas = self.canvas_on(cover.target);
        canvas.set_blend(Blend::OFF);
        canvas.set_shader(cover.shader);
        canvas.set_inputs(cover.inputs);
        canvas.set_sampling(cover.sampling);
        canvas.set_shadertoy_alpha(cover.alpha);
        canvas.timed(cover.name, |canvas| {
            for face in 0..faces {
                canvas.push_cube_face(cover.target, face);
                if let Some(colour) = background {
                    canvas.clear(colour);
                }
                canvas.cover_with(cover.source, options);
                canvas.pop_target();
            }
            if mipmaps {
                canvas.build_mipmaps(cover.target);
            }
        });
        Ok(verdict)
    }

    /// Whether any pass is to run as compute.
    pub(super) fn wants_compute(&self) -> Verdict {
        match self.post.options.compute {
            Compute::Measured => require(self.device().is_nvidia(), Hindrance::Device),
            Compute::Always => Ok(()),
            Compute::Never => Err(Hindrance::SwitchedOff),
        }
    }

    fn can_dispatch(&self, cover: &Cover<'_>) -> Verdict {
        self.wants_compute()?;
        cover.compute.clone()?;
        let (Ok(shader), Ok((target, _))) =
            (self.assets.shader(cover.shader), self.assets.surface(cover.target))
        else {
            return Err(Hindrance::Target);
        };
        shader.program.as_compute().map_err(Hindrance::Code)?;
        let storage = self.gpu.resources.texture(target.texture).storage;
        require(storage && target.kind == TextureKind::Flat, Hindrance::Target)?;
        let large = target.size.element_product() >= MIN_DISPATCHED_PIXELS;
        require(large || self.post.options.compute == Compute::Always, Hindrance::Small)
    }

    /// Stretches a picture's bytes over a surface.
    pub(super) fn copy_over(
        &mut self,
        source: Sprite,
        target: Surface,
        filter: Filter,
        job: Job,
    ) -> Result<()> {
        let cover = Cover {
            name: "copy",
            shader: self.assets.built_in,
            source,
            sampling: Sampling { filter, ..Sampling::NEAREST },
            target,
            alpha: ShadertoyAlpha::Written,
            bottom_up: false,
            background: None,
            compute: Err(Hindrance::Copy),
            inputs: self.inputs(),
        };
        self.run_cover(&cover, job).map(drop)
    }

    /// Copies a surface's rows to another of its size, last row first.
    pub(super) fn turn_over(&mut self, source: Surface, target: Surface, job: Job) -> Result<()> {
        if job == Job::Prepare {
            return self.prepare(target, &State { blend: Blend::OFF, ..State::default() });
        }
        let mut canvas = self.canvas_on(target);
        canvas.set_blend(Blend::OFF);
        canvas.draw(source.at((0.0, canvas.size().y as f32)).mirrored(false, true));
        canvas.build_mipmaps(target);
        Ok(())
    }

    /// Rebuilds the levels of a caller's surface, if `sampling` reads them. Passes build those of their own results.
    pub(super) fn refresh_mipmaps(&mut self, sprite: Sprite, sampling: Sampling, job: Job) {
        let surface = Surface(sprite);
        let has_levels = self.assets.surface(surface).is_ok_and(|(info, _)| info.mipmaps);
        if has_levels && sampling.filter.uses_mipmaps() && job == Job::Draw {
            self.canvas_on(surface).build_mipmaps(surface);
        }
    }

    /// The sprite, or else a copy for the next pass: one with mipmaps if `sampling` wants them, and one that
    /// is a texture to itself if it must be `whole`.
    pub(super) fn readable(
        &mut self,
        sprite: Sprite,
        sampling: Sampling,
        whole: bool,
        job: Job,
    ) -> Result<Sprite> {
        let info = self.assets.sprite(sprite)?;
        let (mipmaps, is_part) =
            (sampling.filter.uses_mipmaps(), info.value().flags.intersects(Flags::REGION | Flags::CLIP));
        if info.kind != TextureKind::Flat || !(mipmaps && !info.mipmaps || whole && is_part) {
            return Ok(sprite);
        }
        let shape = Shape { size: info.size, format: info.format, data: true, mipmaps };
        let copy = self.borrow_surface(shape, Lease::Pass)?;
        self.copy_over(sprite, copy, Filter::Nearest, job)?;
        Ok(copy.sprite())
    }
}
