//! Gives each location of the inputs and outputs one variable, which is a scalar or a vector.
//!
//! `in mat2 m;` becomes `in vec2 m_0, m_1; mat2 m;`, and `main` starts with
//! `m[0] = m_0; m[1] = m_1;`. Variables that share a location become parts of a vector of four.

use hashbrown::{HashMap, HashSet};

use super::split_varying_blocks::split_varying_blocks;
use super::{find_rare, fresh_name, with_statements};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Stage;
use crate::interface::per_vertex_type;
use crate::target::builtins::INTERPOLATIONS;
use crate::tree::{
    Builtin, BuiltinVariable, Layout, LayoutKey, Name, NodeId, Op, Qualifiers, Shader, Storage,
    Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{
    assign, builtin_variable, call_builtin, counting_loop, declare_global, declare_local,
    deep_copy, function, globals_of, int, make_private, part, pin_indices, pin_operand,
    run_at_end_of_main, run_at_start_of_main, swizzle, unnamed_variables, uses_where,
};

/// More locations than any device has.
const MOST_LOCATIONS: usize = 512;

/// One scalar or vector of an input or output.
struct Leaf {
    value: Subtree,
    /// The variable that would carry it alone, but for its type.
    port: Variable,
    is_used: bool,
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
    let is_port = |variable: &Variable| matches!(variable.storage, Storage::In | Storage::Out);
    if !shader
        .globals()
        .any(|(id, _)| is_port(&shader[id]) && needs_parts(&shader[id], shader[id].ty))
    {
        return Ok(());
    }
    split_varying_blocks(shader)?;
    let loads = flatten(shader, Storage::In)?;
    interpolate_parts(shader, &loads)?;
    run_at_start_of_main(shader, loads)?;
    // The outputs of a mesh can only be written, so nothing could be copied to them at the end.
    if shader.stage() == Stage::Mesh {
        return Ok(());
    }
    let stores = flatten(shader, Storage::Out)?;
    if shader.stage() != Stage::Geometry || stores.is_empty() {
        return run_at_end_of_main(shader, stores);
    }
    let store = function!(shader, "void store_outputs() { $stores; }", stores)?;
    for emit in shader.find_any(&[Builtin::EmitVertex.into(), Builtin::EmitStreamVertex.into()]) {
        with_statements(shader, emit, |shader, emit, statements| {
            statements.push(shader.build(Op::Call(store), [])?);
            Ok(emit)
        })?;
    }
    Ok(())
}

/// Only an input can be interpolated. So `interpolateAtCentroid(m[i])` repeats the `loads` of `m`
/// for a temporary, each with the call, and selects from that.
fn interpolate_parts(shader: &mut Shader, loads: &[Subtree]) -> Result<()> {
    for call in find_rare(shader, INTERPOLATIONS, |_| true) {
        let [value] = shader.operands(call);
        let (Some(function), Some(input)) =
            (shader.called_builtin(call), shader.root_variable(value))
        else {
            continue;
        };
        if shader[input].storage == Storage::In {
            continue;
        }
        with_statements(shader, call, |shader, _, statements| {
            pin_indices(shader, value, statements)?;
            if let &[_, place] = shader.children(call) {
                pin_operand(shader, place, statements)?;
            }
            let ty = (shader[input].ty, shader[input].precision);
            let copy = declare_local(shader, ty, None, statements)?;
            for load in loads {
                let [target] = shader.operands(load.id());
                if shader.root_variable(target) != Some(input) || !shader.ty(target).is_float() {
                    continue;
                }
                let load = deep_copy(shader, load.id());
                let [target, port] = shader.operands(load.id());
                select_from(shader, target, copy);
                shader.wrap(port, |shader, port| {
                    let place = shader.children(call).get(1).copied();
                    let place = place.map(|it| deep_copy(shader, it));
                    call_builtin(shader, function, [port].into_iter().chain(place))
                })?;
                statements.push(load);
            }
            select_from(shader, value, copy);
            Ok(shader.take(shader.children(call)[0]))
        })?;
    }
    Ok(())
}

/// Makes `selection` start from `variable`.
fn select_from(shader: &mut Shader, selection: NodeId, variable: VariableId) {
    let root = shader.selections(selection).last().unwrap_or(selection);
    let name = shader.name(variable);
    shader.replace(root, name);
}

/// Whether `port`, taken as a `ty`, is anything but a scalar or vector that has its location alone.
#[inline]
fn needs_parts(port: &Variable, ty: Type) -> bool {
    !(ty.is_scalar() || ty.is_vector()) || port.layout.has(LayoutKey::Component)
}

/// Returns the statements that copy between the old variables and the new.
fn flatten(shader: &mut Shader, storage: Storage) -> Result<Vec<Subtree>> {
    let stage = shader.stage();
    let is_arrayed =
        |variable: &Variable| variable.storage == storage && variable.is_per_vertex(stage);
    let mut used_whole = HashSet::new();
    if globals_of(shader, storage).any(|id| is_arrayed(&shader[id])) {
        for (node, id) in uses_where(shader, |id| is_arrayed(&shader[id])) {
            if shader.parent(node).is_none_or(|it| !matches!(shader.op(it), Op::Index | Op::Length))
            {
                used_whole.insert(id);
            }
        }
    }
    let is_compound = |id: VariableId| {
        needs_parts(&shader[id], per_vertex_type(shader, &shader[id])) || used_whole.contains(&id)
    };
    if !globals_of(shader, storage).any(is_compound) {
        return Ok(Vec::new());
    }
    let shared = shared_locations(shader, storage);
    let is_unused = unnamed_variables(shader, |id| shader[id].storage == Storage::In);
    let mut variables: Vec<VariableId> = globals_of(shader, storage).collect();
    variables.retain(|&id| {
        let location = shader[id].layout.get(LayoutKey::Location);
        is_compound(id) || location.is_some_and(|it| shared.contains(&it))
    });
    let (arrayed, plain): (Vec<_>, Vec<_>) =
        variables.into_iter().partition(|&id| is_arrayed(&shader[id]));

    let mut copies = copies_of(shader, &plain, None, &shared, &is_unused)?;
    if let Some(&first) = arrayed.first() {
        let count = match (storage, stage) {
            (Storage::In, Stage::TessControl | Stage::TessEvaluation) => {
                builtin_variable(shader, BuiltinVariable::PatchVerticesIn)
            }
            _ => int(shader, shader.types.part_count(shader[first].ty) as i32),
        };
        copies.push(counting_loop(shader, count, |shader, vertex| {
            copies_of(shader, &arrayed, Some(vertex), &shared, &is_unused)
        })?);
    }
    Ok(copies)
}

/// Replaces `variables`. If there is a `vertex`, they have an element for each, and that is copied.
fn copies_of(
    shader: &mut Shader,
    variables: &[VariableId],
    vertex: Option<VariableId>,
    shared: &HashSet<u32>,
    is_unused: &[bool],
) -> Result<Vec<Subtree>> {
    let mut leaves = Vec::new();
    for &id in variables {
        let original = shader[id].clone();
        let whole = of_vertex(shader, id, vertex)?;
        let first = leaves.len();
        let name = if original.name == Name::EMPTY { "" } else { &shader[original.name] };
        let placement = Placement {
            name: name.to_owned(),
            qualifiers: original.qualifiers,
            layout: original.layout.clone(),
            span: original.span,
        };
        add_leaves(shader, whole, placement, &original, &mut leaves)?;
        // An unused input still has its place in the signature.
        leaves[first..].iter_mut().for_each(|leaf| leaf.is_used = !is_unused[id.index()]);
        make_private(shader, id);
    }
    connect(shader, leaves, vertex, shared)
}

fn of_vertex(shader: &mut Shader, id: VariableId, vertex: Option<VariableId>) -> Result<Subtree> {
    let whole = shader.name(id);
    let Some(vertex) = vertex else { return Ok(whole) };
    let vertex = shader.name(vertex);
    shader.build(Op::Index, [whole, vertex])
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
        let port = Variable { name, qualifiers, layout, span, ..original.clone() };
        leaves.push(Leaf { value, port, is_used: true });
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
fn connect(
    shader: &mut Shader,
    leaves: Vec<Leaf>,
    vertex: Option<VariableId>,
    shared: &HashSet<u32>,
) -> Result<Vec<Subtree>> {
    let mut vectors: HashMap<u32, VariableId> = HashMap::new();
    let mut copies = Vec::new();
    for Leaf { value, mut port, is_used } in leaves {
        let is_input = port.storage == Storage::In;
        let ty = shader.ty(value.id());
        let location = port.layout.get(LayoutKey::Location).filter(|it| shared.contains(it));
        let first = port.layout.remove(LayoutKey::Component).unwrap_or(0) as usize;
        let carried = if location.is_some() { ty.resized(4) } else { ty };
        port.ty = match shader.types.as_array(port.ty).filter(|_| vertex.is_some()) {
            Some((_, vertices)) => shader.types.array(carried, vertices),
            None => carried,
        };
        let port = match location.and_then(|location| vectors.get(&location)) {
            Some(&vector) => vector,
            None => declare_global(shader, port, None)?,
        };
        let mut carrier = of_vertex(shader, port, vertex)?;
        if let Some(location) = location {
            vectors.insert(location, port);
            let components = &[0, 1, 2, 3, 3, 3, 3][first.min(3)..][..ty.rows() as usize];
            carrier = swizzle(shader, carrier, components)?;
        }
        if is_used {
            let (target, source) = if is_input { (value, carrier) } else { (carrier, value) };
            copies.push(assign(shader, target, source)?);
        }
    }
    Ok(copies)
}
