//! The outputs of one stage against the inputs of the next (OpenGL 4.6 and OpenGL ES 3.2, 7.4.1).

use hashbrown::HashMap;

use super::compare::{Comparer, Difference, Strictness, block_members};
use super::{Declared, Linker, Site};
use crate::diagnostic::{Diagnostic, Severity, did_you_mean};
use crate::dialect::{Api, Stage, Version};
use crate::interface::layout::{Layouts, Placed, location_limit, per_vertex_type};
use crate::tree::{
    BuiltinVariable, LayoutKey, NodeId, Qualifiers, Shader, StaticUse, Storage, VariableId,
};

/// Each input of the stage after `producer` that is fed by an output of `producer`, after that
/// output.
pub fn connected_varyings(shaders: &[Shader], producer: usize) -> Vec<[VariableId; 2]> {
    let linker = Linker { shaders, findings: Vec::new() };
    let output_for = output_finder(&linker, producer);
    linker
        .declared(producer + 1, Storage::In)
        .filter_map(|input| Some([output_for(input)?.id, input.id]))
        .collect()
}

/// What finds the output of `producer` that feeds an input.
fn output_finder<'a>(
    linker: &Linker<'a>,
    producer: usize,
) -> impl Fn(Declared<'a>) -> Option<Declared<'a>> + use<'a> {
    let outputs = || linker.declared(producer, Storage::Out);
    let by_name: HashMap<_, _> = outputs().map(|output| (output.key(), output)).collect();
    let by_place: HashMap<_, _> =
        outputs().filter_map(|output| Some((place(output)?, output))).collect();
    move |input| {
        let named = by_name.get(&input.key()).copied();
        let placed = place(input).and_then(|place| by_place.get(&place)).copied();
        // OpenGL ES matches blocks by name alone. Desktop drivers let their locations decide.
        if input.is_block() && input.shader.dialect.version.is_es() {
            named.or(placed)
        } else {
            placed.or(named)
        }
    }
}

pub(super) fn check(linker: &mut Linker<'_>, producer: usize, consumer: usize) {
    let output_for = output_finder(linker, producer);
    let is_vulkan = linker.shaders[consumer].dialect.api == Api::Vulkan;
    let mut comparer = Comparer::default();
    let mut placed_inputs = Vec::new();
    for input in linker.declared(consumer, Storage::In) {
        if is_vulkan
            && (place(input).is_some()
                || block_members([input; 2]).any(|(it, _)| it.layout.has(LayoutKey::Location)))
        {
            placed_inputs.push(input);
        } else if let Some(output) = output_for(input) {
            check_pair(linker, &mut comparer, [input, output]);
        } else if input.is_used() {
            report_missing(linker, producer, input);
        }
    }
    if !placed_inputs.is_empty() {
        check_components(linker, producer, &placed_inputs);
    }
    check_builtins(linker, producer, consumer);
}

fn place(declared: Declared<'_>) -> Option<(u32, u32)> {
    let layout = &declared.variable.layout;
    Some((layout.get(LayoutKey::Location)?, layout.get(LayoutKey::Component).unwrap_or(0)))
}

fn report_missing(linker: &mut Linker<'_>, producer: usize, input: Declared<'_>) {
    let stage = linker.shaders[producer].stage();
    let outputs = linker.declared(producer, Storage::Out);
    linker.findings[input.at].error(|| {
        let reader = input.shader.stage();
        let name = input.name();
        let message = format!(
            "the {reader} shader reads `{name}`, which is not an output of the {stage} shader"
        );
        let error = Diagnostic::error(input.variable.span, message);
        did_you_mean(name, outputs.map(Declared::name))
            .into_iter()
            .fold(error, Diagnostic::with_note)
    });
}

/// `pair` is an input and its output.
fn check_pair(linker: &mut Linker<'_>, comparer: &mut Comparer, pair: [Declared<'_>; 2]) {
    let version = pair[0].shader.dialect.version;
    let types = pair.map(|it| per_vertex_type(it.shader, it.variable));
    let [here, there] = pair.map(|it| it.variable.qualifiers);
    let in_qualifiers = |mask: Qualifiers, what: &str| {
        differing(mask, [here, there], what).or_else(|| {
            block_members(pair).find_map(|(a, b)| {
                let difference =
                    differing(mask, [here | a.qualifiers, there | b.qualifiers], what)?;
                Some(difference.inside(&pair[0].shader[a.name]))
            })
        })
    };
    let strictness = Strictness { precisions: false, struct_names: version.is_es() };
    let fatal = in_qualifiers(Qualifiers::PATCH, "`patch`")
        .or_else(|| comparer.compare(pair, types, strictness))
        .or_else(|| Difference::of_numbers(PLACE, pair.map(|it| &it.variable.layout)))
        .or_else(|| {
            block_members(pair)
                .find_map(|(a, b)| Difference::of_numbers(PLACE, [&a.layout, &b.layout]))
        });
    if let Some(difference) = fatal {
        return linker.differ(Severity::Error, "varying", pair, difference);
    }
    let is_before = |gl: u16| version.is_es() || version.number < gl;
    let forgivable = (is_before(440).then(|| {
        in_qualifiers(Qualifiers::FLAT | Qualifiers::NOPERSPECTIVE, "interpolation qualifier")
    }))
    .flatten()
    .or_else(|| differing_invariance(pair))
    .or_else(|| {
        let places = pair.map(|it| {
            place(it).map_or(String::new(), |(location, _)| format!("location = {location}"))
        });
        let is_one_sided = places[0].is_empty() != places[1].is_empty() && !pair[0].is_block();
        is_one_sided.then(|| Difference::of_qualifiers([&places[0], &places[1]], "location"))
    });
    if let Some(difference) = forgivable {
        linker.differ(linker.strictness(), "varying", pair, difference);
    }
}

