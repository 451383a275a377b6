//! GLSL's types.

use std::fmt;
use std::rc::Rc;

use crate::shader::{Scalar, TextureKind, UniformType};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Void,
    Numeric(UniformType),
    Sampler(TextureKind),
    Struct(Rc<Struct>),
    /// A length of 0 is one that an initialiser has yet to give, or that of a storage buffer's runtime array.
    Array(Rc<Type>, u32),
}

#[derive(Debug)]
pub struct Struct {
    /// Its place among its module's structs.
    pub number: usize,
    pub name: Rc<str>,
    pub fields: Vec<(Rc<str>, Type)>,
    components: u64,
    depth: u32,
}

impl Struct {
    pub fn new(number: usize, name: Rc<str>, fields: Vec<(Rc<str>, Type)>) -> Self {
        let components = fields.iter().map(|(_, ty)| ty.components()).sum();
        let depth = 1 + fields.iter().map(|(_, ty)| ty.depth()).max().unwrap_or(0);
        Self { number, name, fields, components, depth }
    }

    /// How many of its numbers come before a field.
    pub fn start_of(&self, field: usize) -> usize {
        self.fields[..field].iter().map(|(_, ty)| ty.components() as usize).sum()
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Type {
    pub const FLOAT: Self = Self::vector(Scalar::Float, 1);
    pub const INT: Self = Self::vector(Scalar::Int, 1);
    pub const BOOL: Self = Self::vector(Scalar::Bool, 1);
    pub const VEC4: Self = Self::vector(Scalar::Float, 4);

    /// A vector of one component is a scalar.
    pub const fn vector(scalar: Scalar, rows: u8) -> Self {
        Self::Numeric(UniformType { scalar, rows, columns: 1 })
    }

    pub const fn matrix(columns: u8, rows: u8) -> Self {
        Self::Numeric(UniformType { scalar: Scalar::Float, rows, columns })
    }

    /// The built-in type of this name.
    pub fn named(name: &str) -> Option<Self> {
        let size = |digit: u8| (b'2'..=b'4').contains(&digit).then(|| digit - b'0');
        Some(match name.as_bytes() {
            b"void" => Self::Void,
            b"float" => Self::FLOAT,
            b"int" => Self::INT,
            b"uint" => Self::vector(Scalar::Uint, 1),
            b"bool" => Self::BOOL,
            b"sampler2D" => Self::Sampler(TextureKind::Flat),
            b"samplerCube" => Self::Sampler(TextureKind::Cube),
            b"sampler2DArray" => Self::Sampler(TextureKind::Array),
            b"sampler3D" => Self::Sampler(TextureKind::Volume),
            &[b'v', b'e', b'c', rows] => Self::vector(Scalar::Float, size(rows)?),
            &[b'i', b'v', b'e', b'c', rows] => Self::vector(Scalar::Int, size(rows)?),
            &[b'u', b'v', b'e', b'c', rows] => Self::vector(Scalar::Uint, size(rows)?),
            &[b'b', b'v', b'e', b'c', rows] => Self::vector(Scalar::Bool, size(rows)?),
            &[b'm', b'a', b't', both] => Self::matrix(size(both)?, size(both)?),
            &[b'm', b'a', b't', columns, b'x', rows] => Self::matrix(size(columns)?, size(rows)?),
            _ => return None,
        })
    }

    pub fn numeric(&self) -> Option<UniformType> {
        if let Self::Numeric(numeric) = self { Some(*numeric) } else { None }
    }

    /// Its shape, if it is a scalar or a vector.
    pub fn as_vector(&self) -> Option<UniformType> {
        self.numeric().filter(|numeric| numeric.columns == 1)
    }

    /// The kind of number in a scalar, vector or matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        self.numeric().map(|numeric| numeric.scalar)
    }

    pub fn is_float(&self) -> bool {
        self.scalar() == Some(Scalar::Float)
    }

    pub fn is_runtime_array(&self) -> bool {
        matches!(self, Self::Array(_, 0))
    }

    pub fn is_whole_number(&self) -> bool {
        self.numeric().is_some_and(|numeric| numeric.components() == 1 && is_integer(numeric.scalar))
    }

    /// What indexing it gives, and how many of those there are.
    pub fn element(&self) -> Option<(Type, u32)> {
        if let Self::Array(element, length) = self {
            return Some(((**element).clone(), *length));
        }
        let UniformType { scalar, rows, columns } = self.numeric().filter(|numeric| numeric.rows > 1)?;
        let (rows, count) = if columns == 1 { (1, rows) } else { (rows, columns) };
        Some((Self::vector(scalar, rows), count.into()))
    }

    /// The type of each of its members, elements, columns or components.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Self::Struct(definition) => definition.fields.iter().map(|(_, ty)| ty.clone()).collect(),
            _ => self.element().map_or(Vec::new(), |(element, count)| vec![element; count as usize]),
        }
    }

    /// The type inside any arrays.
    pub fn innermost(&self) -> &Type {
        if let Self::Array(element, _) = self { element.innermost() } else { self }
    }

    /// How many numbers and samplers it holds.
    pub fn components(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Numeric(numeric) => numeric.components() as u64,
            Self::Sampler(_) => 1,
            Self::Struct(definition) => definition.components,
            Self::Array(element, length) => element.components().saturating_mul((*length).into()),
        }
    }

    pub fn depth(&self) -> u32 {
        match self {
            Self::Struct(definition) => definition.depth,
            Self::Array(element, _) => element.depth() + 1,
            _ => 0,
        }
    }

    /// Whether a value of this type may stand where `target` is wanted, as on desktop OpenGL.
    pub fn converts_to(&self, target: &Type) -> bool {
        let Some((from, to)) = self.numeric().zip(target.numeric()) else { return self == target };
        (from.rows, from.columns) == (to.rows, to.columns) && widens(from.scalar, to.scalar)
    }

    /// Writes the type with `innermost` in place of the name inside any arrays.
    pub fn spelt_with(&self, innermost: impl fmt::Display) -> String {
        let (mut text, mut ty) = (innermost.to_string(), self);
        while let Self::Array(element, length) = ty {
            text += &if *length == 0 { "[]".to_owned() } else { format!("[{length}]") };
            ty = element;
        }
        text
    }
}

pub fn is_integer(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Int | Scalar::Uint)
}

/// Whether `*` between these is that of linear algebra, and not component by component.
pub fn is_matrix_product(left: UniformType, right: UniformType) -> bool {
    left.rows > 1 && right.rows > 1 && left.columns * right.columns > 1
}

pub fn widens(from: Scalar, to: Scalar) -> bool {
    from == to || (from, to) == (Scalar::Int, Scalar::Uint) || is_integer(from) && to == Scalar::Float
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Numeric(numeric) => numeric.fmt(f),
            Self::Sampler(TextureKind::Flat) => f.write_str("sampler2D"),
            Self::Sampler(TextureKind::Cube) => f.write_str("samplerCube"),
            Self::Sampler(TextureKind::Volume) => f.write_str("sampler3D"),
            Self::Sampler(TextureKind::Array) => f.write_str("sampler2DArray"),
            Self::Struct(definition) => f.write_str(&definition.name),
            Self::Array(..) => f.write_str(&self.spelt_with(self.innermost())),
        }
    }
}
