//! Loads uniforms and tables where they are used, and only the part that is used.

use super::super::layout::{Intrinsic, WORDS_PER_SLOT, fields, intrinsic, parts, stride};
use super::super::tree::{Expr, Op, Role, Type};
use super::{UnitWriter, comma_separated};
use crate::shader::{Dialect, Scalar, Storage, UniformType};

/// A word of a `Place`.
struct Address {
    place: String,
    word: u32,
    /// Indices known only at run time, each with the words that it steps by.
    indices: Vec<(String, u32)>,
}

impl Address {
    fn of(storage: Storage) -> Self {
        let (place, word) = match storage {
            Storage::Inline { word } => ("record()".to_owned(), word),
            Storage::Bulk { pointer_word, block_slot } => {
                let in_heap = format!("heap_slot_at(record(), {pointer_word}u)");
                match block_slot {
                    Some(slot) => (format!("block_or_heap({slot}u, {in_heap})"), 0),
                    None => (format!("Place(IN_HEAP, {in_heap})"), 0),
                }
            }
        };
        Self { place, word, indices: Vec::new() }
    }

    /// The offset as GLSL, in units of this many words.
    fn offset(&self, unit: u32) -> String {
        let steps =
            self.indices.iter().map(|(index, stride)| format!(" + uint({index}) * {}u", stride / unit));
        format!("{}u{}", self.word / unit, steps.collect::<String>())
    }
}

impl UnitWriter<'_> {
    /// The value of `expr`, if it is a uniform, or an element, column or member of one or of a table.
    pub fn uniform(&mut self, expr: &Expr) -> Option<String> {
        if self.translation.layout.tables.hold(expr) {
            return match self.tables_in_code {
                Some(true) => None,
                Some(false) => self.load(expr, self.sampler_loader()),
                None => {
                    let [in_code, in_memory] = [true, false].map(|in_code| {
                        self.tables_in_code = Some(in_code);
                        self.expr(expr)
                    });
                    self.tables_in_code = None;
                    Some(format!("((fixed_switches & TABLES_IN_CODE) != 0u ? {in_code} : {in_memory})"))
                }
            };
        }
        let variable = &self.module[expr.root()?];
        if variable.role != Role::Uniform {
            return None;
        }
        if let Some(Intrinsic::Computed(glsl)) = intrinsic(variable) {
            return matches!(expr.op, Op::Variable(_)).then(|| glsl.to_owned());
        }
        let first_channel = variable.is_built_in("iChannel0");
        self.load(expr, if first_channel { "first_channel" } else { self.sampler_loader() })
    }

    fn load(&mut self, expr: &Expr, sampler_loader: &str) -> Option<String> {
        let address = self.address(expr)?;
        let (place, first) = (&address.place, (address.word % WORDS_PER_SLOT) as usize);
        let in_one_slot = |vector: &UniformType| {
            first + vector.components() <= 4
                && address.indices.iter().all(|(_, step)| step % WORDS_PER_SLOT == 0)
        };
        Some(if let Some(vector) = expr.ty.as_vector().filter(in_one_slot) {
            let letters = &"xyzw"[first..first + vector.components()];
            from_bits(vector, &format!("slot({place}, {}).{letters}", address.offset(WORDS_PER_SLOT)))
        } else if let Type::Sampler(_) = expr.ty {
            format!("{sampler_loader}({})", address.offset(WORDS_PER_SLOT))
        } else {
            format!("{}({place}, {})", self.loader(&expr.ty), address.offset(1))
        })
    }

    fn sampler_loader(&self) -> &'static str {
        if self.dialect == Dialect::Shadertoy { "channel" } else { "upright_sampler" }
    }

    fn address(&mut self, expr: &Expr) -> Option<Address> {
        let (module, layout) = (self.module, &self.translation.layout);
        if let Some(start) = layout.tables.start_of(expr) {
            return Some(Address { word: start, ..Address::of(layout.tables_uniform.as_ref()?.storage) });
        }
        match (&expr.op, &expr.operands[..]) {
            (Op::Variable(id), _) => match intrinsic(&module[*id]) {
                Some(Intrinsic::Stored(place, word)) => {
                    Some(Address { place: place.to_owned(), word, indices: Vec::new() })
                }
                _ => {
                    layout.storage.get(&(self.names.pass, module[*id].name.clone())).copied().map(Address::of)
                }
            },
            (Op::Field(number), [base @ Expr { ty: Type::Struct(definition), .. }]) => {
                let mut address = self.address(base)?;
                address.word += fields(definition).nth(*number)?.0;
                Some(address)
            }
            (Op::Index, [base, index]) if base.ty.as_vector().is_none() => {
                let mut address = self.address(base)?;
                match module.integer(index) {
                    Some(known) => address.word += known as u32 * stride(&expr.ty),
                    None => address.indices.push((self.index(index, &base.ty), stride(&expr.ty))),
                }
                Some(address)
            }
            _ => None,
        }
    }

    /// A function that loads a whole value from a place and a word.
    fn loader(&mut self, ty: &Type) -> String {
        let purpose = format!("load{}", self.names.number());
        self.helper(&purpose, ty, |writer, name| {
            let (spelt, sampler_loader) = (writer.names.ty(ty), writer.sampler_loader());
            let mut part = |ty: &Type, offset: &str| format!("{}(place, at + {offset})", writer.loader(ty));
            let body = match (ty, ty.as_vector()) {
                (_, Some(vector)) => {
                    let bits = match vector.rows {
                        1 => "word(place, at)",
                        2 => "word_pair(place, at)",
                        3 => "uvec3(word(place, at), word(place, at + 1u), word(place, at + 2u))",
                        _ => "slot(place, at >> 2)",
                    };
                    format!("return {};", from_bits(vector, bits))
                }
                (Type::Array(element, length), _) => {
                    let load = part(element, &format!("i * {}u", stride(element)));
                    let fill = format!("for (uint i = 0u; i < {length}u; i++) whole[i] = {load};");
                    format!("{spelt} whole; {fill} return whole;")
                }
                (Type::Sampler(_), _) => format!("return {sampler_loader}(at >> 2);"),
                _ => {
                    let loads = parts(ty).into_iter().map(|(ty, start)| part(&ty, &format!("{start}u")));
                    format!("return {spelt}({});", comma_separated(loads))
                }
            };
            format!("{spelt} {name}(Place place, uint at) {{ {body} }}")
        })
    }
}

fn from_bits(vector: UniformType, bits: &str) -> String {
    match vector.scalar {
        Scalar::Float => format!("uintBitsToFloat({bits})"),
        _ => format!("{vector}({bits})"),
    }
}
