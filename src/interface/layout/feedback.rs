//! The rules of `xfb_buffer`, `xfb_offset` and `xfb_stride` (GLSL 4.60, 4.4.2.1).

use std::collections::BTreeMap;

use super::check::{Claim, misaligned, report_overlaps};
use super::memory::round_up;
use super::{Layouts, Packing, Rules, element_count, per_vertex_type};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Limit;
use crate::interface::declaration::interface_name;
use crate::interface::findings::Findings;
use crate::tree::{Layout, LayoutKey, Name, Storage, Type, Variable};

#[derive(Default)]
struct Buffer {
    stride: Option<u32>,
    end: u32,
    align: u32,
    /// The last declaration that named it.
    span: Span,
}

struct Capture<'a, 'b> {
    findings: &'b mut Findings<'a>,
    buffers: BTreeMap<u32, Buffer>,
    claims: Vec<Claim<(Name, Span)>>,
}

pub(super) fn check(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let shader = findings.shader;
    let mut capture = Capture { findings, buffers: BTreeMap::new(), claims: Vec::new() };
    for &(buffer, stride) in &shader.properties.feedback_strides {
        capture.set_stride(buffer, stride, Span::NONE);
    }
    let variables = shader.globals().map(|(id, _)| id).chain(shader.builtins().map(|(_, id)| id));
    for variable in variables.map(|id| &shader[id]).filter(|variable| variable.storage == Storage::Out) {
        capture.add_output(layouts, variable);
    }
    let Capture { findings, buffers, claims } = capture;
    report_overlaps(findings, claims, "`xfb_offset`");
    buffers.iter().for_each(|(&number, buffer)| check_buffer(findings, number, buffer));
}

impl Capture<'_, '_> {
    fn add_output(&mut self, layouts: &mut Layouts<'_>, variable: &Variable) {
        let shader = self.findings.shader;
        let buffer = variable.layout.get(LayoutKey::XfbBuffer).unwrap_or(0);
        let (ty, start) = (per_vertex_type(shader, variable), variable.layout.get(LayoutKey::XfbOffset));
        let owner = (interface_name(shader, variable), variable.span);
        let Some(block) = shader.types.block(ty) else {
            self.add(layouts, buffer, &variable.layout, ty, None, owner);
            return;
        };
        if let Some(stride) = variable.layout.get(LayoutKey::XfbStride) {
            self.set_stride(buffer, stride, variable.span);
        }
        if let Some(start) = start {
            let align = layouts.extent(shader[block].fields[0].ty, Rules::new(Packing::Scalar)).align;
            self.check_offset(start, align, owner);
        }
        let (mut next, claimed) = (start, self.claims.len());
        for field in &shader[block].fields {
            let end = self.add(layouts, buffer, &field.layout, field.ty, next, (field.name, field.span));
            next = start.and(end);
        }
        // Each element of an array of blocks goes to the next buffer.
        if self.claims.len() > claimed {
            let last = buffer.saturating_add(element_count(&shader.types, ty) - 1);
            self.buffers.entry(last).or_default().span = variable.span;
        }
    }

    /// Captures a value at its own offset, or else after `next`. Returns where it ends.
    fn add(
        &mut self,
        layouts: &mut Layouts<'_>,
        number: u32,
        layout: &Layout,
        ty: Type,
        next: Option<u32>,
        owner: (Name, Span),
    ) -> Option<u32> {
        if let Some(stride) = layout.get(LayoutKey::XfbStride) {
            self.set_stride(number, stride, owner.1);
        }
        let offset = layout.get(LayoutKey::XfbOffset);
        let start = offset.or(next)?;
        let extent = layouts.extent(ty, Rules::new(Packing::Scalar));
        if offset.is_some() {
            self.check_offset(start, extent.align, owner);
        }
        let (start, length) = (round_up(start, extent.align), round_up(extent.size, extent.align));
        let claim = Claim { space: number, start, length, owner };
        let buffer = self.buffers.entry(number).or_default();
        (buffer.end, buffer.align, buffer.span) =
            (buffer.end.max(claim.end()), buffer.align.max(extent.align), owner.1);
        self.claims.push(claim);
        Some(claim.end())
    }

    fn check_offset(&mut self, offset: u32, align: u32, owner: (Name, Span)) {
        let shader = self.findings.shader;
        if !offset.is_multiple_of(align) {
            self.findings.error(|| misaligned(shader, owner, "xfb_offset", offset, align));
        }
    }

    fn set_stride(&mut self, number: u32, stride: u32, span: Span) {
        let buffer = self.buffers.entry(number).or_default();
        buffer.span = span;
        if let Some(earlier) = buffer.stride.replace(stride).filter(|&earlier| earlier != stride) {
            let message = format!("transform feedback buffer {number} has two strides, {earlier} and {stride}");
            self.findings.error(|| Diagnostic::error(span, message));
        }
    }
}

fn check_buffer(findings: &mut Findings<'_>, number: u32, buffer: &Buffer) {
    let shader = findings.shader;
    let message = |problem: &str| format!("transform feedback buffer {number} {problem}");
    let error = |problem: String| Diagnostic::error(buffer.span, message(&problem));
    let align = if buffer.align == 0 { 4 } else { buffer.align };
    let stride = buffer.stride.unwrap_or(round_up(buffer.end, align));
    let (buffers, components) = (Limit::MaxTransformFeedbackBuffers, Limit::MaxTransformFeedbackInterleavedComponents);
    if number as usize >= shader.limits.count(buffers) {
        findings.forgivable(|| shader.limits.exceeded(buffers, buffer.span, &message("is out of range")));
    } else if stride < buffer.end {
        findings.error(|| error(format!("has a stride of {stride}, but its outputs end at {}", buffer.end)));
    } else if !stride.is_multiple_of(align) {
        findings.error(|| error(format!("has a stride of {stride}, which is not a multiple of {align}")));
    } else if stride as usize / 4 > shader.limits.count(components) {
        let message = message(&format!("has a stride of {stride}, which is too long"));
        findings.forgivable(|| shader.limits.exceeded(components, buffer.span, &message));
    }
}
