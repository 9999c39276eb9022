//! Uniforms and blocks that several stages declare (GLSL 4.60 and ESSL 3.20, 4.3.5 and 4.3.9).

use hashbrown::HashMap;

use super::compare::{Comparer, Difference, Strictness, block_members};
use super::{Declared, Linker, Site};
use crate::diagnostic::Severity;
use crate::dialect::Api;
use crate::interface::declaration::is_subroutine;
use crate::interface::layout::{Claim, Layouts, Rules, counter_claim, location_claim, overlaps};
use crate::tree::{Holds, ImageKind, LayoutGroup, LayoutKey, Name, Namespace, Qualifiers, Storage};

pub(super) fn check(linker: &mut Linker<'_>) {
    let mut all = Vec::new();
    for at in 0..linker.shaders.len() {
        let declared =
            linker.declared(at, Storage::Uniform).chain(linker.declared(at, Storage::Buffer));
        all.extend(declared.filter(|it| !is_subroutine(&it.shader.types, it.variable)));
    }
    if linker.shaders[0].dialect.api == Api::Vulkan {
        return check_descriptors(linker, &all);
    }
    let mut first = HashMap::with_capacity(all.len());
    let mut comparer = Comparer::default();
    // From here on, `all` has each uniform once.
    all.retain(|&here| {
        let there: Declared<'_> = *first.entry((here.key(), here.variable.storage)).or_insert(here);
        if there.at != here.at {
            check_pair(linker, &mut comparer, [here, there]);
        }
        there.at == here.at
    });
    if all.iter().any(|it| !it.variable.layout.is_empty() || it.is_block()) {
        check_bare_members(linker, &all);
        check_claims(linker, &all);
    }
}

fn check_pair(linker: &mut Linker<'_>, comparer: &mut Comparer, pair: [Declared<'_>; 2]) {
    let dialect = &pair[0].shader.dialect;
    let is_block = pair[0].is_block();
    let kind = if is_block { "block" } else { "uniform" };
    let types = pair.map(|it| it.variable.ty);
    let layouts = pair.map(|it| &it.variable.layout);
    let fatal = comparer
        .compare(pair, types, Strictness { precisions: false, struct_names: true })
        .or_else(|| {
            Difference::of_numbers(
                &[LayoutKey::Location, LayoutKey::Set, LayoutKey::Binding, LayoutKey::Offset],
                layouts,
            )
        })
        .or_else(|| if is_block { differing_block(pair) } else { differing_value(pair) });
    if let Some(difference) = fatal {
        return linker.differ(Severity::Error, kind, pair, difference);
    }
    // Only WebGL minds the precisions in a block. ESSL 1.00 and WebGL mind a uniform's where both
    // stages use it.
    let is_lenient = dialect.is_webgl() || dialect.version.number == 100;
    let minds_precision = match is_block {
        true => dialect.is_webgl(),
        false => {
            pair.iter().all(|it| it.shader.dialect.version.is_es() && (it.is_used() || !is_lenient))
        }
    };
    if minds_precision
        && let Some(difference) =
            comparer.compare(pair, types, Strictness { precisions: true, struct_names: true })
    {
        linker.differ(linker.strictness(), kind, pair, difference);
    }
}

