//! Changes how blocks store their matrices, and rewrites each access to one.
//!
//! A `row_major mat2x3 m` becomes the `column_major mat3x2` that has the same bytes, and a use of
//! it `transpose(m)`. A store goes the other way, and touches only the components that the source's
//! does.

use hashbrown::HashMap;

use crate::diagnostic::Result;
use crate::interface::Rules;
use crate::tree::{
    Builtin, Holds, Kind, LayoutKey, NodeId, Op, Shader, StructId, Subtree, Type, VariableId,
    has_side_effects,
};
use crate::tree_util::{
    array_length, assign, call_builtin, component, counting_loop, declare_local, deep_copy,
    expression, int, is_read, is_written, merge_swizzles, part, pin_indices, pin_operand, sequence,
    statements, surround, whole_selection,
};

/// What becomes of the matrices in a member of a block. Structs around them are declared anew.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::transforms) enum MatrixChange {
    Transpose,
    SetApart,
}

/// Changes the blocks that `is_wanted` accepts.
///
/// `change_of` takes the type of a member that holds a matrix, and whether that is `row_major`.
pub(in crate::transforms) fn change_matrices(
    shader: &mut Shader,
    is_wanted: fn(&Shader, VariableId) -> bool,
    change_of: fn(Type, bool) -> Option<MatrixChange>,
) -> Result<()> {
    let mut known = HashMap::new();
    let mut changed = HashMap::new();
    let blocks = Vec::from_iter(shader.globals().filter_map(|(id, _)| {
        let block = shader.types.block(shader[id].ty)?;
        is_wanted(shader, id).then_some((id, block))
    }));
    for (variable, block) in blocks {
        for (position, change) in change_members(shader, variable, block, change_of, &mut known) {
            changed.insert((block, position), change);
        }
    }
    if changed.is_empty() {
        return Ok(());
    }
    let change_at = |shader: &Shader, node| {
        let Op::Field(position) = shader.op(node) else { return None };
        let [base] = shader.operands(node);
        changed.get(&(shader.ty(base).struct_id()?, position as usize)).copied()
    };
    let members = Vec::from_iter(
        shader.find(Kind::Field).into_iter().filter_map(|it| Some((it, change_at(shader, it)?))),
    );
    // Those inside indices go first, since indices get copied.
    for (member, change) in members.into_iter().rev() {
        rewrite_access(shader, member, change)?;
    }
    Ok(())
}

fn holds_matrix(shader: &Shader, ty: Type) -> bool {
    shader.types.holds(ty).contains(Holds::MATRIX)
}

/// Returns the positions of the members that change, and how.
fn change_members(
    shader: &mut Shader,
    variable: VariableId,
    block: StructId,
    change_of: fn(Type, bool) -> Option<MatrixChange>,
    known: &mut HashMap<(Type, MatrixChange), Type>,
) -> Vec<(usize, MatrixChange)> {
    let rules = Rules::of_block(shader, variable);
    let mut changes = Vec::new();
    for (position, field) in shader[block].fields.iter().enumerate() {
        let is_row_major = rules.for_member(&field.layout).row_major;
        if is_row_major || holds_matrix(shader, field.ty) {
            changes.extend(change_of(field.ty, is_row_major).map(|change| (position, change)));
        }
    }
    if changes.is_empty() {
        return changes;
    }
    let mut fields = shader[block].fields.clone();
    for &(position, change) in &changes {
        fields[position].layout.remove(LayoutKey::RowMajor);
        fields[position].ty = stored_type(shader, fields[position].ty, change, known);
    }
    shader[variable].layout.remove(LayoutKey::RowMajor);
    shader.types.edit_struct(block, |block| block.fields = fields);
    changes
}

