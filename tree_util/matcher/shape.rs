//! Constructs that drivers and targets often cannot handle, by name.

use crate::tree::{BinaryOp, Key, Kind, NodeId, Op, Shader, has_side_effects};
use crate::tree_util::is_written;

bitflags::bitflags! {
    /// Structural patterns. A set of them matches what any of them matches.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Shape: u8 {
        /// An expression that makes an array: a call, a constructor, an assignment, a comma or
        /// `?:`.
        const ARRAY_RESULT = 1;
        /// `&&`, `||` or `?:` with side effects in an operand that it may skip.
        const GUARDED_EFFECT = 1 << 1;
        /// `v[i]` of a vector or matrix, with a computed index, where it is written.
        const DYNAMIC_COMPONENT_STORE = 1 << 2;
        /// `v.zyx[i]`, with a computed index.
        const DYNAMIC_SWIZZLE_INDEX = 1 << 3;
        /// `.length()` of an operand with side effects.
        const LENGTH_WITH_EFFECTS = 1 << 4;
    }
}

impl Shape {
    /// Whether `node` has any of these shapes.
    pub fn matches(self, shader: &Shader, node: NodeId) -> bool {
        let op = shader.op(node);
        let operands = shader.children(node);
        let is_dynamic = || op == Op::Index && shader.constant(operands[1]).is_none();
        self.iter().any(|shape| match shape {
            Self::ARRAY_RESULT => {
                shader.ty(node).is_array()
                    && !op.is_selection()
                    && !matches!(op, Op::Symbol(_) | Op::Constant(_))
            }
            Self::GUARDED_EFFECT => {
                matches!(op, Op::Ternary | Op::Binary(BinaryOp::And | BinaryOp::Or))
                    && operands[1..].iter().any(|&operand| has_side_effects(shader, operand))
            }
            Self::DYNAMIC_COMPONENT_STORE => {
                is_dynamic() && shader.ty(operands[0]).is_numeric() && is_written(shader, node)
            }
            Self::DYNAMIC_SWIZZLE_INDEX => {
                is_dynamic() && matches!(shader.op(operands[0]), Op::Swizzle(_))
            }
            _ => op == Op::Length && has_side_effects(shader, operands[0]),
        })
    }

    /// The nodes that have any of these shapes, in the order of [`Shader::find`].
    pub fn find(self, shader: &Shader) -> Vec<NodeId> {
        use Kind::*;
        let mut keys: Vec<Key> = Vec::new();
        if self.contains(Self::ARRAY_RESULT) {
            for kind in [Call, CallSubroutine, Construct, Assign, Comma, Sequence, Ternary] {
                keys.push(kind.into());
            }
        }
        if self.contains(Self::GUARDED_EFFECT) {
            keys.extend_from_slice(&[Ternary.into(), BinaryOp::And.into(), BinaryOp::Or.into()]);
        }
        if self.intersects(Self::DYNAMIC_COMPONENT_STORE | Self::DYNAMIC_SWIZZLE_INDEX) {
            keys.push(Index.into());
        }
        if self.contains(Self::LENGTH_WITH_EFFECTS) {
            keys.push(Length.into());
        }
        let mut nodes = shader.find_any(&keys);
        nodes.retain(|&node| self.matches(shader, node));
        nodes
    }
}
