//! Turns texture built-ins into calls of `glsl/texture.glsl`.

use super::super::tree::{Expr, Level, TextureOp, Type};
use super::{UnitWriter, comma_separated};
use crate::shader::TextureKind;

pub fn kind_name(kind: TextureKind) -> &'static str {
    match kind {
        TextureKind::Flat => "flat",
        TextureKind::Cube => "cube",
        TextureKind::Volume => "volume",
        TextureKind::Array => "array",
    }
}

/// An offset with as many components as the texture's size.
fn in_texels(kind: TextureKind, offset: &str) -> String {
    if kind == TextureKind::Array { format!("ivec3({offset}, 0)") } else { offset.to_owned() }
}

impl UnitWriter<'_> {
    pub fn texture(&mut self, op: TextureOp, operands: &[Expr]) -> String {
        let kind = if let Type::Sampler(kind) = operands[0].ty { kind } else { TextureKind::Flat };
        let operation = match op {
            TextureOp::Sample { level: Level::Implicit, .. } => "implicit",
            TextureOp::Sample { level: Level::Biased, .. } => "biased",
            TextureOp::Sample { level: Level::Explicit, .. } => "explicit",
            TextureOp::Sample { level: Level::Gradients, .. } => "gradients",
            TextureOp::Fetch { .. } => "fetch",
            TextureOp::Gather { offsets } => return self.gather(kind, offsets, operands),
            TextureOp::Size => "size",
            TextureOp::Resolution => "resolution",
        };
        let (prefix, plain) = (kind_name(kind), format!("{}_{operation}", kind_name(kind)));
        let function = match op {
            TextureOp::Sample { projected, level, offset } if projected || offset => {
                // The offset comes last, but for a bias.
                let offset = offset.then(|| operands.len() - 1 - usize::from(level == Level::Biased));
                let (floats, axes) = if kind == TextureKind::Flat { ("vec2", "xy") } else { ("vec3", "xyz") };
                let mut uv = format!("a1.{axes}");
                if projected {
                    uv += &format!(" / a1[{}]", operands[1].ty.components() - 1);
                }
                if let Some(offset) = offset {
                    let level = if level == Level::Explicit { "max(int(a2), 0)" } else { "0" };
                    let offset = in_texels(kind, &format!("a{offset}"));
                    uv += &format!(" + {floats}({offset}) / {floats}({prefix}_size(a0, {level}))");
                }
                self.adapter(&plain, operands, &uv, offset)
            }
            TextureOp::Fetch { offset: true } => {
                self.adapter(&plain, operands, &format!("a1 + {}", in_texels(kind, "a3")), Some(3))
            }
            _ => plain,
        };
        format!("{function}({})", self.arguments(operands))
    }

    fn gather(&mut self, kind: TextureKind, offsets: u8, operands: &[Expr]) -> String {
        let offset = if offsets == 0 && kind != TextureKind::Cube { ", ivec2(0)" } else { "" };
        let (place, component) = operands.split_at(if offsets == 0 { 2 } else { 3 });
        let place = self.arguments(place);
        let component = component.first().map_or("0".to_owned(), |component| self.expr(component));
        format!("{}_gather({place}{offset}, {component})", kind_name(kind))
    }

    /// A function of `a0`, `a1`... that calls `plain` at the coordinates `at`, leaving out the offset.
    fn adapter(&mut self, plain: &str, operands: &[Expr], at: &str, offset: Option<usize>) -> String {
        let purpose = format!("{plain}_{}", if offset.is_some() { "offset" } else { "projected" });
        self.helper(&purpose, &operands[1].ty, |writer, name| {
            let parameter = |(n, given): (usize, &Expr)| format!("{} a{n}", writer.names.ty(&given.ty));
            let parameters = comma_separated(operands.iter().enumerate().map(parameter));
            let rest = (2..operands.len()).filter(|&n| Some(n) != offset).map(|n| format!(", a{n}"));
            format!("vec4 {name}({parameters}) {{ return {plain}(a0, {at}{}); }}", String::from_iter(rest))
        })
    }
}
