//! Fixes at its default each specialisation constant that the target cannot let the host set.
//!
//! With `float a[N];` in a function, `layout(constant_id = 0) const int N = 4;` becomes
//! `const int N = 4;`. WGSL lets an override size only a work group, and an array in shared memory.

use crate::diagnostic::{Diagnostic, Span};
use crate::tree::{
    BuiltinVariable, Kind, Known, LayoutKey, Length, NodeId, Op, Scalar, Shader, Storage, Type,
    Variable, VariableId,
};

const SIZE_IDS: [LayoutKey; 3] =
    [LayoutKey::LocalSizeXId, LayoutKey::LocalSizeYId, LayoutKey::LocalSizeZId];

const IS_LENGTH: &str = "it is the length of an array";

/// The arrays whose length a target lets the host set. No member of a struct is among them, and
/// no array that is used as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Specializable {
    /// None.
    Nothing,
    /// Those in shared memory, by their first dimension. Such a target has no constants of 8 or 64
    /// bits to set either.
    SharedArrays,
    /// Those in variables, if the length is computed from scalars.
    Variables,
}

/// Fixes those constants, each with a warning.
pub fn freeze_constants(shader: &mut Shader, arrays: Specializable) {
    let is_specialized = |id: VariableId| matches!(shader[id].known, Known::Specialized(_));
    if !shader.variable_ids().any(is_specialized) {
        return;
    }
    let initializers = initializers(shader);
    let mut lengths = fixed_lengths(shader, arrays);
    if arrays == Specializable::Variables {
        lengths.extend(lengths_from_vectors(shader, &initializers));
        lengths.extend(lengths_out_of_scope(shader, &initializers));
    }
    freeze_all_in(shader, lengths, &initializers, IS_LENGTH);

    if arrays != Specializable::SharedArrays {
        return;
    }
    let mut odd = Vec::new();
    for (id, _) in shader.globals() {
        let is_overridable = matches!(
            shader.types.innermost(shader[id].ty).scalar(),
            None | Some(
                Scalar::Bool | Scalar::Int | Scalar::Uint | Scalar::Float | Scalar::Float16
            )
        );
        if !is_overridable && matches!(shader[id].known, Known::Specialized(_)) {
            odd.push(id);
        }
    }
    let uses = odd.into_iter().map(|id| shader.name(id).id()).collect();
    freeze_all_in(shader, uses, &initializers, "WGSL has no override of its type");
}

/// Fixes every constant, and the size of the work group, for a host that can set none.
pub fn freeze_all_constants(shader: &mut Shader, reason: &str) {
    for id in shader.variable_ids().collect::<Vec<_>>() {
        freeze(shader, id, reason);
    }
    for key in SIZE_IDS {
        shader.properties.input.remove(key);
    }
}

/// Fixes the constants that size arrays of inputs, outputs or resources, each with a warning. Other
/// passes take those arrays apart.
pub fn freeze_interface_lengths(shader: &mut Shader) {
    let declared = shader.globals().map(|(id, _)| id);
    let mut lengths = Vec::new();
    for id in declared.chain(shader.builtins().map(|(_, id)| id)) {
        let Variable { storage, ty, .. } = shader[id];
        if matches!(storage, Storage::Uniform | Storage::Buffer | Storage::In | Storage::Out) {
            lengths.extend(specialized_lengths(shader, ty).flatten());
        }
    }
    freeze_all_in(shader, lengths, &initializers(shader), IS_LENGTH);
}

/// The initialiser of each variable, by its index.
fn initializers(shader: &Shader) -> Vec<Option<NodeId>> {
    let mut initializers = vec![None; shader.variable_ids().len()];
    for declaration in shader.find_including_detached(Kind::Declaration) {
        if let Some(id) = shader.declared(declaration) {
            initializers[id.index()] = shader.children(declaration).first().copied();
        }
    }
    initializers
}

fn specialized_lengths(shader: &Shader, ty: Type) -> impl Iterator<Item = Option<NodeId>> {
    shader.types.dimensions(ty).map(|length| match length {
        Length::Specialized(size, _) => Some(size),
        _ => None,
    })
}

