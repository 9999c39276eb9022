//! Which types of 8 and 16 bits a shader computes with.
//!
//! A device may be able to store them without computing with them, so the writers ask for the two
//! separately.

use std::ops::BitOrAssign;

use crate::tree::{NodeId, Op, Scalar, Shader, Storage, Type, TypeKind, Variable, VariableId};

/// A set of scalar types.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScalarSet(u32);

const _: () = assert!(Scalar::ALL.len() <= u32::BITS as usize);

impl ScalarSet {
    fn of(scalar: Scalar) -> Self {
        Self(1 << scalar as u16)
    }

    fn if_narrow(scalar: Scalar) -> Self {
        if scalar.bits() < 32 { Self::of(scalar) } else { Self::default() }
    }

    pub fn contains(self, scalar: Scalar) -> bool {
        self.includes(Self::of(scalar))
    }

    fn includes(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOrAssign for ScalarSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The narrow scalar types that the types of one shader hold.
pub(crate) struct HeldScalars<'a> {
    shader: &'a Shader,
    by_struct: Vec<ScalarSet>,
}

impl<'a> HeldScalars<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let mut held = Self { shader, by_struct: Vec::new() };
        for id in shader.types.struct_ids() {
            let mut scalars = ScalarSet::default();
            for field in &shader[id].fields {
                scalars |= held.of(field.ty);
            }
            held.by_struct.push(scalars);
        }
        held
    }

    #[inline(always)]
    pub fn of(&self, ty: Type) -> ScalarSet {
        match ty.scalar() {
            Some(scalar) => ScalarSet::if_narrow(scalar),
            None if ty == Type::VOID => ScalarSet::default(),
            None => self.of_aggregate(ty),
        }
    }

    fn of_aggregate(&self, ty: Type) -> ScalarSet {
        let innermost = self.shader.types.innermost(ty);
        let scalars = match self.shader.types.kind(innermost) {
            TypeKind::Struct(id) => self.by_struct.get(id.index()).copied(),
            _ => innermost.component().map(ScalarSet::if_narrow),
        };
        scalars.unwrap_or_default()
    }

    /// The narrow types with which the shader does more than load, convert and store.
    pub fn computed(&self) -> ScalarSet {
        self.computed_apart_from(|_| false)
    }

    /// [`computed`](Self::computed), for a writer that has a way around the nodes that `is_spared`.
    pub fn computed_apart_from(&self, is_spared: impl Fn(NodeId) -> bool) -> ScalarSet {
        let shader = self.shader;
        let mut computed = ScalarSet::default();
        for (function, _) in shader.definitions() {
            computed |= self.of(shader[function].result);
            for &parameter in &shader[function].parameters {
                computed |= self.of(shader[parameter].ty);
            }
        }
        // Few nodes have a narrow type, so scanning the arena is quicker than walking the tree.
        for node in shader.node_ids() {
            let declared = shader.declared(node);
            let scalars = self.of(declared.map_or(shader.ty(node), |id| shader[id].ty));
            if computed.includes(scalars) || !shader.is_attached(node) {
                continue;
            }
            let is_only_stored = match declared {
                Some(variable) => has_storage_access(shader, variable),
                None => is_only_moved(shader, node) || is_spared(node),
            };
            if !is_only_stored {
                computed |= scalars;
            }
        }
        computed
    }
}

/// Whether a device can keep narrow types in `variable` without being able to compute with them.
fn has_storage_access(shader: &Shader, variable: VariableId) -> bool {
    let &Variable { storage, ty, .. } = &shader[variable];
    match storage {
        Storage::Uniform => shader.types.block(ty).is_some(),
        _ => storage.is_interface() && !matches!(storage, Storage::Extended(_)),
    }
}

/// Whether the value of `node` only comes from, and only goes to, the interface or a change of
/// width.
fn is_only_moved(shader: &Shader, node: NodeId) -> bool {
    let Some(parent) = shader.parent(node) else { return true };
    let is_in_memory = match shader.op(node) {
        Op::Index | Op::Field(_) => true,
        Op::Symbol(variable) => has_storage_access(shader, variable),
        _ => is_buffer_component(shader, node),
    };
    let selects = matches!(shader.op(parent), Op::Index | Op::Field(_) | Op::Length)
        || is_buffer_component(shader, parent);
    // A cooperative matrix is loaded from an array, or stored to it.
    let is_addressed = matches!(shader.op(parent), Op::Builtin(_)) && shader.ty(node).is_array();
    let is_selected_from = selects && shader.position(node) == 0 || is_addressed;
    if is_in_memory && is_selected_from {
        return true;
    }

    let ty = shader.ty(node);
    let source_moves = is_in_memory || moves(shader, node);
    let user_moves =
        moves(shader, parent) || widens_scalars(shader, parent) || shader.op(parent) == Op::Block;
    (ty.is_scalar() || ty.is_vector()) && source_moves && user_moves
}

/// Whether `node` is one component of a vector in a storage buffer, which is accessed by itself.
fn is_buffer_component(shader: &Shader, node: NodeId) -> bool {
    matches!(shader.op(node), Op::Swizzle(swizzle) if swizzle.size() == 1)
        && shader.root_variable(node).is_some_and(|id| shader[id].storage == Storage::Buffer)
}

/// Whether `node` makes a vector of 32-bit components from scalars of the same family.
fn widens_scalars(shader: &Shader, node: NodeId) -> bool {
    let ty = shader.ty(node);
    let is_widened = |&argument: &NodeId| differ_only_in_width(shader.ty(argument), ty.resized(1));
    shader.op(node) == Op::Construct
        && ty.is_vector()
        && ty.scalar().map(Scalar::bits) == Some(32)
        && shader.children(node).iter().all(is_widened)
}

/// Whether `node` is a plain assignment, or a conversion that changes nothing but the width.
fn moves(shader: &Shader, node: NodeId) -> bool {
    match (shader.op(node), shader.children(node)) {
        (Op::Assign(None), _) => true,
        (Op::Construct, &[argument]) => differ_only_in_width(shader.ty(argument), shader.ty(node)),
        _ => false,
    }
}

fn differ_only_in_width(from: Type, to: Type) -> bool {
    let family = |scalar: Scalar| (scalar.is_float(), scalar.is_signed(), scalar.is_unsigned());
    // A change of sign can be made at 32 bits.
    let has_full_integer = from.is_integer()
        && to.is_integer()
        && [from, to].iter().any(|ty| ty.scalar().map(Scalar::bits) == Some(32));
    !from.is_matrix()
        && !to.is_matrix()
        && from.rows() == to.rows()
        && (has_full_integer || from.scalar().map(family) == to.scalar().map(family))
}
