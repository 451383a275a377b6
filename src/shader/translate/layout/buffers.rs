//! The bindings of storage buffers, and how large each must be.
//!
//! shaderc places a block's members. The sizes here follow the same rules, and keep the shader's reads within the buffer.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::super::limits::Limit;
use super::super::link::Linked;
use super::super::tree::{Block, Module, Type};
use super::super::{Result, refuse};
use crate::shader::BufferInfo;
use crate::shader::abi::MAX_BUFFERS;

const READ: Limit = Limit::new(MAX_BUFFERS, "a shader may read {} storage buffers at most");
/// The 128 MiB that Vulkan guarantees.
const FIXED_BYTES: Limit = Limit::new(1 << 27, "the members of a storage buffer may fill {} bytes at most");

#[derive(Default)]
pub struct Buffers {
    pub list: Vec<BufferInfo>,
    /// Of those that are read, by pass and name.
    pub bindings: FxHashMap<(usize, Rc<str>), usize>,
}

impl Buffers {
    pub fn find(passes: &[Linked]) -> Result<Self> {
        let mut buffers = Self::default();
        for (pass, linked) in passes.iter().enumerate() {
            let mut declared: Vec<(&Block, BufferInfo)> = Vec::new();
            for module in linked.units().map(|unit| &unit.module) {
                for block in &module.blocks {
                    let info = describe(module, block)?;
                    match declared.iter_mut().find(|(first, _)| first.name == block.name) {
                        Some((_, first))
                            if (first.fixed_size, first.stride) == (info.fixed_size, info.stride) =>
                        {
                            first.read |= info.read;
                        }
                        Some((first, _)) => {
                            let message = format!("`{}` has other members in the vertex shader", block.name);
                            return Err(block
                                .span
                                .problem(message)
                                .with(first.span, "the other declaration"));
                        }
                        None => declared.push((block, info)),
                    }
                }
            }
            for (block, info) in declared {
                if info.read {
                    buffers.bindings.insert((pass, block.name.clone()), buffers.bindings.len());
                    READ.check(buffers.bindings.len(), block.span)?;
                }
                buffers.list.push(info);
            }
        }
        Ok(buffers)
    }
}

fn describe(module: &Module, block: &Block) -> Result<BufferInfo> {
    let (rules, members) = (Rules { std140: block.std140 }, block.members.iter().map(|&id| &module[id]));
    // A runtime array has no size, so the members end where it starts.
    let fixed_size = rules.members(members.clone().map(|member| &member.ty)).size;
    let stride = match members.clone().next_back().map(|last| &last.ty) {
        Some(Type::Array(element, 0)) => Some(rules.array(element, 1).size),
        Some(_) => None,
        None => refuse!(block.span, "a storage buffer needs a member"),
    };
    FIXED_BYTES.check(fixed_size + stride.unwrap_or(0), block.span)?;
    let (name, read) = (block.name.to_string(), members.clone().any(|member| member.live));
    Ok(BufferInfo { name, fixed_size: fixed_size as u32, stride: stride.map(|stride| stride as u32), read })
}

/// In bytes.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    alignment: u64,
}

/// `std430`, or `std140`, which aligns arrays and structs like a `vec4`.
#[derive(Clone, Copy)]
struct Rules {
    std140: bool,
}

impl Rules {
    fn extent(self, ty: &Type) -> Extent {
        match (ty, ty.element()) {
            (Type::Struct(definition), _) => {
                self.padded(self.members(definition.fields.iter().map(|(_, ty)| ty)))
            }
            // A matrix is an array of its columns.
            (_, Some((element, length))) if ty.as_vector().is_none() => self.array(&element, length),
            _ => Extent { size: 4 * ty.components(), alignment: 4 * ty.components().next_power_of_two() },
        }
    }

    fn array(self, element: &Type, length: u32) -> Extent {
        let one = self.padded(self.extent(element));
        Extent { size: one.size * u64::from(length), ..one }
    }

    fn members<'a>(self, types: impl Iterator<Item = &'a Type>) -> Extent {
        types.map(|ty| self.extent(ty)).fold(Extent { size: 0, alignment: 4 }, |before, next| Extent {
            size: before.size.next_multiple_of(next.alignment) + next.size,
            alignment: before.alignment.max(next.alignment),
        })
    }

    fn padded(self, Extent { size, alignment }: Extent) -> Extent {
        let alignment = if self.std140 { 16 } else { alignment };
        Extent { size: size.next_multiple_of(alignment), alignment }
    }
}
