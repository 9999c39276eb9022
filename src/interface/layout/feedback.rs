//! The rules of `xfb_buffer`, `xfb_offset` and `xfb_stride` (GLSL 4.60, 4.4.2.1).

use std::ops::Range;

use hashbrown::HashMap;

use super::claims::{Claim, Owner, report_overlaps};
use super::memory::round_up;
use super::{Layouts, Packing, Rules, element_count, per_vertex_type};
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Limit;
use crate::interface::findings::Findings;
use crate::tree::{Layout, LayoutKey, Shader, Storage, StructId, Type, Variable, VariableId};

/// Captured values are packed as tightly as their components allow.
const RULES: Rules = Rules::new(Packing::Scalar);

/// One transform feedback buffer.
#[derive(Default)]
struct Buffer {
    /// The stride that the shader states.
    stride: Option<u32>,
    /// The offset after the last captured byte.
    end: u32,
    /// The largest alignment of what is captured, or 0 if nothing is.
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

/// Lays out the captured outputs of one shader.
struct Capture<'a, 'b> {
    findings: &'b mut Findings<'a>,
    buffers: HashMap<u32, Buffer>,
    claims: Vec<Claim<Owner>>,
    /// Their strides are not filled in.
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
        let mut findings = Findings::new(shader);
        let Capture { buffers, mut captured, .. } = Capture::of(&mut findings, self);
        for output in &mut captured {
            output.stride = buffers[&output.buffer].stride();
        }
        captured
    }
}

/// Whether `variable` is an output that has any of the three qualifiers, itself or in a member.
#[inline]
pub(super) fn is_stated_by(shader: &Shader, variable: &Variable) -> bool {
    use LayoutKey::{XfbBuffer, XfbOffset, XfbStride};
    let mentions = |it: &Layout| it.has(XfbBuffer) || it.has(XfbOffset) || it.has(XfbStride);
    let members = || shader.types.fields(shader.types.innermost(variable.ty)).iter();
    variable.storage == Storage::Out
        && (mentions(&variable.layout) || members().any(|field| mentions(&field.layout)))
}

#[cold]
pub(super) fn check(findings: &mut Findings<'_>, layouts: &mut Layouts<'_>) {
    let Capture { findings, buffers, claims, .. } = Capture::of(findings, layouts);
    report_overlaps(findings, claims, "`xfb_offset`");
    let mut numbers = Vec::new();
    for &number in buffers.keys() {
        numbers.push(number);
    }
    tiny_sort::unstable::sort(&mut numbers);
    for number in numbers {
        check_buffer(findings, number, &buffers[&number]);
    }
}

impl<'a, 'b> Capture<'a, 'b> {
    fn of(findings: &'b mut Findings<'a>, layouts: &mut Layouts<'_>) -> Self {
        let shader = findings.shader;
        let mut capture =
            Self { findings, buffers: HashMap::new(), claims: Vec::new(), captured: Vec::new() };
        for &(buffer, stride) in &shader.properties.feedback_strides {
            capture.set_stride(buffer, stride, Span::NONE);
        }
        for (id, _) in shader.globals() {
            if shader[id].storage == Storage::Out {
                capture.add_output(layouts, id);
            }
        }
        for (_, id) in shader.builtins() {
            if shader[id].storage == Storage::Out {
                capture.add_output(layouts, id);
            }
        }
        capture
    }

    fn add_output(&mut self, layouts: &mut Layouts<'_>, output: VariableId) {
        let shader = self.findings.shader;
        let variable = &shader[output];
        let buffer = variable.layout.get(LayoutKey::XfbBuffer).unwrap_or(0);
        let ty = per_vertex_type(shader, variable);
        if let Some(block) = shader.types.block(ty) {
            return self.add_block(layouts, output, block, buffer);
        }
        let owner = Owner::of_variable(shader, variable);
        if let Some(bytes) = self.add_value(layouts, buffer, &variable.layout, ty, None, owner) {
            self.record(output, None, buffer, bytes.start);
        }
    }

