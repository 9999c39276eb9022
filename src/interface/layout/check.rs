//! The rules of one shader that need sizes, offsets or locations.

use hashbrown::HashMap;

use super::claims::{Claim, counter_claim, location_claim, overlap, report_overlaps};
use super::locations::column_components;
use super::{
    Layouts, Packing, Placed, Rules, Slot, element_count, feedback, location_limit, per_vertex_type,
};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Api, Extension, Limit, Stage};
use crate::interface::declaration::interface_name;
use crate::interface::findings::Findings;
use crate::tree::{
    ImageKind, LayoutKey, Name, Qualifiers, Scalar, Shader, Storage, StructId, Type, Variable,
};

/// What is wrong with the offsets, locations and bindings of `shader`. Some findings may be
/// warnings.
pub fn check(shader: &Shader) -> Vec<Diagnostic> {
    let mut findings = Findings::new(shader);
    let mut layouts = Layouts::new(&shader.types);
    let mut has_layout = !shader.properties.feedback_strides.is_empty();
    let mut has_colors = false;
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        has_layout |= !variable.layout.is_empty() || shader.types.block(variable.ty).is_some();
        has_colors |= is_color(shader, variable);
    }
    if has_colors {
        check_colors(&mut findings);
    }
    if has_layout || shader.builtins().any(|(_, id)| !shader[id].layout.is_empty()) {
        check_resources(&mut findings, &mut layouts);
        check_locations(&mut findings, &mut layouts);
        feedback::check(&mut findings, &mut layouts);
    }
    for id in shader.types.struct_ids() {
        if let Some(rules) = Rules::of_referent(shader, id) {
            check_members(&mut findings, &mut layouts, id, rules);
        }
    }
    findings.list
}

fn past_limit(
    shader: &Shader,
    (name, span): (Name, Span),
    what: &str,
    last: u32,
    limit: Limit,
) -> Diagnostic {
    shader.limits.exceeded(
        limit,
        span,
        &format!("`{}` needs {what} {last}, which is out of range", &shader[name]),
    )
}

fn check_resources(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let shader = findings.shader;
    let mut locations = Vec::new();
    let mut counters = Vec::new();
    for (id, _) in shader
        .globals()
        .filter(|&(id, _)| matches!(shader[id].storage, Storage::Uniform | Storage::Buffer))
    {
        let variable = &shader[id];
        let owner = (interface_name(shader, variable), variable.span);
        if let Some(block) = shader.types.block(variable.ty) {
            check_members(findings, layouts, block, Rules::of_block(shader, id));
        }
        check_binding(findings, variable, owner);
        locations.extend(location_claim(layouts, variable, owner));
        counters.extend(counter_claim(layouts, variable, owner));
    }
    for (claims, what, limit) in [
        (&locations, "location", Limit::MaxUniformLocations),
        (&counters, "byte", Limit::MaxAtomicCounterBufferSize),
    ] {
        for claim in claims.iter().filter(|claim| claim.end() as usize > shader.limits.count(limit))
        {
            findings.forgivable(|| past_limit(shader, claim.owner, what, claim.end() - 1, limit));
        }
    }
    report_overlaps(findings, locations, "location");
    report_overlaps(findings, counters, "offset");
}

pub(super) fn misaligned(
    shader: &Shader,
    (name, span): (Name, Span),
    key: &str,
    value: u32,
    align: u32,
) -> Diagnostic {
    Diagnostic::error(
        span,
        format!(
            "the `{key}` of `{}` is {value}, which is not a multiple of {align}",
            &shader[name]
        ),
    )
}

