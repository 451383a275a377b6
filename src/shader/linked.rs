//! Several programs as one, which branches for each sprite on the id in its [`Style`](super::abi::Style).

use std::sync::Arc;

use super::abi::{INTERFACE_VERSION, header_slots};
use super::chain::Behaviour;
use super::program::{Description, ProgramData};
use super::{Interface, Program, Variant};

impl Program {
    /// Whether [`Program::linked`] can take it.
    pub(crate) fn can_link(&self) -> bool {
        cfg!(feature = "compiler")
            && self.0.description.behaviour.light
            && self.has(Variant::IndexedSprites)
            && self.interface().buffers.is_empty()
    }

    /// It draws sprites whose textures are in the table, and nothing else. It is compiled on first use.
    pub(crate) fn linked(members: Vec<(u32, Self)>) -> Self {
        let programs = || members.iter().map(|(_, program)| program);
        let interface = Interface {
            uniforms: Vec::new(),
            samplers: Vec::new(),
            attributes: Vec::new(),
            tables: None,
            record_slots: header_slots(INTERFACE_VERSION),
            varying_components: programs().map(|it| it.interface().varying_components).max().unwrap_or(0),
            ..members[0].1.interface().clone()
        };
        let description = Description {
            name: programs().map(Self::name).collect::<Vec<_>>().join(" | "),
            passes: programs().flat_map(|program| program.0.description.passes.clone()).collect(),
            interface_version: INTERFACE_VERSION,
            interface,
            behaviour: Behaviour {
                derivatives: programs().any(|program| program.0.description.behaviour.derivatives),
                implicit_levels: programs().any(Self::chooses_mipmaps),
                rigid: programs().all(Self::is_rigid),
                ..Behaviour::UNKNOWN
            },
        };
        Self(Arc::new(ProgramData { members, ..ProgramData::new(description) }))
    }

    /// A new linked program that keeps its code in a cache.
    #[cfg(feature = "compiler")]
    pub(crate) fn cached_in(mut self, cache: Option<super::Cache>) -> Self {
        Arc::make_mut(&mut self.0).cache = cache;
        self
    }

    /// The programs that it was linked from, each with its id; none for any other.
    pub(crate) fn members(&self) -> &[(u32, Self)] {
        &self.0.members
    }
}
