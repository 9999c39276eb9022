//! Finds all that a shader needs beyond the core of some version.
//!
//! It looks only at the kinds of node that can need something, and asks whether one is attached
//! only when it does.

use super::{Construct, GlslTarget, sized};
use crate::diagnostic::Span;
use crate::dialect::Extension::*;
use crate::dialect::{Availability, Feature, Stage, Version};
use crate::interface::per_vertex_type;
use crate::tree::{
    BinaryOp, BuiltinVariable, Direction, FunctionId, Holds, ImageKind, Jump, Key, Kind, Known,
    Layout, LayoutKey, Length, Name, Namespace, NodeId, Op, Qualifiers, Scalar, Shader, StaticUse,
    Storage, Subroutine, Type, TypeKind, UnaryOp, Variable, VariableId, Word,
};

const NO: u16 = Availability::NO_VERSION;

const fn other(description: &'static str, availability: &'static Availability) -> Construct {
    Construct::Other(description, availability)
}

const SEQUENCE: Construct = other("a statement inside an expression", &Availability::NEVER);
const REFERENCE: Construct = other("a buffer reference", &Availability::NEVER);
const INDEX_PAST_DEFAULT: Construct =
    other("an index that is out of range unless constants are specialised", &Availability::NEVER);
const UNBOUNDED_RESOURCES: Construct =
    other("an array of resources whose size only the host knows", &Availability::NEVER);
const BLOCK_LOCATION: Construct =
    other("`location` on a block", Feature::MemberLocations.availability());
const FRAGMENT_OUTPUT: Construct =
    other("this fragment output", Feature::EarlyInOut.availability());
const DRAW_BUFFERS: Construct =
    other("a second draw buffer", &Availability::since(300, 110).or(&[EXT_draw_buffers]));
const UNMATCHED_INVARIANT: Construct =
    other("`invariant` that the next stage does not repeat", &Availability::since(300, 420));
const PER_VERTEX: Construct = other(
    "a redeclaration of `gl_PerVertex`",
    &Availability::since(320, 410).or(&[
        EXT_shader_io_blocks,
        OES_shader_io_blocks,
        ARB_separate_shader_objects,
    ]),
);
const BLOCK_INSTANCE: Construct =
    other("a uniform block with an instance name", &Availability::since(300, 150));
const ARRAY_OUTPUT: Construct =
    other("an array as an `out` parameter", &Availability::since(100, 120));
const FIXED_FUNCTION_STRUCT: Construct =
    other("a struct of fixed-function state", &Availability::since(NO, 110).until(NO, 140));
const NESTED_VARYING: Construct = other(
    "an input or output that nests structs or arrays",
    &Availability::since(NO, 150).or(&[ARB_arrays_of_arrays]),
);
const NESTED_BLOCK_ARRAY: Construct = other(
    "an array of arrays of blocks",
    &Availability::since(NO, 430).or(&[ARB_arrays_of_arrays]),
);
const READ_WRITE_IMAGE: Construct = other(
    "an image of this format that is neither `readonly` nor `writeonly`",
    &Availability::since(NO, 420).or(&[ARB_shader_image_load_store]),
);
const DYNAMIC_BLOCK_INDEX: Construct =
    other("an array of blocks with a computed index", Feature::DynamicSamplerIndex.availability());
const FORMATLESS_IMAGE: Construct = other(
    "reading an image that has no format",
    &Availability::since(NO, NO).or(&[EXT_shader_image_load_formatted]),
);

