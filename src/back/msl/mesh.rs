//! Mesh shaders, and the task shaders that MSL calls object functions.
//!
//! The outputs of a mesh shader are `threadgroup` arrays. A pass has moved `SetMeshOutputsEXT` to
//! the end of `main`, where it stands for the loops that hand them to Metal.

use super::Printer;
use crate::back::text::{Precedence, Usage};
use crate::diagnostic::Span;
use crate::dialect::Stage;
use crate::tree::{
    BuiltinVariable, Field, LayoutKey, NodeId, Qualifiers, Storage, Type, Variable, VariableId,
    find_main,
};

/// More than a function of Metal can pass on.
const MOST_MEMBERS: usize = 128;

/// The members of a vertex or a primitive.
#[derive(Default)]
pub(super) struct Members {
    declarations: Vec<String>,
    /// Each member, and what is stored there for the vertex or primitive `cf_2i`.
    stores: Vec<(String, String)>,
}

#[derive(Default)]
pub(super) struct Mesh {
    vertex: Members,
    primitive: Members,
}

impl Members {
    fn add(&mut self, ty: &str, name: &str, attribute: &str, value: Option<String>) {
        self.declarations.push(format!("{ty} {name} [[{attribute}]]"));
        self.stores.extend(value.map(|value| (name.to_owned(), value)));
    }
}

