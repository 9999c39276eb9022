//! Emulates transform feedback: a vertex shader stores its own outputs to storage buffers.
//!
//! At exit, `cf_feedback0.words[start + 1] = floatBitsToUint(uv.y);` and so on, where `start` is
//! the buffer's offset plus the stride for each earlier vertex of this and earlier instances.
//!
//! The uniform `feedbackVertices` holds the draw's first vertex, and how many to capture of each
//! instance. `feedbackOffsets` holds the byte at which the draw starts in each buffer.

mod records;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Stage;
use crate::tree::{Holds, LayoutKey, NodeId, Scalar, Shader, Subtree, Type, VariableId};
use crate::tree_util::{
    declare_uniform, declare_word_buffer, deep_copy, expression, function, part,
    run_at_end_of_main, statement, temporary,
};
use records::{Record, WORD};

/// Captures the outputs that have an `xfb_offset`, or if none has, `varyings`. Those are named as
/// for `glTransformFeedbackVaryings` with interleaved attributes, so `gl_NextBuffer` separates
/// them. The buffers count their bindings from `first_binding`, or without it have none yet.
///
/// # Errors
/// If a name is no output, if there is too much to capture, or if `shader` captures and is no
/// vertex shader.
pub fn feedback_to_buffers(
    shader: &mut Shader,
    varyings: &[String],
    first_binding: Option<u32>,
) -> Result<()> {
    let records = records::find(shader, varyings)?;
    if records.is_empty() {
        return Ok(());
    }
    if shader.stage() != Stage::Vertex {
        let message = "only a vertex shader can tell where its outputs go in a buffer";
        return Err(Diagnostic::error(Span::NONE, message));
    }
    let mut stores = Vec::new();
    for (number, record) in (0..).zip(records) {
        if !record.values.is_empty() {
            let names = ["Feedback", "feedback"].map(|stem| format!("{stem}{number}"));
            let buffer = declare_word_buffer(shader, &names[0], &names[1])?;
            if let Some(first) = first_binding {
                shader[buffer].layout.set(LayoutKey::Binding, first.saturating_add(number));
            }
            stores.push(store_record(shader, &record, number, buffer)?);
        }
    }
    forget_layouts(shader);
    let draw = declare_uniform(shader, "feedbackVertices", Type::IVEC2)?;
    let text = "if (gl_VertexID >= $draw.x && gl_VertexID - $draw.x < $draw.y) { $stores; }";
    let capture = statement!(shader, text, draw, stores)?;
    run_at_end_of_main(shader, capture)
}

/// The statement that stores this vertex's `record`, if all of it fits into `buffer`.
fn store_record(
    shader: &mut Shader,
    record: &Record,
    number: u32,
    buffer: VariableId,
) -> Result<Subtree> {
    let draw = declare_uniform(shader, "feedbackVertices", Type::IVEC2)?;
    let offsets = declare_uniform(shader, "feedbackOffsets", Type::IVEC4)?;
    let stride = (record.stride / WORD) as i32;
    let text =
        "$offsets[$number] / 4 + (gl_InstanceID * $draw.y + gl_VertexID - $draw.x) * $stride";
    let start = expression!(shader, text, offsets, number = number as i32, draw, stride)?;
    let (start, declaration) = temporary(shader, start)?;

    let mut writer = Writer { buffer, start, next: 0, stores: Vec::new() };
    let mut end = 0;
    for (offset, value) in &record.values {
        writer.next = offset / WORD;
        writer.store(shader, value.id())?;
        end = writer.next.max(end);
    }
    let text = "$declaration;
        if ($start >= 0 && $start <= $buffer.words.length() - $end) { $stores; }";
    let stores = writer.stores;
    statement!(shader, text, declaration, start, buffer, end = end as i32, stores)
}

/// Stores values one word after another.
struct Writer {
    buffer: VariableId,
    /// The variable that holds the vertex's first word.
    start: VariableId,
    /// The words from there to the next store.
    next: u32,
    stores: Vec<Subtree>,
}

impl Writer {
    fn store(&mut self, shader: &mut Shader, value: NodeId) -> Result<()> {
        let ty = shader.ty(value);
        let align = if shader.types.holds(ty).contains(Holds::DOUBLE) { 2 } else { 1 };
        self.next = self.next.next_multiple_of(align);
        if ty.is_scalar() {
            return self.store_scalar(shader, value);
        }
        for position in 0..shader.types.part_count(ty) {
            let part = part(shader, value, position as usize)?;
            self.store(shader, part.id())?;
        }
        self.next = self.next.next_multiple_of(align);
        Ok(())
    }

    fn store_scalar(&mut self, shader: &mut Shader, value: NodeId) -> Result<()> {
        let words: &[&str] = match shader.ty(value).scalar() {
            Some(Scalar::Float) => &["floatBitsToUint($x)"],
            Some(Scalar::Int) => &["$bits($x)"],
            Some(Scalar::Uint) => &["$x"],
            Some(Scalar::Double) => &["unpackDouble2x32($x).x", "unpackDouble2x32($x).y"],
            _ => {
                let span = shader.root_variable(value).map_or(Span::NONE, |id| shader[id].span);
                let message = "only `float`, `int`, `uint` and `double` can be captured in buffers";
                return Err(Diagnostic::error(span, message));
            }
        };
        for text in words {
            let x = deep_copy(shader, value);
            let word = if text.contains("$bits") {
                // At a lower precision, the conversion could lose the upper half of a negative.
                let bits = function!(shader, "uint bitsOfInt(int x) { return uint(x); }")?;
                expression!(shader, text, bits, x)?
            } else {
                expression!(shader, text, x)?
            };
            let Self { buffer, start, next, .. } = *self;
            let text = "$buffer.words[$start + $next] = $word";
            self.stores.push(expression!(shader, text, buffer, start, next = next as i32, word)?);
            self.next += 1;
        }
        shader.check_growth("capturing these outputs would take too much code")
    }
}

/// Removes what would ask the driver for transform feedback of its own.
fn forget_layouts(shader: &mut Shader) {
    const KEYS: [LayoutKey; 3] = [LayoutKey::XfbBuffer, LayoutKey::XfbOffset, LayoutKey::XfbStride];
    shader.properties.feedback_strides.clear();
    for key in KEYS {
        for id in shader.variable_ids() {
            shader[id].layout.remove(key);
        }
        for id in shader.types.struct_ids() {
            shader.types.edit_struct(id, |definition| {
                for field in &mut definition.fields {
                    field.layout.remove(key);
                }
            });
        }
    }
}
