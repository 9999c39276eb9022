//! Packs varyings into vectors of four when they would take more locations than the target has.
//!
//! `out vec2 a; out float b;` become plain variables, and at exit
//! `packed.x = a.x; packed.y = a.y; packed.z = b;`. The fragment shader unpacks them as it starts.
//! Only components that are interpolated alike share a vector.

use super::assign_locations::{Port, has_location, lacks_locations, ports};
use crate::diagnostic::{Diagnostic, Report, Result};
use crate::dialect::Stage;
use crate::transforms::normalize::StageVariable;
use crate::tree::{
    Builtin, BuiltinVariable, Precision, Qualifiers, Scalar, Shader, StaticUse, Storage, Subtree,
    Type, Variable, VariableId,
};
use crate::tree_util::{
    declare_global, expression, make_private, part, run_at_end_of_main, run_at_start_of_main,
    swizzle,
};

/// No device has room for more, packed or not.
const MOST_COMPONENTS: u64 = 256;

/// Packs the varyings between a vertex and a fragment shader, or those of one of the two alone,
/// unless they fit into `locations`.
///
/// # Errors
/// If a stage has no `main`.
pub fn pack_varyings(shaders: &mut [Shader], locations: u32) -> Result<(), Report> {
    let boundary = match shaders {
        [only] if only.stage() == Stage::Fragment => 0,
        [first] | [first, _] if first.stage() == Stage::Vertex => 1,
        _ => return Ok(()),
    };
    if !shaders.iter().any(lacks_locations) {
        return Ok(());
    }
    let mut ports = ports(shaders, boundary);
    if unpacked_locations(shaders, &ports) <= locations {
        return Ok(());
    }
    retain_packable(shaders, &mut ports);
    let mut components = 0_u64;
    for port in &ports {
        let count = port.main.shader(shaders).types.components(port.main.get(shaders).ty);
        components = components.saturating_add(count);
    }
    if components > MOST_COMPONENTS {
        return Ok(());
    }
    // The last stage decides how each component is interpolated.
    let mut sampling = Vec::new();
    for (stage, shader) in shaders.iter_mut().enumerate().rev() {
        let mut varyings = Vec::new();
        for port in &ports {
            varyings.extend(port.ends().find(|end| end.stage == stage).map(|end| end.id));
        }
        pack(shader, &varyings, &mut sampling).map_err(|error| shader.report(error))?;
    }
    Ok(())
}

fn unpacked_locations(shaders: &[Shader], ports: &[Port]) -> u32 {
    // Each stage has a limit of its own.
    let mut locations = shaders.get(1).map_or(0, builtin_locations).max(clip_locations(shaders));
    for port in ports {
        locations = locations.saturating_add(port.location_count(shaders));
    }
    locations
}

/// Keeps the varyings that every stage declares, that state no location, and that are not
/// interpolated by a built-in function.
fn retain_packable(shaders: &[Shader], ports: &mut Vec<Port>) {
    let pinned: Vec<Vec<VariableId>> = shaders.iter().map(interpolants).collect();
    let can_move = |end: StageVariable| {
        !has_location(end.shader(shaders), end.id)
            && pinned[end.stage].binary_search(&end.id).is_err()
    };
    ports.retain(|port| port.ends().count() == shaders.len() && port.ends().all(can_move));
}

/// WebGPU counts a location for each of these built-ins.
fn builtin_locations(fragment: &Shader) -> u32 {
    use BuiltinVariable::{FrontFacing, PrimitiveID, SampleID, SampleMaskIn};
    let counted = [FrontFacing, SampleID, SampleMaskIn, PrimitiveID];
    counted.iter().filter(|&&builtin| fragment.find_builtin(builtin).is_some()).count() as u32
}

/// WebGPU counts a location for every four clip distances. A stage alone must pack as the other
/// does, which cannot know of them.
fn clip_locations(shaders: &[Shader]) -> u32 {
    let [vertex, _] = shaders else { return 0 };
    let distances = vertex.find_builtin(BuiltinVariable::ClipDistance);
    distances.and_then(|id| vertex.types.array_length(vertex[id].ty)).unwrap_or(0).div_ceil(4)
}

/// The inputs that must stay inputs, sorted.
fn interpolants(shader: &Shader) -> Vec<VariableId> {
    use Builtin::{InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};
    let mut inputs = Vec::new();
    for function in [InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample] {
        for call in shader.find(function) {
            inputs.extend(shader.root_variable(shader.children(call)[0]));
        }
    }
    inputs.sort_unstable();
    inputs
}

/// One scalar of a varying.
struct Component {
    value: Subtree,
    /// How it is interpolated.
    sampling: Qualifiers,
}

/// A varying of four components that is being filled.
struct PackedVector {
    id: VariableId,
    used: u8,
}

