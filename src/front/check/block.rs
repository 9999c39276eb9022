//! Interface blocks.

use super::layout::LayoutSite;
use super::{Checker, Identifier, Symbol, TypeSpecifier, WrittenQualifiers, error, forbid};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Api, Feature};
use crate::tree::{
    Field, Holds, Keyword, Layout, LayoutGroup, LayoutKey, Name, Op, Precision, Qualifiers,
    Storage, Struct, StructId, StructKind, Type, Variable,
};

/// A block has these as a whole, whether it or its members say so.
const WHOLE_BLOCK: Qualifiers = Qualifiers::PATCH.union(Qualifiers::PER_PRIMITIVE);

/// A block whose qualifiers and name have been checked.
pub(in crate::front) struct Block<'a> {
    written: &'a WrittenQualifiers,
    name: Identifier,
    storage: Storage,
    /// Those that were written, less those that mean nothing on it.
    qualifiers: Qualifiers,
    /// Its own layout on top of the defaults.
    layout: Layout,
    /// Whether its name is already that of a reference type.
    is_instance_of_referent: bool,
}

impl Block<'_> {
    /// Whether it is a `buffer_reference` block, which declares a type and no variable.
    pub fn is_referent(&self) -> bool {
        self.layout.has(LayoutKey::BufferReference)
    }

    /// Makes an ordinary block of a `buffer_reference` block that has an instance name too.
    pub fn make_instance(&mut self) {
        self.layout.remove(LayoutKey::BufferReference);
        self.layout.remove(LayoutKey::BufferReferenceAlign);
        self.is_instance_of_referent = true;
    }

    /// Whether it redeclares `gl_PerVertex`, or one of a mesh shader's blocks.
    pub(super) fn is_per_vertex(&self) -> bool {
        self.name.name.is_builtin_block() && !self.is_referent()
    }

    fn is_varying(&self) -> bool {
        matches!(self.storage, Storage::In | Storage::Out)
    }
}

