//! What linked shaders say of their stage as a whole.

use super::transfer::Transfer;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::Profile;
use crate::tree::{BuiltinVariable, Layout, Shader, StaticUse};

impl Transfer<'_> {
    pub(super) fn properties(&mut self) -> Result<()> {
        self.dialect()?;
        let (own, theirs) = (&mut self.into.properties, &self.from.properties);
        merge_layouts(&mut own.input, &theirs.input)?;
        merge_layouts(&mut own.output, &theirs.output)?;
        for &(buffer, stride) in &theirs.feedback_strides {
            match own.feedback_strides.iter().find(|&&(other, _)| other == buffer) {
                Some(&(_, other)) if other != stride => return Err(disagreement("xfb_stride")),
                Some(_) => {}
                None => own.feedback_strides.push((buffer, stride)),
            }
        }
        own.invariant_all |= theirs.invariant_all;
        own.has_default_packing |= theirs.has_default_packing;
        own.pragmas.extend_from_slice(&theirs.pragmas);
        for warning in &self.from.warnings {
            let start = self.span(Span::of(0..0)).start;
            self.into.warnings.push(warning.rebased(start));
        }
        Ok(())
    }

    /// The stage has the later of the two versions.
    fn dialect(&mut self) -> Result<()> {
        let (own, theirs) = (self.into.dialect.version, self.from.dialect.version);
        let message = if own.is_es() != theirs.is_es() {
            format!("cannot link {own} with {theirs}")
        } else if own.is_es() && self.into.dialect.spec.is_some() {
            format!("in OpenGL ES, a program has only one {} shader", self.into.stage())
        } else {
            let version = &mut self.into.dialect.version;
            version.number = own.number.max(theirs.number);
            if theirs.profile == Profile::Compatibility {
                version.profile = theirs.profile;
            }
            return Ok(());
        };
        Err(self.error(Span::of(0..0), &message))
    }
}

fn merge_layouts(own: &mut Layout, theirs: &Layout) -> Result<()> {
    if let Some(key) = own.contradicts(theirs) {
        return Err(disagreement(key.name()));
    }
    own.merge(theirs);
    Ok(())
}

fn disagreement(key: &str) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("the shaders of this stage disagree on `layout({key})`"))
}

/// The rule of GLSL 4.60, 7.1.7 holds for all shaders of the stage together.
pub(super) fn check_colors(shader: &Shader) -> Result<()> {
    let written = |builtin| {
        let variable = &shader[shader.find_builtin(builtin)?];
        variable.static_use.contains(StaticUse::WRITTEN).then_some(variable.span)
    };
    match written(BuiltinVariable::FragColor).zip(written(BuiltinVariable::FragData)) {
        Some((color, data)) => {
            let message = "`gl_FragColor` cannot be used together with `gl_FragData`";
            Err(Diagnostic::error(color, message).with_label(data, "used here"))
        }
        None => Ok(()),
    }
}
