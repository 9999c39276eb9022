//! The names that each target reserves.

pub(super) mod hlsl;

pub(super) mod msl;
pub(super) mod wgsl;
mod word_set;

/// Whether `name` is one of `scalars`, or a vector or a matrix of one, as `float3` and `int2x4`
/// are.
fn is_numeric_type(name: &str, scalars: &[&str]) -> bool {
    let scalar = match name.as_bytes() {
        [rest @ .., b'1'..=b'4', b'x', b'1'..=b'4'] | [rest @ .., b'1'..=b'4'] => rest,
        whole => whole,
    };
    scalars.iter().any(|it| it.as_bytes() == scalar)
}

/// Whether `name` starts with one of `prefixes`. Their first bytes rule out most.
fn starts_with_any(name: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|it| it.bytes().next() == name.bytes().next() && name.starts_with(it))
}
