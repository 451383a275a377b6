//! One stage of a shader, with every name resolved and every expression typed.
//!
//! `constant` works out the values of its expressions, and `live` which of it matters.

mod builtins;
mod constant;
mod live;
mod types;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

pub use self::builtins::{Overload, is_derivative, overloads};
pub use self::constant::WIDEST_COSINE;
use self::live::Summary;
pub use self::types::{Struct, Type, is_integer, is_matrix_product, widens};
use super::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub usize);

/// An expression's address, by which later phases note what they find. The tree no longer moves by then.
pub type ExprId = *const Expr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    Vertex,
    Fragment,
}

#[derive(Debug, Default)]
pub struct Module {
    /// In the order of declaration, locals included.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub structs: Vec<Rc<Struct>>,
    pub blocks: Vec<Block>,
    /// The last token.
    pub end: Span,
}

/// A storage buffer's declaration.
#[derive(Debug)]
pub struct Block {
    pub name: Rc<str>,
    pub span: Span,
    /// Each is a variable of its own. Only the last may be a runtime array.
    pub members: Vec<VariableId>,
    /// Otherwise it is `std430`.
    pub std140: bool,
}

impl Module {
    pub fn variables(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables.iter().enumerate().map(|(index, variable)| (VariableId(index), variable))
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables().filter(move |(_, variable)| variable.role == role)
    }

    /// The preamble's global of this name.
    pub fn built_in(&self, name: &str) -> Option<VariableId> {
        self.variables().find(|(_, variable)| variable.is_built_in(name)).map(|(id, _)| id)
    }

    /// Whether `expr` is the preamble's global of this name.
    pub fn is_built_in(&self, expr: &Expr, name: &str) -> bool {
        matches!(expr.op, Op::Variable(id) if self[id].is_built_in(name))
    }

    /// The operands that `expr` itself assigns to.
    pub fn targets<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = &'a Expr> {
        let assigns = move |position: &usize| match expr.op {
            Op::Assign(_) | Op::Step { .. } => *position == 0,
            Op::Call(function) => self[self[function].parameters[*position]].role != Role::In,
            Op::BuiltIn(name) => *position == 1 && matches!(name, "modf" | "frexp"),
            _ => false,
        };
        (0..expr.operands.len()).filter(assigns).map(|position| &expr.operands[position])
    }
}

impl Index<VariableId> for Module {
    type Output = Variable;
    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }
}

impl IndexMut<VariableId> for Module {
    fn index_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.variables[id.0]
    }
}

impl Index<FunctionId> for Module {
    type Output = Function;
    fn index(&self, id: FunctionId) -> &Function {
        &self.functions[id.0]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Local,
    In,
    Out,
    InOut,
    Global,
    Uniform,
    /// A member of a [`Block`].
    Buffer,
    Attribute,
    Varying,
    /// A fragment stage's `out` variable.
    Output,
}

impl Role {
    pub fn is_global(self) -> bool {
        !matches!(self, Self::Local | Self::In | Self::Out | Self::InOut)
    }

    /// Whether its value is in memory that the caller fills, and so is neither known nor changed by the shader.
    pub fn is_in_memory(self) -> bool {
        matches!(self, Self::Uniform | Self::Buffer)
    }
}

#[derive(Debug, Default)]
pub struct Variable {
    pub name: Rc<str>,
    pub ty: Type,
    pub role: Role,
    pub span: Span,
    /// Whether the preamble declares it.
    pub built_in: bool,
    pub read_only: bool,
    /// Whether it is `const` with a constant initialiser. Other `const`s are merely read-only.
    pub constant: bool,
    /// The numbers of a constant or of a uniform's initialiser, where they can be worked out.
    pub value: Option<Rc<[f64]>>,
    /// Globals only.
    pub initialiser: Option<Expr>,
    pub location: Option<u32>,
    /// A varying that is not interpolated.
    pub flat: bool,
    /// How many places in the source assign to it, its initialiser aside.
    pub writes: u32,
    /// Whether it can affect the stage's results. [`Module::mark_live`] sets it.
    pub live: bool,
}

impl Variable {
    /// Its name, if it is one of the preamble's globals.
    pub fn built_in_name(&self) -> Option<&str> {
        (self.built_in && self.role.is_global()).then_some(&self.name)
    }

    pub fn is_built_in(&self, name: &str) -> bool {
        self.built_in_name() == Some(name)
    }
}

#[derive(Debug, Default)]
pub struct Function {
    pub name: Rc<str>,
    pub result: Type,
    pub parameters: Vec<VariableId>,
    pub body: Option<Vec<Statement>>,
    pub span: Span,
    pub built_in: bool,
    /// Whether code that matters calls it. [`Module::mark_live`] sets this and the summary.
    pub live: bool,
    pub summary: Rc<Summary>,
}

#[derive(Debug)]
pub enum Statement {
    Declare(VariableId, Option<Expr>),
    Evaluate(Expr),
    Block(Vec<Statement>),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Loop {
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Vec<Statement>,
    },
    DoWhile(Vec<Statement>, Expr),
    Switch(Expr, Vec<Statement>),
    /// `None` is `default`.
    Case(Option<Expr>),
    Return(Option<Expr>),
    Break,
    Continue,
    Discard,
}

impl Statement {
    /// Its own expressions, without those of the statements inside it.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let (first, second) = match self {
            Self::Declare(_, expr) | Self::Case(expr) | Self::Return(expr) => (expr.as_ref(), None),
            Self::Evaluate(expr) | Self::If(expr, ..) => (Some(expr), None),
            Self::DoWhile(_, expr) | Self::Switch(expr, _) => (Some(expr), None),
            Self::Loop { condition, step, .. } => (condition.as_ref(), step.as_ref()),
            Self::Block(_) | Self::Break | Self::Continue | Self::Discard => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Statement> {
        let (first, second): (&[_], &[_]) = match self {
            Self::If(_, then, otherwise) => (then, otherwise),
            Self::Block(body) | Self::Switch(_, body) => (body, &[]),
            Self::Loop { body, .. } | Self::DoWhile(body, _) => (body, &[]),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }

    /// Itself and every statement inside it.
    pub fn walk(&self) -> impl Iterator<Item = &Statement> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|statement| stack.extend(statement.children().rev())))
    }
}

