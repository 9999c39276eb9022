//! The module under construction, and the smallest steps that add to it.
//!
//! No step fails. One that meets what cannot be expressed [refuses](Builder::refuse) it and gives a
//! placeholder, and the module is thrown away at the end.

use hashbrown::HashMap;
use naga::{BinaryOperator, Block, Expression, Handle, MathFunction, Statement};

use super::entry::Port;
use super::memory::{Form, Memory, Stored};
use super::spare::Spare;
use super::survey::Survey;
use super::types::NUMERIC_TYPES;
use super::variable::{Global, Slot};
use super::{Language, Options};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Limit;
use crate::interface::Scope;
use crate::tree::{Name, Namespace, Scalar, Shader, Swizzle, Type, VariableId};

/// An expression of more operations than this gets a name, since naga's writers and the targets'
/// parsers recurse.
const HEAVIEST_EXPRESSION: u8 = 32;
/// A long name takes room as several expressions do.
const NAME_BYTES_PER_EXPRESSION: usize = 32;
/// WGSL's limit on nested braces is 127, of which a function takes one and a `switch` two.
pub(super) const DEEPEST_BLOCK: u32 = 126;

/// An expression with its type in GLSL.
#[derive(Clone, Copy, Debug)]
pub(super) struct Typed {
    pub handle: Handle<Expression>,
    pub ty: Type,
}

/// What is known of an expression.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// The operations that are written where it is used.
    weight: u8,
    /// Whether WGSL evaluates it when it compiles.
    is_constant: bool,
}

/// The function under construction.
#[derive(Default)]
pub(super) struct Body {
    pub function: naga::Function,
    /// The innermost open block.
    pub block: Block,
    /// The type that it returns. The entry point has none, and returns the outputs.
    pub result: Option<Type>,
    /// How many blocks are open around `block`.
    pub depth: u32,
    /// How many of those are loops.
    pub loops: u32,
    /// Whether the innermost loop has had a `continue`.
    pub continues: bool,
    /// Whether a `continuing` block is open, which nothing may leave.
    pub is_continuing: bool,
    /// The members of uniform blocks that the open blocks have loaded.
    pub uniforms: Vec<((VariableId, u32), Typed)>,
    /// The expressions before this one need no further `Emit`.
    emitted: usize,
}

pub(super) struct Builder<'a> {
    pub shader: &'a Shader,
    pub options: &'a Options,
    pub survey: &'a Survey,
    /// Its `facts` are those of the expressions of `body`.
    pub spare: &'a mut Spare,
    pub module: naga::Module,
    pub body: Body,
    /// That of each type of the module.
    pub alignments: Vec<u32>,
    pub numeric_types: [Option<Handle<naga::Type>>; NUMERIC_TYPES],
    pub aggregate_types: HashMap<Type, Handle<naga::Type>>,
    pub stored_types: HashMap<(Type, Memory), Stored>,
    /// The members and elements that a [`Form`] refers to, each with its index in the stored type.
    pub parts: Vec<(u32, Form)>,
    /// What stands for each variable.
    pub slots: Vec<Slot>,
    pub globals: Vec<Global>,
    pub functions: Vec<Option<Handle<naga::Function>>>,
    /// What the entry point returns.
    pub outputs: Vec<VariableId>,
    pub output_ports: Vec<Port>,
    /// Among `globals`, the flag that tells loops that a function has discarded.
    pub discarded: Option<u32>,
    /// The source of what is being built.
    pub span: Span,
    /// How many more expressions the module may get.
    room: usize,
    pub error: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

/// Our offsets start at 1, and naga's at 0.
pub(super) fn naga_span(span: Span) -> naga::Span {
    naga::Span::new(span.start.saturating_sub(1), span.end.saturating_sub(1))
}

pub(super) fn vector_size(size: u32) -> naga::VectorSize {
    match size {
        2 => naga::VectorSize::Bi,
        3 => naga::VectorSize::Tri,
        _ => naga::VectorSize::Quad,
    }
}

