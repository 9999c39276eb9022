//! The packing of uniforms and varyings into rows of four components (ESSL 1.00, appendix A.7).

use super::stages::start;
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::{Limit, Stage};
use crate::interface::declaration::is_used;
use crate::interface::findings::Findings;
use crate::interface::layout::element_count;
use crate::tree::{BuiltinVariable, Shader, Storage, Type};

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
    if fits(shader, Packed::Uniforms, shader.limits.count(limit)) {
        Ok(())
    } else {
        Err(does_not_fit(shader, "uniforms", limit))
    }
}

/// The fewest rows that the varyings of a vertex or fragment shader pack into, counting those that
/// it statically uses.
///
/// A count past [`Limit::MaxInterfaceEntries`] is `usize::MAX`.
pub fn varying_vectors(shader: &Shader) -> usize {
    let most = shader.limits.count(Limit::MaxInterfaceEntries);
    let Some(rectangles) = rectangles(shader, Packed::Varyings, most) else { return usize::MAX };
    let mut low = 0;
    let mut high = rectangles.iter().map(|rectangle| rectangle.rows).sum();
    while low < high {
        let middle = low + (high - low) / 2;
        if pack(&rectangles, middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    high
}

/// `findings` are a fragment shader's.
pub(super) fn check_varying_packing(findings: &mut Findings<'_>) {
    let shader = findings.shader;
    let limit = Limit::MaxVaryingVectors;
    if !fits(shader, Packed::Varyings, shader.limits.count(limit)) {
        findings.error(&|| does_not_fit(shader, "varyings", limit));
    }
}

fn does_not_fit(shader: &Shader, what: &str, limit: Limit) -> Diagnostic {
    let stage = shader.stage();
    let rows = shader.limits[limit];
    let message = format!("the {what} of the {stage} shader do not fit in {rows} vectors");
    shader.limits.exceeded(limit, start(shader), &message)
}

/// Which variables are packed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Packed {
    Uniforms,
    Varyings,
}

/// The built-in inputs of a fragment shader that count as varyings.
const SPECIAL_INPUTS: [(BuiltinVariable, Type); 3] = [
    (BuiltinVariable::FragCoord, Type::VEC4),
    (BuiltinVariable::PointCoord, Type::VEC2),
    (BuiltinVariable::FrontFacing, Type::BOOL),
];

/// Calls `visit` with the type of each such variable that `shader` statically uses.
fn for_each_type(shader: &Shader, packed: Packed, mut visit: impl FnMut(Type)) {
    let storage = match packed {
        Packed::Uniforms => Storage::Uniform,
        Packed::Varyings if shader.stage() == Stage::Fragment => Storage::In,
        Packed::Varyings => Storage::Out,
    };
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if variable.storage != storage || !is_used(variable) {
            continue;
        }
        if packed == Packed::Varyings || shader.types.block(variable.ty).is_none() {
            visit(variable.ty);
        }
    }
    if packed == Packed::Varyings {
        for (builtin, ty) in SPECIAL_INPUTS {
            if shader.uses(builtin) {
                visit(ty);
            }
        }
    }
}

fn component_count(shader: &Shader, packed: Packed) -> u64 {
    let mut count = 0_u64;
    for_each_type(shader, packed, |ty| count = count.saturating_add(shader.types.components(ty)));
    count
}

fn fits(shader: &Shader, packed: Packed, rows: usize) -> bool {
    // Nothing needs more rows than it has components, and most shaders are far from the limit.
    if component_count(shader, packed) <= rows as u64 {
        return true;
    }
    rectangles(shader, packed, rows).is_some_and(|rectangles| pack(&rectangles, rows))
}

/// The space that a scalar, vector or matrix needs, or an array of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rectangle {
    columns: u32,
    rows: usize,
}

impl Rectangle {
    /// A `mat2` needs two whole rows. Any other matrix needs the space of the square one that holds
    /// it.
    fn of_array(element: Type, length: usize) -> Self {
        let side = element.columns().max(element.rows());
        let columns = if element == Type::MAT2 { 4 } else { side };
        let rows_each = if element.is_matrix() { side as usize } else { 1 };
        Self { columns, rows: length * rows_each }
    }
}

/// A rectangle for each leaf, the widest and then the tallest first. `None` if they are plainly too
/// many for `rows`.
fn rectangles(shader: &Shader, packed: Packed, rows: usize) -> Option<Vec<Rectangle>> {
    // Opaque values count as components but need no space, so this bound is generous. It only has
    // to keep the walk short.
    if component_count(shader, packed) > 8 * rows as u64 + 1024 {
        return None;
    }
    let types = &shader.types;
    let mut pending = Vec::new();
    for_each_type(shader, packed, |ty| pending.push(ty));
    let mut rectangles = Vec::new();
    while let Some(ty) = pending.pop() {
        let element = types.innermost(ty);
        let length = element_count(types, ty) as usize;
        if element.is_struct() {
            for _ in 0..length {
                for field in types.fields(element) {
                    pending.push(field.ty);
                }
            }
        } else if element.is_numeric() {
            rectangles.push(Rectangle::of_array(element, length));
        }
    }
    tiny_sort::unstable::sort(&mut rectangles);
    rectangles.reverse();
    Some(rectangles)
}

/// Whether `rectangles` fit in `rows`.
///
/// It is enough to count the free rows of each column. They stay in one piece, since wide
/// rectangles fill a column from the top and from the bottom.
fn pack(rectangles: &[Rectangle], rows: usize) -> bool {
    let mut free = [rows; 4];
    for &rectangle in rectangles {
        let Some(first) = first_column(&free, rectangle) else { return false };
        for column in &mut free[first..first + rectangle.columns as usize] {
            *column -= rectangle.rows;
        }
    }
    true
}

/// The column where `rectangle` starts, given the `free` rows of each.
fn first_column(free: &[usize; 4], rectangle: Rectangle) -> Option<usize> {
    let has_room = |column: usize| free[column] >= rectangle.rows;
    match rectangle.columns {
        1 => (0..4).filter(|&column| has_room(column)).min_by_key(|&column| free[column]),
        _ if has_room(0) => Some(0),
        2 if has_room(2) => Some(2),
        _ => None,
    }
}
