//! macOS reads `row_major` matrices wrongly.
//!
//! A `row_major mat2x3 m` becomes the `column_major mat3x2` that has the same bytes, and a use of
//! it `transpose(m)`. A store goes the other way, and touches only the components that the source's
//! does.
//!
//! The host must take layouts from reflection: the driver now describes the transposed matrix. So
//! blocks that only the driver can lay out, `shared` and `packed` ones, stay as they are.

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::Result;
use crate::dialect::Api;
use crate::interface::Rules;
use crate::tree::{
    Builtin, Holds, Kind, LayoutGroup, LayoutKey, NodeId, Op, Shader, StructId, Subtree, Type,
    TypeKind, VariableId,
};
use crate::tree_util::{
    array_length, assign, call_builtin, component, counting_loop, declare_local, deep_copy,
    expression, int, is_read, is_written, merge_swizzles, part, pin_indices, pin_operand, sequence,
    statements, surround, whole_selection,
};

/// Transposes each such member, and every access to it.
///
/// # Errors
/// If that takes too much code.
pub fn row_to_column_major(shader: &mut Shader) -> Result<()> {
    let blocks = shader
        .globals()
        .filter_map(|(variable, _)| Some((variable, shader.types.block(shader[variable].ty)?)));
    let mut transposed = HashMap::new();
    let mut changed = HashSet::new();
    for (variable, block) in Vec::from_iter(blocks) {
        changed.extend(
            transpose_members(shader, variable, block, &mut transposed)
                .into_iter()
                .map(|it| (block, it)),
        );
    }
    if changed.is_empty() {
        return Ok(());
    }
    let is_changed =
        |node: NodeId| match (shader.op(node), shader.ty(shader.children(node)[0]).struct_id()) {
            (Op::Field(position), Some(block)) => changed.contains(&(block, position as usize)),
            _ => false,
        };
    // Those inside indices go first, since indices get copied.
    shader
        .find_where(Kind::Field, is_changed)
        .into_iter()
        .rev()
        .try_for_each(|member| rewrite_access(shader, member))
}

/// Returns the positions of the members that were `row_major`.
fn transpose_members(
    shader: &mut Shader,
    variable: VariableId,
    block: StructId,
    known: &mut HashMap<Type, Type>,
) -> Vec<usize> {
    let rules = Rules::of_block(shader, variable);
    let packing = shader[variable].layout.choice(LayoutGroup::Packing);
    let is_laid_out = packing.map_or(shader.dialect.api == Api::Vulkan, |it| {
        !matches!(it, LayoutKey::Shared | LayoutKey::Packed)
    });
    let is_by_rows =
        |&it: &usize| is_laid_out && rules.for_member(&shader[block].fields[it].layout).row_major;
    let positions: Vec<usize> = (0..shader[block].fields.len()).filter(is_by_rows).collect();
    if positions.is_empty() {
        return positions;
    }
    let mut fields = shader[block].fields.clone();
    for &position in &positions {
        fields[position].layout.remove(LayoutKey::RowMajor);
        fields[position].ty = transposed_type(shader, fields[position].ty, known);
    }
    shader[variable].layout.remove(LayoutKey::RowMajor);
    shader.types.edit_struct(block, |block| block.fields = fields);
    positions
}

fn transposed_type(shader: &mut Shader, ty: Type, known: &mut HashMap<Type, Type>) -> Type {
    let inner = shader.types.innermost(ty);
    let new = match (inner.scalar(), inner.struct_id()) {
        _ if !shader.types.holds(inner).contains(Holds::MATRIX) => inner,
        _ if known.contains_key(&inner) => known[&inner],
        (Some(scalar), _) => Type::matrix(scalar, inner.rows(), inner.columns()),
        (None, id) => {
            let mut definition =
                shader[id.expect("what holds a matrix is one or a struct")].clone();
            definition
                .fields
                .iter_mut()
                .for_each(|field| field.ty = transposed_type(shader, field.ty, known));
            // The struct may be in use as it was too, and its name takes part in linking.
            definition.name =
                shader.names.intern(&format!("{}Transposed", &shader[definition.name]));
            Type::of_struct(shader.types.add_struct(definition))
        }
    };
    known.insert(inner, new);
    shader.types.with_innermost(ty, new)
}

/// Rewrites the access that starts at the block's member `member`.
fn rewrite_access(shader: &mut Shader, member: NodeId) -> Result<()> {
    let holds_matrix =
        |shader: &Shader, node: NodeId| shader.types.holds(shader.ty(node)).contains(Holds::MATRIX);
    let whole = whole_selection(shader, member);
    // Then one selection at most stands on a column, and says which of its components are meant.
    merge_swizzles(shader, whole)?;
    // The outermost selection that has changed its type, or the first that has not.
    let parts: Vec<NodeId> =
        shader.selections(whole).take_while(|&part| part != member).chain([member]).collect();
    let is_end = |&part: &NodeId| shader.ty(part).is_matrix() || !holds_matrix(shader, part);
    let stored = parts.into_iter().rfind(is_end).unwrap_or(whole);
    let ty = shader.ty(stored);
    let user = shader.parent(whole).unwrap_or(whole);
    if !holds_matrix(shader, stored) || ty.is_array() && shader.op(user) == Op::Length {
        shader.retype([member])
    } else if is_written(shader, whole) {
        rewrite_store(shader, member, stored, user)
    } else {
        shader.wrap(stored, |shader, value| {
            let mut pins = Vec::new();
            shader.retype([member])?;
            if !ty.is_matrix() {
                pin_indices(shader, stored, &mut pins)?;
            }
            let value = converted(shader, value, ty)?;
            sequence(shader, pins, value)
        })
    }
}

