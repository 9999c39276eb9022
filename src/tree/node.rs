//! The arena of nodes, and the ways to read it.

use super::{
    Builtin, ConstantId, Direction, FunctionId, Key, Known, Op, Precision, Qualifiers, Shader,
    Type, UnaryOp, Value, Variable, VariableId,
};
use crate::diagnostic::Span;
use crate::dialect::{Extension, Limit, Stage};

id! {
    /// A node of a shader's tree. It keeps its meaning when the node moves, so side tables can hang
    /// on it.
    NodeId
}

impl NodeId {
    /// An absent part of a loop, or the gap that [`Shader::take`] leaves.
    pub const NONE: Self = Self(0);

    /// `self`, unless it is [`NONE`](Self::NONE).
    #[inline]
    pub fn present(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub op: Op,
    pub ty: Type,
    pub span: Span,
    /// The children are `count` entries of the shader's `links`.
    pub first: u32,
    pub count: u32,
    pub parent: NodeId,
    /// Its position among its parent's children.
    pub position: u32,
    pub key: Key,
    /// The node before it that was made with its key.
    pub earlier: NodeId,
    pub precision: Precision,
    /// Whether `links` has room for children up to the next power of two.
    pub has_room: bool,
}

impl Shader {
    #[inline]
    pub(super) fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    /// What `node` does.
    #[inline]
    pub fn op(&self, node: NodeId) -> Op {
        self.node(node).op
    }

    /// What [`find`](Self::find) finds `node` by.
    #[inline]
    pub fn key(&self, node: NodeId) -> Key {
        self.node(node).key
    }

    /// The type of an expression. A statement's is `void`.
    #[inline]
    pub fn ty(&self, node: NodeId) -> Type {
        self.node(node).ty
    }

    /// The precision that an expression has from its operands.
    #[inline]
    pub fn precision(&self, node: NodeId) -> Precision {
        self.node(node).precision
    }

    /// The source of `node`. One that a pass made has that of the node that it replaced, or of the
    /// nearest ancestor that has one.
    #[inline]
    pub fn span(&self, node: NodeId) -> Span {
        let own = self.node(node).span;
        if own == Span::NONE { self.inherited_span(node) } else { own }
    }

    /// The source of `node` itself, or [`Span::NONE`].
    pub(crate) fn own_span(&self, node: NodeId) -> Span {
        self.node(node).span
    }

    fn inherited_span(&self, node: NodeId) -> Span {
        let mut spans = self.ancestors(node).map(|ancestor| self.node(ancestor).span);
        spans.find(|&span| span != Span::NONE).unwrap_or_default()
    }

    /// The children of `node`, as [`Op`] lists them.
    #[inline]
    pub fn children(&self, node: NodeId) -> &[NodeId] {
        let node = self.node(node);
        let first = node.first as usize;
        &self.links[first..first + node.count as usize]
    }

    /// The first `N` children: `let [left, right] = shader.operands(node)`.
    ///
    /// # Panics
    /// If there are fewer.
    #[inline]
    pub fn operands<const N: usize>(&self, node: NodeId) -> [NodeId; N] {
        *self.children(node).first_chunk().expect("the node has that many children")
    }

    /// The node that `node` hangs from.
    #[inline]
    pub fn parent(&self, node: NodeId) -> Option<NodeId> {
        self.node(node).parent.present()
    }

    /// Whether `node` is a statement of a block, and so no part of a loop's header or a sequence.
    #[inline]
    pub fn is_in_block(&self, node: NodeId) -> bool {
        self.parent(node).is_some_and(|parent| self.op(parent) == Op::Block)
    }

    /// Which of its parent's children `node` is.
    #[inline]
    pub fn position(&self, node: NodeId) -> usize {
        self.node(node).position as usize
    }

