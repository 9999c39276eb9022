//! The capabilities for types of 8 and 16 bits.
//!
//! A device may be able to store them without computing with them, so a shader that only loads,
//! converts and stores must not ask for more.

use spirv::Capability::{self, *};

use super::Emitter;
use crate::target::narrow::{HeldScalars, Scalars, contains};
use crate::tree::{LayoutKey, Scalar, Storage, StructKind};

/// Each narrow type, with what it takes to compute with it.
const NARROW: [(Scalar, Capability); 5] = [
    (Scalar::Int8, Int8),
    (Scalar::Uint8, Int8),
    (Scalar::Int16, Int16),
    (Scalar::Uint16, Int16),
    (Scalar::Float16, Float16),
];

impl Emitter<'_> {
    pub(super) fn narrow_capabilities(&mut self) {
        if !NARROW.iter().any(|&(scalar, _)| self.tables.types.has(scalar)) {
            return;
        }
        let shader = self.shader;
        let held = HeldScalars::new(shader);
        let mut stored = 0;
        for id in shader
            .types
            .struct_ids()
            .filter(|&id| matches!(shader[id].kind, StructKind::Referent(..)))
        {
            for field in &shader[id].fields {
                stored |= self.store_narrow(
                    held.of(field.ty),
                    StorageBuffer8BitAccess,
                    StorageBuffer16BitAccess,
                );
            }
        }
        for entry in shader
            .globals()
            .map(|(variable, _)| &shader[variable])
            .filter(|it| it.storage.is_interface())
        {
            let (bytes, halves) = match entry.storage {
                _ if entry.layout.has(LayoutKey::PushConstant) => {
                    (StoragePushConstant8, StoragePushConstant16)
                }
                Storage::Uniform => {
                    (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess)
                }
                Storage::Buffer if !self.has_buffer_class => {
                    (UniformAndStorageBuffer8BitAccess, StorageBuffer16BitAccess)
                }
                Storage::Buffer => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
                _ => (Int8, StorageInputOutput16),
            };
            stored |= self.store_narrow(held.of(entry.ty), bytes, halves);
        }
        let computed = held.computed() | !stored;
        for (scalar, capability) in NARROW {
            if self.tables.types.has(scalar) && contains(computed, scalar) {
                self.module.require(capability);
            }
        }
    }

    /// Declares what it takes to keep `scalars` somewhere, and gives them back.
    fn store_narrow(&mut self, scalars: Scalars, bytes: Capability, halves: Capability) -> Scalars {
        for (scalar, _) in NARROW.into_iter().filter(|&(scalar, _)| contains(scalars, scalar)) {
            self.module.require(if scalar.bits() == 8 { bytes } else { halves });
        }
        scalars
    }
}
