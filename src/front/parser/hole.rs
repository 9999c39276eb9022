//! The syntax that only a snippet has: its top level, and `$name`.

use super::Parser;
use crate::diagnostic::Result;
use crate::front::check::Identifier;
use crate::front::snippet::{Hole, NamedHole, SnippetKind};
use crate::front::token::TokenKind;
use crate::tree::{NodeId, Precision, Subtree, Type, deep_copy, deep_copy_all, has_side_effects};

impl Parser<'_> {
    /// Reads a whole snippet. An expression or statements are left on the checker's stack.
    pub fn snippet(&mut self, kind: SnippetKind, holes: Vec<NamedHole>) {
        self.holes = holes;
        self.advance();
        match kind {
            SnippetKind::Expression => match self.full_expression() {
                Ok(expression) => self.checker.push(expression),
                Err(error) => self.checker.report(error),
            },
            SnippetKind::Statements => self.scoped(Self::statements),
            SnippetKind::Globals => self.globals(),
        }
        if !self.at(TokenKind::End) {
            self.checker.report(self.expected("the end of the snippet"));
        }
    }

    /// The index of the hole that the current token names.
    fn find_hole(&self) -> Option<usize> {
        self.holes.iter().position(|hole| hole.name == self.token.name())
    }

    /// The type in the hole that the current token names, if it holds one.
    pub(super) fn type_in_hole(&self) -> Option<(Type, Precision)> {
        match self.holes[self.find_hole()?].hole {
            Hole::Type(ty, precision) => Some((ty, precision)),
            _ => None,
        }
    }

    /// Pushes what the hole holds, if that is statements.
    pub(super) fn accept_hole_statements(&mut self) -> bool {
        let Some(index) = self.find_hole() else { return false };
        let shader = &mut *self.checker.shader;
        let NamedHole { hole, is_used, .. } = &mut self.holes[index];
        let mut nodes: Vec<NodeId> = match hole {
            Hole::Statements(all) => all.iter().map(Subtree::id).collect(),
            Hole::Subtree(one) if !shader.op(one.id()).is_expression() => vec![one.id()],
            _ => return false,
        };
        if *is_used {
            nodes = deep_copy_all(shader, &nodes).iter().map(Subtree::id).collect();
        }
        *is_used = true;
        for node in nodes {
            self.checker.push(node);
        }
        self.advance();
        self.accept(TokenKind::Semicolon);
        true
    }

    pub(super) fn hole_expression(&mut self) -> Result<NodeId> {
        let Identifier { name, span } = self.word();
        let Some(index) = self.find_hole() else {
            return Err(self.checker.name_error(name, span, "is not one of the holes"));
        };
        let was_used = std::mem::replace(&mut self.holes[index].is_used, true);
        let node = match self.holes[index].hole {
            Hole::Subtree(Subtree(node)) if !was_used => node,
            Hole::Subtree(Subtree(node)) if has_side_effects(self.checker.shader, node) => {
                let predicate = "has side effects, and is named twice";
                let error = self.checker.name_error(name, span, predicate);
                return Err(error.with_note("put it in a temporary first"));
            }
            Hole::Subtree(Subtree(node)) => deep_copy(self.checker.shader, node).id(),
            Hole::Variable(variable) => self.checker.use_variable(variable, span),
            Hole::Literal(ty, value) => self.checker.constant(ty, value, span),
            Hole::Type(..) => return self.type_call(),
            Hole::Function(function) => {
                self.advance();
                let mark = self.arguments()?;
                return self.checker.direct_call(function, span, self.since(span), mark);
            }
            Hole::Statements(_) => {
                let predicate = "holds statements, not an expression";
                return Err(self.checker.name_error(name, span, predicate));
            }
        };
        self.advance();
        Ok(node)
    }
}
