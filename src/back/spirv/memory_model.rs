//! The Vulkan memory model, in which each access says who must see it. In GLSL's own model, the
//! variable's decorations say so.

use spirv::{Capability, ImageOperands, MemoryAccess, MemorySemantics, Scope, StorageClass};

use super::Emitter;
use super::lvalue::Lvalue;
use super::module::Id;
use super::version::Version;
use crate::diagnostic::Span;
use crate::dialect::Extension;
use crate::tree::{Direction, NodeId, Op, Qualifiers, Requirement, Shader, Template};

/// Whether `shader` asks for the Vulkan memory model, or uses what only that has.
pub(super) fn needs_vulkan_model(shader: &Shader) -> bool {
    shader.properties.has_pragma("use_vulkan_memory_model")
        || shader.types.has_any(Template::CooperativeMatrix)
        || shader.dialect.extensions.contains(Extension::KHR_memory_scope_semantics)
            && shader.descendants(Shader::ROOT).any(|node| has_vulkan_semantics(shader, node))
}

fn has_vulkan_semantics(shader: &Shader, call: NodeId) -> bool {
    let only_in_vulkan = MemorySemantics::MAKE_AVAILABLE
        | MemorySemantics::MAKE_VISIBLE
        | MemorySemantics::VOLATILE
        | MemorySemantics::OUTPUT_MEMORY;
    let Op::Builtin(overload) = shader.op(call) else { return false };
    let mut parameters = overload.parameters().iter();
    let Some(storage) = parameters.position(|it| it.requirement == Requirement::StorageSemantics)
    else {
        return false;
    };
    let arguments = shader.children(call);
    let has_bits = |&mask: &NodeId| {
        shader.integer(mask).is_some_and(|bits| bits as u32 & only_in_vulkan.bits() != 0)
    };
    shader.integer(arguments[storage - 1]) == Some(Scope::QueueFamily as i64)
        || arguments[storage..].iter().any(has_bits)
}

