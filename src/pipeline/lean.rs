//! The lean build, `--cfg chamfer_lean`: the module of the npm package that pages download.
//!
//! It has what a plain translation to ESSL, GLSL or WGSL needs. It refuses options that ask for
//! more, and the package then loads the full build. So the two never give different output.

use crate::diagnostic::{Diagnostic, Span};

pub(crate) const IS_LEAN: bool = cfg!(chamfer_lean);

/// The refusal of options that ask for `what`. The package goes by its code.
pub(crate) fn lacks(what: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("the lean build lacks {what}")).with_code("lean")
}