fn differing_value(pair: [Declared<'_>; 2]) -> Option<Difference> {
    let formats = pair.map(|it| it.variable.layout.format());
    if formats[0] != formats[1] {
        return Some(Difference::of_qualifiers(
            formats.map(|it| it.map_or("", LayoutKey::name)),
            "format",
        ));
    }
    let [here, there] =
        pair.map(|it| it.shader.constant(*it.shader.children(it.declaration).first()?));
    (here? != there?).then(|| Difference::new("has one initial value", "another"))
}

fn differing_block(pair: [Declared<'_>; 2]) -> Option<Difference> {
    let shader = pair[0].shader;
    let has_instance = pair.map(|it| it.variable.name != Name::EMPTY);
    if has_instance[0] != has_instance[1] {
        let [here, there] = has_instance
            .map(|has| if has { "has an instance name" } else { "has no instance name" });
        return Some(Difference::new(here, there));
    }
    let default = if shader.dialect.is_webgl() { LayoutKey::Std140 } else { LayoutKey::Shared };
    let packings =
        pair.map(|it| it.variable.layout.choice(LayoutGroup::Packing).unwrap_or(default));
    if packings[0] != packings[1] {
        return Some(Difference::of_qualifiers(packings.map(LayoutKey::name), "packing"));
    }
    let in_order = |rules: [Rules; 2]| {
        let orders = rules.map(|rules| if rules.row_major { "row_major" } else { "column_major" });
        (orders[0] != orders[1]).then(|| Difference::of_qualifiers(orders, "order"))
    };
    let rules = pair.map(|it| Rules::of_block(it.shader, it.id));
    in_order(rules).or_else(|| {
        block_members(pair).find_map(|(a, b)| {
            let order = in_order([rules[0].for_member(&a.layout), rules[1].for_member(&b.layout)]);
            let memory = [
                pair[0].variable.qualifiers | a.qualifiers,
                pair[1].variable.qualifiers | b.qualifiers,
            ];
            let memory = memory.map(|it| it & Qualifiers::MEMORY);
            let difference = (order.filter(|_| shader.types.holds(a.ty).contains(Holds::MATRIX)))
                .or_else(|| {
                    Difference::of_numbers(
                        &[LayoutKey::Offset, LayoutKey::Align],
                        [&a.layout, &b.layout],
                    )
                })
                .or_else(|| {
                    let words = (memory[0] != memory[1])
                        .then(|| memory.map(|it| Vec::from_iter(it.keywords()).join(" ")))?;
                    Some(Difference::of_qualifiers([&words[0], &words[1]], "memory qualifier"))
                });
            Some(difference?.inside(&shader[a.name]))
        })
    })
}

/// The members of blocks without an instance name share one name space with the loose uniforms.
fn check_bare_members(linker: &mut Linker<'_>, all: &[Declared<'_>]) {
    let mut owners: HashMap<(&str, Storage), (Declared<'_>, Site)> = HashMap::new();
    for &here in all.iter().filter(|it| it.variable.namespace == Namespace::User) {
        let members = block_members([here; 2]).filter(|_| here.variable.name == Name::EMPTY);
        let loose = (!here.is_block()).then_some((here.variable.name, here.variable.span));
        for (name, span) in members.map(|(field, _)| (field.name, field.span)).chain(loose) {
            let name = &here.shader[name];
            let site = Site { at: here.at, span };
            let (there, other) =
                *owners.entry((name, here.variable.storage)).or_insert((here, site));
            if there.at != here.at {
                linker.conflict(Severity::Error, site, other, || {
                    let [is, was] = [here, there].map(|it| match it.is_block() {
                        true => format!(
                            "in the block `{}` in the {} shader",
                            it.name(),
                            it.shader.stage()
                        ),
                        false => format!("outside any block in the {} shader", it.shader.stage()),
                    });
                    format!("`{name}` is {is}, but {was}")
                });
            }
        }
    }
}

/// Locations and atomic counter offsets belong to the program, not to a stage.
fn check_claims(linker: &mut Linker<'_>, all: &[Declared<'_>]) {
    let mut layouts: Vec<_> =
        linker.shaders.iter().map(|shader| Layouts::new(&shader.types)).collect();
    let locations: Vec<Claim<_>> =
        all.iter().filter_map(|it| location_claim(&mut layouts[it.at], it.variable, it)).collect();
    let counters: Vec<Claim<_>> =
        all.iter().filter_map(|it| counter_claim(&mut layouts[it.at], it.variable, it)).collect();
    for (claims, unit) in [(locations, "location"), (counters, "offset")] {
        for (claim, other) in overlaps(claims) {
            let here = claim.owner;
            let there = other.owner;
            linker.conflict(Severity::Error, here.site(), there.site(), || {
                format!("`{}` overlaps `{}` at {unit} {}", here.name(), there.name(), claim.start)
            });
        }
    }
}

/// In Vulkan names mean nothing, but a binding has one descriptor type in all the stages that use
/// it.
fn check_descriptors(linker: &mut Linker<'_>, all: &[Declared<'_>]) {
    let describe = |it: Declared<'_>| {
        match it.shader.types.innermost(it.variable.ty).image().map(|image| image.kind) {
            Some(ImageKind::Storage) => "is an image",
            Some(ImageKind::Subpass) => "is a subpass input",
            _ if it.variable.storage == Storage::Buffer => "is a storage block",
            _ if it.is_block() => "is a uniform block",
            // A combined descriptor serves a texture or a sampler too.
            _ => "is a texture or sampler",
        }
    };
    let mut first = HashMap::new();
    for &here in all.iter().filter(|it| it.is_used()) {
        let layout = &here.variable.layout;
        let Some(binding) = layout.get(LayoutKey::Binding) else { continue };
        let set = layout.get(LayoutKey::Set).unwrap_or(0);
        let there: Declared<'_> = *first.entry((set, binding)).or_insert(here);
        if there.at != here.at && describe(here) != describe(there) {
            linker.conflict(linker.strictness(), here.site(), there.site(), || {
                let [is, was] = [here, there]
                    .map(|it| format!("{} in the {} shader", describe(it), it.shader.stage()));
                format!("binding {binding} of set {set} {is}, but {was}")
            });
        }
    }
}