/// Vulkan's bindings are numbers in a descriptor set, which no limit bounds.
fn check_binding(findings: &mut Findings<'_>, variable: &Variable, owner: (Name, Span)) {
    let shader = findings.shader;
    let Some(binding) = variable.layout.get(LayoutKey::Binding) else { return };
    if shader.dialect.api == Api::Vulkan || variable.layout.has(LayoutKey::Set) {
        return;
    }
    let innermost = shader.types.innermost(variable.ty);
    let count = element_count(&shader.types, variable.ty);
    let (limit, count) = match innermost.image() {
        Some(image) if image.kind == ImageKind::Storage => (Limit::MaxImageUnits, count),
        _ if innermost == Type::ATOMIC_UINT => (Limit::MaxAtomicCounterBindings, 1),
        _ if variable.storage == Storage::Buffer => (Limit::MaxShaderStorageBufferBindings, count),
        _ if shader.types.block(innermost).is_some() => (Limit::MaxUniformBufferBindings, count),
        _ => (Limit::MaxCombinedTextureImageUnits, count),
    };
    let last = binding.saturating_add(count.saturating_sub(1));
    if last as usize >= shader.limits.count(limit) {
        findings.forgivable(|| past_limit(shader, owner, "binding", last, limit));
    }
}

/// GLSL 4.60, 4.4.5. Only Vulkan lets members be out of order.
fn check_members(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
    block: StructId,
    rules: Rules,
) {
    let shader = findings.shader;
    let fields = &shader[block].fields;
    if !fields.iter().any(|field| field.layout.has(LayoutKey::Offset)) {
        return;
    }
    let mut claims = Vec::new();
    let mut previous = 0;
    for (field, member) in fields.iter().zip(layouts.members(block, rules)) {
        let owner = (field.name, field.span);
        let align = member.extent.align;
        match field.layout.get(LayoutKey::Offset) {
            Some(offset) if offset % align != 0 => findings.error(|| {
                let rule = if rules.packing == Packing::Std140 { " in std140" } else { "" };
                misaligned(shader, owner, "offset", offset, align)
                    .with_note(format!("`{}` is aligned to {align} bytes{rule}", shader.type_name(field.ty)))
            }),
            Some(offset) if offset < previous && shader.dialect.api == Api::OpenGl => findings.error(|| {
                let name = &shader[field.name];
                let message =
                    format!("the `offset` of `{name}` is {offset}, but the member before it ends at {previous}");
                Diagnostic::error(field.span, message)
            }),
            _ => claims.push(Claim { space: 0, start: member.offset, length: member.extent.size, owner }),
        }
        previous = member.end();
    }
    report_overlaps(findings, claims, "offset");
}

fn is_color(shader: &Shader, variable: &Variable) -> bool {
    shader.stage() == Stage::Fragment && matches!(variable.storage, Storage::Out | Storage::InOut)
}

/// The fragment outputs without a location (ESSL 3.00, 4.3.8.2).
fn check_colors(findings: &mut Findings<'_>) {
    let shader = findings.shader;
    let colors = || {
        shader.globals().map(|(id, _)| &shader[id]).filter(|variable| is_color(shader, variable))
    };
    let dialect = &shader.dialect;
    let host_may_bind = !dialect.version.is_es()
        || (dialect.extensions.contains(Extension::EXT_blend_func_extended) && !dialect.is_webgl());
    let needs_location = !host_may_bind && colors().nth(1).is_some();
    for color in colors().filter(|color| !color.layout.has(LayoutKey::Location)) {
        let count = element_count(&shader.types, color.ty);
        let (limit, available) = location_limit(shader, color);
        if needs_location {
            findings.error(|| {
                Diagnostic::error(
                    color.span,
                    format!("the output `{}` has no location", &shader[color.name]),
                )
                .with_note("with several fragment outputs, each needs `layout(location = N)`")
            });
        } else if count > available {
            findings.forgivable(|| {
                past_limit(shader, (color.name, color.span), "location", count - 1, limit)
            });
        }
    }
}

fn check_locations(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let shader = findings.shader;
    let ports = shader.globals().map(|(id, _)| &shader[id]);
    for variable in
        ports.filter(|it| matches!(it.storage, Storage::In | Storage::Out | Storage::InOut))
    {
        let (limit, available) = location_limit(shader, variable);
        for placed in layouts.place(shader, variable) {
            let end = layouts.end(&placed);
            if end > available {
                findings.forgivable(|| {
                    past_limit(shader, (placed.name, placed.span), "location", end - 1, limit)
                });
            }
            check_component(findings, &placed);
        }
    }
    if !attributes_may_alias(shader) {
        check_aliasing(findings, layouts, &[Storage::In]);
    }
    check_aliasing(findings, layouts, &[Storage::Out, Storage::InOut]);
}

