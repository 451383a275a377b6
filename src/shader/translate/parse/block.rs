//! Storage buffers. Each member of a block is a variable of its own, so an instance name only leads to those.

use super::super::preprocess::Token;
use super::super::tree::{Block, Expr, Role, Type, VariableId};
use super::super::{Result, Span, refuse};
use super::declaration::Qualifiers;
use super::{Meaning, Parser};

impl Qualifiers<'_> {
    pub(super) fn check_buffer_layout(&self) -> Result<()> {
        let Some(Token { text, span, .. }) = self.other_layout else { return Ok(()) };
        refuse!(span, "`{text}` is not supported: a storage buffer is plain `std430` or `std140`")
    }
}

impl Parser<'_> {
    /// Parses what follows the qualifiers of a `buffer`.
    pub(super) fn buffer_block(&mut self, qualifiers: &Qualifiers) -> Result<()> {
        qualifiers.check_buffer_layout()?;
        let Token { text: name, span, .. } = self.name()?;
        if self.module.blocks.iter().any(|block| block.name == *name) {
            refuse!(span, "there is already a storage buffer `{name}`");
        }
        let fields = self.fields(true)?;
        let instance = self.at_name().then(|| self.advance());
        if self.peek().is("[") {
            refuse!(self.peek().span, "there are no arrays of storage buffers; declare them one by one");
        }
        let (mut members, count) = (Vec::new(), fields.len());
        for (member, ty) in fields {
            if ty.is_runtime_array() && members.len() + 1 < count {
                refuse!(member.span, "only the last member can be an array without a size");
            }
            if has_sampler(&ty) {
                refuse!(member.span, "a storage buffer cannot hold a sampler");
            }
            let id = self.add_variable(member.text.clone(), member.span, ty, Role::Buffer)?;
            if instance.is_none() {
                self.bind(member, Meaning::Variable(id))?;
            }
            members.push(id);
        }
        if let Some(instance) = instance {
            self.bind(instance, Meaning::Block(self.module.blocks.len()))?;
        }
        self.module.blocks.push(Block {
            name: name.clone(),
            span: *span,
            members,
            std140: qualifiers.std140,
        });
        self.expect(";")
    }

    /// Parses the `.member` after a block's instance name.
    pub(super) fn block_member(&mut self, block: usize) -> Result<Expr> {
        self.expect(".")?;
        let Token { text, span, .. } = self.name()?;
        let Block { name, members, .. } = &self.module.blocks[block];
        match members.iter().find(|&&id| self.module[id].name == *text) {
            Some(&id) => self.named_variable(id, *span),
            None => refuse!(span, "`{name}` has no `.{text}`"),
        }
    }

    /// The variable whose name has just been read. No other expression is ever a runtime array, so the emitter can
    /// clamp an index to one by naming it again.
    pub(super) fn named_variable(&self, id: VariableId, span: Span) -> Result<Expr> {
        let variable = &self.module[id];
        if variable.ty.is_runtime_array() && !self.peek().is("[") && !self.peek().is(".") {
            refuse!(
                span,
                "`{}` has no fixed size, so it can only be indexed or asked its `.length()`",
                variable.name
            );
        }
        Ok(self.variable_expr(id, span))
    }
}

fn has_sampler(ty: &Type) -> bool {
    match ty.innermost() {
        Type::Struct(definition) => definition.fields.iter().any(|(_, ty)| has_sampler(ty)),
        other => other.numeric().is_none(),
    }
}
