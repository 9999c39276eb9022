//! Array types, structs, and the member lists of structs and blocks.

use hashbrown::HashMap;

use super::{
    Block, Checker, Checkpoint, Identifier, Symbol, TypeSpecifier, WrittenQualifiers,
    already_reported, error, forbid,
};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Feature, Limit};
use crate::tree::{
    Field, Holds, LayoutKey, Length, Name, NodeId, Precision, Qualifiers, Struct, StructKind, Type,
    typing,
};

/// What a list of members belongs to.
#[derive(Clone, Copy)]
pub(in crate::front) enum Aggregate<'a> {
    Struct,
    Block(&'a Block<'a>),
}

/// The members of a struct or block so far.
pub(in crate::front) struct Members<'a> {
    owner: Aggregate<'a>,
    fields: Vec<Field>,
    /// The span of each name, once there are too many members to search.
    spans: Option<HashMap<Name, Span>>,
    before: Checkpoint,
}

impl Members<'_> {
    /// Notes the name of the next member, and returns where an earlier one has it.
    fn note_name(&mut self, next: &Field) -> Option<Span> {
        const MOST_SEARCHED: usize = 32;
        let mut earlier = self.fields.iter().map(|field| (field.name, field.span));
        if earlier.len() <= MOST_SEARCHED {
            return earlier.rfind(|&(name, _)| name == next.name).map(|(_, span)| span);
        }
        self.spans.get_or_insert_with(|| earlier.collect()).insert(next.name, next.span)
    }
}