    /// If the block has an offset, every member is captured. Otherwise only those that have one.
    fn add_block(
        &mut self,
        layouts: &mut Layouts<'_>,
        output: VariableId,
        block: StructId,
        buffer: u32,
    ) {
        let shader = self.findings.shader;
        let variable = &shader[output];
        let fields = &shader[block].fields;
        if let Some(stride) = variable.layout.get(LayoutKey::XfbStride) {
            self.set_stride(buffer, stride, variable.span);
        }
        let mut next = variable.layout.get(LayoutKey::XfbOffset);
        if let Some(start) = next {
            let align = layouts.extent(fields[0].ty, RULES).align;
            self.check_offset(start, align, Owner::of_variable(shader, variable));
        }
        let mut is_captured = false;
        for (member, field) in fields.iter().enumerate() {
            let owner = Owner::of_field(field);
            let bytes = self.add_value(layouts, buffer, &field.layout, field.ty, next, owner);
            let Some(bytes) = bytes else { continue };
            self.record(output, Some(member as u32), buffer, bytes.start);
            is_captured = true;
            if next.is_some() {
                next = Some(bytes.end);
            }
        }
        // Each element of an array of blocks goes to the next buffer.
        if is_captured {
            let count = element_count(&shader.types, per_vertex_type(shader, variable));
            self.buffer(buffer.saturating_add(count - 1)).span = variable.span;
        }
    }

    /// Captures a value at its own offset, or else at `next` if there is one. Returns its bytes.
    fn add_value(
        &mut self,
        layouts: &mut Layouts<'_>,
        number: u32,
        layout: &Layout,
        ty: Type,
        next: Option<u32>,
        owner: Owner,
    ) -> Option<Range<u32>> {
        if let Some(stride) = layout.get(LayoutKey::XfbStride) {
            self.set_stride(number, stride, owner.span);
        }
        let own_offset = layout.get(LayoutKey::XfbOffset);
        let offset = own_offset.or(next)?;
        let extent = layouts.extent(ty, RULES);
        if own_offset.is_some() {
            self.check_offset(offset, extent.align, owner);
        }
        let start = round_up(offset, extent.align);
        let length = round_up(extent.size, extent.align);
        let claim = Claim { space: number, start, length, owner };
        self.claims.push(claim);
        let buffer = self.buffer(number);
        buffer.end = buffer.end.max(claim.end());
        buffer.align = buffer.align.max(extent.align);
        buffer.span = owner.span;
        Some(start..claim.end())
    }

    fn record(&mut self, output: VariableId, member: Option<u32>, buffer: u32, offset: u32) {
        self.captured.push(Captured { output, member, buffer, offset, stride: 0 });
    }

    fn buffer(&mut self, number: u32) -> &mut Buffer {
        self.buffers.entry(number).or_default()
    }

    fn check_offset(&mut self, offset: u32, align: u32, owner: Owner) {
        let shader = self.findings.shader;
        if !offset.is_multiple_of(align) {
            self.findings.error(&|| owner.misaligned(shader, LayoutKey::XfbOffset, offset, align));
        }
    }

    fn set_stride(&mut self, number: u32, stride: u32, span: Span) {
        let buffer = self.buffer(number);
        buffer.span = span;
        if let Some(earlier) = buffer.stride.replace(stride)
            && earlier != stride
        {
            let problem = format!("has two strides, {earlier} and {stride}");
            self.findings.error(&|| Diagnostic::error(span, buffer_message(number, &problem)));
        }
    }
}

fn buffer_message(number: u32, problem: &str) -> String {
    format!("transform feedback buffer {number} {problem}")
}

#[cold]
fn check_buffer(findings: &mut Findings<'_>, number: u32, buffer: &Buffer) {
    const BUFFERS: Limit = Limit::MaxTransformFeedbackBuffers;
    const COMPONENTS: Limit = Limit::MaxTransformFeedbackInterleavedComponents;
    let limits = &findings.shader.limits;
    let align = buffer.align();
    let stride = buffer.stride();
    let bad_stride =
        |reason: &str| buffer_message(number, &format!("has a stride of {stride}, {reason}"));
    if number as usize >= limits.count(BUFFERS) {
        let message = buffer_message(number, "is out of range");
        findings.forgivable(&|| limits.exceeded(BUFFERS, buffer.span, &message));
    } else if stride < buffer.end {
        let message = bad_stride(&format!("but its outputs end at {}", buffer.end));
        findings.error(&|| Diagnostic::error(buffer.span, &message));
    } else if !stride.is_multiple_of(align) {
        let message = bad_stride(&format!("which is not a multiple of {align}"));
        findings.error(&|| Diagnostic::error(buffer.span, &message));
    } else if stride as usize / 4 > limits.count(COMPONENTS) {
        let message = bad_stride("which is too long");
        findings.forgivable(&|| limits.exceeded(COMPONENTS, buffer.span, &message));
    }
}
