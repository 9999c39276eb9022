//! Buffers, textures and samplers as parameters, in the slots that a pass has given them.

use hashbrown::HashMap;

use super::Printer;
use crate::back::text::Usage;
use crate::diagnostic::{Diagnostic, Span};
use crate::interface::MetalTable;
use crate::target::operands::is_behind_reference;
use crate::tree::{
    Field, Holds, ImageKind, LayoutKey, NodeId, Qualifiers, Storage, Type, Types, Variable,
    VariableId,
};

/// The last of the buffers.
pub(super) const SIZES_SLOT: u32 = 30;

/// Plain memory is coherent within a work group.
const UNCACHED: Qualifiers = Qualifiers::COHERENT
    .union(Qualifiers::DEVICE_COHERENT)
    .union(Qualifiers::QUEUE_FAMILY_COHERENT)
    .union(Qualifiers::VOLATILE);

/// C++ neither copies a `volatile` struct, nor indexes a `volatile` `array` or matrix.
fn can_be_volatile(types: &Types, member: &Field) -> bool {
    let open = types.as_array(member.ty).filter(|(_, length)| length.get().is_none());
    let ty = open.map_or(member.ty, |(element, _)| element);
    (ty.is_scalar() || ty.is_vector()) && !member.layout.has(LayoutKey::Packed)
}

