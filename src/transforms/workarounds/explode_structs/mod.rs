//! On Adreno up to 6xx, the members of a struct in a fragment shader lose `highp`.
//!
//! `S s = f(); g(s);` becomes `float a; vec2 b; f(a, b); g(a, b);`. Each variable, parameter and
//! result that is a struct becomes its *leaves*: the members at any depth that are no such struct
//! themselves.
//!
//! Uniforms, inputs and the elements of arrays stay structs. They are read leaf by leaf, and
//! written from a constructor.

mod shapes;
mod values;

use self::shapes::Shapes;
use crate::diagnostic::Result;
use crate::dialect::Stage;
use crate::transforms::normalize::defer_global_init;
use crate::tree::{
    Direction, Function, FunctionId, Known, Name, Namespace, NodeId, Op, Precision, Shader,
    Storage, Subtree, Type, Variable, VariableId,
};
use crate::tree_util::{Edits, block, enclosing_statement, find_main, sequence, update_tree};

const TOO_MUCH_CODE: &str = "exploding the structs would take too much code";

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
    let shapes = Shapes::of(shader);
    if shapes.is_empty() {
        return Ok(());
    }
    defer_global_init(shader)?;
    let mut exploder =
        Exploder { shader, shapes, leaves: Vec::new(), functions: Vec::new(), lists: Vec::new() };
    exploder.explode_variables()?;
    exploder.explode_functions()?;
    exploder.rewrite_tree()
}

struct Exploder<'a> {
    shader: &'a mut Shader,
    shapes: Shapes,
    /// For each original variable, the variables that stand for it. None do if it stays.
    leaves: Vec<Vec<VariableId>>,
    /// For each original function, the one that stands for it.
    functions: Vec<Option<FunctionId>>,
    /// The blocks that hold what a declaration has become, and must open into the scope around
    /// them.
    lists: Vec<NodeId>,
}

