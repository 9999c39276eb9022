//! On Apple's systems, Android and Windows, a computed index into a swizzle can reach the wrong component.
//!
//! `v.zyx[i]` becomes `v[ivec3(2, 1, 0)[i]]`. That is still an l-value, and `i` is still evaluated once.

use crate::diagnostic::Result;
use crate::tree::{Kind, Op, Scalar, Shader, Type, Value};
use crate::tree_util::find_computed;

/// Takes the swizzles from under each computed index.
///
/// # Errors
/// If the tree is ill formed.
pub fn unswizzle_dynamic_index(shader: &mut Shader) -> Result<()> {
    for node in find_computed(shader, Kind::Index, |node| shader.constant(shader.children(node)[1]).is_none()) {
        while let [base, index] = shader.operands(node)
            && let Op::Swizzle(swizzle) = shader.op(base)
        {
            let components: Vec<Value> = swizzle.iter().map(|it| Value::Int(it.into())).collect();
            let table = shader.literal(Type::vector(Scalar::Int, swizzle.size()), &components);
            shader.wrap(index, |shader, index| shader.build(Op::Index, [table, index]))?;
            let [vector] = shader.take_operands(base);
            shader.replace(base, vector);
        }
    }
    Ok(())
}
