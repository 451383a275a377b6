//! The signatures of GLSL's built-in functions.

use super::{Level, Op, TextureOp, Type};
use crate::shader::{Scalar, TextureKind};

/// Names, then signatures with the result first.
///
/// `F`, `I`, `U` and `B` are a float, int, uint or bool scalar or vector, all of one size within a
/// signature, and `M` is the square matrix of that size. Lower case is the scalar.
type Family = (&'static str, &'static str);

/// Those that shaderc folds when their arguments are constant.
const FOLDED: &[Family] = &[
    ("radians degrees sin cos tan asin acos exp log exp2 log2 sqrt inversesqrt normalize", "F F"),
    ("floor ceil fract trunc round roundEven", "F F"),
    ("atan", "F F, F F F"),
    ("pow reflect", "F F F"),
    ("abs sign", "F F, I I"),
    ("mod", "F F F, F F f"),
    ("min max", "F F F, F F f, I I I, I I i, U U U, U U u"),
    ("clamp", "F F F F, F F f f, I I I I, I I i i, U U U U, U U u u"),
    ("mix", "F F F F, F F F f, F F F B, I I I B, U U U B, B B B B"),
    ("step", "F F F, F f F"),
    ("smoothstep", "F F F F, F f f F"),
    ("length", "f F"),
    ("distance dot", "f F F"),
    ("cross", "vec3 vec3 vec3"),
    ("faceforward", "F F F F"),
    ("refract", "F F F f"),
    ("lessThan lessThanEqual greaterThan greaterThanEqual", "B F F, B I I, B U U"),
    ("equal notEqual", "B F F, B I I, B U U, B B B"),
    ("any all", "b B"),
    ("not", "B B"),
];

const UNFOLDED: &[Family] = &[
    ("sinh cosh tanh asinh acosh atanh", "F F"),
    (DERIVATIVES, "F F"),
    ("modf", "F F F"),
    ("frexp ldexp", "F F I"),
    ("fma", "F F F F"),
    ("isnan isinf", "B F"),
    ("floatBitsToInt", "I F"),
    ("floatBitsToUint", "U F"),
    ("intBitsToFloat", "F I"),
    ("uintBitsToFloat", "F U"),
    ("packSnorm2x16 packUnorm2x16 packHalf2x16", "u vec2"),
    ("unpackSnorm2x16 unpackUnorm2x16 unpackHalf2x16", "vec2 u"),
    ("packSnorm4x8 packUnorm4x8", "u vec4"),
    ("unpackSnorm4x8 unpackUnorm4x8", "vec4 u"),
    ("bitCount findLSB findMSB", "I I, I U"),
    ("bitfieldReverse", "I I, U U"),
    ("bitfieldExtract", "I I i i, U U i i"),
    ("bitfieldInsert", "I I I i i, U U U i i"),
    ("determinant", "f M"),
    ("inverse", "M M"),
    ("transpose", "M M, mat2x3 mat3x2, mat3x2 mat2x3, mat2x4 mat4x2, mat4x2 mat2x4"),
    ("transpose", "mat3x4 mat4x3, mat4x3 mat3x4"),
    ("outerProduct", "M F F, mat2x3 vec3 vec2, mat3x2 vec2 vec3, mat2x4 vec4 vec2, mat4x2 vec2 vec4"),
    ("outerProduct", "mat3x4 vec4 vec3, mat4x3 vec3 vec4"),
    ("matrixCompMult", "M M M, mat2x3 mat2x3 mat2x3, mat3x2 mat3x2 mat3x2, mat2x4 mat2x4 mat2x4"),
    ("matrixCompMult", "mat4x2 mat4x2 mat4x2, mat3x4 mat3x4 mat3x4, mat4x3 mat4x3 mat4x3"),
];

const DERIVATIVES: &str = "dFdx dFdy fwidth dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse";

/// Whether shaderc works out a call with this result when its arguments are constant.
pub fn folds(name: &str, result: &Type) -> bool {
    let is_listed = FOLDED.iter().any(|(names, _)| names.split(' ').any(|listed| listed == name));
    is_listed && (name != "mix" || result.is_float())
}

pub fn is_derivative(name: &str) -> bool {
    DERIVATIVES.split(' ').any(|listed| listed == name)
}

/// One way to call a function.
#[derive(Clone)]
pub struct Overload {
    pub op: Op,
    pub result: Type,
    pub parameters: Vec<Type>,
}

