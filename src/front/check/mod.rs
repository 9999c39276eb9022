//! The rules of the language, and the building of typed nodes. Nothing here knows of tokens.
//!
//! A [`Checker`] is told each construct once its parts are built. It checks the construct against
//! the dialect, converts and folds, and returns the node. Lists of nodes, such as arguments and
//! statements, wait on a stack until their parent is made. A *mark* is a height of that stack.
//!
//! An `Err` has not been reported yet, unless it is [`already_reported`].

mod access;
mod adapter;
mod advice;
mod aggregate;
mod array_size;
mod attribute;
mod availability;
mod block;
mod builtin_call;
mod call;
mod constructor;
mod conversion;
mod cooperative;
mod declaration;
mod fold;
mod function;
mod initializer;
mod injection;
mod intrinsic;
mod layout;
mod lints;
mod literal;
mod loops;
mod lvalue;
mod name;
mod operator;
mod overloads;
mod payload;
mod per_vertex;
mod pixel_local;
mod precision;
mod prelude;
mod qualifier;
mod redeclaration;
mod resolution;
mod scope;
mod semantics;
mod skipping;
mod statement;
mod storage;
mod template;
mod unit;
mod yuv;

use super::context::Context;
use super::log::{already_reported, error, forbid, with_advice};
use super::outline::Outline;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::tree::{
    FunctionId, Holds, Name, Namespace, NodeId, Op, Precision, Shader, Type, Value, VariableId,
};

pub(super) use aggregate::{Aggregate, Members};
pub(super) use block::Block;
pub(crate) use fold::{constant_length, fold_constants};
pub(super) use layout::layout_integer;
pub(super) use qualifier::{QualifierKind, WrittenQualifiers};
pub(crate) use resolution::exact_builtin;
pub(super) use scope::Symbol;
pub(super) use statement::{Construct, SwitchLabels};

/// A name as it stands in the source.
#[derive(Clone, Copy)]
pub(super) struct Identifier {
    pub name: Name,
    pub span: Span,
}

impl Identifier {
    /// The name of something anonymous at `span`.
    pub const fn empty(span: Span) -> Self {
        Self { name: Name::EMPTY, span }
    }
}

/// A type as it stands before a declared name.
#[derive(Clone, Copy)]
pub(super) struct TypeSpecifier {
    pub ty: Type,
    pub span: Span,
    /// The precision that a snippet's hole brings.
    pub precision: Precision,
    pub defines_struct: bool,
}

/// The state before a construct, which tells afterwards what the construct has added.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    errors: usize,
    variables: usize,
}

/// The checker's memory, which outlives one shader.
#[derive(Debug, Default)]
pub(super) struct Buffers {
    scopes: scope::Scopes,
    overloads: overloads::Overloads,
    stack: Vec<NodeId>,
    values: Vec<Value>,
    loop_indices: Vec<VariableId>,
}

pub(super) struct Checker<'a> {
    pub shader: &'a mut Shader,
    pub context: Context<'a>,
    pub scopes: scope::Scopes,
    /// It is filled in only for rewriting the source.
    pub outline: Option<Outline>,
    overloads: overloads::Overloads,
    /// Statements, arguments and other children that wait for their parent.
    stack: Vec<NodeId>,
    /// Room for the result of folding.
    values: Vec<Value>,
    /// The indices of the enclosing loops, where ESSL 1.00's Appendix A applies.
    loop_indices: Vec<VariableId>,
    /// A snippet may use every feature, and leaves no trace in what the user's code is said to use.
    is_snippet: bool,
    /// Whose symbols are being declared.
    namespace: Namespace,
    /// The function whose body is being checked.
    function: Option<FunctionId>,
    /// Whether a function has been called before the end of its definition.
    calls_ahead: bool,
    /// Whether anything is `writeonly`.
    has_write_only: bool,
    /// The last `{}` that has been read.
    null_initializer: Option<NodeId>,
    /// The attributes of each function that is not defined yet.
    function_hints: hashbrown::HashMap<FunctionId, Vec<(crate::tree::Hint, Span)>>,
    failed_calls: Vec<advice::FailedCall>,
    flow: statement::ControlFlow,
    folding: fold::Folding,
    layouts: layout::LayoutState,
    sizes: array_size::Sizes,
    provided: prelude::Provided,
    broken: Vec<skipping::BrokenFunction>,
}

impl<'a> Checker<'a> {
    pub fn new(shader: &'a mut Shader, context: Context<'a>, buffers: Buffers) -> Self {
        let Buffers { mut scopes, mut overloads, mut stack, values, mut loop_indices } = buffers;
        scopes.reset(context.dialect);
        overloads.clear();
        stack.clear();
        loop_indices.clear();
        Self {
            shader,
            context,
            scopes,
            overloads,
            stack,
            values,
            loop_indices,
            outline: None,
            is_snippet: false,
            namespace: Namespace::User,
            function: None,
            calls_ahead: false,
            has_write_only: false,
            null_initializer: None,
            function_hints: Default::default(),
            failed_calls: Vec::new(),
            flow: statement::ControlFlow::default(),
            folding: fold::Folding::default(),
            layouts: layout::LayoutState::default(),
            sizes: array_size::Sizes::default(),
            provided: prelude::Provided::default(),
            broken: Vec::new(),
        }
    }

