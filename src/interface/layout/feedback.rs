//! The rules of `xfb_buffer`, `xfb_offset` and `xfb_stride` (GLSL 4.60, 4.4.2.1).

use std::collections::BTreeMap;
use std::ops::Range;

use super::check::misaligned;
use super::claims::{Claim, report_overlaps};
use super::memory::round_up;
use super::{Layouts, Packing, Rules, element_count, per_vertex_type};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Limit;
use crate::interface::declaration::interface_name;
use crate::interface::findings::Findings;
use crate::tree::{Layout, LayoutKey, Name, Shader, Storage, Type, VariableId};

#[derive(Default)]
struct Buffer {
    stride: Option<u32>,
    end: u32,
    align: u32,
    /// The last declaration that named it.
    span: Span,
}

impl Buffer {
    fn align(&self) -> u32 {
        if self.align == 0 { 4 } else { self.align }
    }

    fn stride(&self) -> u32 {
        self.stride.unwrap_or(round_up(self.end, self.align()))
    }
}

struct Capture<'a, 'b> {
    findings: &'b mut Findings<'a>,
    buffers: BTreeMap<u32, Buffer>,
    claims: Vec<Claim<(Name, Span)>>,
    /// Their strides are not known yet.
    captured: Vec<Captured>,
}

/// An output, or a member of a block of them, that transform feedback captures.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Captured {
    pub output: VariableId,
    pub member: Option<u32>,
    pub buffer: u32,
    pub offset: u32,
    /// The bytes that a vertex takes in the buffer.
    pub stride: u32,
}

impl Layouts<'_> {
    /// Where the outputs of `shader` are captured.
    pub(crate) fn captures(&mut self, shader: &Shader) -> Vec<Captured> {
        let Capture { buffers, captured, .. } = Capture::of(&mut Findings::new(shader), self);
        captured
            .into_iter()
            .map(|it| Captured { stride: buffers[&it.buffer].stride(), ..it })
            .collect()
    }
}

pub(super) fn check(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let Capture { findings, buffers, claims, .. } = Capture::of(findings, layouts);
    report_overlaps(findings, claims, "`xfb_offset`");
    buffers.iter().for_each(|(&number, buffer)| check_buffer(findings, number, buffer));
}

impl<'a, 'b> Capture<'a, 'b> {
    fn of(findings: &'b mut Findings<'a>, layouts: &mut Layouts<'_>) -> Self {
        let shader = findings.shader;
        let mut capture =
            Self { findings, buffers: BTreeMap::new(), claims: Vec::new(), captured: Vec::new() };
        for &(buffer, stride) in &shader.properties.feedback_strides {
            capture.set_stride(buffer, stride, Span::NONE);
        }
        let variables =
            shader.globals().map(|(id, _)| id).chain(shader.builtins().map(|(_, id)| id));
        for output in variables.filter(|&id| shader[id].storage == Storage::Out) {
            capture.add_output(layouts, output);
        }
        capture
    }

    fn add_output(&mut self, layouts: &mut Layouts<'_>, output: VariableId) {
        let shader = self.findings.shader;
        let variable = &self.findings.shader[output];
        let buffer = variable.layout.get(LayoutKey::XfbBuffer).unwrap_or(0);
        let ty = per_vertex_type(shader, variable);
        let start = variable.layout.get(LayoutKey::XfbOffset);
        let owner = (interface_name(shader, variable), variable.span);
        let captured = |member, bytes: &Range<u32>| Captured {
            output,
            member,
            buffer,
            offset: bytes.start,
            stride: 0,
        };
        let Some(block) = shader.types.block(ty) else {
            let bytes = self.add(layouts, buffer, &variable.layout, ty, None, owner);
            self.captured.extend(bytes.map(|bytes| captured(None, &bytes)));
            return;
        };
        if let Some(stride) = variable.layout.get(LayoutKey::XfbStride) {
            self.set_stride(buffer, stride, variable.span);
        }
        if let Some(start) = start {
            let align =
                layouts.extent(shader[block].fields[0].ty, Rules::new(Packing::Scalar)).align;
            self.check_offset(start, align, owner);
        }
        let mut next = start;
        let claimed = self.claims.len();
        for (field, member) in shader[block].fields.iter().zip(0..) {
            let bytes =
                self.add(layouts, buffer, &field.layout, field.ty, next, (field.name, field.span));
            self.captured.extend(bytes.as_ref().map(|bytes| captured(Some(member), bytes)));
            next = start.and(bytes).map(|bytes| bytes.end);
        }
        // Each element of an array of blocks goes to the next buffer.
        if self.claims.len() > claimed {
            let last = buffer.saturating_add(element_count(&shader.types, ty) - 1);
            self.buffers.entry(last).or_default().span = variable.span;
        }
    }

    /// Captures a value at its own offset, or else after `next`. Returns its bytes.
    fn add(
        &mut self,
        layouts: &mut Layouts<'_>,
        number: u32,
        layout: &Layout,
        ty: Type,
        next: Option<u32>,
        owner: (Name, Span),
    ) -> Option<Range<u32>> {
        if let Some(stride) = layout.get(LayoutKey::XfbStride) {
            self.set_stride(number, stride, owner.1);
        }
        let offset = layout.get(LayoutKey::XfbOffset);
        let start = offset.or(next)?;
        let extent = layouts.extent(ty, Rules::new(Packing::Scalar));
        if offset.is_some() {
            self.check_offset(start, extent.align, owner);
        }
        let start = round_up(start, extent.align);
        let length = round_up(extent.size, extent.align);
        let claim = Claim { space: number, start, length, owner };
        let buffer = self.buffers.entry(number).or_default();
        (buffer.end, buffer.align, buffer.span) =
            (buffer.end.max(claim.end()), buffer.align.max(extent.align), owner.1);
        self.claims.push(claim);
        Some(start..claim.end())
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
            let message = format!(
                "transform feedback buffer {number} has two strides, {earlier} and {stride}"
            );
            self.findings.error(|| Diagnostic::error(span, message));
        }
    }
}

fn check_buffer(findings: &mut Findings<'_>, number: u32, buffer: &Buffer) {
    let shader = findings.shader;
    let message = |problem: &str| format!("transform feedback buffer {number} {problem}");
    let error = |problem: String| Diagnostic::error(buffer.span, message(&problem));
    let align = buffer.align();
    let stride = buffer.stride();
    let buffers = Limit::MaxTransformFeedbackBuffers;
    let components = Limit::MaxTransformFeedbackInterleavedComponents;
    if number as usize >= shader.limits.count(buffers) {
        findings.forgivable(|| {
            shader.limits.exceeded(buffers, buffer.span, &message("is out of range"))
        });
    } else if stride < buffer.end {
        findings.error(|| {
            error(format!("has a stride of {stride}, but its outputs end at {}", buffer.end))
        });
    } else if !stride.is_multiple_of(align) {
        findings.error(|| {
            error(format!("has a stride of {stride}, which is not a multiple of {align}"))
        });
    } else if stride as usize / 4 > shader.limits.count(components) {
        let message = message(&format!("has a stride of {stride}, which is too long"));
        findings.forgivable(|| shader.limits.exceeded(components, buffer.span, &message));
    }
}
