//! What built-in functions demand of their arguments and of the place of the call.

use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extensions, Feature, Limit, Stage};
use crate::tree::{
    Builtin, Direction, ImageKind, LayoutKey, NodeId, Op, Overload, Qualifiers, Requirement,
    Storage, Type,
};

impl Parser<'_> {
    /// Takes a built-in that the dialect lacks, if drivers would: under its other name, or by its
    /// extension.
    pub(super) fn admit_builtin(&mut self, overload: Overload, span: Span) -> Result<()> {
        let availability = overload.availability();
        let what = format!("`{}`", &self.shader[overload.name()]);
        let is_twin = |other: &Overload| {
            other
                .parameters()
                .iter()
                .map(|it| it.ty)
                .eq(overload.parameters().iter().map(|it| it.ty))
        };
        let twin = overload
            .function()
            .overloads()
            .filter(is_twin)
            .find(|other| self.allows(other.availability()));
        if twin.is_none() && self.admit(availability, span, &what) {
            return Ok(());
        }
        let has_others = overload
            .name()
            .word()
            .is_some_and(|word| word.overloads().any(|it| self.allows(it.availability())));
        let what = if has_others { format!("this overload of {what}") } else { what };
        let fault = self.preprocessor.unavailable(&what, availability, span);
        match twin {
            Some(twin) => self.preprocessor.forgive(
                fault.with_note(format!("here it is called `{}`", &self.shader[twin.name()])),
            ),
            // `textureLod` in an old version, where only an extension has `texture2DLodEXT`.
            None if !self.preprocessor.is_strict() => {
                let mut twins = overload.function().overloads().filter(is_twin);
                if twins.any(|other| self.admit(other.availability(), span, &what)) {
                    Ok(())
                } else {
                    Err(fault)
                }
            }
            None => Err(fault),
        }
    }

    #[inline]
    pub(super) fn check_builtin_argument(
        &mut self,
        overload: Overload,
        position: usize,
        argument: NodeId,
    ) -> Result<(Type, Direction)> {
        let Some(parameter) = overload.parameters().get(position) else {
            return Ok((self.shader.ty(argument), Direction::In));
        };
        if parameter.requirement != Requirement::None && !self.is_snippet() {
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
        let span = self.shader.span(argument);
        let root = self.shader.root_variable(argument).map(|variable| &self.shader[variable]);
        let limits = &self.shader.limits;
        let gather_range = limits[Limit::MinProgramTextureGatherOffset]
            ..=limits[Limit::MaxProgramTextureGatherOffset];
        match requirement {
            Requirement::None => Ok(()),
            Requirement::TexelOffset => self.check_constant(
                argument,
                "a texel offset",
                limits[Limit::MinProgramTexelOffset]..=limits[Limit::MaxProgramTexelOffset],
            ),
            Requirement::GatherOffset
                if self.known_value(argument).is_none()
                    && self.has(Feature::DynamicSamplerIndex) =>
            {
                Ok(())
            }
            Requirement::GatherOffset | Requirement::GatherOffsets => {
                self.check_constant(argument, "a gather's offset", gather_range)
            }
            Requirement::Component => self.check_constant(argument, "a gather's component", 0..=3),
            Requirement::Constant => {
                self.check_constant(argument, "this argument", i32::MIN..=i32::MAX)
            }
            Requirement::Memory => {
                let is_shared = root
                    .is_some_and(|root| matches!(root.storage, Storage::Buffer | Storage::Shared));
                let is_referenced = self
                    .shader
                    .selections(argument)
                    .any(|part| self.shader.ty(part).is_reference());
                forbid(
                    !is_shared && !is_referenced,
                    span,
                    "an atomic function works only on `buffer` or `shared` memory",
                )
            }
            Requirement::Interpolant => {
                let is_swizzled = self
                    .shader
                    .selections(argument)
                    .any(|part| matches!(self.shader.op(part), Op::Swizzle(_)));
                let is_input = root.is_some_and(|root| root.storage == Storage::In);
                forbid(
                    !is_input || is_swizzled && !self.at_least(u16::MAX, 440),
                    span,
                    "only an input, or an element of one, can be interpolated",
                )
            }
            Requirement::ImageRead | Requirement::ImageWrite | Requirement::ImageAtomic => {
                self.check_image_access(overload, requirement, argument)
            }
        }
    }

    fn check_constant(
        &self,
        argument: NodeId,
        what: &str,
        range: std::ops::RangeInclusive<i32>,
    ) -> Result<()> {
        let span = self.shader.span(argument);
        let id = self
            .known_value(argument)
            .ok_or_else(|| Diagnostic::error(span, format!("{what} must be a constant")))?;
        let mut values = self
            .shader
            .values(id, self.shader.ty(argument))
            .iter()
            .filter_map(|value| value.integer());
        if values.all(|value| i32::try_from(value).is_ok_and(|value| range.contains(&value))) {
            return Ok(());
        }
        Err(Diagnostic::error(
            span,
            format!("{what} must be from {} to {}", range.start(), range.end()),
        ))
    }

    fn check_image_access(
        &self,
        overload: Overload,
        access: Requirement,
        image: NodeId,
    ) -> Result<()> {
        let span = self.shader.span(image);
        let qualifiers = self.memory_qualifiers(image);
        forbid(
            access != Requirement::ImageRead && qualifiers.contains(Qualifiers::READONLY),
            span,
            "this image is `readonly`",
        )?;
        forbid(
            access != Requirement::ImageWrite && qualifiers.contains(Qualifiers::WRITEONLY),
            span,
            "this image is `writeonly`",
        )?;
        let format = self
            .shader
            .root_variable(image)
            .and_then(|variable| self.shader[variable].layout.format());
        let is_storage =
            self.shader.ty(image).image().is_some_and(|image| image.kind == ImageKind::Storage);
        let is_word =
            matches!(format, None | Some(LayoutKey::R32i | LayoutKey::R32ui | LayoutKey::R32f));
        if access == Requirement::ImageAtomic && is_storage && !is_word {
            return Err(self.name_error(
                overload.name(),
                span,
                "needs an image of format `r32i`, `r32ui` or `r32f`",
            ));
        }
        Ok(())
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
        if self.preprocessor.warned_extensions != Extensions::NONE
            && self.allows(overload.availability())
        {
            self.admit(overload.availability(), span, &format!("`{}`", function.name()));
        }
        if function == Builtin::Barrier && self.dialect().stage == Stage::TessControl {
            let in_main = self.function.is_some_and(|function| self.shader[function].is_main());
            let message = "a tessellation control shader may call `barrier` only in `main`, outside control flow and before any `return`";
            forbid(!in_main || self.jumps.branches > 0 || self.jumps.has_returned, span, message)?;
        }
        if function.is_constant() && self.has(Feature::ConstantCalls) {
            return self.operation_on_stack(op, overload.result(), span, mark);
        }
        Ok(self.collect(op, overload.result(), span, mark))
    }
}
