//! Which programs there are, and with which options each is built.

use std::hash::Hash;
use std::sync::Arc;

use hashbrown::HashMap;
use toml::Table;
use xxhash_rust::xxh3::Xxh3Default;

use super::job::{Jobs, Program, ShaderFile, TargetSetup};
use super::manifest::{self, Manifest};
use super::root::{Root, portable_name};
use super::stems::{self, Siblings};
use super::{Dependencies, Request, discovery};
use crate::files::failure::{Failure, Result};
use crate::files::reading::stage_of;
use crate::files::recording::OptionFiles;
use crate::settings::Settings;

pub struct Plan {
    pub has_manifest: bool,
    pub job_count: u64,
    /// Sorted by name.
    programs: Vec<Program>,
}

impl Plan {
    pub fn new(
        request: &Request<'_>,
        root: &Root<'_>,
        dependencies: &mut Dependencies,
    ) -> Result<Self> {
        let path = root.folder.join(manifest::NAME);
        dependencies.files.insert(path.clone());
        let manifest = Manifest::read(&path)?;
        let has_manifest = manifest.is_some();
        let manifest = &manifest.unwrap_or_default();
        let planner = Planner { request, root, manifest, dependencies, known: HashMap::new() };
        match planner.plan(has_manifest) {
            Err(failure) if has_manifest => Err(failure.within(&path.to_string_lossy())),
            result => result,
        }
    }

    pub fn jobs(&self) -> Jobs<'_> {
        Jobs::of(&self.programs)
    }
}

struct Planner<'a> {
    request: &'a Request<'a>,
    root: &'a Root<'a>,
    manifest: &'a Manifest,
    dependencies: &'a mut Dependencies,
    /// Programs mostly share their targets and options.
    known: HashMap<Vec<TargetSettings<'a>>, Arc<[TargetSetup]>>,
}

/// What the manifest says of one target for one program.
#[derive(PartialEq, Eq, Hash)]
struct TargetSettings<'a> {
    /// There is none if the manifest lists no targets.
    name: Option<&'a str>,
    settings: Settings,
}

impl<'a> Planner<'a> {
    fn plan(mut self, has_manifest: bool) -> Result<Plan> {
        let programs = if self.manifest.programs.is_empty() {
            self.discovered_programs()?
        } else {
            self.listed_programs()?
        };
        let job_count = count_jobs(&programs)
            .ok_or_else(|| Failure::call("there are too many permutations"))?;
        Ok(Plan { has_manifest, job_count, programs })
    }

    /// Every shader under the folder, as a program of its own.
    fn discovered_programs(&mut self) -> Result<Vec<Program>> {
        let Request { folder, out, .. } = *self.request;
        let targets = self.targets(None, &Table::new())?;
        let shaders = discovery::shaders(folder, out, &mut self.dependencies.folders)?;
        self.dependencies.shader_count = shaders.len();
        self.depend_on(&shaders);
        if shaders.is_empty() {
            return Err(Failure::call(format!(
                "{} holds no file that is named like `a.vert` or `a.frag.glsl` and is not earlier \
                 output",
                folder.display()
            )));
        }
        let mut siblings = stems::siblings(folder, &shaders);
        let mut programs = Vec::new();
        for shader in shaders {
            programs.push(Program {
                name: portable_name(&shader.path),
                siblings: siblings.remove(&shader.path).unwrap_or_default(),
                stages: vec![shader],
                axes: Vec::new(),
                targets: Arc::clone(&targets),
            });
        }
        tiny_sort::stable::sort_by(&mut programs, |a, b| a.name.cmp(&b.name));
        check_names_differ(&programs)?;
        Ok(programs)
    }

    fn listed_programs(&mut self) -> Result<Vec<Program>> {
        let mut programs = Vec::new();
        for (name, listed) in &self.manifest.programs {
            let program = self.listed_program(name, listed);
            programs.push(program.map_err(|it| it.within(&format!("the program `{name}`")))?);
        }
        Ok(programs)
    }