impl Checker<'_> {
    pub fn start_block<'a>(
        &mut self,
        written: &'a WrittenQualifiers,
        name: Identifier,
    ) -> Result<Block<'a>> {
        let storage = self.storage_of(written)?;
        let checked = self.check_block_qualifiers(written, storage, name);
        self.report_failure(checked);
        let layout = self.inherited_layout(&written.layout, storage, LayoutSite::Block);
        let qualifiers = written.flags - without_meaning(storage);
        let mut block =
            Block { written, name, storage, qualifiers, layout, is_instance_of_referent: false };
        // It only says where the address of a reference comes from.
        block.layout.remove(LayoutKey::HitObjectShaderRecord);
        if block.is_referent() {
            block.storage = Storage::Buffer;
        } else if storage == Storage::Buffer {
            let has_packing = |layout: &Layout| layout.choice(LayoutGroup::Packing).is_some();
            let states_packing = has_packing(&written.layout) || has_packing(&self.layouts.buffer);
            self.shader.properties.has_default_packing |= !states_packing;
        }
        Ok(block)
    }

    fn check_block_qualifiers(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        name: Identifier,
    ) -> Result<()> {
        self.check_block_storage(written, storage, name)?;
        const MISPLACED: &str = "this qualifier belongs on a block's members";
        let allowed = Qualifiers::MEMORY | Qualifiers::PER_VERTEX | WHOLE_BLOCK;
        let is_plain =
            written.subroutine.is_none() && allowed.contains(written.flags - Qualifiers::PRECISE);
        forbid(!is_plain, written.span, MISPLACED)?;
        // The members keep their own precisions, as in glslang.
        if written.precision != Precision::None || written.flags.contains(Qualifiers::PRECISE) {
            self.context.forgive_as_glslang(error(written.span, MISPLACED))?;
        }
        self.check_block_flags(written, storage, Type::VOID)?;
        self.check_layout(written, storage, LayoutSite::Block)?;
        if written.layout.has(LayoutKey::PushConstant) {
            self.check_push_constants(written, name.span)?;
        }
        if written.layout.has(LayoutKey::ShaderRecord) {
            self.check_shader_record(written, name.span)?;
        }
        Ok(())
    }

    /// Checks the qualifiers of a block of `storage`, or of its member of type `innermost`.
    fn check_block_flags(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        innermost: Type,
    ) -> Result<()> {
        let Err(fault) = self.check_qualifiers(written.flags, storage, innermost, written.span)
        else {
            return Ok(());
        };
        let meaningful = written.flags - without_meaning(storage);
        self.check_qualifiers(meaningful, storage, innermost, written.span)?;
        self.context.forgive_as_glslang(fault)
    }

    fn check_block_storage(
        &mut self,
        written: &WrittenQualifiers,
        storage: Storage,
        Identifier { name, span }: Identifier,
    ) -> Result<()> {
        let stage = self.stage();
        let has_interface = match storage {
            Storage::Uniform => return self.require(Feature::UniformBlocks, span),
            Storage::Buffer => return Ok(()),
            Storage::Shared => return self.require(Feature::SharedBlocks, span),
            Storage::Extended(_) => return Ok(()),
            Storage::In => self.has_varying_inputs(),
            Storage::Out => stage.is_pre_rasterization(),
            Storage::Local | Storage::Parameter(_) | Storage::Global | Storage::InOut => {
                self.has_inputs_and_outputs()
            }
        };
        forbid(!has_interface, span, "this stage cannot have such a block")?;
        // `attribute` and `varying` have the same storage, but no blocks.
        if matches!(written.storage, Some(Keyword::In | Keyword::Out)) {
            return self.require(Feature::VaryingBlocks, span);
        }
        Err(self.name_error(name, span, "must be a `uniform`, `buffer`, `in` or `out` block"))
    }

    fn check_push_constants(&mut self, written: &WrittenQualifiers, span: Span) -> Result<()> {
        let is_bound = written.layout.has(LayoutKey::Binding) || written.layout.has(LayoutKey::Set);
        forbid(is_bound, written.span, "push constants have no set or binding")?;
        if let Some(earlier) = self.layouts.push_constants.replace(span) {
            let error = error(span, "a stage has only one push constant block");
            return Err(error.with_label(earlier, "the first"));
        }
        Ok(())
    }

    fn check_shader_record(&mut self, written: &WrittenQualifiers, span: Span) -> Result<()> {
        let is_bound = written.layout.has(LayoutKey::Binding) || written.layout.has(LayoutKey::Set);
        forbid(is_bound, written.span, "a shader record has no set or binding")?;
        if let Some(earlier) = self.layouts.shader_record.replace(span) {
            let error = error(span, "a shader has only one shader record");
            return Err(error.with_label(earlier, "the first"));
        }
        Ok(())
    }

    pub(super) fn check_block_member(
        &mut self,
        block: &Block<'_>,
        written: &WrittenQualifiers,
        specifier: &TypeSpecifier,
        field: &Field,
        is_last: bool,
    ) -> Result<()> {
        let storage = block.storage;
        let message = "a struct cannot be defined inside a block";
        forbid(specifier.defines_struct, specifier.span, message)?;
        let has_other_storage =
            written.storage.is_some() && written.storage != block.written.storage;
        let message = "a member's storage must be that of its block";
        forbid(has_other_storage || written.subroutine.is_some(), written.span, message)?;
        let message = "a block cannot hold a sampler, image or atomic counter";
        forbid(self.holds(field.ty, Holds::OPAQUE), field.span, message)?;

        self.check_storable(field.ty, storage, field.span)?;

        let innermost = self.shader.types.innermost(field.ty);
        self.check_block_flags(written, storage, innermost)?;
        self.check_layout(written, storage, LayoutSite::Member)?;
        let may_be_unsized = self.has_runtime_arrays(storage) && is_last || block.is_per_vertex();
        self.check_sizes(field.ty, may_be_unsized, field.span)?;
        if block.is_varying() && block.name.name != Name::MESH_PER_PRIMITIVE {
            let flags = (written.flags | block.written.flags) - Qualifiers::PATCH;
            self.check_stage_interface(field.ty, flags, storage, field.span)?;
        }
        Ok(())
    }

    /// Reports what is wrong with the locations and offsets of the members as a whole.
    pub(super) fn check_block_members(&mut self, block: &Block<'_>, fields: &[Field]) {
        let span = fields[0].span;
        let has_location = block.written.layout.has(LayoutKey::Location);
        let located = fields.iter().filter(|field| field.layout.has(LayoutKey::Location)).count();
        if block.is_varying() && !block.is_per_vertex() {
            self.report_failure(self.check_located(has_location || located > 0, span));
        }
        if !has_location && located > 0 && located < fields.len() {
            let message =
                "without a `location` on the block, all members need one or none may have one";
            self.report(error(span, message));
        }
        if !block.is_referent() {
            self.check_explicit_offsets(block, fields);
        }
    }

    /// Only a layout that the specification fixes can be adjusted (GLSL 4.60, 4.4.5).
    fn check_explicit_offsets(&mut self, block: &Block<'_>, fields: &[Field]) {
        use LayoutKey::{Align, Offset, Scalar, Std140, Std430};
        if block.layout.has(Std140) || block.layout.has(Std430) || block.layout.has(Scalar) {
            return;
        }
        let is_adjusted = |layout: &Layout| layout.has(Offset) || layout.has(Align);
        if is_adjusted(&block.layout) || fields.iter().any(|field| is_adjusted(&field.layout)) {
            let message = "`offset` and `align` need a `std140` or `std430` block";
            self.context.report_forgivable(error(block.name.span, message));
        }
    }

    fn block_definition(&self, block: &Block<'_>, mut fields: Vec<Field>) -> Struct {
        for field in &mut fields {
            // On a buffer reference, they are about the memory behind it.
            if !self.shader.types.innermost(field.ty).is_reference() {
                field.qualifiers -= without_meaning(block.storage);
            }
            field.qualifiers |= block.qualifiers & Qualifiers::PRECISE;
        }
        let kind = if block.is_referent() {
            StructKind::Referent(block.qualifiers, block.layout.clone())
        } else {
            StructKind::Block
        };
        let Identifier { name, span } = block.name;
        Struct { name, namespace: self.namespace, kind, fields, span }
    }

    pub fn add_block_type(&mut self, block: &Block<'_>, fields: Vec<Field>) -> StructId {
        let definition = self.block_definition(block, fields);
        self.shader.types.add_struct(definition)
    }

    /// Declares the variable of the block `id`, and pushes its declaration. `ty` has the dimensions
    /// after the `instance` name, which is [`Name::EMPTY`] if there is none.
    pub fn declare_block(
        &mut self,
        block: Block<'_>,
        id: StructId,
        instance: Identifier,
        ty: Type,
        span: Span,
    ) -> Result<()> {
        let is_builtin = block.is_per_vertex();
        let patch = self.shader[id].fields[0].qualifiers & WHOLE_BLOCK;
        let variable = Variable {
            namespace: self.namespace,
            qualifiers: (block.qualifiers - Qualifiers::PRECISE) | patch,
            layout: block.layout,
            span: instance.span,
            ..Variable::internal(instance.name, ty, Precision::None, block.storage)
        };
        if is_builtin {
            return self.redeclare_per_vertex(variable, id);
        }
        let checked = self.check_block_array(&variable, block.name.span);
        self.report_failure(checked);
        if let Storage::Extended(storage) = block.storage {
            let checked = self.check_payload(&variable, storage);
            self.report_failure(checked);
        }
        if !block.is_instance_of_referent {
            self.declare_block_name(block.name, block.storage);
        }
        let variable = self.add_declared(variable);
        if instance.name == Name::EMPTY {
            for index in 0..self.shader[id].fields.len() {
                let Field { name, span, .. } = self.shader[id].fields[index];
                self.declare(name, Symbol::Member(variable, index as u32), span);
            }
        }
        self.push_statement(Op::Declaration(variable), span, &[]);
        self.size_per_vertex_array(variable)
    }

    fn check_block_array(&mut self, variable: &Variable, block_name: Span) -> Result<()> {
        let is_per_vertex = variable.is_per_vertex(self.stage());
        let may_be_unsized = is_per_vertex || self.dialect().api == Api::Vulkan;
        let sizes = self.check_sizes(variable.ty, may_be_unsized, variable.span);
        let mut dimensions = self.shader.types.dimensions(variable.ty).count();
        if is_per_vertex {
            dimensions = dimensions.saturating_sub(1);
        }
        let message = "in GLSL ES, a block cannot be an array of arrays";
        forbid(self.is_es() && dimensions > 1, variable.span, message)?;
        let message = "push constants and shader records cannot be an array";
        forbid(variable.is_unbound_block() && dimensions > 0, block_name, message)?;
        sizes
    }

    /// Declares the type of a `buffer_reference` block, unless that was done ahead. This comes
    /// before its members, which may refer to it.
    pub fn declare_referent(&mut self, block: &Block<'_>) -> StructId {
        let Identifier { name, span } = block.name;
        if let Some((Symbol::Type(ty), _)) = self.scopes.find_here(name)
            && ty.is_reference()
            && self.shader.types.fields(ty).is_empty()
            && let Some(declared_ahead) = ty.struct_id()
        {
            return declared_ahead;
        }
        let id = self.add_block_type(block, Vec::new());
        self.declare(name, Symbol::Type(Type::reference_to(id)), span);
        id
    }

    pub fn define_referent(&mut self, block: &Block<'_>, id: StructId, fields: Vec<Field>) {
        let definition = self.block_definition(block, fields);
        self.shader.types.edit_struct(id, |referent| *referent = definition);
    }
}

/// The qualifiers that glslang accepts in a block of `storage`, where they mean nothing.
fn without_meaning(storage: Storage) -> Qualifiers {
    match storage {
        Storage::Uniform => Qualifiers::MEMORY - Qualifiers::NONPRIVATE - Qualifiers::NONTEMPORAL,
        _ => Qualifiers::empty(),
    }
}
