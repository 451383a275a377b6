//! The half of a replay that can fail: from a command list to steps whose pipelines and descriptors exist.
//!
//! It touches no command buffer, so a failure leaves a host's as it was.

use ash::vk;
use glam::Vec2;
use rustc_hash::FxHashSet;

use super::instance_slots::{InstanceSlots, sources};
use crate::gpu::recording::{Destination, Parcel};
use crate::gpu::resources::{Kind, Resources, Transfer, gains_from_steady};
use crate::gpu::stats::Stats;
use crate::list::CommandList;
use crate::list::{Batch, BatchState, Clear, Command, Geometry, ONE_CELL};
use crate::shader::Variant;
use crate::shader::abi::{Flags, Instance, PushConstants, Slot, Switches};
use crate::types::{BufferId, ColourMask, MeshRange, PixelRect, Primitive, Shrinker, TextureId};
use crate::{Error, Result};

/// From this many pixels on, a lone sprite is worth a uniform buffer of its own.
const STEADY_AREA: f32 = 256.0 * 256.0;
const MAX_STEADY_SLOTS: usize = 1 << 24;

/// Where instances are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Store {
    Stream,
    Spilled,
    Frozen(BufferId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Call {
    Sprites { store: Store, first: u32, count: u32 },
    Mesh { range: MeshRange, stride: u32 },
    Dispatch,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Work {
    pub state: u32,
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub textures: vk::DescriptorSet,
    /// The offset of its block among the steady ones, in bytes.
    pub steady: Option<u32>,
    pub constants: PushConstants,
    pub call: Call,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    /// Indexes the recording's transfers.
    Transfer(usize),
    Clear(Clear),
    Mipmaps(TextureId),
    Timestamp(u32),
    Work(Work),
}

/// An index into the list's vertex formats, and how the vertices join.
type MeshKind = (u32, Primitive);

/// Memory that planning reuses.
#[derive(Default)]
pub(crate) struct PlanScratch {
    pub steady: Vec<Slot>,
    steady_shrinker: Shrinker,
    /// The commands of the transfers that are drawn, in order.
    pub copies: Vec<Command>,
    /// For each state, the pipeline that its last batch used.
    pipelines: Vec<Option<(Kind, Option<MeshKind>, vk::Pipeline)>>,
    /// What the draws that are held back for a host's pass will sample.
    sampled_later: FxHashSet<TextureId>,
}

/// How far the transfers have been planned, and the commands of those that are drawn.
#[derive(Default)]
struct Next {
    transfer: usize,
    copy: usize,
}

pub(crate) struct Planner<'a> {
    pub resources: &'a mut Resources,
    pub parcel: &'a mut Parcel,
    pub scratch: &'a mut PlanScratch,
    pub list: &'a CommandList,
    /// The list's spilled instances. Reading them is slow.
    pub mapped: &'a [Instance],
    pub destination: Destination,
    pub stats: Stats,
    /// The first reason for leaving a batch out.
    pub refusal: Option<Error>,
}

impl Planner<'_> {
    pub fn plan(&mut self) -> Result<()> {
        let list = self.list;
        self.scratch.steady_shrinker.clear(&mut self.scratch.steady);
        self.scratch.sampled_later.clear();
        self.scratch.pipelines.clear();
        self.scratch.pipelines.resize(list.states.len(), None);
        self.create_depth_buffers()?;
        self.resources.pending.sort();

        let (mut next, mut unexamined) = (Next::default(), 0);
        let mut previous: Option<&Batch> = None;
        let mut pipelines_at_start = Some(self.resources.pipelines.created);
        for (index, command) in list.commands.iter().enumerate() {
            let first_step = self.parcel.steps.len();
            self.add_transfers(&mut next, index)?;
            if self.add_command(command)?
                && let Command::Draw(batch) = command
                && let Some(previous) = previous.replace(batch)
            {
                let state_of = |batch: &'_ Batch| &list.states[batch.state as usize];
                self.stats.breaks.count((state_of(previous), previous), (state_of(batch), batch));
            }
            self.check_held_back(first_step, &mut unexamined, index);
            if pipelines_at_start.take_if(|count| *count != self.resources.pipelines.created).is_some() {
                self.make_pipelines_for(&list.commands[index + 1..]);
            }
        }
        let first_step = self.parcel.steps.len();
        self.add_transfers(&mut next, usize::MAX)?;
        self.check_held_back(first_step, &mut unexamined, list.commands.len());
        Ok(())
    }

    /// Says whether it was kept, rather than left out.
    #[inline(always)]
    fn add_command(&mut self, command: &Command) -> Result<bool> {
        match command {
            Command::Draw(batch) if self.is_drawn(batch.state) => match self.add_batch(batch) {
                Err(
                    error @ (Error::Shader(_)
                    | Error::MissingAttribute { .. }
                    | Error::Unsupported(_)
                    | Error::Invalid(_)),
                ) => {
                    self.refusal.get_or_insert(error);
                    return Ok(false);
                }
                result => result?,
            },
            Command::Clear(clear) if self.is_drawn(clear.state) => {
                self.add_step(clear.state, Operation::Clear(*clear))
            }
            Command::Draw(_) | Command::Clear(_) => return Ok(false),
            Command::Mipmaps(texture) => self.parcel.steps.push(Operation::Mipmaps(*texture)),
            Command::BeginTimer(name) => {
                let query = self.parcel.timers.begin(&self.list.timer_names[*name as usize]);
                self.parcel.steps.push(Operation::Timestamp(query));
            }
            Command::EndTimer => self.parcel.steps.extend(self.parcel.timers.end().map(Operation::Timestamp)),
        }
        Ok(true)
    }

    /// A list that lacks one pipeline often lacks many, which are made faster together. Any that fails
    /// is tried again, and reported, when its batch comes.
    #[cold]
    fn make_pipelines_for(&mut self, commands: &[Command]) {
        let keys = commands.iter().filter_map(|command| {
            let Command::Draw(batch) = command else { return None };
            let state = self.is_drawn(batch.state).then(|| &self.list.states[batch.state as usize])?;
            let mesh = match batch.geometry {
                Geometry::Mesh { range, format, .. } => {
                    Some((&self.list.formats[format as usize], range.primitive))
                }
                _ => None,
            };
            self.resources.pipeline_key(state, self.kind_of(batch, state), mesh).ok()
        });
        self.resources.make_pipelines(keys.collect::<Vec<_>>());
    }

    /// Comes first, so that the buffers' first clears are among the transfers.
    fn create_depth_buffers(&mut self) -> Result<()> {
        for command in &self.list.commands {
            let state = match *command {
                Command::Draw(Batch { state, .. })
                    if self.list.states[state as usize].raster.needs_depth_buffer() =>
                {
                    state
                }
                Command::Clear(Clear { state, colour: None, .. }) => state,
                _ => continue,
            };
            if self.is_drawn(state) && !self.is_held_back(state) {
                self.resources.depth_of(self.list.states[state as usize].target.textures[0])?;
            }
        }
        Ok(())
    }

    fn add_transfers(&mut self, next: &mut Next, commands_so_far: usize) -> Result<()> {
        while let Some((order, transfer)) = self.resources.pending.transfers.get(next.transfer)
            && order.commands_before() <= commands_so_far
        {
            // Draws in a host's pass run last, where a layer's new instances would meet their old palette.
            if let Transfer::Write { buffer, .. } = *transfer {
                let draws_it = |step: &mut Operation| matches!(step, Operation::Work(Work { call: Call::Sprites { store: Store::Frozen(drawn), .. }, .. }) if *drawn == buffer);
                if self.parcel.held_back.extract_if(.., draws_it).count() > 0 {
                    let cure = "a layer or tilemap changes after being drawn in the host's pass, which runs last; edit it first";
                    self.refusal.get_or_insert_with(|| Error::Invalid(cure.into()));
                }
            }
            if let Transfer::Draws(draws) = transfer {
                for _ in 0..draws.command_count() {
                    let command = self.scratch.copies[next.copy];
                    self.add_command(&command)?;
                    next.copy += 1;
                }
            } else {
                self.parcel.steps.push(Operation::Transfer(next.transfer));
            }
            next.transfer += 1;
        }
        Ok(())
    }

    /// False if nothing of it could show, or if its target is an output that has no image.
    fn is_drawn(&self, state: u32) -> bool {
        let BatchState { target, clip, .. } = &self.list.states[state as usize];
        let has_image = |id: &TextureId| self.resources.textures[id.0].image != vk::Image::null();
        clip.size.x > 0 && (target.textures().iter().all(has_image) || self.is_held_back(state))
    }

    fn is_held_back(&self, state: u32) -> bool {
        matches!(self.destination, Destination::OpenPass(output) if self.list.states[state as usize].target.textures() == [output])
    }

    fn add_step(&mut self, state: u32, step: Operation) {
        if self.is_held_back(state) { &mut self.parcel.held_back } else { &mut self.parcel.steps }.push(step);
    }

    /// Draws in a host's pass run after all other steps, so none of those may change what such a draw has sampled.
    fn check_held_back(&mut self, first_step: usize, unexamined: &mut usize, commands_so_far: usize) {
        if self.parcel.held_back.is_empty() || self.parcel.steps.len() == first_step {
            return;
        }
        let list = self.list;
        for command in &list.commands[std::mem::replace(unexamined, commands_so_far)..commands_so_far] {
            let Command::Draw(batch) = command else { continue };
            if self.is_held_back(batch.state) {
                let interface =
                    self.resources.programs[list.states[batch.state as usize].program.0].interface();
                for source in sources(list, self.mapped, batch) {
                    let bindings = source.bindings(self.resources, interface, &list.heap);
                    self.scratch.sampled_later.extend(bindings.iter().map(|(texture, _)| texture));
                }
            }
        }
        let written = self.parcel.steps[first_step..].iter().flat_map(|step| match step {
            Operation::Work(Work { state, .. }) | Operation::Clear(Clear { state, .. }) => {
                list.states[*state as usize].target.textures()
            }
            Operation::Transfer(index) => match &self.resources.pending.transfers[*index].1 {
                Transfer::Upload { texture, .. } => std::slice::from_ref(texture),
                _ => &[],
            },
            Operation::Mipmaps(_) | Operation::Timestamp(_) => &[],
        });
        if let Some(id) = { written }.find(|id| self.scratch.sampled_later.contains(id)) {
            let name = &self.resources.textures[id.0].name;
            self.refusal.get_or_insert_with(|| {
                Error::Invalid(format!("`{name}` changes after being drawn in the host's pass, which runs last; use a second surface"))
            });
        }
    }

    fn add_batch(&mut self, batch: &Batch) -> Result<()> {
        let list = self.list;
        let state = &list.states[batch.state as usize];
        self.check_viewport(state.viewport)?;
        let kind = self.kind_of(batch, state);
        let mut constants =
            PushConstants { heap: batch.heap, shapes: batch.heap, records: batch.heap, grid: ONE_CELL };
        let (mut call, mut mesh) = (Call::Dispatch, None);
        match batch.geometry {
            Geometry::Sprites { first, count, grid, spilled } => {
                constants.grid = grid;
                call = Call::Sprites {
                    store: if spilled { Store::Spilled } else { Store::Stream },
                    first,
                    count,
                };
            }
            Geometry::Pass { .. } if kind.variant == Variant::Compute => {}
            Geometry::Pass { instance, .. } => {
                call = Call::Sprites { store: Store::Stream, first: instance, count: 1 }
            }
            Geometry::Frozen { buffer, first, count, grid, shapes, record, .. } => {
                (call, constants.grid) = (Call::Sprites { store: Store::Frozen(buffer), first, count }, grid);
                (constants.shapes, constants.records) = (batch.heap + shapes, batch.heap + record);
            }
            Geometry::Mesh { range, format, shape, record } => {
                call = Call::Mesh { range, stride: list.formats[format as usize].stride() };
                mesh = Some((format, range.primitive));
                (constants.shapes, constants.records) = (batch.heap + shape, batch.heap + record);
            }
        }
        let pipeline = match &mut self.scratch.pipelines[batch.state as usize] {
            Some((known, known_mesh, pipeline)) if (*known, *known_mesh) == (kind, mesh) => *pipeline,
            memo => {
                let layout = mesh.map(|(format, primitive)| (&list.formats[format as usize], primitive));
                memo.insert((kind, mesh, self.resources.pipeline(state, kind, layout)?)).2
            }
        };
        let descriptors = &self.resources.descriptors;
        let (layout, textures) = (descriptors.layout(kind.variant), descriptors.table().unwrap_or_default());
        let mut work = Work { state: batch.state, pipeline, layout, textures, steady: None, constants, call };
        if kind.variant == Variant::IndexedSprites {
            self.add_work(work);
            return Ok(());
        }
        if kind.switches.contains(Switches::STEADY) {
            work.steady = self.write_steady(batch, state)?;
        }
        self.add_bound(batch, state, work)
    }

    fn kind_of(&self, batch: &Batch, state: &BatchState) -> Kind {
        let program = &self.resources.programs[state.program.0];
        let pass = Switches::STEADY | Switches::PASS;
        let (variant, mut switches) = match batch.geometry {
            Geometry::Mesh { .. } => (Variant::Mesh, Switches::empty()),
            Geometry::Pass { compute: true, .. } if self.can_dispatch(state) => (Variant::Compute, pass),
            Geometry::Pass { .. } => (Variant::BoundSprites, pass),
            Geometry::Sprites { first, count: 1, spilled: false, .. }
                if gains_from_steady(program) && self.area_of(batch, first) >= STEADY_AREA =>
            {
                (Variant::BoundSprites, Switches::STEADY)
            }
            _ if batch.seen.contains(Flags::OUTSIDE_TABLE) => (Variant::BoundSprites, Switches::empty()),
            _ => (self.resources.usual_variant(program), Switches::empty()),
        };
        if let Geometry::Pass { switches: own, .. } = batch.geometry {
            switches |= own;
        }
        switches.set(Switches::PLAIN, batch.is_plain(state));
        Kind { variant, switches }
    }

    fn can_dispatch(&self, state: &BatchState) -> bool {
        let texture = &self.resources.textures[state.target.textures[0].0];
        let whole = PixelRect::of_size(texture.size.truncate());
        texture.storage
            && (state.target.count, state.viewport, state.clip) == (1, whole, whole)
            && state.blend.replaces()
            && state.raster.colour_mask == ColourMask::RGBA
            && !state.raster.needs_depth_buffer()
    }

    /// In units of the room, which is close enough to pixels for choosing a pipeline.
    fn area_of(&self, batch: &Batch, instance: u32) -> f32 {
        let instance = &self.list.instances[instance as usize];
        (self.list.extent_of(batch.heap + instance.shape).size() * Vec2::from(instance.scale))
            .element_product()
            .abs()
    }

    fn check_viewport(&self, viewport: PixelRect) -> Result<()> {
        // One that overlaps its target and is no larger than this lies within the bounds that Vulkan guarantees.
        let limit = self.resources.device.max_target_side();
        if viewport.size.max_element() > limit {
            return Err(Error::Unsupported(format!(
                "a viewport of {}; {limit} is the longest side",
                viewport.size
            )));
        }
        Ok(())
    }

    /// Adds a draw for each run of instances that have the same textures.
    fn add_bound(&mut self, batch: &Batch, state: &BatchState, mut work: Work) -> Result<()> {
        let list = self.list;
        let mut sources = sources(list, self.mapped, batch).peekable();
        while let Some(mut source) = sources.next() {
            let resources = &*self.resources;
            let interface = resources.programs[state.program.0].interface();
            let of = |source: InstanceSlots| source.bindings(resources, interface, &list.heap);
            let (mut current, mut run) = (of(source), 1);
            while let Some(next) = sources.next_if(|&next| next == source || of(next) == current) {
                (source, run) = (next, run + 1);
            }
            current.storage = matches!(work.call, Call::Dispatch).then_some(state.target.textures[0]);
            work.textures = self.parcel.bound.get(
                &resources.device,
                &resources.descriptors,
                &resources.textures,
                &current,
            )?;
            if let Call::Sprites { store: store @ (Store::Stream | Store::Spilled), first, .. } = work.call {
                self.add_work(Work { call: Call::Sprites { store, first, count: run }, ..work });
                work.call = Call::Sprites { store, first: first + run, count: 0 };
            } else {
                self.add_work(work);
            }
            self.stats.breaks.texture += u32::from(sources.peek().is_some());
        }
        Ok(())
    }

    fn add_work(&mut self, work: Work) {
        match work.call {
            Call::Dispatch => self.stats.dispatches += 1,
            Call::Mesh { .. } => self.stats.draws += 1,
            Call::Sprites { count, .. } => {
                self.stats.draws += 1;
                self.stats.sprites += u64::from(count);
            }
        }
        self.add_step(work.state, Operation::Work(work));
    }

    /// Gives a batch of one instance a block of the uniform buffer, and says at which byte.
    fn write_steady(&mut self, batch: &Batch, state: &BatchState) -> Result<Option<u32>> {
        let blocks = &mut self.scratch.steady;
        if blocks.len() > MAX_STEADY_SLOTS {
            return Err(Error::FrameTooLarge("256 MiB of uniforms for full-screen passes"));
        }
        let interface = self.resources.programs[state.program.0].interface();
        let source = sources(self.list, self.mapped, batch).next();
        Ok(source.map(|source| source.write_steady(interface, &self.list.heap, batch.heap, blocks)))
    }
}
