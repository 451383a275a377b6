//! Format 2, frozen: the parts of format 1, with names on a program's variants and on the facts about it.
//!
//! So either can be added without a new format. A reader passes over a name that it does not know, and does
//! without one that is missing. A name, once written, keeps its meaning and its type for ever.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::v1::{Convert, InputReads, Interface, Obstacle, Pass, Source, UniformInfo, UniformType, Wiring};
use super::{Damage, Packed, from_bytes, require, to_bytes};
use crate::shader::chain::Behaviour;
use crate::shader::includes::{self, Link};
use crate::shader::program::Description;
use crate::shader::source::PassSource;
use crate::shader::{self as live, Attribute, BufferInfo, Variant};

#[derive(Serialize, Deserialize)]
pub(super) struct Body<'a> {
    #[serde(borrow)]
    pub programs: Vec<Program<'a>>,
    pub wiring: Option<Wiring>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Program<'a> {
    name: String,
    passes: Vec<Pass>,
    interface: Interface,
    pub facts: Facts,
    /// Each variant's name, and the numbers of its modules in `spirv`.
    pub variants: Vec<(String, Vec<u32>)>,
    spirv: &'a [u8],
}

/// Encoded values by name.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Facts(pub Vec<(String, Vec<u8>)>);

impl Facts {
    fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.0.push((name.to_owned(), to_bytes(&value)));
        self
    }

    fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>, Damage> {
        self.0.iter().find(|(stored, _)| stored == name).map(|(_, bytes)| from_bytes(bytes)).transpose()
    }
}

impl From<Behaviour> for Facts {
    fn from(
        Behaviour { per_pixel, input, derivatives, rigid, implicit_levels, light, reads_world }: Behaviour,
    ) -> Self {
        Self::default()
            .with("per pixel", per_pixel.map_err(Obstacle::from))
            .with("input", input.map(InputReads::from).map_err(Obstacle::from))
            .with("derivatives", derivatives)
            .with("rigid", rigid)
            .with("implicit levels", implicit_levels)
            .with("light", light)
            .with("reads world", reads_world)
    }
}

impl Facts {
    /// What a file does not say is unknown, which costs an optimisation and never the picture.
    fn behaviour(&self) -> Result<Behaviour, Damage> {
        let unknown = Behaviour::UNKNOWN;
        let per_pixel: Option<Result<(), Obstacle>> = self.get("per pixel")?;
        let input: Option<Result<InputReads, Obstacle>> = self.get("input")?;
        Ok(Behaviour {
            per_pixel: per_pixel.map_or(unknown.per_pixel, |known| known.map_err(Into::into)),
            input: input.map_or(unknown.input, |known| known.map(Into::into).map_err(Into::into)),
            derivatives: self.get("derivatives")?.unwrap_or(unknown.derivatives),
            rigid: self.get("rigid")?.unwrap_or(unknown.rigid),
            implicit_levels: self.get("implicit levels")?.unwrap_or(unknown.implicit_levels),
            light: self.get("light")?.unwrap_or(unknown.light),
            reads_world: self.get("reads world")?.unwrap_or(unknown.reads_world),
        })
    }
}

/// A storage buffer's name, fixed size and stride, and whether it is read.
type Buffer = (String, u32, Option<u32>, bool);

/// What an interface has gained since format 1. Each is left out where it would say nothing.
impl Facts {
    fn with_additions_to(mut self, interface: &live::Interface) -> Self {
        let live::Interface { tables, buffers, attributes, .. } = interface;
        if let Some(tables) = tables.clone() {
            self = self.with("tables", UniformInfo::from(tables));
        }
        if !buffers.is_empty() {
            let wire = |BufferInfo { name, fixed_size, stride, read }| (name, fixed_size, stride, read);
            self = self.with("buffers", buffers.iter().cloned().map(wire).collect::<Vec<Buffer>>());
        }
        if !attributes.iter().all(Attribute::is_float_vector) {
            let types: Vec<UniformType> = attributes.iter().map(|attribute| attribute.ty().into()).collect();
            self = self.with("attribute types", types);
        }
        self
    }

