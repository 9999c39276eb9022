//! Rewrites the lookups that other languages lack, and prepares the operands that they take apart.
//!
//! - `texture(shadow, a + b)` becomes `t = a + b; texture(shadow, t)`, since the writer passes
//!   `t.xy` and `t.z` apart
//! - a gather with a large or computed offset moves its coordinates instead
//! - a gather whose component is a specialisation constant chooses among four gathers
//! - `textureGatherOffsets` becomes four gathers
//! - a texture of integers, which no sampler can read, is gathered from or fetched from

use super::{find_rare, make_repeatable, with_statements};
use crate::diagnostic::{Diagnostic, Result};
use crate::dialect::Stage;
use crate::target::builtins::is_small_offset;
use crate::target::operands::{axes, can_be_split, is_repeatable};
use crate::tree::{
    Builtin, Dimension, Image, ImageKind, LookupKind, NodeId, Op, Scalar, Shader, Subtree, Swizzle,
    TextureLookup, Type, VariableId,
};
use crate::tree_util::{
    call_builtin, deep_copy, expression, float, has_side_effects, int, part, pin_operand,
    temporary, zero,
};

type Lookup = TextureLookup<NodeId>;

/// Rewrites each such call. A target that `samples_integers` keeps those lookups.
pub fn spell_out_lookups(shader: &mut Shader, samples_integers: bool) -> Result<()> {
    for call in texture_calls(shader, has_specialized_component) {
        with_statements(shader, call, |shader, _, statements| {
            pin_arguments(shader, call, statements)?;
            gather_by_component(shader, call)
        })?;
    }
    let mut missing = texture_calls(shader, is_missing);
    let is_gather = |call| lookup_of(shader, call).is_some_and(|it| it.kind == LookupKind::Gather);
    missing.retain(|&call| !samples_integers || is_gather(call));
    for call in missing {
        with_statements(shader, call, |shader, _, statements| {
            pin_arguments(shader, call, statements)?;
            let lookup = lookup_of(shader, call).expect("only lookups are missing");
            if lookup.kind == LookupKind::Gather {
                gather_with_offsets(shader, call, &lookup)
            } else {
                nearest_integers(shader, call, &lookup, statements)
            }
        })?;
    }
    for call in texture_calls(shader, has_unsplittable_operand) {
        with_statements(shader, call, |shader, call, statements| {
            if has_side_effects(shader, shader.children(call.id())[0]) {
                pin_operand(shader, shader.children(call.id())[0], statements)?;
            }
            if let Some(&coordinates) = shader.children(call.id()).get(1) {
                make_repeatable(shader, coordinates, statements)?;
            }
            Ok(call)
        })?;
    }
    Ok(())
}

/// The calls of functions of textures and images that `is_wanted` accepts.
fn texture_calls(shader: &Shader, is_wanted: fn(&Shader, NodeId, Image) -> bool) -> Vec<NodeId> {
    find_rare(shader, shader.builtins_ever_called().filter(|it| !it.is_constant()), |call| {
        let image = shader.children(call).first().and_then(|&first| shader.ty(first).image());
        image.is_some_and(|image| is_wanted(shader, call, image))
    })
}

fn lookup_of(shader: &Shader, call: NodeId) -> Option<Lookup> {
    let Op::Builtin(overload) = shader.op(call) else { return None };
    TextureLookup::new(overload, shader.children(call))
}

fn has_specialized_component(shader: &Shader, call: NodeId, _: Image) -> bool {
    let component = lookup_of(shader, call).and_then(|lookup| lookup.component);
    component.is_some_and(|it| shader.integer(it).is_none())
}

fn is_missing(shader: &Shader, call: NodeId, image: Image) -> bool {
    let Some(lookup) = lookup_of(shader, call) else { return false };
    if lookup.sparse_texel.is_some() || lookup.min_lod.is_some() {
        return false;
    }
    match lookup.kind {
        LookupKind::Gather => {
            lookup.offsets.is_some() || lookup.offset.is_some_and(|it| !is_small_offset(shader, it))
        }
        LookupKind::Sample => image.texel != Scalar::Float && image.dimension != Dimension::Cube,
        LookupKind::Fetch => false,
    }
}

