//! Expressions, bracketed in full.

use super::super::fold::Fact;
use super::super::tree::{Binary, Expr, Op, Type};
use super::{UnitWriter, comma_separated};
use crate::shader::Scalar;

impl UnitWriter<'_> {
    pub fn expr(&mut self, expr: &Expr) -> String {
        if let Some(loaded) =
            self.absorbed_input(expr).or_else(|| self.uniform(expr)).or_else(|| self.folded(expr))
        {
            return loaded;
        }
        let (operands, is_signed) = (&expr.operands[..], expr.ty.scalar() == Some(Scalar::Int));
        match (&expr.op, operands) {
            (Op::Literal(value), _) => literal(*value, &expr.ty),
            (Op::Variable(id), _) => self.names.variable(*id),
            (Op::Unary(symbol), [operand]) => format!("({symbol}{})", self.expr(operand)),
            (Op::Step { up, prefix }, [target]) => {
                let (symbol, target) = (if *up { "++" } else { "--" }, self.expr(target));
                if *prefix { format!("({symbol}{target})") } else { format!("({target}{symbol})") }
            }
            (&Op::Binary(operator) | &Op::Assign(Some(operator)), _)
                if self.names.unit.strides.contains(&expr.id())
                    && self.facts.get(&expr.id()) != Some(&Fact::Counts) =>
            {
                self.stride(expr, operator)
            }
            (Op::Binary(Binary::Remainder), _) if is_signed && !expr.constant => self.remainder(expr),
            (Op::Assign(Some(Binary::Remainder)), [target, _])
                if is_signed && self.module.is_pure(target) =>
            {
                format!("({} = {})", self.expr(target), self.remainder(expr))
            }
            (Op::Binary(Binary::Multiply), [matrix, point]) if self.is_projection(matrix, point) => {
                format!("projected({})", self.expr(point))
            }
            (Op::Binary(operator), [left, right]) => {
                format!("({} {} {})", self.expr(left), operator.symbol(), self.expr(right))
            }
            (Op::Assign(operator), [target, value]) => {
                let symbol = operator.map_or("", Binary::symbol);
                format!("({} {symbol}= {})", self.expr(target), self.expr(value))
            }
            (Op::Select, [condition, then, otherwise]) => {
                format!("({} ? {} : {})", self.expr(condition), self.expr(then), self.expr(otherwise))
            }
            (Op::BuiltIn(name), _) => self.built_in(name, expr),
            (Op::Texture(op), _) => self.texture(*op, operands),
            (Op::Construct, _) => format!("{}({})", self.names.ty(&expr.ty), self.arguments(operands)),
            (Op::Field(number), [base]) => format!("{}.member{number}", self.expr(base)),
            (Op::Swizzle(picks), [base]) if base.ty.components() == 1 && picks.len() == 1 => self.expr(base),
            (Op::Swizzle(_), [base]) if base.ty.components() == 1 => {
                format!("{}({})", expr.ty, self.expr(base))
            }
            (Op::Swizzle(picks), [base]) => {
                let letters: String =
                    picks.iter().map(|&pick| char::from(b"xyzw"[usize::from(pick)])).collect();
                format!("{}.{letters}", self.expr(base))
            }
            (Op::Length, [array]) => format!("{}.length()", self.expr(array)),
            // Its buffer is only bound if it has room for an element.
            (Op::Index, [array, index]) if array.ty.is_runtime_array() => {
                format!("{0}[clamp(int({1}), 0, {0}.length() - 1)]", self.expr(array), self.expr(index))
            }
            (Op::Index, [array, index]) if self.module.is_built_in(array, "gm_Matrices") => {
                format!("matrix({})", self.index(index, &array.ty))
            }
            (Op::Index, [base, index]) => format!("{}[{}]", self.expr(base), self.index(index, &base.ty)),
            _ => format!("({})", self.arguments(operands)),
        }
    }

    /// What `expr` becomes by a fact that replaces all of it.
    fn folded(&mut self, expr: &Expr) -> Option<String> {
        Some(match self.facts.get(&expr.id())? {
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
            _ => return None,
        })
    }

    pub fn arguments(&mut self, operands: &[Expr]) -> String {
        comma_separated(operands.iter().map(|operand| self.expr(operand)))
    }

    /// An index that is sure to be inside `indexed`.
    pub fn index(&mut self, index: &Expr, indexed: &Type) -> String {
        if let Some(known) = self.module.integer(index) {
            return known.to_string();
        }
        format!("clamp(int({}), 0, {})", self.expr(index), indexed.element().map_or(0, |(_, n)| n - 1))
    }

    /// Whether they are `gm_Matrices[MATRIX_WORLD_VIEW_PROJECTION]` and a point.
    fn is_projection(&self, matrix: &Expr, point: &Expr) -> bool {
        let (Op::Index, [array, index]) = (&matrix.op, &matrix.operands[..]) else { return false };
        let is_camera =
            self.module.is_built_in(array, "gm_Matrices") && self.module.integer(index) == Some(4);
        is_camera && point.ty == Type::VEC4
    }
}

fn literal(value: f64, ty: &Type) -> String {
    match ty.scalar() {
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
