//! Hull and domain shaders.
//!
//! A hull shader has two entry points: `main` for each vertex, and a function for the constants of
//! the patch. Both run the source's `main`, which `serialize-patch` has prepared for that.

use super::Printer;
use super::entry_point::chosen;
use super::signature::Port;
use crate::back::text::Usage;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Stage;
use crate::tree::{BuiltinVariable, LayoutKey, Shader, Storage};

impl<'a> Printer<'a> {
    /// The tessellation evaluation shader of the program, which decides how a patch is cut.
    fn evaluation_shader(&self) -> Option<&'a Shader> {
        let [_, next] = self.language.neighbors;
        [Some(self.shader), next]
            .into_iter()
            .flatten()
            .find(|it| it.stage() == Stage::TessEvaluation)
    }

    pub(super) fn domain(&self) -> &'static str {
        let choices = [(LayoutKey::Quads, "quad"), (LayoutKey::Isolines, "isoline")];
        self.evaluation_shader()
            .and_then(|it| chosen(&it.properties.input, &choices))
            .unwrap_or("tri")
    }

    /// The numbers of outer and inner levels of the domain.
    pub(super) fn level_counts(&self) -> [u32; 2] {
        match self.domain() {
            "tri" => [3, 1],
            "quad" => [4, 2],
            _ => [2, 0],
        }
    }

    pub(super) fn output_vertices(&self) -> u32 {
        self.shader.properties.output.get(LayoutKey::Vertices).unwrap_or(1)
    }

    /// The size of the input patch, if only the host knows it. HLSL needs it, so it is a macro.
    pub(super) fn guessed_patch_size(&self) -> Option<u32> {
        let [previous, _] = self.language.neighbors;
        match self.shader.stage() {
            Stage::TessControl => Some(self.output_vertices()),
            Stage::TessEvaluation if previous.is_none_or(|it| it.stage() != Stage::TessControl) => {
                Some(self.level_counts()[0])
            }
            _ => None,
        }
    }

    pub(super) fn patch_size(&mut self) {
        let [previous, _] = self.language.neighbors;
        match previous.and_then(|it| it.properties.output.get(LayoutKey::Vertices)) {
            Some(count) => self.number(count),
            None => self.put("CF_PATCH_VERTICES"),
        }
    }

    pub(super) fn hull_entry_points(&mut self) {
        self.patch_function();
        self.stage_attributes();
        self.head("main", "Outputs");
        self.put("    cf_2main();\n    return output[gl_InvocationID];\n}\n");
    }

    fn patch_function(&mut self) {
        let shader = self.shader;
        if let Some(id) = shader.find_builtin(BuiltinVariable::InvocationID) {
            self.language.usages.name(id);
        }
        self.head("cf_2patch", "Patch");
        self.put("    cf_2main();\n");
        self.copy_levels(|packed, level| format!("    {packed} = {level};\n"));
        self.put("    return patch;\n}\n\n");
    }

    /// Writes what `copy` makes of each level in `patch`, and of the same in GLSL's array.
    pub(super) fn copy_levels(&mut self, copy: impl Fn(&str, &str) -> String) {
        let arrays = [
            ("outer", BuiltinVariable::TessLevelOuter),
            ("inner", BuiltinVariable::TessLevelInner),
        ];
        for ((member, builtin), count) in arrays.into_iter().zip(self.level_counts()) {
            let id = self.shader.find_builtin(builtin);
            for index in (0..count)
                .filter(|_| id.is_some_and(|id| self.language.usages.has(id, Usage::NAMED)))
            {
                let packed = format!("patch.cf_2{member}[{index}]");
                self.out.push_str(&copy(&packed, &format!("{}[{index}]", builtin.name())));
            }
        }
    }

    pub(super) fn hull_attributes(&mut self) {
        let Some(evaluation) = self.evaluation_shader() else {
            let message = "a hull shader states the domain and the spacing of the next stage";
            let note = "translate it together with its tessellation evaluation shader";
            return self.fail(Diagnostic::error(Span::NONE, message).with_note(note));
        };
        let layout = &evaluation.properties.input;
        let spacings = [
            (LayoutKey::FractionalEvenSpacing, "fractional_even"),
            (LayoutKey::FractionalOddSpacing, "fractional_odd"),
        ];
        let topologies = [
            (LayoutKey::PointMode, "point"),
            (LayoutKey::Isolines, "line"),
            (LayoutKey::Cw, "triangle_cw"),
        ];
        self.put(&format!(
            "[domain(\"{}\")]\n[partitioning(\"{}\")]\n[outputtopology(\"{}\")]\n\
             [outputcontrolpoints({})]\n[patchconstantfunc(\"cf_2patch\")]\n",
            self.domain(),
            chosen(layout, &spacings).unwrap_or("integer"),
            chosen(layout, &topologies).unwrap_or("triangle_ccw"),
            self.output_vertices(),
        ));
    }

    pub(super) fn patch_struct(&mut self, ports: &[Port]) {
        let [outer, inner] = self.level_counts();
        self.put(&format!("struct Patch {{\n    float cf_2outer[{outer}] : SV_TessFactor;\n"));
        if inner > 0 {
            self.put(&format!("    float cf_2inner[{inner}] : SV_InsideTessFactor;\n"));
        }
        ports.iter().for_each(|port| self.port(port, Storage::Out));
        self.put("};\n");
    }
}