/// Desktop OpenGL lets two attributes have one location, and WebGL objects only when it links.
fn attributes_may_alias(shader: &Shader) -> bool {
    let dialect = &shader.dialect;
    dialect.stage == Stage::Vertex
        && dialect.api == Api::OpenGl
        && (!dialect.version.is_es() || dialect.is_webgl())
}

/// For a target that does not let them.
pub fn refuse_aliased_attributes(shader: &Shader) -> Result<()> {
    let mut findings = Findings::new(shader);
    if attributes_may_alias(shader) {
        check_aliasing(&mut findings, &mut Layouts::new(&shader.types), &[Storage::In]);
    }
    findings
        .list
        .into_iter()
        .next()
        .map_or(Ok(()), |error| Err(error.with_note("only desktop OpenGL allows that")))
}

fn check_component(findings: &mut Findings<'_>, placed: &Placed) {
    let shader = findings.shader;
    let innermost = shader.types.innermost(placed.ty);
    let is_wide = innermost.scalar().is_some_and(|scalar| scalar.bits() == 64);
    if is_wide && !placed.component.is_multiple_of(2) {
        findings.error(|| {
            misaligned(shader, (placed.name, placed.span), "component", placed.component, 2)
        });
    } else if placed.component > 0
        && placed.component.saturating_add(column_components(innermost)) > 4
    {
        findings.error(|| {
            let ty = shader.type_name(innermost);
            let component = placed.component;
            Diagnostic::error(
                placed.span,
                format!("`{ty}` does not fit in a location from component {component} on"),
            )
        });
    }
}

/// What fills each component of a location.
type Row = [Option<(Placed, Option<Scalar>)>; 4];

/// No two may have one component, and those that share a location are of one kind (GLSL 4.60,
/// 4.4.1).
pub fn check_aliasing(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
    storages: &[Storage],
) {
    let shader = findings.shader;
    let kind = |placed: &Placed, scalar: Option<Scalar>| {
        let sampling = (Qualifiers::INTERPOLATION | Qualifiers::AUXILIARY) - Qualifiers::SMOOTH;
        (scalar.map(|scalar| (scalar.is_float(), scalar.bits())), placed.qualifiers & sampling)
    };
    let mut taken: HashMap<(u32, u32), Row> = HashMap::new();
    let variables =
        || shader.globals().map(|(id, _)| &shader[id]).filter(|it| storages.contains(&it.storage));
    // As a rule, no two share a location at all.
    let apart = variables().try_fold(0_u128, |used, it| {
        let first = it.layout.get(LayoutKey::Location);
        let count = layouts.locations(per_vertex_type(shader, it));
        let own = first.map_or(Some(0), |first| {
            (first < 64 && count < 64).then(|| ((1 << count) - 1) << first)
        })?;
        (used & own == 0 && shader.types.block(it.ty).is_none()).then_some(used | own)
    });
    if apart.is_some() {
        return;
    }
    for variable in variables() {
        let index = variable.layout.get(LayoutKey::Index).unwrap_or(0);
        let (_, available) = location_limit(shader, variable);
        for placed in layouts.place(shader, variable) {
            if layouts.end(&placed) > available {
                continue;
            }
            for (Slot { location, component }, scalar) in layouts.slots(&placed) {
                let row = taken.entry((index, location)).or_default();
                let unlike = row
                    .iter()
                    .flatten()
                    .find(|(other, of)| kind(other, *of) != kind(&placed, scalar));
                let is_taken = row[component as usize].is_some();
                if let Some((other, _)) = row[component as usize].or(unlike.copied()) {
                    findings.error(|| {
                        let place = format!("location {location}");
                        let error = overlap(shader, (placed.name, placed.span), (other.name, other.span), &place);
                        let note = "components of one location must have one numeric type and one interpolation";
                        if is_taken { error } else { error.with_note(note) }
                    });
                    break;
                }
                row[component as usize] = Some((placed, scalar));
            }
        }
    }
}