impl Exploder<'_> {
    fn has_exploded_type(&self, node: NodeId) -> bool {
        self.shapes.is_exploded(self.shader.ty(node))
    }

    fn leaves_of(&self, variable: VariableId) -> &[VariableId] {
        self.leaves.get(variable.index()).map_or(&[], Vec::as_slice)
    }

    fn explode_variables(&mut self) -> Result<()> {
        for id in self.shader.variable_ids() {
            let variable = &self.shader[id];
            let is_private =
                variable.storage.is_in_function() || variable.storage == Storage::Global;
            let mut leaves = Vec::new();
            if is_private
                && self.shapes.is_exploded(variable.ty)
                && variable.known == Known::Nothing
            {
                leaves = self.add_leaves(&variable.clone())?;
            }
            self.leaves.push(leaves);
        }
        Ok(())
    }

    /// Adds a variable for each leaf of `whole` to the table.
    fn add_leaves(&mut self, whole: &Variable) -> Result<Vec<VariableId>> {
        self.shader.check_growth(TOO_MUCH_CODE)?;
        let mut leaves = Vec::new();
        for field in self.shapes.leaves(whole.ty) {
            let precision = field.precision.or(self.shader.highest_precision(field.ty));
            let mut leaf = Variable::internal(field.name, field.ty, precision, whole.storage);
            leaf.qualifiers = whole.qualifiers;
            leaf.span = whole.span;
            leaves.push(self.shader.add_variable(leaf));
        }
        Ok(leaves)
    }

    fn add_unnamed_leaves(&mut self, ty: Type, storage: Storage) -> Result<Vec<VariableId>> {
        self.add_leaves(&Variable::internal(Name::EMPTY, ty, Precision::None, storage))
    }

    fn explode_functions(&mut self) -> Result<()> {
        for id in self.shader.function_ids() {
            let new = self.exploded_function(id)?;
            self.functions.push(new);
        }
        Ok(())
    }

    /// The function that stands for `id`. Its parameters are leaves, and those of its result follow
    /// as `out` parameters.
    fn exploded_function(&mut self, id: FunctionId) -> Result<Option<FunctionId>> {
        let old = &self.shader[id];
        let returns_struct = self.shapes.is_exploded(old.result);
        let accepts_struct = old.parameters.iter().any(|&it| !self.leaves_of(it).is_empty());
        if self.shader.body(id).is_none() || !(returns_struct || accepts_struct) {
            return Ok(None);
        }
        let mut new =
            Function { namespace: Namespace::Internal, parameters: Vec::new(), ..old.clone() };
        for &parameter in &old.parameters {
            match self.leaves_of(parameter) {
                [] => new.parameters.push(parameter),
                leaves => new.parameters.extend_from_slice(leaves),
            }
        }
        if returns_struct {
            let results =
                self.add_unnamed_leaves(new.result, Storage::Parameter(Direction::Out))?;
            new.parameters.extend(results);
            new.result = Type::VOID;
        }
        let definition = new.definition.expect("it has a body");
        let new = self.shader.add_function(new);
        self.shader.set_ops([(definition, Op::Function(new))])?;
        Ok(Some(new))
    }

    fn rewrite_tree(&mut self) -> Result<()> {
        let nodes: Vec<NodeId> =
            self.shader.descendants(Shader::ROOT).filter(|&node| self.must_change(node)).collect();
        // The uses of single leaves go first, since the next step may copy an index that holds one.
        for &node in &nodes {
            if let Some(&[leaf]) = self.named_leaves(node)
                && !self.has_exploded_type(node)
            {
                let leaf = self.shader.name(leaf);
                self.shader.replace(node, leaf);
            }
        }
        // Users come before their operands, and may take those apart.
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

    /// Whether `node` must change, if its user does not take it apart first.
    fn must_change(&self, node: NodeId) -> bool {
        let is_computed = || !self.shader.is_constant_expression(node);
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Symbol(variable) | Op::Declaration(variable), _) => {
                !self.leaves_of(variable).is_empty()
            }
            (Op::Call(function), _) => self.functions[function.index()].is_some(),
            (Op::Return, &[value]) => self.has_exploded_type(value),
            (Op::Assign(_), &[target, _]) => self.is_taken_apart(target),
            (Op::Binary(_), &[left, _]) => self.has_exploded_type(left) && is_computed(),
            (Op::Field(_), &[base]) => self.is_taken_apart(base) && is_computed(),
            _ => false,
        }
    }

    fn is_taken_apart(&self, node: NodeId) -> bool {
        self.has_exploded_type(node) && !self.stays_whole(node)
    }

    /// Whether `node`, of an exploded type, is a part of something that stays a struct.
    fn stays_whole(&self, node: NodeId) -> bool {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Symbol(variable), _) => self.leaves_of(variable).is_empty(),
            (Op::Field(_) | Op::Assign(_), &[base, ..]) => !self.is_taken_apart(base),
            (op, _) => op == Op::Index,
        }
    }

    fn rewrite(&mut self, node: NodeId) -> Result<()> {
        let mut out = Vec::new();
        let value = match self.shader.op(node) {
            Op::Declaration(variable) => return self.declaration(node, variable),
            Op::Return => return self.return_statement(node),
            Op::Binary(op) => self.comparison(node, op, &mut out)?,
            Op::Call(function) if !self.has_exploded_type(node) => {
                self.call(node, function, Vec::new(), &mut out)?
            }
            // The value of a statement is unused.
            _ if enclosing_statement(self.shader, node) == Some(node) => {
                self.parts(node, &mut out)?;
                block(self.shader, std::mem::take(&mut out))?
            }
            _ => {
                let ty = self.shader.ty(node);
                let parts = self.parts(node, &mut out)?;
                self.assemble(ty, &mut parts.into_iter())?
            }
        };
        let new = sequence(self.shader, out, value)?;
        self.shader.replace(node, new);
        Ok(())
    }

    fn declaration(&mut self, node: NodeId, variable: VariableId) -> Result<()> {
        let leaves = self.leaves_of(variable).to_vec();
        let value = self.shader.children(node).first().copied().unwrap_or(NodeId::NONE);
        let mut out = Vec::new();
        self.declare_from(&leaves, value, &mut out)?;
        let list = block(self.shader, out)?;
        self.lists.push(list.id());
        // A loop's header has room for only one declaration.
        if let Some(parent) = self.shader.parent(node)
            && matches!(self.shader.op(parent), Op::Loop(_))
        {
            self.shader.replace(node, Subtree::NONE);
            return self.shader.wrap(parent, |shader, rest| block(shader, [list, rest]));
        }
        self.shader.replace(node, list);
        Ok(())
    }

    fn return_statement(&mut self, node: NodeId) -> Result<()> {
        let [value] = self.shader.operands(node);
        let function = self.shader.enclosing_function(node).expect("a `return` is in a function");
        let parameters = &self.shader[function].parameters;
        let count = self.shapes.leaves(self.shader.ty(value)).len();
        let results = parameters[parameters.len() - count..].to_vec();
        let mut out = Vec::new();
        self.store(&results, value, &mut out)?;
        out.push(self.shader.build(Op::Return, [])?);
        let new = block(self.shader, out)?;
        self.shader.replace(node, new);
        Ok(())
    }
}