/// Calls `report` with each construct of `shader` that the core of `target` lacks or spells
/// otherwise, and with the built-in variables that may need a redeclaration. One construct may be
/// reported many times, and in no order.
pub(super) fn survey(
    shader: &Shader,
    target: &GlslTarget,
    report: &mut dyn FnMut(Construct, Span),
) {
    let mut survey = Survey {
        shader,
        target,
        report,
        node: Shader::ROOT,
        span: Span::NONE,
        seen_structs: Vec::new(),
        has_narrow_type: false,
    };
    survey.whole_shader();
    survey.builtin_variables();
    survey.each(Kind::Declaration, |this, node| {
        if let Op::Declaration(id) = shader.op(node) {
            this.declaration(&shader[id], shader.children(node).first().copied());
        }
    });
    survey.each(Kind::Function, |this, node| {
        if let Op::Function(id) = shader.op(node) {
            this.function(id);
        }
    });
    survey.expressions();
    survey.operators();
    if survey.has_narrow_type {
        sized::arithmetic(shader).for_each(|construct| (survey.report)(construct, Span::NONE));
    }
}

struct Survey<'a> {
    shader: &'a Shader,
    target: &'a GlslTarget,
    report: &'a mut dyn FnMut(Construct, Span),
    /// The node at hand, and a better place than its own if there is one.
    node: NodeId,
    span: Span,
    seen_structs: Vec<bool>,
    /// Whether a type of 8 or 16 bits has been seen.
    has_narrow_type: bool,
}