    /// The parent of `node`, its parent, and so on to the root.
    #[inline]
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.parent(node), |&node| self.parent(node))
    }

    /// The function whose definition holds `node`.
    #[inline]
    pub fn enclosing_function(&self, node: NodeId) -> Option<FunctionId> {
        self.ancestors(node).find_map(|it| {
            if let Op::Function(function) = self.op(it) { Some(function) } else { None }
        })
    }

    /// The precision for a variable that is to hold the value of `node`. In ESSL, one that has none
    /// gets `highp`.
    #[inline]
    pub(crate) fn precision_for(&self, node: NodeId) -> Precision {
        self.precision(node).or(self.highest_precision(self.ty(node)))
    }

    /// The highest precision that a variable of `ty` can have here. Desktop GLSL and some types
    /// need none.
    #[inline]
    pub fn highest_precision(&self, ty: Type) -> Precision {
        let version = self.dialect.version;
        if !version.is_es() || !self.types.innermost(ty).takes_precision() {
            return Precision::None;
        }
        let lacks_highp = self.stage() == Stage::Fragment
            && version.number == 100
            && self.limits[Limit::FragmentPrecisionHigh] == 0;
        if lacks_highp { Precision::Medium } else { Precision::High }
    }

    /// Whether `node` hangs from the root.
    #[inline]
    pub fn is_attached(&self, node: NodeId) -> bool {
        let mut top = node;
        while top > Self::ROOT {
            top = self.node(top).parent;
        }
        top == Self::ROOT
    }

    /// One more than the highest [`NodeId::index`]: the size of a side table.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Every node in the arena, whether the tree still has it or not.
    #[inline]
    pub fn node_ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// The components of a constant expression: a constant, the name of one, or a table within one.
    #[inline]
    pub fn constant(&self, node: NodeId) -> Option<&[Value]> {
        Some(self.values(self.constant_id(node)?, self.ty(node)))
    }

    /// Where the components of [`constant`](Self::constant) lie.
    #[inline]
    pub(crate) fn constant_id(&self, node: NodeId) -> Option<ConstantId> {
        match self.op(node) {
            Op::Constant(id) => Some(id),
            Op::Symbol(variable) => match self[variable].known {
                Known::Constant(id) => Some(id),
                Known::Nothing | Known::Specialized(_) => None,
            },
            op if self.selects_table(op, self.ty(node)) => {
                self.constant_part(node, |it| self.constant_id(it))
            }
            _ => None,
        }
    }

    /// The value of a constant integer.
    #[inline]
    pub fn integer(&self, node: NodeId) -> Option<i64> {
        if self.ty(node).is_scalar() { self.constant(node)?[0].integer() } else { None }
    }

    /// The value of a constant `bool`.
    #[inline]
    pub fn boolean(&self, node: NodeId) -> Option<bool> {
        if self.ty(node) == Type::BOOL {
            Some(self.constant(node)? == [Value::Bool(true)])
        } else {
            None
        }
    }

    /// The variable that `node` names.
    #[inline]
    pub fn symbol(&self, node: NodeId) -> Option<VariableId> {
        if let Op::Symbol(variable) = self.op(node) { Some(variable) } else { None }
    }

    /// The variable that `node` declares.
    #[inline]
    pub fn declared(&self, node: NodeId) -> Option<VariableId> {
        if let Op::Declaration(variable) = self.op(node) { Some(variable) } else { None }
    }

    /// The built-in function that `node` calls.
    #[inline]
    pub fn called_builtin(&self, node: NodeId) -> Option<Builtin> {
        if let Op::Builtin(overload) = self.op(node) { Some(overload.function()) } else { None }
    }

    /// `node`, then what it selects from, and so on: for `a.b[i]`, that, `a.b` and `a`.
    #[inline]
    pub fn selections(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| {
            self.op(node).is_selection().then(|| self.children(node)[0])
        })
    }

    /// The variable that `node` is a part of: `a` for `a.b[i].x`.
    #[inline]
    pub fn root_variable(&self, node: NodeId) -> Option<VariableId> {
        self.symbol(self.selections(node).last()?)
    }

    /// Whether `node` can be assigned to.
    pub fn is_lvalue(&self, node: NodeId) -> bool {
        let repeats = |part| matches!(self.op(part), Op::Swizzle(swizzle) if swizzle.repeats());
        if self.selections(node).any(repeats) {
            return false;
        }
        let is_referenced = self.selections(node).skip(1).any(|part| self.ty(part).is_reference());
        is_referenced || self.root_variable(node).is_some_and(|root| !self[root].is_read_only())
    }

    /// Whether a compiler can fold `node`. It may be unfolded if it names a specialisation
    /// constant, or a pass built it.
    pub fn is_constant_expression(&self, node: NodeId) -> bool {
        self.is_computed_from(node, |variable| variable.known != Known::Nothing)
    }

    /// Whether `node` would be a constant expression if the variables that `is_given` accepts were
    /// constants.
    pub fn is_computed_from(&self, node: NodeId, is_given: impl Fn(&Variable) -> bool) -> bool {
        self.has_only_given(node, &is_given)
    }

    fn has_only_given(&self, node: NodeId, is_given: &impl Fn(&Variable) -> bool) -> bool {
        let is_foldable = match self.op(node) {
            Op::Symbol(variable) => is_given(&self[variable]),
            Op::Builtin(overload) => overload.function().is_constant(),
            Op::Unary(op) => op.step().is_none(),
            Op::Constant(_) | Op::Binary(_) | Op::Ternary | Op::Construct | Op::Length => true,
            op => op.is_selection(),
        };
        let mut operands = self.children(node).iter().filter_map(|child| child.present());
        is_foldable && operands.all(|operand| self.has_only_given(operand, is_given))
    }

    /// Whether the shader says that `node`, or something that it is made from, differs between
    /// invocations.
    #[inline]
    pub fn is_nonuniform(&self, node: NodeId) -> bool {
        let says_so = |part: NodeId| match self.op(part) {
            Op::Symbol(variable) => self[variable].qualifiers.contains(Qualifiers::NONUNIFORM),
            Op::Call(function) => self[function].qualifiers.contains(Qualifiers::NONUNIFORM),
            op => op == Op::Unary(UnaryOp::Nonuniform),
        };
        let is_possible = self.dialect.extensions.contains(Extension::EXT_nonuniform_qualifier)
            || self.may_contain(UnaryOp::Nonuniform);
        is_possible && self.descendants(node).any(says_so)
    }

    /// Whether `node` reads its child at `position`, writes it, or both.
    #[inline]
    pub fn direction(&self, node: NodeId, position: usize) -> Direction {
        let parameter = |function: FunctionId, index: usize| {
            self[self[function].parameters[index]].storage.direction()
        };
        match self.op(node) {
            Op::Assign(None) if position == 0 => Direction::Out,
            Op::Assign(Some(_)) if position == 0 => Direction::InOut,
            Op::Unary(op) if op.step().is_some() => Direction::InOut,
            Op::Call(function) => parameter(function, position),
            Op::CallSubroutine(prototype) if position > 0 => parameter(prototype, position - 1),
            Op::Builtin(overload) => {
                overload.parameters().get(position).map_or(Direction::In, |it| it.direction)
            }
            _ => Direction::In,
        }
    }
}

/// The outermost swizzle, index or field that selects from `node`: for the `a` of `a[i].x + 1`, the
/// `a[i].x`.
#[inline]
pub fn whole_selection(shader: &Shader, mut node: NodeId) -> NodeId {
    while let Some(parent) = shader.parent(node)
        && shader.op(parent).is_selection()
        && shader.position(node) == 0
    {
        node = parent;
    }
    node
}
