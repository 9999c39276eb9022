//! The outputs of one stage against the inputs of the next (OpenGL 4.6 and OpenGL ES 3.2, 7.4.1).

use hashbrown::HashMap;

use super::compare::{Comparer, Difference, Strictness};
use super::{Declared, LinkName, Linker, Pair, components};
use crate::diagnostic::{Diagnostic, Severity, did_you_mean};
use crate::dialect::Api;
use crate::interface::layout::{ComponentSlot, per_vertex_type};
use crate::tree::{LayoutKey, Qualifiers, Shader, Storage, VariableId};

/// The varyings that connect `shaders[producer]` to the next stage, each as `[output, input]`.
pub fn connected_varyings(shaders: &[Shader], producer: usize) -> Vec<[VariableId; 2]> {
    let outputs = Outputs::new(shaders, producer);
    let mut connected = Vec::new();
    for input in Declared::all(shaders, producer + 1, Storage::In) {
        if let Some(output) = outputs.feeding(input) {
            connected.push([output.id, input.id]);
        }
    }
    connected
}

/// The outputs of one stage.
struct Outputs<'a> {
    by_name: HashMap<LinkName<'a>, Declared<'a>>,
    by_location: HashMap<ComponentSlot, Declared<'a>>,
}

impl<'a> Outputs<'a> {
    fn new(shaders: &'a [Shader], producer: usize) -> Self {
        let mut outputs = Self { by_name: HashMap::new(), by_location: HashMap::new() };
        for output in Declared::all(shaders, producer, Storage::Out) {
            outputs.by_name.insert(output.link_name(), output);
            if let Some(slot) = first_slot(output) {
                outputs.by_location.insert(slot, output);
            }
        }
        outputs
    }

