//! Expressions, bracketed in full.

use super::super::fold::Fact;
use super::super::tree::{Binary, Expr, Op};
use super::super::types::Type;
use super::comma_separated;
use super::unit::UnitWriter;
use crate::shader::Scalar;

impl UnitWriter<'_> {
    pub fn expr(&mut self, expr: &Expr) -> String {
        if let Some(loaded) =
            self.absorbed_input(expr).or_else(|| self.uniform(expr)).or_else(|| self.folded(expr))
        {
            return loaded;
        }
        let operands = &expr.operands[..];
        match (&expr.op, operands) {
            (Op::Literal(value), _) => literal(*value, &expr.ty),
            (Op::Variable(id), _) => self.names.variable(*id),
            (Op::Unary(symbol), [operand]) => format!("({symbol}{})", self.expr(operand)),
            (Op::Step { up, prefix }, [target]) => {
                let (symbol, target) = (if *up { "++" } else { "--" }, self.expr(target));
                if *prefix { format!("({symbol}{target})") } else { format!("({target}{symbol})") }
            }
            (&Op::Binary(operator) | &Op::Assign(Some(operator)), _)
                if self.names.unit.strides.contains(expr) && self.facts.of(expr) != Some(&Fact::Counts) =>
            {
                self.stride(expr, operator)
            }
            (Op::Binary(Binary::Remainder), _) if is_signed(expr) && !expr.constant => self.remainder(expr),
            (Op::Assign(Some(Binary::Remainder)), [target, _]) if is_signed(expr) && self.is_pure(target) => {
                format!("({} = {})", self.expr(target), self.remainder(expr))
            }
            (Op::Binary(Binary::Multiply), [matrix, point])
                if point.ty == Type::VEC4 && self.is_camera(matrix) =>
            {
                format!("projected({})", self.expr(point))
            }
            (Op::Binary(operator), [left, right]) => {
                format!("({} {} {})", self.expr(left), operator.symbol(), self.expr(right))
            }
            (Op::Assign(operator), [target, value]) => {
                format!(
                    "({} {}= {})",
                    self.expr(target),
                    operator.map_or("", Binary::symbol),
                    self.expr(value)
                )
            }
            (Op::Select, [condition, then, otherwise]) => {
                format!("({} ? {} : {})", self.expr(condition), self.expr(then), self.expr(otherwise))
            }
            (Op::BuiltIn(name), _) => self.built_in(name, expr),
            (Op::Texture(op), _) => self.texture(*op, operands),
            (Op::Construct, _) => format!("{}({})", self.names.ty(&expr.ty), self.arguments(operands)),
            (Op::Field(number), [base]) => format!("{}.{}", self.expr(base), self.names.field(*number)),
            (Op::Swizzle(picks), [base]) if base.ty.components() == 1 && picks.len() == 1 => self.expr(base),
            (Op::Swizzle(_), [base]) if base.ty.components() == 1 => {
                format!("{}({})", expr.ty, self.expr(base))
            }
            (Op::Swizzle(picks), [base]) => {
                let letters: String =
                    picks.iter().map(|&pick| char::from(b"xyzw"[usize::from(pick)])).collect();
                format!("{}.{letters}", self.expr(base))
            }
            (Op::Index, [base, index]) => format!("{}[{}]", self.expr(base), self.index(index, &base.ty)),
            _ => format!("({})", self.arguments(operands)),
        }
    }

    /// What `expr` becomes by a fact that replaces all of it.
    fn folded(&mut self, expr: &Expr) -> Option<String> {
        Some(match self.facts.of(expr)? {
            Fact::Floats(bits) => {
                let floats = bits.iter().map(|&bits| literal(f32::from_bits(bits).into(), &Type::FLOAT));
                let value = format!("{}({})", expr.ty, comma_separated(floats));
                match expr.op {
                    Op::Assign(_) => format!("({} = {value})", self.expr(&expr.operands[0])),
                    _ => value,
                }
            }
            &Fact::Calls(version) => {
                format!("{}({})", self.names.version(version), self.arguments(&expr.operands))
            }
            Fact::Defined | Fact::WholePower(_) | Fact::UnsignedPower | Fact::EndsAtZero | Fact::Counts => {
                return None;
            }
        })
    }

    pub fn arguments(&mut self, operands: &[Expr]) -> String {
        comma_separated(operands.iter().map(|operand| self.expr(operand)))
    }

    /// An index that is sure to be inside `indexed`.
    pub fn index(&mut self, index: &Expr, indexed: &Type) -> String {
        match self.names.unit.module.integer(index) {
            Some(known) => known.to_string(),
            None => format!(
                "clamp(int({}), 0, {})",
                self.expr(index),
                indexed.element().map_or(0, |(_, n)| n - 1)
            ),
        }
    }

    /// Whether it is `gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION]`.
    fn is_camera(&self, expr: &Expr) -> bool {
        let module = &self.names.unit.module;
        let (Op::Index, [Expr { op: Op::Variable(id), .. }, index]) = (&expr.op, &expr.operands[..]) else {
            return false;
        };
        module[*id].is_built_in("gm_Matrices") && module.integer(index) == Some(4)
    }

    fn is_pure(&self, expr: &Expr) -> bool {
        self.names.unit.live.is_pure(&self.names.unit.module, expr)
    }

    /// Vulkan leaves `%` undefined for negative operands. Browsers give it the sign of the left one.
    fn remainder(&mut self, expr: &Expr) -> String {
        let ty = &expr.ty;
        let name = self.helper("remainder", ty, |_, name| {
            format!("{ty} {name}({ty} a, {ty} b) {{ return a - a / b * b; }}")
        });
        format!("{name}({ty}({}), {ty}({}))", self.expr(&expr.operands[0]), self.expr(&expr.operands[1]))
    }
}

fn is_signed(expr: &Expr) -> bool {
    expr.ty.numeric().is_some_and(|numeric| numeric.scalar == Scalar::Int)
}

fn literal(value: f64, ty: &Type) -> String {
    match ty.numeric().map(|numeric| numeric.scalar) {
        Some(Scalar::Bool) => (value != 0.0).to_string(),
        Some(Scalar::Uint) => format!("{value}u"),
        Some(Scalar::Int) if value < 0.0 => format!("{:#x}", value as i32),
        Some(Scalar::Int) => value.to_string(),
        _ if value.is_nan() => "(0.0 / 0.0)".to_owned(),
        _ if value.is_infinite() => format!("({:?} / 0.0)", value.signum()),
        // shaderc folds in double precision, so it must be given the float's exact value.
        _ => format!("{value:?}"),
    }
}
