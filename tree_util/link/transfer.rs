//! The state of one transfer between shaders, and the copying of nodes.

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    CallGraph, ConstantId, FunctionId, Kind, Length, Name, NodeId, Op, Shader, StructId, Subtree,
    Type, VariableId, typing,
};

/// The levels of structs and arrays that are copied.
const DEEPEST_TYPE: usize = 128;

/// What it means that both shaders declare a name.
#[derive(Clone, Copy)]
pub(super) enum Linkage<'a> {
    /// They declare the same thing.
    ByName,
    /// They do so only for the interface and for these functions.
    Import(&'a [FunctionId]),
}

pub(super) struct Transfer<'a> {
    pub into: &'a mut Shader,
    pub from: &'a Shader,
    pub linkage: Linkage<'a>,
    /// Where the sources of `from` start among those of `into`.
    start: u32,
    /// What the symbols of `from` have become.
    pub variable_ids: HashMap<VariableId, VariableId>,
    pub function_ids: HashMap<FunctionId, FunctionId>,
    pub struct_ids: HashMap<StructId, StructId>,
    pub specialized: HashMap<NodeId, NodeId>,
    /// What `into` declares outside functions.
    pub own: Declared,
    /// The declaration of each global of `from`.
    pub declarations: HashMap<VariableId, NodeId>,
    /// The globals of `from` that are mapped, but whose declarations are not.
    pub pending_globals: Vec<VariableId>,
    /// The same for the members of buffer references, which may refer to each other.
    pub pending_referents: Vec<StructId>,
    /// The new children of the root, each with the position of its original.
    pub items: Vec<(usize, NodeId)>,
}

#[derive(Default)]
pub(super) struct Declared {
    pub names: HashSet<Name>,
    /// A block is here under its own name.
    pub variables: HashMap<Name, Vec<(VariableId, NodeId)>>,
    pub functions: HashMap<(Name, Vec<Type>), FunctionId>,
    pub structs: HashMap<Name, StructId>,
}

impl<'a> Transfer<'a> {
    pub fn new(into: &'a mut Shader, from: &'a Shader, linkage: Linkage<'a>) -> Result<Self> {
        let start = into.sources.append(&from.sources);
        into.source_size += from.source_size;
        from.dialect.extensions.iter().for_each(|it| into.dialect.extensions.insert(it));
        let mut transfer = Self {
            into,
            from,
            linkage,
            start,
            variable_ids: HashMap::new(),
            function_ids: HashMap::new(),
            struct_ids: HashMap::new(),
            specialized: HashMap::new(),
            own: Declared::default(),
            declarations: from.globals().collect(),
            pending_globals: Vec::new(),
            pending_referents: Vec::new(),
            items: Vec::new(),
        };
        if let Some(span) = from.first_intrinsic() {
            return Err(transfer.error(span, "chamfer cannot yet link or import SPIR-V intrinsics"));
        }
        if from.properties.may_use_yuv || !from.properties.pixel_local_planes.is_empty() {
            let message = "chamfer cannot yet link or import pixel local storage or YUV";
            return Err(transfer.error(Span::of(0..0), message));
        }
        if let Some(id) = from.types.find_deep_struct(DEEPEST_TYPE) {
            return Err(transfer.error(from[id].span, "this struct nests too deeply to be copied"));
        }
        transfer.note_own_structs();
        transfer.note_own_variables();
        transfer.note_own_functions();
        Ok(transfer)
    }

    /// Where a span of `from` lies in the sources of `into`.
    pub fn span(&self, span: Span) -> Span {
        span.rebased(self.start)
    }

    /// An error at a span of `from`.
    pub fn error(&self, span: Span, message: &str) -> Diagnostic {
        Diagnostic::error(self.span(span), message)
    }

    /// The error for two declarations of `name`, a name of `into`, that do not agree.
    pub fn conflict(&self, name: Name, theirs: Span, own: Span, predicate: &str) -> Diagnostic {
        let message = format!("`{}` {predicate}", &self.into[name]);
        self.error(theirs, &message).with_label(own, "the other declaration")
    }

    pub fn name(&mut self, name: Name) -> Name {
        if name == Name::EMPTY { name } else { self.into.names.intern(&self.from[name]) }
    }

    /// `name` if nothing outside functions has it, or else `name` with a number.
    pub fn free_name(&mut self, name: Name) -> Name {
        let mut free = name;
        let mut number = 1;
        while self.own.names.contains(&free) || free != name && self.is_named_in_library(free) {
            number += 1;
            let text = format!("{}_{number}", self.into[name].trim_end_matches('_'));
            free = self.into.names.intern(&text);
        }
        self.own.names.insert(free);
        free
    }

    fn is_named_in_library(&self, name: Name) -> bool {
        self.from.names.find(&self.into[name]).is_some()
    }

    pub fn values(&mut self, id: ConstantId, ty: Type) -> ConstantId {
        self.into.add_values(self.from.values(id, ty))
    }

