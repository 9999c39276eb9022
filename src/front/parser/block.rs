//! Interface blocks.

use super::layout::Site;
use super::qualifier::Written;
use super::scope::Symbol;
use super::{Parser, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Feature, Stage};
use crate::front::token::TokenKind;
use crate::tree::{
    Field, Holds, Layout, LayoutGroup, LayoutKey, Name, Op, Precision, Qualifiers, Storage, Struct,
    StructKind, Type, Variable,
};

impl Parser<'_> {
    /// A block, from its name on.
    pub(super) fn interface_block(&mut self, written: &Written) -> Result<()> {
        let (name, span) = self.identifier()?;
        let storage = self.storage_of(written)?;
        let checked = self.check_block_qualifiers(written, storage, name, span);
        self.report_failure(checked);
        let layout = self.inherited_layout(&written.layout, storage, Site::Block);
        if layout.has(LayoutKey::BufferReference) {
            return self.referent(written, layout, name, span);
        }
        let states_packing =
            [&written.layout, &self.defaults.buffer].map(|it| it.choice(LayoutGroup::Packing));
        self.shader.properties.has_default_packing |=
            storage == Storage::Buffer && states_packing == [None; 2];
        self.defaults.in_builtin_block = name == Name::PER_VERTEX;
        let fields = self.block_members(written, storage);
        self.defaults.in_builtin_block = false;
        let fields = fields?;
        let checked = self.check_explicit_offsets(&layout, &fields, span);
        self.report_failure(checked);
        let (instance, instance_span) =
            if self.at(TokenKind::Identifier) { self.identifier()? } else { (Name::EMPTY, span) };
        let definition =
            Struct { name, namespace: self.namespace(), kind: StructKind::Block, fields, span };
        let id = self.shader.types.add_struct(definition);
        let ty = if instance == Name::EMPTY {
            Type::of_struct(id)
        } else {
            self.dimensions(Type::of_struct(id))?
        };
        // A block is per patch as a whole, whether it or its members say so.
        let patch = self.shader[id].fields[0].qualifiers & Qualifiers::PATCH;
        let variable = Variable {
            namespace: self.namespace(),
            qualifiers: written.flags | patch,
            layout,
            span: instance_span,
            ..Variable::internal(instance, ty, Precision::None, storage)
        };
        if name == Name::PER_VERTEX {
            self.redeclare_per_vertex(variable, id)?
        } else {
            self.declare_instance(variable, name, span)?
        }
        self.expect(TokenKind::Semicolon)
    }

    fn check_block_qualifiers(
        &mut self,
        written: &Written,
        storage: Storage,
        name: Name,
        span: Span,
    ) -> Result<()> {
        match (storage, self.dialect().stage) {
            (Storage::Uniform, _) => self.require(Feature::UniformBlocks, span)?,
            (Storage::Buffer, _) => {}
            (Storage::In, Stage::Vertex)
            | (Storage::Out, Stage::Fragment)
            | (_, Stage::Compute) => {
                return Err(Diagnostic::error(span, "this stage cannot have such a block"));
            }
            (Storage::In | Storage::Out, _)
                if matches!(
                    written.storage,
                    Some(crate::tree::Keyword::In | crate::tree::Keyword::Out)
                ) =>
            {
                self.require(Feature::VaryingBlocks, span)?;
            }
            _ => {
                return Err(self.name_error(
                    name,
                    span,
                    "must be a `uniform`, `buffer`, `in` or `out` block",
                ));
            }
        }
        let is_plain = written.precision == Precision::None && written.subroutine.is_none();
        let may_stand = Qualifiers::MEMORY | Qualifiers::PATCH | Qualifiers::PER_VERTEX;
        forbid(
            !is_plain || !may_stand.contains(written.flags),
            written.span,
            "this qualifier belongs on a block's members",
        )?;
        self.check_qualifiers(written.flags, storage, Type::VOID, written.span)?;
        self.check_layout(written, storage, Site::Block)?;
        let layout = &written.layout;
        if layout.has(LayoutKey::PushConstant) {
            forbid(
                layout.has(LayoutKey::Binding) || layout.has(LayoutKey::Set),
                written.span,
                "push constants have no set or binding",
            )?;
            return match self.defaults.push_constants.replace(span) {
                Some(earlier) => {
                    Err(Diagnostic::error(span, "a stage has only one push constant block")
                        .with_label(earlier, "the first"))
                }
                None => Ok(()),
            };
        }
        Ok(())
    }

    fn block_members(&mut self, block: &Written, storage: Storage) -> Result<Vec<Field>> {
        let fields = self.members(|this, written, specified, field| {
            let span = field.span;
            let innermost = this.shader.types.innermost(field.ty);
            forbid(
                specified.defines_struct,
                specified.span,
                "a struct cannot be defined inside a block",
            )?;
            let is_own = written.storage.is_none_or(|keyword| Some(keyword) == block.storage)
                && written.subroutine.is_none();
            forbid(!is_own, written.span, "a member's storage must be that of its block")?;
            forbid(
                this.shader.types.holds(field.ty).contains(Holds::OPAQUE),
                span,
                "a block cannot hold a sampler, image or atomic counter",
            )?;
            this.check_qualifiers(written.flags, storage, innermost, written.span)?;
            this.check_layout(written, storage, Site::Member)?;
            let is_last =
                this.at(TokenKind::Semicolon) && this.peek().kind == TokenKind::CloseBrace;
            this.check_sizes(
                field.ty,
                storage == Storage::Buffer && is_last || this.defaults.in_builtin_block,
                span,
            )?;
            match storage {
                Storage::In | Storage::Out => this.check_stage_interface(
                    field.ty,
                    (written.flags | block.flags) - Qualifiers::PATCH,
                    storage,
                    span,
                ),
                _ => Ok(()),
            }
        })?;
        let located = fields.iter().filter(|field| field.layout.has(LayoutKey::Location)).count();
        if matches!(storage, Storage::In | Storage::Out) && !self.defaults.in_builtin_block {
            self.report_failure(self.check_located(
                located > 0 || block.layout.has(LayoutKey::Location),
                fields[0].span,
            ));
        }
        let is_partial =
            !block.layout.has(LayoutKey::Location) && (1..fields.len()).contains(&located);
        self.report_failure(forbid(
            is_partial,
            fields[0].span,
            "without a `location` on the block, all members need one or none may have one",
        ));
        Ok(fields)
    }

    /// Only a layout that the specification fixes can be adjusted (GLSL 4.60, 4.4.5).
    fn check_explicit_offsets(
        &mut self,
        block: &Layout,
        fields: &[Field],
        span: Span,
    ) -> Result<()> {
        let is_placed =
            |layout: &Layout| layout.has(LayoutKey::Offset) || layout.has(LayoutKey::Align);
        let is_fixed = [LayoutKey::Std140, LayoutKey::Std430, LayoutKey::Scalar]
            .into_iter()
            .any(|key| block.has(key));
        let is_wrong =
            !is_fixed && (is_placed(block) || fields.iter().any(|field| is_placed(&field.layout)));
        forbid(is_wrong, span, "`offset` and `align` need a `std140` or `std430` block")
            .or_else(|fault| self.preprocessor.forgive(fault))
    }

    fn declare_instance(&mut self, variable: Variable, block: Name, span: Span) -> Result<()> {
        let ty = variable.ty;
        let storage = variable.storage;
        let is_nameless = variable.name == Name::EMPTY;
        let per_vertex = variable.is_per_vertex(self.dialect().stage);
        let dimensions =
            self.shader.types.dimensions(ty).count() - usize::from(per_vertex && ty.is_array());
        let checked = forbid(
            self.is_es() && dimensions > 1,
            variable.span,
            "in GLSL ES, a block cannot be an array of arrays",
        )
        .and(forbid(
            variable.layout.has(LayoutKey::PushConstant) && dimensions > 0,
            span,
            "push constants cannot be an array",
        ))
        .and(self.check_sizes(
            ty,
            per_vertex || self.dialect().api == Api::Vulkan,
            variable.span,
        ));
        self.report_failure(checked);
        self.declare_block(block, storage, span);
        let id = self.add_declared(variable);
        if is_nameless {
            for index in 0..self.shader.types.fields(ty).len() {
                let Field { name, span, .. } = self.shader.types.fields(ty)[index];
                self.declare(name, Symbol::Member(id, index as u32), span);
            }
        }
        self.push_statement(Op::Declaration(id), span, &[]);
        self.size_per_vertex_array(id)
    }

    /// A `buffer_reference` block, which declares a type. It may be declared ahead, and may refer
    /// to itself.
    fn referent(
        &mut self,
        written: &Written,
        layout: Layout,
        name: Name,
        span: Span,
    ) -> Result<()> {
        let ahead = match self.buffers.scopes.find_here(name) {
            Some((Symbol::Type(ty), _))
                if ty.is_reference() && self.shader.types.fields(ty).is_empty() =>
            {
                ty.struct_id()
            }
            _ => None,
        };
        let kind = StructKind::Referent(written.flags, layout);
        let definition =
            Struct { name, namespace: self.namespace(), kind, fields: Vec::new(), span };
        let id = ahead.unwrap_or_else(|| {
            let id = self.shader.types.add_struct(definition.clone());
            self.declare(name, Symbol::Type(Type::reference_to(id)), span);
            id
        });
        if self.at(TokenKind::OpenBrace) {
            let fields = self.block_members(written, Storage::Buffer)?;
            self.shader
                .types
                .edit_struct(id, |referent| *referent = Struct { fields, ..definition });
        }
        self.expect(TokenKind::Semicolon)
    }
}
