//! Format 1, frozen. Postcard writes fields and variants by position, so no type here may ever change.
//!
//! Only the conversions follow the live types. Format 2 is built of these same parts, which is why they
//! convert both ways.

use serde::{Deserialize, Serialize};

use super::{Damage, Packed, from_bytes};
use crate::shader::{self as live, Variant};

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    programs: Vec<Program<'a>>,
    /// An encoded [`Wiring`].
    wiring: Option<&'a [u8]>,
}

#[derive(Deserialize)]
struct Program<'a> {
    name: String,
    passes: Vec<Pass>,
    interface: Interface,
    behaviour: Behaviour,
    /// Eight modules: the first of each of four variants, then the second of each. An absent one is empty.
    spirv: &'a [u8],
}

#[derive(Deserialize)]
struct Behaviour {
    per_pixel: Result<(), Obstacle>,
    input: Result<InputReads, Obstacle>,
    derivatives: bool,
    rigid: bool,
    implicit_levels: bool,
}

pub(super) fn read(bytes: &[u8], interface_version: u32) -> Result<super::Body, Damage> {
    let Body { programs, wiring } = from_bytes(bytes)?;
    let programs = programs.into_iter().map(|program| {
        let packed = Packed { deflated: program.spirv.into(), variants: program.variants() };
        let Program { name, passes, interface, behaviour, .. } = program;
        let behaviour = live::chain::Behaviour {
            per_pixel: behaviour.per_pixel.map_err(Into::into),
            input: behaviour.input.map(Into::into).map_err(Into::into),
            derivatives: behaviour.derivatives,
            rigid: behaviour.rigid,
            implicit_levels: behaviour.implicit_levels,
            light: false,
            reads_world: true,
        };
        let (passes, interface) = (passes.convert(), interface.into());
        (live::program::Description { name, passes, interface_version, interface, behaviour }, packed)
    });
    let wiring = wiring.map(from_bytes::<Wiring>).transpose()?;
    Ok(super::Body { programs: programs.collect(), wiring: wiring.convert() })
}

impl Program<'_> {
    /// The format does not list them; they follow from the rest.
    fn variants(&self) -> Vec<(Variant, Vec<u32>)> {
        let flat = |sampler: &SamplerInfo| matches!(sampler.kind, TextureKind::Flat) || !sampler.read;
        let indexed = !self.passes.is_empty() && self.interface.samplers.iter().all(flat);
        let all = [
            (Variant::IndexedSprites, vec![0, 4], indexed),
            (Variant::BoundSprites, vec![1, 5], true),
            (Variant::Mesh, vec![2, 6], self.passes.len() <= 1),
            (Variant::Compute, vec![3], self.behaviour.per_pixel.is_ok() && !self.behaviour.derivatives),
        ];
        all.into_iter()
            .filter_map(|(variant, modules, present)| present.then_some((variant, modules)))
            .collect()
    }
}

/// `Into`, for each thing in a container.
pub(super) trait Convert<T> {
    fn convert(self) -> T;
}

impl<A: Into<B>, B> Convert<Vec<B>> for Vec<A> {
    fn convert(self) -> Vec<B> {
        self.into_iter().map(Into::into).collect()
    }
}

impl<A: Into<B>, B> Convert<Option<B>> for Option<A> {
    fn convert(self) -> Option<B> {
        self.map(Into::into)
    }
}

/// Declares a wire type that, for now, has just the members of a live one, and converts it both ways. Each
/// member names the method that converts it. An optional member that came later follows
/// `without`. Once the two differ more, write the conversions out instead.
macro_rules! wire {
    (struct $name:ident = $live:path { $($field:ident: $ty:ty => $how:ident),* $(,)? } $(without $later:ident)*) => {
        #[derive(Serialize, Deserialize)]
        pub(super) struct $name { $(pub $field: $ty),* }
        wire!(@struct $name => $live { $($field $how)* } $($later)*);
        wire!(@struct $live => $name { $($field $how)* });
    };
    (@struct $from:path => $to:path { $($field:ident $how:ident)* } $($later:ident)*) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                Self { $($field: value.$field.$how(),)* $($later: Default::default()),* }
            }
        }
    };
    (enum $name:ident = $live:path { $($variant:ident $({ $($field:ident: $ty:ty => $how:ident),* })?),* $(,)? }) => {
        #[derive(Serialize, Deserialize)]
        pub(super) enum $name { $($variant $({ $($field: $ty),* })?),* }
        wire!(@enum $name => $live { $($variant $({ $($field $how)* })?)* });
        wire!(@enum $live => $name { $($variant $({ $($field $how)* })?)* });
    };
    (@enum $from:path => $to:path { $($variant:ident $({ $($field:ident $how:ident)* })?)* }) => {
        impl From<$from> for $to {
            fn from(value: $from) -> Self {
                type Other = $from;
                match value {
                    $(Other::$variant $({ $($field),* })? => Self::$variant $({ $($field: $field.$how()),* })?),*
                }
            }
        }
    };
}

