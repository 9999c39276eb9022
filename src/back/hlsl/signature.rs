//! What enters and leaves a stage, in order.
//!
//! Direct3D matches two stages by the order of their signatures, and not only by semantics. So a
//! stage that is linked to an earlier one repeats the outputs of that. The position comes first,
//! then the locations, and then what a later stage may leave out.

use crate::dialect::Stage;
use crate::interface::per_vertex_type;
use crate::tree::{
    BuiltinVariable, Kind, LayoutKey, Op, Qualifiers, Shader, Storage, Type, VariableId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Semantic {
    Builtin(BuiltinVariable),
    Location(u32),
}

/// One member of a signature.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub semantic: Semantic,
    /// For one vertex. That of clip or cull distances is an array.
    pub ty: Type,
    /// The number of distances.
    pub length: u32,
    pub qualifiers: Qualifiers,
    /// What this stage has for it, unless it is a member of a built-in block or only repeated.
    pub variable: Option<VariableId>,
}

#[derive(Default)]
pub(super) struct Signatures {
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// What a hull shader writes, or a domain shader reads, for the whole patch.
    pub patch: Vec<Port>,
    /// What a mesh shader writes for each primitive.
    pub primitive: Vec<Port>,
}

/// The built-ins that follow the locations, in their order.
const LAST_BUILTINS: [BuiltinVariable; 10] = {
    use BuiltinVariable::*;
    [
        ClipDistance,
        CullDistance,
        Layer,
        ViewportIndex,
        PrimitiveID,
        PrimitiveShadingRateEXT,
        CullPrimitiveEXT,
        FragDepth,
        SampleMask,
        FragStencilRefARB,
    ]
};

impl Signatures {
    pub fn new(shader: &Shader, previous: Option<&Shader>) -> Self {
        let mut own = Self::alone(shader);
        // A mesh pipeline is matched by semantics.
        let Some(previous) = previous.filter(|it| !it.stage().has_work_groups()) else {
            return own;
        };
        let earlier = Self::alone(previous);
        own.inputs = repeat(earlier.outputs, &own.inputs);
        if shader.stage() == Stage::TessEvaluation {
            own.patch = repeat(earlier.patch, &own.patch);
        }
        own
    }

    fn alone(shader: &Shader) -> Self {
        let mut signatures = Self::default();
        let stage = shader.stage();
        if stage != Stage::Vertex && !stage.has_work_groups() {
            signatures.inputs.push(position(shader, Storage::In));
        }
        if stage.is_pre_rasterization() && stage != Stage::Task {
            signatures.outputs.push(position(shader, Storage::Out));
        }
        let mut located = Vec::new();
        for (id, _) in shader.globals() {
            let variable = &shader[id];
            if matches!(variable.storage, Storage::In | Storage::Out) {
                let [location, index] = [LayoutKey::Location, LayoutKey::Index]
                    .map(|key| variable.layout.get(key).unwrap_or(0));
                located.push((location.saturating_add(index), id));
            }
        }
        located.sort_unstable();
        for (location, id) in located {
            signatures.add(shader[id].storage, port(shader, id, Semantic::Location(location)));
        }
        let members = used_members(shader);
        for builtin in LAST_BUILTINS {
            let id = shader.find_builtin(builtin).filter(|_| shader.uses(builtin));
            // The rasteriser numbers the primitives, unless a stage has.
            let is_generated = |id: VariableId| {
                builtin == BuiltinVariable::PrimitiveID && shader[id].storage == Storage::In
            };
            if let Some(id) = id.filter(|&id| !is_generated(id)) {
                signatures.add(shader[id].storage, port(shader, id, Semantic::Builtin(builtin)));
            }
            for &(storage, port) in
                members.iter().filter(|it| it.1.semantic == Semantic::Builtin(builtin))
            {
                signatures.add(storage, port);
            }
        }
        signatures
    }

    fn add(&mut self, storage: Storage, port: Port) {
        let list = if port.qualifiers.contains(Qualifiers::PATCH) {
            &mut self.patch
        } else if storage == Storage::In {
            &mut self.inputs
        } else if port.qualifiers.contains(Qualifiers::PER_PRIMITIVE) {
            &mut self.primitive
        } else {
            &mut self.outputs
        };
        list.push(port);
    }
}

/// The length of a built-in array.
pub(super) fn length_of(shader: &Shader, ty: Type) -> u32 {
    shader.types.array_length(ty).unwrap_or(1)
}

fn port(shader: &Shader, id: VariableId, semantic: Semantic) -> Port {
    let variable = &shader[id];
    let ty = per_vertex_type(shader, variable);
    Port {
        semantic,
        ty,
        length: length_of(shader, ty),
        qualifiers: variable.qualifiers,
        variable: Some(id),
    }
}

fn position(shader: &Shader, storage: Storage) -> Port {
    let variable =
        shader.find_builtin(BuiltinVariable::Position).filter(|_| storage == Storage::Out);
    let mut qualifiers = variable.map_or(Qualifiers::empty(), |id| shader[id].qualifiers);
    qualifiers.set(
        Qualifiers::INVARIANT,
        qualifiers.contains(Qualifiers::INVARIANT) || shader.properties.invariant_all,
    );
    Port {
        semantic: Semantic::Builtin(BuiltinVariable::Position),
        ty: Type::VEC4,
        length: 1,
        qualifiers,
        variable,
    }
}

/// The members of `gl_in`, `gl_out` and the blocks of a mesh that the shader names.
fn used_members(shader: &Shader) -> Vec<(Storage, Port)> {
    let mut members: Vec<(Storage, Port)> = Vec::new();
    if matches!(shader.stage(), Stage::Vertex | Stage::Fragment | Stage::Compute) {
        return members;
    }
    for node in shader.find(Kind::Field) {
        let (Op::Field(position), [block]) = (shader.op(node), shader.operands(node)) else {
            continue;
        };
        let field = &shader.types.fields(shader.ty(block))[position as usize];
        let (Some(builtin), Some(id)) = (field.builtin, shader.root_variable(block)) else {
            continue;
        };
        let semantic = Semantic::Builtin(builtin);
        let storage = shader[id].storage;
        if !members.iter().any(|(other, port)| *other == storage && port.semantic == semantic) {
            let qualifiers = shader[id].qualifiers & Qualifiers::PER_PRIMITIVE;
            members.push((
                storage,
                Port {
                    semantic,
                    ty: field.ty,
                    length: length_of(shader, field.ty),
                    qualifiers,
                    variable: None,
                },
            ));
        }
    }
    members
}

/// The `earlier` stage's ports, with this one's variables. What that lacks comes last.
fn repeat(earlier: Vec<Port>, own: &[Port]) -> Vec<Port> {
    let mut ports = Vec::new();
    for port in &earlier {
        ports.push(match own.iter().find(|other| other.semantic == port.semantic) {
            Some(&own) if port.ty.is_array() => Port { length: port.length, ..own },
            Some(&own) => own,
            None => Port { variable: None, ..*port },
        });
    }
    let is_new = |port: &&Port| earlier.iter().all(|other| other.semantic != port.semantic);
    ports.extend(own.iter().filter(is_new));
    ports
}
