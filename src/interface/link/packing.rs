//! The packing of uniforms and varyings into rows of four components (ESSL 1.00, appendix A.7).

use super::stages::start;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Limit, Stage};
use crate::interface::declaration::is_used;
use crate::interface::findings::Findings;
use crate::interface::layout::element_count;
use crate::tree::{BuiltinVariable, Shader, Storage, Type, Types};

/// Whether the loose uniforms that `shader` statically uses fit in its stage's uniform vectors.
///
/// Linking checks this under WebGL. This is for a host that leaves linking to the driver.
///
/// # Errors
/// If they do not fit.
pub fn check_uniform_packing(shader: &Shader) -> Result<()> {
    let is_fragment = shader.stage() == Stage::Fragment;
    let limit =
        if is_fragment { Limit::MaxFragmentUniformVectors } else { Limit::MaxVertexUniformVectors };
    let types = || used(shader, Storage::Uniform).filter(|&ty| shader.types.block(ty).is_none());
    if fits(&shader.types, types, shader.limits.count(limit)) {
        Ok(())
    } else {
        Err(no_room(shader, "uniforms", limit))
    }
}

/// The fewest rows that the varyings of a vertex or fragment shader pack into, counting those that
/// it statically uses.
///
/// A count past [`Limit::MaxInterfaceEntries`] is `usize::MAX`.
pub fn varying_vectors(shader: &Shader) -> usize {
    let most = shader.limits.count(Limit::MaxInterfaceEntries);
    let Some(rectangles) = rectangles(&shader.types, varyings(shader), most) else {
        return usize::MAX;
    };
    let mut low = 0;
    let mut high = rectangles.iter().map(|it| it.rows).sum();
    while low < high {
        let middle = low + (high - low) / 2;
        if pack(&rectangles, middle) { high = middle } else { low = middle + 1 }
    }
    high
}

/// `findings` are a fragment shader's.
pub(super) fn check_varying_packing(findings: &mut Findings<'_>) {
    let shader = findings.shader;
    let limit = Limit::MaxVaryingVectors;
    if !fits(&shader.types, || varyings(shader), shader.limits.count(limit)) {
        findings.error(|| no_room(shader, "varyings", limit));
    }
}

fn no_room(shader: &Shader, what: &str, limit: Limit) -> Diagnostic {
    let stage = shader.stage();
    let rows = shader.limits[limit];
    let message = format!("the {what} of the {stage} shader do not fit in {rows} vectors");
    shader.limits.exceeded(limit, start(shader), &message)
}

fn used(shader: &Shader, storage: Storage) -> impl Iterator<Item = Type> {
    shader
        .globals()
        .map(|(id, _)| &shader[id])
        .filter(move |it| it.storage == storage && is_used(it))
        .map(|it| it.ty)
}

/// The special inputs of a fragment shader take room as varyings do.
fn varyings(shader: &Shader) -> impl Iterator<Item = Type> {
    use BuiltinVariable::{FragCoord, FrontFacing, PointCoord};
    let special = [(FragCoord, Type::VEC4), (PointCoord, Type::VEC2), (FrontFacing, Type::BOOL)];
    let special =
        special.into_iter().filter(|&(builtin, _)| shader.uses(builtin)).map(|(_, ty)| ty);
    used(shader, if shader.stage() == Stage::Fragment { Storage::In } else { Storage::Out })
        .chain(special)
}

fn fits<I: Iterator<Item = Type>>(types: &Types, variables: impl Fn() -> I, rows: usize) -> bool {
    // Nothing takes more rows than it has components, and most shaders are far from the limit.
    let components = variables().fold(0u64, |sum, ty| sum.saturating_add(types.components(ty)));
    components <= rows as u64
        || rectangles(types, variables(), rows).is_some_and(|it| pack(&it, rows))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rectangle {
    columns: u32,
    rows: usize,
}

/// The room that each leaf takes, widest and then tallest first, unless they are plainly too many
/// for `rows`.
fn rectangles(
    types: &Types,
    variables: impl Iterator<Item = Type>,
    rows: usize,
) -> Option<Vec<Rectangle>> {
    let mut rectangles = Vec::new();
    let mut pending = Vec::from_iter(variables);
    // Opaque values take no room, but must not make the walk long.
    let components = pending.iter().fold(0u64, |sum, &ty| sum.saturating_add(types.components(ty)));
    if components > 8 * rows as u64 + 1024 {
        return None;
    }
    while let Some(ty) = pending.pop() {
        let innermost = types.innermost(ty);
        let count = element_count(types, ty) as usize;
        if innermost.is_struct() {
            (0..count)
                .for_each(|_| pending.extend(types.fields(innermost).iter().map(|field| field.ty)));
        } else if innermost.is_numeric() {
            // A `mat2` takes two whole rows, and any other matrix the room of the square one that
            // holds it.
            let side = innermost.columns().max(innermost.rows());
            let columns = if innermost == Type::MAT2 { 4 } else { side };
            rectangles.push(Rectangle {
                columns,
                rows: count * if innermost.is_matrix() { side as usize } else { 1 },
            });
        }
    }
    rectangles.sort_unstable_by(|a, b| b.cmp(a));
    Some(rectangles)
}

/// Each column's free rows stay in one piece, since wide rectangles fill it from the top and from
/// the bottom.
fn pack(rectangles: &[Rectangle], rows: usize) -> bool {
    let mut free = [rows; 4];
    for &Rectangle { columns, rows } in rectangles {
        let first = match columns {
            1 => (0..4).filter(|&column| free[column] >= rows).min_by_key(|&column| free[column]),
            2 if free[0] < rows => Some(2).filter(|_| free[2] >= rows),
            _ => Some(0).filter(|_| free[0] >= rows),
        };
        let Some(first) = first else { return false };
        free[first..first + columns as usize].iter_mut().for_each(|free| *free -= rows);
    }
    true
}
