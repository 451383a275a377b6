//! Built-in functions, with one answer where GLSL leaves it open. `tree/constant.rs` gives the same answers, and
//! `docs/shaders.md` lists them.

use super::super::fold::Fact;
use super::super::tree::{Binary, Expr, Op, Type, WIDEST_COSINE};
use super::{UnitWriter, comma_separated};
use crate::shader::Dialect;

/// Whole powers up to this are multiplied out, which is exact and no slower.
const MULTIPLIED_OUT: u32 = 8;
/// The instructions of GLSL.std.450 that prefer a number to NaN. GLSL has no names for them.
const N_MIN: u32 = 79;
const N_MAX: u32 = 80;
const N_CLAMP: u32 = 81;

impl UnitWriter<'_> {
    pub fn built_in(&mut self, name: &str, expr: &Expr) -> String {
        let (module, ty, operands) = (self.module, &expr.ty, &expr.operands[..]);
        let function = match (name, self.facts.get(&expr.id())) {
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
        let Some(function) = function else { return format!("{name}({})", self.arguments(operands)) };
        format!("{function}({})", comma_separated(operands.iter().map(|operand| self.widened(operand, ty))))
    }

    /// One of the stage's [strides](super::super::link::Unit::strides), which the driver must work out as it is written.
    pub fn stride(&mut self, expr: &Expr, operator: Binary) -> String {
        let (ty, sign) = (&expr.ty, operator.symbol());
        let sum = self.define("exact_sum", ty, "a, b", &format!("precise {ty} sum = a + b; return sum;"));
        let [left, right] = [0, 1].map(|operand| self.widened(&expr.operands[operand], ty));
        let sum = format!("{sum}({left}, {sign}({right}))");
        if matches!(expr.op, Op::Assign(_)) { format!("({left} = {sum})") } else { sum }
    }

    fn widened(&mut self, operand: &Expr, ty: &Type) -> String {
        if operand.ty == *ty { self.expr(operand) } else { format!("{ty}({})", self.expr(operand)) }
    }

    /// The function that stands for a built-in one about whose arguments nothing is known.
    fn guarded(&mut self, name: &str, ty: &Type, arguments: usize) -> Option<String> {
        let compare = |left: &str, operator, right: &str| compare(ty, left, operator, right);
        let (parameters, body) = match (name, arguments) {
            ("pow", _) => {
                let [even, odd] = ["0.0", "0.5"].map(|rest| compare("fract(0.5 * y)", Binary::Equal, rest));
                let (power, is_negative) = (self.unsigned_power(ty), compare("x", Binary::Less, "0.0"));
                let factor = format!("mix(mix({ty}(0.0 / 0.0), {ty}(-1.0), {odd}), {ty}(1.0), {even})");
                let result = format!("{power}(abs(x), y) * mix({ty}(1.0), factor, {is_negative})");
                ("x, y", format!("{ty} factor = {factor};\nreturn {result};"))
            }
            ("atan", 2) => {
                let at_origin = compare("abs(x) + abs(y)", Binary::Equal, "0.0");
                ("y, x", format!("return atan(y, mix(x, {ty}(1.0), {at_origin}));"))
            }
            ("asin" | "acos", _) => {
                let near = compare("abs(x)", Binary::AtMost, &format!("{WIDEST_COSINE:?}"));
                ("x", format!("return {name}(mix(x, clamp(x, -1.0, 1.0), {near}));"))
            }
            // Its exponentials overflow, long after it has reached 1.
            ("tanh", _) => ("x", "return tanh(clamp(x, -10.0, 10.0));".to_owned()),
            ("step", _) => ("edge, x", format!("return {ty}({});", compare("edge", Binary::AtMost, "x"))),
            ("clamp", _) => {
                let (min, max) = (self.instruction(N_MIN, ty, 2), self.instruction(N_MAX, ty, 2));
                ("x, low, high", format!("return {min}({max}(x, low), high);"))
            }
            _ => return None,
        };
        Some(self.define(&format!("guarded_{name}"), ty, parameters, &body))
    }

    /// `smoothstep`. Equal edges make an infinite slope, whose sign is that of the zero that `width` comes to.
    fn ramp(&mut self, purpose: &str, ty: &Type, width: &str) -> String {
        // Lavapipe takes a division by a known zero for undefined, but not a reciprocal.
        let along = format!("{}((x - from) * (1.0 / width))", self.saturate(ty));
        let body =
            format!("precise {ty} width = {width};\n{ty} t = {along};\nreturn t * t * (3.0 - 2.0 * t);");
        self.define(purpose, ty, "from, to, x", &body)
    }

    /// `pow`, with an answer for a base of zero.
    fn unsigned_power(&mut self, ty: &Type) -> String {
        let [base_is_zero, power_is_zero] = ["x", "y"].map(|left| compare(ty, left, Binary::Equal, "0.0"));
        let power_is_negative = compare(ty, "y", Binary::Less, "0.0");
        let of_zero = format!("mix({ty}({power_is_zero}), {ty}(1.0 / 0.0), {power_is_negative})");
        let body = format!("{ty} of_zero = {of_zero};\nreturn mix(pow(x, y), of_zero, {base_is_zero});");
        self.define("unsigned_power", ty, "x, y", &body)
    }

    /// It takes the power as well, for the sake of any side effects in working that out.
    fn whole_power(&mut self, ty: &Type, power: u32) -> String {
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
        let body = format!("{ty} square = x * x; return {even} * {odd};");
        self.define(&format!("power{power}"), ty, "x, y", &body)
    }

    fn saturate(&mut self, ty: &Type) -> String {
        let careful = format!("{}(x, {ty}(0.0), {ty}(1.0))", self.instruction(N_CLAMP, ty, 3));
        let body =
            format!("return (fixed_switches & CLAMP_DROPS_NAN) != 0u ? clamp(x, 0.0, 1.0) : {careful};");
        self.define("saturate", ty, "x", &body)
    }

    /// Vulkan leaves `%` undefined for negative operands. Browsers give it the sign of the left one.
    pub fn remainder(&mut self, expr: &Expr) -> String {
        let (ty, operands) = (&expr.ty, &expr.operands);
        let name = self.define("remainder", ty, "a, b", "return a - a / b * b;");
        format!("{name}({ty}({}), {ty}({}))", self.expr(&operands[0]), self.expr(&operands[1]))
    }

    /// Defines a function whose parameters and result are all of one type, and returns its name.
    fn define(&mut self, purpose: &str, ty: &Type, parameters: &str, body: &str) -> String {
        let parameters = parameters.replace(", ", &format!(", {ty} "));
        self.helper(purpose, ty, |_, name| format!("{ty} {name}({ty} {parameters}) {{\n{body}\n}}"))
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
        _ if ty.components() == 1 => return format!("({left} {} {ty}({right}))", operator.symbol()),
        Binary::Less => "lessThan",
        Binary::AtMost => "lessThanEqual",
        _ => "equal",
    };
    format!("{function}({left}, {ty}({right}))")
}