impl Printer<'_> {
    /// The address space of a block, with its qualifiers.
    pub(super) fn address_space(&mut self, id: VariableId) -> &'static str {
        let (variable, types) = (&self.shader[id], &self.shader.types);
        let members = types.fields(types.innermost(variable.ty));
        let qualifiers = members.iter().fold(variable.qualifiers, |all, it| all | it.qualifiers);
        match variable.storage {
            Storage::Uniform => "constant ",
            _ if variable.qualifiers.contains(Qualifiers::READONLY) => "const device ",
            _ if !qualifiers.intersects(UNCACHED) => "device ",
            // Before 3.2, only `volatile` keeps an access from being cached or left out.
            _ if members.iter().all(|it| can_be_volatile(types, it)) => "volatile device ",
            _ if self.language.is_version_fixed && self.language.version < 32 => {
                let message = "before Metal 3.2, a block with structs, matrices or arrays of a \
                               fixed size cannot be `coherent` or `volatile`";
                self.warn(variable.span, message);
                "device "
            }
            _ => {
                self.require_version(32, variable.span, "`coherent`");
                "coherent(device) device "
            }
        }
    }

    /// The address space of the l-value `place`, which lies in a buffer.
    pub(super) fn space_of_memory(&mut self, place: NodeId) -> &'static str {
        let root = self.shader.root_variable(place);
        let root = root.filter(|_| !is_behind_reference(self.shader, place));
        root.map_or("device ", |id| self.address_space(id))
    }

    pub(super) fn warn_if_nontemporal(&mut self, qualifiers: Qualifiers, span: Span) {
        if qualifiers.contains(Qualifiers::NONTEMPORAL) {
            self.warn(span, "MSL has no `nontemporal`");
        }
    }

    /// An array is an argument buffer.
    pub(super) fn resource_type(&mut self, id: VariableId) {
        let ty = self.shader[id].ty;
        let element = self.shader.types.innermost(ty);
        if ty.is_array() {
            self.language.has_argument_buffers = true;
            self.put("const device cf_2Element<");
        }
        match element.image() {
            Some(image) => self.texture_type(id, image),
            None if MetalTable::of(element) == MetalTable::Sampler => self.put("sampler"),
            None if element == Type::ACCELERATION_STRUCTURE => self.type_name(element),
            None => {
                let space = self.address_space(id);
                self.put(space);
                self.type_name(element);
                self.put(if ty.is_array() { "*" } else { "&" });
            }
        }
        self.put(if ty.is_array() { ">*" } else { "" });
    }

    /// The resources that have a slot or that the text names, in the order of their bindings.
    pub(super) fn resources(&self) -> Vec<VariableId> {
        let shader = self.shader;
        let is_used = |&id: &VariableId| {
            shader[id].layout.has(LayoutKey::MetalSlot)
                || matches!(shader[id].storage, Storage::Uniform | Storage::Buffer)
                    && self.language.usages.has(id, Usage::NAMED)
        };
        let mut resources: Vec<VariableId> =
            shader.globals().map(|(id, _)| id).filter(is_used).collect();
        tiny_sort::stable::sort_by_key(&mut resources, |&id| shader[id].layout.set_and_binding());
        resources
    }

    /// Returns the parameter of the entry point for each resource. One that shares the binding of
    /// an earlier one is a local instead, whose declaration is added to `statements`.
    pub(super) fn resource_parameters(&mut self, statements: &mut String) -> Vec<String> {
        let shader = self.shader;
        let mut parameters = Vec::new();
        let mut owners = HashMap::new();
        for id in self.resources() {
            let variable = &shader[id];
            let ty = self.captured(|this| this.at(variable.span, |this| this.resource_type(id)));
            let name = self.captured(|this| this.global_name(id));
            if variable.ty.image().is_some_and(|image| image.kind == ImageKind::Subpass) {
                self.require_version(23, variable.span, "framebuffer fetch on every platform");
                let index = variable.layout.get(LayoutKey::InputAttachmentIndex).unwrap_or(0);
                parameters.push(format!("{ty} {name} [[color({index})]]"));
                continue;
            }
            self.warn_if_nontemporal(variable.qualifiers, variable.span);
            let attribute = MetalTable::of(variable.ty).name();
            let Some(index) = variable.layout.get(LayoutKey::MetalSlot) else {
                self.refuse_for_now(variable.span, "resources without a binding");
                continue;
            };
            let owner = *owners.entry((attribute, index)).or_insert(id);
            if owner != id {
                *statements += &self.alias(id, owner, &ty);
                continue;
            }
            let order = self.raster_order(variable);
            let mark = self.captured(|this| this.mark_variable(id));
            parameters.push(format!("{mark}{ty} {name} [[{attribute}({index}){order}]]"));
        }
        parameters
    }

    /// The attribute that orders the accesses of overlapping fragments, if `resource` needs it.
    fn raster_order(&mut self, resource: &Variable) -> &'static str {
        let image = self.shader.types.innermost(resource.ty).image();
        let is_memory = resource.storage == Storage::Buffer
            || image.is_some_and(|image| image.kind == ImageKind::Storage);
        if !is_memory || !self.has_interlock() {
            return "";
        }
        if resource.ty.is_array() {
            self.refuse_for_now(resource.span, "argument buffers beside an interlock");
        }
        ", raster_order_group(0)"
    }

    /// The declaration of `id`, whose type is spelled `ty`, as another view of `owner`.
    fn alias(&mut self, id: VariableId, owner: VariableId, ty: &str) -> String {
        let shader = self.shader;
        let is_view = MetalTable::of(shader[id].ty) == MetalTable::Buffer;
        let is_same = *ty == self.captured(|this| this.resource_type(owner));
        if !is_view && !is_same {
            let message =
                "MSL has no way to share this binding between resources of different types";
            let error = Diagnostic::error(shader[id].span, message);
            self.fail(error.with_label(shader[owner].span, "this has it too"));
        }
        let [name, owner] = [id, owner].map(|id| self.captured(|this| this.global_name(id)));
        format!("    {ty} {name} = ({ty}){owner};\n")
    }

    /// Defines the struct that has the size in bytes of each buffer that ends in an array without
    /// one, in the order of their slots.
    pub(super) fn sizes_struct(&mut self) {
        let shader = self.shader;
        let mut buffers = self.resources();
        buffers.retain(|&id| {
            shader[id].ty.is_struct() && shader.types.holds(shader[id].ty).contains(Holds::UNSIZED)
        });
        let slot = |id: &VariableId| shader[*id].layout.get(LayoutKey::MetalSlot);
        tiny_sort::stable::sort_by_key(&mut buffers, slot);
        self.put("struct _mslBufferSizes {\n");
        for views in buffers.chunk_by(|one, other| slot(one) == slot(other)) {
            self.put(if views.len() > 1 { "    union {" } else { "   " });
            for &id in views {
                self.put(" uint ");
                self.global_name(id);
                self.put(";");
            }
            self.put(if views.len() > 1 { " };\n" } else { "\n" });
        }
        self.put("};\n");
    }
}
