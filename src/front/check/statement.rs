//! Jumps, `return`, and the labels of a `switch`.

use hashbrown::HashMap;

use super::{Checker, error, forbid};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Feature, Stage};
use crate::tree::{Jump, NodeId, Op, Type, typing};

/// A statement that has a body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::front) enum Construct {
    If,
    Loop,
    Switch,
}

/// What surrounds the statement that is being checked.
#[derive(Default)]
pub(super) struct ControlFlow {
    ifs: u32,
    loops: u32,
    switches: u32,
    /// Whether the function has had a `return`.
    pub has_returned: bool,
}

impl ControlFlow {
    #[inline]
    fn depth_of(&mut self, construct: Construct) -> &mut u32 {
        match construct {
            Construct::If => &mut self.ifs,
            Construct::Loop => &mut self.loops,
            Construct::Switch => &mut self.switches,
        }
    }

    /// Whether every call of the function gets here.
    pub fn is_always_reached(&self) -> bool {
        self.ifs + self.loops + self.switches == 0 && !self.has_returned
    }
}

/// The labels that one `switch` has had so far.
pub(in crate::front) struct SwitchLabels {
    /// `None` if the selector was rejected.
    selector: Option<Type>,
    /// Where the label for each value stands. `None` is `default`.
    spans: HashMap<Option<i64>, Span>,
}

impl Checker<'_> {
    #[inline]
    pub fn enter_body(&mut self, construct: Construct) {
        *self.flow.depth_of(construct) += 1;
    }

    #[inline]
    pub fn leave_body(&mut self, construct: Construct) {
        *self.flow.depth_of(construct) -= 1;
    }

    pub fn check_jump(&self, jump: Jump, span: Span) -> Result<()> {
        let (is_allowed, message) = match jump {
            Jump::Break => (
                self.flow.loops + self.flow.switches > 0,
                "`break` must be in a loop or a `switch`",
            ),
            Jump::Continue => (self.flow.loops > 0, "`continue` must be in a loop"),
            Jump::Discard | Jump::Demote | Jump::TerminateInvocation => {
                (self.stage() == Stage::Fragment, "only a fragment shader can discard")
            }
            Jump::IgnoreIntersection | Jump::TerminateRay => {
                (self.stage() == Stage::AnyHit, "only an any-hit shader can end a hit")
            }
        };
        // Where a snippet will stand is not known yet.
        forbid(!is_allowed && !self.is_snippet, span, message)
    }

    /// Notes a `return`, before its value is checked.
    pub fn start_return(&mut self) {
        self.flow.has_returned = true;
    }

    /// Pushes a `return`.
    pub fn finish_return(&mut self, mut value: Option<NodeId>, span: Span) -> Result<()> {
        if let Some(function) = self.function {
            let wanted = self.shader[function].result;
            match &mut value {
                Some(value) => *value = self.returned_value(*value, wanted)?,
                None => forbid(wanted != Type::VOID, span, "this function must return a value")?,
            }
        }
        self.push_statement(Op::Return, span, value.as_slice());
        Ok(())
    }

    fn returned_value(&mut self, value: NodeId, wanted: Type) -> Result<NodeId> {
        let ty = self.shader.ty(value);
        let span = self.shader.span(value);
        forbid(wanted == Type::VOID, span, "a `void` function cannot return a value")?;
        if ty != wanted && self.has(Feature::ImplicitConversions) && self.converts(ty, wanted) {
            self.tolerate(Feature::ConvertedReturn, span)?;
        }
        self.convert_or_fail(value, wanted, "the returned value")
    }

    pub fn check_selector(&self, selector: NodeId) -> Result<NodeId> {
        if typing::is_integer_scalar(self.shader.ty(selector)) {
            return Ok(selector);
        }
        Err(self.mismatch(selector, Type::INT, "the selector of a `switch`"))
    }

    pub fn start_switch(&self, selector: Option<NodeId>) -> SwitchLabels {
        SwitchLabels { selector: selector.map(|node| self.shader.ty(node)), spans: HashMap::new() }
    }

    /// Pushes a `case` with `value`, or without one a `default`.
    pub fn label(
        &mut self,
        labels: &mut SwitchLabels,
        mut value: Option<NodeId>,
        span: Span,
    ) -> Result<()> {
        if let Some(value) = &mut value {
            *value = self.case_value(*value, labels.selector)?;
        }
        let key = value.and_then(|node| self.shader.integer(node));
        if let Some(earlier) = labels.spans.insert(key, span) {
            return Err(error(span, "this label stands twice").with_label(earlier, "first here"));
        }
        let op = if value.is_some() { Op::Case } else { Op::Default };
        self.push_statement(op, span, value.as_slice());
        Ok(())
    }

    fn case_value(&mut self, value: NodeId, selector: Option<Type>) -> Result<NodeId> {
        self.constant_integer(value, "a `case` label")?;
        let Some(selector) = selector else { return Ok(value) };
        let ty = self.shader.ty(value);
        // Comparing as `uint` is comparing the bits, so the label can as well become an `int`.
        if ty != selector && self.converts(selector, ty) {
            return self.operation(Op::Construct, selector, self.shader.span(value), &[value]);
        }
        self.convert_or_fail(value, selector, "like the selector, a label")
    }
}