impl Function {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.body.iter().flatten().flat_map(Statement::walk)
    }

    /// Every expression in it, operands included.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.statements().flat_map(Statement::expressions).flat_map(Expr::walk)
    }
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub op: Op,
    pub operands: Vec<Expr>,
    pub ty: Type,
    pub span: Span,
    /// Whether it is a constant expression to shaderc.
    pub constant: bool,
    pub depth: u32,
}

impl Expr {
    pub fn new(op: Op, operands: Vec<Expr>, ty: Type, span: Span) -> Self {
        let folds = match op {
            Op::BuiltIn(name) => builtins::folds(name, &ty),
            Op::Variable(_) | Op::Assign(_) | Op::Step { .. } => false,
            Op::Call(_) | Op::Texture(_) | Op::Sequence => false,
            _ => true,
        };
        let constant = folds && operands.iter().all(|operand| operand.constant);
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        Self { op, operands, ty, span, constant, depth }
    }

    pub fn id(&self) -> ExprId {
        self
    }

    pub fn literal(value: f64, ty: Type, span: Span) -> Self {
        Self::new(Op::Literal(value), Vec::new(), ty, span)
    }

    /// Itself and all that is inside it.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut stack = vec![self];
        std::iter::from_fn(move || stack.pop().inspect(|expr| stack.extend(expr.operands.iter().rev())))
    }

    /// The variable that it is, or is a part of.
    pub fn root(&self) -> Option<VariableId> {
        match self.op {
            Op::Variable(id) => Some(id),
            Op::Field(_) | Op::Swizzle(_) | Op::Index => self.operands[0].root(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// An `f64` holds every value of every scalar type exactly.
    Literal(f64),
    Variable(VariableId),
    /// `-`, `!` or `~`.
    Unary(char),
    /// `++` or `--`.
    Step {
        up: bool,
        prefix: bool,
    },
    Binary(Binary),
    Assign(Option<Binary>),
    Select,
    Sequence,
    Call(FunctionId),
    BuiltIn(&'static str),
    /// The first operand is the sampler.
    Texture(TextureOp),
    Construct,
    Field(usize),
    Swizzle(Vec<u8>),
    Index,
    /// Of a runtime array. Any other length is a literal.
    Length,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureOp {
    /// Takes coordinates, then the level or gradients, then the offset, then the bias.
    Sample {
        projected: bool,
        level: Level,
        offset: bool,
    },
    Fetch {
        offset: bool,
    },
    /// Takes coordinates, then any offset or four offsets, then any component.
    Gather {
        offsets: u8,
    },
    Size,
    /// A channel's `iChannelResolution`.
    Resolution,
}

impl TextureOp {
    /// Whether it works out a mipmap level from the neighbouring pixels.
    pub fn chooses_level(self) -> bool {
        matches!(self, Self::Sample { level: Level::Implicit | Level::Biased, .. })
    }
}

/// How a read chooses among mipmaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Implicit,
    Biased,
    Explicit,
    Gradients,
}

/// Declares [`Binary`] from each operator's symbol and precedence.
macro_rules! binary_operators {
    ($($name:ident $symbol:literal $precedence:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Binary { $($name),+ }
        const BINARY: &[(Binary, &str, u8)] = &[$((Binary::$name, $symbol, $precedence)),+];
    };
}

binary_operators! {
    Or "||" 1,
    Xor "^^" 2,
    And "&&" 3,
    BitOr "|" 4,
    BitXor "^" 5,
    BitAnd "&" 6,
    Equal "==" 7, NotEqual "!=" 7,
    Less "<" 8, Greater ">" 8, AtMost "<=" 8, AtLeast ">=" 8,
    ShiftLeft "<<" 9, ShiftRight ">>" 9,
    Add "+" 10, Subtract "-" 10,
    Multiply "*" 11, Divide "/" 11, Remainder "%" 11,
}

impl Binary {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        BINARY.iter().find(|row| row.1 == symbol).map(|row| row.0)
    }

    pub fn symbol(self) -> &'static str {
        BINARY[self as usize].1
    }

    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        BINARY[self as usize].2
    }

    /// `None` where the result is undefined.
    pub fn on_integers(self, left: i64, right: i64) -> Option<i64> {
        Some(match self {
            Self::Or => (left != 0 || right != 0).into(),
            Self::Xor => ((left != 0) != (right != 0)).into(),
            Self::And => (left != 0 && right != 0).into(),
            Self::BitOr => left | right,
            Self::BitXor => left ^ right,
            Self::BitAnd => left & right,
            Self::Equal => (left == right).into(),
            Self::NotEqual => (left != right).into(),
            Self::Less => (left < right).into(),
            Self::Greater => (left > right).into(),
            Self::AtMost => (left <= right).into(),
            Self::AtLeast => (left >= right).into(),
            Self::ShiftLeft => left.checked_shl(right.try_into().ok()?)?,
            Self::ShiftRight => left.checked_shr(right.try_into().ok()?)?,
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right)?,
            Self::Remainder => left.checked_rem(right)?,
        })
    }
}
