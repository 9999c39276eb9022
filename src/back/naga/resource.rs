//! Buffers, textures and samplers.
//!
//! A combined sampler is two globals. An array is a global for each element if its layout has an
//! `element_binding`, and otherwise a binding array.

use naga::valid::Capabilities;
use naga::{AddressSpace, Expression, Handle, MemoryDecorations, ResourceBinding, TypeInner};

use super::Language;
use super::builder::Builder;
use super::memory::{Form, Stored};
use super::place::{Index, Place};
use super::types::array_size;
use super::variable::Slot;
use crate::tree::{Holds, Layout, LayoutKey, NodeId, Op, Qualifiers, Storage, UnaryOp, VariableId};

/// An opaque operand. What is only a texture or only a sampler has that twice.
#[derive(Clone, Copy)]
pub(super) struct Opaque {
    pub texture: Handle<Expression>,
    pub sampler: Handle<Expression>,
}

fn is_taken_apart(layout: &Layout) -> bool {
    layout.has(LayoutKey::ElementBinding)
}

fn halves(layout: &Layout) -> u32 {
    1 + u32::from(layout.has(LayoutKey::SamplerBinding))
}

impl Builder<'_> {
    pub(super) fn declare_resource(&mut self, id: VariableId) -> Slot {
        let variable = &self.shader[id];
        let first = self.globals.len() as u32;
        let length = self.shader.types.array_length(variable.ty);
        self.at(variable.span, |this| {
            for element in 0..length.filter(|_| is_taken_apart(&variable.layout)).unwrap_or(1) {
                (0..halves(&variable.layout))
                    .for_each(|half| this.declare_binding(id, element, half == 1));
            }
        });
        Slot::Global(first)
    }

    fn declare_binding(&mut self, id: VariableId, element: u32, is_sampler: bool) {
        let shader = self.shader;
        let variable = &self.shader[id];
        let layout = &self.shader[id].layout;
        let innermost = shader.types.innermost(variable.ty);
        let (space, mut stored) = if innermost.is_opaque() {
            (
                AddressSpace::Handle,
                Stored { ty: self.opaque_type(id, is_sampler), form: Form::Plain },
            )
        } else if shader.types.block(innermost).is_some() {
            self.block_type(id)
        } else {
            let is_opaque = shader.types.holds(innermost).contains(Holds::OPAQUE);
            self.refuse(if is_opaque { "samplers in structs" } else { "uniforms outside blocks" });
            (AddressSpace::Uniform, Stored { ty: self.ty(innermost), form: Form::Plain })
        };
        let mut name = self.variable_name(id).or_else(|| Some("block".to_owned()));
        if let Some((_, length)) =
            shader.types.as_array(variable.ty).filter(|&(_, it)| it.get() != Some(1))
        {
            if is_taken_apart(layout) {
                name = name.map(|name| format!("{name}_{element}"));
            } else {
                self.require_binding_arrays(space);
                stored.ty = self.intern(
                    None,
                    TypeInner::BindingArray { base: stored.ty, size: array_size(length) },
                );
            }
        }
        let (group, binding) = match is_sampler {
            true => (
                LayoutKey::SamplerSet,
                layout.get(LayoutKey::SamplerBinding).map(|it| it.saturating_add(element)),
            ),
            false => (LayoutKey::Set, layout.element_binding(element)),
        };
        if binding.is_none() && space != AddressSpace::Immediate {
            self.refuse("resources without a binding");
        }
        self.add_global(
            if is_sampler { name.map(|name| name + "_sampler") } else { name },
            space,
            stored,
        );
        self.last_global().binding = binding
            .map(|it| ResourceBinding { group: layout.get(group).unwrap_or(0), binding: it });
        // Every buffer of WebGPU is coherent.
        let members = shader.types.fields(innermost).iter().map(|field| field.qualifiers);
        let qualifiers = members.fold(variable.qualifiers, Qualifiers::union);
        let is_coherent = qualifiers.intersects(Qualifiers::COHERENT | Qualifiers::VOLATILE);
        if is_coherent && variable.storage == Storage::Buffer && !self.is_for(Language::Wgsl) {
            self.last_global().memory_decorations = MemoryDecorations::COHERENT;
        }
    }

    fn require_binding_arrays(&mut self, space: AddressSpace) {
        let needed = match space {
            AddressSpace::Uniform => Capabilities::BUFFER_BINDING_ARRAY,
            AddressSpace::Storage { .. } => Capabilities::STORAGE_BUFFER_BINDING_ARRAY,
            _ => Capabilities::TEXTURE_AND_SAMPLER_BINDING_ARRAY,
        };
        if !self.options.language.capabilities().contains(needed) {
            self.refuse("arrays of such buffers that are unsized or this long");
        }
    }

    pub(super) fn is_array_of_buffers(&self, node: NodeId) -> bool {
        self.shader
            .symbol(node)
            .is_some_and(|it| matches!(self.shader[it].storage, Storage::Uniform | Storage::Buffer))
    }

    /// The block that `array[index]` selects.
    pub(super) fn buffer(&mut self, node: NodeId) -> Place {
        let (parts, form) = self.bound_parts(node);
        Place::new(parts.texture, self.shader.ty(node), form)
    }

    pub(super) fn opaque(&mut self, node: NodeId) -> Opaque {
        match (self.shader.op(node), self.shader.children(node)) {
            (Op::Construct, &[texture, sampler]) => Opaque {
                texture: self.opaque(texture).texture,
                sampler: self.opaque(sampler).sampler,
            },
            (
                Op::Comma | Op::Sequence | Op::Unary(UnaryOp::Nonuniform),
                &[ref before @ .., last],
            ) => {
                before.iter().for_each(|&statement| self.statement(statement));
                self.opaque(last)
            }
            _ => self.bound_parts(node).0,
        }
    }

    /// The globals behind `resource` or `resource[index]`.
    fn bound_parts(&mut self, node: NodeId) -> (Opaque, Form) {
        let shader = self.shader;
        let (base, index) = match (shader.op(node), shader.children(node)) {
            (Op::Index, &[base, index]) => (base, Some(self.index(index))),
            _ => (node, None),
        };
        let Some(id) = shader.symbol(base).filter(|_| self.is_array_of_buffers(base)) else {
            let lost = self
                .refuse_value("way to choose or pass a resource like this", shader.ty(node))
                .handle;
            return (Opaque { texture: lost, sampler: lost }, Form::Plain);
        };
        if matches!(self.slots[id.index()], Slot::Unset) {
            self.slots[id.index()] = self.declare_resource(id);
        }
        let layout = &shader[id].layout;
        let length = self.shader.types.part_count(shader[id].ty);
        let (element, index) = match index {
            _ if length == 1 => (0, None),
            Some(Index::Fixed(element)) if is_taken_apart(layout) && element < length => {
                (element, None)
            }
            Some(_) if is_taken_apart(layout) => {
                self.refuse("computed indices into arrays of resources");
                (0, None)
            }
            _ => (0, index),
        };
        let first = if let Slot::Global(first) = self.slots[id.index()] { first } else { 0 }
            + element * halves(layout);
        let half = |this: &mut Self, global: u32| {
            let global = this.global_expression(global);
            index.map_or(global, |index| this.offset(global, index))
        };
        let texture = half(self, first);
        let sampler = if halves(layout) == 2 { half(self, first + 1) } else { texture };
        (Opaque { texture, sampler }, self.globals[first as usize].form)
    }
}
