//! Direct3D's limits, past which FXC and DXC reject a shader. A specialisation constant counts with
//! its default.

use super::Printer;
use super::distances::MOST_DISTANCES;
use super::signature::{Port, Semantic};
use crate::back::text::Usage;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::interface::{Layouts, Packing, Rules};
use crate::tree::{BuiltinVariable, LayoutKey, Qualifiers, Storage};

const CONSTANT_BUFFER_BYTES: u64 = 65536;
const SHARED_BYTES: u64 = 32768;
const MESH_SHARED_BYTES: u64 = 28672;
const PAYLOAD_BYTES: u64 = 16384;
const SIGNATURE_REGISTERS: u64 = 32;
const GEOMETRY_COMPONENTS: u64 = 1024;

impl Printer<'_> {
    /// Checks what the text has named.
    pub(super) fn check_limits(&mut self) {
        self.check_memory();
        self.check_signatures();
        self.check_invocations();
    }

    fn at_most(&mut self, span: Span, limit: u64, what: &str, count: u64) {
        if count > limit {
            let message = format!("Direct3D allows {limit} {what}, and this needs {count}");
            self.fail(Diagnostic::error(span, message));
        }
    }

    fn check_memory(&mut self) {
        let shader = self.shader;
        let mut layouts = Layouts::new(&shader.types);
        let tight = Rules::new(Packing::Scalar);
        let most_shared =
            if shader.stage() == Stage::Mesh { MESH_SHARED_BYTES } else { SHARED_BYTES };
        let mut shared = 0;
        for (id, _) in shader.globals() {
            let variable = &shader[id];
            if !self.language.usages.has(id, Usage::NAMED) {
                continue;
            }
            match (variable.storage, shader.types.block(variable.ty)) {
                (Storage::Uniform, Some(block)) => {
                    let size = layouts.block_size(block, Rules::of_block(shader, id));
                    let what = "bytes in a constant buffer";
                    self.at_most(variable.span, CONSTANT_BUFFER_BYTES, what, size.into());
                }
                (Storage::Shared, _) => {
                    shared += u64::from(layouts.extent(variable.ty, tight).size);
                    self.at_most(variable.span, most_shared, "bytes of shared memory", shared);
                }
                (Storage::Extended(_), _) => {
                    let size = layouts.extent(variable.ty, tight).size;
                    self.at_most(variable.span, PAYLOAD_BYTES, "bytes in a payload", size.into());
                }
                _ => {}
            }
        }
    }

    fn check_signatures(&mut self) {
        let shader = self.shader;
        let signatures = std::mem::take(&mut self.language.signatures);
        let inputs = match shader.stage() {
            Stage::Vertex => signatures.inputs.len() as u64,
            _ => registers(&signatures.inputs),
        };
        self.at_most(Span::NONE, SIGNATURE_REGISTERS, "registers of inputs", inputs);
        let outputs = registers(&signatures.outputs);
        self.at_most(Span::NONE, SIGNATURE_REGISTERS, "registers of outputs", outputs);
        for ports in [&signatures.inputs, &signatures.outputs] {
            let distances = ports.iter().filter(|it| is_distances(it)).map(components).sum();
            self.at_most(Span::NONE, MOST_DISTANCES.into(), "clip and cull distances", distances);
        }
        if shader.stage() == Stage::Geometry {
            let vertices = shader.properties.output.get(LayoutKey::MaxVertices).unwrap_or(1);
            let count =
                u64::from(vertices) * signatures.outputs.iter().map(components).sum::<u64>();
            let what = "components of output from a geometry shader";
            self.at_most(Span::NONE, GEOMETRY_COMPONENTS, what, count);
        }
        self.language.signatures = signatures;
    }

    fn check_invocations(&mut self) {
        let properties = &self.shader.properties;
        let stage = self.shader.stage();
        if stage.has_work_groups() {
            let size = properties.work_group_size().map(u64::from);
            let count = size.into_iter().fold(1, u64::saturating_mul);
            let limit = if stage == Stage::Compute { 1024 } else { 128 };
            self.at_most(Span::NONE, limit, "invocations in a work group of this stage", count);
            if stage == Stage::Compute {
                self.at_most(Span::NONE, 64, "invocations along z", size[2]);
            }
        }
        let (input, output) = (&properties.input, &properties.output);
        let counts = [
            (Stage::Geometry, input.get(LayoutKey::Invocations), 32, "instances of a primitive"),
            (Stage::TessControl, output.get(LayoutKey::Vertices), 32, "vertices in a patch"),
            (Stage::Mesh, output.get(LayoutKey::MaxVertices), 256, "vertices in a mesh"),
            (Stage::Mesh, output.get(LayoutKey::MaxPrimitives), 256, "primitives in a mesh"),
        ];
        for (_, count, limit, what) in counts.into_iter().filter(|it| it.0 == stage) {
            self.at_most(Span::NONE, limit, what, count.unwrap_or(0).into());
        }
    }
}

fn is_distances(port: &Port) -> bool {
    use BuiltinVariable::{ClipDistance, CullDistance};
    matches!(port.semantic, Semantic::Builtin(ClipDistance | CullDistance))
}

fn components(port: &Port) -> u64 {
    if port.ty.is_array() { port.length.into() } else { port.ty.components().into() }
}

/// The compilers put each member into the first register that has room for it, and whose other
/// members are interpolated alike.
fn registers(ports: &[Port]) -> u64 {
    let interpolations =
        Qualifiers::FLAT | Qualifiers::NOPERSPECTIVE | Qualifiers::CENTROID | Qualifiers::SAMPLE;
    let mut registers: Vec<(Qualifiers, u64)> = Vec::new();
    let mut distances = 0;
    for port in ports {
        let size = components(port);
        if is_distances(port) {
            distances += size;
            continue;
        }
        let is_flat = port.ty.is_integer() || port.qualifiers.contains(Qualifiers::FLAT);
        let kind = if is_flat { Qualifiers::FLAT } else { port.qualifiers & interpolations };
        match registers.iter_mut().find(|(other, used)| *other == kind && used + size <= 4) {
            Some((_, used)) => *used += size,
            None => registers.push((kind, size)),
        }
    }
    registers.len() as u64 + distances.div_ceil(4)
}
