//! What built-in functions demand of their arguments, and of where they are called.

use std::ops::RangeInclusive;

use super::access::is_storage_image;
use super::{Checker, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extension, Extensions, Feature, Limit, Stage};
use crate::tree::{
    Builtin, Direction, Effect, ExtendedStorage, LayoutKey, NodeId, Op, Overload, Qualifiers,
    Requirement, Scalar, Storage, Type,
};

/// The overloads of the same function with the same parameter types, under any of its names.
fn spellings(overload: Overload) -> Vec<Overload> {
    let mut spellings = Vec::new();
    let types = |overload: Overload| overload.parameters().iter().map(|parameter| parameter.ty);
    for other in overload.function().overloads() {
        if types(other).eq(types(overload)) {
            spellings.push(other);
        }
    }
    spellings
}

impl Checker<'_> {
    /// Accepts a built-in that the dialect lacks, if drivers would: under its other name, or by its
    /// extension.
    #[cold]
    pub(super) fn admit_builtin(&mut self, overload: Overload, span: Span) -> Result<()> {
        let availability = overload.availability();
        let mut what = self.quoted_name(overload.name());
        let spellings = spellings(overload);
        let own_spelling = spellings.iter().find(|other| self.allows(other.availability()));
        if own_spelling.is_none() && self.admit(availability, span, &what) {
            return Ok(());
        }
        if let Some(word) = overload.name().word()
            && word.overloads().any(|other| self.allows(other.availability()))
        {
            what = format!("this overload of {what}");
        }
        let fault = self.context.unavailable(&what, availability, span);
        if let Some(own) = own_spelling {
            let advice = format!("here it is called {}", self.quoted_name(own.name()));
            return self.context.forgive(fault.with_note(advice));
        }
        // This is `textureLod` in an old version, where only an extension has `texture2DLodEXT`.
        if !self.context.is_strict()
            && spellings.iter().any(|other| self.admit(other.availability(), span, &what))
        {
            return Ok(());
        }
        Err(fault)
    }

    /// Returns the type and the direction of the parameter.
    #[inline]
    pub(super) fn check_builtin_argument(
        &mut self,
        overload: Overload,
        position: usize,
        argument: NodeId,
    ) -> Result<(Type, Direction)> {
        let Some(parameter) = overload.parameters().get(position) else {
            // The function is variadic.
            return Ok((self.shader.ty(argument), Direction::In));
        };
        if parameter.requirement != Requirement::None && !self.is_snippet {
            self.check_requirement(overload, parameter.requirement, argument)?;
        }
        Ok((parameter.ty, parameter.direction))
    }

    fn check_requirement(
        &mut self,
        overload: Overload,
        requirement: Requirement,
        argument: NodeId,
    ) -> Result<()> {
        let between = |low: Limit, high: Limit| self.shader.limits[low]..=self.shader.limits[high];
        let may_be_computed = self.has(Feature::DynamicSamplerIndex);
        match requirement {
            Requirement::None | Requirement::Object | Requirement::StorageSemantics => Ok(()),
            Requirement::TexelOffset
                if self.is_enabled(Extension::EXT_texture_offset_non_const)
                    && self.known_value(argument).is_none() =>
            {
                Ok(())
            }
            Requirement::TexelOffset => {
                let range = between(Limit::MinProgramTexelOffset, Limit::MaxProgramTexelOffset);
                self.check_constant(argument, "a texel offset", range)
            }
            Requirement::GatherOffset
                if may_be_computed && self.known_value(argument).is_none() =>
            {
                Ok(())
            }
            Requirement::GatherOffset | Requirement::GatherOffsets => {
                let range = between(
                    Limit::MinProgramTextureGatherOffset,
                    Limit::MaxProgramTextureGatherOffset,
                );
                self.check_constant(argument, "a gather's offset", range)
            }
            Requirement::Component => self.check_constant(argument, "a gather's component", 0..=3),
            Requirement::Constant => {
                self.check_constant(argument, "this argument", i32::MIN..=i32::MAX)
            }
            Requirement::Literal | Requirement::Committed => {
                let is_plain = self.shader.constant(argument).is_some();
                forbid(!is_plain, self.shader.span(argument), "this argument must be a constant")
            }
            Requirement::Payload
            | Requirement::CallableData
            | Requirement::HitAttributes
            | Requirement::HitAttributesNV => self.check_payload_location(requirement, argument),
            Requirement::Exchanged => self.check_exchanged(argument),
            Requirement::Invocation => self.check_invocation(argument),
            Requirement::ClusterSize => {
                self.check_constant(argument, "a cluster's size", 1..=i32::MAX)?;
                let size = self.shader.integer(argument).unwrap_or(1);
                let message = "a cluster's size must be a power of two";
                forbid(size.count_ones() != 1, self.shader.span(argument), message)
            }
            Requirement::YuvStandard => self.check_yuv_standard(argument),
            Requirement::Memory => self.check_atomic_memory(argument),
            Requirement::Interpolant if overload.function() == Builtin::InterpolateAtVertexAMD => {
                self.check_explicit_interpolant(argument)
            }
            Requirement::Interpolant => self.check_interpolant(argument),
            Requirement::ImageRead | Requirement::ImageWrite | Requirement::ImageAtomic => {
                self.check_image_access(overload, requirement, argument)
            }
        }
    }

    fn check_exchanged(&mut self, value: NodeId) -> Result<()> {
        use Extension::*;
        let ty = self.shader.ty(value);
        let extension = match ty.component() {
            Some(Scalar::Int8 | Scalar::Uint8) => EXT_shader_subgroup_extended_types_int8,
            Some(Scalar::Int16 | Scalar::Uint16) => EXT_shader_subgroup_extended_types_int16,
            Some(Scalar::Int64 | Scalar::Uint64) => EXT_shader_subgroup_extended_types_int64,
            Some(Scalar::Float16) => EXT_shader_subgroup_extended_types_float16,
            _ => return Ok(()),
        };
        if self.is_enabled(extension) {
            return Ok(());
        }
        let predicate = format!("in a subgroup needs `#extension {extension} : enable`");
        self.context.forgive(self.type_error(ty, self.shader.span(value), &predicate))
    }

    /// Elsewhere, the SPIR-V writer makes a shuffle of a broadcast from a computed invocation.
    fn check_invocation(&self, invocation: NodeId) -> Result<()> {
        let options = self.context.options;
        if options.has_spirv_1_5 || !self.context.is_strict() && !options.like_glslang {
            return Ok(());
        }
        self.check_constant(invocation, "before SPIR-V 1.5, this `id`", i32::MIN..=i32::MAX)
    }

    fn check_constant(
        &self,
        argument: NodeId,
        what: &str,
        range: RangeInclusive<i32>,
    ) -> Result<()> {
        let span = self.shader.span(argument);
        let Some(constant) = self.known_value(argument) else {
            return Err(Diagnostic::error(span, format!("{what} must be a constant")));
        };
        let (low, high) = range.into_inner();
        for value in self.shader.values(constant, self.shader.ty(argument)) {
            if value.integer().is_some_and(|value| value < low.into() || value > high.into()) {
                let message = format!("{what} must be from {low} to {high}");
                return Err(Diagnostic::error(span, message));
            }
        }
        Ok(())
    }

    pub(super) fn root_storage(&self, node: NodeId) -> Option<Storage> {
        Some(self.shader[self.shader.root_variable(node)?].storage)
    }

    fn check_atomic_memory(&self, argument: NodeId) -> Result<()> {
        let storage = self.root_storage(argument);
        let is_shared = matches!(storage, Some(Storage::Buffer | Storage::Shared))
            || storage == Some(Storage::Extended(ExtendedStorage::TaskPayload));
        let mut parts = self.shader.selections(argument);
        let is_referenced = parts.any(|part| self.shader.ty(part).is_reference());
        let message = "this function works only on `buffer` or `shared` memory";
        forbid(!is_shared && !is_referenced, self.shader.span(argument), message)
    }

    #[cold]
    fn check_interpolant(&self, argument: NodeId) -> Result<()> {
        let is_input = self.root_storage(argument) == Some(Storage::In);
        let mut parts = self.shader.selections(argument);
        let is_swizzled = parts.any(|part| matches!(self.shader.op(part), Op::Swizzle(_)));
        let is_wrong = !is_input || is_swizzled && !self.is_desktop_from(440);
        let message = "only an input, or an element of one, can be interpolated";
        forbid(is_wrong, self.shader.span(argument), message)
    }

    fn check_explicit_interpolant(&self, argument: NodeId) -> Result<()> {
        self.check_interpolant(argument)?;
        let mut parts = self.shader.selections(argument);
        let is_explicit = parts
            .any(|part| self.own_qualifiers(part).contains(Qualifiers::EXPLICIT_INTERPOLATION));
        forbid(!is_explicit, self.shader.span(argument), "this input must be `__explicitInterpAMD`")
    }

    fn check_image_access(
        &self,
        overload: Overload,
        access: Requirement,
        image: NodeId,
    ) -> Result<()> {
        let span = self.shader.span(image);
        let qualifiers = self.memory_qualifiers(image);
        let function = overload.function();
        let writes = access != Requirement::ImageRead && function != Builtin::ImageAtomicLoad;
        let reads = access != Requirement::ImageWrite && function != Builtin::ImageAtomicStore;
        forbid(
            writes && qualifiers.contains(Qualifiers::READONLY),
            span,
            "this image is `readonly`",
        )?;
        forbid(
            reads && qualifiers.contains(Qualifiers::WRITEONLY),
            span,
            "this image is `writeonly`",
        )?;
        if access != Requirement::ImageAtomic || !is_storage_image(self.shader.ty(image)) {
            return Ok(());
        }
        let root = self.shader.root_variable(image);
        let format = root.and_then(|variable| self.shader[variable].layout.format());
        if format.is_none_or(LayoutKey::allows_atomics) {
            return Ok(());
        }
        let predicate = "needs an image of format `r32i`, `r32ui` or `r32f`";
        Err(self.name_error(overload.name(), span, predicate))
    }

    #[inline]
    pub(super) fn builtin_call(
        &mut self,
        overload: Overload,
        span: Span,
        mark: usize,
    ) -> Result<NodeId> {
        let function = overload.function();
        let op = Op::Builtin(overload);
        if self.context.warned_extensions != Extensions::NONE
            && self.allows(overload.availability())
        {
            self.admit(overload.availability(), span, &format!("`{}`", function.name()));
        }
        let mut result = overload.result_for(self.argument_types(mark));
        if function.is_constant() && self.has(Feature::ConstantCalls) {
            return self.operation_on_stack(op, result, span, mark);
        }
        if function.effect() == Effect::SideEffect {
            self.check_place_of_call(function, span)?;
            self.check_semantics(overload, span, mark)?;
        } else if let Some(template) = result.any_template() {
            let arguments = self.stack[mark..].to_vec();
            result = self.template_type(template, Type::BOOL, &arguments, span)?;
        }
        Ok(self.collect(op, result, span, mark))
    }

    /// Some calls must be reached exactly once by each invocation.
    fn check_place_of_call(&mut self, function: Builtin, span: Span) -> Result<()> {
        use Builtin::{BeginInvocationInterlockARB as Begin, EndInvocationInterlockARB as End};
        let in_main = self.function.is_some_and(|function| self.shader[function].is_main());
        let is_misplaced = !in_main || !self.flow.is_always_reached();
        let place = "only in `main`, outside control flow and before any `return`";
        let fault = match function {
            Builtin::Barrier if is_misplaced && self.stage() == Stage::TessControl => {
                let message = format!("a tessellation control shader may call `barrier` {place}");
                return Err(Diagnostic::error(span, message));
            }
            _ if self.is_snippet => return Ok(()),
            Begin | End if is_misplaced => format!("an interlock may begin and end {place}"),
            Begin | End if self.shader.may_contain(function) => {
                "an interlock may begin and end only once".into()
            }
            End if !self.shader.may_contain(Begin) => "this interlock has not begun".into(),
            _ => return Ok(()),
        };
        // SPIR-V asks only that it be so when the shader runs.
        self.context.forgive(Diagnostic::error(span, fault))
    }
}
