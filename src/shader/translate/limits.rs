//! Bounds on a shader's size, far above real shaders, so that no input exhausts memory or a stack.

use super::{Result, Span};

/// The most that there may be of something, and the message for more, in which `{}` stands for that number.
pub struct Limit {
    pub most: usize,
    message: &'static str,
}

impl Limit {
    pub const fn new(most: usize, message: &'static str) -> Self {
        Self { most, message }
    }

    pub fn check(&self, count: impl TryInto<usize>, span: Span) -> Result<()> {
        let is_within = count.try_into().is_ok_and(|count| count <= self.most);
        if is_within { Ok(()) } else { Err(span.problem(self.message.replace("{}", &self.most.to_string()))) }
    }
}

pub const TOKENS: Limit = Limit::new(1_000_000, "a shader may have {} tokens at most");
pub const TOKEN_LENGTH: Limit = Limit::new(1024, "a name or number may have {} characters at most");
/// It counts all that macros produce on the way.
pub const MACRO_TOKENS: Limit = Limit::new(TOKENS.most, "macros may expand to {} tokens at most");
/// Brackets, blocks and `else if`s inside each other.
pub const NESTING: Limit = Limit::new(400, "code may nest {} deep at most");
pub const MACRO_NESTING: Limit = Limit::new(NESTING.most, "macro calls may nest {} deep at most");
pub const CONDITION_NESTING: Limit = Limit::new(NESTING.most, "a condition may nest {} deep at most");
pub const EXPRESSION_DEPTH: Limit =
    Limit::new(4000, "an expression may be {} operators deep at most; split it");
pub const TYPE_DEPTH: Limit = Limit::new(16, "structs and arrays may nest {} deep at most");
/// Elements of one array.
pub const ARRAY_LENGTH: u32 = 32_768;
pub const COMPONENTS: Limit = Limit::new(131_072, "one value may hold {} numbers at most");
/// Uniforms do not count.
pub const PRIVATE_COMPONENTS: Limit = Limit::new(262_144, "a stage's variables may hold {} numbers at most");
pub const MEMBERS: Limit = Limit::new(1024, "a struct may have {} members at most");
/// This is SPIR-V's own limit.
pub const PARAMETERS: Limit = Limit::new(255, "a function may have {} parameters at most");
pub const MACRO_PARAMETERS: Limit = Limit::new(255, "a macro may have {} parameters at most");
pub const OVERLOADS: Limit = Limit::new(255, "a function may have {} overloads at most");
pub const CALL_DEPTH: Limit = Limit::new(100, "calls may nest {} deep at most");
/// Drivers inline every call.
pub const INLINED: Limit =
    Limit::new(4_000_000, "with its calls inlined, this has over {} operations; use loops");
/// Steps of following constants through variables, after which only constant expressions are folded.
pub const FOLDING_STEPS: usize = 1_000_000;
/// That is 31 `vec4`s, beside the renderer's one.
pub const VARYING_COMPONENTS: Limit = Limit::new(124, "varyings may hold {} numbers at most");
/// The stack that the translator and shaderc run on. Only the pages that they touch are committed.
pub const STACK_BYTES: usize = 128 << 20;