/// `value` with each matrix transposed, which makes it a `ty`. Unless it is a matrix, it has no
/// side effects.
fn converted(shader: &mut Shader, value: Subtree, ty: Type) -> Result<Subtree> {
    shader.check_growth("transposing this would take too much code")?;
    match shader.types.kind(ty) {
        _ if ty.is_matrix() => call_builtin(shader, Builtin::Transpose, [value]),
        _ if !shader.types.holds(ty).contains(Holds::MATRIX) => Ok(value),
        TypeKind::Array(element, length) => {
            let mut statements = Vec::new();
            let copy =
                declare_local(shader, (ty, shader.precision(value.id())), None, &mut statements)?;
            let length = array_length(shader, length)?;
            statements.push(counting_loop(shader, length, |shader, i| {
                let part = expression!(shader, "$value[$i]", value, i)?;
                statements!(
                    shader,
                    "$copy[$i] = $part;",
                    copy,
                    i,
                    part = converted(shader, part, element)?
                )
            })?);
            let copy = shader.name(copy);
            sequence(shader, statements, copy)
        }
        _ => {
            let mut parts = Vec::new();
            for position in 0..shader.types.fields(ty).len() {
                let member = part(shader, value.id(), position)?;
                parts.push(converted(shader, member, shader.types.fields(ty)[position].ty)?);
            }
            shader.construct(ty, parts)
        }
    }
}

/// Lets `user`, which writes all or a part of `stored`, work on a temporary, and stores that
/// afterwards.
fn rewrite_store(shader: &mut Shader, member: NodeId, stored: NodeId, user: NodeId) -> Result<()> {
    let whole = whole_selection(shader, stored);
    let ty = shader.ty(stored);
    let mut statements = Vec::new();
    // The operands before it keep their turn.
    for position in 0..=shader.position(whole) {
        pin_operand(shader, shader.children(user)[position], &mut statements)?;
    }
    let is_loaded = is_read(shader, whole);
    let mut stores = Vec::new();
    let mut place =
        Place { member, stored, ty, is_loaded, before: &mut statements, after: &mut stores };
    match shader.parent(stored).filter(|_| stored != whole) {
        Some(column) => place.column(shader, column)?,
        None => shader.wrap(stored, |shader, _| place.whole(shader))?,
    }
    shader.wrap(user, |shader, user| surround(shader, statements, user, stores))
}

/// A selection without side effects that is written, and the statements that go around its user.
struct Place<'a> {
    member: NodeId,
    stored: NodeId,
    /// As the source has it.
    ty: Type,
    is_loaded: bool,
    before: &'a mut Vec<Subtree>,
    after: &'a mut Vec<Subtree>,
}

impl Place<'_> {
    fn copy(&mut self, shader: &mut Shader, old: Subtree) -> Result<VariableId> {
        let typed = (shader.ty(old.id()), shader.precision(self.stored));
        declare_local(shader, typed, self.is_loaded.then_some(old), self.before)
    }

    /// What stands in for all of it, once it has been taken out.
    fn whole(&mut self, shader: &mut Shader) -> Result<Subtree> {
        shader.retype([self.member])?;
        let [old, target] = [(); 2].map(|()| deep_copy(shader, self.stored));
        let old = converted(shader, old, self.ty)?;
        let own = self.copy(shader, old)?;
        let new = shader.name(own);
        let new = converted(shader, new, shader.ty(self.stored))?;
        self.after.push(assign(shader, target, new)?);
        Ok(shader.name(own))
    }

    /// Replaces `column`, which indexes the matrix, or the component that is selected from it.
    fn column(&mut self, shader: &mut Shader, column: NodeId) -> Result<()> {
        let selector = shader
            .parent(column)
            .filter(|&it| shader.op(it).is_selection() && shader.position(column) == 0);
        let [_matrix, at] = shader.take_operands(column);
        shader.retype([self.member])?;
        let stored = self.stored;
        let cell = |shader: &mut Shader, row: Subtree| {
            expression!(
                shader,
                "$matrix[$row][$at]",
                matrix = deep_copy(shader, stored),
                row,
                at = deep_copy(shader, at.id())
            )
        };
        let rows: Vec<u8> = match selector.map(|it| shader.op(it)) {
            Some(Op::Swizzle(swizzle)) => swizzle.iter().collect(),
            _ => (0..self.ty.rows() as u8).collect(),
        };
        // One component is still an l-value, which an atomic function needs.
        if let Some(component) = selector.filter(|&it| shader.ty(it).is_scalar()) {
            let row = match *shader.children(component) {
                [_, row] => shader.take(row),
                _ => int(shader, rows[0].into()),
            };
            return cell(shader, row).map(|cell| shader.replace(component, cell));
        }
        let old = expression!(
            shader,
            "transpose($matrix)[$at]",
            matrix = deep_copy(shader, stored),
            at = deep_copy(shader, at.id())
        )?;
        let own = self.copy(shader, old)?;
        for row in rows {
            let position = int(shader, row.into());
            let new = component(shader, own, row.into())?;
            let target = cell(shader, position)?;
            self.after.push(assign(shader, target, new)?);
        }
        let own = shader.name(own);
        shader.replace(column, own);
        Ok(())
    }
}