/// `ty` after `change`. `known` has the answers so far, so that each struct is copied once.
fn stored_type(
    shader: &mut Shader,
    ty: Type,
    change: MatrixChange,
    known: &mut HashMap<(Type, MatrixChange), Type>,
) -> Type {
    let inner = shader.types.innermost(ty);
    let new = if !holds_matrix(shader, inner) {
        inner
    } else if let Some(&new) = known.get(&(inner, change)) {
        new
    } else if let Some(scalar) = inner.scalar() {
        match change {
            MatrixChange::Transpose => Type::matrix(scalar, inner.rows(), inner.columns()),
            MatrixChange::SetApart => inner,
        }
    } else {
        let id = inner.struct_id().expect("what holds a matrix is one or a struct");
        let mut definition = shader[id].clone();
        for field in &mut definition.fields {
            field.ty = stored_type(shader, field.ty, change, known);
        }
        // The struct may be in use as it was too, and its name takes part in linking.
        if change == MatrixChange::Transpose {
            let name = format!("{}Transposed", &shader[definition.name]);
            definition.name = shader.names.intern(&name);
        }
        Type::of_struct(shader.types.add_struct(definition))
    };
    known.insert((inner, change), new);
    shader.types.with_innermost(ty, new)
}

/// Rewrites the access that starts at the block's member `member`.
fn rewrite_access(shader: &mut Shader, member: NodeId, change: MatrixChange) -> Result<()> {
    let whole = whole_selection(shader, member);
    // Then one selection at most stands on a column, and says which of its components are meant.
    merge_swizzles(shader, whole)?;
    let stored = stored_value(shader, member, whole);
    let ty = shader.ty(stored);
    let user = shader.parent(whole).unwrap_or(whole);
    let is_only_measured = ty.is_array() && shader.op(user) == Op::Length;
    let stays = !holds_matrix(shader, ty) || ty.is_matrix() && change == MatrixChange::SetApart;
    if stays || is_only_measured {
        return shader.retype([member]);
    }
    if is_written(shader, whole) {
        return rewrite_store(shader, member, stored, user);
    }
    shader.wrap(stored, |shader, value| {
        let mut pins = Vec::new();
        shader.retype([member])?;
        if !ty.is_matrix() {
            pin_indices(shader, stored, &mut pins)?;
        }
        let value = converted(shader, value, ty, change)?;
        sequence(shader, pins, value)
    })
}

/// The first selection on the way from `member` to `whole` that is a matrix or holds none, or else
/// `whole`. That is the value which is converted.
fn stored_value(shader: &Shader, member: NodeId, whole: NodeId) -> NodeId {
    let mut node = member;
    while node != whole && !shader.ty(node).is_matrix() && holds_matrix(shader, shader.ty(node)) {
        node = shader.parent(node).expect("`whole` is above it");
    }
    node
}

/// `value` as a `ty`, from which it differs by `change`. Unless it is a matrix, it has no side
/// effects.
fn converted(
    shader: &mut Shader,
    value: Subtree,
    ty: Type,
    change: MatrixChange,
) -> Result<Subtree> {
    shader.check_growth("transposing this would take too much code")?;
    if ty.is_matrix() && change == MatrixChange::Transpose {
        return call_builtin(shader, Builtin::Transpose, [value]);
    }
    if ty.is_matrix() || !holds_matrix(shader, ty) {
        return Ok(value);
    }
    if let Some((element, length)) = shader.types.as_array(ty) {
        let precision = shader.precision(value.id());
        let mut statements = Vec::new();
        let copy = declare_local(shader, (ty, precision), None, &mut statements)?;
        let length = array_length(shader, length)?;
        statements.push(counting_loop(shader, length, |shader, i| {
            let old = expression!(shader, "$value[$i]", value, i)?;
            let new = converted(shader, old, element, change)?;
            statements!(shader, "$copy[$i] = $new;", copy, i, new)
        })?);
        let copy = shader.name(copy);
        return sequence(shader, statements, copy);
    }
    let mut members = Vec::new();
    for position in 0..shader.types.fields(ty).len() {
        let member = part(shader, value.id(), position)?;
        members.push(converted(shader, member, shader.types.fields(ty)[position].ty, change)?);
    }
    shader.construct(ty, members)
}