impl Printer<'_> {
    /// Its name, the variable that has the indices, and how many each primitive has.
    fn topology(&self) -> (&'static str, BuiltinVariable, u32) {
        let layout = &self.shader.properties.output;
        if layout.has(LayoutKey::Points) {
            ("point", BuiltinVariable::PrimitivePointIndicesEXT, 1)
        } else if layout.has(LayoutKey::Lines) {
            ("line", BuiltinVariable::PrimitiveLineIndicesEXT, 2)
        } else {
            ("triangle", BuiltinVariable::PrimitiveTriangleIndicesEXT, 3)
        }
    }

    fn most(&self, key: LayoutKey) -> u32 {
        self.shader.properties.output.get(key).unwrap_or(1).max(1)
    }

    /// The parameters that only an object or a mesh function has.
    pub(super) fn mesh_parameters(&mut self) -> Vec<String> {
        let shader = self.shader;
        let mut parameters = Vec::new();
        if shader.stage() == Stage::Task {
            parameters.push("mesh_grid_properties cf_2grid".to_owned());
        } else if shader.stage() == Stage::Mesh {
            let [vertices, primitives] =
                [LayoutKey::MaxVertices, LayoutKey::MaxPrimitives].map(|key| self.most(key));
            if vertices > 256 || primitives > 512 {
                self.refuse(Span::NONE, "meshes of more than 256 vertices or 512 primitives");
            }
            let has_members = !self.language.mesh.primitive.declarations.is_empty();
            let primitive = if has_members { "cf_2Primitive" } else { "void" };
            let (topology, ..) = self.topology();
            let sizes = format!("{vertices}, {primitives}");
            parameters.push(format!(
                "mesh<Outputs, {primitive}, {sizes}, topology::{topology}> cf_2mesh"
            ));
        } else {
            return parameters;
        }
        let mut globals = shader.globals().map(|(id, _)| id);
        if let Some(payload) =
            globals.find(|&it| matches!(shader[it].storage, Storage::Extended(_)))
        {
            parameters
                .push(self.captured(|this| this.parameter_for_global(payload)) + " [[payload]]");
        }
        parameters
    }

    pub(super) fn emit_mesh_tasks(&mut self, call: NodeId) {
        if !self.language.usages.is_in_main {
            self.refuse(self.shader.span(call), "function that ends an invocation");
        }
        self.put("cf_2grid.set_threadgroups_per_grid(");
        self.call("uint3", self.shader.children(call));
        self.put(")");
    }

    /// Writes the statement `call`. Each invocation hands over a share of the mesh.
    pub(super) fn hand_over_mesh(&mut self, call: NodeId) {
        let shader = self.shader;
        let last = find_main(shader).and_then(|(_, body)| shader.children(body).last());
        if last != Some(&call) {
            self.refuse(shader.span(call), "way to write a mesh before the end of the function");
        }
        let mut mesh = Mesh::default();
        self.builtin_members(&mut mesh);
        for (id, _) in shader.globals().filter(|&(id, _)| shader[id].storage == Storage::Out) {
            let is_per_primitive = shader[id].qualifiers.contains(Qualifiers::PER_PRIMITIVE);
            let members = if is_per_primitive { &mut mesh.primitive } else { &mut mesh.vertex };
            self.at(shader[id].span, |this| this.located_members(id, members));
        }
        let [vertices, primitives] = shader.operands(call);
        self.clause("cf_2mesh.set_primitive_count(", primitives, ");\n");
        self.indent();
        self.shared_loop(vertices, |this| this.hand_over("Outputs", "vertex", &mesh.vertex));
        self.put("\n");
        self.indent();
        self.shared_loop(primitives, |this| {
            if !mesh.primitive.declarations.is_empty() {
                this.hand_over("cf_2Primitive", "primitive", &mesh.primitive);
            }
            let (_, _, corners) = this.topology();
            for corner in 0..corners {
                let index = this.vertex_index(corner);
                let text = format!("cf_2mesh.set_index({corners}u * cf_2i + {corner}u, {index});");
                this.line(|this| this.put(&text));
            }
        });
        self.language.mesh = mesh;
    }

    fn shared_loop(&mut self, count: NodeId, body: impl FnOnce(&mut Self)) {
        self.put("for (uint cf_2i = gl_LocalInvocationIndex; cf_2i < ");
        self.expression(count, Precedence::PREFIX);
        self.put("; cf_2i += ");
        for axis in 0..3 {
            self.put(if axis == 0 { "" } else { " * " });
            self.work_group_axis(axis);
        }
        self.put(") ");
        self.braces(1, body);
    }

    fn hand_over(&mut self, ty: &str, kind: &str, members: &Members) {
        self.line(|this| this.put_all(&[ty, " out = {};"]));
        for (member, value) in &members.stores {
            self.line(|this| this.put_all(&["out.", member, " = ", value, ";"]));
        }
        self.line(|this| this.put_all(&["cf_2mesh.set_", kind, "(cf_2i, out);"]));
    }

    /// The built-in output, if the text names it.
    fn named_output(&self, builtin: BuiltinVariable) -> Option<VariableId> {
        self.shader.find_builtin(builtin).filter(|&id| self.language.usages.has(id, Usage::NAMED))
    }

    /// The index of the vertex at `corner` of the primitive `cf_2i`.
    fn vertex_index(&self, corner: u32) -> String {
        let (_, indices, corners) = self.topology();
        if self.named_output(indices).is_none() {
            return "uchar(0)".to_owned();
        }
        let component = if corners == 1 { "" } else { [".x", ".y", ".z"][corner as usize] };
        let last = self.most(LayoutKey::MaxVertices) - 1;
        format!("uchar(min({}[cf_2i]{component}, {last}u))", indices.name())
    }

    /// The members of the built-in `block` that the shader uses.
    fn selected_members(&self, block: BuiltinVariable) -> Vec<(BuiltinVariable, Field)> {
        let types = &self.shader.types;
        let Some(id) = self.named_output(block) else { return Vec::new() };
        let fields = types.fields(types.innermost(self.shader[id].ty)).iter();
        fields
            .filter(|it| it.is_selected)
            .filter_map(|it| Some((it.builtin?, it.clone())))
            .collect()
    }

    fn builtin_members(&mut self, mesh: &mut Mesh) {
        use BuiltinVariable::*;
        let mut position = ("position", None);
        // Metal has no cull distances, but a mesh can drop a primitive itself.
        let mut reasons_to_cull = Vec::new();
        for (builtin, field) in self.selected_members(MeshVerticesEXT) {
            let name = builtin.name();
            let value = format!("gl_MeshVerticesEXT[cf_2i].{name}");
            let planes = 0..self.shader.types.array_length(field.ty).unwrap_or(1);
            match builtin {
                Position if self.is_exact(field.qualifiers) => {
                    position = ("position, invariant", Some(value));
                }
                Position => position.1 = Some(value),
                PointSize if self.topology().0 == "point" => {
                    mesh.vertex.add("float", name, "point_size", Some(value));
                }
                ClipDistance => {
                    let array = format!("float {name} [[clip_distance]] [{}]", planes.end);
                    mesh.vertex.declarations.push(array);
                    for plane in planes {
                        let value = format!("{value}[{plane}]");
                        mesh.vertex.stores.push((format!("{name}[{plane}]"), value.clone()));
                        let [copy, attribute] = super::interface::clip_varying(plane);
                        mesh.vertex.add("float", &copy, &attribute, Some(value));
                    }
                }
                CullDistance => reasons_to_cull.extend(planes.map(|it| self.is_behind_plane(it))),
                _ => {}
            }
        }
        mesh.vertex.add("float4", Position.name(), position.0, position.1);
        for (builtin, field) in self.selected_members(MeshPrimitivesEXT) {
            let value = format!("gl_MeshPrimitivesEXT[cf_2i].{}", builtin.name());
            match (builtin, super::interface::attribute(builtin, Stage::Mesh)) {
                (CullPrimitiveEXT, _) => reasons_to_cull.push(value),
                (_, Some((attribute, _))) => {
                    let value = Some(format!("uint({value})"));
                    mesh.primitive.add("uint", builtin.name(), attribute, value);
                }
                (_, None) => self.warn_of_shading_rate(field.span),
            }
        }
        if !reasons_to_cull.is_empty() {
            let value = Some(reasons_to_cull.join(" || "));
            mesh.primitive.add("bool", CullPrimitiveEXT.name(), "primitive_culled", value);
        }
    }

    /// Whether each vertex of the primitive `cf_2i` has a negative cull distance from `plane`.
    fn is_behind_plane(&self, plane: u32) -> String {
        let is_behind = |corner| {
            let index = self.vertex_index(corner);
            format!("gl_MeshVerticesEXT[{index}].gl_CullDistance[{plane}] < 0.0f")
        };
        let (_, _, corners) = self.topology();
        format!("({})", Vec::from_iter((0..corners).map(is_behind)).join(" && "))
    }

    /// Adds a member for each location of the output `id`.
    fn located_members(&mut self, id: VariableId, members: &mut Members) {
        let variable = &self.shader[id];
        if variable.layout.has(LayoutKey::Component) {
            return self.refuse_for_now(variable.span, "`component` on the outputs of a mesh");
        }
        let name = self.captured(|this| this.global_name(id));
        let mut leaves = Vec::new();
        self.leaves(self.shader.types.part_type(variable.ty, 0), String::new(), &mut leaves);
        let first = variable.layout.get(LayoutKey::Location).unwrap_or(0);
        let is_whole = leaves.len() == 1;
        for (position, (ty, path)) in (0..).zip(leaves) {
            self.check_port(&Variable { ty, ..variable.clone() });
            let location = first.saturating_add(position);
            let member = if is_whole { name.clone() } else { format!("cf_2location_{location}") };
            let is_named = self.language.usages.has(id, Usage::NAMED);
            let value = is_named.then(|| format!("{name}[cf_2i]{path}"));
            members.add(&self.type_text(ty), &member, &format!("user(locn{location})"), value);
        }
    }

    /// Adds each scalar and vector of a `ty`, with the text that selects it.
    fn leaves(&mut self, ty: Type, path: String, leaves: &mut Vec<(Type, String)>) {
        if ty.is_scalar() || ty.is_vector() {
            return leaves.push((ty, path));
        }
        for position in 0..self.shader.types.part_count(ty) {
            if leaves.len() >= MOST_MEMBERS {
                return self.refuse(Span::NONE, "outputs with so many locations");
            }
            let step = match ty.struct_id() {
                Some(id) => self.captured(|this| {
                    this.put(".");
                    this.symbol(this.symbols.field(id, position as usize));
                }),
                None => format!("[{position}]"),
            };
            self.leaves(self.shader.types.part_type(ty, position), path.clone() + &step, leaves);
        }
    }

    /// Defines the types of a vertex and of a primitive.
    pub(super) fn mesh_structs(&mut self) {
        let Mesh { vertex, primitive } = std::mem::take(&mut self.language.mesh);
        for (name, members) in [("Outputs", vertex), ("cf_2Primitive", primitive)] {
            if !members.declarations.is_empty() {
                let lines = members.declarations.join(";\n    ");
                self.put_all(&["\nstruct ", name, " {\n    ", &lines, ";\n};\n"]);
            }
        }
    }
}