/// Every built-in function of this name.
pub fn overloads(name: &str) -> Vec<Overload> {
    let mut found = Vec::new();
    for (names, signatures) in FOLDED.iter().chain(UNFOLDED) {
        let Some(name) = names.split(' ').find(|listed| *listed == name) else { continue };
        for signature in signatures.split(", ") {
            for size in if signature.contains('M') { 2..=4 } else { 1..=4 } {
                let mut types = signature.split(' ').filter_map(|code| generic_type(code, size));
                let result = types.next().unwrap_or_default();
                found.push(Overload { op: Op::BuiltIn(name), result, parameters: types.collect() });
            }
        }
    }
    for kind in TextureKind::ALL {
        found.extend(texture_overloads(name, kind).into_iter().flatten());
    }
    found
}

fn generic_type(code: &str, size: u8) -> Option<Type> {
    let scalar = match code {
        "F" | "f" => Scalar::Float,
        "I" | "i" => Scalar::Int,
        "U" | "u" => Scalar::Uint,
        "B" | "b" => Scalar::Bool,
        "M" => return Some(Type::matrix(size, size)),
        name => return Type::named(name),
    };
    Some(Type::vector(scalar, if code.starts_with(char::is_uppercase) { size } else { 1 }))
}

fn texture_overloads(name: &str, kind: TextureKind) -> Option<Vec<Overload>> {
    let (dimensions, old_infix) = match kind {
        TextureKind::Flat => (2, "2D"),
        TextureKind::Cube => (3, "Cube"),
        TextureKind::Volume => (3, "3D"),
        TextureKind::Array => (3, "2DArray"),
    };
    let (cube, array) = (kind == TextureKind::Cube, kind == TextureKind::Array);
    // A layer has no gradient, and takes no offset.
    let axes = if array { 2 } else { dimensions };
    let step = Type::vector(Scalar::Int, axes);
    let floats = |rows| Type::vector(Scalar::Float, rows);
    let texels = Type::vector(Scalar::Int, if cube { 2 } else { dimensions });
    let overload = |op, result, rest: &[Type]| Overload {
        op: Op::Texture(op),
        result,
        parameters: [&[Type::Sampler(kind)], rest].concat(),
    };
    let fetch = |offset, rest: &[Type]| Some(vec![overload(TextureOp::Fetch { offset }, Type::VEC4, rest)]);
    let gather = |offsets, given: Option<Type>| {
        let rest: Vec<_> = [floats(dimensions)].into_iter().chain(given).chain([Type::INT]).collect();
        let forms = [&rest[..rest.len() - 1], &rest];
        Some(forms.map(|rest| overload(TextureOp::Gather { offsets }, Type::VEC4, rest)).into())
    };
    let mut rest = match name {
        "textureGather" if kind != TextureKind::Volume => return gather(0, None),
        "textureGatherOffset" if axes == 2 => return gather(1, Some(step)),
        "textureGatherOffsets" if axes == 2 => return gather(4, Some(Type::Array(step.into(), 4))),
        "textureSize" => return Some(vec![overload(TextureOp::Size, texels, &[Type::INT])]),
        "_channelResolution" => return Some(vec![overload(TextureOp::Resolution, floats(3), &[])]),
        "texelFetch" if !cube => return fetch(false, &[texels, Type::INT]),
        "texelFetchOffset" if !cube => return fetch(true, &[texels, Type::INT, step]),
        _ => name.strip_prefix("texture")?,
    };
    let mut has = |part: &str| rest.strip_prefix(part).map(|after| rest = after).is_some();
    let [_, projected, explicit, gradients, offset, ..] =
        [old_infix, "Proj", "Lod", "Grad", "Offset", "EXT", "ARB"].map(&mut has);
    if !rest.is_empty() || cube && (projected || offset) || array && projected {
        return None;
    }
    let levels: &[Level] = match (explicit, gradients) {
        (false, false) => &[Level::Implicit, Level::Biased],
        (true, false) => &[Level::Explicit],
        (false, true) => &[Level::Gradients],
        (true, true) => return None,
    };
    let mut found = Vec::new();
    for coordinates in if projected { dimensions + 1..=4 } else { dimensions..=dimensions } {
        for &level in levels {
            let mut parameters = vec![floats(coordinates)];
            parameters.extend(explicit.then_some(Type::FLOAT));
            parameters.extend(std::iter::repeat_n(floats(axes), if gradients { 2 } else { 0 }));
            parameters.extend(offset.then(|| step.clone()));
            parameters.extend((level == Level::Biased).then_some(Type::FLOAT));
            found.push(overload(TextureOp::Sample { projected, level, offset }, Type::VEC4, &parameters));
        }
    }
    Some(found)
}