/// Lets `user`, which writes all or a part of `stored`, work on a temporary, and stores that
/// afterwards.
fn rewrite_store(shader: &mut Shader, member: NodeId, stored: NodeId, user: NodeId) -> Result<()> {
    let whole = whole_selection(shader, stored);
    let ty = shader.ty(stored);
    let mut before = Vec::new();
    // The operands before it keep their turn, and `m += f()` reads `m` last.
    let is_read_last = matches!(shader.op(user), Op::Assign(Some(_)))
        && has_side_effects(shader, shader.children(user)[1]);
    let last_pinned = if is_read_last { 1 } else { shader.position(whole) };
    for position in 0..=last_pinned {
        pin_operand(shader, shader.children(user)[position], &mut before)?;
    }
    let is_loaded = is_read(shader, whole);
    let mut store = Store { member, stored, ty, is_loaded, before, after: Vec::new() };
    if stored == whole {
        shader.wrap(stored, |shader, _| store.replace_whole(shader))?;
    } else {
        let column = shader.parent(stored).expect("`whole` is above it");
        store.replace_column(shader, column)?;
    }
    shader.wrap(user, |shader, user| surround(shader, store.before, user, store.after))
}

/// A write to a transposed value, and the statements that go around it.
struct Store {
    member: NodeId,
    /// The transposed value, a selection without side effects.
    stored: NodeId,
    /// Its type in the source.
    ty: Type,
    /// Whether the old value is read too.
    is_loaded: bool,
    before: Vec<Subtree>,
    after: Vec<Subtree>,
}

impl Store {
    /// Declares the temporary that is written instead. It starts as `old` if that is read.
    fn declare_copy(&mut self, shader: &mut Shader, old: Subtree) -> Result<VariableId> {
        let typed = (shader.ty(old.id()), shader.precision(self.stored));
        declare_local(shader, typed, self.is_loaded.then_some(old), &mut self.before)
    }

    /// What stands in for the whole value, which has been taken out of the tree.
    fn replace_whole(&mut self, shader: &mut Shader) -> Result<Subtree> {
        shader.retype([self.member])?;
        let old = deep_copy(shader, self.stored);
        let target = deep_copy(shader, self.stored);
        let old = converted(shader, old, self.ty, MatrixChange::Transpose)?;
        let copy = self.declare_copy(shader, old)?;
        let new = shader.name(copy);
        let new = converted(shader, new, shader.ty(self.stored), MatrixChange::Transpose)?;
        self.after.push(assign(shader, target, new)?);
        Ok(shader.name(copy))
    }

    /// Replaces `column`, which indexes the matrix, or the component that is selected from it.
    fn replace_column(&mut self, shader: &mut Shader, column: NodeId) -> Result<()> {
        let selector = shader
            .parent(column)
            .filter(|&parent| shader.op(parent).is_selection() && shader.position(column) == 0);
        let [_, index] = shader.operands(column);
        let _ = shader.take_operands::<2>(column);
        shader.retype([self.member])?;
        let rows: Vec<u8> = match selector.map(|selector| shader.op(selector)) {
            Some(Op::Swizzle(swizzle)) => swizzle.iter().collect(),
            _ => (0..self.ty.rows() as u8).collect(),
        };
        // One component is still an l-value, which an atomic function needs.
        if let Some(selector) = selector
            && shader.ty(selector).is_scalar()
        {
            let row = match *shader.children(selector) {
                [_, row] => shader.take(row),
                _ => int(shader, rows[0].into()),
            };
            let cell = self.cell(shader, index, row)?;
            shader.replace(selector, cell);
            return Ok(());
        }
        let matrix = deep_copy(shader, self.stored);
        let at = deep_copy(shader, index);
        let old = expression!(shader, "transpose($matrix)[$at]", matrix, at)?;
        let copy = self.declare_copy(shader, old)?;
        for row in rows {
            let position = int(shader, row.into());
            let new = component(shader, copy, row.into())?;
            let target = self.cell(shader, index, position)?;
            self.after.push(assign(shader, target, new)?);
        }
        let copy = shader.name(copy);
        shader.replace(column, copy);
        Ok(())
    }

    /// Where the component that the source calls `matrix[column][row]` is now.
    fn cell(&self, shader: &mut Shader, column: NodeId, row: Subtree) -> Result<Subtree> {
        let matrix = deep_copy(shader, self.stored);
        let column = deep_copy(shader, column);
        expression!(shader, "$matrix[$row][$column]", matrix, row, column)
    }
}