const PLACE: &[LayoutKey] = &[LayoutKey::Location, LayoutKey::Component];

#[inline]
fn differing(mask: Qualifiers, qualifiers: [Qualifiers; 2], what: &str) -> Option<Difference> {
    let masked = qualifiers.map(|it| it & mask);
    (masked[0] != masked[1]).then(|| {
        Difference::of_qualifiers(masked.map(|it| it.keywords().next().unwrap_or("")), what)
    })
}

/// ESSL 1.00, 4.6.4, and GLSL before 4.20. Later, only the output needs to be invariant.
fn differing_invariance(pair: [Declared<'_>; 2]) -> Option<Difference> {
    let version = pair[0].shader.dialect.version;
    // The pragma is about outputs alone.
    let is_all = |it: &Declared<'_>| {
        it.shader.properties.invariant_all && it.variable.storage == Storage::Out
    };
    if version.at_least(300, 420) || (!version.is_es() && pair.iter().any(is_all)) {
        return None;
    }
    let qualifiers =
        pair.map(|it| if is_all(&it) { Qualifiers::INVARIANT } else { it.variable.qualifiers });
    differing(Qualifiers::INVARIANT, qualifiers, "`invariant`")
}

/// Vulkan matches each component by its location alone, and lets an output be wider than the input.
fn check_components(linker: &mut Linker<'_>, producer: usize, inputs: &[Declared<'_>]) {
    let components = |layouts: &mut Layouts<'_>, it: Declared<'_>| {
        let (_, available) = location_limit(it.shader, it.variable);
        let mut placed = layouts.place(it.shader, it.variable);
        placed.retain(|placed| layouts.end(placed) <= available);
        Vec::from_iter(placed.into_iter().map(|placed| (placed, layouts.slots(&placed))))
    };
    let writer = &linker.shaders[producer];
    let mut layouts = Layouts::new(&writer.types);
    let mut written = HashMap::new();
    for (placed, slots) in
        linker.declared(producer, Storage::Out).flat_map(|it| components(&mut layouts, it))
    {
        written.extend(slots.into_iter().map(|(slot, scalar)| (slot, (placed, scalar))));
    }
    let reader = inputs[0].shader;
    let mut layouts = Layouts::new(&reader.types);
    for &input in inputs.iter().filter(|input| input.is_used()) {
        for (placed, slots) in components(&mut layouts, input) {
            let fits = |&&(slot, scalar): &&(_, _)| {
                let is_patch = |it: &Placed| it.qualifiers.contains(Qualifiers::PATCH);
                written.get(&slot).is_some_and(|(output, of)| {
                    *of == scalar && is_patch(output) == is_patch(&placed)
                })
            };
            let Some(&(slot, _)) = slots.iter().find(|it| !fits(it)) else { continue };
            let output = written.get(&slot).or(written.get(&slots[0].0)).map(|(output, _)| output);
            let there =
                Site { at: producer, span: output.map(|output| output.span).unwrap_or_default() };
            linker.conflict(Severity::Error, Site { at: input.at, span: placed.span }, there, || {
                let found = output.map_or("nothing".into(), |output| format!("`{}`", writer.type_name(output.ty)));
                let name = &reader[placed.name];
                let ty = reader.type_name(placed.ty);
                let location = slot.location;
                format!(
                    "`{name}` reads `{ty}` at location {location}, where the {} shader writes {found}",
                    writer.stage()
                )
            });
        }
    }
}

fn check_builtins(linker: &mut Linker<'_>, producer: usize, consumer: usize) {
    use BuiltinVariable::{ClipDistance, CullDistance, FragCoord, PointCoord, PointSize, Position};
    let shaders = linker.shaders;
    if shaders[consumer].stage() != Stage::Fragment || !shaders[consumer].dialect.version.is_es() {
        return;
    }
    let find = |at: usize, builtin| {
        let shader: &Shader = &shaders[at];
        shader.find_builtin(builtin).map(|id| Declared {
            at,
            shader,
            id,
            declaration: NodeId::NONE,
            variable: &shader[id],
        })
    };
    // ESSL 1.00, 4.6.4.
    let is_invariant = |it: &Declared<'_>| it.variable.qualifiers.contains(Qualifiers::INVARIANT);
    if shaders[consumer].dialect.version == Version::es(100)
        && !shaders[producer].properties.invariant_all
    {
        for (input, output, source) in
            [(FragCoord, Position, "gl_Position"), (PointCoord, PointSize, "gl_PointSize")]
        {
            let Some(input) = find(consumer, input).filter(is_invariant) else { continue };
            if find(producer, output).filter(is_invariant).is_none() {
                let message = format!(
                    "`{}` is `invariant`, but the vertex shader's `{source}` is not",
                    input.name()
                );
                linker.findings[consumer]
                    .forgivable(|| Diagnostic::error(input.variable.span, message));
            }
        }
    }
    // GL_EXT_clip_cull_distance.
    for builtin in [ClipDistance, CullDistance] {
        let sized = |at| {
            find(at, builtin).filter(|it| it.variable.static_use.contains(StaticUse::REDECLARED))
        };
        let Some(pair) = sized(consumer).zip(sized(producer)).map(<[_; 2]>::from) else { continue };
        let strictness = Strictness { precisions: false, struct_names: false };
        if let Some(difference) =
            Comparer::default().compare(pair, pair.map(|it| it.variable.ty), strictness)
        {
            linker.differ(Severity::Error, "varying", pair, difference);
        }
    }
}
