//! The rules of `GL_EXT_YUV_target`.

use super::{Checker, error, forbid};
use crate::diagnostic::Result;
use crate::tree::{BuiltinVariable, LayoutKey, NodeId, Storage, Type, Variable};

impl Checker<'_> {
    pub(super) fn check_yuv_standard(&self, argument: NodeId) -> Result<()> {
        let is_standard = self.shader.types.is_yuv_standard(self.shader.ty(argument));
        let message = "this argument must be a `yuvCscStandardEXT`";
        forbid(!is_standard, self.shader.span(argument), message)
    }

    /// Checks and records an output that has the layout `yuv`.
    pub(super) fn declare_yuv_output(&mut self, output: &Variable) -> Result<()> {
        let message = "a `yuv` output has no `location`";
        forbid(output.layout.has(LayoutKey::Location), output.span, message)?;
        self.layouts.yuv_output = Some(output.span);
        Ok(())
    }

    pub(super) fn check_yuv_output_is_alone(&self) -> Result<()> {
        let Some(span) = self.layouts.yuv_output else { return Ok(()) };
        let shader = &*self.shader;
        let mut color_count = 0;
        for (id, _) in shader.globals() {
            if matches!(shader[id].storage, Storage::Out | Storage::InOut) {
                color_count += u64::from(shader.types.array_length(shader[id].ty).unwrap_or(1));
            }
        }
        forbid(color_count > 1, span, "a `yuv` output must be the only colour")?;
        let message = "a shader with a `yuv` output cannot use `gl_FragDepth`";
        forbid(shader.uses(BuiltinVariable::FragDepth), span, message)
    }

    /// A standard has no form in memory, so it cannot leave the invocation.
    pub(super) fn check_yuv_standards_are_private(&self) -> Result<()> {
        let shader = &*self.shader;
        let types = &shader.types;
        if !shader.properties.may_use_yuv {
            return Ok(());
        }
        let holds_standard = |holders: &[bool], ty: Type| {
            let element = types.innermost(ty);
            types.is_yuv_standard(element)
                || element.struct_id().is_some_and(|id| holders.get(id.index()) == Some(&true))
        };
        // A struct is defined after those of its members.
        let mut holders = Vec::new();
        for id in types.struct_ids() {
            holders.push(shader[id].fields.iter().any(|field| holds_standard(&holders, field.ty)));
        }
        for (id, _) in shader.globals() {
            let Variable { storage, ty, span, .. } = shader[id];
            if storage != Storage::Global && holds_standard(&holders, ty) {
                let message = format!("a `yuvCscStandardEXT` cannot be `{}`", storage.keyword());
                return Err(error(span, &message));
            }
        }
        Ok(())
    }
}
