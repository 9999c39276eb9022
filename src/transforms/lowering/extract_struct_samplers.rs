//! Takes samplers and other opaque members out of structs, for uniforms and parameters alike.
//!
//! `struct S { float k; sampler2D map; }; uniform S s[2];` becomes
//! `struct S { float k; }; uniform S s[2];` and `uniform sampler2D s.map[2];`, with the dot in its
//! name. `f(s[i])` becomes `f(s[i], s.map[i])`.

use std::ops::Range;

use crate::diagnostic::Result;
use crate::dialect::Limit;
use crate::tree::{
    Field, FunctionId, Holds, Layout, Length, NodeId, Op, Precision, Shader, Struct, Subtree, Type,
    Variable, VariableId,
};
use crate::tree_util::{
    Edits, assign, declare_local, deep_copy, indices, sequence, update_tree, uses_where,
};

/// What becomes of a *mixed* type: a struct with something opaque inside, or an array of such.
struct Split {
    /// The struct without what is opaque, if anything is left.
    rest: Option<Type>,
    fields: Vec<SplitField>,
}

struct SplitField {
    /// Its position in [`Split::rest`].
    position: u32,
    /// Which of the struct's opaque members lie in it.
    members: Range<usize>,
}

/// A member of a variable, at any depth.
struct Member {
    /// Its path without indices, such as `s.map`.
    name: String,
    ty: Type,
    precision: Precision,
    /// The lengths of the arrays that it lies in, outermost first.
    dimensions: Vec<Length>,
}

/// A variable, and the [`Op::Field`]s and [`Op::Index`]es that select from it.
struct Path<'a> {
    variable: VariableId,
    steps: &'a [Op],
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
    let edits = extractor.split_globals(shader)?;
    extractor.split_parameters(shader)?;
    for (node, variable) in uses {
        extractor.rewrite(shader, node, variable)?;
    }
    update_tree(shader, edits)
}

fn is_mixed(shader: &Shader, ty: Type) -> bool {
    shader.types.holds(ty).contains(Holds::OPAQUE) && shader.types.innermost(ty).is_struct()
}

