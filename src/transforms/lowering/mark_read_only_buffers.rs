//! Marks each storage block and image with what the program does to it, which WebGPU needs to know.
//!
//! If nothing writes it, `buffer B { vec4 p[]; };` becomes `readonly buffer B { vec4 p[]; };`. An
//! image that nothing reads becomes `writeonly`.
//!
//! A binding has one access mode for all stages, so the marks are those of the whole program.

use super::resources::Resources;
use super::{Bindings, Descriptors};
use crate::tree::{
    ImageKind, Op, Qualifiers, Requirement, Shader, Storage, VariableId, whole_selection,
};
use crate::tree_util::{is_written, uses_where};

/// The qualifiers that no use has ruled out.
const UNUSED: Qualifiers = Qualifiers::READONLY.union(Qualifiers::WRITEONLY);

/// Marks the blocks and images of a program, alike in each stage.
pub fn mark_read_only_buffers(shaders: &mut [Shader]) {
    let has_memory = |shader: &Shader| shader.globals().any(|(id, _)| is_memory(shader, id));
    if !shaders.iter().any(has_memory) {
        return;
    }
    let possible: Vec<Vec<Qualifiers>> = shaders.iter().map(possible_marks).collect();
    for resource in Resources::collect(shaders, &Bindings::default(), Descriptors::Combined).list {
        let mut declarations = resource.declarations;
        declarations.retain(|it| is_memory(it.shader(shaders), it.id));
        let mut marks = UNUSED;
        for declaration in &declarations {
            marks &= possible[declaration.stage][declaration.id.index()];
        }
        for declaration in declarations {
            let variable = declaration.get_mut(shaders);
            if marks == UNUSED && variable.qualifiers.intersects(UNUSED) {
                // Nothing tells more than the declaration does.
                if variable.storage == Storage::Buffer {
                    variable.qualifiers = (variable.qualifiers - UNUSED) | Qualifiers::READONLY;
                }
            } else if marks.contains(Qualifiers::READONLY) {
                variable.qualifiers |= Qualifiers::READONLY;
            } else if variable.storage == Storage::Buffer {
                // Another block at its binding may be the one that is written.
                variable.qualifiers -= Qualifiers::READONLY;
            } else {
                variable.qualifiers |= marks;
            }
        }
    }
}

fn is_memory(shader: &Shader, id: VariableId) -> bool {
    let image = shader.types.innermost(shader[id].ty).image();
    shader[id].storage == Storage::Buffer || image.is_some_and(|it| it.kind == ImageKind::Storage)
}

/// For each variable, those of `readonly` and `writeonly` that are true of it.
fn possible_marks(shader: &Shader) -> Vec<Qualifiers> {
    let mut marks = vec![UNUSED; shader.variable_ids().len()];
    // Each image that is an argument, with its parameter.
    let mut passed = Vec::new();
    let lies_in_memory: Vec<bool> = shader.variable_ids().map(|id| is_memory(shader, id)).collect();
    for (node, id) in uses_where(shader, |id| lies_in_memory[id.index()]) {
        let whole = whole_selection(shader, node);
        let user = shader.parent(whole).map(|user| shader.op(user));
        marks[id.index()] &= match user {
            _ if shader[id].storage == Storage::Buffer => match is_written(shader, node) {
                true => Qualifiers::empty(),
                false => Qualifiers::READONLY,
            },
            Some(Op::Call(callee)) => {
                passed.push((id, shader[callee].parameters[shader.position(whole)]));
                UNUSED
            }
            Some(Op::Builtin(overload)) => match overload.parameters()[0].requirement {
                Requirement::ImageRead => Qualifiers::READONLY,
                Requirement::ImageWrite => Qualifiers::WRITEONLY,
                Requirement::ImageAtomic => Qualifiers::empty(),
                _ => UNUSED,
            },
            _ => Qualifiers::empty(),
        };
    }
    passed.sort_unstable_by_key(|&(_, parameter)| parameter);
    let mut pending: Vec<VariableId> = passed.iter().map(|&(_, parameter)| parameter).collect();
    pending.dedup();
    while let Some(parameter) = pending.pop() {
        let first = passed.partition_point(|&(_, other)| other < parameter);
        for &(argument, _) in passed[first..].iter().take_while(|(_, other)| *other == parameter) {
            let both = marks[argument.index()] & marks[parameter.index()];
            if std::mem::replace(&mut marks[argument.index()], both) != both {
                pending.push(argument);
            }
        }
    }
    marks
}
