//! Uniforms and blocks that several stages declare (GLSL 4.60 and ESSL 3.20, 4.3.5 and 4.3.9).

use hashbrown::HashMap;

use super::compare::{Comparer, Difference, Strictness};
use super::{Declared, Linker, Pair, Site};
use crate::diagnostic::{Severity, Span};
use crate::dialect::Api;
use crate::interface::declaration::is_subroutine;
use crate::interface::layout::{Claim, Layouts, Rules, counter_claim, location_claim, overlaps};
use crate::tree::{
    Field, Holds, ImageKind, LayoutGroup, LayoutKey, Name, Namespace, Qualifiers, Storage, Value,
};

pub(super) fn check(linker: &mut Linker<'_>) {
    let shaders = linker.shaders;
    let mut uniforms = Vec::new();
    for position in 0..shaders.len() {
        for storage in [Storage::Uniform, Storage::Buffer] {
            for uniform in Declared::all(shaders, position, storage) {
                if !is_subroutine(&uniform.shader.types, uniform.variable) {
                    uniforms.push(uniform);
                }
            }
        }
    }
    if shaders[0].dialect.api == Api::Vulkan {
        return check_descriptors(linker, &uniforms);
    }
    merge_by_name(linker, &mut uniforms);
    if uniforms.iter().any(|uniform| !uniform.variable.layout.is_empty() || uniform.is_block()) {
        check_global_names(linker, &uniforms);
        check_claims(linker, &uniforms);
    }
}

/// Checks each uniform against an earlier stage's of the same name, and keeps only the earliest.
fn merge_by_name<'a>(linker: &mut Linker<'a>, uniforms: &mut Vec<Declared<'a>>) {
    let mut earliest = HashMap::with_capacity(uniforms.len());
    let mut comparer = Comparer::default();
    uniforms.retain(|&here| {
        let there = *earliest.entry((here.link_name(), here.variable.storage)).or_insert(here);
        let is_earliest = there.position == here.position;
        if !is_earliest {
            check_pair(linker, &mut comparer, &Pair { here, there });
        }
        is_earliest
    });
}

fn check_pair(linker: &mut Linker<'_>, comparer: &mut Comparer, pair: &Pair<'_>) {
    let kind = if pair.here.is_block() { "block" } else { "uniform" };
    let with_precisions = Strictness { precisions: true, struct_names: true };
    if let Some(difference) = fatal_difference(comparer, pair) {
        linker.report_difference(Severity::Error, kind, pair, &difference);
    } else if precisions_must_match(pair)
        && let Some(difference) = comparer.compare(pair, with_precisions)
    {
        linker.report_difference(linker.forgivable_severity(), kind, pair, &difference);
    }
}

/// A difference that no driver forgives.
fn fatal_difference(comparer: &mut Comparer, pair: &Pair<'_>) -> Option<Difference> {
    const NUMBERS: &[LayoutKey] =
        &[LayoutKey::Location, LayoutKey::Set, LayoutKey::Binding, LayoutKey::Offset];
    let strictness = Strictness { precisions: false, struct_names: true };
    let layout = &pair.here.variable.layout;
    let other_layout = &pair.there.variable.layout;
    let difference = comparer
        .compare(pair, strictness)
        .or_else(|| Difference::of_numbers(NUMBERS, layout, other_layout));
    if difference.is_some() {
        difference
    } else if pair.here.is_block() {
        differing_block(pair)
    } else {
        differing_loose_uniform(pair)
    }
}

fn precisions_must_match(pair: &Pair<'_>) -> bool {
    let dialect = &pair.here.shader.dialect;
    if pair.here.is_block() {
        return dialect.is_webgl();
    }
    let are_es = dialect.version.is_es() && pair.there.shader.dialect.version.is_es();
    // ESSL 1.00 and WebGL compare only the uniforms that both stages use.
    let ignores_unused = dialect.is_webgl() || dialect.version.number == 100;
    are_es && (!ignores_unused || pair.here.is_used() && pair.there.is_used())
}

fn differing_loose_uniform(pair: &Pair<'_>) -> Option<Difference> {
    let format = pair.here.variable.layout.format();
    let other_format = pair.there.variable.layout.format();
    if format != other_format {
        let here = format.map_or("", LayoutKey::name);
        let there = other_format.map_or("", LayoutKey::name);
        return Some(Difference::of_words(here, there, "format"));
    }
    if initial_value(pair.here)? != initial_value(pair.there)? {
        return Some(Difference::new("has one initial value", "another"));
    }
    None
}

fn initial_value(uniform: Declared<'_>) -> Option<&[Value]> {
    let initializer = *uniform.shader.children(uniform.declaration).first()?;
    uniform.shader.constant(initializer)
}

fn differing_block(pair: &Pair<'_>) -> Option<Difference> {
    let Pair { here, there } = *pair;
    let instance = |block: Declared<'_>| {
        let is_named = block.variable.name != Name::EMPTY;
        if is_named { "has an instance name" } else { "has no instance name" }
    };
    if instance(here) != instance(there) {
        return Some(Difference::new(instance(here), instance(there)));
    }

    let is_webgl = here.shader.dialect.is_webgl();
    let default = if is_webgl { LayoutKey::Std140 } else { LayoutKey::Shared };
    let packing =
        |block: Declared<'_>| block.variable.layout.choice(LayoutGroup::Packing).unwrap_or(default);
    if packing(here) != packing(there) {
        return Some(Difference::of_words(packing(here).name(), packing(there).name(), "packing"));
    }

    let rules = Rules::of_block(here.shader, here.id);
    let other_rules = Rules::of_block(there.shader, there.id);
    if let Some(difference) = differing_matrix_order(rules, other_rules) {
        return Some(difference);
    }
    for (member, other) in pair.members() {
        if let Some(difference) = differing_member(pair, rules, member, other) {
            return Some(difference.inside(&here.shader[member.name]));
        }
    }
    None
}

