//! Vulkan's rule for varyings: each component is matched by its location alone, so an output may be
//! wider than its input.

use hashbrown::HashMap;

use super::{Declared, Linker, Site};
use crate::diagnostic::Severity;
use crate::interface::layout::{ComponentSlot, Layouts, LocatedPart, Occupant, location_limit};
use crate::tree::{Qualifiers, Shader, Storage};

/// Checks that the shader at `producer` writes each component of `inputs`, which is not empty.
pub(super) fn check(linker: &mut Linker<'_>, producer: usize, inputs: &[Declared<'_>]) {
    let written = written_components(linker, producer);
    let mut layouts = Layouts::new(&inputs[0].shader.types);
    for &input in inputs {
        if !input.is_used() {
            continue;
        }
        for part in parts_in_range(&mut layouts, input) {
            let slots = layouts.slots(&part);
            let is_fed = |slot: &ComponentSlot, scalar| {
                written.get(slot).is_some_and(|output| {
                    output.scalar == scalar && rate(&output.part) == rate(&part)
                })
            };
            let Some((slot, _)) = slots.iter().find(|(slot, scalar)| !is_fed(slot, *scalar)) else {
                continue;
            };
            let (first_slot, _) = &slots[0];
            let output = written.get(slot).or(written.get(first_slot)).map(|output| &output.part);
            report(linker, input, &part, slot.location, producer, output);
        }
    }
}

fn written_components(linker: &Linker<'_>, producer: usize) -> HashMap<ComponentSlot, Occupant> {
    let mut layouts = Layouts::new(&linker.shaders[producer].types);
    let mut written = HashMap::new();
    for output in Declared::all(linker.shaders, producer, Storage::Out) {
        for part in parts_in_range(&mut layouts, output) {
            for (slot, scalar) in layouts.slots(&part) {
                written.insert(slot, Occupant { part, scalar });
            }
        }
    }
    written
}

/// The located parts of `varying`. Those past the device's limit have been reported already, and
/// may be too large to list the components of.
fn parts_in_range(layouts: &mut Layouts<'_>, varying: Declared<'_>) -> Vec<LocatedPart> {
    let (_, available) = location_limit(varying.shader, varying.variable);
    let parts = layouts.located_parts(varying.shader, varying.variable);
    parts.filter(|part| layouts.end(part) <= available).collect()
}

/// The qualifier of a part that is not given for each vertex.
fn rate(part: &LocatedPart) -> Qualifiers {
    part.qualifiers & (Qualifiers::PATCH | Qualifiers::PER_PRIMITIVE)
}

fn describe(shader: &Shader, part: &LocatedPart) -> String {
    let ty = shader.type_name(part.ty);
    match rate(part).keywords().next() {
        Some(keyword) => format!("`{keyword} {ty}`"),
        None => format!("`{ty}`"),
    }
}

/// Reports that `part` of `input` does not match the `output` at `location`.
fn report(
    linker: &mut Linker<'_>,
    input: Declared<'_>,
    part: &LocatedPart,
    location: u32,
    producer: usize,
    output: Option<&LocatedPart>,
) {
    let writer = &linker.shaders[producer];
    let here = Site { position: input.position, span: part.span };
    let output_span = output.map(|output| output.span).unwrap_or_default();
    let there = Site { position: producer, span: output_span };
    linker.conflict(Severity::Error, here, there, &|| {
        let name = &input.shader[part.name];
        let ty = describe(input.shader, part);
        let stage = writer.stage();
        let found = match output {
            Some(output) => describe(writer, output),
            None => "nothing".to_owned(),
        };
        format!(
            "`{name}` reads {ty} at location {location}, where the {stage} shader writes {found}"
        )
    });
}
