//! Files of one stem, such as `a.vert` and `a.frag`. OpenGL matches their variables by name, so
//! they must be linked to get locations and offsets that agree. Each still has its own job, outputs
//! and line in the index.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::cli::options::stage_of_extension;
use crate::dialect::Api;
use crate::{Reflection, Source, Stage, Translator};

/// Files of several stages, one of each, in the order of the pipeline.
pub type Stem = Arc<[(Stage, PathBuf)]>;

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

/// Whether a program is written for OpenGL.
pub fn is_opengl(translator: &mut Translator, sources: &[Source<'_>]) -> bool {
    translator.source_api(sources) == Some(Api::OpenGl)
}

/// The siblings of those `shaders` that have any. The paths start at `folder`.
pub fn siblings(folder: &Path, shaders: &[(Stage, PathBuf)]) -> BTreeMap<PathBuf, Siblings> {
    let graphics = shaders.iter().filter(|(stage, _)| *stage != Stage::Compute);
    let mut siblings = BTreeMap::new();
    for mut files in grouped(graphics.cloned(), |path| stage_part(path).with_extension("")) {
        // What cannot be read fails alone.
        files.retain(|(_, path)| folder.join(path).is_file());
        if stage_count(&files) < 2 {
            continue;
        }
        let has_repeated_stage = stage_count(&files) < files.len();
        let programs = if has_repeated_stage { grouped(files, spelling) } else { vec![files] };
        for mut program in programs {
            program.sort();
            let is_program = program.len() > 1 && stage_count(&program) == program.len();
            let value = if is_program {
                Siblings::Stem(program.clone().into())
            } else {
                Siblings::Ambiguous
            };
            siblings.extend(program.into_iter().map(|(_, path)| (path, value.clone())));
        }
    }
    siblings
}

/// What `stage` declares of a linked program, so that a file's reflection lists the same things as
/// if it were alone.
pub fn reflection_of(stage: Stage, program: &Reflection) -> Reflection {
    let mut own = program.clone();
    own.entry_points.retain(|&it, _| it == stage);
    for ports in [&mut own.attributes, &mut own.varyings, &mut own.outputs] {
        ports.retain(|port| port.stage == stage);
    }
    own.uniforms.retain(|uniform| uniform.stages.contains(stage));
    if own.uniforms.iter().all(|uniform| uniform.offset.is_none()) {
        own.default_block = None;
    }
    for blocks in [&mut own.uniform_blocks, &mut own.storage_blocks, &mut own.push_constants] {
        blocks.retain(|block| block.stages.contains(stage));
    }
    for resources in [&mut own.samplers, &mut own.images, &mut own.atomic_counters] {
        resources.retain(|resource| resource.stages.contains(stage));
    }
    own.subroutine_uniforms.retain(|uniform| uniform.stage == stage);
    own.metal_slots.retain(|slot| slot.stage == stage);
    own.host.render_area &= stage == Stage::Fragment;
    own.host.broadcast_color &= stage == Stage::Fragment;
    own
}

fn grouped<K: Ord>(
    files: impl IntoIterator<Item = (Stage, PathBuf)>,
    key: impl Fn(&Path) -> K,
) -> Vec<Vec<(Stage, PathBuf)>> {
    let mut groups: BTreeMap<K, Vec<_>> = BTreeMap::new();
    for (stage, path) in files {
        groups.entry(key(&path)).or_default().push((stage, path));
    }
    groups.into_values().collect()
}

fn stage_count(files: &[(Stage, PathBuf)]) -> usize {
    BTreeSet::from_iter(files.iter().map(|(stage, _)| stage)).len()
}

/// `a.frag`, of that or of `a.frag.glsl`.
fn stage_part(path: &Path) -> PathBuf {
    if stage_of_extension(path).is_some() { path.into() } else { path.with_extension("") }
}

/// What `a.vert` and `a.frag` have in common, and `a.vs` and `a.fs`, and `a.vert.glsl` and
/// `a.frag.glsl`: the length of the stage's suffix, and what follows it.
fn spelling(path: &Path) -> (usize, Option<OsString>) {
    let length = stage_part(path).extension().unwrap_or_default().len();
    let last = path.extension().filter(|_| stage_of_extension(path).is_none());
    (length, last.map(OsString::from))
}
