//! What variables and functions need of the target.

use super::{Survey, constructs};
use crate::dialect::{Extension, Feature, Stage};
use crate::interface::{is_color, per_vertex_type};
use crate::target::glsl::{Construct, keeps_per_vertex};
use crate::tree::{
    BuiltinVariable, Direction, Holds, ImageKind, Kind, Known, LayoutKey, Length, Name, NodeId, Op,
    Qualifiers, Shader, StaticUse, Storage, Subroutine, Type, Types, Variable, VariableId,
};

impl Survey<'_> {
    pub(super) fn builtin_variables(&mut self) {
        let shader = self.shader;
        let mut has_block = false;
        for (builtin, id) in shader.builtins() {
            // The writer spells a built-in constant as its value.
            if shader[id].known == Known::Nothing {
                self.builtin_variable(builtin, id);
                has_block |= shader.types.block(shader[id].ty).is_some();
            }
        }
        if has_block {
            self.each(Kind::Field, Self::member);
        }
    }

    fn builtin_variable(&mut self, builtin: BuiltinVariable, id: VariableId) {
        let shader = self.shader;
        let variable = &shader[id];
        let is_in_per_vertex = variable.static_use.contains(StaticUse::IN_PER_VERTEX);
        // The size of distances that nothing uses means nothing, and may pass the driver's limits.
        let is_distance =
            matches!(builtin, BuiltinVariable::ClipDistance | BuiltinVariable::CullDistance);
        let is_only_sized = is_distance && !is_in_per_vertex;
        let is_redeclared = variable.static_use.contains(StaticUse::REDECLARED) && !is_only_sized;
        let added = variable.qualifiers & (Qualifiers::INVARIANT | Qualifiers::PRECISE);

        self.node = Shader::ROOT;
        self.span = variable.span;
        if is_redeclared || !added.is_empty() {
            self.report(Construct::Variable(builtin));
            self.qualifiers(added);
            self.layout(&variable.layout);
        } else if (variable.ty.is_array() || !self.is_core_variable(variable.name))
            && let Some(node) = first_use(shader, id)
        {
            self.move_to(node);
            self.report(Construct::Variable(builtin));
        }

        if is_redeclared
            && (is_in_per_vertex || shader.types.block(variable.ty).is_some())
            && keeps_per_vertex(shader, self.target.version)
        {
            self.need(constructs::PER_VERTEX);
            for member in shader.types.fields(shader.types.innermost(variable.ty)) {
                if let Some(builtin) = member.builtin {
                    self.need(Construct::Member(builtin));
                }
            }
        }
    }

    fn is_core_variable(&self, name: Name) -> bool {
        let Some(word) = name.word() else { return false };
        word.variables().any(|(_, availability)| self.target.has_in_core(availability))
    }

    pub(super) fn declarations(&mut self) {
        self.each(Kind::Declaration, Self::declaration);
        self.each(Kind::Function, Self::function);
        let shader = self.shader;
        for id in shader.function_ids().filter(|&id| shader[id].subroutine == Subroutine::Type) {
            (self.node, self.span) = (Shader::ROOT, shader[id].span);
            self.need_keyword("subroutine");
        }
        if shader.dialect.extensions.contains(Extension::EXT_blend_func_extended) {
            self.host_bound_colors();
        }
    }

    fn host_bound_colors(&mut self) {
        let shader = self.shader;
        let colors =
            || shader.globals().map(|(id, _)| &shader[id]).filter(|it| is_color(shader, it));
        if colors().count() > 1
            && let Some(color) = colors().find(|it| !it.layout.has(LayoutKey::Location))
        {
            (self.node, self.span) = (Shader::ROOT, color.span);
            self.need(constructs::HOST_BOUND_COLOR);
        }
    }

    fn declaration(&mut self, node: NodeId) {
        let shader = self.shader;
        if let Op::Declaration(id) = shader.op(node) {
            self.variable(&shader[id], shader.children(node).first().copied());
        }
    }

    fn function(&mut self, node: NodeId) {
        let shader = self.shader;
        let Op::Function(id) = shader.op(node) else { return };
        let function = &shader[id];
        self.span = function.span;
        self.ty(function.result);
        if function.result.is_array() {
            self.need_feature(Feature::ArrayValues);
        }
        self.qualifiers(function.qualifiers);
        if let Subroutine::Choice(_, index) = function.subroutine {
            self.need_keyword("subroutine");
            if index.is_some() {
                self.need_feature(Feature::UniformLocations);
            }
        }
        for &parameter in &function.parameters {
            self.variable(&shader[parameter], None);
        }
    }

    fn variable(&mut self, variable: &Variable, initializer: Option<NodeId>) {
        self.span = variable.span;
        self.ty(variable.ty);
        self.qualifiers(variable.qualifiers);
        if initializer.is_some() && variable.ty.is_array() {
            self.need_feature(Feature::ArrayValues);
        }
        match variable.storage {
            Storage::Parameter(Direction::Out | Direction::InOut) if variable.ty.is_array() => {
                self.need(constructs::ARRAY_OUTPUT);
            }
            Storage::Local | Storage::Parameter(_) => return,
            Storage::Global => {
                if initializer.is_some_and(|value| !self.shader.is_constant_expression(value)) {
                    self.need_feature(Feature::ComputedGlobals);
                }
            }
            Storage::Uniform => {
                if initializer.is_some() {
                    self.need_feature(Feature::UniformInitializers);
                }
                self.uniform(variable);
            }
            Storage::In | Storage::Out => self.input_or_output(variable),
            Storage::InOut if is_array_of_arrays(&self.shader.types, variable.ty) => {
                self.need(constructs::NESTED_VARYING);
            }
            Storage::InOut => self.need_feature(Feature::FramebufferFetch),
            Storage::Buffer => self.need_keyword("buffer"),
            Storage::Shared => self.need_feature(Feature::Compute),
            Storage::Extended(storage) => self.need_keyword(storage.keyword()),
        }
        self.shape_and_layout(variable);
    }

    fn shape_and_layout(&mut self, variable: &Variable) {
        let shader = self.shader;
        let types = &shader.types;
        let is_block = types.block(variable.ty).is_some();
        if is_block && is_array_of_arrays(types, per_vertex_type(shader, variable)) {
            self.need(constructs::NESTED_BLOCK_ARRAY);
        }
        // A plane's layout comes with its type.
        if variable.ty.plane_texel().is_none() {
            self.layout(&variable.layout);
        }
        if variable.layout.has(LayoutKey::Location) {
            self.need_feature(variable.storage.location_feature(shader.stage()));
        }
        let is_unsized = matches!(types.as_array(variable.ty), Some((_, Length::Unsized)));
        if is_unsized && !matches!(variable.storage, Storage::In | Storage::Out) {
            self.need_feature(Feature::ImplicitArraySize);
        } else if is_unsized && shader.stage() == Stage::Geometry && variable.storage == Storage::In
        {
            self.need(constructs::UNSIZED_INPUT);
        }
    }

    fn uniform(&mut self, variable: &Variable) {
        let types = &self.shader.types;
        if types.dimensions(variable.ty).skip(1).any(|length| length == Length::Unsized) {
            self.need(constructs::UNBOUNDED_RESOURCES);
        }
        if types.block(variable.ty).is_some() {
            if variable.name == Name::EMPTY {
                self.need_feature(Feature::UniformBlocks);
            } else {
                self.need(constructs::BLOCK_INSTANCE);
            }
        }
        let image = types.innermost(variable.ty).image();
        if image.is_some_and(|image| image.kind == ImageKind::Storage) {
            self.storage_image(variable);
        }
    }

    fn storage_image(&mut self, variable: &Variable) {
        let format = variable.layout.format();
        let enables_formatless_loads =
            self.shader.dialect.extensions.contains(Extension::EXT_shader_image_load_formatted);
        if format.is_none() && (enables_formatless_loads || self.target.version.is_es()) {
            self.need(constructs::FORMATLESS_IMAGE);
        }
        let is_one_word =
            matches!(format, Some(LayoutKey::R32f | LayoutKey::R32i | LayoutKey::R32ui));
        let is_one_way =
            variable.qualifiers.intersects(Qualifiers::READONLY | Qualifiers::WRITEONLY);
        if !is_one_word && !is_one_way {
            self.need(constructs::READ_WRITE_IMAGE);
        }
    }

    fn input_or_output(&mut self, variable: &Variable) {
        let types = &self.shader.types;
        let holds = types.holds(variable.ty);
        match (self.shader.stage(), variable.storage) {
            (Stage::Vertex, Storage::In) => {
                if variable.ty.is_array() {
                    self.need_feature(Feature::AttributeArrays);
                }
                if holds.contains(Holds::DOUBLE) {
                    self.need_feature(Feature::DoubleAttributes);
                }
            }
            (Stage::Fragment, Storage::Out) if is_array_of_arrays(types, variable.ty) => {
                self.need(constructs::NESTED_VARYING);
            }
            (Stage::Fragment, Storage::Out) => self.need(constructs::FRAGMENT_OUTPUT),
            _ if types.block(variable.ty).is_some() => self.varying_block(variable),
            _ => self.varying(variable),
        }
        if holds.contains(Holds::INTEGER) {
            self.need_feature(Feature::IntegerInterface);
        }
    }

    fn varying_block(&mut self, variable: &Variable) {
        let types = &self.shader.types;
        self.need_feature(Feature::VaryingBlocks);
        if variable.layout.has(LayoutKey::Location) {
            self.need(constructs::BLOCK_LOCATION);
        }
        let members = types.fields(types.innermost(variable.ty));
        let is_restricted = matches!(self.shader.stage(), Stage::Vertex | Stage::Fragment)
            || variable.qualifiers.contains(Qualifiers::PATCH);
        if is_restricted && members.iter().any(|member| nests_aggregates(types, member.ty)) {
            self.need(constructs::NESTED_VARYING);
        }
    }

    fn varying(&mut self, variable: &Variable) {
        let shader = self.shader;
        if shader.types.innermost(variable.ty).is_struct() {
            self.need_feature(Feature::StructVaryings);
        }
        if nests_aggregates(&shader.types, per_vertex_type(shader, variable)) {
            self.need(constructs::NESTED_VARYING);
        }
        let is_invariant_output =
            variable.storage == Storage::Out && variable.qualifiers.contains(Qualifiers::INVARIANT);
        if is_invariant_output && shader.dialect.version.at_least(300, 420) {
            self.need(constructs::UNMATCHED_INVARIANT);
        }
    }
}

fn is_array_of_arrays(types: &Types, ty: Type) -> bool {
    types.as_array(ty).is_some_and(|(element, _)| element.is_array())
}

/// Whether `ty` is an array or a struct that holds another.
fn nests_aggregates(types: &Types, ty: Type) -> bool {
    let is_aggregate = |ty: Type| ty.is_array() || ty.is_struct();
    match types.as_array(ty) {
        Some((element, _)) => is_aggregate(element),
        None => types.fields(ty).iter().any(|field| is_aggregate(field.ty)),
    }
}

/// The oldest attached node that names `variable`.
fn first_use(shader: &Shader, variable: VariableId) -> Option<NodeId> {
    let is_use =
        |&node: &NodeId| shader.op(node) == Op::Symbol(variable) && shader.is_attached(node);
    shader.find_including_detached(Kind::Symbol).filter(is_use).min()
}
