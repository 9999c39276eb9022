//! `switch` and its labels.

use hashbrown::HashMap;

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::token::TokenKind;
use crate::tree::{Keyword, NodeId, Op, Type, typing};

/// Where each label stands. `None` is `default`.
type Labels = HashMap<Option<i64>, Span>;

impl Parser<'_> {
    pub(super) fn switch_statement(&mut self) -> Result<()> {
        let start = self.token.span;
        self.advance();
        let selector = self.header(|this| {
            let selector = this.full_expression()?;
            let fits = typing::is_integer_scalar(this.shader.ty(selector));
            if fits {
                Ok(selector)
            } else {
                Err(this.mismatch(selector, Type::INT, "the selector of a `switch`"))
            }
        })?;
        (self.jumps.switches, self.jumps.branches) =
            (self.jumps.switches + 1, self.jumps.branches + 1);
        let body =
            self.scoped(|this| this.switch_body(selector.map(|selector| this.shader.ty(selector))));
        (self.jumps.switches, self.jumps.branches) =
            (self.jumps.switches - 1, self.jumps.branches - 1);
        self.push_statement(Op::Switch, start, &[selector.unwrap_or(NodeId::NONE), body?]);
        Ok(())
    }

    fn switch_body(&mut self, selector: Option<Type>) -> Result<NodeId> {
        let start = self.token.span;
        let mark = self.buffers.stack.len();
        self.expect(TokenKind::OpenBrace)?;
        let mut labels = Labels::new();
        let mut last_label = None;
        let mut has_label = false;
        while !self.at(TokenKind::CloseBrace) && !self.at(TokenKind::End) {
            let span = self.token.span;
            last_label =
                matches!(self.token.kind, TokenKind::Keyword(Keyword::Case | Keyword::Default))
                    .then_some(span);
            if last_label.is_none() {
                let is_early = !has_label && !self.at(TokenKind::Hole);
                self.report_failure(forbid(
                    is_early,
                    span,
                    "nothing may come before the first label of a `switch`",
                ));
                self.statement();
            } else if let Err(error) = self.label(selector, &mut labels) {
                self.report(error);
                self.skip_until(|this| this.at(TokenKind::Colon) || this.at(TokenKind::Semicolon));
                self.accept(TokenKind::Colon);
            }
            has_label = true;
        }
        if let Some(span) = last_label {
            let fault = self
                .preprocessor
                .forgive(Diagnostic::error(span, "the last label of a `switch` needs a statement"));
            self.report_failure(fault);
        }
        self.close_brace(start)?;
        Ok(self.collect(Op::Block, Type::VOID, self.since(start), mark))
    }

    fn label(&mut self, selector: Option<Type>, labels: &mut Labels) -> Result<()> {
        let start = self.token.span;
        let mut label = None;
        if !self.accept_keyword(Keyword::Default) {
            self.advance();
            let (_, mut node) = self.constant_integer("a `case` label")?;
            let ty = self.shader.ty(node);
            let span = self.shader.span(node);
            match selector {
                // Comparing as `uint` is comparing the bits, so the label can as well become an
                // `int`.
                Some(wanted) if self.converts(wanted, ty) && wanted != ty => {
                    node = self.operation(Op::Construct, wanted, span, &[node])?
                }
                Some(wanted) => {
                    node = self.convert_or_fail(node, wanted, "like the selector, a label")?
                }
                None => {}
            }
            label = Some(node);
        }
        let span = self.since(start);
        if let Some(earlier) = labels.insert(label.and_then(|node| self.shader.integer(node)), span)
        {
            return Err(Diagnostic::error(span, "this label stands twice")
                .with_label(earlier, "first here"));
        }
        self.push_statement(
            if label.is_some() { Op::Case } else { Op::Default },
            start,
            label.as_slice(),
        );
        self.expect(TokenKind::Colon)
    }
}
