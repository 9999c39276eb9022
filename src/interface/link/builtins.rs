//! What ESSL demands of the built-in varyings of a fragment shader and of the stage before it.

use super::compare::{Comparer, Strictness};
use super::{Declared, Linker, Pair};
use crate::diagnostic::{Diagnostic, Severity};
use crate::dialect::{Stage, Version};
use crate::tree::BuiltinVariable::{
    ClipDistance, CullDistance, FragCoord, PointCoord, PointSize, Position,
};
use crate::tree::{Qualifiers, StaticUse};

pub(super) fn check(linker: &mut Linker<'_>, producer: usize, consumer: usize) {
    let dialect = &linker.shaders[consumer].dialect;
    if dialect.stage != Stage::Fragment || !dialect.version.is_es() {
        return;
    }
    if dialect.version == Version::es(100) && !linker.shaders[producer].properties.invariant_all {
        check_invariance(linker, producer, consumer);
    }
    check_distance_counts(linker, producer, consumer);
}

/// An input may be invariant only if the output that it is computed from is (ESSL 1.00, 4.6.4).
fn check_invariance(linker: &mut Linker<'_>, producer: usize, consumer: usize) {
    let shaders = linker.shaders;
    let is_invariant =
        |builtin: Declared<'_>| builtin.variable.qualifiers.contains(Qualifiers::INVARIANT);
    for (input, output) in [(FragCoord, Position), (PointCoord, PointSize)] {
        if let Some(input) = Declared::builtin(shaders, consumer, input)
            && is_invariant(input)
            && !Declared::builtin(shaders, producer, output).is_some_and(is_invariant)
        {
            linker.findings[consumer].forgivable(&|| {
                let name = input.name();
                let source = output.name();
                let message =
                    format!("`{name}` is `invariant`, but the vertex shader's `{source}` is not");
                Diagnostic::error(input.variable.span, message)
            });
        }
    }
}

/// Stages that both give the distances a size must give the same (`GL_EXT_clip_cull_distance`).
fn check_distance_counts(linker: &mut Linker<'_>, producer: usize, consumer: usize) {
    let shaders = linker.shaders;
    let is_sized =
        |builtin: Declared<'_>| builtin.variable.static_use.contains(StaticUse::REDECLARED);
    for builtin in [ClipDistance, CullDistance] {
        let Some(here) = Declared::builtin(shaders, consumer, builtin) else { continue };
        let Some(there) = Declared::builtin(shaders, producer, builtin) else { continue };
        if !is_sized(here) || !is_sized(there) {
            continue;
        }
        let pair = Pair { here, there };
        let strictness = Strictness { precisions: false, struct_names: false };
        if let Some(difference) = Comparer::default().compare(&pair, strictness) {
            linker.report_difference(Severity::Error, "varying", &pair, &difference);
        }
    }
}