/// `rules` are those of the block `pair.here`. The other block has the same matrix order.
fn differing_member(
    pair: &Pair<'_>,
    rules: Rules,
    member: &Field,
    other: &Field,
) -> Option<Difference> {
    if pair.here.shader.types.holds(member.ty).contains(Holds::MATRIX) {
        let here = rules.for_member(&member.layout);
        let there = rules.for_member(&other.layout);
        if let Some(difference) = differing_matrix_order(here, there) {
            return Some(difference);
        }
    }
    const NUMBERS: &[LayoutKey] = &[LayoutKey::Offset, LayoutKey::Align];
    if let Some(difference) = Difference::of_numbers(NUMBERS, &member.layout, &other.layout) {
        return Some(difference);
    }
    let here = (pair.here.variable.qualifiers | member.qualifiers) & Qualifiers::MEMORY;
    let there = (pair.there.variable.qualifiers | other.qualifiers) & Qualifiers::MEMORY;
    if here == there {
        return None;
    }
    let words = |qualifiers: Qualifiers| Vec::from_iter(qualifiers.keywords()).join(" ");
    Some(Difference::of_words(&words(here), &words(there), "memory qualifier"))
}

fn differing_matrix_order(here: Rules, there: Rules) -> Option<Difference> {
    if here.row_major == there.row_major {
        return None;
    }
    let order = |rules: Rules| if rules.row_major { "row_major" } else { "column_major" };
    Some(Difference::of_words(order(here), order(there), "order"))
}

/// The members of blocks without an instance name share one name space with the loose uniforms.
fn check_global_names<'a>(linker: &mut Linker<'a>, uniforms: &[Declared<'a>]) {
    let mut owners = HashMap::new();
    let mut declare = |here: Declared<'a>, name: Name, span: Span| {
        let name = &here.shader[name];
        let site = Site { position: here.position, span };
        let key = (name, here.variable.storage);
        let (there, other_site) = *owners.entry(key).or_insert((here, site));
        if there.position != here.position {
            linker.conflict(Severity::Error, site, other_site, &|| {
                format!("`{name}` is {}, but {}", describe_scope(here), describe_scope(there))
            });
        }
    };
    for &uniform in uniforms {
        let variable = uniform.variable;
        if variable.namespace != Namespace::User {
            continue;
        }
        if !uniform.is_block() {
            declare(uniform, variable.name, variable.span);
        } else if variable.name == Name::EMPTY {
            for member in uniform.members() {
                declare(uniform, member.name, member.span);
            }
        }
    }
}

fn describe_scope(uniform: Declared<'_>) -> String {
    let stage = uniform.shader.stage();
    if uniform.is_block() {
        format!("in the block `{}` in the {stage} shader", uniform.name())
    } else {
        format!("outside any block in the {stage} shader")
    }
}

/// Locations and atomic counter offsets belong to the program, not to a stage.
fn check_claims(linker: &mut Linker<'_>, uniforms: &[Declared<'_>]) {
    let mut locations = Vec::new();
    let mut counters = Vec::new();
    for stage in uniforms.chunk_by(|a, b| a.position == b.position) {
        let mut layouts = Layouts::new(&stage[0].shader.types);
        for uniform in stage {
            if let Some(claim) = location_claim(&mut layouts, uniform.variable, uniform) {
                locations.push(claim);
            }
            if let Some(claim) = counter_claim(&mut layouts, uniform.variable, uniform) {
                counters.push(claim);
            }
        }
    }
    report_overlaps(linker, locations, "location");
    report_overlaps(linker, counters, "offset");
}

fn report_overlaps(linker: &mut Linker<'_>, claims: Vec<Claim<&Declared<'_>>>, unit: &str) {
    for (claim, other) in overlaps(claims) {
        let here = claim.owner;
        let there = other.owner;
        linker.conflict(Severity::Error, here.site(), there.site(), &|| {
            format!("`{}` overlaps `{}` at {unit} {}", here.name(), there.name(), claim.start)
        });
    }
}

/// In Vulkan names mean nothing, but a binding has one descriptor type in all the stages that use
/// it.
fn check_descriptors(linker: &mut Linker<'_>, uniforms: &[Declared<'_>]) {
    let mut earliest = HashMap::new();
    for &here in uniforms {
        let layout = &here.variable.layout;
        let Some(binding) = layout.get(LayoutKey::Binding) else { continue };
        if !here.is_used() {
            continue;
        }
        let set = layout.get(LayoutKey::Set).unwrap_or(0);
        let there = *earliest.entry((set, binding)).or_insert(here);
        if there.position == here.position || descriptor_type(here) == descriptor_type(there) {
            continue;
        }
        linker.conflict(linker.forgivable_severity(), here.site(), there.site(), &|| {
            let phrase = |uniform: Declared<'_>| {
                format!("is {} in the {} shader", descriptor_type(uniform), uniform.shader.stage())
            };
            format!("binding {binding} of set {set} {}, but {}", phrase(here), phrase(there))
        });
    }
}

fn descriptor_type(uniform: Declared<'_>) -> &'static str {
    let image = uniform.shader.types.innermost(uniform.variable.ty).image();
    match image.map(|image| image.kind) {
        Some(ImageKind::Storage) => "an image",
        Some(ImageKind::Subpass) => "a subpass input",
        _ if uniform.variable.storage == Storage::Buffer => "a storage block",
        _ if uniform.is_block() => "a uniform block",
        // A combined descriptor serves a texture or a sampler too.
        _ => "a texture or sampler",
    }
}