    /// The output that feeds `input`.
    fn feeding(&self, input: Declared<'a>) -> Option<Declared<'a>> {
        let named = self.by_name.get(&input.link_name());
        let located = first_slot(input).and_then(|slot| self.by_location.get(&slot));
        // OpenGL ES matches blocks by name alone. Desktop drivers let their locations decide.
        let prefers_name = input.is_block() && input.shader.dialect.version.is_es();
        let output = if prefers_name { named.or(located) } else { located.or(named) };
        output.copied()
    }
}

/// Where `varying` starts, if it states a location.
fn first_slot(varying: Declared<'_>) -> Option<ComponentSlot> {
    let layout = &varying.variable.layout;
    let location = layout.get(LayoutKey::Location)?;
    let component = layout.get(LayoutKey::Component).unwrap_or(0);
    Some(ComponentSlot { location, component })
}

fn has_any_location(varying: Declared<'_>) -> bool {
    varying.variable.layout.has(LayoutKey::Location)
        || varying.members().iter().any(|member| member.layout.has(LayoutKey::Location))
}

pub(super) fn check(linker: &mut Linker<'_>, producer: usize, consumer: usize) {
    let shaders = linker.shaders;
    let outputs = Outputs::new(shaders, producer);
    let is_vulkan = shaders[consumer].dialect.api == Api::Vulkan;
    let mut comparer = Comparer::default();
    let mut matched_by_component = Vec::new();
    for input in Declared::all(shaders, consumer, Storage::In) {
        if is_vulkan && has_any_location(input) {
            matched_by_component.push(input);
        } else if let Some(output) = outputs.feeding(input) {
            check_pair(linker, &mut comparer, &Pair { here: input, there: output });
        } else if input.is_used() {
            report_missing(linker, producer, input);
        }
    }
    if !matched_by_component.is_empty() {
        components::check(linker, producer, &matched_by_component);
    }
}

fn report_missing(linker: &mut Linker<'_>, producer: usize, input: Declared<'_>) {
    let shaders = linker.shaders;
    linker.findings[input.position].error(&|| {
        let writer = shaders[producer].stage();
        let reader = input.shader.stage();
        let name = input.name();
        let message = format!(
            "the {reader} shader reads `{name}`, which is not an output of the {writer} shader"
        );
        let error = Diagnostic::error(input.variable.span, message);
        let outputs = Declared::all(shaders, producer, Storage::Out);
        match did_you_mean(name, outputs.map(Declared::name)) {
            Some(suggestion) => error.with_note(suggestion),
            None => error,
        }
    });
}

/// `pair` is an input and its output.
fn check_pair(linker: &mut Linker<'_>, comparer: &mut Comparer, pair: &Pair<'_>) {
    if let Some(difference) = fatal_difference(comparer, pair) {
        linker.report_difference(Severity::Error, "varying", pair, &difference);
    } else if let Some(difference) = forgivable_difference(pair) {
        linker.report_difference(linker.forgivable_severity(), "varying", pair, &difference);
    }
}

fn fatal_difference(comparer: &mut Comparer, pair: &Pair<'_>) -> Option<Difference> {
    let Pair { here, there } = *pair;
    let input_type = per_vertex_type(here.shader, here.variable);
    let output_type = per_vertex_type(there.shader, there.variable);
    let is_es = here.shader.dialect.version.is_es();
    let strictness = Strictness { precisions: false, struct_names: is_es };
    differing_qualifiers(pair, Qualifiers::PATCH, "`patch`")
        .or_else(|| differing_qualifiers(pair, Qualifiers::PER_PRIMITIVE, "`perprimitiveEXT`"))
        .or_else(|| comparer.compare_as(pair, input_type, output_type, strictness))
        .or_else(|| differing_locations(pair))
}

fn forgivable_difference(pair: &Pair<'_>) -> Option<Difference> {
    differing_interpolation(pair)
        .or_else(|| differing_invariance(pair))
        .or_else(|| location_on_one_side(pair))
}

fn differing_locations(pair: &Pair<'_>) -> Option<Difference> {
    const KEYS: &[LayoutKey] = &[LayoutKey::Location, LayoutKey::Component];
    Difference::of_numbers(KEYS, &pair.here.variable.layout, &pair.there.variable.layout).or_else(
        || pair.members().find_map(|(a, b)| Difference::of_numbers(KEYS, &a.layout, &b.layout)),
    )
}

fn location_on_one_side(pair: &Pair<'_>) -> Option<Difference> {
    let here = pair.here.variable.layout.get(LayoutKey::Location);
    let there = pair.there.variable.layout.get(LayoutKey::Location);
    if here.is_some() == there.is_some() || pair.here.is_block() {
        return None;
    }
    let words = |location: Option<u32>| match location {
        Some(location) => format!("location = {location}"),
        None => String::new(),
    };
    Some(Difference::of_words(&words(here), &words(there), "location"))
}

/// From GLSL 4.40 on, only the input's interpolation counts.
fn differing_interpolation(pair: &Pair<'_>) -> Option<Difference> {
    let version = pair.here.shader.dialect.version;
    if !version.is_es() && version.number >= 440 {
        return None;
    }
    let compared = Qualifiers::FLAT | Qualifiers::NOPERSPECTIVE;
    differing_qualifiers(pair, compared, "interpolation qualifier")
}

/// ESSL 1.00, 4.6.4, and GLSL before 4.20. Later, only the output needs to be invariant.
fn differing_invariance(pair: &Pair<'_>) -> Option<Difference> {
    let version = pair.here.shader.dialect.version;
    // The pragma applies to outputs alone.
    let has_pragma = pair.there.shader.properties.invariant_all;
    if version.at_least(300, 420) || has_pragma && !version.is_es() {
        return None;
    }
    let input = pair.here.variable.qualifiers;
    let output = if has_pragma { Qualifiers::INVARIANT } else { pair.there.variable.qualifiers };
    differing_keyword(input & Qualifiers::INVARIANT, output & Qualifiers::INVARIANT, "`invariant`")
}

/// Compares the qualifiers in `mask`, on the variables and on each member of a block.
fn differing_qualifiers(pair: &Pair<'_>, mask: Qualifiers, what: &str) -> Option<Difference> {
    let here = pair.here.variable.qualifiers;
    let there = pair.there.variable.qualifiers;
    if let Some(difference) = differing_keyword(here & mask, there & mask, what) {
        return Some(difference);
    }
    for (member, other) in pair.members() {
        let here = here | member.qualifiers;
        let there = there | other.qualifiers;
        if let Some(difference) = differing_keyword(here & mask, there & mask, what) {
            return Some(difference.inside(&pair.here.shader[member.name]));
        }
    }
    None
}

fn differing_keyword(here: Qualifiers, there: Qualifiers, what: &str) -> Option<Difference> {
    if here == there {
        return None;
    }
    let keyword = |qualifiers: Qualifiers| qualifiers.keywords().next().unwrap_or("");
    Some(Difference::of_words(keyword(here), keyword(there), what))
}