fn has_unsplittable_operand(shader: &Shader, call: NodeId, image: Image) -> bool {
    let arguments = shader.children(call);
    let is_size =
        matches!(shader.called_builtin(call), Some(Builtin::TextureSize | Builtin::ImageSize));
    if is_size || arguments.len() < 2 {
        return image.arrayed && has_side_effects(shader, arguments[0]);
    }
    let coordinates = arguments[1];
    let is_projective = image.kind != ImageKind::Storage
        && lookup_of(shader, call).is_some_and(|lookup| lookup.is_projective);
    if is_projective {
        return !is_repeatable(shader, coordinates);
    }
    shader.ty(coordinates).rows() > axes(image) && !can_be_split(shader, coordinates, axes(image))
}

fn pin_arguments(shader: &mut Shader, call: NodeId, statements: &mut Vec<Subtree>) -> Result<()> {
    for position in 0..shader.children(call).len() {
        pin_operand(shader, shader.children(call)[position], statements)?;
    }
    Ok(())
}

/// The components of `vector` from `first` on, `count` of them.
fn components(shader: &mut Shader, vector: NodeId, first: u32, count: u32) -> Result<Subtree> {
    let copy = deep_copy(shader, vector);
    if count == shader.ty(vector).rows() {
        return Ok(copy);
    }
    let swizzle = Swizzle::new(&[0, 1, 2, 3][first as usize..][..count as usize]);
    shader.build(Op::Swizzle(swizzle), [copy])
}

/// The coordinates of `lookup`, with `position` in the place of its own.
fn with_layer(shader: &mut Shader, lookup: &Lookup, position: Subtree) -> Result<Subtree> {
    if !lookup.image.arrayed {
        return Ok(position);
    }
    let axes = axes(lookup.image);
    let layer = components(shader, lookup.coordinates, axes, 1)?;
    shader.construct(Type::vector(Scalar::Float, axes + 1), [position, layer])
}

/// The size of the texture of `call` at `level`, without its layers, as floats.
fn size(shader: &mut Shader, call: NodeId, axes: u32, level: Subtree) -> Result<Subtree> {
    let texture = deep_copy(shader, shader.children(call)[0]);
    let size = call_builtin(shader, Builtin::TextureSize, [texture, level])?;
    shader.construct(Type::vector(Scalar::Float, axes), [size])
}

fn gather_by_component(shader: &mut Shader, call: NodeId) -> Result<Subtree> {
    let component = lookup_of(shader, call).and_then(|lookup| lookup.component);
    let component = component.expect("only gathers with a component come here");
    let gather = |shader: &mut Shader, number: i32| {
        let copy = deep_copy(shader, call);
        let number = int(shader, number);
        shader.replace(shader.children(copy.id())[shader.position(component)], number);
        copy
    };
    let mut others = gather(shader, 3);
    for number in (0..3).rev() {
        let own = gather(shader, number);
        let [wanted, number] = [deep_copy(shader, component), int(shader, number)];
        others = expression!(
            shader,
            "$wanted == $number ? $own : $others",
            wanted,
            number,
            own,
            others
        )?;
    }
    Ok(others)
}

/// Moving the coordinates is exact, since a gather reads level 0.
fn gather_with_offsets(shader: &mut Shader, call: NodeId, lookup: &Lookup) -> Result<Subtree> {
    let gather = |shader: &mut Shader, offset: Subtree| {
        let position = components(shader, lookup.coordinates, 0, 2)?;
        let level = int(shader, 0);
        let size = size(shader, call, 2, level)?;
        let moved =
            expression!(shader, "$position + vec2($offset) / $size", position, offset, size)?;
        let mut arguments = vec![deep_copy(shader, shader.children(call)[0])];
        arguments.push(with_layer(shader, lookup, moved)?);
        let last =
            if lookup.image.shadow { Some(shader.children(call)[2]) } else { lookup.component };
        arguments.extend(last.map(|last| deep_copy(shader, last)));
        call_builtin(shader, Builtin::TextureGather, arguments)
    };
    let Some(offsets) = lookup.offsets else {
        let offset = deep_copy(shader, lookup.offset.unwrap_or(NodeId::NONE));
        return gather(shader, offset);
    };
    let mut texels = Vec::new();
    for position in 0..4 {
        let offset = match shader.constant(offsets) {
            Some(values) => {
                let own = [values[2 * position], values[2 * position + 1]];
                shader.literal(Type::IVEC2, &own)
            }
            None => part(shader, offsets, position)?,
        };
        let four = gather(shader, offset)?;
        texels.push(expression!(shader, "$four.w", four)?);
    }
    shader.construct(shader.ty(call), texels)
}

