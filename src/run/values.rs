//! GLSL's values as Rust's, and as text.

use crate::analysis::run::Content;
use crate::tree::{Shader, Type, Value};

/// A Rust type for the result of [`Runner::call`](super::Runner::call).
///
/// A scalar is a number or a `bool`. A vector is an array, and a matrix an array of its columns. A
/// struct is a tuple.
pub trait FromGlsl: Sized {
    /// Takes its components from the front of `components`, unless they are of another kind.
    fn take(components: &mut &[Value]) -> Option<Self>;
}

macro_rules! scalars {
    ($($ty:ty: $pattern:pat => $value:expr;)*) => {$(
        impl FromGlsl for $ty {
            fn take(components: &mut &[Value]) -> Option<Self> {
                if let $pattern = *components.split_off_first()? { $value } else { None }
            }
        }
    )*};
}

scalars! {
    bool: Value::Bool(holds) => Some(holds);
    f32: Value::Float(number) => Some(number as f32);
    f64: Value::Float(number) => Some(number);
    i32: Value::Int(number) => number.try_into().ok();
    i64: Value::Int(number) => Some(number);
    u32: Value::Uint(number) => number.try_into().ok();
    u64: Value::Uint(number) => Some(number);
}

impl<T: FromGlsl, const N: usize> FromGlsl for [T; N] {
    fn take(components: &mut &[Value]) -> Option<Self> {
        let elements: Option<Vec<T>> = (0..N).map(|_| T::take(components)).collect();
        elements?.try_into().ok()
    }
}

macro_rules! tuples {
    ($(($($member:ident),*))*) => {$(
        impl<$($member: FromGlsl),*> FromGlsl for ($($member,)*) {
            fn take(components: &mut &[Value]) -> Option<Self> {
                Some(($($member::take(components)?,)*))
            }
        }
    )*};
}

tuples!((A, B)(A, B, C)(A, B, C, D));

/// A value of `ty` as its constructor would spell it, such as `vec2(1.0, undefined)`.
pub(super) fn spelled(shader: &Shader, ty: Type, mut components: &[Content]) -> String {
    let mut text = String::new();
    spell(shader, ty, &mut components, &mut text);
    text
}

fn spell(shader: &Shader, ty: Type, components: &mut &[Content], text: &mut String) {
    if !(ty.is_vector() || ty.is_matrix() || ty.is_array() || ty.is_struct()) {
        *text += &components.split_off_first().unwrap_or(&Content::Undefined).to_string();
        return;
    }
    *text += &shader.type_name(ty);
    text.push('(');
    for position in 0..shader.types.part_count(ty) {
        if position > 0 {
            *text += ", ";
        }
        spell(shader, shader.types.part_type(ty, position), components, text);
    }
    text.push(')');
}