    /// A copy of `node` in `into`. The functions that it calls must be mapped.
    pub fn node(&mut self, node: NodeId) -> Result<NodeId> {
        if node == NodeId::NONE {
            return Ok(node);
        }
        let from = self.from;
        let mut children = Vec::new();
        for &child in from.children(node) {
            children.push(self.node(child)?);
        }
        let span = self.span(from.span(node));
        let op = self.op(node, &children)?;
        let ty = match op {
            // An array may have got another size.
            Op::Symbol(_) | Op::Field(_) => typing::result_type(self.into, op, None, &children)?,
            _ => self.ty(from.ty(node))?,
        };
        let copy = match op {
            Op::Constant(_) if self.into.dialect.version.is_es() => {
                self.into.add_node_with(op, ty, from.precision(node), span, &children)
            }
            _ => self.into.add_node(op, ty, span, &children),
        };
        for &hint in from.hints(node) {
            self.into.add_hint(copy, hint);
        }
        Ok(copy)
    }

    fn op(&mut self, node: NodeId, children: &[NodeId]) -> Result<Op> {
        let from = self.from;
        Ok(match from.op(node) {
            Op::Constant(id) => Op::Constant(self.values(id, from.ty(node))),
            Op::Symbol(id) => Op::Symbol(self.variable(id).map_err(|it| self.at(node, it))?),
            Op::Declaration(id) => Op::Declaration(self.variable(id)?),
            Op::Text(text) => Op::Text(self.name(text)),
            Op::Call(id) => Op::Call(self.function_ids[&id]),
            Op::Callback(id) => Op::Callback(self.function_ids[&id]),
            Op::CallSubroutine(id) => Op::CallSubroutine(self.subroutine_type(id)?),
            // A redeclared `gl_PerVertex` has its members in another order.
            Op::Field(position) => {
                let base = from.children(node)[0];
                let name = self.name(from.types.fields(from.ty(base))[position as usize].name);
                let ty = self.into.ty(children[0]);
                let Some(position) = self.into.types.find_field(ty, name) else {
                    return Err(self.error(from.span(node), "the other shader lacks this member"));
                };
                self.into.types.select_field(ty, position);
                Op::Field(position)
            }
            Op::Builtin(overload)
                if from.stage() != self.into.stage()
                    && !overload.availability().suits_stage(self.into.stage()) =>
            {
                return Err(self.at(node, self.wrong_stage(overload.function().name())));
            }
            Op::Jump(jump) if jump.stage().is_some_and(|stage| stage != self.into.stage()) => {
                return Err(self.at(node, self.wrong_stage(jump.keyword())));
            }
            op => op,
        })
    }

    fn at(&self, node: NodeId, error: Diagnostic) -> Diagnostic {
        error.or_at(self.span(self.from.span(node)))
    }

    pub fn wrong_stage(&self, what: &str) -> Diagnostic {
        let message = format!("{} cannot use `{what}` like this", self.into.stage().a_shader());
        Diagnostic::error(Span::NONE, message)
    }

    /// Adds all that has been mapped to the tree, and checks the whole.
    pub fn finish(mut self) -> Result<()> {
        loop {
            if let Some(id) = self.pending_globals.pop() {
                self.declare(id)?;
            } else if let Some(id) = self.pending_referents.pop() {
                self.define_referent(id)?;
            } else {
                break;
            }
        }
        self.items.sort_unstable();
        let shader = self.into;
        for (_, item) in self.items {
            shader.push_child(Shader::ROOT, Subtree(item));
        }
        size_per_vertex_arrays(shader)?;
        let mut stale = shader.find_any(&[Kind::Symbol.into(), Kind::Field.into()]);
        stale.retain(|&node| shader.ty(node).is_array());
        shader.retype(stale)?;
        match CallGraph::new(shader).callees_first() {
            Ok(_) => Ok(()),
            Err(cycle) => {
                let (function, call) = cycle[0];
                let name = &shader[shader[function].name];
                Err(Diagnostic::error(shader.span(call), format!("`{name}` comes to call itself")))
            }
        }
    }
}

/// One shader may declare the inputs or outputs, and another the layout that sizes them.
fn size_per_vertex_arrays(shader: &mut Shader) -> Result<()> {
    let ids = shader.globals().map(|(id, _)| id).chain(shader.builtins().map(|(_, id)| id));
    for id in Vec::from_iter(ids) {
        let variable = &shader[id];
        if variable.is_per_vertex(shader.stage())
            && let Some((element, length)) = shader.types.as_array(variable.ty)
            && let Some(size) = shader.stated_vertices(variable)
        {
            if let Some(other) = length.get().filter(|&length| length != size) {
                let name = &shader[variable.name];
                let message =
                    format!("`{name}` has {other} elements, but there are {size} vertices");
                return Err(Diagnostic::error(variable.span, message));
            }
            shader[id].ty = shader.types.array(element, Length::Fixed(size));
        }
    }
    Ok(())
}
