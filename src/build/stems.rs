//! Files of one stem, such as `a.vert` and `a.frag`. OpenGL matches their variables by name, so
//! they must be linked to get locations and offsets that agree. Each still has its own job, outputs
//! and line in the index.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hashbrown::HashMap;

use super::job::ShaderFile;
use crate::dialect::Pipeline;
use crate::files::reading::stage_of_extension;

/// Files of several stages, one of each, in the order of the pipeline.
pub type Stem = Arc<[ShaderFile]>;

/// The files that a shader is linked with, if the sources are OpenGL's.
#[derive(Clone, Default)]
pub enum Siblings {
    #[default]
    None,
    /// It is one of these.
    Stem(Stem),
    /// Its stem has other stages, but also another file of its own stage.
    Ambiguous,
}

/// The siblings of those `shaders` that have any. The paths are relative to `folder`.
pub fn siblings(folder: &Path, shaders: &[ShaderFile]) -> HashMap<PathBuf, Siblings> {
    let mut graphics = shaders.to_vec();
    graphics.retain(|shader| shader.stage.pipeline() == Pipeline::Raster);

    let mut siblings = HashMap::new();
    for mut files in grouped(graphics, stem_of) {
        // A file that cannot be read fails alone.
        files.retain(|file| folder.join(&file.path).is_file());
        if files.iter().all(|file| file.stage == files[0].stage) {
            continue;
        }
        let programs = if repeats_a_stage(&files) { grouped(files, spelling) } else { vec![files] };
        for mut program in programs {
            tiny_sort::unstable::sort_by_key(&mut program, |file| file.stage.flow_order());
            let value = if program.len() > 1 && !repeats_a_stage(&program) {
                Siblings::Stem(program.clone().into())
            } else {
                Siblings::Ambiguous
            };
            for file in program {
                siblings.insert(file.path, value.clone());
            }
        }
    }
    siblings
}

/// The files with one `key`, for each key, in no particular order.
fn grouped(files: Vec<ShaderFile>, key: fn(&Path) -> OsString) -> Vec<Vec<ShaderFile>> {
    let mut groups: HashMap<OsString, Vec<ShaderFile>> = HashMap::new();
    for file in files {
        groups.entry(key(&file.path)).or_default().push(file);
    }
    groups.into_values().collect()
}

fn repeats_a_stage(files: &[ShaderFile]) -> bool {
    let mut stages = Vec::new();
    for file in files {
        if stages.contains(&file.stage) {
            return true;
        }
        stages.push(file.stage);
    }
    false
}

/// `water/a`, of `water/a.frag` or of `water/a.frag.glsl`.
fn stem_of(path: &Path) -> OsString {
    up_to_stage(path).with_extension("").into()
}

/// `a.frag`, of that or of `a.frag.glsl`.
fn up_to_stage(path: &Path) -> PathBuf {
    if stage_of_extension(path).is_some() { path.into() } else { path.with_extension("") }
}

/// The extensions of `path`, with the stage's letters masked: `????` for `a.vert` and `a.frag`,
/// `??` for `a.vs` and `a.fs`, and `????.glsl` for `a.vert.glsl` and `a.frag.glsl`.
fn spelling(path: &Path) -> OsString {
    let stage_length = up_to_stage(path).extension().unwrap_or_default().len();
    let mut spelling = OsString::from("?".repeat(stage_length));
    if stage_of_extension(path).is_none() {
        spelling.push(".");
        spelling.push(path.extension().unwrap_or_default());
    }
    spelling
}