/// The lengths of arrays that the target must know.
fn fixed_lengths(shader: &Shader, arrays: Specializable) -> Vec<NodeId> {
    let mut lengths = Vec::new();
    for member in shader.types.struct_ids().flat_map(|id| &shader[id].fields) {
        lengths.extend(specialized_lengths(shader, member.ty).flatten());
    }
    for declaration in shader.find_including_detached(Kind::Declaration) {
        if let Some(id) = shader.declared(declaration)
            && shader[id].ty.is_array()
            && shader.is_attached(declaration)
        {
            let overridable = match (arrays, shader[id].storage) {
                (Specializable::Variables, _) => usize::MAX,
                (Specializable::SharedArrays, Storage::Shared) => 1,
                _ => 0,
            };
            lengths.extend(specialized_lengths(shader, shader[id].ty).skip(overridable).flatten());
        }
    }
    // Such an array is no value either.
    for node in shader.node_ids().filter(|&node| shader.ty(node).is_array()) {
        let user = shader.parent(node).map(|parent| shader.op(parent));
        if !matches!(user, None | Some(Op::Index | Op::Length)) && shader.is_attached(node) {
            lengths.extend(specialized_lengths(shader, shader.ty(node)).flatten());
        }
    }
    for (function, _) in shader.definitions() {
        for &parameter in &shader[function].parameters {
            lengths.extend(specialized_lengths(shader, shader[parameter].ty).flatten());
        }
    }
    lengths
}

/// The lengths that depend on a vector, other than the size of the work group.
fn lengths_from_vectors(shader: &Shader, initializers: &[Option<NodeId>]) -> Vec<NodeId> {
    let mut is_from_vector = vec![false; initializers.len()];
    let has_vector = |expression: NodeId, is_from_vector: &[bool]| {
        shader.descendants(expression).any(|node| match shader.symbol(node) {
            Some(id) if shader[id].builtin.is_some() => false,
            Some(id) if is_from_vector[id.index()] => true,
            _ => shader.ty(node).is_vector(),
        })
    };
    let mut lengths = Vec::new();
    // A constant is declared after those that it names.
    for id in shader.variable_ids() {
        if let (Known::Specialized(_), Some(value)) = (shader[id].known, initializers[id.index()]) {
            is_from_vector[id.index()] = has_vector(value, &is_from_vector);
        }
        let own = specialized_lengths(shader, shader[id].ty).flatten();
        lengths.extend(own.filter(|&length| has_vector(length, &is_from_vector)));
    }
    lengths
}

/// The lengths that name a local constant of another function, as those in a function's copy do, or
/// a later constant, as that of an array which is declared twice can.
fn lengths_out_of_scope(shader: &Shader, initializers: &[Option<NodeId>]) -> Vec<NodeId> {
    let mut lengths = Vec::new();
    for declaration in shader.find(Kind::Declaration) {
        let Some(id) = shader.declared(declaration) else { continue };
        let is_foreign = |constant: VariableId| {
            let home = initializers[constant.index()].and_then(|it| shader.enclosing_function(it));
            match shader[constant].storage {
                Storage::Local => home != shader.enclosing_function(declaration),
                _ => shader[constant].builtin.is_none() && constant.index() > id.index(),
            }
        };
        lengths.extend(specialized_lengths(shader, shader[id].ty).flatten().filter(|&length| {
            shader.descendants(length).filter_map(|node| shader.symbol(node)).any(is_foreign)
        }));
    }
    lengths
}

/// Fixes the constants that the expressions in `pending` depend on.
fn freeze_all_in(
    shader: &mut Shader,
    mut pending: Vec<NodeId>,
    initializers: &[Option<NodeId>],
    reason: &str,
) {
    while let Some(expression) = pending.pop() {
        let named: Vec<VariableId> =
            shader.descendants(expression).filter_map(|node| shader.symbol(node)).collect();
        for id in named {
            if matches!(shader[id].known, Known::Specialized(_)) {
                freeze(shader, id, reason);
                pending.extend(initializers.get(id.index()).copied().flatten());
            }
        }
    }
}

fn freeze(shader: &mut Shader, id: VariableId, reason: &str) {
    let Known::Specialized(default) = shader[id].known else { return };
    shader[id].known = Known::Constant(default);
    let is_size = shader[id].builtin == Some(BuiltinVariable::WorkGroupSize);
    let number = shader[id].layout.remove(LayoutKey::ConstantId);
    if number.is_some() {
        let message = format!("this specialisation constant keeps its default value: {reason}");
        shader.warnings.push(Diagnostic::warning(shader[id].span, message));
    }
    // The host sets a size of the work group together with a constant that has its number.
    let sizes = shader.properties.work_group_ids();
    if !is_size && (number.is_none() || !sizes.contains(&number)) || sizes == [None; 3] {
        return;
    }
    for key in SIZE_IDS {
        shader.properties.input.remove(key);
    }
    let message = format!("the size of the work group keeps its default value: {reason}");
    shader.warnings.push(Diagnostic::warning(Span::NONE, message));
    let is_linked = |&other: &VariableId| {
        let number = shader[other].layout.get(LayoutKey::ConstantId);
        shader[other].builtin == Some(BuiltinVariable::WorkGroupSize)
            || number.is_some() && sizes.contains(&number)
    };
    let linked: Vec<VariableId> = shader.variable_ids().filter(is_linked).collect();
    for other in linked {
        freeze(shader, other, reason);
    }
}
