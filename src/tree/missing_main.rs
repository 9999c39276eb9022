//! The error for a shader without `main`, which points at what was probably meant to be it.

use super::{FunctionId, Shader, Type};
use crate::diagnostic::{Diagnostic, Span, codes, did_you_mean};

/// The function that looks like `void main()` with a slip in its name.
pub(crate) fn misspelled_main(shader: &Shader) -> Option<FunctionId> {
    let mut defined = shader.definitions().map(|(function, _)| function);
    defined.find(|&id| {
        let function = &shader[id];
        let has_signature = function.result == Type::VOID && function.parameters.is_empty();
        has_signature && did_you_mean("main", [&shader[function.name]]).is_some()
    })
}

/// A function such as `mainImage` or `VSMain`, or a prototype of `main`.
fn named_like_main(shader: &Shader) -> Option<FunctionId> {
    shader.function_ids().find(|&id| {
        let name = &shader[shader[id].name];
        name.starts_with("main") || name.ends_with("_main") || name.ends_with("Main")
    })
}

/// The error for a shader that does not define `main`.
#[cold]
pub(crate) fn missing_main(shader: &Shader) -> Diagnostic {
    let error = Diagnostic::error(Span::NONE, "the shader has no `main`").with_code(codes::NO_MAIN);
    let Some(id) = misspelled_main(shader).or_else(|| named_like_main(shader)) else {
        return error;
    };
    let function = &shader[id];
    let note = if function.is_main() {
        "`main` is declared, but has no body".into()
    } else if &shader[function.name] == "mainImage" {
        "for a shader from Shadertoy, pass `--prelude shadertoy`".into()
    } else {
        format!("a shader starts at `void main()`, not at `{}`", &shader[function.name])
    };
    error.or_at(function.span).with_note(note)
}