/// The nearest texel of the nearest level.
///
/// Only a gather wraps as the sampler says, and it reads only level 0 of a 2D texture. A gather at
/// the far corner of a texel has that texel last. Anywhere else the coordinates repeat.
fn nearest_integers(
    shader: &mut Shader,
    call: NodeId,
    lookup: &Lookup,
    statements: &mut Vec<Subtree>,
) -> Result<Subtree> {
    let message = "a texture of integers ignores its sampler on this target, except at level 0 of \
                   a 2D texture: its coordinates repeat, and all its levels are used";
    if !shader.warnings.iter().any(|earlier| earlier.message() == message) {
        shader.warnings.push(Diagnostic::warning(shader.span(call), message));
    }
    let mut name = |shader: &mut Shader, value: Subtree| -> Result<_> {
        let (variable, declaration) = temporary(shader, value)?;
        statements.push(declaration);
        Ok(variable)
    };
    let axes = axes(lookup.image);
    let [sampler] = shader.operands(call);
    let mut position = components(shader, lookup.coordinates, 0, axes)?;
    if lookup.is_projective {
        let last = shader.ty(lookup.coordinates).rows() - 1;
        let divisor = components(shader, lookup.coordinates, last, 1)?;
        position = expression!(shader, "$position / $divisor", position, divisor)?;
    }
    let position = name(shader, position)?;
    let detail = level_of_detail(shader, call, lookup, position)?;
    let texture = deep_copy(shader, sampler);
    let text = "int(clamp(ceil($detail - 0.5), 0.0, float(textureQueryLevels($texture) - 1)))";
    let level = expression!(shader, text, detail, texture)?;
    let level = name(shader, level)?;
    let at_level = shader.name(level);
    let size = size(shader, call, axes, at_level)?;
    let size = name(shader, size)?;
    let floats = shader[size].ty;
    let offset = match lookup.offset {
        Some(offset) => deep_copy(shader, offset),
        None => zero(shader, floats)?,
    };
    let text = "floor($position * $size) + $floats($offset)";
    let texel = expression!(shader, text, position, size, floats, offset)?;
    let texel = name(shader, texel)?;

    let mut place = expression!(shader, "mod($texel + 0.5, $size)", texel, size)?;
    if lookup.image.arrayed {
        let layer = components(shader, lookup.coordinates, axes, 1)?;
        let texture = deep_copy(shader, sampler);
        let point = floats.resized(axes + 1);
        let axes = axes as i32;
        let text =
            "$point($place, clamp(round($layer), 0.0, float(textureSize($texture, 0)[$axes] - 1)))";
        place = expression!(shader, text, point, place, layer, texture, axes)?;
    }
    let integers = shader.ty(place.id()).with_scalar(Scalar::Int);
    let texture = deep_copy(shader, sampler);
    let text = "texelFetch($texture, $integers($place), $level)";
    let fetched = expression!(shader, text, texture, integers, place, level)?;
    if axes != 2 {
        return Ok(fetched);
    }
    let corner = expression!(shader, "($texel + 1.0) / $size", texel, size)?;
    let corner = with_layer(shader, lookup, corner)?;
    let corner = name(shader, corner)?;
    let texture = deep_copy(shader, sampler);
    let result = shader.ty(call);
    let text = "$level != 0 ? $fetched : $result(
        textureGather($texture, $corner, 0).w, textureGather($texture, $corner, 1).w,
        textureGather($texture, $corner, 2).w, textureGather($texture, $corner, 3).w)";
    expression!(shader, text, level, fetched, result, texture, corner)
}

/// OpenGL 4.6, 8.14.1.
fn level_of_detail(
    shader: &mut Shader,
    call: NodeId,
    lookup: &Lookup,
    position: VariableId,
) -> Result<Subtree> {
    let [dx, dy] = match (lookup.lod, lookup.gradients) {
        (Some(lod), _) => return Ok(deep_copy(shader, lod)),
        (_, Some(gradients)) => gradients.map(|gradient| deep_copy(shader, gradient)),
        _ if shader.stage() != Stage::Fragment => return Ok(float(shader, 0.0)),
        _ => [
            expression!(shader, "dFdx($position)", position)?,
            expression!(shader, "dFdy($position)", position)?,
        ],
    };
    let level = int(shader, 0);
    let size = size(shader, call, axes(lookup.image), level)?;
    let bias = match lookup.bias {
        Some(bias) => deep_copy(shader, bias),
        None => float(shader, 0.0),
    };
    let text = "log2(max(max(length($dx * $size), length($dy * $size)), 1e-20)) + $bias";
    expression!(shader, text, dx, dy, size, bias)
}