    fn listed_program(&mut self, name: &str, listed: &manifest::Program) -> Result<Program> {
        if listed.stages.is_empty() {
            return Err(Failure::call("there are no `stages`"));
        }
        let mut stages = Vec::new();
        for path in &listed.stages {
            let Some(stage) = stage_of(path) else {
                let path = path.display();
                let message = format!("cannot tell the stage of {path}: name it like `a.vert`");
                return Err(Failure::call(message));
            };
            stages.push(ShaderFile { stage, path: path.clone() });
        }
        self.depend_on(&stages);
        Ok(Program {
            name: name.into(),
            stages,
            siblings: Siblings::None,
            axes: listed.axes()?,
            targets: self.targets(listed.targets.as_deref(), &listed.options)?,
        })
    }

    /// Call it early: a watcher must know the shaders even if the plan fails.
    fn depend_on(&mut self, shaders: &[ShaderFile]) {
        for shader in shaders {
            self.dependencies.files.insert(self.root.folder.join(&shader.path));
        }
    }

    /// The manifest's targets, or those that are `chosen`, for a program with its `own` options.
    fn targets(&mut self, chosen: Option<&[String]>, own: &Table) -> Result<Arc<[TargetSetup]>> {
        let targets = self.target_settings(chosen, own)?;
        if let Some(setups) = self.known.get(&targets) {
            return Ok(Arc::clone(setups));
        }
        let mut setups = Vec::new();
        for target in &targets {
            setups.push(self.setup(target)?);
        }
        let setups: Arc<[TargetSetup]> = setups.into();
        self.known.insert(targets, Arc::clone(&setups));
        Ok(setups)
    }

    fn target_settings(
        &self,
        chosen: Option<&[String]>,
        own: &Table,
    ) -> Result<Vec<TargetSettings<'a>>> {
        let Manifest { options, targets, .. } = self.manifest;
        let folder = self.request.folder;
        for name in chosen.unwrap_or_default() {
            if !targets.contains_key(name) {
                return Err(Failure::call(format!("there is no `[targets.{name}]`")));
            }
        }
        if targets.is_empty() {
            let settings = manifest::settings(&[options, own], folder)?;
            return Ok(vec![TargetSettings { name: None, settings }]);
        }
        let mut all = Vec::new();
        for (name, table) in targets {
            if chosen.is_none_or(|chosen| chosen.contains(name)) {
                let settings = manifest::settings(&[options, table, own], folder)?;
                all.push(TargetSettings { name: Some(name), settings });
            }
        }
        Ok(all)
    }

    fn setup(&mut self, target: &TargetSettings<'_>) -> Result<TargetSetup> {
        let mut settings = target.settings.clone();
        settings.append(self.request.settings);

        let mut files = OptionFiles::for_build();
        let result = files.translator(&settings);
        self.dependencies.files.extend(files.texts.keys().cloned());
        let (translator, includer) = result?;

        let Some(language) = settings.target() else {
            return Err(match target.name {
                Some(name) => Failure::call(format!("`[targets.{name}]` has no `target`")),
                None => Failure::call("give `--target`"),
            });
        };
        Ok(TargetSetup {
            name: target.name.unwrap_or(language.name()).into(),
            options: translator.options().clone(),
            includer,
            fingerprint: self.fingerprint(settings, &files),
        })
    }

    /// It goes into each digest, so hashing anything differently makes all output folders stale.
    fn fingerprint(&self, mut settings: Settings, files: &OptionFiles) -> u128 {
        let mut hasher = Xxh3Default::new();
        env!("CARGO_PKG_VERSION").hash(&mut hasher);
        self.request.reflects.hash(&mut hasher);
        settings.map_paths(&|path| self.root.relative(path).into());
        for word in settings.to_words() {
            word.hash(&mut hasher);
        }
        for text in files.texts.values() {
            text.hash(&mut hasher);
        }
        hasher.digest128()
    }
}

fn count_jobs(programs: &[Program]) -> Option<u64> {
    let mut count: u64 = 0;
    for program in programs {
        count = count.checked_add(program.job_count()?)?;
    }
    Some(count)
}

/// Two paths get one name if one of them spells out the escape for a byte of the other.
fn check_names_differ(sorted: &[Program]) -> Result {
    for pair in sorted.windows(2) {
        if pair[0].name == pair[1].name {
            let paths = format!("{:?} and {:?}", pair[0].stages[0].path, pair[1].stages[0].path);
            return Err(Failure::call(format!("{paths} would share one output: rename one")));
        }
    }
    Ok(())
}
