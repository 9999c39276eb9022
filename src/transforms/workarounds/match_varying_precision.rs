//! The Vulkan drivers of PowerVR and Samsung pass garbage if a varying has 16 bits in one stage and
//! 32 in the next.
//!
//! With `out highp vec2 v;` in the vertex shader, `in mediump vec2 v;` becomes `in highp vec2 v;`

use hashbrown::HashSet;

use crate::diagnostic::Result;
use crate::interface::connected_varyings;
use crate::tree::{Kind, Precision, Shader, VariableId, typing};

/// Gives both ends of each varying, and of each of its members, the higher of their precisions.
pub fn match_varying_precision(shaders: &mut [Shader]) -> Result<()> {
    let links = Vec::from_iter(
        (1..shaders.len()).map(|consumer| connected_varyings(shaders, consumer - 1)),
    );
    // One struct may be both an input and an output, so a change can spread to further stages in
    // either direction.
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (producer, varyings) in links.iter().enumerate() {
            let pair = shaders[producer..].first_chunk_mut().expect("a link has two stages");
            has_changed |= match_stages(pair, varyings);
        }
    }
    shaders.iter_mut().try_for_each(|shader| {
        let mut names = shader.find_any(&[Kind::Symbol.into(), Kind::Field.into()]);
        names.retain(|&it| {
            typing::precision(shader, shader.op(it), shader.ty(it), shader.children(it))
                != shader.precision(it)
        });
        shader.retype(names)
    })
}

/// Says whether anything has changed.
fn match_stages([producer, consumer]: &mut [Shader; 2], varyings: &[[VariableId; 2]]) -> bool {
    let mut has_changed = false;
    let mut types = Vec::new();
    let mut seen = HashSet::new();
    for &[output, input] in varyings {
        has_changed |= raise([&mut producer[output].precision, &mut consumer[input].precision]);
        types.push((producer[output].ty, consumer[input].ty));
    }
    while let Some((written, read)) = types.pop() {
        let structs = producer
            .types
            .innermost(written)
            .struct_id()
            .zip(consumer.types.innermost(read).struct_id());
        let Some((written, read)) = structs.filter(|&structs| seen.insert(structs)) else {
            continue;
        };
        producer.types.edit_struct(written, |written| {
            consumer.types.edit_struct(read, |read| {
                for (written, read) in written.fields.iter_mut().zip(&mut read.fields) {
                    has_changed |= raise([&mut written.precision, &mut read.precision]);
                    types.push((written.ty, read.ty));
                }
            });
        });
    }
    has_changed
}

/// No precision, as in desktop GLSL, is as good as `highp`.
fn raise(ends: [&mut Precision; 2]) -> bool {
    let highest = ends[0].or(Precision::High).max(ends[1].or(Precision::High));
    let lower = ends.into_iter().find(|end| end.or(Precision::High) < highest);
    lower.map(|end| *end = highest).is_some()
}
