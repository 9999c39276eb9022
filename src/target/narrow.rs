//! Which types of 8 and 16 bits a shader computes with.
//!
//! A device may be able to store them without computing with them, so the writers ask for the two
//! apart.

use crate::tree::{NodeId, Op, Scalar, Shader, Type, TypeKind};

/// A set of scalar types.
pub(crate) type Scalars = u16;

pub(crate) fn contains(scalars: Scalars, scalar: Scalar) -> bool {
    scalars & 1 << scalar as u16 != 0
}

/// The scalar types that the types of one shader hold.
pub(crate) struct HeldScalars<'a> {
    shader: &'a Shader,
    by_struct: Vec<Scalars>,
}

impl<'a> HeldScalars<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let mut held = Self { shader, by_struct: Vec::new() };
        for id in shader.types.struct_ids() {
            let scalars = shader[id].fields.iter().fold(0, |all, field| all | held.of(field.ty));
            held.by_struct.push(scalars);
        }
        held
    }

    pub fn of(&self, ty: Type) -> Scalars {
        let innermost = self.shader.types.innermost(ty);
        match self.shader.types.kind(innermost) {
            TypeKind::Struct(id) => self.by_struct.get(id.index()).copied().unwrap_or(0),
            _ => innermost.scalar().map_or(0, |scalar| 1 << scalar as u16),
        }
    }

    /// The scalar types with which the shader does more than load, convert and store.
    pub fn computed(&self) -> Scalars {
        let shader = self.shader;
        shader.descendants(Shader::ROOT).fold(0, |all, node| match shader.op(node) {
            Op::Declaration(variable) if !shader[variable].storage.is_interface() => {
                all | self.of(shader[variable].ty)
            }
            Op::Function(function) => {
                let parameters =
                    shader[function].parameters.iter().map(|&parameter| shader[parameter].ty);
                parameters.fold(all | self.of(shader[function].result), |all, ty| all | self.of(ty))
            }
            _ if is_only_moved(shader, node) => all,
            _ => all | self.of(shader.ty(node)),
        })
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
