//! Takes samplers and other opaque members out of structs, for uniforms and parameters alike.
//!
//! `struct S { float k; sampler2D map; }; uniform S s[2];` becomes
//! `struct S { float k; }; uniform S s[2];` and `uniform sampler2D s.map[2];`, with the dot in its
//! name. `f(s[i])` becomes `f(s[i], s.map[i])`.

use std::ops::Range;

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{
    Field, Holds, Layout, Length, NodeId, Op, Precision, Shader, Struct, Subtree, Type, Variable,
    VariableId,
};
use crate::tree_util::{
    Edits, assign, declare_local, deep_copy, indices, sequence, update_tree, uses_where,
};

/// What becomes of a type that is, or is an array of, a struct with something opaque inside.
#[derive(Clone, Default)]
struct Split {
    /// The struct without what is opaque, if anything is left.
    rest: Option<Type>,
    /// For each field, its position in `rest`, and which of the struct's opaque members lie in it.
    fields: Vec<(u32, Range<usize>)>,
}

struct Extractor {
    /// By struct.
    splits: Vec<Split>,
    /// By variable: what stands for its opaque members, depth first.
    parts: Vec<Vec<VariableId>>,
    /// How many of those there are in all.
    count: usize,
}

/// Splits every variable of such a struct.
///
/// # Errors
/// If that makes more variables than [`Limit::MaxInterfaceEntries`].
pub fn extract_struct_samplers(shader: &mut Shader) -> Result<()> {
    if !shader.types.struct_ids().any(|id| is_mixed(shader, Type::of_struct(id))) {
        return Ok(());
    }
    let uses = uses_where(shader, |id| is_mixed(shader, shader[id].ty));
    let mut extractor = Extractor {
        splits: Vec::new(),
        parts: vec![Vec::new(); shader.variable_ids().len()],
        count: 0,
    };
    for id in shader.types.struct_ids() {
        let split = extractor.split_struct(shader, shader[id].clone());
        extractor.splits.push(split);
    }
    let mut edits = Edits::default();
    for (id, declaration) in
        Vec::from_iter(shader.globals().filter(|&(id, _)| is_mixed(shader, shader[id].ty)))
    {
        let variables = extractor.split_variable(shader, id)?.into_iter();
        let declarations: Result<Vec<_>> =
            variables.map(|it| shader.build(Op::Declaration(it), [])).collect();
        edits.replace_statement(declaration, declarations?);
    }
    for (function, _) in Vec::from_iter(shader.definitions()) {
        for id in std::mem::take(&mut shader[function].parameters) {
            let new = if is_mixed(shader, shader[id].ty) {
                extractor.split_variable(shader, id)?
            } else {
                vec![id]
            };
            shader[function].parameters.extend(new);
        }
    }
    uses.into_iter().try_for_each(|(node, variable)| extractor.rewrite(shader, node, variable))?;
    update_tree(shader, edits)
}

fn is_mixed(shader: &Shader, ty: Type) -> bool {
    shader.types.holds(ty).contains(Holds::OPAQUE) && shader.types.innermost(ty).is_struct()
}

impl Extractor {
    fn split_of(&self, shader: &Shader, ty: Type) -> Option<&Split> {
        let id = shader.types.innermost(ty).struct_id().filter(|_| is_mixed(shader, ty))?;
        Some(&self.splits[id.index()])
    }

    /// `ty` without what is opaque, if anything is left.
    fn rest(&self, shader: &mut Shader, ty: Type) -> Option<Type> {
        match self.split_of(shader, ty) {
            Some(split) => split.rest.map(|rest| shader.types.with_innermost(ty, rest)),
            None => (!shader.types.innermost(ty).is_opaque()).then_some(ty),
        }
    }

    /// How many opaque members `ty` has, where an array counts once.
    fn members(&self, shader: &Shader, ty: Type) -> usize {
        match self.split_of(shader, ty) {
            Some(split) => split.fields.last().map_or(0, |(_, members)| members.end),
            None => shader.types.innermost(ty).is_opaque().into(),
        }
    }

    fn split_struct(&self, shader: &mut Shader, definition: Struct) -> Split {
        let mut kept = Vec::new();
        let mut fields = Vec::new();
        let mut next = 0_usize;
        for field in definition.fields {
            let end = next.saturating_add(self.members(shader, field.ty));
            fields.push((kept.len() as u32, std::mem::replace(&mut next, end)..end));
            kept.extend(self.rest(shader, field.ty).map(|ty| Field { ty, ..field }));
        }
        let is_needed = next > 0 && !kept.is_empty();
        let rest = is_needed.then(|| {
            Type::of_struct(shader.types.add_struct(Struct { fields: kept, ..definition }))
        });
        Split { rest, fields }
    }