    fn add_to(&self, mut interface: live::Interface) -> Result<live::Interface, Damage> {
        interface.tables = self.get::<UniformInfo>("tables")?.convert();
        let buffers = self.get::<Vec<Buffer>>("buffers")?.into_iter().flatten();
        let live = |(name, fixed_size, stride, read)| BufferInfo { name, fixed_size, stride, read };
        interface.buffers = buffers.map(live).collect();
        if let Some(types) = self.get::<Vec<UniformType>>("attribute types")? {
            require(
                types.len() == interface.attributes.len(),
                "its attributes and their types differ in number",
            )?;
            for (attribute, ty) in interface.attributes.iter_mut().zip(types) {
                (attribute.scalar, attribute.columns) = (ty.scalar.into(), ty.columns);
            }
        }
        Ok(interface)
    }
}

/// What one source includes. A link is the number of a file, a name in it, and the number of the file that is meant.
#[derive(Serialize, Deserialize)]
struct Includes {
    files: Vec<Source>,
    links: Vec<(u32, String, u32)>,
}

impl From<&includes::Includes> for Includes {
    fn from(live: &includes::Includes) -> Self {
        let links =
            live.links.iter().cloned().filter_map(|Link { from, name, to }| Some((from, name, to.ok()?)));
        Self { files: live.files.clone().convert(), links: links.collect() }
    }
}

impl From<Includes> for includes::Includes {
    fn from(Includes { files, links }: Includes) -> Self {
        let links = links.into_iter().map(|(from, name, to)| Link { from, name, to: Ok(to) });
        Self { files: files.convert(), links: links.collect(), paths: Vec::new() }
    }
}

fn name_of(variant: Variant) -> &'static str {
    match variant {
        Variant::IndexedSprites => "indexed sprites",
        Variant::BoundSprites => "bound sprites",
        Variant::Mesh => "mesh",
        Variant::Compute => "compute",
        Variant::IndexedTiles => "indexed tiles",
        Variant::BoundTiles => "bound tiles",
    }
}

pub(super) fn write(super::Body { programs, wiring }: super::Body) -> Vec<u8> {
    let programs = programs.iter().map(|(description, packed)| {
        // The interface's version goes in the file's header.
        let Description { name, mut passes, interface_version: _, interface, behaviour } =
            description.clone();
        let variants = packed.variants.iter().map(|(one, modules)| (name_of(*one).into(), modules.clone()));
        let mut facts = Facts::from(behaviour).with_additions_to(&interface);
        let sources = passes.iter_mut().flat_map(PassSource::sources_mut);
        let includes: Vec<Includes> = sources.map(|source| source.includes().into()).collect();
        if includes.iter().any(|one| !one.links.is_empty()) {
            facts = facts.with("includes", includes);
        }
        Program {
            name,
            passes: passes.convert(),
            interface: interface.into(),
            facts,
            variants: variants.collect(),
            spirv: &packed.deflated,
        }
    });
    to_bytes(&Body { programs: programs.collect(), wiring: wiring.convert() })
}

pub(super) fn read(bytes: &[u8], interface_version: u32) -> Result<super::Body, Damage> {
    let Body { programs, wiring } = from_bytes(bytes)?;
    let programs = programs.into_iter().map(|Program { name, passes, interface, facts, variants, spirv }| {
        let known = variants.into_iter().filter_map(|(name, modules)| {
            Some((Variant::ALL.into_iter().find(|&variant| name_of(variant) == name)?, modules))
        });
        let interface = facts.add_to(interface.into())?;
        let (mut passes, behaviour): (Vec<PassSource>, _) = (passes.convert(), facts.behaviour()?);
        let includes = facts.get::<Vec<Includes>>("includes")?.unwrap_or_default();
        for (source, includes) in passes.iter_mut().flat_map(PassSource::sources_mut).zip(includes) {
            *source = source.clone().including(includes.into());
        }
        let packed = Packed { deflated: spirv.into(), variants: known.collect() };
        Ok((Description { name, passes, interface_version, interface, behaviour }, packed))
    });
    Ok(super::Body { programs: programs.collect::<Result<_, _>>()?, wiring: wiring.convert() })
}
