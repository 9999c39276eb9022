//! What a vertex leaves in each buffer of transform feedback.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Limit;
use crate::interface::{Layouts, Packing, Rules, interface_name, path_stem};
use crate::tree::{Name, Namespace, Shader, Storage, Subtree};
use crate::tree_util::{field, index, part};

/// The bytes in a word.
pub(super) const WORD: u32 = 4;

/// One for each component of the uniform that holds their offsets.
const MOST_BUFFERS: usize = 4;

/// One vertex in one buffer.
#[derive(Default)]
pub(super) struct Record {
    /// In bytes.
    pub stride: u32,
    /// Each value, after its offset in bytes.
    pub values: Vec<(u32, Subtree)>,
}

/// The record of each buffer up to the last that is in use. As in OpenGL, the shader's own layouts
/// come before `varyings`.
pub(super) fn find(shader: &mut Shader, varyings: &[String]) -> Result<Vec<Record>> {
    let mut records = of_layouts(shader)?;
    if records.is_empty() && !varyings.is_empty() {
        records = of_names(shader, varyings)?;
    }
    for record in &records {
        let limit = Limit::MaxTransformFeedbackInterleavedComponents;
        let message = "a vertex takes too much of a transform feedback buffer";
        shader.limits.check((record.stride / WORD) as usize, limit, Span::NONE, message)?;
    }
    Ok(records)
}

fn record_of(records: &mut Vec<Record>, buffer: usize) -> Result<&mut Record> {
    if buffer >= MOST_BUFFERS {
        let message = format!("outputs can be captured in at most {MOST_BUFFERS} buffers");
        return Err(Diagnostic::error(Span::NONE, message));
    }
    records.resize_with(records.len().max(buffer + 1), Record::default);
    Ok(&mut records[buffer])
}

fn of_layouts(shader: &mut Shader) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for captured in Layouts::new(&shader.types).captures(shader) {
        let whole = shader.name(captured.output);
        let values = match captured.member {
            Some(member) => members_of_blocks(shader, whole, member)?,
            None => vec![whole],
        };
        for (buffer, value) in (captured.buffer as usize..).zip(values) {
            let record = record_of(&mut records, buffer)?;
            record.stride = captured.stride;
            record.values.push((captured.offset, value));
        }
    }
    Ok(records)
}

/// `member` of a block, or of each in an array of them. Each of those has a buffer of its own, so
/// the list ends once it is too long.
fn members_of_blocks(shader: &mut Shader, blocks: Subtree, member: u32) -> Result<Vec<Subtree>> {
    let Some(length) = shader.types.array_length(shader.ty(blocks.id())) else {
        return Ok(vec![field(shader, blocks, member as usize)?]);
    };
    let mut members = Vec::new();
    for position in 0..length as usize {
        if members.len() > MOST_BUFFERS {
            break;
        }
        let element = part(shader, blocks.id(), position)?;
        members.append(&mut members_of_blocks(shader, element, member)?);
    }
    Ok(members)
}

fn of_names(shader: &mut Shader, varyings: &[String]) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    let mut buffer = 0;
    for path in varyings {
        if path == "gl_NextBuffer" {
            buffer += 1;
            continue;
        }
        let record = record_of(&mut records, buffer)?;
        if let Some(words @ 1..=4) = skipped_components(path) {
            record.stride = record.stride.saturating_add(words * WORD);
            continue;
        }
        let Some(value) = select(shader, path) else {
            let message = format!("transform feedback cannot capture `{path}`, which is no output");
            return Err(Diagnostic::error(Span::NONE, message));
        };
        let rules = Rules::new(Packing::Scalar);
        let extent = Layouts::new(&shader.types).extent(shader.ty(value.id()), rules);
        if !record.stride.is_multiple_of(extent.align) {
            let message = format!("`{path}` would not be aligned to {} bytes", extent.align);
            return Err(Diagnostic::error(Span::NONE, message));
        }
        record.values.push((record.stride, value));
        record.stride = record.stride.saturating_add(extent.size);
    }
    Ok(records)
}

fn skipped_components(path: &str) -> Option<u32> {
    path.strip_prefix("gl_SkipComponents")?.parse().ok()
}

/// The part of an output that a path such as `Block.lights[2].color` names.
fn select(shader: &mut Shader, path: &str) -> Option<Subtree> {
    let stem = path_stem(path);
    let mut value = select_stem(shader, shader.names.find(stem)?)?;
    let mut rest = &path[stem.len()..];
    while !rest.is_empty() {
        let ty = shader.ty(value.id());
        if let Some(member) = rest.strip_prefix('.') {
            let name = path_stem(member);
            let position = shader.types.find_field(ty, shader.names.find(name)?)?;
            value = field(shader, value, position as usize).ok()?;
            rest = &member[name.len()..];
        } else {
            let (digits, after) = rest.strip_prefix('[')?.split_once(']')?;
            let length = shader.types.array_length(ty)?;
            let position = digits.parse().ok().filter(|&position| position < length)?;
            value = index(shader, value, position).ok()?;
            rest = after;
        }
    }
    shader.types.block(shader.ty(value.id())).is_none().then_some(value)
}

/// The output or the block called `name`, or that member of a block which has no instance name.
fn select_stem(shader: &mut Shader, name: Name) -> Option<Subtree> {
    let declared = shader.globals().map(|(id, _)| id);
    let mut outputs = Vec::from_iter(declared.chain(shader.builtins().map(|(_, id)| id)));
    outputs.retain(|&id| {
        shader[id].storage == Storage::Out && shader[id].namespace != Namespace::Internal
    });
    for id in outputs {
        if interface_name(shader, &shader[id]) == name {
            return Some(shader.name(id));
        }
        if shader[id].name == Name::EMPTY
            && let Some(position) = shader.types.find_field(shader[id].ty, name)
        {
            let block = shader.name(id);
            return field(shader, block, position as usize).ok();
        }
    }
    None
}
