//! A whole shader, and the rules that only its end can decide.

use super::{Checker, error, forbid};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Extension, Feature, Limit};
use crate::tree::{
    Builtin, BuiltinVariable, CallGraph, FunctionId, Kind, LayoutGroup, LayoutKey, NodeId, Shader,
    StaticUse, Storage, Subtree, Type, VariableId, find_main, missing_main,
};

impl Checker<'_> {
    /// Checks that the dialect has the shader's stage.
    pub fn check_stage(&mut self, span: Span) {
        let stage = self.stage();
        if self.allows_silently(stage.availability()) {
            return;
        }
        let what = stage.a_shader();
        if let Err(error) = self.require_available(stage.availability(), span, &what) {
            self.stop(error);
        }
    }

    /// Adds the declarations and functions on the stack to the root.
    pub fn add_globals(&mut self) {
        let end = self.shader.children(Shader::ROOT).len();
        self.shader.splice(Shader::ROOT, end..end, self.stack.drain(..).map(Subtree));
    }

    /// Completes the shader. `is_empty` if its source has no code at all.
    pub fn finish_unit(&mut self, is_empty: bool) {
        let is_es = self.is_es();
        self.shader.properties.float_precision = self.scopes.default_precision(Type::FLOAT, is_es);
        self.shader.properties.int_precision = self.scopes.default_precision(Type::INT, is_es);
        if self.context.log.errors == 0 {
            let finished = self.finish_prelude();
            self.report_failure(finished);
        }
        self.finish_skipping();
        if self.context.log.errors > 0 {
            return self.point_at_later_functions();
        }
        self.check_reads();
        let checks = [
            self.check_main(is_empty),
            self.finish_array_sizes(),
            self.check_calls(),
            self.check_omitted_outputs(),
            self.check_exclusive_outputs(),
            self.check_derivative_groups(),
            self.check_shared_blocks(),
            self.check_mesh_indices(),
            self.check_mesh_counts(),
            self.check_tile_images(),
            self.check_post_depth_coverage(),
            self.check_pixel_local_storage(),
            self.check_yuv_output_is_alone(),
            self.check_yuv_standards_are_private(),
        ];
        for checked in checks {
            self.report_failure(checked);
        }
    }

    fn check_main(&mut self, is_empty: bool) -> Result<()> {
        if is_empty && self.is_es() {
            self.context.forgive_as_glslang(error(Span::NONE, "the shader is empty"))?;
        }
        // Outside WebGL, only linking needs a `main`.
        if self.dialect().is_webgl() && find_main(self.shader).is_none() {
            return Err(missing_main(self.shader));
        }
        Ok(())
    }

    fn check_derivative_groups(&self) -> Result<()> {
        let properties = &self.shader.properties;
        let Some(group) = properties.derivative_group() else {
            let is_needed = self.dialect().has(Feature::ComputeDerivatives)
                && self.is_enabled(Extension::KHR_compute_shader_derivatives);
            let message = "derivatives in a work group need `layout(derivative_group_...) in;`";
            return forbid(is_needed, Span::NONE, message);
        };
        let [x, y, z] = properties.work_group_size();
        let (fits, message) = if group == LayoutKey::DerivativeGroupQuads {
            (x % 2 == 0 && y % 2 == 0, "a work group of quads must have an even width and height")
        } else {
            (x.wrapping_mul(y).wrapping_mul(z) % 4 == 0, "the work group must be a multiple of 4")
        };
        let is_specialized = properties.work_group_ids().iter().any(Option::is_some);
        forbid(!fits && !is_specialized, Span::NONE, message)
    }

    /// `shared` blocks all start at one address, which leaves no place for other shared variables.
    fn check_shared_blocks(&self) -> Result<()> {
        if !self.dialect().has(Feature::SharedBlocks) {
            return Ok(());
        }
        let shader = &*self.shader;
        let find = |wants_block: bool| {
            shader.globals().map(|(id, _)| &shader[id]).find(|variable| {
                variable.storage == Storage::Shared
                    && shader.types.block(variable.ty).is_some() == wants_block
            })
        };
        let Some((_, plain)) = find(true).zip(find(false)) else { return Ok(()) };
        Err(error(plain.span, "beside a `shared` block, all shared memory must be in blocks"))
    }

    /// A mesh shader has only the array of indices that suits its primitive.
    fn check_mesh_indices(&self) -> Result<()> {
        let primitive = self.shader.properties.output.choice(LayoutGroup::Primitive);
        let Some(primitive) = primitive else { return Ok(()) };
        for (builtin, wanted) in [
            (BuiltinVariable::PrimitivePointIndicesEXT, LayoutKey::Points),
            (BuiltinVariable::PrimitiveLineIndicesEXT, LayoutKey::Lines),
            (BuiltinVariable::PrimitiveTriangleIndicesEXT, LayoutKey::Triangles),
        ] {
            if let Some(variable) = self.shader.find_builtin(builtin).map(|id| &self.shader[id])
                && variable.static_use.contains(StaticUse::NAMED)
                && primitive != wanted
            {
                let predicate = format!("needs `layout({}) out;`", wanted.name());
                return Err(self.name_error(variable.name, variable.span, &predicate));
            }
        }
        Ok(())
    }

    fn check_mesh_counts(&self) -> Result<()> {
        let shader = &*self.shader;
        for call in shader.find(Builtin::SetMeshOutputsEXT) {
            let keys = [LayoutKey::MaxVertices, LayoutKey::MaxPrimitives];
            for (&count, key) in shader.children(call).iter().zip(keys) {
                if let Some(most) = shader.properties.output.get(key)
                    && shader.integer(count) > Some(most.into())
                {
                    let message = format!("this is more than `{}`, which is {most}", key.name());
                    return Err(Diagnostic::error(shader.span(count), message));
                }
            }
        }
        Ok(())
    }

    /// The ARB's extension implies the early tests, and the EXT's does not.
    fn check_post_depth_coverage(&self) -> Result<()> {
        let input = &self.shader.properties.input;
        let lacks_tests = input.has(LayoutKey::PostDepthCoverage)
            && !input.has(LayoutKey::EarlyFragmentTests)
            && !self.is_enabled(Extension::ARB_post_depth_coverage);
        forbid(lacks_tests, Span::NONE, "`post_depth_coverage` needs `early_fragment_tests`")
    }

    fn check_calls(&self) -> Result<()> {
        let deepest = self.shader.limits.count(Limit::MaxCallDepth);
        // Where each call is of a function that has ended before it, there is no cycle and no
        // missing body.
        let is_in_order = !self.calls_ahead && !self.shader.may_contain(Kind::CallSubroutine);
        let may_be_deep = self.context.options.harden && self.shader.function_ids().len() > deepest;
        if is_in_order && !may_be_deep {
            return Ok(());
        }
        let graph = CallGraph::new(self.shader);
        let order = graph.callees_first().map_err(|cycle| self.recursion(&cycle))?;
        if may_be_deep {
            let depth = graph.depth(&order);
            self.shader.limits.check(
                depth,
                Limit::MaxCallDepth,
                Span::NONE,
                "calls nest too deeply",
            )?;
        }
        // Outside WebGL, another shader of the same stage may define a function.
        if self.dialect().is_webgl() { graph.require_definitions(self.shader) } else { Ok(()) }
    }

    /// The error for `cycle`, which has each function with its call of the next.
    #[cold]
    fn recursion(&self, cycle: &[(FunctionId, NodeId)]) -> Diagnostic {
        const SHOWN: usize = 8;
        let (first, _) = cycle[0];
        let (_, closing_call) = cycle[cycle.len() - 1];
        let mut note = String::from("GLSL has no recursion; the calls are ");
        for &(function, _) in cycle.iter().take(SHOWN) {
            note += &self.shader[self.shader[function].name];
            note += " -> ";
        }
        let name = self.shader[first].name;
        note += &self.shader[name];
        self.name_error(name, self.shader.span(closing_call), "calls itself").with_note(note)
    }

    /// Checks that the shader does not use two ways to say the same thing.
    fn check_exclusive_outputs(&self) -> Result<()> {
        let Some((one, other)) = self.conflicting_colors().or_else(|| self.conflicting_clips())
        else {
            return Ok(());
        };
        let other = self.quoted_name(self.shader[other].name);
        let predicate = format!("cannot be used together with {other}");
        Err(self.name_error(self.shader[one].name, self.shader[one].span, &predicate))
    }

    fn conflicting_colors(&self) -> Option<(VariableId, VariableId)> {
        use BuiltinVariable::{FragColor, FragData, SecondaryFragColorEXT, SecondaryFragDataEXT};
        let color = self.first_used(&[FragColor, SecondaryFragColorEXT]);
        let data = self.first_used(&[FragData, SecondaryFragDataEXT]);
        if let Some(both) = color.zip(data) {
            return Some(both);
        }
        let builtin = color.or(data)?;
        for (variable, _) in self.shader.globals() {
            let storage = self.shader[variable].storage;
            if storage == Storage::InOut || storage == Storage::Out && self.is_used_output(variable)
            {
                return Some((builtin, variable));
            }
        }
        None
    }

    fn conflicting_clips(&self) -> Option<(VariableId, VariableId)> {
        use BuiltinVariable::{ClipDistance, ClipVertex, CullDistance};
        let vertex = self.first_used(&[ClipVertex])?;
        Some((vertex, self.first_used(&[ClipDistance, CullDistance])?))
    }

    fn first_used(&self, builtins: &[BuiltinVariable]) -> Option<VariableId> {
        for &builtin in builtins {
            if let Some(variable) = self.shader.find_builtin(builtin)
                && self.is_used_output(variable)
            {
                return Some(variable);
            }
        }
        None
    }

    /// WebGL counts each use of an output, and the other specifications only writes.
    fn is_used_output(&self, variable: VariableId) -> bool {
        let counted = if self.dialect().is_webgl() { StaticUse::NAMED } else { StaticUse::WRITTEN };
        self.shader[variable].static_use.contains(counted)
    }
}
