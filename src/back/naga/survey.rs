//! What must be known of the whole shader before its first function is built.

use hashbrown::HashSet;

use crate::tree::{
    Builtin, CallGraph, Direction, FunctionId, Holds, Jump, Kind, Length, NodeId, Op, Requirement,
    Shader, StructId, Type, VariableId,
};

bitflags::bitflags! {
    /// What the reachable code does with a variable.
    #[derive(Clone, Copy, Debug, Default)]
    pub(super) struct Usage: u8 {
        const NAMED = 1;
        const WRITTEN = 1 << 1;
        /// A function other than `main` names it.
        const OUTSIDE_MAIN = 1 << 2;
        /// It needs an address, because it is an array, or is written in parts or under other
        /// control flow than that of its declaration. Any other variable is just a name for the
        /// value last assigned to it.
        const ADDRESSED = 1 << 3;
        const ATOMIC = 1 << 4;
        /// A texture or a sampler of its own that serves for depth comparisons.
        const COMPARED = 1 << 5;
        /// A specialisation constant that the length of an array depends on.
        const SIZES_ARRAY = 1 << 6;
    }
}

pub(super) struct Survey {
    /// The functions that `main` reaches, each after its callees.
    pub functions: Vec<FunctionId>,
    /// The members that atomic functions work on.
    pub atomic_fields: HashSet<(StructId, u32)>,
    /// For each function, whether a call of it may discard.
    pub discards: Vec<bool>,
    variables: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    usage: Usage,
    declaration: Option<NodeId>,
}

impl Survey {
    pub fn new(shader: &Shader, main: FunctionId) -> Self {
        let mut survey = Self {
            functions: Vec::new(),
            atomic_fields: HashSet::new(),
            discards: vec![false; shader.function_ids().len()],
            variables: vec![Entry::default(); shader.variable_ids().len()],
        };
        for (variable, declaration) in shader.globals() {
            survey.variables[variable.index()].declaration = Some(declaration);
        }
        let functions = reached_functions(shader, main);
        for &function in &functions {
            let Some(body) = shader.body(function) else { continue };
            let named =
                if function == main { Usage::NAMED } else { Usage::NAMED | Usage::OUTSIDE_MAIN };
            shader
                .descendants(body)
                .for_each(|node| survey.see(shader, node, (function, body), named));
        }
        survey.functions = functions;
        survey.find_array_sizes(shader);
        survey
    }

    #[inline]
    pub fn usage(&self, variable: VariableId) -> Usage {
        self.variables[variable.index()].usage
    }

    pub fn initializer(&self, shader: &Shader, variable: VariableId) -> Option<NodeId> {
        shader.children(self.variables[variable.index()].declaration?).first().copied()
    }

    fn mark(&mut self, variable: Option<VariableId>, usage: Usage) {
        if let Some(variable) = variable {
            self.variables[variable.index()].usage |= usage;
        }
    }

    #[inline]
    fn see(
        &mut self,
        shader: &Shader,
        node: NodeId,
        (function, body): (FunctionId, NodeId),
        named: Usage,
    ) {
        match shader.op(node) {
            Op::Symbol(variable) => {
                let ty = shader.ty(node);
                let has_array = !ty.is_numeric() && shader.types.holds(ty).contains(Holds::ARRAY);
                self.mark(Some(variable), if has_array { named | Usage::ADDRESSED } else { named });
            }
            Op::Declaration(variable) => {
                self.variables[variable.index()].declaration = Some(node);
                if shader.ancestors(node).nth(1).is_some_and(|it| shader.op(it) == Op::Switch) {
                    self.mark(Some(variable), Usage::ADDRESSED);
                }
            }
            Op::Assign(_) => self.see_assignment(shader, node, body),
            Op::Unary(op) if op.step().is_some() => self.see_assignment(shader, node, body),
            Op::Call(callee) => {
                self.discards[function.index()] |= self.discards[callee.index()];
                self.see_arguments(shader, node);
            }
            Op::Builtin(overload) => {
                self.see_arguments(shader, node);
                match overload.parameters().first().map(|first| first.requirement) {
                    Some(Requirement::Memory | Requirement::ImageAtomic) => {
                        self.see_atomic(shader, node)
                    }
                    _ if overload.function() == Builtin::ImageStore => {
                        self.mark(shader.root_variable(shader.children(node)[0]), Usage::WRITTEN);
                    }
                    _ => {}
                }
            }
            Op::Construct if shader.ty(node).image().is_some_and(|image| image.shadow) => {
                shader
                    .children(node)
                    .iter()
                    .for_each(|&part| self.mark(shader.root_variable(part), Usage::COMPARED));
            }
            Op::Jump(Jump::Discard) => self.discards[function.index()] = true,
            _ => {}
        }
    }

    fn see_assignment(&mut self, shader: &Shader, node: NodeId, body: NodeId) {
        let [target] = shader.operands(node);
        let Some(variable) = shader.root_variable(target) else { return };
        // Globals and parameters start their lives with the body of the function.
        let home = self.variables[variable.index()].declaration.and_then(|it| shader.parent(it));
        let home = home.filter(|&it| it != Shader::ROOT).unwrap_or(body);
        let is_rebinding = shader.symbol(target).is_some()
            && shader.parent(node) == Some(home)
            && matches!(shader.op(home), Op::Block | Op::Sequence);
        self.mark(
            Some(variable),
            if is_rebinding { Usage::WRITTEN } else { Usage::WRITTEN | Usage::ADDRESSED },
        );
    }

    fn see_arguments(&mut self, shader: &Shader, call: NodeId) {
        for (position, &argument) in shader.children(call).iter().enumerate() {
            if shader.direction(call, position) != Direction::In {
                self.mark(shader.root_variable(argument), Usage::WRITTEN | Usage::ADDRESSED);
            }
        }
    }

    fn see_atomic(&mut self, shader: &Shader, call: NodeId) {
        let [target] = shader.operands(call);
        self.mark(shader.root_variable(target), Usage::WRITTEN | Usage::ATOMIC);
        self.atomic_fields.extend(shader.selections(target).find_map(
            |part| match shader.op(part) {
                Op::Field(field) => Some((shader.ty(shader.children(part)[0]).struct_id()?, field)),
                _ => None,
            },
        ));
    }

    fn find_array_sizes(&mut self, shader: &Shader) {
        let fields =
            shader.types.struct_ids().flat_map(|id| &shader[id].fields).map(|field| field.ty);
        let types = shader.variable_ids().map(|variable| shader[variable].ty).chain(fields);
        let lengths =
            types.filter(|ty: &Type| ty.is_array()).flat_map(|ty| shader.types.dimensions(ty));
        let mut pending: Vec<NodeId> = lengths
            .filter_map(|it| if let Length::Specialized(size, _) = it { Some(size) } else { None })
            .collect();
        while let Some(size) = pending.pop() {
            for variable in shader.descendants(size).filter_map(|node| shader.symbol(node)) {
                if !self.usage(variable).contains(Usage::SIZES_ARRAY) {
                    self.mark(Some(variable), Usage::SIZES_ARRAY);
                    pending.extend(self.initializer(shader, variable));
                }
            }
        }
    }
}

fn reached_functions(shader: &Shader, main: FunctionId) -> Vec<FunctionId> {
    if !shader.may_contain(Kind::Call) {
        return vec![main];
    }
    let calls = CallGraph::new(shader);
    let is_reached = calls.reachable([main]);
    let mut functions = calls.callees_first().unwrap_or_default();
    functions.retain(|&function| is_reached[function.index()] && function != main);
    functions.push(main);
    functions
}
