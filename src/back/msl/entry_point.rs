//! The entry point, which has all that is global in GLSL as a parameter or a local.

use std::ops::Range;

use super::interface::clip_varying;
use super::resource::SIZES_SLOT;
use super::{ENTRY_POINT, Need, Printer};
use crate::back::text::{Usage, is_sample_mask, port_type};
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, Known, NodeId, Op, Storage, VariableId};

impl Printer<'_> {
    /// Returns the head of the entry point and the rest. The rest is written first, to find what
    /// it needs.
    pub(super) fn entry_point(&mut self, body: NodeId) -> [Range<usize>; 2] {
        let shader = self.shader;
        let start = self.out.len();
        let scope = self.symbols.enter_scope();
        self.language.usages.is_in_main = true;
        self.depth = 1;
        self.statements(shader.children(body));
        if self.has_outputs() && !shader.always_ends_in(body, |op| op == Op::Return) {
            self.line(Self::return_outputs);
        }
        self.put("}\n");
        self.symbols.leave_scope(scope);
        let rest = start..self.out.len();
        let head = self.section(Self::head);
        self.depth = 0;
        [head, rest]
    }

    /// The built-in outputs that are variables of their own.
    fn copied_outputs(&self) -> Vec<VariableId> {
        let mut outputs = self.language.outputs.clone();
        outputs.retain(|&id| {
            self.shader[id].builtin.is_some() && !self.is_member_of_outputs(&self.shader[id])
        });
        outputs
    }

    pub(super) fn return_outputs(&mut self) {
        for id in self.copied_outputs() {
            let variable = &self.shader[id];
            let name = variable.builtin.map_or("", |builtin| builtin.name());
            match self.shader.types.array_length(variable.ty) {
                _ if self.is_ignored(variable) => {}
                _ if is_sample_mask(variable) => {
                    self.put(&format!("out.{name} = uint({name}[0]); "))
                }
                Some(length) => {
                    for index in 0..length {
                        self.put(&format!("out.{name}[{index}] = {name}[{index}]; "));
                    }
                }
                None => self.put(&format!("out.{name} = uint({name}); ")),
            }
        }
        for plane in 0..self.clip_planes(Storage::Out) {
            let [copy, _] = clip_varying(plane);
            self.put(&format!("out.{copy} = gl_ClipDistance[{plane}]; "));
        }
        self.put(if self.has_outputs() { "return out;" } else { "return;" });
    }

    fn head(&mut self) {
        let shader = self.shader;
        let mut statements = self.captured(Self::locals);
        let mut parameters = self.mesh_parameters();
        if self.has_inputs() {
            parameters.push("Inputs in [[stage_in]]".to_owned());
        }
        for (_, id) in shader.builtins() {
            if shader[id].storage == Storage::In
                && self.language.own_needs.contains(&Need::Variable(id))
            {
                parameters.extend(self.builtin_parameter(id, &mut statements));
            }
        }
        let sample_index = "uint cf_2SampleID [[sample_id]]".to_owned();
        if self.language.own_needs.contains(&Need::SampleIndex)
            && !parameters.contains(&sample_index)
        {
            parameters.push(sample_index);
        }
        if self.language.own_needs.contains(&Need::QuadIndex) {
            parameters.push("uint cf_2lane [[thread_index_in_quadgroup]]".to_owned());
        }
        parameters.append(&mut self.resource_parameters(&mut statements));
        if self.language.own_needs.contains(&Need::Sizes) {
            parameters
                .push(format!("constant _mslBufferSizes& cf_2sizes [[buffer({SIZES_SLOT})]]"));
        }

        self.mark_main();
        if self.shader.properties.tests_early() {
            self.put("[[early_fragment_tests]]\n");
        }
        self.put(match shader.stage() {
            Stage::Vertex => "vertex ",
            Stage::Fragment => "fragment ",
            Stage::Task => "[[object]] ",
            Stage::Mesh => "[[mesh]] ",
            _ => "kernel ",
        });
        self.put_all(&[if self.has_outputs() { "Outputs " } else { "void " }, ENTRY_POINT]);
        match &parameters[..] {
            [] => self.put("() {\n"),
            [only] if !self.has_marks => self.put_all(&["(", only, ") {\n"]),
            _ => self.put_all(&["(\n    ", &parameters.join(",\n    "), "\n) {\n"]),
        }
        self.put(&statements);
    }

    /// Declares `out`, and what GLSL has as private or shared globals.
    fn locals(&mut self) {
        let shader = self.shader;
        if self.has_outputs() {
            self.put("    Outputs out = {};\n");
        }
        for id in self.copied_outputs() {
            self.line(|this| {
                this.declarator_of_global(id);
                this.put(" = {};");
            });
        }
        let is_mesh = shader.stage() == Stage::Mesh;
        for (_, id) in
            shader.builtins().filter(|&(_, id)| is_mesh && shader[id].storage == Storage::Out)
        {
            if self.language.usages.has(id, Usage::NAMED) {
                self.threadgroup_variable(id);
            }
        }
        let declarations = self.globals_backwards(|this, id, declaration| {
            if this.is_at_program_scope(id) || !this.language.usages.has(id, Usage::NAMED) {
                return;
            }
            match shader[id].storage {
                Storage::Shared => this.threadgroup_variable(id),
                Storage::Out if is_mesh => this.threadgroup_variable(id),
                Storage::Global => this.line(|this| {
                    this.declarator_of_global(id);
                    this.initializer(id, Known::Nothing, declaration);
                    this.put(";");
                }),
                _ => {}
            }
        });
        self.put(&declarations);
    }

    fn threadgroup_variable(&mut self, id: VariableId) {
        self.line(|this| {
            this.put("threadgroup ");
            this.declarator_of_global(id);
            this.put(";");
        });
    }

    fn declarator_of_global(&mut self, id: VariableId) {
        let variable = &self.shader[id];
        self.warn_if_precise(variable.qualifiers, variable.span);
        self.at(variable.span, |this| this.type_name(variable.ty));
        self.put(" ");
        self.global_name(id);
    }

    /// Returns any parameter for a built-in input, and adds any statement that converts it.
    fn builtin_parameter(&mut self, id: VariableId, statements: &mut String) -> Option<String> {
        let variable = &self.shader[id];
        let name = variable.builtin.map_or("", |builtin| builtin.name());
        let [given, wanted] = [port_type(variable), variable.ty].map(|ty| self.type_text(ty));
        if variable.builtin == Some(BuiltinVariable::ClipDistance) {
            let planes = 0..self.clip_planes(Storage::In);
            let members = Vec::from_iter(planes.map(|it| format!("in.{}", clip_varying(it)[0])));
            *statements += &format!("    {wanted} {name} = {{{}}};\n", members.join(", "));
            return None;
        }
        let attribute = self.captured(|this| this.builtin_attribute(variable));
        if given == wanted {
            return Some(format!("{given} {name}{attribute}"));
        }
        let parameter = format!("cf_2{}", &name["gl_".len()..]);
        *statements += &format!("    {wanted} {name} = {{int({parameter})}};\n");
        Some(format!("{given} {parameter}{attribute}"))
    }
}