impl Checker<'_> {
    /// The length that `node` gives an array.
    pub fn array_length(&mut self, node: NodeId) -> Result<Length> {
        let ty = self.shader.ty(node);
        let span = self.shader.span(node);
        let value = match self.known_value(node) {
            Some(constant) if typing::is_integer_scalar(ty) => {
                self.shader.values(constant, ty)[0].integer()
            }
            _ => None,
        };
        let Some(mut value) = value else {
            return Err(error(span, "an array's size must be a constant integer"));
        };
        if !(1..=i32::MAX.into()).contains(&value) {
            let fault = error(span, "an array's size must be greater than zero, and fit an `int`");
            if !self.is_derived_from_specialization(node) {
                return Err(fault);
            }
            // The host may well set the constants so that it is.
            self.context.forgive_as_glslang(fault)?;
            self.shader.properties.index_past_default = Some(span);
            value = 1;
        }
        if self.shader.constant(node).is_some() {
            return Ok(Length::Fixed(value as u32));
        }
        Ok(self.specialized_length(node, value as u32))
    }

    /// The length that `node` gives, whose value is `default` unless the host specialises it.
    pub(super) fn specialized_length(&mut self, node: NodeId, default: u32) -> Length {
        // One specialisation constant gives one type, however often it is named.
        let first_use = match self.shader.symbol(node) {
            Some(variable) => *self.sizes.specialized.entry(variable).or_insert(node),
            None => node,
        };
        Length::Specialized(first_use, default)
    }

    /// Whether the constant expression `node` is computed from specialisation constants, and is
    /// not just one that the host sets.
    fn is_derived_from_specialization(&self, node: NodeId) -> bool {
        let variable = self.shader.symbol(node);
        self.shader.constant(node).is_none()
            && variable.is_none_or(|id| !self.shader[id].layout.has(LayoutKey::ConstantId))
    }

    /// Checks a `[` directly after a type, as in `float[2] a`.
    pub fn check_array_specifier(&mut self, span: Span) -> Result<()> {
        // ESSL 1.00 as browsers read it has this form for parameters and members.
        if self.is_es() { Ok(()) } else { self.require(Feature::ArrayValues, span) }
    }

    pub fn array_type(&mut self, element: Type, length: Length, span: Span) -> Result<Type> {
        forbid(element == Type::VOID, span, "there are no arrays of `void`")?;
        forbid(element.plane_texel().is_some(), span, "there are no arrays of planes")?;
        if element.is_array() {
            self.require(Feature::ArraysOfArrays, span)?;
            let count = self.shader.types.dimensions(element).count() + 1;
            let message = "this array has too many dimensions";
            self.shader.limits.check(count, Limit::MaxArrayDimensions, span, message)?;
        }
        self.sizes.has_unsized |= length == Length::Unsized;
        Ok(self.shader.types.array(element, length))
    }

    pub fn start_members<'a>(&self, owner: Aggregate<'a>) -> Members<'a> {
        const USUAL_COUNT: usize = 8;
        let fields = Vec::with_capacity(USUAL_COUNT);
        Members { owner, fields, spans: None, before: self.checkpoint() }
    }

    /// A member of type `ty`, which has the dimensions after its name.
    pub fn new_member(
        &self,
        written: &WrittenQualifiers,
        Identifier { name, span }: Identifier,
        ty: Type,
        precision: Precision,
    ) -> Result<Field> {
        forbid(ty == Type::VOID, span, "a member cannot be `void`")?;
        let layout = written.layout.clone();
        Ok(Field { qualifiers: written.flags, layout, span, ..Field::new(name, ty, precision) })
    }

    /// Adds `field` to `members`, whatever is wrong with it. `is_last` matters only for an array.
    pub fn add_member(
        &mut self,
        members: &mut Members<'_>,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
        field: Field,
        is_last: bool,
    ) {
        let checked = self.check_member_name(members, &field).and_then(|()| match members.owner {
            Aggregate::Struct => self.check_struct_member(written, specifier, &field),
            Aggregate::Block(block) => {
                self.check_block_member(block, written, specifier, &field, is_last)
            }
        });
        self.report_failure(checked);
        members.fields.push(field);
    }

    fn check_member_name(&mut self, members: &mut Members<'_>, field: &Field) -> Result<()> {
        if let Some(earlier) = members.note_name(field) {
            return Err(self.redefinition(field.name, field.span, earlier));
        }
        match members.owner {
            Aggregate::Block(block) if block.is_per_vertex() => Ok(()),
            _ => self.check_name(field.name, field.span),
        }
    }

    fn check_struct_member(
        &mut self,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
        field: &Field,
    ) -> Result<()> {
        let is_qualified = !written.has_only(Qualifiers::empty());
        let message = "a struct cannot hold a ray query or a hit object";
        forbid(self.holds(field.ty, Holds::OBJECT), field.span, message)?;
        forbid(is_qualified, written.span, "a struct's member takes only a precision")?;
        if specifier.defines_struct {
            self.tolerate(Feature::EmbeddedStructs, specifier.span)?;
        }
        forbid(self.holds(field.ty, Holds::UNSIZED), field.span, "a struct's member needs a size")?;
        forbid(field.ty.plane_texel().is_some(), field.span, "a struct cannot hold a plane")?;
        let is_counter = self.shader.types.innermost(field.ty) == Type::ATOMIC_UINT;
        forbid(is_counter, field.span, "a struct cannot hold an atomic counter")
    }

    /// Checks the list as a whole. `open` is its `{`, and `span` all of it.
    pub fn finish_members(
        &mut self,
        members: Members<'_>,
        open: Span,
        span: Span,
    ) -> Result<Vec<Field>> {
        let fields = members.fields;
        if fields.is_empty() && self.has_errors_since(members.before) {
            return Err(already_reported());
        }
        forbid(fields.is_empty(), span, "there must be at least one member")?;
        let limits = &self.shader.limits;
        limits.check(fields.len(), Limit::MaxStructFields, open, "there are too many members")?;
        let mut depth = 0;
        for field in &fields {
            depth = depth.max(self.shader.types.depth(field.ty) as usize + 1);
        }
        let message = "structs and arrays nest too deeply";
        if let Err(error) = limits.check(depth, Limit::MaxTypeNesting, open, message) {
            return Err(self.stop(error));
        }
        if let Aggregate::Block(block) = members.owner {
            self.check_block_members(block, &fields);
        }
        Ok(fields)
    }

    /// Declares a struct. An anonymous one has [`Name::EMPTY`].
    pub fn declare_struct(
        &mut self,
        Identifier { name, span }: Identifier,
        fields: Vec<Field>,
    ) -> Type {
        let kind = if self.scopes.is_global() { StructKind::Global } else { StructKind::Local };
        let definition = Struct { name, namespace: self.namespace, kind, fields, span };
        let ty = Type::of_struct(self.shader.types.add_struct(definition));
        if name != Name::EMPTY {
            self.declare(name, Symbol::Type(ty), span);
        }
        let nesting = self.shader.types.nesting(ty) as usize;
        let message = "structs nest too deeply";
        self.report_failure(self.shader.limits.check(
            nesting,
            Limit::MaxStructNesting,
            span,
            message,
        ));
        ty
    }
}
