//! Gives each location of the inputs and outputs one variable, which is a scalar or a vector.
//!
//! `in mat2 m;` becomes `in vec2 m_0, m_1; mat2 m;`, and `main` starts with
//! `m[0] = m_0; m[1] = m_1;`. Variables that share a location become parts of a vector of four.

use hashbrown::{HashMap, HashSet};

use super::fresh_name;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    Layout, LayoutKey, Name, NodeId, Qualifiers, Shader, Storage, Subtree, Variable, VariableId,
};
use crate::tree_util::{
    assign, declare_global, globals_of, make_private, part, run_at_end_of_main,
    run_at_start_of_main, swizzle, unnamed_variables,
};

/// More locations than any device has.
const MOST_LOCATIONS: usize = 512;

/// One scalar or vector of an input or output.
struct Leaf {
    value: Subtree,
    /// The variable that would carry it alone.
    port: Variable,
}

/// Where the parts of one variable go.
#[derive(Clone)]
struct Placement {
    name: String,
    qualifiers: Qualifiers,
    layout: Layout,
    span: Span,
}

/// Rewrites the inputs and the outputs.
///
/// # Errors
/// If they take too many locations.
pub fn flatten_varyings(shader: &mut Shader) -> Result<()> {
    let loads = flatten(shader, Storage::In)?;
    run_at_start_of_main(shader, loads)?;
    let stores = flatten(shader, Storage::Out)?;
    run_at_end_of_main(shader, stores)
}

/// Returns the statements that copy between the old variables and the new.
fn flatten(shader: &mut Shader, storage: Storage) -> Result<Vec<Subtree>> {
    let is_compound = |variable: &Variable| {
        let is_plain = variable.ty.is_scalar() || variable.ty.is_vector();
        !variable.qualifiers.contains(Qualifiers::PER_VERTEX)
            && (!is_plain || variable.layout.has(LayoutKey::Component))
    };
    if !globals_of(shader, storage).any(|id| is_compound(&shader[id])) {
        return Ok(Vec::new());
    }
    let shared = shared_locations(shader, storage);
    let is_unused = unnamed_variables(shader, |id| shader[id].storage == Storage::In);
    let mut variables: Vec<VariableId> = globals_of(shader, storage).collect();
    variables.retain(|&id| {
        let location = shader[id].layout.get(LayoutKey::Location);
        !is_unused[id.index()]
            && (is_compound(&shader[id]) || location.is_some_and(|it| shared.contains(&it)))
    });

    let mut leaves = Vec::new();
    for id in variables {
        let original = shader[id].clone();
        let whole = shader.name(id);
        let name = if original.name == Name::EMPTY { "" } else { &shader[original.name] };
        let placement = Placement {
            name: name.to_owned(),
            qualifiers: original.qualifiers,
            layout: original.layout.clone(),
            span: original.span,
        };
        add_leaves(shader, whole, placement, &original, &mut leaves)?;
        make_private(shader, id);
    }
    connect(shader, leaves, &shared)
}

/// The locations that a variable or a member with a `component` starts at.
fn shared_locations(shader: &Shader, storage: Storage) -> HashSet<u32> {
    let mut shared = HashSet::new();
    for id in globals_of(shader, storage) {
        let members = shader.types.fields(shader.types.innermost(shader[id].ty));
        let parts = members.iter().map(|member| (&member.layout, member.ty));
        for (layout, ty) in parts.chain([(&shader[id].layout, shader[id].ty)]) {
            if let Some(first) = layout.get(LayoutKey::Location)
                && layout.has(LayoutKey::Component)
            {
                let count = shader.types.array_length(ty).unwrap_or(1).min(MOST_LOCATIONS as u32);
                shared.extend(first..first.saturating_add(count));
            }
        }
    }
    shared
}

/// Adds the scalars and vectors of `value`. Returns the location after them.
fn add_leaves(
    shader: &mut Shader,
    value: Subtree,
    placement: Placement,
    original: &Variable,
    leaves: &mut Vec<Leaf>,
) -> Result<Option<u32>> {
    let node: NodeId = value.id();
    let ty = shader.ty(node);
    let mut next = placement.layout.get(LayoutKey::Location);
    if leaves.len() == MOST_LOCATIONS {
        return Err(Diagnostic::error(placement.span, "this takes too many locations"));
    }
    if ty.is_scalar() || ty.is_vector() {
        let Placement { name, qualifiers, layout, span } = placement;
        let name = fresh_name(shader, &name);
        let port = Variable { name, ty, qualifiers, layout, span, ..original.clone() };
        leaves.push(Leaf { value, port });
        return Ok(next.map(|location| location.saturating_add(1)));
    }
    for position in 0..shader.types.part_count(ty) as usize {
        let mut inner = placement.clone();
        if let Some(location) = next {
            inner.layout.set(LayoutKey::Location, location);
        }
        let separator = if inner.name.is_empty() { "" } else { "_" };
        match shader.types.fields(ty).get(position) {
            Some(member) => {
                inner.name += &format!("{separator}{}", &shader[member.name]);
                inner.qualifiers |= member.qualifiers;
                inner.layout.merge(&member.layout);
            }
            None => inner.name += &format!("{separator}{position}"),
        }
        let part = part(shader, node, position)?;
        next = add_leaves(shader, part, inner, original, leaves)?;
    }
    Ok(next)
}

/// Declares the new variables, and returns the assignments between them and the leaves.
fn connect(shader: &mut Shader, leaves: Vec<Leaf>, shared: &HashSet<u32>) -> Result<Vec<Subtree>> {
    let mut vectors: HashMap<u32, VariableId> = HashMap::new();
    let mut copies = Vec::new();
    for Leaf { value, mut port } in leaves {
        let is_input = port.storage == Storage::In;
        let location = port.layout.get(LayoutKey::Location).filter(|it| shared.contains(it));
        let first = port.layout.remove(LayoutKey::Component).unwrap_or(0) as usize;
        let components = &[0, 1, 2, 3, 3, 3, 3][first.min(3)..][..port.ty.rows() as usize];
        let carrier = match location {
            Some(location) => {
                let vector = match vectors.get(&location) {
                    Some(&vector) => vector,
                    None => {
                        declare_global(shader, Variable { ty: port.ty.resized(4), ..port }, None)?
                    }
                };
                vectors.insert(location, vector);
                let vector = shader.name(vector);
                swizzle(shader, vector, components)?
            }
            None => {
                let port = declare_global(shader, port, None)?;
                shader.name(port)
            }
        };
        let (target, source) = if is_input { (value, carrier) } else { (carrier, value) };
        copies.push(assign(shader, target, source)?);
    }
    Ok(copies)
}
