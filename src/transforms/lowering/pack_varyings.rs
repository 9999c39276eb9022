//! Packs varyings into vectors of four when they would take more than WebGPU's 16 locations.
//!
//! `out vec2 a; out float b;` become plain variables, and at exit
//! `packed.x = a.x; packed.y = a.y; packed.z = b;`. The fragment shader unpacks them as it starts.
//! Only components that are interpolated alike share a vector.

use super::assign_locations::{Port, is_placed, locations, ports};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::dialect::Stage;
use crate::tree::{
    Builtin, BuiltinVariable, Precision, Qualifiers, Scalar, Shader, StaticUse, Storage, Subtree,
    Type, Variable, VariableId,
};
use crate::tree_util::{
    declare_global, expression, make_private, part, run_at_end_of_main, run_at_start_of_main,
    swizzle,
};

const WEBGPU_LOCATIONS: u32 = 16;
/// No device has room for more, packed or not.
const MOST_COMPONENTS: u64 = 256;

/// Packs the varyings between a vertex and a fragment shader, or those of one of the two alone.
///
/// # Errors
/// If a stage has no `main`.
pub fn pack_varyings(shaders: &mut [Shader]) -> Result<(), Report> {
    let boundary = match shaders {
        [only] if only.stage() == Stage::Fragment => 0,
        [first] | [first, _] if first.stage() == Stage::Vertex => 1,
        _ => return Ok(()),
    };
    let mut ports = ports(shaders, boundary);
    let taken = ports.iter().fold(0, |sum: u32, port| sum.saturating_add(locations(shaders, port)));
    if taken <= WEBGPU_LOCATIONS - shaders.get(1).map_or(0, builtins_that_count) {
        return Ok(());
    }
    let pinned: Vec<Vec<VariableId>> = shaders.iter().map(interpolants).collect();
    let can_move = |(at, id): (usize, VariableId)| {
        !is_placed(&shaders[at], id) && pinned[at].binary_search(&id).is_err()
    };
    ports.retain(|port| port.ends().count() == shaders.len() && port.ends().all(can_move));
    let components =
        ports.iter().map(|&Port((at, id), _)| shaders[at].types.components(shaders[at][id].ty));
    if components.fold(0, u64::saturating_add) > MOST_COMPONENTS {
        return Ok(());
    }
    // The last stage decides how each component is interpolated.
    let mut sampling = Vec::new();
    for (at, shader) in shaders.iter_mut().enumerate().rev() {
        let varyings = ports.iter().flat_map(Port::ends).filter(|end| end.0 == at).map(|end| end.1);
        pack(shader, varyings, &mut sampling).map_err(|error| shader.report(error))?;
    }
    Ok(())
}

/// WebGPU takes a location away for each of these.
fn builtins_that_count(fragment: &Shader) -> u32 {
    use BuiltinVariable::{FrontFacing, PrimitiveID, SampleID, SampleMaskIn};
    [FrontFacing, SampleID, SampleMaskIn, PrimitiveID]
        .map(|it| u32::from(fragment.find_builtin(it).is_some()))
        .iter()
        .sum()
}

/// The inputs that must stay inputs, sorted.
fn interpolants(shader: &Shader) -> Vec<VariableId> {
    use Builtin::{InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};
    let calls = shader.find_any(
        &[InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample].map(Into::into),
    );
    let mut inputs = Vec::from_iter(
        calls.iter().filter_map(|&call| shader.root_variable(shader.children(call)[0])),
    );
    inputs.sort_unstable();
    inputs
}

/// `sampling` has an entry for each component, which the first call fills.
fn pack(
    shader: &mut Shader,
    varyings: impl Iterator<Item = VariableId>,
    sampling: &mut Vec<Qualifiers>,
) -> Result<()> {
    let mut components = Vec::new();
    for id in varyings {
        let whole = shader.name(id);
        take_apart(shader, whole, shader[id].qualifiers, &mut components)?;
        make_private(shader, id);
    }
    if sampling.is_empty() {
        sampling.extend(components.iter().map(|(_, qualifiers)| *qualifiers));
    }
    let is_output = shader.stage() == Stage::Vertex;
    // Each vector so far, with how many of its components are taken.
    let mut vectors: Vec<(VariableId, u8)> = Vec::new();
    let mut copies = Vec::new();
    for ((own, _), &qualifiers) in components.into_iter().zip(&*sampling) {
        let open = vectors
            .iter()
            .position(|&(id, taken)| shader[id].qualifiers == qualifiers && taken < 4);
        let open = open.unwrap_or(vectors.len());
        if open == vectors.len() {
            vectors.push((declare_vector(shader, open, qualifiers, is_output)?, 0));
        }
        let (vector, taken) = &mut vectors[open];
        let vector = shader.name(*vector);
        let packed = swizzle(shader, vector, &[*taken])?;
        *taken += 1;
        let ty = shader.ty(own.id());
        let text = match (is_output, ty == Type::FLOAT && qualifiers == Qualifiers::FLAT) {
            (true, true) => "$packed = floatBitsToUint($own)",
            (true, false) => "$packed = $Packed($own)",
            (false, true) => "$own = uintBitsToFloat($packed)",
            (false, false) => "$own = $Own($packed)",
        };
        copies.push(expression!(
            shader,
            text,
            Packed = shader.ty(packed.id()),
            Own = ty,
            packed,
            own
        )?);
    }
    if is_output {
        run_at_end_of_main(shader, copies)
    } else {
        run_at_start_of_main(shader, copies)
    }
}

fn declare_vector(
    shader: &mut Shader,
    number: usize,
    qualifiers: Qualifiers,
    is_output: bool,
) -> Result<VariableId> {
    let name = shader.names.intern(&format!("packed{number}"));
    let ty = if qualifiers == Qualifiers::FLAT { Type::UVEC4 } else { Type::VEC4 };
    let vector = Variable::internal(
        name,
        ty,
        Precision::None,
        if is_output { Storage::Out } else { Storage::In },
    );
    declare_global(shader, Variable { qualifiers, static_use: StaticUse::NAMED, ..vector }, None)
}

/// Lists each scalar of `whole`, with how it is interpolated.
fn take_apart(
    shader: &mut Shader,
    whole: Subtree,
    qualifiers: Qualifiers,
    components: &mut Vec<(Subtree, Qualifiers)>,
) -> Result<()> {
    let ty = shader.ty(whole.id());
    if ty.is_scalar() {
        if ty.scalar().map(Scalar::bits) != Some(32) {
            let message = format!(
                "there are too many varyings, and a `{}` cannot be packed",
                shader.type_name(ty)
            );
            let variable = shader.root_variable(whole.id()).map(|id| shader[id].span);
            return Err(Diagnostic::error(variable.unwrap_or_default(), message));
        }
        let is_flat = ty != Type::FLOAT || qualifiers.contains(Qualifiers::FLAT);
        let smooth =
            qualifiers & (Qualifiers::NOPERSPECTIVE | Qualifiers::CENTROID | Qualifiers::SAMPLE);
        components.push((whole, if is_flat { Qualifiers::FLAT } else { smooth }));
        return Ok(());
    }
    for position in 0..shader.types.part_count(ty) as usize {
        let own = shader
            .types
            .fields(ty)
            .get(position)
            .map_or(Qualifiers::empty(), |field| field.qualifiers);
        let part = part(shader, whole.id(), position)?;
        take_apart(shader, part, qualifiers | own, components)?;
    }
    Ok(())
}