/// The invocations that must see an access to memory with `qualifiers`.
fn coherence_scope(qualifiers: Qualifiers) -> Option<Scope> {
    const SCOPES: [(Qualifiers, Scope); 6] = [
        (Qualifiers::COHERENT.union(Qualifiers::VOLATILE), Scope::QueueFamily),
        (Qualifiers::DEVICE_COHERENT, Scope::Device),
        (Qualifiers::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
        (Qualifiers::WORKGROUP_COHERENT, Scope::Workgroup),
        (Qualifiers::SUBGROUP_COHERENT, Scope::Subgroup),
        (Qualifiers::SHADER_CALL_COHERENT, Scope::ShaderCallKHR),
    ];
    SCOPES.into_iter().find(|&(causes, _)| qualifiers.intersects(causes)).map(|(_, scope)| scope)
}

/// Whether other invocations can reach memory of `class` through the model.
fn is_shared(class: StorageClass) -> bool {
    use StorageClass::*;
    matches!(class, Uniform | Workgroup | StorageBuffer | PhysicalStorageBuffer)
}

/// A mask of optional operands, and the words of those that have any.
#[derive(Clone, Copy, Default)]
pub(super) struct OptionalOperands {
    words: [u32; 3],
    operand_count: usize,
}

impl OptionalOperands {
    fn set(&mut self, flag: u32, is_set: bool) {
        self.words[0] |= if is_set { flag } else { 0 };
    }

    /// Operands must be added in the order of their flags.
    pub fn add(&mut self, flag: u32, operand: u32) {
        self.set(flag, true);
        self.operand_count += 1;
        self.words[self.operand_count] = operand;
    }

    /// The mask with its operands, for an instruction that always has a mask.
    pub fn required_words(&self) -> &[u32] {
        &self.words[..=self.operand_count]
    }

    /// The same, or nothing if the mask is empty.
    #[inline]
    pub fn words(&self) -> &[u32] {
        if self.words[0] == 0 { &[] } else { self.required_words() }
    }
}

impl Emitter<'_> {
    #[inline]
    pub(super) fn has_vulkan_model(&self) -> bool {
        self.module.has_vulkan_model
    }

    /// The constant for `scope`, as the scope of memory.
    pub(super) fn memory_scope(&mut self, scope: Scope) -> Id {
        if scope == Scope::Device && self.has_vulkan_model() {
            self.module.require(Capability::VulkanMemoryModelDeviceScope);
        }
        self.uint(scope as u32)
    }

    /// The widest scope that GLSL's own atomics and barriers have.
    pub(super) fn default_scope(&self) -> Scope {
        if self.has_vulkan_model() { Scope::QueueFamily } else { Scope::Device }
    }

    /// The memory operands for reading (`In`) or writing `lvalue`.
    #[inline]
    pub(super) fn memory_operands(
        &mut self,
        lvalue: &Lvalue,
        direction: Direction,
    ) -> OptionalOperands {
        if lvalue.alignment.is_none() && lvalue.qualifiers.is_empty() {
            return OptionalOperands::default();
        }
        self.rare_memory_operands(lvalue, direction)
    }

    fn rare_memory_operands(&mut self, lvalue: &Lvalue, direction: Direction) -> OptionalOperands {
        let qualifiers = lvalue.qualifiers;
        let mut operands = OptionalOperands::default();
        if let Some(alignment) = lvalue.alignment {
            operands.add(MemoryAccess::ALIGNED.bits(), self.access_alignment(lvalue, alignment));
        }
        operands
            .set(MemoryAccess::NONTEMPORAL.bits(), qualifiers.contains(Qualifiers::NONTEMPORAL));
        if !self.has_vulkan_model() {
            return operands;
        }
        operands.set(MemoryAccess::VOLATILE.bits(), qualifiers.contains(Qualifiers::VOLATILE));
        if is_shared(lvalue.class) {
            let flag = match direction {
                Direction::In => MemoryAccess::MAKE_POINTER_VISIBLE,
                _ => MemoryAccess::MAKE_POINTER_AVAILABLE,
            };
            let nonprivate = MemoryAccess::NON_PRIVATE_POINTER.bits();
            self.add_coherence(&mut operands, qualifiers, flag.bits(), nonprivate);
        }
        operands
    }

    /// Vulkan demands at least the alignment of a component. A reference is taken to have that,
    /// since blocks that hold one often state only the alignment of their numbers.
    fn access_alignment(&mut self, lvalue: &Lvalue, known: u32) -> u32 {
        let Some(scalar) = lvalue.ty.component() else {
            return if lvalue.ty.is_reference() { known.max(8) } else { known };
        };
        let needed = scalar.bits() / 8;
        if known < needed {
            let message = format!("this needs an address that is a multiple of {needed}");
            let advice = format!("give its block `buffer_reference_align = {needed}` or more");
            self.reject_with_note(Span::NONE, &message, &advice);
        }
        known
    }

    /// Adds the image operands for reading (`In`) or writing an image that has `qualifiers`.
    pub(super) fn add_texel_operands(
        &mut self,
        operands: &mut OptionalOperands,
        qualifiers: Qualifiers,
        direction: Direction,
    ) {
        // It is only a hint, so an older version can do without it.
        let is_nontemporal =
            qualifiers.contains(Qualifiers::NONTEMPORAL) && self.module.version() >= Version::V1_6;
        operands.set(ImageOperands::NONTEMPORAL.bits(), is_nontemporal);
        if !self.has_vulkan_model() {
            return;
        }
        operands
            .set(ImageOperands::VOLATILE_TEXEL.bits(), qualifiers.contains(Qualifiers::VOLATILE));
        let flag = match direction {
            Direction::In => ImageOperands::MAKE_TEXEL_VISIBLE,
            _ => ImageOperands::MAKE_TEXEL_AVAILABLE,
        };
        let nonprivate = ImageOperands::NON_PRIVATE_TEXEL.bits();
        self.add_coherence(operands, qualifiers, flag.bits(), nonprivate);
    }

    fn add_coherence(
        &mut self,
        operands: &mut OptionalOperands,
        qualifiers: Qualifiers,
        scoped_flag: u32,
        nonprivate_flag: u32,
    ) {
        let scope = coherence_scope(qualifiers);
        if let Some(scope) = scope {
            operands.add(scoped_flag, self.memory_scope(scope));
        }
        operands
            .set(nonprivate_flag, scope.is_some() || qualifiers.contains(Qualifiers::NONPRIVATE));
    }
}
