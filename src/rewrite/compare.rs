//! Checks that rewritten text parses to the tree that it was made for.

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::Span;
use crate::interface::interface_name;
use crate::tree::evaluate::{self, Operand};
use crate::tree::{
    FunctionId, Jump, Known, Namespace, NodeId, Op, Shader, StructId, Type, Value, Variable,
    VariableId,
};

/// Compares `found`, which has been parsed, with `wanted`. It may declare more, for code under
/// other defines. What `is_exempt` accepts the span of is not compared.
///
/// # Errors
/// The first place of `wanted` where the two differ.
pub(super) fn compare(
    wanted: &Shader,
    found: &Shader,
    is_exempt: &dyn Fn(Span) -> bool,
) -> Result<(), Span> {
    let mut comparer =
        Comparer { wanted, found, variables: HashMap::new(), structs: HashSet::new() };
    let globals: HashMap<_, _> =
        found.globals().map(|(id, node)| (global_key(found, id), node)).collect();
    let functions: HashMap<_, _> =
        found.definitions().map(|(id, _)| (signature(found, id), id)).collect();
    let mut pairs = Vec::new();
    for (id, node) in wanted.globals() {
        let other = globals.get(&global_key(wanted, id)).copied();
        comparer.variables.extend(other.and_then(|it| found.declared(it)).map(|other| (id, other)));
        if !is_exempt(wanted.span(node)) {
            pairs.push((node, other.ok_or(wanted.span(node))?));
        }
    }
    for (node, other) in pairs {
        comparer.node(node, other)?;
    }
    for (id, body) in wanted.definitions().filter(|&(id, _)| !is_exempt(wanted[id].span)) {
        let other = *functions.get(&signature(wanted, id)).ok_or(wanted.span(body))?;
        comparer.function(id, other)?;
    }
    comparer.properties()
}

fn global_key(shader: &Shader, id: VariableId) -> (&str, Option<&'static str>) {
    let variable = &shader[id];
    let block = shader.types.block(variable.ty).map(|_| variable.storage.keyword());
    (&shader[interface_name(shader, variable)], block)
}

fn signature(shader: &Shader, id: FunctionId) -> String {
    let types = shader.type_list(shader[id].parameters.iter().map(|&it| shader[it].ty));
    format!("{}({types})", &shader[shader[id].name])
}

struct Comparer<'a> {
    wanted: &'a Shader,
    found: &'a Shader,
    variables: HashMap<VariableId, VariableId>,
    /// The pairs that have been compared, or are being.
    structs: HashSet<(StructId, StructId)>,
}

