//! How a lookup finds its level of detail.

use crate::tree::{NodeId, Shader, TextureLookup, Value};

#[derive(Clone, Copy)]
pub(in crate::back) enum Level {
    Implicit,
    Bias(NodeId),
    Explicit(NodeId),
    Gradients([NodeId; 2]),
    Zero,
}

impl Level {
    /// That of `lookup`, in a stage that `has_derivatives` or not.
    pub fn of(shader: &Shader, lookup: &TextureLookup<NodeId>, has_derivatives: bool) -> Self {
        let is_zero = |node: NodeId| {
            let values = shader.constant(node);
            values.is_some_and(|values| values.iter().all(|&it| it == Value::Float(0.0)))
        };
        match (lookup.lod, lookup.gradients, lookup.bias.filter(|&bias| !is_zero(bias))) {
            (Some(lod), ..) if is_zero(lod) => Self::Zero,
            (Some(lod), ..) => Self::Explicit(lod),
            (_, Some(both), _) if lookup.image.shadow && both.into_iter().all(is_zero) => {
                Self::Zero
            }
            (_, Some(both), _) => Self::Gradients(both),
            (.., Some(bias)) if has_derivatives => Self::Bias(bias),
            (.., Some(bias)) => Self::Explicit(bias),
            _ if has_derivatives => Self::Implicit,
            _ => Self::Zero,
        }
    }
}
