//! The capabilities for types of 8 and 16 bits.
//!
//! A device may be able to store them without computing with them, so a shader that only loads,
//! converts and stores must not ask for more.

use spirv::Capability::{self, *};

use super::Emitter;
use crate::tree::{LayoutKey, NodeId, Op, Scalar, Shader, Storage, StructKind, Type, TypeKind};

/// Each narrow type, with what it takes to compute with it.
const NARROW: [(Scalar, Capability); 5] = [
    (Scalar::Int8, Int8),
    (Scalar::Uint8, Int8),
    (Scalar::Int16, Int16),
    (Scalar::Uint16, Int16),
    (Scalar::Float16, Float16),
];

/// A set of scalar types.
type Scalars = u16;

impl Emitter<'_> {
    pub(super) fn narrow_capabilities(&mut self) {
        if !NARROW.iter().any(|&(scalar, _)| self.tables.types.has(scalar)) {
            return;
        }
        let shader = self.shader;
        let types = &self.shader.types;
        let held = |structs: &[Scalars], ty: Type| match types.kind(types.innermost(ty)) {
            TypeKind::Struct(id) => structs.get(id.index()).copied().unwrap_or(0),
            _ => types.innermost(ty).scalar().map_or(0, |scalar| 1 << scalar as u16),
        };
        let mut structs = Vec::new();
        let mut stored = 0;
        for id in types.struct_ids() {
            structs.push(
                shader[id].fields.iter().fold(0, |all, field| all | held(&structs, field.ty)),
            );
            if matches!(shader[id].kind, StructKind::Referent(..)) {
                stored |= self.store_narrow(
                    structs[id.index()],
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
            stored |= self.store_narrow(held(&structs, entry.ty), bytes, halves);
        }
        let computed =
            shader.descendants(Shader::ROOT).fold(!stored, |all, node| match shader.op(node) {
                Op::Declaration(variable) if !shader[variable].storage.is_interface() => {
                    all | held(&structs, shader[variable].ty)
                }
                _ if is_only_moved(shader, node) => all,
                _ => all | held(&structs, shader.ty(node)),
            });
        for (scalar, capability) in NARROW {
            if self.tables.types.has(scalar) && computed & 1 << scalar as u16 != 0 {
                self.module.require(capability);
            }
        }
    }

    /// Declares what it takes to keep `scalars` somewhere, and gives them back.
    fn store_narrow(&mut self, scalars: Scalars, bytes: Capability, halves: Capability) -> Scalars {
        for (scalar, _) in
            NARROW.into_iter().filter(|&(scalar, _)| scalars & 1 << scalar as u16 != 0)
        {
            self.module.require(if scalar.bits() == 8 { bytes } else { halves });
        }
        scalars
    }
}

/// Whether the value of `node` only comes from, and only goes to, the interface or a change of
/// width.
fn is_only_moved(shader: &Shader, node: NodeId) -> bool {
    let is_resize = |node: NodeId| match (shader.op(node), shader.children(node)) {
        (Op::Construct, &[from]) => {
            let from = shader.ty(from);
            let to = shader.ty(node);
            let sort = |ty: Type| {
                (
                    ty.rows(),
                    ty.columns(),
                    ty.scalar().map(|it| (it.is_float(), it.is_signed(), it.is_unsigned())),
                )
            };
            sort(from) == sort(to) && !to.is_matrix()
        }
        _ => false,
    };
    let Some(parent) = shader.parent(node) else { return true };
    let is_part = |node: NodeId| matches!(shader.op(node), Op::Index | Op::Field(_));
    let is_base =
        (is_part(parent) || shader.op(parent) == Op::Length) && shader.position(node) == 0;
    let is_stored =
        is_part(node) || shader.symbol(node).is_some_and(|it| shader[it].storage.is_interface());
    let is_simple = shader.ty(node).is_scalar() || shader.ty(node).is_vector();
    let comes = is_stored || is_resize(node) || shader.op(node) == Op::Assign(None);
    let goes = is_resize(parent) || matches!(shader.op(parent), Op::Assign(None) | Op::Block);
    is_stored && is_base || is_simple && comes && goes
}
