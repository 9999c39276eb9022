//! On Adreno up to 6xx, the members of a struct in a fragment shader lose `highp`.
//!
//! `S s = f(); g(s);` becomes `float a; vec2 b; f(a, b); g(a, b);`. Each variable, parameter and
//! result that is a struct becomes its *leaves*: the members at any depth that are no such struct
//! themselves.
//!
//! Uniforms, inputs and the elements of arrays stay structs. They are read leaf by leaf, and
//! written from a constructor.

use std::ops::Range;

use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::transforms::normalize::defer_global_init;
use crate::tree::{
    BinaryOp, Direction, Field, Function, FunctionId, Holds, Known, Name, Namespace, NodeId, Op,
    Precision, Qualifiers, Shader, Storage, StructKind, Subroutine, Subtree, Type, Variable,
    VariableId,
};
use crate::tree_util::{
    Edits, assign, block, enclosing_statement, evaluate_once, find_main, has_side_effects, part,
    pin_indices, sequence, split_constant, update_tree,
};

/// Keeps the growth of the code, and the length of parameter lists, within bounds.
const MOST_LEAVES: usize = 64;

/// Explodes the structs that hold a `highp` value, in a fragment shader.
///
/// # Errors
/// If that takes too much code.
pub fn explode_structs(shader: &mut Shader) -> Result<()> {
    if shader.stage() != Stage::Fragment
        || shader.types.struct_ids().len() == 0
        || find_main(shader).is_none()
    {
        return Ok(());
    }
    let shapes = shapes(shader);
    if shapes.iter().all(Vec::is_empty) {
        return Ok(());
    }
    defer_global_init(shader)?;
    let mut exploder =
        Exploder { shader, shapes, leaves: Vec::new(), functions: Vec::new(), lists: Vec::new() };
    exploder.run()
}

/// The leaves of each struct, or none if it stays whole.
fn shapes(shader: &Shader) -> Vec<Vec<Field>> {
    // The signatures that the host or another shader relies on.
    let fixed = shader
        .function_ids()
        .filter(|&it| shader[it].subroutine != Subroutine::No || shader[it].definition.is_none());
    let fixed = fixed.flat_map(|it| {
        shader[it].parameters.iter().map(|&it| shader[it].ty).chain([shader[it].result])
    });
    let mut is_fixed = vec![false; shader.types.struct_ids().len()];
    fixed.filter_map(Type::struct_id).for_each(|id| is_fixed[id.index()] = true);
    let mut shapes: Vec<Vec<Field>> = Vec::new();
    for id in shader.types.struct_ids() {
        let holds = shader.types.holds(Type::of_struct(id));
        let is_copyable = !holds.contains(Holds::OPAQUE)
            && (!holds.contains(Holds::ARRAY) || shader.dialect.version.at_least(300, 120));
        let members = shader[id].fields.iter().map(|field| match shape(&shapes, field.ty) {
            [] => std::slice::from_ref(field),
            inner => inner,
        });
        let leaves: Vec<Field> = members.flatten().take(MOST_LEAVES + 1).cloned().collect();
        let is_high = |leaf: &Field| {
            shader.types.innermost(leaf.ty).takes_precision()
                && leaf.precision.or(Precision::High) == Precision::High
        };
        let is_wanted = matches!(shader[id].kind, StructKind::Global | StructKind::Local)
            && leaves.iter().any(is_high);
        shapes.push(
            if is_wanted && is_copyable && !is_fixed[id.index()] && leaves.len() <= MOST_LEAVES {
                leaves
            } else {
                Vec::new()
            },
        );
    }
    shapes
}

fn shape(shapes: &[Vec<Field>], ty: Type) -> &[Field] {
    ty.struct_id()
        .filter(|_| ty.is_struct())
        .and_then(|id| shapes.get(id.index()))
        .map_or(&[], Vec::as_slice)
}

