//! Defines the functions that pack narrow components into a wide one, or take one apart.
//!
//! `packUint2x32(v)` becomes a call of a function that gives
//! `uint64_t(v.x) | uint64_t(v.y) << 32`. A cast between types of one width stays.

use super::find_rare;
use crate::diagnostic::Result;
use crate::target::builtins::is_bitcast;
use crate::tree::{BinaryOp, NodeId, Op, Scalar, Shader, Subtree, Type, VariableId};
use crate::tree_util::{component, expression, int, outline};

/// Replaces each call of such a function.
pub(super) fn spell_out_bitcasts(shader: &mut Shader) -> Result<()> {
    let functions: Vec<_> = shader.builtins_ever_called().filter(|&it| is_bitcast(it)).collect();
    for function in functions {
        let changes_width = |call: NodeId| match *shader.children(call) {
            [operand] => shader.ty(operand).rows() != shader.ty(call).rows(),
            _ => false,
        };
        let calls = find_rare(shader, [function], changes_width);
        outline(shader, calls, function.name(), |shader, ty, parameters| {
            if ty.is_scalar() {
                pack(shader, ty, parameters[0])
            } else {
                unpack(shader, ty, parameters[0])
            }
        })?;
    }
    Ok(())
}

fn width(ty: Type) -> u32 {
    ty.scalar().map_or(32, Scalar::bits)
}

/// The type in which the bits of `wide` are shifted.
fn carrier(wide: Type) -> Type {
    Type::of(if width(wide) == 64 { Scalar::Uint64 } else { Scalar::Uint })
}

/// The bits of `value`, as the low ones of a `wide`.
fn to_bits(shader: &mut Shader, value: Subtree, wide: Type) -> Result<Subtree> {
    let text = match shader.ty(value.id()).scalar() {
        Some(Scalar::Float16) => "$wide(packHalf2x16(vec2($value, 0.0)))",
        Some(Scalar::Double) => "$wide(doubleBitsToUint64($value))",
        Some(Scalar::Int8) => "$wide(uint($value) & 0xffu)",
        Some(Scalar::Int16) => "$wide(uint($value) & 0xffffu)",
        Some(Scalar::Int) => "$wide(uint($value))",
        _ => "$wide($value)",
    };
    expression!(shader, text, value, wide)
}

/// The scalar `ty` that the low ones of `bits` stand for.
fn from_bits(shader: &mut Shader, bits: Subtree, ty: Type) -> Result<Subtree> {
    let text = match ty.scalar() {
        Some(Scalar::Float16) => "$ty(unpackHalf2x16(uint($bits)).x)",
        Some(Scalar::Double) => "$ty(uint64BitsToDouble($bits))",
        _ => "$ty($bits)",
    };
    expression!(shader, text, bits, ty)
}

fn shifted(shader: &mut Shader, bits: Subtree, op: BinaryOp, count: u32) -> Result<Subtree> {
    if count == 0 {
        return Ok(bits);
    }
    let count = int(shader, count as i32);
    shader.build(Op::Binary(op), [bits, count])
}

fn pack(shader: &mut Shader, ty: Type, vector: VariableId) -> Result<Subtree> {
    let narrow = shader[vector].ty;
    let mut all = Subtree::NONE;
    for position in 0..narrow.rows() {
        let part = component(shader, vector, position)?;
        let bits = to_bits(shader, part, carrier(ty))?;
        let bits = shifted(shader, bits, BinaryOp::ShiftLeft, position * width(narrow))?;
        all = match all.present() {
            Some(lower) => shader.build(Op::Binary(BinaryOp::BitOr), [lower, bits])?,
            None => bits,
        };
    }
    from_bits(shader, all, ty)
}

fn unpack(shader: &mut Shader, ty: Type, wide: VariableId) -> Result<Subtree> {
    let mut parts = Vec::new();
    for position in 0..ty.rows() {
        let whole = shader.name(wide);
        let bits = to_bits(shader, whole, carrier(shader[wide].ty))?;
        let bits = shifted(shader, bits, BinaryOp::ShiftRight, position * width(ty))?;
        parts.push(from_bits(shader, bits, ty.resized(1))?);
    }
    shader.construct(ty, parts)
}
