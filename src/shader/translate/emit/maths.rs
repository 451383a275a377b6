//! Built-in functions, with one answer where GLSL leaves it open. `constant.rs` gives the same answers, and
//! `docs/shaders.md` lists them.

use super::super::constant::WIDEST_COSINE;
use super::super::fold::Fact;
use super::super::tree::{Binary, Expr, Op};
use super::super::types::Type;
use super::comma_separated;
use super::unit::UnitWriter;
use crate::shader::Dialect;

/// Whole powers up to this are multiplied out, which is exact and no slower.
const MULTIPLIED_OUT: u32 = 8;
/// The instructions of GLSL.std.450 that prefer a number to NaN. GLSL has no names for them.
const N_MIN: u32 = 79;
const N_MAX: u32 = 80;
const N_CLAMP: u32 = 81;

impl UnitWriter<'_> {
    pub fn built_in(&mut self, name: &str, expr: &Expr) -> String {
        let (module, ty, operands) = (&self.names.unit.module, &expr.ty, &expr.operands[..]);
        let function = match (name, self.facts.of(expr)) {
            _ if name.starts_with("dFdy") && self.dialect == Dialect::Shadertoy => {
                return format!("(upwards() * {name}({}))", self.arguments(operands));
            }
            (_, Some(Fact::Defined)) => None,
            _ if expr.constant || !ty.is_float() => None,
            ("clamp", _) if module.is_all(&operands[1], 0.0) && module.is_all(&operands[2], 1.0) => {
                return format!("{}({})", self.saturate(ty), self.expr(&operands[0]));
            }
            ("round", _) => Some("roundEven".to_owned()),
            ("min", _) => Some(self.instruction(N_MIN, ty, 2)),
            ("max", _) => Some(self.instruction(N_MAX, ty, 2)),
            ("pow", Some(&Fact::WholePower(power))) => Some(self.whole_power(ty, power)),
            ("pow", Some(Fact::UnsignedPower)) => Some(self.unsigned_power(ty)),
            ("smoothstep", Some(Fact::EndsAtZero)) => Some(self.ramp("ramp_to_zero", ty, "-from")),
            ("smoothstep", _) => Some(self.ramp("ramp", ty, "to - from")),
            _ => self.guarded(name, ty, operands.len()),
        };
        match function {
            Some(function) => {
                let arguments = operands.iter().map(|operand| self.widened(operand, ty));
                format!("{function}({})", comma_separated(arguments.collect::<Vec<_>>()))
            }
            None => format!("{name}({})", self.arguments(operands)),
        }
    }

    /// One of the stage's [strides](super::super::strides), which the driver must work out as it is written.
    pub fn stride(&mut self, expr: &Expr, operator: Binary) -> String {
        let (ty, sign) = (&expr.ty, operator.symbol());
        let sum =
            self.define("exact_sum", ty, &["a", "b"], |_| format!("precise {ty} sum = a + b; return sum;"));
        let [left, right] = [0, 1].map(|operand| self.widened(&expr.operands[operand], ty));
        let sum = format!("{sum}({left}, {sign}({right}))");
        if matches!(expr.op, Op::Assign(_)) { format!("({left} = {sum})") } else { sum }
    }

    fn widened(&mut self, operand: &Expr, ty: &Type) -> String {
        if operand.ty == *ty { self.expr(operand) } else { format!("{ty}({})", self.expr(operand)) }
    }

    /// The function that stands for a built-in one about whose arguments nothing is known.
    fn guarded(&mut self, name: &str, ty: &Type, arguments: usize) -> Option<String> {
        let purpose = format!("guarded_{name}");
        let compare =
            |left: &str, operator, right: &str| compare(ty, left, operator, &format!("{ty}({right})"));
        Some(match (name, arguments) {
            ("pow", _) => self.define(&purpose, ty, &["x", "y"], |writer| {
                let parity = "fract(0.5 * y)";
                let (even, odd) =
                    (compare(parity, Binary::Equal, "0.0"), compare(parity, Binary::Equal, "0.5"));
                format!(
                    "{ty} factor = mix(mix({ty}(0.0 / 0.0), {ty}(-1.0), {odd}), {ty}(1.0), {even});\n\
                     return {}(abs(x), y) * mix({ty}(1.0), factor, {});",
                    writer.unsigned_power(ty),
                    compare("x", Binary::Less, "0.0"),
                )
            }),
            ("atan", 2) => self.define(&purpose, ty, &["y", "x"], |_| {
                format!(
                    "return atan(y, mix(x, {ty}(1.0), {}));",
                    compare("abs(x) + abs(y)", Binary::Equal, "0.0")
                )
            }),
            ("asin" | "acos", _) => self.define(&purpose, ty, &["x"], |_| {
                let near = compare("abs(x)", Binary::AtMost, &format!("{WIDEST_COSINE:?}"));
                format!("return {name}(mix(x, clamp(x, -1.0, 1.0), {near}));")
            }),
            // Its exponentials overflow, long after it has reached 1.
            ("tanh", _) => {
                self.define(&purpose, ty, &["x"], |_| "return tanh(clamp(x, -10.0, 10.0));".to_owned())
            }
            ("step", _) => self.define(&purpose, ty, &["edge", "x"], |_| {
                format!("return {ty}({});", compare("edge", Binary::AtMost, "x"))
            }),
            ("clamp", _) => self.define(&purpose, ty, &["x", "low", "high"], |writer| {
                let (min, max) = (writer.instruction(N_MIN, ty, 2), writer.instruction(N_MAX, ty, 2));
                format!("return {min}({max}(x, low), high);")
            }),
            _ => return None,
        })
    }

    /// `smoothstep`. Equal edges make an infinite slope, whose sign is that of the zero that `width` comes to.
    fn ramp(&mut self, purpose: &str, ty: &Type, width: &str) -> String {
        self.define(purpose, ty, &["from", "to", "x"], |writer| {
            // Lavapipe takes a division by a known zero for undefined, but not a reciprocal.
            format!(
                "precise {ty} width = {width};\n{ty} t = {}((x - from) * (1.0 / width));\n\
                 return t * t * (3.0 - 2.0 * t);",
                writer.saturate(ty),
            )
        })
    }

    /// `pow`, with an answer for a base of zero.
    fn unsigned_power(&mut self, ty: &Type) -> String {
        let [base_is_zero, power_is_zero, power_is_negative] =
            [("x", Binary::Equal), ("y", Binary::Equal), ("y", Binary::Less)]
                .map(|(left, operator)| compare(ty, left, operator, &format!("{ty}(0.0)")));
        self.define("unsigned_power", ty, &["x", "y"], |_| {
            format!(
                "{ty} of_zero = mix({ty}({power_is_zero}), {ty}(1.0 / 0.0), {power_is_negative});\n\
                 return mix(pow(x, y), of_zero, {base_is_zero});"
            )
        })
    }

    /// It takes the power as well, for the sake of any side effects in working that out.
    fn whole_power(&mut self, ty: &Type, power: u32) -> String {
        self.define(&format!("power{power}"), ty, &["x", "y"], |_| {
            let odd = if power % 2 == 1 { "x" } else { "1.0" };
            let even = match power / 2 {
                0 => "1.0".to_owned(),
                squares if power <= MULTIPLIED_OUT => {
                    let mut factors = vec!["(square * square)"; squares as usize / 2];
                    factors.extend((squares % 2 == 1).then_some("square"));
                    factors.join(" * ")
                }
                squares => format!("pow(abs(x), {ty}({}.0))", 2 * squares),
            };
            format!("{ty} square = x * x; return {even} * {odd};")
        })
    }

    fn saturate(&mut self, ty: &Type) -> String {
        self.define("saturate", ty, &["x"], |writer| {
            let careful = writer.instruction(N_CLAMP, ty, 3);
            format!(
                "return (switches & CLAMP_DROPS_NAN) != 0u ? clamp(x, 0.0, 1.0) : {careful}(x, {ty}(0.0), {ty}(1.0));"
            )
        })
    }

    /// Defines a function whose parameters and result are all of one type, and returns its name.
    fn define(
        &mut self,
        purpose: &str,
        ty: &Type,
        parameters: &[&str],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.helper(purpose, ty, |writer, name| {
            let parameters = comma_separated(parameters.iter().map(|parameter| format!("{ty} {parameter}")));
            format!("{ty} {name}({parameters}) {{\n{}\n}}", body(writer))
        })
    }

    fn instruction(&mut self, id: u32, ty: &Type, parameters: usize) -> String {
        self.helper(&format!("instruction{id}"), ty, |_, name| {
            format!(
                "#extension GL_EXT_spirv_intrinsics : require\n\
                 spirv_instruction(set = \"GLSL.std.450\", id = {id}) {ty} {name}({});",
                comma_separated(vec![ty.to_string(); parameters])
            )
        })
    }
}

/// Compares component by component.
fn compare(ty: &Type, left: &str, operator: Binary, right: &str) -> String {
    let function = match operator {
        _ if ty.components() == 1 => return format!("({left} {} {right})", operator.symbol()),
        Binary::Less => "lessThan",
        Binary::AtMost => "lessThanEqual",
        _ => "equal",
    };
    format!("{function}({left}, {right})")
}
