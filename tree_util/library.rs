//! Functions from files of GLSL that define one overload in each paragraph.

use std::borrow::Cow;

use memchr::memmem;

use super::parse_function;
use crate::diagnostic::Result;
use crate::tree::{FunctionId, Scalar, Shader, Type};

const GENERIC_TYPES: [(&str, Scalar); 5] = [
    ("genFType", Scalar::Float),
    ("genDType", Scalar::Double),
    ("genIType", Scalar::Int),
    ("genUType", Scalar::Uint),
    ("genBType", Scalar::Bool),
];

/// The paragraph of `library` that defines `name` for arguments of `types`, as a function.
///
/// `genFType`, `genDType`, `genIType`, `genUType` and `genBType` stand for the size of the
/// arguments. So does `genType`, which also has their kind of floating-point number, `genScalar`.
/// `genAny` is the type of the first.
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
    let float = types.iter().find(|ty| ty.is_float()).unwrap_or(&Type::FLOAT).resized(size);
    let first = types.first().copied().unwrap_or(float);
    let wanted: Vec<String> = types.iter().map(|&ty| shader.type_name(ty)).collect();
    let opening = format!(" {name}(");
    let finder = memmem::Finder::new(&opening);
    for file in library {
        for position in finder.find_iter(file.as_bytes()) {
            let gap = file.as_bytes()[..position].windows(2).rposition(|pair| pair == b"\n\n");
            let rest = &file[gap.map_or(0, |gap| gap + 2)..];
            let Some(parameters) = parameter_list(rest, &opening) else { continue };
            if has_types(&with_size(shader, parameters, float, first), &wanted) {
                let length = memmem::find(rest.as_bytes(), b"\n\n").unwrap_or(rest.len());
                // Under the built-in's own name, it would hide the overloads that it calls.
                let text = with_size(shader, &rest[..length], float, first);
                let text = text.replacen(&opening, &format!(" {name}_("), 1);
                let function = parse_function(shader, &text, [])?;
                shader[function].name = shader.names.intern(name);
                return Ok(Some(function));
            }
        }
    }
    Ok(None)
}

/// The text between `opening` and `)`, in the first line of `text` that is not a comment.
fn parameter_list<'a>(text: &'a str, opening: &str) -> Option<&'a str> {
    let signature = text.lines().find(|line| !line.starts_with("//"))?;
    let head = signature.split(')').next()?;
    let (start, parameters) = head.split_at(head.find('(')? + 1);
    start.ends_with(opening).then_some(parameters)
}

fn has_types(parameters: &str, types: &[String]) -> bool {
    // A parameter's type is the word before its name.
    parameters.split(',').filter_map(|parameter| parameter.split_whitespace().nth_back(1)).eq(types)
}

/// `text` with the generic types spelled out, where `genType` is `float` and `genAny` is `any`.
fn with_size<'a>(shader: &Shader, text: &'a str, float: Type, any: Type) -> Cow<'a, str> {
    if !text.contains("gen") {
        return text.into();
    }
    let others = GENERIC_TYPES.map(|(generic, scalar)| (generic, float.with_scalar(scalar)));
    let mut text = text.to_owned();
    for (generic, ty) in [("genType", float), ("genAny", any), ("genScalar", float.resized(1))]
        .into_iter()
        .chain(others)
    {
        if text.contains(generic) {
            text = text.replace(generic, &shader.type_name(ty));
        }
    }
    text.into()
}