wire!(enum Dialect = live::Dialect { GameMaker, Shadertoy, Vulkan });
wire!(enum Scalar = live::Scalar { Float, Int, Uint, Bool });
// Only format 2 has `Array`, which leaves the others their numbers.
wire!(enum TextureKind = live::TextureKind { Flat, Cube, Volume, Array });
wire!(enum InputReads = live::InputReads { OwnPixel, OneFetch, OneSample });
wire!(enum MediaKind = live::MediaKind { Texture, Cubemap, Volume, Video, Audio });
wire!(enum ChannelFilter = live::ChannelFilter { Nearest, Linear, Mipmap });

wire!(struct Interface = live::Interface {
    dialect: Dialect => into,
    uniforms: Vec<UniformInfo> => convert,
    samplers: Vec<SamplerInfo> => convert,
    attributes: Vec<Attribute> => convert,
    outputs: u8 => into,
    record_slots: u32 => into,
    reads_frame: bool => into,
    varying_components: u32 => into,
} without tables without buffers);

wire!(struct UniformInfo = live::UniformInfo {
    name: String => into,
    ty: UniformType => into,
    array_len: Option<u32> => into,
    initial: Vec<u32> => into,
    storage: Storage => into,
});

wire!(struct UniformType = live::UniformType { scalar: Scalar => into, rows: u8 => into, columns: u8 => into });

wire!(enum Storage = live::Storage {
    Inline { word: u32 => into },
    Bulk { pointer_word: u32 => into, block_slot: Option<u32> => into },
});

wire!(struct SamplerInfo = live::SamplerInfo {
    name: String => into,
    kind: TextureKind => into,
    read: bool => into,
    slot: Option<u32> => into,
});

#[derive(Serialize, Deserialize)]
pub(super) struct Attribute {
    name: String,
    components: u8,
    read: bool,
}

impl From<Attribute> for live::Attribute {
    fn from(Attribute { name, components, read }: Attribute) -> Self {
        Self { name, components, columns: 1, scalar: live::Scalar::Float, read }
    }
}

impl From<live::Attribute> for Attribute {
    fn from(live::Attribute { name, components, read, .. }: live::Attribute) -> Self {
        Self { name, components, read }
    }
}

wire!(struct ChannelInput = live::ChannelInput {
    channel: u8 => into,
    source: ChannelSource => into,
    filter: ChannelFilter => into,
    repeat: bool => into,
    vflip: bool => into,
});

#[derive(Serialize, Deserialize)]
pub(super) struct Source {
    name: String,
    text: String,
}

impl From<Source> for live::Source {
    fn from(source: Source) -> Self {
        Self::new(source.name, source.text)
    }
}

