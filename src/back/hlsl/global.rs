//! Constants, variables and resources outside functions.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::Printer;
use super::register::Request;
use super::types::Lengths;
use crate::back::text::{Precedence, Spelling, Usage};
use crate::diagnostic::Span;
use crate::interface::{RegisterClass, RegisterContents};
use crate::tree::{
    ImageKind, Known, LayoutKey, NodeId, Qualifiers, Storage, StructId, Type, Variable, VariableId,
};

impl Printer<'_> {
    fn is_constant_buffer(variable: &Variable) -> bool {
        variable.storage == Storage::Uniform && variable.ty.is_struct()
    }

    /// Names the members of the constant buffers, which share the scope of the globals.
    pub(super) fn name_members(&mut self) {
        let shader = self.shader;
        for (id, _) in shader.globals().filter(|&(id, _)| Self::is_constant_buffer(&shader[id])) {
            let Some(block) = shader[id].ty.struct_id() else { continue };
            let namespace = shader[block].namespace;
            let fields = shader[block].fields.iter();
            let names =
                fields.map(|field| self.symbols.claim_global(shader, field.name, namespace));
            self.language.members.insert(id, names.collect());
        }
    }

    /// The name of a member of `base`, if that is a constant buffer.
    #[inline]
    pub(super) fn member_of_buffer(&mut self, base: NodeId, position: u32) -> Option<Spelling> {
        let id =
            self.shader.symbol(base).filter(|&id| Self::is_constant_buffer(&self.shader[id]))?;
        self.language.usages.name(id);
        Some(self.language.members.get(&id)?[position as usize])
    }

    /// Declares the globals that the text names.
    pub(super) fn globals(&mut self) -> Range<usize> {
        let registers = self.assign_registers();
        let mut named_blocks = HashSet::new();
        let declarations = self.globals_backwards(|this, id, declaration| {
            if let Some(&register) = registers.get(&id) {
                this.resource(id, register, &mut named_blocks);
            } else if this.language.usages.has(id, Usage::NAMED) {
                this.global(id, declaration);
            }
        });
        self.section(|this| {
            this.put(&declarations);
            if this.language.uses_status {
                this.put("static uint cf_2status;\n");
            }
            if this.language.uses_draw_parameters {
                let contents = RegisterContents::DrawParameters;
                let class = RegisterClass::ConstantBuffer;
                let request = Request { contents, class, group: 0, binding: 0, count: Some(1) };
                let register = this.assign_register(request, Span::NONE);
                this.put("cbuffer cf_2Draw");
                this.register(register);
                this.put(" {\n    uint3 cf_2draw;\n};\n");
            }
        })
    }

    /// Single resources come first, so that no array takes their registers.
    fn assign_registers(&mut self) -> HashMap<VariableId, usize> {
        let shader = self.shader;
        let mut requests = Vec::new();
        for (id, _) in shader.globals() {
            if matches!(shader[id].storage, Storage::Uniform | Storage::Buffer)
                && self.language.usages.has(id, Usage::NAMED)
            {
                requests.push((id, self.request(&shader[id])));
            }
        }
        tiny_sort::stable::sort_by_key(&mut requests, |&(id, request)| {
            let is_default = shader[id].layout.has(LayoutKey::DefaultBlock);
            (!is_default, request.count != Some(1), request.group, request.binding)
        });
        let assign = |(id, request): (VariableId, Request)| {
            (id, self.assign_register(request, shader[id].span))
        };
        requests.into_iter().map(assign).collect()
    }

    fn request(&mut self, variable: &Variable) -> Request {
        let types = &self.shader.types;
        let element = types.innermost(variable.ty);
        let is_written = !variable.qualifiers.contains(Qualifiers::READONLY);
        let class = match element.image() {
            Some(image) if image.kind == ImageKind::Storage => RegisterClass::UnorderedAccess,
            _ if matches!(element, Type::SAMPLER | Type::SAMPLER_SHADOW) => RegisterClass::Sampler,
            _ if element.is_opaque() => RegisterClass::ShaderResource,
            _ if variable.storage == Storage::Uniform => RegisterClass::ConstantBuffer,
            _ if is_written => RegisterClass::UnorderedAccess,
            _ => RegisterClass::ShaderResource,
        };
        let is_pushed = variable.layout.has(LayoutKey::PushConstant);
        if !is_pushed && !variable.layout.has(LayoutKey::Binding) {
            self.refuse_for_now(variable.span, "resources without a binding");
        }
        if variable.ty.is_array() {
            self.require_model(
                51,
                variable.span,
                "arrays of resources that are unsized or this long",
            );
        }
        Request {
            contents: if is_pushed {
                RegisterContents::PushConstants
            } else {
                RegisterContents::Resource
            },
            class,
            group: variable.layout.get(LayoutKey::Set).unwrap_or(0),
            binding: variable.layout.get(LayoutKey::Binding).unwrap_or(0),
            count: types.as_array(variable.ty).map_or(Some(1), |(_, length)| length.get()),
        }
    }

    fn resource(&mut self, id: VariableId, register: usize, named_blocks: &mut HashSet<StructId>) {
        let variable = &self.shader[id];
        let element = self.shader.types.innermost(variable.ty);
        if let Some(block) = variable.ty.struct_id().filter(|_| Self::is_constant_buffer(variable))
        {
            // The elements of an array of blocks have one type.
            let is_first = named_blocks.insert(block);
            let name =
                if is_first { self.symbols.structure(block) } else { self.symbols.variable(id) };
            return self.constant_buffer(id, name, register);
        }
        if variable.qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE)
            && !variable.qualifiers.contains(Qualifiers::READONLY)
        {
            self.put("globallycoherent ");
        }
        let compares = self.language.usages.has(id, Usage::COMPARES);
        match element.image() {
            Some(image) => self.texture_type(id, image),
            None if variable.storage == Storage::Buffer => self.put(self.buffer_type(id)),
            None if element.is_struct() => {
                self.put("ConstantBuffer<");
                self.type_name(element);
                self.put(">");
            }
            None if element == Type::ACCELERATION_STRUCTURE => {
                self.require_model(65, variable.span, "ray queries");
                self.put("RaytracingAccelerationStructure");
            }
            None => self.put(if compares { "SamplerComparisonState" } else { "SamplerState" }),
        }
        self.put(" ");
        self.symbol(self.symbols.variable(id));
        self.dimensions(variable.ty, Lengths::Default);
        self.register(register);
        self.put(";\n");
    }

    fn constant_buffer(&mut self, id: VariableId, name: Spelling, register: usize) {
        self.put("cbuffer ");
        self.symbol(name);
        self.register(register);
        self.put(" {\n");
        let names = self.language.members.remove(&id).unwrap_or_default();
        for (field, name) in self.shader.types.fields(self.shader[id].ty).iter().zip(names) {
            self.member(field, name);
            if let Some(offset) = field.layout.get(LayoutKey::Offset) {
                self.put(" : packoffset(c");
                self.number(offset / 16);
                self.put([")", ".y)", ".z)", ".w)"][offset as usize / 4 % 4]);
            }
            self.put(";\n");
        }
        self.put("};\n");
    }

    fn global(&mut self, id: VariableId, declaration: NodeId) {
        let variable = &self.shader[id];
        self.put(match (variable.storage, variable.known) {
            (Storage::Shared, _) => "groupshared ",
            (Storage::Global, Known::Nothing) => "static ",
            (Storage::Global, _) => "static const ",
            _ => return,
        });
        self.precise(variable.qualifiers);
        self.declarator(variable.ty, self.symbols.variable(id), Lengths::Specialized);
        if let Some(number) = variable.layout.get(LayoutKey::ConstantId) {
            self.put(" = CF_CONSTANT_");
            self.number(number);
        } else if let &[value] = self.shader.children(declaration) {
            self.put(" = ");
            self.constant_or_value(variable.known, value);
        }
        self.put(";\n");
    }

    /// Writes the size of the work group along `axis`.
    pub(super) fn work_group_axis(&mut self, axis: usize) {
        let properties = &self.shader.properties;
        match properties.work_group_ids()[axis] {
            Some(number) => self.put(&format!("uint(CF_CONSTANT_{number})")),
            None => {
                self.number(properties.work_group_size()[axis]);
                self.put("u");
            }
        }
    }

    /// Gives a default to each macro that the host can define.
    pub(super) fn macros(&mut self) {
        let shader = self.shader;
        let sizes = shader.properties.work_group_ids();
        let mut defined = HashSet::new();
        for (id, _) in shader.globals() {
            if let (Some(number), Known::Specialized(default)) =
                (shader[id].layout.get(LayoutKey::ConstantId), shader[id].known)
                && (self.language.usages.has(id, Usage::NAMED) || sizes.contains(&Some(number)))
                && defined.insert(number)
            {
                let ty = shader[id].ty;
                self.default_macro(&format!("CF_CONSTANT_{number}"), |this| {
                    this.constant(ty, shader.values(default, ty), Precedence::POSTFIX);
                });
            }
        }
        for (number, size) in sizes.into_iter().zip(shader.properties.work_group_size()) {
            if let Some(number) = number.filter(|&number| defined.insert(number)) {
                self.default_macro(&format!("CF_CONSTANT_{number}"), |this| this.number(size));
            }
        }
        if let Some(count) = self.guessed_patch_size() {
            self.default_macro("CF_PATCH_VERTICES", |this| this.number(count));
        }
    }

    fn default_macro(&mut self, name: &str, write: impl FnOnce(&mut Self)) {
        self.put_all(&["#ifndef ", name, "\n#define ", name, " "]);
        write(self);
        self.put("\n#endif\n");
    }
}