impl Survey<'_> {
    #[inline]
    fn each(&mut self, key: impl Into<Key> + Copy, mut look: impl FnMut(&mut Self, NodeId)) {
        if self.shader.may_contain(key) {
            self.shader.find_including_detached(key).for_each(|node| {
                (self.node, self.span) = (node, Span::NONE);
                look(self, node);
            });
        }
    }

    #[inline]
    fn need(&mut self, construct: Construct) {
        let mut is_core = false;
        construct.for_each_spelling(self.shader.stage(), |_, it| {
            is_core |= it.is_core_in(self.target.version)
        });
        if !is_core {
            self.report(construct);
        }
    }

    fn report(&mut self, construct: Construct) {
        if self.shader.is_attached(self.node) {
            (self.report)(
                construct,
                if self.span == Span::NONE { self.shader.span(self.node) } else { self.span },
            );
        }
    }

    #[inline]
    fn feature_if(&mut self, condition: bool, feature: Feature) {
        if condition {
            self.need(Construct::Feature(feature));
        }
    }

    fn keyword(&mut self, keyword: &str) {
        self.need(Construct::Word(self.shader.names.find(keyword).unwrap_or(Name::EMPTY)));
    }

    fn whole_shader(&mut self) {
        let shader = self.shader;
        let stage = self.shader.stage();
        self.feature_if(stage == Stage::Geometry, Feature::Geometry);
        self.feature_if(
            matches!(stage, Stage::TessControl | Stage::TessEvaluation),
            Feature::Tessellation,
        );
        self.feature_if(stage == Stage::Compute, Feature::Compute);
        self.layout(&shader.properties.input);
        self.layout(&shader.properties.output);
        if !shader.properties.feedback_strides.is_empty() {
            self.need(Construct::Layout(LayoutKey::XfbStride));
        }
        if let Some(span) = shader.properties.index_past_default {
            (self.report)(INDEX_PAST_DEFAULT, span);
        }
        if shader.properties.invariant_all {
            self.keyword("invariant");
        }
    }

    fn builtin_variables(&mut self) {
        let shader = self.shader;
        let mut has_members = false;
        for (builtin, id) in shader.builtins().filter(|&(_, id)| shader[id].known == Known::Nothing)
        {
            let variable = &shader[id];
            // The size of distances that nothing uses says nothing, and may be past the driver's
            // limits.
            let is_only_sized =
                matches!(builtin, BuiltinVariable::ClipDistance | BuiltinVariable::CullDistance)
                    && !variable.static_use.contains(StaticUse::IN_PER_VERTEX);
            let is_redeclared =
                variable.static_use.contains(StaticUse::REDECLARED) && !is_only_sized;
            let is_block = shader.types.block(variable.ty).is_some();
            let added = variable.qualifiers & (Qualifiers::INVARIANT | Qualifiers::PRECISE);
            let is_core = |word: &Word| word.variables().any(|(_, it)| self.target.has_in_core(it));
            let is_plain = !variable.ty.is_array() && variable.name.word().is_some_and(is_core);
            has_members |= is_block;
            (self.node, self.span) = (Shader::ROOT, variable.span);
            if is_redeclared || !added.is_empty() {
                self.report(Construct::Variable(builtin));
                self.qualifiers(added);
                self.layout(&variable.layout);
            } else if !is_plain {
                let is_use =
                    |&node: &NodeId| shader.op(node) == Op::Symbol(id) && shader.is_attached(node);
                if let Some(first) =
                    shader.find_including_detached(Kind::Symbol).filter(is_use).min()
                {
                    (self.node, self.span) = (first, Span::NONE);
                    self.report(Construct::Variable(builtin));
                }
            }
            let is_per_vertex = is_block || variable.static_use.contains(StaticUse::IN_PER_VERTEX);
            if is_redeclared && is_per_vertex && keeps_per_vertex(shader, self.target.version) {
                self.need(PER_VERTEX);
                let members = shader.types.fields(shader.types.innermost(variable.ty));
                members
                    .iter()
                    .filter_map(|member| member.builtin)
                    .for_each(|it| self.need(Construct::Member(it)));
            }
        }
        if has_members {
            self.each(Kind::Field, |this, node| {
                let Op::Field(index) = shader.op(node) else { return };
                let member = shader.types.fields(first_operand(shader, node)).get(index as usize);
                member
                    .and_then(|it| it.builtin)
                    .into_iter()
                    .for_each(|it| this.need(Construct::Member(it)));
            });
        }
    }

    fn expressions(&mut self) {
        let shader = self.shader;
        for builtin in shader.builtins_ever_called() {
            self.each(builtin, |this, node| match shader.op(node) {
                Op::Builtin(overload) if !this.target.has_as_spelled(overload) => {
                    this.report(Construct::Function(overload));
                    if let Some(construct) = sized::subgroup_operand(overload) {
                        this.report(construct);
                    }
                }
                _ => {}
            });
        }
        self.each(Kind::Constant, |this, node| this.value(shader.ty(node)));
        self.each(Kind::Construct, |this, node| {
            let ty = shader.ty(node);
            this.value(ty);
            this.feature_if(
                ty.is_matrix() && first_operand(shader, node).is_matrix(),
                Feature::MatrixFromMatrix,
            );
            this.feature_if(ty.is_opaque(), Feature::Vulkan);
        });
        self.each(Kind::Index, |this, node| match *shader.children(node) {
            [base, index] if shader.ty(base).is_array() => this.index(base, index),
            _ => {}
        });
        self.each(Kind::Length, |this, node| {
            let is_array = first_operand(shader, node).is_array();
            this.need(Construct::Feature(if is_array {
                Feature::ArrayValues
            } else {
                Feature::VectorLength
            }));
        });
        self.each(UnaryOp::Nonuniform, |this, _| this.keyword(UnaryOp::Nonuniform.symbol()));
        self.each(Kind::Switch, |this, _| this.keyword("switch"));
        self.each(Jump::Demote, |this, _| this.keyword(Jump::Demote.keyword()));
        self.each(Kind::Sequence, |this, _| this.report(SEQUENCE));
    }

    /// The operations that only the oldest versions lack.
    fn operators(&mut self) {
        let shader = self.shader;
        if !self.target.has_in_core(Feature::IntegerOperators.availability()) {
            integer_operations(shader).for_each(|node| {
                (self.node, self.span) = (node, Span::NONE);
                self.need(Construct::Feature(Feature::IntegerOperators));
            });
        }
        if !self.target.has_in_core(Feature::ArrayValues.availability()) {
            for key in [
                Key::from(BinaryOp::Equal),
                BinaryOp::NotEqual.into(),
                Kind::Assign.into(),
                Kind::Ternary.into(),
            ] {
                self.each(key, |this, node| {
                    let is_array = shader
                        .children(node)
                        .last()
                        .is_some_and(|&operand| shader.ty(operand).is_array());
                    this.feature_if(is_array, Feature::ArrayValues);
                });
            }
        }
    }

    /// A constant or a constructor of `ty`.
    #[inline]
    fn value(&mut self, ty: Type) {
        self.ty(ty);
        self.feature_if(ty.is_array(), Feature::ArrayValues);
    }

    fn index(&mut self, base: NodeId, index: NodeId) {
        let shader = self.shader;
        let Some(variable) = shader.root_variable(base).map(|id| &shader[id]) else { return };
        let value = shader.integer(index);
        let element = shader.types.innermost(shader.ty(base));
        if variable.builtin == Some(BuiltinVariable::FragData) && value != Some(0) {
            self.need(DRAW_BUFFERS);
        } else if value.is_some() {
        } else if is_unbounded_resource_array(shader, base, variable) {
            self.need(UNBOUNDED_RESOURCES);
        } else if element.image().is_some_and(|image| image.kind == ImageKind::Combined) {
            let is_by_loop = self.target.has_in_core(Feature::LoopSamplerIndex.availability());
            self.feature_if(!is_by_loop, Feature::DynamicSamplerIndex);
        } else if matches!(variable.storage, Storage::Uniform | Storage::Buffer)
            && shader.types.block(element).is_some()
        {
            self.need(DYNAMIC_BLOCK_INDEX);
        }
    }

    fn function(&mut self, id: FunctionId) {
        let shader = self.shader;
        let function = &self.shader[id];
        self.span = function.span;
        self.ty(function.result);
        self.feature_if(function.result.is_array(), Feature::ArrayValues);
        self.qualifiers(function.qualifiers);
        if let Subroutine::Choice(_, index) = function.subroutine {
            self.keyword("subroutine");
            self.feature_if(index.is_some(), Feature::UniformLocations);
        }
        function
            .parameters
            .iter()
            .for_each(|&parameter| self.declaration(&shader[parameter], None));
    }

    fn declaration(&mut self, variable: &Variable, value: Option<NodeId>) {
        self.span = variable.span;
        self.ty(variable.ty);
        self.qualifiers(variable.qualifiers);
        self.feature_if(value.is_some() && variable.ty.is_array(), Feature::ArrayValues);
        match variable.storage {
            Storage::Parameter(Direction::Out | Direction::InOut) if variable.ty.is_array() => {
                self.need(ARRAY_OUTPUT)
            }
            Storage::Local | Storage::Parameter(_) => return,
            Storage::Global => {
                let is_computed =
                    value.is_some_and(|value| !self.shader.is_constant_expression(value));
                self.feature_if(is_computed, Feature::ComputedGlobals);
            }
            Storage::Uniform => {
                self.feature_if(value.is_some(), Feature::UniformInitializers);
                self.uniform(variable);
            }
            Storage::In | Storage::Out => self.input_or_output(variable),
            Storage::InOut if self.shader.types.dimensions(variable.ty).count() > 1 => {
                self.need(NESTED_VARYING)
            }
            Storage::InOut => self.need(Construct::Feature(Feature::FramebufferFetch)),
            Storage::Buffer => self.keyword("buffer"),
            Storage::Shared => self.need(Construct::Feature(Feature::Compute)),
        }
        let types = &self.shader.types;
        if types.block(variable.ty).is_some()
            && types.dimensions(per_vertex_type(self.shader, variable)).count() > 1
        {
            self.need(NESTED_BLOCK_ARRAY);
        }
        self.layout(&variable.layout);
        if variable.layout.has(LayoutKey::Location) {
            self.need(Construct::Feature(variable.storage.location_feature(self.shader.stage())));
        }
        let is_unsized = self
            .shader
            .types
            .as_array(variable.ty)
            .is_some_and(|(_, length)| length == Length::Unsized);
        self.feature_if(
            is_unsized && !matches!(variable.storage, Storage::In | Storage::Out),
            Feature::ImplicitArraySize,
        );
    }

    fn uniform(&mut self, variable: &Variable) {
        let types = &self.shader.types;
        if types.dimensions(variable.ty).skip(1).any(|length| length == Length::Unsized) {
            self.need(UNBOUNDED_RESOURCES);
        }
        if types.block(variable.ty).is_some() {
            self.need(if variable.name == Name::EMPTY {
                Construct::Feature(Feature::UniformBlocks)
            } else {
                BLOCK_INSTANCE
            });
        }
        let is_storage =
            types.innermost(variable.ty).image().is_some_and(|it| it.kind == ImageKind::Storage);
        let is_declared_so =
            self.shader.dialect.extensions.contains(EXT_shader_image_load_formatted);
        if is_storage
            && variable.layout.format().is_none()
            && (is_declared_so || self.target.version.is_es())
        {
            self.need(FORMATLESS_IMAGE);
        }
        let is_one_word = matches!(
            variable.layout.format(),
            Some(LayoutKey::R32f | LayoutKey::R32i | LayoutKey::R32ui)
        );
        if is_storage
            && !is_one_word
            && !variable.qualifiers.intersects(Qualifiers::READONLY | Qualifiers::WRITEONLY)
        {
            self.need(READ_WRITE_IMAGE);
        }
    }

    fn input_or_output(&mut self, variable: &Variable) {
        let shader = self.shader;
        let types = &self.shader.types;
        let holds = types.holds(variable.ty);
        match (shader.stage(), variable.storage) {
            (Stage::Vertex, Storage::In) => {
                self.feature_if(variable.ty.is_array(), Feature::AttributeArrays);
                self.feature_if(holds.contains(Holds::DOUBLE), Feature::DoubleAttributes);
            }
            (Stage::Fragment, Storage::Out) if types.dimensions(variable.ty).count() > 1 => {
                self.need(NESTED_VARYING)
            }
            (Stage::Fragment, Storage::Out) => self.need(FRAGMENT_OUTPUT),
            (stage, _) if types.block(variable.ty).is_some() => {
                self.need(Construct::Feature(Feature::VaryingBlocks));
                if variable.layout.has(LayoutKey::Location) {
                    self.need(BLOCK_LOCATION);
                }
                let mut members = types.fields(types.innermost(variable.ty)).iter();
                if matches!(stage, Stage::Vertex | Stage::Fragment)
                    && members.any(|it| types.dimensions(it.ty).count() > 1)
                {
                    self.need(NESTED_VARYING);
                }
            }
            (_, storage) => {
                self.feature_if(types.innermost(variable.ty).is_struct(), Feature::StructVaryings);
                let ty = per_vertex_type(shader, variable);
                let is_aggregate = |ty: Type| ty.is_array() || ty.is_struct();
                let element = types.as_array(ty).map(|(element, _)| element);
                if element
                    .into_iter()
                    .chain(types.fields(ty).iter().map(|field| field.ty))
                    .any(is_aggregate)
                {
                    self.need(NESTED_VARYING);
                }
                let is_invariant =
                    storage == Storage::Out && variable.qualifiers.contains(Qualifiers::INVARIANT);
                if is_invariant && shader.dialect.version.at_least(300, 420) {
                    self.need(UNMATCHED_INVARIANT);
                }
            }
        }
        if holds.contains(Holds::INTEGER) {
            self.need(Construct::Feature(Feature::IntegerInterface));
        }
    }

    #[inline]
    fn qualifiers(&mut self, qualifiers: Qualifiers) {
        // The writer leaves these out where they are not legal.
        let qualifiers = qualifiers - (Qualifiers::CONST | Qualifiers::SMOOTH);
        if !qualifiers.is_empty() {
            qualifiers.keywords().for_each(|keyword| self.keyword(keyword));
        }
    }

    fn layout(&mut self, layout: &Layout) {
        layout.iter().for_each(|(key, _)| self.need(Construct::Layout(key)));
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        let is_everywhere = matches!(ty.scalar(), Some(Scalar::Float | Scalar::Int | Scalar::Bool))
            && (ty.columns() == 1 || ty.columns() == ty.rows());
        if !is_everywhere {
            self.rare_type(ty);
        }
    }

    fn rare_type(&mut self, ty: Type) {
        let types = &self.shader.types;
        match types.kind(ty) {
            TypeKind::Array(element, _) => {
                self.feature_if(element.is_array(), Feature::ArraysOfArrays);
                self.ty(element);
            }
            TypeKind::Struct(id) if types[id].namespace == Namespace::Builtin => {
                if &self.shader[types[id].name] != "gl_DepthRangeParameters" {
                    self.need(FIXED_FUNCTION_STRUCT);
                }
            }
            TypeKind::Struct(id) => {
                self.seen_structs.resize(types.struct_ids().len(), false);
                if self.shader.is_attached(self.node)
                    && !std::mem::replace(&mut self.seen_structs[id.index()], true)
                {
                    for field in &types[id].fields {
                        self.ty(field.ty);
                        self.qualifiers(field.qualifiers);
                        self.layout(&field.layout);
                        self.feature_if(
                            field.layout.has(LayoutKey::Location),
                            Feature::MemberLocations,
                        );
                        self.feature_if(
                            field.layout.has(LayoutKey::Offset),
                            Feature::MemberOffsets,
                        );
                    }
                }
            }
            TypeKind::Reference(_) => self.report(REFERENCE),
            TypeKind::Subroutine(_) => self.keyword("subroutine"),
            _ if ty == Type::UINT => self.need(Construct::Feature(Feature::Unsigned)),
            _ => {
                self.has_narrow_type |= ty.scalar().is_some_and(|scalar| scalar.bits() < 32);
                self.need(Construct::Word(ty.keyword().unwrap_or(Name::EMPTY)));
            }
        }
    }
}

