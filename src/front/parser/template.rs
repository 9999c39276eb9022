//! Types with parameters in angle brackets.

use super::Parser;
use crate::diagnostic::Result;
use crate::front::token::TokenKind;
use crate::tree::{BinaryOp, Keyword, NodeId, Template, Type};

/// The template that `keyword` starts.
pub(super) fn template_of(keyword: Keyword) -> Option<Template> {
    match keyword {
        Keyword::Coopmat => Some(Template::CooperativeMatrix),
        Keyword::Vector => Some(Template::Vector),
        Keyword::TensorLayoutNV => Some(Template::TensorLayout),
        Keyword::TensorViewNV => Some(Template::TensorView),
        _ => None,
    }
}

impl Parser<'_> {
    /// `coopmat<...>` or its like, from its keyword on.
    pub(super) fn template_type(&mut self, template: Template) -> Result<Type> {
        let start = self.token.span;
        self.advance();
        self.expect(TokenKind::Operator(BinaryOp::Less))?;
        let mut component = Type::BOOL;
        if template.has_components() {
            component = self.nested(Self::type_specifier)?.ty;
            self.expect(TokenKind::Comma)?;
        }
        let mut arguments = Vec::new();
        while arguments.is_empty() || self.accept(TokenKind::Comma) {
            arguments.push(self.outermost(|this| this.nested(Self::template_argument))?);
        }
        self.expect(TokenKind::Operator(BinaryOp::Greater))?;
        self.checker.template_type(template, component, &arguments, self.since(start))
    }

    /// An expression that stops before a `>`.
    fn template_argument(&mut self) -> Result<NodeId> {
        let first = self.unary()?;
        self.operator_chain(first, BinaryOp::Add.precedence())
    }
}
