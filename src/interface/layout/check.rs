//! The rules of one shader that need sizes, offsets or locations.

use super::aliasing::{UsedLocations, attributes_may_alias, check_aliasing};
use super::claims::{Claim, Owner, counter_claim, location_claim, report_overlaps};
use super::locations::column_components;
use super::{Layouts, LocatedPart, Packing, Rules, element_count, feedback, location_limit};
use crate::diagnostic::Diagnostic;
use crate::dialect::{Api, Extension, Limit, Stage};
use crate::interface::findings::Findings;
use crate::tree::{
    Field, ImageKind, LayoutKey, Shader, Storage, StructId, Type, Variable, VariableId,
};

/// What is wrong with the offsets, locations and bindings of `shader`. Some findings may be
/// warnings.
pub fn check(shader: &Shader) -> Vec<Diagnostic> {
    let mut findings = Findings::new(shader);
    let mut layouts = Layouts::new(&shader.types);
    let mut claims = Claims::default();
    let mut color_count = 0;
    let mut has_unlocated_color = false;
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        if is_color(shader, variable) {
            color_count += 1;
            has_unlocated_color |= !variable.layout.has(LayoutKey::Location);
        }
        if variable.layout.is_empty() && shader.types.block(variable.ty).is_none() {
            continue;
        }
        claims.has_feedback |= feedback::is_stated_by(shader, variable);
        match variable.storage {
            Storage::Uniform | Storage::Buffer => {
                check_resource(&mut findings, &mut layouts, id, &mut claims);
            }
            Storage::In => check_port(&mut findings, &mut layouts, variable, &mut claims.inputs),
            Storage::Out | Storage::InOut => {
                check_port(&mut findings, &mut layouts, variable, &mut claims.outputs);
            }
            _ => {}
        }
    }
    if has_unlocated_color {
        check_unlocated_colors(&mut findings, color_count);
    }
    claims.check(&mut findings, &mut layouts);
    for id in shader.types.struct_ids() {
        if let Some(rules) = Rules::of_referent(shader, id) {
            check_members(&mut findings, &mut layouts, id, rules);
        }
    }
    findings.list
}

/// What the declarations take for themselves, which must not overlap.
#[derive(Default)]
struct Claims {
    uniform_locations: Vec<Claim<Owner>>,
    counters: Vec<Claim<Owner>>,
    inputs: UsedLocations,
    outputs: UsedLocations,
    /// Whether one speaks of transform feedback.
    has_feedback: bool,
}

impl Claims {
    fn check(self, findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
        let shader = findings.shader;
        check_range(findings, &self.uniform_locations, "location", Limit::MaxUniformLocations);
        check_range(findings, &self.counters, "byte", Limit::MaxAtomicCounterBufferSize);
        report_overlaps(findings, self.uniform_locations, "location");
        report_overlaps(findings, self.counters, "offset");
        if self.inputs.may_be_shared && !attributes_may_alias(shader) {
            check_aliasing(findings, layouts, &[Storage::In]);
        }
        if self.outputs.may_be_shared {
            check_aliasing(findings, layouts, &[Storage::Out, Storage::InOut]);
        }
        if self.has_feedback
            || !shader.properties.feedback_strides.is_empty()
            || shader.builtins().any(|(_, id)| feedback::is_stated_by(shader, &shader[id]))
        {
            feedback::check(findings, layouts);
        }
    }
}

fn check_resource(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
    id: VariableId,
    claims: &mut Claims,
) {
    let shader = findings.shader;
    let variable = &shader[id];
    if let Some(block) = shader.types.block(variable.ty) {
        check_members(findings, layouts, block, Rules::of_block(shader, id));
    }
    let owner = Owner::of_variable(shader, variable);
    check_binding(findings, variable, owner);
    if let Some(claim) = location_claim(layouts, variable, owner) {
        claims.uniform_locations.push(claim);
    }
    if let Some(claim) = counter_claim(layouts, variable, owner) {
        claims.counters.push(claim);
    }
}

fn check_range(findings: &mut Findings<'_>, claims: &[Claim<Owner>], unit: &str, limit: Limit) {
    let shader = findings.shader;
    for claim in claims {
        if claim.end() as usize > shader.limits.count(limit) {
            findings.forgivable(&|| claim.owner.out_of_range(shader, unit, claim.end() - 1, limit));
        }
    }
}