    /// A checker for a snippet. It sees the built-ins, and nothing of `shader`.
    pub fn for_snippet(shader: &'a mut Shader, context: Context<'a>) -> Self {
        let checker = Self::new(shader, context, Buffers::default());
        Self { is_snippet: true, namespace: Namespace::Internal, ..checker }
    }

    pub fn into_parts(self) -> (Context<'a>, Buffers) {
        let Self { context, scopes, overloads, stack, values, loop_indices, .. } = self;
        (context, Buffers { scopes, overloads, stack, values, loop_indices })
    }

    #[inline]
    pub fn is_snippet(&self) -> bool {
        self.is_snippet
    }

    #[inline]
    fn holds(&self, ty: Type, what: Holds) -> bool {
        self.shader.types.holds(ty).contains(what)
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { errors: self.context.log.errors, variables: self.shader.variable_ids().len() }
    }

    #[inline]
    fn has_errors_since(&self, checkpoint: Checkpoint) -> bool {
        self.context.log.errors > checkpoint.errors
    }

    fn variables_since(&self, checkpoint: Checkpoint) -> impl Iterator<Item = VariableId> + use<> {
        (checkpoint.variables as u32..self.shader.variable_ids().len() as u32).map(VariableId)
    }
}

/// The stack of nodes that wait for their parent.
impl Checker<'_> {
    #[inline]
    pub fn mark(&self) -> usize {
        self.stack.len()
    }

    #[inline]
    pub fn push(&mut self, node: NodeId) {
        self.stack.push(node);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<NodeId> {
        self.stack.pop()
    }

    /// Drops the nodes above `mark`.
    pub fn discard(&mut self, mark: usize) {
        self.stack.truncate(mark);
    }

    pub fn take_stack(&mut self) -> Vec<NodeId> {
        std::mem::take(&mut self.stack)
    }

    #[inline]
    pub fn push_statement(&mut self, op: Op, span: Span, children: &[NodeId]) {
        let node = self.shader.add_node_with(op, Type::VOID, Precision::None, span, children);
        self.stack.push(node);
    }

    /// Notes that the text at `span` has become the nodes above `mark`.
    #[cold]
    pub fn outline_statement(&mut self, span: Span, mark: usize) {
        if let Some(outline) = &mut self.outline {
            outline.statements.push((span, self.stack[mark..].to_vec()));
        }
    }

    /// Makes a node of the children above `mark`.
    #[inline]
    pub fn collect(&mut self, op: Op, ty: Type, span: Span, mark: usize) -> NodeId {
        let node = self.shader.add_node(op, ty, span, &self.stack[mark..]);
        self.stack.truncate(mark);
        node
    }
}

/// Errors.
impl Checker<'_> {
    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.context.log.report(diagnostic);
    }

    /// Reports a fault after which the construct can still be used as it is.
    #[inline]
    pub fn report_failure(&mut self, checked: Result<()>) {
        if let Err(error) = checked {
            self.report(error);
        }
    }

    /// Reports an error after which nothing more is read, and returns it.
    #[cold]
    fn stop(&mut self, error: Diagnostic) -> Diagnostic {
        self.context.log.stop(error.clone());
        error
    }

    #[cold]
    pub fn too_deep(&mut self, span: Span) -> Diagnostic {
        let message = "the code nests too deeply";
        self.stop(self.shader.limits.exceeded(Limit::MaxNesting, span, message))
    }

    /// An error that starts with a name in backquotes.
    #[cold]
    pub fn name_error(&self, name: Name, span: Span, predicate: &str) -> Diagnostic {
        Diagnostic::error(span, format!("`{}` {predicate}", &self.shader[name]))
    }

    /// An error that starts with a type in backquotes.
    #[cold]
    fn type_error(&self, ty: Type, span: Span, predicate: &str) -> Diagnostic {
        Diagnostic::error(span, format!("{} {predicate}", self.quoted_type(ty)))
    }

    pub fn quoted_name(&self, name: Name) -> String {
        format!("`{}`", &self.shader[name])
    }

    fn quoted_type(&self, ty: Type) -> String {
        format!("`{}`", self.shader.type_name(ty))
    }

    /// Whether `node` stands for an expression that was rejected.
    #[inline]
    pub fn is_invalid(&self, node: NodeId) -> bool {
        self.shader.ty(node) == Type::INVALID
    }

    fn any_invalid(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().any(|&node| self.is_invalid(node))
    }

    /// Reports `error`, unless it only follows from one of `operands` being invalid.
    #[cold]
    fn report_unless_invalid(&mut self, error: Diagnostic, operands: &[NodeId]) {
        self.report(if self.any_invalid(operands) { already_reported() } else { error });
    }

    /// Reports that an expression on `operands` is rejected, and makes a node to stand for it.
    ///
    /// No operation accepts the type of that node, and the errors that it causes are dropped. So
    /// only a check that has failed ever looks for it.
    #[cold]
    #[inline(never)]
    pub fn invalid(&mut self, error: Diagnostic, operands: &[NodeId], span: Span) -> NodeId {
        self.report_unless_invalid(error, operands);
        self.shader.add_node(Op::Text(Name::EMPTY), Type::INVALID, span, &[])
    }

    /// [`invalid`](Self::invalid) for a call or constructor, whose arguments are above `mark`.
    #[cold]
    #[inline(never)]
    pub fn invalid_call(&mut self, error: Diagnostic, mark: usize, span: Span) -> NodeId {
        let arguments = self.stack.split_off(mark);
        self.invalid(error, &arguments, span)
    }
}
