//! Functions from files of GLSL that define one overload in each paragraph.

use super::parse_function;
use crate::diagnostic::Result;
use crate::tree::{FunctionId, Scalar, Shader, Type};

const GENERIC_TYPES: [(&str, Scalar); 3] =
    [("genType", Scalar::Float), ("genIType", Scalar::Int), ("genUType", Scalar::Uint)];

/// The paragraph of `library` that defines `name` for arguments of `types`, as a function.
///
/// `genType`, `genIType` and `genUType` stand for the size of the arguments.
///
/// # Errors
/// If that paragraph is not well typed.
pub fn from_library(
    shader: &mut Shader,
    library: &[&str],
    name: &str,
    types: &[Type],
) -> Result<Option<FunctionId>> {
    let size = types.iter().map(|ty| ty.rows()).max().unwrap_or(1);
    let wanted: Vec<String> = types.iter().map(|&ty| shader.type_name(ty)).collect();
    let opening = format!(" {name}(");
    for paragraph in library.iter().flat_map(|file| file.split("\n\n")) {
        let signature = paragraph.lines().find(|line| !line.starts_with("//")).unwrap_or_default();
        let Some((_, parameters)) =
            signature.split(')').next().and_then(|head| head.split_once(&opening))
        else {
            continue;
        };
        let sized = |text: &str| {
            GENERIC_TYPES.iter().fold(text.to_owned(), |text, &(generic, scalar)| {
                text.replace(generic, &shader.type_name(Type::vector(scalar, size)))
            })
        };
        if sized(parameters)
            .split(',')
            .filter_map(|it| it.split_whitespace().nth_back(1))
            .eq(&wanted)
        {
            // Under the built-in's own name, it would hide the overloads that it calls.
            let text = sized(paragraph).replacen(&opening, &format!(" {name}_("), 1);
            let function = parse_function(shader, &text, [])?;
            shader[function].name = shader.names.intern(name);
            return Ok(Some(function));
        }
    }
    Ok(None)
}