fn check_binding(findings: &mut Findings<'_>, variable: &Variable, owner: Owner) {
    let shader = findings.shader;
    let Some(binding) = variable.layout.get(LayoutKey::Binding) else { return };
    // Vulkan's bindings are numbers in a descriptor set, which no limit bounds.
    if shader.dialect.api == Api::Vulkan || variable.layout.has(LayoutKey::Set) {
        return;
    }
    let element = shader.types.innermost(variable.ty);
    let limit = if element.image().is_some_and(|image| image.kind == ImageKind::Storage) {
        Limit::MaxImageUnits
    } else if element == Type::ATOMIC_UINT {
        Limit::MaxAtomicCounterBindings
    } else if variable.storage == Storage::Buffer {
        Limit::MaxShaderStorageBufferBindings
    } else if shader.types.block(element).is_some() {
        Limit::MaxUniformBufferBindings
    } else {
        Limit::MaxCombinedTextureImageUnits
    };
    // An array of counters lies in one buffer. Any other array has a binding for each element.
    let count =
        if element == Type::ATOMIC_UINT { 1 } else { element_count(&shader.types, variable.ty) };
    let last = binding.saturating_add(count.saturating_sub(1));
    if last as usize >= shader.limits.count(limit) {
        findings.forgivable(&|| owner.out_of_range(shader, "binding", last, limit));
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
    let mut previous_end = 0;
    for (field, member) in fields.iter().zip(layouts.members(block, rules)) {
        let align = member.extent.align;
        match field.layout.get(LayoutKey::Offset) {
            Some(offset) if offset % align != 0 => {
                findings.error(&|| misaligned_member(shader, field, offset, align, rules.packing));
            }
            Some(offset) if offset < previous_end && shader.dialect.api == Api::OpenGl => {
                findings.error(&|| member_out_of_order(shader, field, offset, previous_end));
            }
            _ => claims.push(Claim {
                space: 0,
                start: member.offset,
                length: member.extent.size,
                owner: Owner::of_field(field),
            }),
        }
        previous_end = member.end();
    }
    report_overlaps(findings, claims, "offset");
}

fn misaligned_member(
    shader: &Shader,
    field: &Field,
    offset: u32,
    align: u32,
    packing: Packing,
) -> Diagnostic {
    let ty = shader.type_name(field.ty);
    let rule = if packing == Packing::Std140 { " in std140" } else { "" };
    let error = Owner::of_field(field).misaligned(shader, LayoutKey::Offset, offset, align);
    error.with_note(format!("`{ty}` is aligned to {align} bytes{rule}"))
}

fn member_out_of_order(
    shader: &Shader,
    field: &Field,
    offset: u32,
    previous_end: u32,
) -> Diagnostic {
    let name = &shader[field.name];
    let message = format!(
        "the `offset` of `{name}` is {offset}, but the member before it ends at {previous_end}"
    );
    Diagnostic::error(field.span, message)
}

/// Whether `variable` is an output of a fragment shader.
pub(crate) fn is_color(shader: &Shader, variable: &Variable) -> bool {
    shader.stage() == Stage::Fragment && matches!(variable.storage, Storage::Out | Storage::InOut)
}

/// Checks the fragment outputs that have no location (ESSL 3.00, 4.3.8.2).
fn check_unlocated_colors(findings: &mut Findings<'_>, color_count: usize) {
    let shader = findings.shader;
    let dialect = &shader.dialect;
    let host_may_bind = !dialect.version.is_es()
        || (dialect.extensions.contains(Extension::EXT_blend_func_extended) && !dialect.is_webgl());
    let needs_location = !host_may_bind && color_count > 1;
    for (id, _) in shader.globals() {
        let color = &shader[id];
        if !is_color(shader, color) || color.layout.has(LayoutKey::Location) {
            continue;
        }
        let count = element_count(&shader.types, color.ty);
        let (limit, available) = location_limit(shader, color);
        if needs_location {
            findings.error(&|| {
                let message = format!("the output `{}` has no location", &shader[color.name]);
                Diagnostic::error(color.span, message)
                    .with_note("with several fragment outputs, each needs `layout(location = N)`")
            });
        } else if count > available {
            let owner = Owner { name: color.name, span: color.span };
            findings.forgivable(&|| owner.out_of_range(shader, "location", count - 1, limit));
        }
    }
}

fn check_port(
    findings: &mut Findings<'_>,
    layouts: &mut Layouts<'_>,
    variable: &Variable,
    used: &mut UsedLocations,
) {
    let shader = findings.shader;
    let (limit, available) = location_limit(shader, variable);
    layouts.located_parts(shader, variable).for_each(|part| {
        let end = layouts.end(&part);
        if end > available {
            let owner = Owner::of_part(&part);
            findings.forgivable(&|| owner.out_of_range(shader, "location", end - 1, limit));
        }
        if part.component > 0 {
            check_component(findings, &part);
        }
        used.insert(part.location..end);
    });
}

fn check_component(findings: &mut Findings<'_>, part: &LocatedPart) {
    let shader = findings.shader;
    let component = part.component;
    let element = shader.types.innermost(part.ty);
    let is_wide = element.scalar().is_some_and(|scalar| scalar.bits() == 64);
    if is_wide && !component.is_multiple_of(2) {
        let owner = Owner::of_part(part);
        findings.error(&|| owner.misaligned(shader, LayoutKey::Component, component, 2));
    } else if component.saturating_add(column_components(element)) > 4 {
        findings.error(&|| {
            let ty = shader.type_name(element);
            let message =
                format!("`{ty}` does not fit in a location from component {component} on");
            Diagnostic::error(part.span, message)
        });
    }
}
