//! Constants, overrides, variables and resources outside functions.

use std::ops::Range;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::constant::are_finite;
use super::extension::Extensions;
use super::{Printer, Usage};
use crate::back::text::Precedence;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::tree::{
    ImageKind, Known, LayoutKey, NodeId, Qualifiers, Shader, Storage, Type, Variable, VariableId,
};

/// For each axis of the work group, the user's constant that has the `constant_id` of its size.
pub(super) fn size_constants(shader: &Shader) -> [Option<VariableId>; 3] {
    shader.properties.work_group_ids().map(|number| {
        let mut globals = shader.globals().map(|(id, _)| id);
        number.and_then(|_| {
            globals.find(|&id| shader[id].layout.get(LayoutKey::ConstantId) == number)
        })
    })
}

/// The group and the binding of a resource.
fn slot(resource: &Variable) -> (u32, Option<u32>) {
    (resource.layout.get(LayoutKey::Set).unwrap_or(0), resource.layout.get(LayoutKey::Binding))
}

impl Printer<'_> {
    /// Declares the globals that the text names.
    pub(super) fn globals(&mut self) -> Range<usize> {
        let mut resources = SmallVec::<[VariableId; 16]>::new();
        let declarations = self.globals_backwards(|this, id, declaration| {
            // WebGPU lets a host set only the overrides that are declared.
            let is_override = this.shader[id].layout.has(LayoutKey::ConstantId);
            if !is_override && !this.language.usages.has(id, Usage::NAMED) {
                return;
            }
            match this.shader[id].storage {
                Storage::Uniform | Storage::Buffer => resources.push(id),
                _ => this.global(id, declaration),
            }
        });
        let shader = self.shader;
        resources.sort_unstable_by_key(|&id| (slot(&shader[id]), id));
        if resources.windows(2).any(|pair| slot(&shader[pair[0]]) == slot(&shader[pair[1]])) {
            self.check_bindings();
        }
        self.section(|this| {
            for &id in &resources {
                this.at(shader[id].span, |this| this.resource(id));
            }
            this.work_group_overrides();
            this.put(&declarations);
            this.interface_globals();
        })
    }

    fn global(&mut self, id: VariableId, declaration: NodeId) {
        let shader = self.shader;
        let variable = &shader[id];
        let initializer = shader.children(declaration).first().copied();
        self.warn_if_precise(variable.qualifiers, variable.span);
        self.check_size(variable);
        match (variable.storage, variable.known) {
            (Storage::In | Storage::Out, _) => return,
            (Storage::Shared, _) => {
                self.named("var<workgroup> ", id);
                self.shared_type(variable.ty, variable.layout.has(LayoutKey::Atomic));
                return self.put(";\n");
            }
            (_, Known::Constant(values)) if are_finite(shader.values(values, variable.ty)) => {
                self.named("const ", id);
            }
            (_, Known::Specialized(_)) if variable.ty.is_scalar() => {
                if let Some(number) = variable.layout.get(LayoutKey::ConstantId) {
                    self.override_id(number);
                }
                self.named("override ", id);
            }
            (_, Known::Nothing) => self.named("var<private> ", id),
            // Its value stands wherever it is named.
            _ => return,
        }
        self.type_name(variable.ty);
        if let Some(value) = initializer.filter(|_| !self.is_initialized_in_main(id, declaration)) {
            self.put(" = ");
            self.constant_or_value(variable.known, value);
        }
        self.put(";\n");
    }

    /// Whether the initialiser of a variable needs a call, which WGSL has only in functions.
    #[inline]
    pub(super) fn is_initialized_in_main(&self, id: VariableId, declaration: NodeId) -> bool {
        let shader = self.shader;
        let value = shader.children(declaration).first().and_then(|&it| shader.constant(it));
        value.is_some_and(|values| shader[id].known == Known::Nothing && !are_finite(values))
    }

    /// Writes `keyword`, the name of a variable, and the colon before its type.
    pub(super) fn named(&mut self, keyword: &str, id: VariableId) {
        if !keyword.is_empty() {
            self.put(keyword);
        }
        match self.shader[id].builtin {
            Some(builtin) => self.put(builtin.name()),
            None => self.symbol(self.symbols.variable(id)),
        }
        self.put(": ");
    }

    fn override_id(&mut self, number: u32) {
        if number > u16::MAX.into() {
            self.refuse(Span::NONE, "override with a number above 65535");
        }
        self.attribute("id", number);
    }

    /// Writes the initialiser of a specialised vector, since an `override` is a scalar.
    pub(super) fn expand_constant(&mut self, id: VariableId, context: Precedence) {
        const DEEPEST: u32 = 8;
        let shader = self.shader;
        if self.language.initializers.is_empty() {
            let pair = |(global, node)| Some((global, *shader.children(node).first()?));
            self.language.initializers.extend(shader.globals().filter_map(pair));
        }
        let initializer = self.language.initializers.get(&id).copied();
        self.language.expansions += 1;
        match initializer {
            Some(value) if self.language.expansions <= DEEPEST && self.is_within_limit() => {
                self.expression(value, context);
            }
            _ => self.refuse(shader[id].span, "long chains of specialised vectors or arrays"),
        }
        self.language.expansions -= 1;
    }

    /// Writes the size of the work group along `axis`, as a `u32`.
    pub(super) fn work_group_axis(&mut self, axis: usize) {
        let properties = &self.shader.properties;
        let Some(number) = properties.work_group_ids()[axis] else {
            self.number(properties.work_group_size()[axis]);
            return self.put("u");
        };
        let Some(constant) = self.language.size_constants[axis] else {
            self.put("cf_2size_");
            return self.number(number);
        };
        self.language.usages.add(constant, Usage::NAMED);
        self.converted_result(self.shader[constant].ty, Type::UINT, |this| {
            this.symbol(this.symbols.variable(constant));
        });
    }

    fn work_group_overrides(&mut self) {
        let numbers = self.shader.properties.work_group_ids();
        for (axis, size) in self.shader.properties.work_group_size().into_iter().enumerate() {
            if let Some(number) = numbers[axis]
                && !numbers[..axis].contains(&Some(number))
                && self.language.size_constants[axis].is_none()
            {
                self.override_id(number);
                self.put("override ");
                self.work_group_axis(axis);
                self.put(": u32 = ");
                self.number(size);
                self.put(";\n");
            }
        }
    }

    fn resource(&mut self, id: VariableId) {
        let shader = self.shader;
        let variable = &shader[id];
        self.warn_if_precise(variable.qualifiers, variable.span);
        self.check_size(variable);
        let element = shader.types.innermost(variable.ty);
        let is_pushed = variable.layout.has(LayoutKey::PushConstant);
        match slot(variable) {
            _ if is_pushed => {}
            (group, Some(binding)) => {
                self.attribute("group", group);
                self.attribute("binding", binding);
            }
            _ => self.refuse(variable.span, "resources without a binding"),
        }
        let keyword = match variable.storage {
            _ if element.is_opaque() => "var ",
            _ if is_pushed => "var<immediate> ",
            Storage::Uniform => "var<uniform> ",
            _ if variable.qualifiers.contains(Qualifiers::READONLY) => "var<storage, read> ",
            _ => "var<storage, read_write> ",
        };
        self.check_access(variable);
        self.named(keyword, id);
        let length = shader.types.as_array(variable.ty).map(|(_, length)| length);
        if length.is_some() {
            self.enable(Extensions::BINDING_ARRAYS);
            self.needs_wgpu(variable.span, "arrays of resources that are unsized or this long");
            self.put("binding_array<");
        }
        if element.is_opaque() {
            self.opaque_type(id)
        } else {
            self.type_name(element)
        }
        if let Some(length) = length.and_then(|it| it.get()) {
            self.put(", ");
            self.number(length);
        }
        self.put(if length.is_some() { ">;\n" } else { ";\n" });
    }

    fn check_access(&mut self, variable: &Variable) {
        let types = &self.shader.types;
        let element = types.innermost(variable.ty);
        let is_image = element.image().is_some_and(|image| image.kind == ImageKind::Storage);
        let is_writable = (is_image || variable.storage == Storage::Buffer)
            && !variable.qualifiers.contains(Qualifiers::READONLY);
        if !is_writable {
            return;
        }
        if self.shader.stage() == Stage::Vertex {
            let what = "writable buffers or images in vertex shaders";
            self.refuse_unless_for_wgpu(variable.span, what);
        }
        let members = types.fields(element).iter().map(|field| field.qualifiers);
        let qualifiers = members.fold(variable.qualifiers, Qualifiers::union);
        if qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE) {
            let message = "WGSL has no `coherent` or `volatile`: other work groups are sure to see \
                           only what atomic functions write";
            self.warn(variable.span, message);
        }
    }

    /// Blocks that share a binding have become one. Nothing else may share one.
    fn check_bindings(&mut self) {
        let shader = self.shader;
        let mut owners = HashMap::new();
        for (id, _) in shader.globals() {
            let (group, Some(binding)) = slot(&shader[id]) else { continue };
            if self.language.usages.has(id, Usage::NAMED)
                && let Some(earlier) = owners.insert((group, binding), id)
            {
                let message = format!(
                    "WGSL has no way to share binding {binding} of group {group} between resources \
                     of different types"
                );
                let error = Diagnostic::error(shader[id].span, message);
                self.fail(error.with_label(shader[earlier].span, "this has it too"));
            }
        }
    }
}
