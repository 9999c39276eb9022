//! Rejects what only SPIR-V can express: ray tracing, cooperative matrices, intrinsics and so on.
//!
//! A shader may enable such an extension for every target, as long as it uses nothing of it.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::dialect::{Availability, Dialect, Extension};
use crate::tree::{
    Builtin, Field, HintKind, Holds, ImageKind, Layout, LayoutKey, NodeId, Op, Qualifiers,
    Requirement, Shader, Storage, Type, Variable,
};

/// Checks `shader`, which is to be written in another language than SPIR-V. That language has the
/// `shared` extensions too.
///
/// # Errors
/// At the first such construct.
pub fn reject_spirv_only(shader: &Shader, shared: &[Extension]) -> Result<()> {
    let Some((span, what)) = find_first(shader, shared) else { return Ok(()) };
    let message = format!("chamfer does not write {what} for this target");
    Err(Diagnostic::error(span, message).with_note("it does for SPIR-V"))
}

/// The place of the first such construct, and what a message calls it.
fn find_first(shader: &Shader, shared: &[Extension]) -> Option<(Span, String)> {
    let extensions = shader.dialect.extensions;
    if !extensions.iter().any(Extension::is_only_in_vulkan) {
        return None;
    }
    let portable =
        extensions.iter().filter(|it| !it.is_only_in_spirv() || shared.contains(it)).collect();
    let finder =
        Finder { shader, shared, portable: Dialect { extensions: portable, ..shader.dialect } };
    let in_tree = || {
        let mut nodes = shader.descendants(Shader::ROOT);
        nodes.find_map(|node| finder.in_node(node).map(|what| (shader.span(node), what)))
    };
    let intrinsic = shader.first_intrinsic().map(|span| (span, "intrinsics".to_owned()));
    let whole = || Some((Span::NONE, finder.in_whole_shader()?));
    intrinsic.or_else(whole).or_else(in_tree)
}

/// Each method returns what a message calls the first such construct.
struct Finder<'a> {
    shader: &'a Shader,
    /// The extensions that the target has, although GLSL for OpenGL does not.
    shared: &'a [Extension],
    /// The shader's dialect, without the extensions that only SPIR-V has.
    portable: Dialect,
}

impl Finder<'_> {
    fn needs_spirv(&self, availability: &Availability) -> bool {
        self.shader.dialect.allows(availability) && !self.portable.allows(availability)
    }

    fn in_word(&self, text: &str) -> Option<String> {
        let word = self.shader.names.find(text)?.word()?;
        self.needs_spirv(word.availability()).then(|| format!("`{text}`"))
    }

    fn in_whole_shader(&self) -> Option<String> {
        let shader = self.shader;
        if self.needs_spirv(shader.stage().availability()) {
            return Some(format!("{} shaders", shader.stage()));
        }
        if shader.properties.has_pragma("shader_64bit_indexing") {
            return Some("indices of 64 bits".to_owned());
        }
        let modes = [
            HintKind::SubgroupUniformControlFlow,
            HintKind::MaximallyReconverges,
            HintKind::Shader64BitIndexing,
        ];
        let has_mode =
            |&mode: &_| shader.function_ids().any(|it| shader.function_has_hint(it, mode));
        let mode = modes.into_iter().find(has_mode).map(|mode| format!("`[[{}]]`", mode.name()));
        let fields = shader.types.struct_ids().flat_map(|id| &shader[id].fields);
        mode.or_else(|| self.in_layout(&shader.properties.input))
            .or_else(|| self.in_layout(&shader.properties.output))
            .or_else(|| fields.into_iter().find_map(|field| self.in_field(field)))
    }

    fn in_layout(&self, layout: &Layout) -> Option<String> {
        let (key, _) = layout.iter().find(|(key, _)| self.needs_spirv(key.availability()))?;
        Some(format!("`layout({})`", key.name()))
    }

    fn in_qualifiers(&self, qualifiers: Qualifiers) -> Option<String> {
        qualifiers.keywords().find_map(|keyword| self.in_word(keyword))
    }

    fn in_type(&self, ty: Type) -> Option<String> {
        // Every target has the types of nearly all nodes.
        if ty == Type::VOID || ty.scalar().is_some_and(|scalar| scalar.bits() == 32) {
            return None;
        }
        let innermost = self.shader.types.innermost(ty);
        self.in_word(innermost.template().map(|it| it.keyword()).or(innermost.spelling())?)
    }

    fn in_field(&self, field: &Field) -> Option<String> {
        self.in_type(field.ty).or_else(|| self.in_qualifiers(field.qualifiers))
    }

    fn in_variable(&self, variable: &Variable) -> Option<String> {
        let types = &self.shader.types;
        let is_block = types.block(variable.ty).is_some();
        let last_member = types.fields(types.innermost(variable.ty)).last();
        let is_subpass =
            types.innermost(variable.ty).image().is_some_and(|it| it.kind == ImageKind::Subpass);
        let what = match variable.storage {
            Storage::Shared if is_block => "several `shared` blocks",
            Storage::Uniform
                if last_member.is_some_and(|it| types.holds(it.ty).contains(Holds::UNSIZED)) =>
            {
                "arrays without a size in uniform blocks"
            }
            _ if is_subpass
                && !variable.layout.has(LayoutKey::InputAttachmentIndex)
                && !self.shared.contains(&Extension::EXT_optional_input_attachment_index) =>
            {
                "subpass inputs without an index"
            }
            storage => {
                return self
                    .in_word(storage.keyword())
                    .or_else(|| self.in_type(variable.ty))
                    .or_else(|| self.in_qualifiers(variable.qualifiers))
                    .or_else(|| self.in_layout(&variable.layout));
            }
        };
        Some(what.to_owned())
    }

    fn in_node(&self, node: NodeId) -> Option<String> {
        let shader = self.shader;
        let children = shader.children(node);
        let own = match shader.op(node) {
            Op::Declaration(id)
                if shader[id].storage == Storage::Shared && !children.is_empty() =>
            {
                Some("initialisers of `shared` variables".to_owned())
            }
            Op::Declaration(id) => self.in_variable(&shader[id]),
            Op::Function(id) => {
                shader[id].parameters.iter().find_map(|&it| self.in_variable(&shader[it]))
            }
            Op::Symbol(id) => shader[id].builtin.and_then(|builtin| {
                let is_own = builtin.spellings().any(|(_, it)| self.needs_spirv(it));
                is_own.then(|| format!("`{}`", &shader[shader[id].name]))
            }),
            Op::Jump(jump) => self.in_word(jump.keyword()),
            Op::Construct if children.is_empty() => Some("`{}` of this type".to_owned()),
            Op::Builtin(overload) if overload.function() == Builtin::Length64 => {
                Some("`.length64()`".to_owned())
            }
            // A work group may have borrowed it from fragment shaders.
            Op::Builtin(overload)
                if self.needs_spirv(overload.availability())
                    || !overload.availability().suits_stage(shader.stage())
                        && !self.shared.contains(&Extension::KHR_compute_shader_derivatives) =>
            {
                Some(format!("this `{}`", &shader[overload.name()]))
            }
            Op::Builtin(_) if self.shared.contains(&Extension::EXT_texture_offset_non_const) => {
                None
            }
            Op::Builtin(overload) => {
                let has_any = overload.parameters().iter().zip(children).any(|(parameter, &it)| {
                    parameter.requirement == Requirement::TexelOffset
                        && !shader.is_constant_expression(it)
                });
                has_any.then(|| "computed texel offsets".to_owned())
            }
            _ => None,
        };
        own.or_else(|| self.in_type(shader.ty(node)))
    }
}