    /// The variables that stand for `id`: itself if anything is left of it, and then its opaque
    /// members.
    fn split_variable(&mut self, shader: &mut Shader, id: VariableId) -> Result<Vec<VariableId>> {
        let whole = shader[id].clone();
        self.count = self.count.saturating_add(self.members(shader, whole.ty));
        shader.limits.check(
            self.count,
            Limit::MaxInterfaceEntries,
            whole.span,
            "structs hold too many samplers",
        )?;
        let mut parts = Vec::new();
        let mut pending =
            vec![(shader[whole.name].to_owned(), whole.ty, whole.precision, Vec::<Length>::new())];
        while let Some((name, ty, precision, mut dimensions)) = pending.pop() {
            dimensions.extend(shader.types.dimensions(ty));
            let innermost = shader.types.innermost(ty);
            let inside = shader
                .types
                .fields(innermost)
                .iter()
                .rev()
                .filter(|it| self.members(shader, it.ty) > 0);
            pending.extend(inside.map(|it| {
                (format!("{name}.{}", &shader[it.name]), it.ty, it.precision, dimensions.clone())
            }));
            if innermost.is_opaque() {
                let ty = dimensions
                    .iter()
                    .rfold(innermost, |ty, &length| shader.types.array(ty, length));
                let name = shader.names.intern(&name);
                let layout = Layout::default();
                parts.push(shader.add_variable(Variable {
                    name,
                    ty,
                    precision,
                    layout,
                    ..whole.clone()
                }));
            }
        }
        self.parts[id.index()].clone_from(&parts);
        if let Some(rest) = self.rest(shader, whole.ty) {
            shader[id].ty = rest;
            parts.insert(0, id);
        }
        Ok(parts)
    }

    /// Rewrites one use, up to the first selection that is no such struct any more.
    fn rewrite(&self, shader: &mut Shader, symbol: NodeId, variable: VariableId) -> Result<()> {
        let mut top = symbol;
        let mut first = 0;
        let mut steps = Vec::new();
        while let Some((split, parent)) =
            self.split_of(shader, shader.ty(top)).zip(shader.parent(top))
        {
            match shader.op(parent) {
                Op::Field(position) => {
                    let (position, members) = &split.fields[position as usize];
                    first += members.start;
                    steps.push(Op::Field(*position));
                }
                Op::Index => steps.push(Op::Index),
                _ => break,
            }
            top = parent;
        }
        let ty = shader.ty(top);
        let parts = &self.parts[variable.index()][first..][..self.members(shader, ty)];
        let only_indices = vec![Op::Index; steps.iter().filter(|&&step| step == Op::Index).count()];
        let rest = self.rest(shader, ty).map(|_| (variable, &steps));
        let paths =
            Vec::from_iter(rest.into_iter().chain(parts.iter().map(|&part| (part, &only_indices))));
        replace_selection(shader, top, &paths)
    }
}

/// Puts selections in the place of `old`, each a variable and the steps from it, with the indices
/// of `old`. If there are several, they are the arguments of a call.
fn replace_selection(
    shader: &mut Shader,
    old: NodeId,
    paths: &[(VariableId, &Vec<Op>)],
) -> Result<()> {
    let Some(user) = shader.parent(old) else { return Ok(()) };
    // The first selection computes each index and stores it for the others.
    let mut computed = Vec::new();
    let mut stored = Vec::new();
    let mut declarations = Vec::new();
    for index in indices(shader, old) {
        let mut index = shader.take(index);
        if paths.len() > 1 && shader.constant(index.id()).is_some() {
            stored.push(deep_copy(shader, index.id()));
        } else if paths.len() > 1 {
            let local = declare_local(
                shader,
                (shader.ty(index.id()), Precision::None),
                None,
                &mut declarations,
            )?;
            stored.push(shader.name(local));
            let target = shader.name(local);
            index = assign(shader, target, index)?;
        }
        computed.push(index);
    }
    let mut selections = Vec::new();
    for &(variable, steps) in paths {
        let mut indices = std::mem::take(&mut computed).into_iter();
        let whole = shader.name(variable);
        selections.push(steps.iter().try_fold(whole, |base, &step| {
            let index = if step == Op::Index { indices.next() } else { None };
            shader.build(step, [base].into_iter().chain(index))
        })?);
        computed = stored.iter().map(|index: &Subtree| deep_copy(shader, index.id())).collect();
    }
    let after = shader.position(old) + 1;
    shader.replace(old, selections.remove(0));
    if !selections.is_empty() {
        shader.splice(user, after..after, selections);
        shader.wrap(user, |shader, call| sequence(shader, declarations, call))?;
    }
    shader.check_growth("structs with samplers are passed too often")
}
