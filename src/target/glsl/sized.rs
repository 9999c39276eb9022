//! What numbers of 8, 16 and 64 bits need besides the extension that has their types.

use super::Construct;
use crate::diagnostic::Span;
use crate::dialect::Availability;
use crate::dialect::Extension::*;
use crate::target::narrow::HeldScalars;
use crate::tree::{Overload, Requirement, Scalar, Shader};

/// A construct that only `extension` supplies.
macro_rules! only_with {
    ($description:literal, $extension:ident) => {
        Construct::Other($description, &const { Availability::NEVER.or(&[$extension]) })
    };
}

/// Reports what `shader` needs in order to compute with the types that a storage extension only
/// lets it load and store.
pub(super) fn report_arithmetic(shader: &Shader, report: &mut dyn FnMut(Construct, Span)) {
    const INT8: Construct =
        only_with!("arithmetic of 8-bit integers", EXT_shader_explicit_arithmetic_types_int8);
    const INT16: Construct =
        only_with!("arithmetic of 16-bit integers", EXT_shader_explicit_arithmetic_types_int16);
    const FLOAT16: Construct =
        only_with!("arithmetic of `float16_t`", EXT_shader_explicit_arithmetic_types_float16);
    let computed = HeldScalars::new(shader).computed();
    for (scalar, construct) in [
        (Scalar::Int8, INT8),
        (Scalar::Uint8, INT8),
        (Scalar::Int16, INT16),
        (Scalar::Uint16, INT16),
        (Scalar::Float16, FLOAT16),
    ] {
        if computed.contains(scalar) {
            report(construct, Span::NONE);
        }
    }
}

/// What `overload` needs if it is a subgroup function of such a type.
pub(super) fn subgroup_operand(overload: Overload) -> Option<Construct> {
    let operand = overload.parameters().first()?;
    let construct = match operand.ty.scalar()? {
        Scalar::Int8 | Scalar::Uint8 => {
            only_with!(
                "a subgroup function of 8-bit integers",
                EXT_shader_subgroup_extended_types_int8
            )
        }
        Scalar::Int16 | Scalar::Uint16 => {
            only_with!(
                "a subgroup function of 16-bit integers",
                EXT_shader_subgroup_extended_types_int16
            )
        }
        Scalar::Int64 | Scalar::Uint64 => {
            only_with!(
                "a subgroup function of 64-bit integers",
                EXT_shader_subgroup_extended_types_int64
            )
        }
        Scalar::Float16 => only_with!(
            "a subgroup function of `float16_t`",
            EXT_shader_subgroup_extended_types_float16
        ),
        _ => return None,
    };
    (operand.requirement == Requirement::Exchanged).then_some(construct)
}