impl Comparer<'_> {
    fn properties(&self) -> Result<(), Span> {
        let (wanted, found) = (&self.wanted.properties, &self.found.properties);
        let has_same_builtin = |(builtin, id): (_, VariableId)| {
            let own = &self.wanted[id];
            self.found.find_builtin(builtin).map(|it| &self.found[it]).is_none_or(|other| {
                own.builtin.is_none()
                    || own.qualifiers == other.qualifiers && own.layout.has_same_keys(&other.layout)
            })
        };
        let is_same = wanted.input.has_same_keys(&found.input)
            && wanted.output.has_same_keys(&found.output)
            && wanted.invariant_all == found.invariant_all
            && self.wanted.builtins().all(has_same_builtin);
        if is_same { Ok(()) } else { Err(Span::NONE) }
    }

    fn function(&mut self, id: FunctionId, other: FunctionId) -> Result<(), Span> {
        let (wanted, found) = (&self.wanted[id], &self.found[other]);
        let mut parameters = wanted.parameters.iter().zip(&found.parameters);
        let is_same = parameters.all(|(&own, &other)| self.declaration(own, other))
            && self.ty(wanted.result, found.result)
            && (wanted.precision == found.precision || !self.wanted.dialect.version.is_es());
        match self.wanted.body(id).zip(self.found.body(other)) {
            Some((body, other)) if is_same => self.node(body, other),
            _ => Err(wanted.span),
        }
    }

    fn declaration(&mut self, id: VariableId, other: VariableId) -> bool {
        self.variables.insert(id, other);
        let (own, other): (&Variable, &Variable) = (&self.wanted[id], &self.found[other]);
        let precision = own.precision.or(self.wanted.highest_precision(own.ty));
        self.ty(own.ty, other.ty)
            && own.storage == other.storage
            && own.layout.has_same_keys(&other.layout)
            && (precision == other.precision || !self.wanted.dialect.version.is_es())
            && (!own.storage.is_interface() || own.qualifiers == other.qualifiers)
    }

    fn ty(&mut self, own: Type, other: Type) -> bool {
        let (wanted, found) = (self.wanted, self.found);
        let mut pending = vec![(own, other)];
        while let Some((own, other)) = pending.pop() {
            if own.is_numeric() && own == other {
                continue;
            } else if wanted.type_name(own) != found.type_name(other) {
                return false;
            }
            let structs = wanted
                .types
                .innermost(own)
                .struct_id()
                .zip(found.types.innermost(other).struct_id());
            let Some((own, other)) = structs.filter(|&pair| self.structs.insert(pair)) else {
                continue;
            };
            let (own, other) = (&wanted[own].fields, &found[other].fields);
            for (own, other) in own.iter().zip(other) {
                let is_same = wanted[own.name] == found[other.name]
                    && own.layout.has_same_keys(&other.layout)
                    && own.qualifiers == other.qualifiers;
                if !is_same {
                    return false;
                }
                pending.push((own.ty, other.ty));
            }
            if own.len() != other.len() {
                return false;
            }
        }
        true
    }

    fn node(&mut self, own: NodeId, other: NodeId) -> Result<(), Span> {
        let (wanted, found) = (self.wanted, self.found);
        let is_same_op = match (wanted.op(own), found.op(other)) {
            // The parser folds what a pass has left unfolded.
            _ if found.constant(other).is_some() => {
                let values = value(wanted, own).zip(found.constant(other));
                let is_same = values.is_some_and(|(own, other)| Value::are_identical(&own, other));
                return if is_same && self.ty(wanted.ty(own), found.ty(other)) {
                    Ok(())
                } else {
                    Err(wanted.span(own))
                };
            }
            (Op::Symbol(own), Op::Symbol(other)) => match wanted[own].builtin {
                Some(builtin) => found[other].builtin == Some(builtin),
                None => self.variables.get(&own) == Some(&other),
            },
            (Op::Declaration(own), Op::Declaration(other)) => self.declaration(own, other),
            (Op::Call(own), Op::Call(other))
            | (Op::Callback(own), Op::Callback(other))
            | (Op::CallSubroutine(own), Op::CallSubroutine(other)) => {
                signature(wanted, own) == signature(found, other)
                    && (found[other].namespace == Namespace::Internal)
                        == (wanted[own].namespace == Namespace::Internal)
            }
            (Op::Builtin(own), Op::Builtin(other)) => own.function() == other.function(),
            (Op::Text(own), Op::Text(other)) => wanted[own] == found[other],
            (Op::Construct, Op::Construct) => self.ty(wanted.ty(own), found.ty(other)),
            (own, other) => own == other,
        };
        let (parts, other_parts) = (parts(wanted, own), parts(found, other));
        if !is_same_op || parts.len() != other_parts.len() {
            return Err(wanted.span(own));
        }
        parts.into_iter().zip(other_parts).try_for_each(|(own, other)| self.node(own, other))
    }
}

/// The children of `node`, without the statements that text may need and that do nothing: the
/// declarations of constants, and the `break` that ends a `switch`.
fn parts(shader: &Shader, node: NodeId) -> Vec<NodeId> {
    let mut parts = shader.children(node).to_vec();
    if shader.op(node) == Op::Block {
        let is_constant = |id: VariableId| matches!(shader[id].known, Known::Constant(_));
        parts.retain(|&part| !shader.declared(part).is_some_and(is_constant));
        if shader.parent(node).is_some_and(|parent| shader.op(parent) == Op::Switch) {
            parts.pop_if(|last| shader.op(*last) == Op::Jump(Jump::Break));
        }
    }
    parts
}

/// What the parser would fold `node` to.
fn value(shader: &Shader, node: NodeId) -> Option<Vec<Value>> {
    if let Some(values) = shader.constant(node) {
        return Some(values.to_vec());
    }
    if let (Op::Length, &[array]) = (shader.op(node), shader.children(node)) {
        return Some(vec![Value::Int(shader.types.length(shader.ty(array))?.into())]);
    }
    let children = shader.children(node);
    let values = children.iter().map(|&child| value(shader, child)).collect::<Option<Vec<_>>>()?;
    let operands =
        children.iter().zip(&values).map(|(&it, values)| Operand { ty: shader.ty(it), values });
    let mut result = Vec::new();
    evaluate::operation(
        &shader.types,
        shader.op(node),
        shader.ty(node),
        &Vec::from_iter(operands),
        &mut result,
    )?;
    Some(result)
}
