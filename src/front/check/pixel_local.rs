//! The rules of `GL_ANGLE_shader_pixel_local_storage`. They keep a shader to what both images and
//! framebuffer fetch can do.

use super::access::is_storage_image;
use super::{Checker, error, forbid};
use crate::diagnostic::{Result, Span};
use crate::dialect::{Extension, Limit};
use crate::tree::{
    BuiltinVariable, Jump, LayoutGroup, LayoutKey, Op, PixelLocalPlane, Scalar, StaticUse, Storage,
    Variable, find_main,
};

impl Checker<'_> {
    /// Whether the extension lets a plane have `key`, in any version.
    pub(super) fn is_key_of_planes(&self, key: LayoutKey) -> bool {
        self.is_enabled(Extension::ANGLE_shader_pixel_local_storage)
            && (matches!(key, LayoutKey::Binding | LayoutKey::Noncoherent)
                || PixelLocalPlane::FORMATS.contains(&key))
    }

    /// Checks and records the uniform `plane`, which holds values of `texel`.
    #[cold]
    pub(super) fn declare_plane(&mut self, plane: &Variable, texel: Scalar) -> Result<()> {
        let Variable { ref layout, span, .. } = *plane;
        let Some((binding, format)) = layout.get(LayoutKey::Binding).zip(layout.format()) else {
            return Err(error(span, "a plane needs a `binding` and a format in its `layout`"));
        };
        let message = "a plane's format is `rgba8`, `rgba8i`, `rgba8ui`, `r32f`, `r32i` or `r32ui`";
        forbid(!PixelLocalPlane::FORMATS.contains(&format), span, message)?;
        let suits = format.group() == LayoutGroup::Format(texel);
        forbid(!suits, span, "the format does not suit the type of this plane")?;
        forbid(layout.has(LayoutKey::Location), span, "a plane has no `location`")?;
        let message = "this plane's `binding` is out of range";
        let count = binding as usize + 1;
        self.shader.limits.check(count, Limit::MaxPixelLocalStoragePlanes, span, message)?;

        let planes = &mut self.shader.properties.pixel_local_planes;
        let is_taken = planes.iter().any(|other| other.binding == binding);
        forbid(is_taken, span, "another plane has this `binding`")?;
        let noncoherent = layout.has(LayoutKey::Noncoherent);
        planes.push(PixelLocalPlane { binding, format, noncoherent });
        Ok(())
    }

    /// Checks what planes forbid in the whole shader, even before their declarations.
    pub(super) fn check_pixel_local_storage(&self) -> Result<()> {
        if self.shader.properties.pixel_local_planes.is_empty() {
            return Ok(());
        }
        let found = self.find_early_exit().or_else(|| self.find_rival_of_planes());
        let Some((span, what)) = found else { return Ok(()) };
        Err(error(span, &format!("a shader with pixel local storage cannot {what}")))
    }

    #[cold]
    fn find_early_exit(&self) -> Option<(Span, &'static str)> {
        let shader = &*self.shader;
        let discards = [Jump::Discard, Jump::Demote, Jump::TerminateInvocation].map(Into::into);
        if let Some(&discard) = shader.find_any(&discards).first() {
            return Some((shader.span(discard), "discard"));
        }
        let (_, main) = find_main(shader)?;
        let exit = shader.descendants(main).find(|&node| shader.op(node) == Op::Return)?;
        Some((shader.span(exit), "return from `main`"))
    }

    /// An output or an image that one of the two forms of planes has no room for.
    #[cold]
    fn find_rival_of_planes(&self) -> Option<(Span, &'static str)> {
        let shader = &*self.shader;
        for (builtin, what) in [
            (BuiltinVariable::FragDepth, "write `gl_FragDepth`"),
            (BuiltinVariable::SampleMask, "write `gl_SampleMask`"),
        ] {
            if let Some(id) = shader.find_builtin(builtin)
                && shader[id].static_use.contains(StaticUse::WRITTEN)
            {
                return Some((shader[id].span, what));
            }
        }
        if shader.properties.output.choice(LayoutGroup::Blend).is_some() {
            return Some((Span::NONE, "support advanced blend equations"));
        }
        let is_color = |it: &Variable| matches!(it.storage, Storage::Out | Storage::InOut);
        let color_count = shader.globals().filter(|&(id, _)| is_color(&shader[id])).count();
        shader.globals().find_map(|(id, _)| {
            let variable = &shader[id];
            let is_unlocated = is_color(variable) && !variable.layout.has(LayoutKey::Location);
            let what = if is_storage_image(shader.types.innermost(variable.ty)) {
                "declare an image"
            } else if variable.layout.get(LayoutKey::Index) == Some(1) {
                "blend with two sources"
            } else if is_unlocated && color_count > 1 {
                "leave one of several outputs without a `location`"
            } else {
                return None;
            };
            Some((variable.span, what))
        })
    }
}
