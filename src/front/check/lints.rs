//! The lints that must look before constants are folded. The others are in `analysis`.

use super::Checker;
use crate::diagnostic::{Diagnostic, Span, codes};
use crate::tree::{NodeId, Type, has_side_effects};

impl Checker<'_> {
    /// Warns if `value`, which becomes a part of a `ty`, is the likes of `1 / 2`.
    ///
    /// Only plain numbers count. A division of names, such as `SIZE / 2`, is mostly meant to round.
    #[cold]
    pub(super) fn lint_integer_division(&mut self, value: NodeId, ty: Type) {
        const LONGEST: usize = 64;
        let span = self.shader.span(value);
        let text = self.shader.sources.text(span);
        let Some(quotient) = self.shader.integer(value) else { return };
        if !ty.is_float() || text.len() > LONGEST {
            return;
        }
        let bare = text.trim_matches(|it: char| it.is_whitespace() || it == '(' || it == ')');
        let number = |text: &str| text.trim().trim_end_matches(['u', 'U']).parse::<i64>().ok();
        let Some((left, right)) = bare.split_once('/') else { return };
        if let (Some(left), Some(right)) = (number(left), number(right))
            && left.checked_rem(right).is_some_and(|remainder| remainder != 0)
        {
            let message = format!("`{left} / {right}` divides integers, and so is {quotient}");
            let advice = format!("for a fraction, write `{left}.0 / {right}.0`");
            let warning = Diagnostic::warning(span, message).with_note(advice);
            self.report(warning.with_code(codes::INTEGER_DIVISION));
        }
    }

    /// Warns if the operands of a comma above `mark` look like the components of a vector.
    #[cold]
    pub(super) fn lint_comma(&mut self, span: Span, mark: usize) {
        let shader = &*self.shader;
        let operands = &self.stack[mark..];
        let is_component = |&node: &NodeId| {
            let ty = shader.ty(node);
            (ty.is_scalar() || ty.is_vector()) && !has_side_effects(shader, node)
        };
        if !operands.iter().all(is_component) {
            return;
        }
        let size: u32 = operands.iter().map(|&node| shader.ty(node).rows()).sum();
        if size <= 4 {
            let vector = shader.type_name(shader.ty(operands[0]).resized(size));
            let message = "commas alone make no vector: only the last of these values counts";
            let advice = format!("for a vector, write `{vector}(...)`");
            let warning = Diagnostic::warning(span, message).with_note(advice);
            self.report(warning.with_code(codes::COMMA_AS_VECTOR));
        }
    }
}