/// `sampling` has an entry for each component, which the first call fills.
fn pack(
    shader: &mut Shader,
    varyings: &[VariableId],
    sampling: &mut Vec<Qualifiers>,
) -> Result<()> {
    let mut components = Vec::new();
    for &id in varyings {
        let whole = shader.name(id);
        take_apart(shader, whole, shader[id].qualifiers, &mut components)?;
        make_private(shader, id);
    }
    if sampling.is_empty() {
        sampling.extend(components.iter().map(|component| component.sampling));
    }
    let is_output = shader.stage() == Stage::Vertex;
    let mut vectors = Vec::new();
    let mut copies = Vec::new();
    for (component, &qualifiers) in components.into_iter().zip(&*sampling) {
        let packed = next_free(shader, &mut vectors, qualifiers, is_output)?;
        copies.push(copy(shader, component.value, packed, is_output)?);
    }
    if is_output {
        run_at_end_of_main(shader, copies)
    } else {
        run_at_start_of_main(shader, copies)
    }
}

/// Takes an unused component of a vector that has these `qualifiers`, if need be of a new one.
fn next_free(
    shader: &mut Shader,
    vectors: &mut Vec<PackedVector>,
    qualifiers: Qualifiers,
    is_output: bool,
) -> Result<Subtree> {
    let has_room = |it: &PackedVector| shader[it.id].qualifiers == qualifiers && it.used < 4;
    let position = vectors.iter().position(has_room).unwrap_or(vectors.len());
    if position == vectors.len() {
        let id = declare_vector(shader, position, qualifiers, is_output)?;
        vectors.push(PackedVector { id, used: 0 });
    }
    let PackedVector { id, used } = vectors[position];
    vectors[position].used += 1;
    let vector = shader.name(id);
    swizzle(shader, vector, &[used])
}

/// The assignment between a varying's `own` scalar and its `packed` one.
fn copy(shader: &mut Shader, own: Subtree, packed: Subtree, is_output: bool) -> Result<Subtree> {
    let own_type = shader.ty(own.id());
    let packed_type = shader.ty(packed.id());
    let travels_as_bits = own_type == Type::FLOAT && packed_type == Type::UINT;
    let text = match (is_output, travels_as_bits) {
        (true, true) => "$packed = floatBitsToUint($own)",
        (true, false) => "$packed = $Packed($own)",
        (false, true) => "$own = uintBitsToFloat($packed)",
        (false, false) => "$own = $Own($packed)",
    };
    expression!(shader, text, Packed = packed_type, Own = own_type, packed, own)
}

fn declare_vector(
    shader: &mut Shader,
    number: usize,
    qualifiers: Qualifiers,
    is_output: bool,
) -> Result<VariableId> {
    let name = shader.names.intern(&format!("packed{number}"));
    let ty = if qualifiers == Qualifiers::FLAT { Type::UVEC4 } else { Type::VEC4 };
    let storage = if is_output { Storage::Out } else { Storage::In };
    let vector = Variable::internal(name, ty, Precision::None, storage);
    declare_global(shader, Variable { qualifiers, static_use: StaticUse::NAMED, ..vector }, None)
}

/// Lists each scalar of `whole`, which has these `qualifiers`.
fn take_apart(
    shader: &mut Shader,
    whole: Subtree,
    qualifiers: Qualifiers,
    components: &mut Vec<Component>,
) -> Result<()> {
    let ty = shader.ty(whole.id());
    if ty.is_scalar() {
        components.push(scalar_component(shader, whole, qualifiers)?);
        return Ok(());
    }
    for position in 0..shader.types.part_count(ty) as usize {
        let field = shader.types.fields(ty).get(position);
        let own = field.map_or(Qualifiers::empty(), |field| field.qualifiers);
        let part = part(shader, whole.id(), position)?;
        take_apart(shader, part, qualifiers | own, components)?;
    }
    Ok(())
}

fn scalar_component(shader: &Shader, value: Subtree, qualifiers: Qualifiers) -> Result<Component> {
    let ty = shader.ty(value.id());
    if ty.scalar().map(Scalar::bits) != Some(32) {
        let name = shader.type_name(ty);
        let message = format!("there are too many varyings, and a `{name}` cannot be packed");
        let span = shader.root_variable(value.id()).map(|id| shader[id].span);
        return Err(Diagnostic::error(span.unwrap_or_default(), message));
    }
    let sampling = if ty != Type::FLOAT || qualifiers.contains(Qualifiers::FLAT) {
        Qualifiers::FLAT
    } else {
        qualifiers & (Qualifiers::NOPERSPECTIVE | Qualifiers::CENTROID | Qualifiers::SAMPLE)
    };
    Ok(Component { value, sampling })
}
