//! What selects from a value: `[i]`, `.field`, `.xyz` and `.length()`.

use super::{
    Checker, Identifier, Symbol, already_reported, constant_length, error, forbid, with_advice,
};
use crate::diagnostic::{Diagnostic, Result, Span, did_you_mean};
use crate::dialect::{Extension, Feature, Spec, Stage};
use crate::tree::{
    BinaryOp, Builtin, BuiltinVariable, Holds, ImageKind, Length, Name, NodeId, Op, Scalar,
    StaticUse, Storage, Swizzle, Type, typing,
};

pub(super) fn is_storage_image(ty: Type) -> bool {
    ty.image().is_some_and(|image| image.kind == ImageKind::Storage)
}

fn is_in_range(index: i64, length: u32) -> bool {
    (0..length.into()).contains(&index)
}

impl Checker<'_> {
    /// Whether the rules for an index into `base` depend on the member that is selected next.
    pub fn index_depends_on_member(&self, base: NodeId) -> bool {
        self.holds(self.shader.ty(base), Holds::OPAQUE)
    }

    /// `base[index]`. For `member`, see [`index_depends_on_member`](Self::index_depends_on_member).
    pub fn element(
        &mut self,
        base: NodeId,
        index: NodeId,
        member: Option<Name>,
        span: Span,
    ) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let index_span = self.shader.span(index);
        let Some((element, length)) = self.shader.types.element(ty) else {
            if ty.is_reference() {
                return self.binary(BinaryOp::Add, span, base, index);
            }
            return Err(self.type_error(ty, self.shader.span(base), "cannot be indexed"));
        };
        if !typing::is_integer_scalar(self.shader.ty(index)) {
            return Err(self.mismatch(index, Type::INT, "an index"));
        }
        match self.shader.integer(index) {
            Some(value) => self.check_constant_index(value, ty, length, index_span)?,
            None if self.is_snippet => {}
            None => self.check_computed_index(base, index, member)?,
        }
        if ty.is_array() && self.is_past_default_length(index, length) {
            let fault = error(index_span, "this index is past the array's default size");
            if self.shader.constant(index).is_some() {
                self.context.forgive_as_glslang(fault)?;
            }
            self.shader.properties.index_past_default = Some(index_span);
        }
        if length == Length::Unsized && ty.is_array() {
            self.index_unsized(base, index)?;
        }
        if self.dialect().spec == Some(Spec::WebGl2) && self.shader.integer(index) != Some(0) {
            let message = "in WebGL 2, `gl_FragData` takes only the constant index 0";
            forbid(self.is_fragment_data(base), index_span, message)?;
        }
        self.operation(Op::Index, element, span, &[base, index])
    }

    fn check_constant_index(&self, value: i64, ty: Type, length: Length, span: Span) -> Result<()> {
        if let Length::Fixed(length) = length
            && !is_in_range(value, length)
        {
            let message = format!("the index {value} is out of range for {}", self.quoted_type(ty));
            return Err(Diagnostic::error(span, message));
        }
        forbid(!is_in_range(value, i32::MAX as u32), span, "this index is out of range")
    }

    /// Whether `index` is out of range while specialisation constants have their default values.
    fn is_past_default_length(&self, index: NodeId, length: Length) -> bool {
        let Some(constant) = self.known_value(index) else { return false };
        let Some(length) = length.get() else { return false };
        let value = self.shader.values(constant, Type::INT)[0].integer();
        value.is_some_and(|value| !is_in_range(value, length))
    }

    fn is_fragment_data(&self, node: NodeId) -> bool {
        let builtin = self.shader.symbol(node).and_then(|variable| self.shader[variable].builtin);
        matches!(builtin, Some(BuiltinVariable::FragData | BuiltinVariable::SecondaryFragDataEXT))
    }

    fn check_computed_index(
        &mut self,
        base: NodeId,
        index: NodeId,
        member: Option<Name>,
    ) -> Result<()> {
        let ty = self.shader.ty(base);
        let span = self.shader.span(index);
        let innermost = self.shader.types.innermost(ty);
        let root = self.shader.root_variable(base);
        let storage = root.map(|variable| self.shader[variable].storage);
        let is_uniform = storage == Some(Storage::Uniform);
        if self.follows_appendix_a() {
            let allows_any = self.stage() == Stage::Vertex && is_uniform && !innermost.is_opaque();
            let message =
                "in WebGL's ESSL 1.00, this index may use only constants and loop indices";
            forbid(!allows_any && !self.is_loop_constant(index), span, message)?;
        }
        if !ty.is_array()
            || self.known_value(index).is_some()
            || self.is_enabled(Extension::EXT_nonuniform_qualifier)
        {
            return Ok(());
        }

        let is_block = self.shader.types.block(ty).is_some();
        let is_buffer_block = is_block && storage == Some(Storage::Buffer);
        if self.is_es() && (is_storage_image(innermost) || is_buffer_block) {
            let message =
                "in GLSL ES, an array of images or buffer blocks takes only constant indices";
            return Err(error(span, message));
        }
        let is_sampler =
            innermost.image().is_some() || self.is_es() && self.selects_sampler(innermost, member);
        if is_sampler && !self.has(Feature::LoopSamplerIndex) || is_block && is_uniform {
            return self.require(Feature::DynamicSamplerIndex, span);
        }
        let is_declared_output = matches!(storage, Some(Storage::Out | Storage::InOut))
            && root.is_some_and(|variable| self.shader[variable].builtin.is_none());
        let is_essl_3_fragment =
            self.stage() == Stage::Fragment && self.is_es() && !self.is_es_before(300);
        let message = "in GLSL ES, an array of fragment outputs takes only constant indices";
        forbid(is_declared_output && is_essl_3_fragment, span, message)
    }

    /// Whether `ty` is a struct, and its `member` holds a sampler. Without one, any member counts.
    fn selects_sampler(&self, ty: Type, member: Option<Name>) -> bool {
        if !ty.is_struct() || !self.holds(ty, Holds::OPAQUE) {
            return false;
        }
        let field = self.shader.types.fields(ty).iter().find(|field| Some(field.name) == member);
        field.is_none_or(|field| self.holds(field.ty, Holds::OPAQUE))
    }

    /// `base.selector`, which is a swizzle or a member.
    #[inline]
    pub fn selection(&mut self, base: NodeId, selector: Identifier) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        if ty.is_numeric() && !ty.is_matrix() {
            self.swizzle(base, selector)
        } else {
            self.member(base, selector)
        }
    }

    fn member(&mut self, base: NodeId, member: Identifier) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let Some(index) = self.shader.types.find_field(ty, member.name) else {
            return Err(self.no_member(ty, member));
        };
        if self.shader.types.is_yuv_standard(ty) {
            return Err(self.type_error(ty, member.span, "has no members"));
        }
        self.shader.types.select_field(ty, index);
        let result = self.shader.types.fields(ty)[index as usize].ty;
        let span = self.shader.span(base).to(member.span);
        self.operation(Op::Field(index), result, span, &[base])
    }

    #[cold]
    fn no_member(&self, ty: Type, member: Identifier) -> Diagnostic {
        // A member whose declaration failed is left out of its struct.
        if self.scopes.find(member.name) == Some(Symbol::Poisoned) {
            return already_reported();
        }
        let name = &self.shader[member.name];
        let error = self.type_error(ty, member.span, &format!("has no member `{name}`"));
        let others = self.shader.types.fields(ty).iter().map(|field| &self.shader[field.name]);
        with_advice(error, did_you_mean(name, others))
    }

    fn swizzle(&mut self, base: NodeId, selector: Identifier) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let letters = &self.shader[selector.name];
        let fits = |swizzle: &Swizzle| swizzle.fits(ty.rows());
        let Some(swizzle) = Swizzle::from_letters(letters.as_bytes()).filter(fits) else {
            let message = format!("`.{letters}` is not a swizzle of {}", self.quoted_type(ty));
            return Err(Diagnostic::error(selector.span, message));
        };
        let result = ty.resized(swizzle.size());
        let span = self.shader.span(base).to(selector.span);
        if ty.is_vector() {
            return self.operation(Op::Swizzle(swizzle), result, span, &[base]);
        }
        // The tree has no swizzle of a scalar.
        self.require(Feature::ScalarSwizzle, selector.span)?;
        if result == ty { Ok(base) } else { self.operation(Op::Construct, result, span, &[base]) }
    }

    /// `base.length()`.
    #[inline(never)]
    pub fn length(&mut self, base: NodeId, span: Span) -> Result<NodeId> {
        let ty = self.shader.ty(base);
        let Some((_, length)) = self.shader.types.element(ty) else {
            return Err(self.type_error(ty, span, "has no `.length()`"));
        };
        let feature = if ty.is_array() { Feature::ArrayValues } else { Feature::VectorLength };
        self.require(feature, span)?;
        if let Some(value) = constant_length(self.shader, base) {
            if let Some(variable) = self.shader.root_variable(base) {
                self.shader[variable].static_use |= StaticUse::MEASURED;
            }
            return Ok(self.constant(Type::INT, value, span));
        }
        if length == Length::Unsized && ty.is_array() && !self.is_runtime_sized(base) {
            self.check_implicit_length(base, span)?;
        }
        Ok(self.shader.add_node(Op::Length, Type::INT, span, &[base]))
    }

    /// `base.length64()`.
    #[cold]
    pub fn length_64(&mut self, base: NodeId, span: Span) -> Result<NodeId> {
        self.require(Feature::Length64, span)?;
        let result = Type::of(Scalar::Int64);
        let is_unsized = self.shader.types.length(self.shader.ty(base)).is_none();
        if is_unsized && self.shader.ty(base).is_array() && self.is_runtime_sized(base) {
            let overload = Builtin::Length64.overloads().next().expect("it is declared");
            return Ok(self.shader.add_node(Op::Builtin(overload), result, span, &[base]));
        }
        let length = self.length(base, span)?;
        self.operation(Op::Construct, result, span, &[length])
    }

    /// Checks an operand from which nothing more is selected.
    pub fn check_whole_operand(&self, node: NodeId) -> Result<()> {
        let is_block = self.shader.types.block(self.shader.ty(node)).is_some();
        let message = "a block is not a value: select one of its members";
        forbid(is_block && !self.is_snippet, self.shader.span(node), message)
    }
}