impl<'a> Builder<'a> {
    pub fn new(
        shader: &'a Shader,
        options: &'a Options,
        survey: &'a Survey,
        spare: &'a mut Spare,
    ) -> Self {
        const EXPRESSIONS_PER_NODE: usize = 4;
        Self {
            shader,
            options,
            survey,
            module: spare.module(),
            spare,
            body: Body::default(),
            alignments: Vec::new(),
            numeric_types: [None; NUMERIC_TYPES],
            aggregate_types: HashMap::new(),
            stored_types: HashMap::new(),
            parts: Vec::new(),
            slots: vec![Slot::Unset; shader.variable_ids().len()],
            globals: Vec::new(),
            functions: vec![None; shader.function_ids().len()],
            outputs: Vec::new(),
            output_ports: Vec::new(),
            discarded: None,
            span: Span::NONE,
            room: shader.limits.count(Limit::MaxGeneratedNodes)
                + EXPRESSIONS_PER_NODE * shader.source_size,
            error: None,
            warnings: Vec::new(),
        }
    }

    pub fn start_function(&mut self, name: Option<String>, result: Option<Type>) {
        let mut function = naga::Function { name, ..self.spare.function() };
        self.spare.facts.clear();
        self.body =
            Body { block: std::mem::take(&mut function.body), function, result, ..Body::default() };
    }

    /// Records that the target has no `what`.
    #[cold]
    pub fn refuse(&mut self, what: &str) {
        self.fail(Diagnostic::error(self.span, format!("{} has no {what}", self.options.language)));
    }

    /// The same, with a value of type `ty` to go on with.
    #[cold]
    pub fn refuse_value(&mut self, what: &str, ty: Type) -> Typed {
        self.refuse(what);
        self.placeholder(ty)
    }

    #[cold]
    pub fn fail(&mut self, error: Diagnostic) {
        self.error.get_or_insert(error);
    }

    /// Whether the module is lost, so that steps which multiply code should stop.
    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn placeholder(&mut self, ty: Type) -> Typed {
        self.add_result(Expression::Literal(naga::Literal::Bool(false)), ty)
    }

    #[cold]
    pub fn warn(&mut self, message: &str) {
        self.warnings.push(Diagnostic::warning(self.span, message));
    }

    pub fn is_for(&self, language: Language) -> bool {
        self.options.language == language
    }

    /// Runs `build` with what it makes and refuses placed at `span`.
    #[inline]
    pub fn at<T>(&mut self, span: Span, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.span;
        self.span = if span == Span::NONE { outer } else { span };
        let built = build(self);
        self.span = outer;
        built
    }

    pub fn name(&self, name: Name, namespace: Namespace) -> Option<String> {
        const LONGEST_PREFIX: usize = 3;
        let mut text = String::with_capacity(self.shader[name].len() + LONGEST_PREFIX);
        self.options.naming.append(&self.shader.names, name, namespace, Scope::Inner, &mut text);
        // What has been taken out of a struct is named by its path.
        Some(if text.contains('.') { text.replace('.', "_") } else { text })
            .filter(|text| !text.is_empty())
    }

    pub fn variable_name(&self, variable: VariableId) -> Option<String> {
        self.name(self.shader[variable].name, self.shader[variable].namespace)
    }

    #[inline]
    pub fn spend(&mut self, expressions: usize) {
        match self.room.checked_sub(expressions) {
            Some(room) => self.room = room,
            None if self.has_failed() => {}
            None => self.fail(self.shader.limits.exceeded(
                Limit::MaxGeneratedNodes,
                self.span,
                "this takes too much code",
            )),
        }
    }

    #[inline]
    fn append(&mut self, expression: Expression, facts: Facts) -> Handle<Expression> {
        self.spend(1);
        self.spare.facts.push(facts);
        self.body.function.expressions.append(expression, naga_span(self.span))
    }

