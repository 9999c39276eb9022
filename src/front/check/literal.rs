//! Literals.

use super::{Checker, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Feature;
use crate::front::number::Number;
use crate::tree::{Name, NodeId, Op, Scalar, Type, Value};

impl Checker<'_> {
    #[inline]
    pub fn constant(&mut self, ty: Type, value: Value, span: Span) -> NodeId {
        let id = self.shader.add_values(&[value]);
        self.shader.add_node(Op::Constant(id), ty, span, &[])
    }

    /// A string, which only `debugPrintfEXT` accepts.
    pub fn text(&mut self, text: Name, span: Span) -> NodeId {
        self.shader.add_node(Op::Text(text), Type::TEXT, span, &[])
    }

    /// Reports a number that is too large, or whose suffix the dialect lacks.
    #[inline]
    pub fn check_number(&mut self, number: &Number, span: Span) {
        if number.overflows || number.has_suffix {
            let checked = self.check_rare_number(number, span);
            self.report_failure(checked);
        }
    }

    #[cold]
    fn check_rare_number(&mut self, number: &Number, span: Span) -> Result<()> {
        if number.overflows {
            let message = format!("this integer does not fit in {} bits", number.scalar.bits());
            forbid(self.at_least(300, 130), span, &message)?;
            self.report(Diagnostic::warning(span, message));
        }
        if number.mixes_cases {
            let message = "the letters of a suffix must be all in lower case or all in upper case";
            self.context.forgive_as_glslang(Diagnostic::error(span, message))?;
        }
        let ty = Type::of(number.scalar);
        let availability = match number.scalar {
            Scalar::Int => return Ok(()),
            Scalar::Float => return self.tolerate(Feature::FloatSuffix, span),
            Scalar::Uint => Feature::Unsigned.availability(),
            _ => {
                let word = ty.keyword().and_then(Name::word);
                word.expect("each scalar type has a keyword").availability()
            }
        };
        if self.allows_silently(availability) {
            return Ok(());
        }
        let what = format!("a literal of type {}", self.quoted_type(ty));
        self.require_available(availability, span, &what)
    }

    /// The value of `node`, which must be a constant integer. `role` says what it is.
    pub(super) fn constant_integer(&self, node: NodeId, role: &str) -> Result<i64> {
        self.shader.integer(node).ok_or_else(|| {
            Diagnostic::error(self.shader.span(node), format!("{role} must be a constant integer"))
        })
    }
}