impl Extractor {
    fn split_of(&self, shader: &Shader, ty: Type) -> Option<&Split> {
        if !is_mixed(shader, ty) {
            return None;
        }
        let id = shader.types.innermost(ty).struct_id()?;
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
            Some(split) => split.fields.last().map_or(0, |field| field.members.end),
            None => shader.types.innermost(ty).is_opaque().into(),
        }
    }

    fn split_struct(&self, shader: &mut Shader, definition: Struct) -> Split {
        let mut kept = Vec::new();
        let mut fields = Vec::new();
        let mut count = 0_usize;
        for field in definition.fields {
            let end = count.saturating_add(self.members(shader, field.ty));
            fields.push(SplitField { position: kept.len() as u32, members: count..end });
            count = end;
            if let Some(ty) = self.rest(shader, field.ty) {
                kept.push(Field { ty, ..field });
            }
        }
        let mut rest = None;
        if count > 0 && !kept.is_empty() {
            let id = shader.types.add_struct(Struct { fields: kept, ..definition });
            rest = Some(Type::of_struct(id));
        }
        Split { rest, fields }
    }

    /// Returns the edits that replace their declarations.
    fn split_globals(&mut self, shader: &mut Shader) -> Result<Edits> {
        let mut edits = Edits::default();
        let globals: Vec<(VariableId, NodeId)> = shader.globals().collect();
        for (id, declaration) in globals {
            if !is_mixed(shader, shader[id].ty) {
                continue;
            }
            let mut declarations = Vec::new();
            for variable in self.split_variable(shader, id)? {
                declarations.push(shader.build(Op::Declaration(variable), [])?);
            }
            edits.replace_statement(declaration, declarations);
        }
        Ok(edits)
    }

    fn split_parameters(&mut self, shader: &mut Shader) -> Result<()> {
        let definitions: Vec<(FunctionId, NodeId)> = shader.definitions().collect();
        for (function, _) in definitions {
            let mut parameters = Vec::new();
            for id in shader[function].parameters.clone() {
                if is_mixed(shader, shader[id].ty) {
                    parameters.extend(self.split_variable(shader, id)?);
                } else {
                    parameters.push(id);
                }
            }
            shader[function].parameters = parameters;
        }
        Ok(())
    }

    /// The variables that stand for `id`: itself if anything is left of it, and then its opaque
    /// members.
    fn split_variable(&mut self, shader: &mut Shader, id: VariableId) -> Result<Vec<VariableId>> {
        let whole = shader[id].clone();
        self.count = self.count.saturating_add(self.members(shader, whole.ty));
        let message = "structs hold too many samplers";
        shader.limits.check(self.count, Limit::MaxInterfaceEntries, whole.span, message)?;
        let mut parts = self.add_opaque_members(shader, &whole);
        self.parts[id.index()].clone_from(&parts);
        if let Some(rest) = self.rest(shader, whole.ty) {
            shader[id].ty = rest;
            parts.insert(0, id);
        }
        Ok(parts)
    }

    /// Adds a variable for each opaque member of `whole`, depth first.
    fn add_opaque_members(&self, shader: &mut Shader, whole: &Variable) -> Vec<VariableId> {
        let mut variables = Vec::new();
        let mut pending = vec![Member {
            name: shader[whole.name].to_owned(),
            ty: whole.ty,
            precision: whole.precision,
            dimensions: Vec::new(),
        }];
        while let Some(mut member) = pending.pop() {
            member.dimensions.extend(shader.types.dimensions(member.ty));
            let innermost = shader.types.innermost(member.ty);
            if innermost.is_opaque() {
                let mut ty = innermost;
                for &length in member.dimensions.iter().rev() {
                    ty = shader.types.array(ty, length);
                }
                let name = shader.names.intern(&member.name);
                let precision = member.precision;
                let layout = Layout::default();
                let variable = Variable { name, ty, precision, layout, ..whole.clone() };
                variables.push(shader.add_variable(variable));
            }
            for field in shader.types.fields(innermost).iter().rev() {
                if self.members(shader, field.ty) > 0 {
                    pending.push(Member {
                        name: format!("{}.{}", member.name, &shader[field.name]),
                        ty: field.ty,
                        precision: field.precision,
                        dimensions: member.dimensions.clone(),
                    });
                }
            }
        }
        variables
    }

    /// Rewrites one use, up to the first selection that is no longer mixed.
    fn rewrite(&self, shader: &mut Shader, symbol: NodeId, variable: VariableId) -> Result<()> {
        let mut top = symbol;
        let mut first_member = 0;
        let mut steps_in_rest = Vec::new();
        // An opaque member has become an array, so only the indices apply to it.
        let mut steps_in_member = Vec::new();
        while let Some(split) = self.split_of(shader, shader.ty(top))
            && let Some(parent) = shader.parent(top)
        {
            match shader.op(parent) {
                Op::Field(position) => {
                    let field = &split.fields[position as usize];
                    first_member += field.members.start;
                    steps_in_rest.push(Op::Field(field.position));
                }
                Op::Index => {
                    steps_in_rest.push(Op::Index);
                    steps_in_member.push(Op::Index);
                }
                _ => break,
            }
            top = parent;
        }
        let ty = shader.ty(top);
        let mut paths = Vec::new();
        if self.rest(shader, ty).is_some() {
            paths.push(Path { variable, steps: &steps_in_rest });
        }
        for &member in &self.parts[variable.index()][first_member..][..self.members(shader, ty)] {
            paths.push(Path { variable: member, steps: &steps_in_member });
        }
        replace_selection(shader, top, &paths)
    }
}

/// Replaces `old` with `paths`, which get its indices. If there are several, they are the arguments
/// of a call.
fn replace_selection(shader: &mut Shader, old: NodeId, paths: &[Path<'_>]) -> Result<()> {
    let Some(user) = shader.parent(old) else { return Ok(()) };
    // The first selection computes each index and stores it for the others.
    let mut computed = Vec::new();
    let mut stored = Vec::new();
    let mut declarations = Vec::new();
    for index in indices(shader, old) {
        let value = shader.take(index);
        if paths.len() == 1 {
            computed.push(value);
        } else if shader.constant(index).is_some() {
            stored.push(deep_copy(shader, index));
            computed.push(value);
        } else {
            let typed = (shader.ty(index), Precision::None);
            let local = declare_local(shader, typed, None, &mut declarations)?;
            stored.push(shader.name(local));
            let target = shader.name(local);
            computed.push(assign(shader, target, value)?);
        }
    }
    let first = select(shader, &paths[0], computed)?;
    let mut others = Vec::new();
    for path in &paths[1..] {
        let copies = stored.iter().map(|index| deep_copy(shader, index.id())).collect();
        others.push(select(shader, path, copies)?);
    }
    let after = shader.position(old) + 1;
    shader.replace(old, first);
    if !others.is_empty() {
        shader.splice(user, after..after, others);
        shader.wrap(user, |shader, call| sequence(shader, declarations, call))?;
    }
    shader.check_growth("structs with samplers are passed too often")
}

fn select(shader: &mut Shader, path: &Path<'_>, indices: Vec<Subtree>) -> Result<Subtree> {
    let mut indices = indices.into_iter();
    let mut selection = shader.name(path.variable);
    for &step in path.steps {
        let mut operands = vec![selection];
        if step == Op::Index {
            operands.extend(indices.next());
        }
        selection = shader.build(step, operands)?;
    }
    Ok(selection)
}