struct Exploder<'a> {
    shader: &'a mut Shader,
    shapes: Vec<Vec<Field>>,
    /// By variable: those that stand for it.
    leaves: Vec<Vec<VariableId>>,
    /// By function: the one that stands for it.
    functions: Vec<Option<FunctionId>>,
    /// The blocks that hold what a declaration has become, and must open into the scope around
    /// them.
    lists: Vec<NodeId>,
}

impl Exploder<'_> {
    fn is_exploded(&self, ty: Type) -> bool {
        !shape(&self.shapes, ty).is_empty()
    }

    fn leaves_of(&self, variable: VariableId) -> &[VariableId] {
        self.leaves.get(variable.index()).map_or(&[], Vec::as_slice)
    }

    fn run(&mut self) -> Result<()> {
        self.leaves.resize(self.shader.variable_ids().len(), Vec::new());
        for id in self.shader.variable_ids() {
            let variable = &self.shader[id];
            let is_private = matches!(
                variable.storage,
                Storage::Local | Storage::Global | Storage::Parameter(_)
            );
            if self.is_exploded(variable.ty) && is_private && variable.known == Known::Nothing {
                self.leaves[id.index()] = self.add_leaves(&variable.clone())?;
            }
        }
        self.functions = self
            .shader
            .function_ids()
            .map(|function| self.exploded_function(function))
            .collect::<Result<_>>()?;
        // Users come before their operands. They copy only indices, whose leaves have their names
        // by then.
        let nodes: Vec<NodeId> =
            self.shader.descendants(Shader::ROOT).filter(|&node| self.is_concerned(node)).collect();
        for &node in &nodes {
            if let Some(&[leaf]) =
                self.named_leaves(node).filter(|_| !self.is_exploded(self.shader.ty(node)))
            {
                let leaf = self.shader.name(leaf);
                self.shader.replace(node, leaf);
            }
        }
        for node in nodes {
            if self.shader.is_attached(node) {
                self.rewrite(node)?;
            }
        }
        let mut edits = Edits::default();
        for &list in &self.lists {
            edits.replace_statement(list, self.shader.take_children(list));
        }
        update_tree(self.shader, edits)
    }

    fn add_leaves(&mut self, whole: &Variable) -> Result<Vec<VariableId>> {
        self.shader.check_growth("exploding the structs would take too much code")?;
        let leaf = |field: &Field| {
            let precision = field.precision.or(self.shader.highest_precision(field.ty));
            let leaf = Variable::internal(field.name, field.ty, precision, whole.storage);
            self.shader.add_variable(Variable {
                qualifiers: whole.qualifiers,
                span: whole.span,
                ..leaf
            })
        };
        Ok(shape(&self.shapes, whole.ty).iter().map(leaf).collect())
    }

    /// The function that takes leaves, and then gives those of its result through `out` parameters.
    fn exploded_function(&mut self, id: FunctionId) -> Result<Option<FunctionId>> {
        let old = &self.shader[id];
        let returns_struct = self.is_exploded(old.result);
        if self.shader.body(id).is_none()
            || !returns_struct && old.parameters.iter().all(|&it| self.leaves_of(it).is_empty())
        {
            return Ok(None);
        }
        let mut new =
            Function { namespace: Namespace::Internal, parameters: Vec::new(), ..old.clone() };
        for &parameter in &old.parameters {
            let leaves = self.leaves_of(parameter);
            new.parameters
                .extend(leaves.iter().copied().chain(leaves.is_empty().then_some(parameter)));
        }
        if returns_struct {
            let result = std::mem::replace(&mut new.result, Type::VOID);
            let result = Variable::internal(
                Name::EMPTY,
                result,
                Precision::None,
                Storage::Parameter(Direction::Out),
            );
            new.parameters.extend(self.add_leaves(&result)?);
        }
        let definition = new.definition;
        let new = self.shader.add_function(new);
        self.shader.set_ops(definition.map(|node| (node, Op::Function(new))))?;
        Ok(Some(new))
    }

    /// Whether `node` must change, if its user does not take it apart first.
    fn is_concerned(&self, node: NodeId) -> bool {
        let shader = &*self.shader;
        match (shader.op(node), shader.children(node)) {
            (Op::Symbol(variable) | Op::Declaration(variable), _) => {
                !self.leaves_of(variable).is_empty()
            }
            (Op::Call(function), _) => self.functions[function.index()].is_some(),
            (Op::Return, &[value]) => self.is_exploded(shader.ty(value)),
            (Op::Assign(_), &[target, _]) => {
                self.is_exploded(shader.ty(target)) && !self.stays(target)
            }
            (Op::Binary(_), &[left, _]) => {
                self.is_exploded(shader.ty(left)) && !shader.is_constant_expression(node)
            }
            (Op::Field(_), &[base]) => {
                self.is_exploded(shader.ty(base))
                    && !self.stays(base)
                    && !shader.is_constant_expression(node)
            }
            _ => false,
        }
    }

    /// Whether `node`, of an exploded type, is a part of something that stays a struct.
    fn stays(&self, node: NodeId) -> bool {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Symbol(variable), _) => self.leaves_of(variable).is_empty(),
            (Op::Field(_) | Op::Assign(_), &[base, ..]) => {
                !self.is_exploded(self.shader.ty(base)) || self.stays(base)
            }
            (op, _) => op == Op::Index,
        }
    }

    fn rewrite(&mut self, node: NodeId) -> Result<()> {
        let ty = self.shader.ty(node);
        let mut out = Vec::new();
        let value = match self.shader.op(node) {
            Op::Declaration(variable) => return self.declaration(node, variable),
            Op::Return => return self.return_statement(node),
            Op::Binary(op) => self.comparison(node, op, &mut out)?,
            Op::Call(function) if !self.is_exploded(ty) => {
                self.call(node, function, Vec::new(), &mut out)?
            }
            _ if enclosing_statement(self.shader, node) == Some(node) => {
                self.parts(node, &mut out)?;
                block(self.shader, out.drain(..))?
            }
            _ => {
                let parts = self.parts(node, &mut out)?;
                self.rebuilt(ty, &mut parts.into_iter())?
            }
        };
        let new = sequence(self.shader, out, value)?;
        self.shader.replace(node, new);
        Ok(())
    }

    /// The variables that stand for `node`, if it is an exploded variable or a member of one.
    fn named_leaves(&self, node: NodeId) -> Option<&[VariableId]> {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Symbol(variable), _) => {
                Some(self.leaves_of(variable)).filter(|leaves| !leaves.is_empty())
            }
            (Op::Field(position), &[base]) if self.is_exploded(self.shader.ty(base)) => {
                Some(&self.named_leaves(base)?[self.range_of(self.shader.ty(base), position)])
            }
            _ => None,
        }
    }

    /// Which of the leaves of `ty` are those of its member at `position`.
    fn range_of(&self, ty: Type, position: u32) -> Range<usize> {
        let fields = &self.shader.types.fields(ty)[..=position as usize];
        let count = |field: &Field| shape(&self.shapes, field.ty).len().max(1);
        let end = fields.iter().map(count).sum();
        end - count(&fields[position as usize])..end
    }

    fn rebuilt(&mut self, ty: Type, parts: &mut std::vec::IntoIter<Subtree>) -> Result<Subtree> {
        if !self.is_exploded(ty) {
            return Ok(parts.next().expect("each leaf has a part"));
        }
        let types: Vec<Type> = self.shader.types.fields(ty).iter().map(|field| field.ty).collect();
        let members: Vec<Subtree> =
            types.into_iter().map(|ty| self.rebuilt(ty, parts)).collect::<Result<_>>()?;
        self.shader.construct(ty, members)
    }

    /// The leaves of `node`, which have no side effects and are to be evaluated directly after
    /// `out`.
    fn parts(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Vec<Subtree>> {
        self.shader.check_growth("exploding the structs would take too much code")?;
        let ty = self.shader.ty(node);
        let operands = self.shader.children(node).to_vec();
        if let Some(leaves) = self.named_leaves(node) {
            let leaves = leaves.to_vec();
            return Ok(self.names(&leaves));
        }
        match (self.shader.op(node), &operands[..]) {
            _ if self.shader.constant(node).is_some() => Ok(split_constant(
                self.shader,
                node,
                shape(&self.shapes, ty).iter().map(|leaf| leaf.ty),
            )),
            (Op::Field(position), &[base])
                if self.is_exploded(self.shader.ty(base)) && !self.stays(base) =>
            {
                let range = self.range_of(self.shader.ty(base), position);
                Ok(self.parts(base, out)?.drain(range).collect())
            }
            _ if self.stays(node) => self.selected(node, out),
            (Op::Assign(_), &[target, value]) => {
                let leaves = self.named_leaves(target).unwrap_or_default().to_vec();
                self.store(&leaves, value, out).map(|()| self.names(&leaves))
            }
            (Op::Comma | Op::Sequence, &[ref first @ .., last]) => {
                out.extend(first.iter().map(|&statement| self.shader.take(statement)));
                self.parts(last, out)
            }
            _ => {
                let leaves = self.add_leaves(&Variable::internal(
                    Name::EMPTY,
                    ty,
                    Precision::None,
                    Storage::Local,
                ))?;
                self.declare_from(&leaves, node, out).map(|()| self.names(&leaves))
            }
        }
    }

    fn names(&mut self, variables: &[VariableId]) -> Vec<Subtree> {
        variables.iter().map(|&variable| self.shader.name(variable)).collect()
    }

    /// Selects each leaf from `node`, which stays a struct.
    fn selected(&mut self, node: NodeId, out: &mut Vec<Subtree>) -> Result<Vec<Subtree>> {
        let mut whole = self.shader.take(node);
        match self.shader.root_variable(node) {
            Some(_) => pin_indices(self.shader, node, out)?,
            None => whole = evaluate_once(self.shader, whole, out)?,
        }
        let mut pending = vec![whole];
        let mut parts = Vec::new();
        while let Some(next) = pending.pop() {
            let ty = self.shader.ty(next.id());
            if !self.is_exploded(ty) {
                parts.push(next);
                continue;
            }
            for position in (0..self.shader.types.fields(ty).len()).rev() {
                pending.push(part(self.shader, next.id(), position)?);
            }
        }
        Ok(parts)
    }

    fn store(
        &mut self,
        leaves: &[VariableId],
        value: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        for (&leaf, part) in leaves.iter().zip(self.parts(value, out)?) {
            let target = self.shader.name(leaf);
            out.push(assign(self.shader, target, part)?);
        }
        Ok(())
    }

    /// Declares `leaves`, and gives them `value` if there is one.
    fn declare_from(
        &mut self,
        leaves: &[VariableId],
        value: NodeId,
        out: &mut Vec<Subtree>,
    ) -> Result<()> {
        let op = self.shader.op(value);
        let operands = self.shader.children(value).to_vec();
        let values = match op {
            Op::Empty | Op::Call(_) | Op::Ternary => Vec::new(),
            Op::Construct => self.in_order(&operands, |_| Direction::In, out)?,
            _ => self.parts(value, out)?,
        };
        let mut values = values.into_iter();
        for &leaf in leaves {
            if values.len() == 0 {
                self.shader[leaf].qualifiers -= Qualifiers::CONST;
            }
            out.push(self.shader.build(Op::Declaration(leaf), values.next())?);
        }
        if let Op::Call(function) = op {
            let results = self.names(leaves);
            let call = self.call(value, function, results, out)?;
            out.push(call);
        } else if op == Op::Ternary {
            let mut arms = vec![self.shader.take(operands[0])];
            for &arm in &operands[1..] {
                let mut stores = Vec::new();
                self.store(leaves, arm, &mut stores)?;
                arms.push(block(self.shader, stores)?);
            }
            out.push(self.shader.build(Op::If, arms)?);
        }
        Ok(())
    }

    /// The leaves of all `operands`. Those that a later operand's statements could disturb are
    /// saved first.
    fn in_order(
        &mut self,
        operands: &[NodeId],
        direction: impl Fn(usize) -> Direction,
        out: &mut Vec<Subtree>,
    ) -> Result<Vec<Subtree>> {
        let last_effect =
            operands.iter().rposition(|&operand| has_side_effects(self.shader, operand));
        let last_struct =
            operands.iter().rposition(|&operand| self.is_exploded(self.shader.ty(operand)));
        let mut all = Vec::new();
        for (position, &operand) in operands.iter().enumerate() {
            let is_struct = self.is_exploded(self.shader.ty(operand));
            for part in
                if is_struct { self.parts(operand, out)? } else { vec![self.shader.take(operand)] }
            {
                all.push(match direction(position) {
                    _ if Some(position) > last_effect || Some(position) >= last_struct => part,
                    Direction::In => evaluate_once(self.shader, part, out)?,
                    _ => pin_indices(self.shader, part.id(), out).map(|()| part)?,
                });
            }
        }
        Ok(all)
    }

    fn call(
        &mut self,
        node: NodeId,
        old: FunctionId,
        results: Vec<Subtree>,
        out: &mut Vec<Subtree>,
    ) -> Result<Subtree> {
        let operands = self.shader.children(node).to_vec();
        let directions: Vec<Direction> =
            (0..operands.len()).map(|position| self.shader.direction(node, position)).collect();
        let arguments = self.in_order(&operands, |position| directions[position], out)?;
        self.shader.build(
            Op::Call(self.functions[old.index()].unwrap_or(old)),
            arguments.into_iter().chain(results),
        )
    }

    fn comparison(
        &mut self,
        node: NodeId,
        op: BinaryOp,
        out: &mut Vec<Subtree>,
    ) -> Result<Subtree> {
        let mut left = self.in_order(&self.shader.operands::<2>(node), |_| Direction::In, out)?;
        let right = left.split_off(left.len() / 2);
        let join = if op == BinaryOp::Equal { BinaryOp::And } else { BinaryOp::Or };
        let mut all = Subtree::NONE;
        for pair in left.into_iter().zip(right) {
            let one = self.shader.build(Op::Binary(op), <[Subtree; 2]>::from(pair))?;
            all = if all == Subtree::NONE {
                one
            } else {
                self.shader.build(Op::Binary(join), [all, one])?
            };
        }
        Ok(all)
    }

    fn declaration(&mut self, node: NodeId, variable: VariableId) -> Result<()> {
        let leaves = self.leaves_of(variable).to_vec();
        let mut out = Vec::new();
        self.declare_from(
            &leaves,
            self.shader.children(node).first().copied().unwrap_or(NodeId::NONE),
            &mut out,
        )?;
        let list = block(self.shader, out)?;
        self.lists.push(list.id());
        let Some(each) = self
            .shader
            .parent(node)
            .filter(|&parent| matches!(self.shader.op(parent), Op::Loop(_)))
        else {
            self.shader.replace(node, list);
            return Ok(());
        };
        self.shader.replace(node, Subtree::NONE);
        self.shader.wrap(each, |shader, each| block(shader, [list, each]))
    }

    fn return_statement(&mut self, node: NodeId) -> Result<()> {
        let [value] = self.shader.operands(node);
        let mut out = Vec::new();
        let parameters =
            self.shader.enclosing_function(node).map_or(&[][..], |it| &self.shader[it].parameters);
        let results = parameters
            [parameters.len() - shape(&self.shapes, self.shader.ty(value)).len()..]
            .to_vec();
        self.store(&results, value, &mut out)?;
        out.push(self.shader.build(Op::Return, [])?);
        let new = block(self.shader, out)?;
        self.shader.replace(node, new);
        Ok(())
    }
}
