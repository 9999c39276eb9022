//! Limits as glslang names them, in a `.conf` file and in glslc's `-flimit`.

use crate::Limit;
use crate::files::failure::{Failure, Result};

/// With 0, each of these takes away something that ESSL 1.00 need not have.
const LIBERTIES: [&str; 9] = [
    "nonInductiveForLoops",
    "whileLoops",
    "doWhileLoops",
    "generalUniformIndexing",
    "generalAttributeMatrixVectorIndexing",
    "generalVaryingIndexing",
    "generalSamplerIndexing",
    "generalVariableIndexing",
    "generalConstantMatrixVectorIndexing",
];

/// What every device with `VK_EXT_mesh_shader` offers, by a part of the limit's name.
const MESH_MINIMA: [(&str, i32); 2] = [("WorkGroupSize", 128), ("ViewCount", 1)];

/// Reads names and numbers, which white space separates.
pub fn parse(text: &str) -> Result<Vec<(Limit, i32)>> {
    let mut limits = Vec::new();
    let mut words = text.split_whitespace();
    while let Some(name) = words.next() {
        let Some(value) = words.next().and_then(|value| value.parse().ok()) else {
            return Err(Failure::call(format!("the limit `{name}` needs an integer after it")));
        };
        let plain_name = name.trim_end_matches("EXT").trim_end_matches('_');
        if let Some(limit) = Limit::from_name(name).or(Limit::from_name(plain_name)) {
            limits.push((limit, value));
        } else if !restricts_nothing(name, value) {
            return Err(Failure::call(format!("chamfer cannot set the limit `{name}` to {value}")));
        }
    }
    Ok(limits)
}

/// Whether a limit that chamfer lacks may be passed over, so that glslang's default file is read.
fn restricts_nothing(name: &str, value: i32) -> bool {
    let is_of_meshes = name.starts_with("MaxMesh") || name.starts_with("MaxTask");
    if !is_of_meshes {
        return LIBERTIES.contains(&name) && value != 0;
    }
    // chamfer rejects NVIDIA's own mesh shaders.
    name.ends_with("NV")
        || MESH_MINIMA.iter().any(|&(part, least)| name.contains(part) && value >= least)
}
