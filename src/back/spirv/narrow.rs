//! The capabilities for types of 8 and 16 bits.
//!
//! A device may be able to store them without computing with them. So a shader that only loads,
//! converts and stores them must not ask for more.

use spirv::Capability::{self, *};

use super::module::Id;
use super::{Emitter, Typed};
use crate::target::narrow::{HeldScalars, ScalarSet};
use crate::tree::{LayoutKey, NodeId, Op, Scalar, Shader, Storage, StructKind, Value, Variable};

/// Each narrow type, with the capability to compute with it.
const NARROW_TYPES: &[(Scalar, Capability)] = &[
    (Scalar::Int8, Int8),
    (Scalar::Uint8, Int8),
    (Scalar::Int16, Int16),
    (Scalar::Uint16, Int16),
    (Scalar::Float16, Float16),
];

/// The capabilities to keep narrow types in one kind of memory.
#[derive(Clone, Copy)]
struct StorageCapabilities {
    bits_8: Capability,
    bits_16: Capability,
}

const STORAGE_BUFFER: StorageCapabilities =
    StorageCapabilities { bits_8: StorageBuffer8BitAccess, bits_16: StorageBuffer16BitAccess };
/// The extension for 8 bits knows a `BufferBlock` only as a uniform buffer.
const BUFFER_BLOCK: StorageCapabilities =
    StorageCapabilities { bits_8: UniformAndStorageBuffer8BitAccess, ..STORAGE_BUFFER };
const UNIFORM_BUFFER: StorageCapabilities = StorageCapabilities {
    bits_8: UniformAndStorageBuffer8BitAccess,
    bits_16: UniformAndStorageBuffer16BitAccess,
};
const PUSH_CONSTANT: StorageCapabilities =
    StorageCapabilities { bits_8: StoragePushConstant8, bits_16: StoragePushConstant16 };
const SHARED_BLOCK: StorageCapabilities = StorageCapabilities {
    bits_8: WorkgroupMemoryExplicitLayout8BitAccessKHR,
    bits_16: WorkgroupMemoryExplicitLayout16BitAccessKHR,
};
const INPUT_OR_OUTPUT: StorageCapabilities =
    StorageCapabilities { bits_8: Int8, bits_16: StorageInputOutput16 };

/// The 32-bit type that `node` can be written in, if it is a narrow constant that is only stored.
fn wide_type_of_stored_constant(shader: &Shader, node: NodeId) -> Option<Scalar> {
    let ty = shader.ty(node);
    let wide = match ty.scalar()? {
        Scalar::Int8 | Scalar::Int16 => Scalar::Int,
        Scalar::Uint8 | Scalar::Uint16 => Scalar::Uint,
        Scalar::Float16 => Scalar::Float,
        _ => return None,
    };
    let is_stored = shader.op(shader.parent(node)?) == Op::Assign(None);
    (is_stored && !ty.is_matrix() && matches!(shader.op(node), Op::Constant(_))).then_some(wide)
}

impl Emitter<'_> {
    /// The value of the constant `node`, converted from 32 bits if that spares a capability. A
    /// module that can only store a type has no constants of it.
    #[cold]
    pub(super) fn narrow_constant(&mut self, node: NodeId, values: &[Value]) -> Id {
        let ty = self.shader.ty(node);
        let computed = self.computed_scalars();
        match wide_type_of_stored_constant(self.shader, node) {
            Some(wide) if ty.scalar().is_some_and(|narrow| !computed.contains(narrow)) => {
                let wide = ty.with_scalar(wide);
                let id = self.constant(wide, values);
                self.begin_operation(node);
                self.convert_to(Typed { id, ty: wide }, ty)
            }
            _ => self.constant(ty, values),
        }
    }

    fn computed_scalars(&mut self) -> ScalarSet {
        let shader = self.shader;
        *self.tables.computed_scalars.get_or_insert_with(|| {
            let is_widened = |node| wide_type_of_stored_constant(shader, node).is_some();
            HeldScalars::new(shader).computed_apart_from(is_widened)
        })
    }

    pub(super) fn require_narrow_capabilities(&mut self) {
        if !Scalar::ALL.iter().any(|&scalar| scalar.bits() < 32 && self.tables.types.has(scalar)) {
            return;
        }
        let held = HeldScalars::new(self.shader);
        let stored = self.require_storage_capabilities(&held);
        let computed = self.computed_scalars();
        for &(scalar, capability) in NARROW_TYPES {
            let is_only_stored = stored.contains(scalar) && !computed.contains(scalar);
            if self.tables.types.has(scalar) && !is_only_stored {
                self.module.require(capability);
            }
        }
    }

    /// Returns the narrow types that are in the interface, or behind a buffer reference.
    fn require_storage_capabilities(&mut self, held: &HeldScalars) -> ScalarSet {
        let shader = self.shader;
        let mut stored = ScalarSet::default();
        for id in shader.types.struct_ids() {
            if matches!(shader[id].kind, StructKind::Referent(..)) {
                for field in &shader[id].fields {
                    let scalars = held.of(field.ty);
                    self.require_storage(scalars, STORAGE_BUFFER);
                    stored |= scalars;
                }
            }
        }
        for (variable, _) in shader.globals() {
            if let Some(capabilities) = self.storage_capabilities(&shader[variable]) {
                let scalars = held.of(shader[variable].ty);
                self.require_storage(scalars, capabilities);
                stored |= scalars;
            }
        }
        stored
    }

    fn storage_capabilities(&self, variable: &Variable) -> Option<StorageCapabilities> {
        Some(match variable.storage {
            Storage::Uniform if variable.layout.has(LayoutKey::PushConstant) => PUSH_CONSTANT,
            Storage::Uniform => UNIFORM_BUFFER,
            Storage::Buffer if self.has_storage_buffer_class => STORAGE_BUFFER,
            Storage::Buffer => BUFFER_BLOCK,
            Storage::In | Storage::Out | Storage::InOut => INPUT_OR_OUTPUT,
            Storage::Shared if self.shader.types.block(variable.ty).is_some() => SHARED_BLOCK,
            Storage::Shared | Storage::Extended(_) => return None,
            Storage::Local | Storage::Parameter(_) | Storage::Global => return None,
        })
    }

    fn require_storage(&mut self, scalars: ScalarSet, capabilities: StorageCapabilities) {
        let StorageCapabilities { bits_8, bits_16 } = capabilities;
        for scalar in Scalar::ALL {
            if scalars.contains(scalar) {
                self.module.require(if scalar.bits() == 8 { bits_8 } else { bits_16 });
            }
        }
    }
}