/// Whether `array`, which is `variable` or a part of it, is an array of descriptors without a size.
fn is_unbounded_resource_array(shader: &Shader, array: NodeId, variable: &Variable) -> bool {
    let ty = shader.ty(array);
    let is_resource = matches!(variable.storage, Storage::Uniform | Storage::Buffer)
        && (shader.types.innermost(ty).is_opaque() || shader.types.block(ty).is_some());
    is_resource && shader.types.dimensions(ty).next() == Some(Length::Unsized)
}

fn first_operand(shader: &Shader, node: NodeId) -> Type {
    shader.children(node).first().map_or(Type::VOID, |&operand| shader.ty(operand))
}

/// The nodes that were ever made for `%`, `~`, a shift or a bitwise operator, or for an assignment
/// with one.
pub fn integer_operations(shader: &Shader) -> impl Iterator<Item = NodeId> {
    use BinaryOp::*;
    let keys = [Remainder, ShiftLeft, ShiftRight, BitAnd, BitXor, BitOr]
        .map(Key::from)
        .into_iter()
        .chain([UnaryOp::BitNot.into()]);
    let is_integer_only =
        |&node: &NodeId| matches!(shader.op(node), Op::Assign(Some(op)) if op.is_integer_only());
    let plain = keys
        .filter(|&key| shader.may_contain(key))
        .flat_map(|key| shader.find_including_detached(key));
    plain.chain(shader.find_including_detached(Kind::Assign).filter(is_integer_only))
}

/// Whether a redeclaration of `gl_PerVertex` is written as one. Without blocks, its members are
/// redeclared one by one.
pub fn keeps_per_vertex(shader: &Shader, version: Version) -> bool {
    shader.stage() != Stage::Vertex
        || shader.dialect.version == version
        || shader.builtins().any(|(_, id)| is_listed(shader, id) && !shader[id].layout.is_empty())
        || Feature::VaryingLocations.availability().is_core_in(version)
            && Feature::VaryingBlocks.availability().is_core_in(version)
}

/// Whether a redeclaration of `gl_PerVertex` lists `variable`.
pub fn is_listed(shader: &Shader, variable: VariableId) -> bool {
    shader[variable].static_use.contains(StaticUse::IN_PER_VERTEX)
}
