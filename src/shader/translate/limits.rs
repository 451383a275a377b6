//! Bounds on a shader's size, far above real shaders, so that no input exhausts memory or a stack.

/// Tokens of one stage, counting all that macros produce on the way.
pub const TOKENS: usize = 1_000_000;
/// Characters in one name or number.
pub const TOKEN_LENGTH: usize = 1024;
/// Brackets, blocks, `else if`s and macro arguments inside each other.
pub const NESTING: u32 = 400;
/// Operators on the longest path through one expression.
pub const EXPRESSION_DEPTH: u32 = 4000;
/// Structs and arrays inside each other.
pub const TYPE_DEPTH: u32 = 16;
/// Elements of one array.
pub const ARRAY_LENGTH: u32 = 32_768;
/// Numbers in one value.
pub const COMPONENTS: u64 = 131_072;
/// Numbers in all of a stage's variables together, uniforms aside.
pub const PRIVATE_COMPONENTS: u64 = 262_144;
/// Members of one struct.
pub const MEMBERS: usize = 1024;
/// Parameters of a function, which SPIR-V limits, and functions of one name.
pub const PARAMETERS: usize = 255;
/// Functions calling each other.
pub const CALL_DEPTH: u32 = 100;
/// Operations in a stage once every call is inlined, as drivers do.
pub const INLINED_SIZE: u64 = 4_000_000;
/// Steps of following constants through variables, after which only constant expressions are folded.
pub const FOLDING_STEPS: usize = 1_000_000;
/// Numbers passed between the stages: 31 `vec4`s, beside the renderer's one.
pub const VARYING_COMPONENTS: u64 = 124;
/// The stack that the translator and shaderc run on. Only the pages that they touch are committed.
pub const STACK_BYTES: usize = 128 << 20;
