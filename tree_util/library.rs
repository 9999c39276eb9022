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
    for file in library {
        for paragraph in file.split("\n\n") {
            let Some(parameters) = parameter_list(paragraph, &opening) else { continue };
            if has_types(&with_size(shader, parameters, size), &wanted) {
                // Under the built-in's own name, it would hide the overloads that it calls.
                let text = with_size(shader, paragraph, size);
                let text = text.replacen(&opening, &format!(" {name}_("), 1);
                let function = parse_function(shader, &text, [])?;
                shader[function].name = shader.names.intern(name);
                return Ok(Some(function));
            }
        }
    }
    Ok(None)
}

/// The text between `opening` and `)`, in the first line of `paragraph` that is not a comment.
fn parameter_list<'a>(paragraph: &'a str, opening: &str) -> Option<&'a str> {
    let signature = paragraph.lines().find(|line| !line.starts_with("//"))?;
    let head = signature.split(')').next()?;
    let (_, parameters) = head.split_once(opening)?;
    Some(parameters)
}

fn has_types(parameters: &str, types: &[String]) -> bool {
    // A parameter's type is the word before its name.
    parameters.split(',').filter_map(|parameter| parameter.split_whitespace().nth_back(1)).eq(types)
}

/// `text` with vectors of `size` in place of the generic types.
fn with_size(shader: &Shader, text: &str, size: u32) -> String {
    let mut text = text.to_owned();
    for (generic, scalar) in GENERIC_TYPES {
        text = text.replace(generic, &shader.type_name(Type::vector(scalar, size)));
    }
    text
}