    /// Adds an expression that no `Emit` may cover: a leaf, or the result of a statement.
    pub fn add_result(&mut self, expression: Expression, ty: Type) -> Typed {
        self.flush();
        self.body.emitted += 1;
        let is_constant = matches!(
            expression,
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_)
        );
        Typed { handle: self.append(expression, Facts { weight: 0, is_constant }), ty }
    }

    /// Adds an expression that is evaluated where it stands and not where it is used, or a pointer.
    #[inline]
    pub fn add_pinned(&mut self, expression: Expression, ty: Type) -> Typed {
        Typed { handle: self.append(expression, Facts { weight: 0, is_constant: false }), ty }
    }

    /// Adds a pure function of `operands`.
    #[inline]
    pub fn add(&mut self, expression: Expression, ty: Type, operands: &[Typed]) -> Typed {
        let facts = self.combine(operands.iter().map(|operand| operand.handle));
        self.add_with(expression, ty, facts)
    }

    #[inline]
    fn combine(&self, operands: impl Iterator<Item = Handle<Expression>>) -> Facts {
        operands.map(|it| self.spare.facts[it.index()]).fold(
            Facts { weight: 1, is_constant: true },
            |sum, it| Facts {
                weight: sum.weight.saturating_add(it.weight),
                is_constant: sum.is_constant && it.is_constant,
            },
        )
    }

    #[inline]
    fn add_with(&mut self, expression: Expression, ty: Type, facts: Facts) -> Typed {
        let value = Typed { handle: self.append(expression, facts), ty };
        if facts.weight > HEAVIEST_EXPRESSION {
            self.give_name(value, "part".to_owned());
        }
        value
    }

    /// Has `value` written once, under `name`, unless it is a leaf or has a name.
    pub fn give_name(&mut self, value: Typed, name: String) {
        if !self.body.function.expressions[value.handle].needs_pre_emit() {
            self.spend(name.len() / NAME_BYTES_PER_EXPRESSION);
            self.spare.facts[value.handle.index()].weight = 0;
            self.body.function.named_expressions.entry(value.handle).or_insert(name);
        }
    }

    #[inline]
    pub fn is_constant(&self, value: Typed) -> bool {
        self.spare.facts[value.handle.index()].is_constant
    }

    /// `value` in a form that WGSL does not evaluate when it compiles.
    ///
    /// It makes an error of overflow, a zero divisor and the like there, even in code that never
    /// runs.
    pub fn prevent_const_eval(&mut self, value: Typed) -> Typed {
        if self.is_constant(value) { self.prevent_const_eval_as(value, None) } else { value }
    }

    /// The constant `value`, read from a variable that is called `name`.
    pub fn prevent_const_eval_as(&mut self, value: Typed, name: Option<String>) -> Typed {
        let pointer = self.local(name, value.ty, Some(value.handle));
        self.add_pinned(Expression::Load { pointer }, value.ty)
    }

    /// A pointer to a new variable of the function.
    pub fn local(
        &mut self,
        name: Option<String>,
        ty: Type,
        init: Option<Handle<Expression>>,
    ) -> Handle<Expression> {
        self.spend(name.as_ref().map_or(0, String::len) / NAME_BYTES_PER_EXPRESSION);
        let variable = naga::LocalVariable { name, ty: self.ty(ty), init };
        let variable = self.body.function.local_variables.append(variable, naga_span(self.span));
        self.add_result(Expression::LocalVariable(variable), ty).handle
    }

    /// Evaluates the expressions that have been added since the last statement.
    #[inline]
    pub fn flush(&mut self) {
        let expressions = &self.body.function.expressions;
        if self.body.emitted < expressions.len() {
            self.body.block.push(
                Statement::Emit(expressions.range_from(self.body.emitted)),
                naga_span(self.span),
            );
            self.body.emitted = expressions.len();
        }
    }

    pub fn push(&mut self, statement: Statement) {
        self.flush();
        self.body.block.push(statement, naga_span(self.span));
    }

    /// The block of what `build` adds.
    pub fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.flush();
        let outer = std::mem::take(&mut self.body.block);
        let uniforms = self.body.uniforms.len();
        self.body.depth += 1;
        if self.body.depth < DEEPEST_BLOCK {
            build(self);
        } else {
            self.refuse("control flow that is nested so deeply");
        }
        self.body.depth -= 1;
        self.body.uniforms.truncate(uniforms);
        self.flush();
        std::mem::replace(&mut self.body.block, outer)
    }

    pub fn when(&mut self, condition: Typed, build: impl FnOnce(&mut Self)) {
        let accept = self.nested(build);
        self.push(Statement::If { condition: condition.handle, accept, reject: Block::new() });
    }

    pub fn unless(&mut self, condition: Typed, build: impl FnOnce(&mut Self)) {
        let reject = self.nested(build);
        self.push(Statement::If { condition: condition.handle, accept: Block::new(), reject });
    }

    /// An operator that naga has for these operands, with a result of type `ty`.
    pub fn binary(&mut self, op: BinaryOperator, mut left: Typed, right: Typed, ty: Type) -> Typed {
        if self.is_constant(right) {
            left = self.prevent_const_eval(left);
        }
        self.add(
            Expression::Binary { op, left: left.handle, right: right.handle },
            ty,
            &[left, right],
        )
    }

    pub fn math(&mut self, fun: MathFunction, arguments: &[Typed], ty: Type) -> Typed {
        let mut facts = self.combine(arguments.iter().map(|argument| argument.handle));
        let arg = if std::mem::take(&mut facts.is_constant) {
            self.prevent_const_eval(arguments[0])
        } else {
            arguments[0]
        }
        .handle;
        let [arg1, arg2, arg3] =
            [1, 2, 3].map(|position| arguments.get(position).map(|it| it.handle));
        self.add_with(Expression::Math { fun, arg, arg1, arg2, arg3 }, ty, facts)
    }

    pub fn not(&mut self, value: Typed) -> Typed {
        self.add(
            Expression::Unary { op: naga::UnaryOperator::LogicalNot, expr: value.handle },
            value.ty,
            &[value],
        )
    }

    pub fn select(&mut self, condition: Typed, accept: Typed, reject: Typed) -> Typed {
        let select = Expression::Select {
            condition: condition.handle,
            accept: accept.handle,
            reject: reject.handle,
        };
        self.add(select, accept.ty, &[condition, accept, reject])
    }

    pub fn compose(&mut self, ty: Type, components: Vec<Handle<Expression>>) -> Typed {
        let facts = self.combine(components.iter().copied());
        let compose = Expression::Compose { ty: self.ty(ty), components };
        self.add_with(compose, ty, facts)
    }

    /// A value of `ty` from `count` parts.
    pub fn compose_each(
        &mut self,
        ty: Type,
        count: u32,
        mut part: impl FnMut(&mut Self, u32) -> Typed,
    ) -> Typed {
        let components = (0..count)
            .map_while(|index| (!self.has_failed()).then(|| part(self, index).handle))
            .collect();
        self.compose(ty, components)
    }

    /// A scalar in each of `size` components. Anything else stays as it is.
    pub fn splat(&mut self, value: Typed, size: u32) -> Typed {
        if size == 1 || !value.ty.is_scalar() {
            return value;
        }
        self.add(
            Expression::Splat { size: vector_size(size), value: value.handle },
            value.ty.resized(size),
            &[value],
        )
    }

    /// A member, element, column or component. A scalar is its own component.
    pub fn part(&mut self, value: Typed, index: u32) -> Typed {
        if value.ty.is_scalar() {
            return value;
        }
        let ty = self.shader.types.part_type(value.ty, index);
        self.add(Expression::AccessIndex { base: value.handle, index }, ty, &[value])
    }

    pub fn swizzle(&mut self, value: Typed, swizzle: Swizzle) -> Typed {
        use naga::SwizzleComponent::{W, X, Y, Z};
        if value.ty.is_scalar() {
            return self.splat(value, swizzle.size());
        } else if swizzle.size() == 1 {
            return self.part(value, swizzle.get(0).into());
        } else if swizzle.iter().eq(0..value.ty.rows() as u8) {
            return value;
        }
        let pattern = [0, 1, 2, 3].map(|position| [X, Y, Z, W][usize::from(swizzle.get(position))]);
        let expression = Expression::Swizzle {
            size: vector_size(swizzle.size()),
            vector: value.handle,
            pattern,
        };
        self.add(expression, value.ty.resized(swizzle.size()), &[value])
    }

    /// The first `size` components of a vector.
    pub fn truncate(&mut self, value: Typed, size: u32) -> Typed {
        self.swizzle(value, Swizzle::new(&[0, 1, 2, 3][..size as usize]))
    }

    /// A scalar or vector with its components converted.
    pub fn convert(&mut self, value: Typed, scalar: Scalar) -> Typed {
        if value.ty.scalar() == Some(scalar) {
            return value;
        }
        // naga's HLSL and MSL writers panic on a conversion of a float to a narrow integer.
        let is_narrow_integer = scalar.is_integer() && scalar.bits() < 32;
        if is_narrow_integer && value.ty.is_float() && self.options.language != Language::Wgsl {
            let wide = self.convert(value, Scalar::Int);
            return self.convert(wide, scalar);
        }
        let value = self.prevent_const_eval(value);
        let target = self.scalar(scalar);
        self.add(
            Expression::As { expr: value.handle, target },
            value.ty.with_scalar(scalar),
            &[value],
        )
    }

    pub fn bitcast(&mut self, value: Typed, ty: Type) -> Typed {
        let value = self.prevent_const_eval(value);
        let bitcast = Expression::Bitcast { expr: value.handle, ty: self.ty(ty) };
        self.add(bitcast, ty, &[value])
    }
}