impl From<live::Source> for Source {
    fn from(source: live::Source) -> Self {
        Self { name: source.name().to_owned(), text: source.text().to_owned() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Pass {
    GameMaker { vertex: Option<Source>, fragment: Source },
    Shadertoy { code: Source, common: Option<Source>, channels: [TextureKind; 4], cubemap: bool },
    Vulkan { vertex: Option<Source>, fragment: Source },
}

impl From<Pass> for live::source::PassSource {
    fn from(pass: Pass) -> Self {
        match pass {
            Pass::GameMaker { vertex, fragment } => {
                Self::GameMaker { vertex: vertex.convert(), fragment: fragment.into() }
            }
            Pass::Shadertoy { code, common, channels, cubemap } => {
                let (code, common, channels) = (code.into(), common.convert(), channels.map(Into::into));
                Self::Shadertoy(live::Shadertoy { code, common, channels, cubemap })
            }
            Pass::Vulkan { vertex, fragment } => {
                Self::Vulkan { vertex: vertex.convert(), fragment: fragment.into() }
            }
        }
    }
}

impl From<live::source::PassSource> for Pass {
    fn from(pass: live::source::PassSource) -> Self {
        use live::source::PassSource as Live;
        match pass {
            Live::GameMaker { vertex, fragment } => {
                Self::GameMaker { vertex: vertex.convert(), fragment: fragment.into() }
            }
            Live::Shadertoy(live::Shadertoy { code, common, channels, cubemap }) => {
                let (code, common, channels) = (code.into(), common.convert(), channels.map(Into::into));
                Self::Shadertoy { code, common, channels, cubemap }
            }
            Live::Vulkan { vertex, fragment } => {
                Self::Vulkan { vertex: vertex.convert(), fragment: fragment.into() }
            }
        }
    }
}

/// The obstacles that a shader has by itself. Those that concern its neighbours are never stored.
#[derive(Serialize, Deserialize)]
pub(super) enum Obstacle {
    VertexStage,
    Derivatives,
    Discard,
    Outputs,
    ManyReads,
    UnclearReads,
    /// Only holds its number.
    Unused,
    NoSource,
}

impl From<Obstacle> for live::Obstacle {
    fn from(obstacle: Obstacle) -> Self {
        match obstacle {
            Obstacle::VertexStage => Self::VertexStage,
            Obstacle::Derivatives => Self::Derivatives,
            Obstacle::Discard => Self::Discard,
            Obstacle::Outputs => Self::Outputs,
            Obstacle::ManyReads => Self::ManyReads,
            Obstacle::UnclearReads => Self::UnclearReads,
            Obstacle::Unused | Obstacle::NoSource => Self::NoSource,
        }
    }
}

impl From<live::Obstacle> for Obstacle {
    fn from(obstacle: live::Obstacle) -> Self {
        match obstacle {
            live::Obstacle::VertexStage => Self::VertexStage,
            live::Obstacle::Derivatives => Self::Derivatives,
            live::Obstacle::Discard => Self::Discard,
            live::Obstacle::Outputs => Self::Outputs,
            live::Obstacle::ManyReads => Self::ManyReads,
            live::Obstacle::UnclearReads => Self::UnclearReads,
            // It rules out as much as any other.
            _ => Self::NoSource,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Wiring {
    name: String,
    passes: Vec<(PassKind, Vec<ChannelInput>)>,
    notices: Vec<String>,
}

impl From<Wiring> for super::Wiring {
    fn from(Wiring { name, passes, notices }: Wiring) -> Self {
        let passes = passes.into_iter().map(|(kind, inputs)| (kind.into(), inputs.convert())).collect();
        Self { name, passes, notices }
    }
}

impl From<super::Wiring> for Wiring {
    fn from(super::Wiring { name, passes, notices }: super::Wiring) -> Self {
        let passes = passes.into_iter().map(|(kind, inputs)| (kind.into(), inputs.convert())).collect();
        Self { name, passes, notices }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum PassKind {
    Buffer(u8),
    Cubemap,
    Image,
}

impl From<PassKind> for live::PassKind {
    fn from(kind: PassKind) -> Self {
        match kind {
            PassKind::Buffer(number) => Self::Buffer(number),
            PassKind::Cubemap => Self::Cubemap,
            PassKind::Image => Self::Image,
        }
    }
}

impl From<live::PassKind> for PassKind {
    fn from(kind: live::PassKind) -> Self {
        match kind {
            live::PassKind::Buffer(number) => Self::Buffer(number),
            live::PassKind::Cubemap => Self::Cubemap,
            live::PassKind::Image => Self::Image,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum ChannelSource {
    Pass(PassKind),
    Keyboard,
    Media { kind: MediaKind, name: String },
}

impl From<ChannelSource> for live::ChannelSource {
    fn from(source: ChannelSource) -> Self {
        match source {
            ChannelSource::Pass(kind) => Self::Pass(kind.into()),
            ChannelSource::Keyboard => Self::Keyboard,
            ChannelSource::Media { kind, name } => Self::Media { kind: kind.into(), name },
        }
    }
}

impl From<live::ChannelSource> for ChannelSource {
    fn from(source: live::ChannelSource) -> Self {
        match source {
            live::ChannelSource::Pass(kind) => Self::Pass(kind.into()),
            live::ChannelSource::Keyboard => Self::Keyboard,
            live::ChannelSource::Media { kind, name } => Self::Media { kind: kind.into(), name },
        }
    }
}
