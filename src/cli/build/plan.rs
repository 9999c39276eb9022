//! Which jobs there are.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fmt;
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Arc;

use toml::Table;
use xxhash_rust::xxh3::Xxh3Default;

use super::index::Defines;
use super::manifest::{self, Axis, Manifest, Program};
use super::root::{Root, portable_name};
use super::stems::{self, Siblings, Stem};
use super::{Dependencies, Request, discovery};
use crate::cli::include::Folders;
use crate::cli::options::{OptionFiles, Spelled, stage_of};
use crate::cli::{Failure, Result};
use crate::{Options, Stage};

/// A name, if there is one, and the words of its options.
type Variant<'a> = (Option<&'a str>, Vec<OsString>);

pub struct Plan {
    pub has_manifest: bool,
    /// How many jobs there are.
    pub total: u64,
    /// Sorted by name.
    programs: Vec<Planned>,
}

/// A program, with all that is made of it.
pub struct Planned {
    pub name: String,
    /// From the folder on.
    pub stages: Vec<(Stage, PathBuf)>,
    pub siblings: Siblings,
    axes: Vec<Axis>,
    targets: Arc<[Setup]>,
}

/// A target, with the options that a program has for it.
pub struct Setup {
    pub name: String,
    pub options: Options,
    pub folders: Arc<Folders>,
    /// A hash of chamfer's version, the options, and the files that they name.
    pub fingerprint: u128,
}

pub struct Job<'a> {
    pub program: &'a Planned,
    pub target: &'a Setup,
    pub defines: Defines,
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
        let placed = |failure: Failure| {
            if has_manifest { failure.within(&path.to_string_lossy()) } else { failure }
        };
        let manifest = &manifest.unwrap_or_default();
        let programs = Planner { request, root, manifest, dependencies, known: HashMap::new() }
            .programs()
            .map_err(placed)?;
        let stages = programs.iter().flat_map(|program| &program.stages);
        dependencies.files.extend(stages.map(|(_, path)| root.folder.join(path)));
        let jobs = |it: &Planned| it.permutations()?.checked_mul(it.targets.len() as u64);
        let total = programs.iter().try_fold(0u64, |sum, it| sum.checked_add(jobs(it)?));
        let total =
            total.ok_or_else(|| placed(Failure::call("there are too many permutations")))?;
        Ok(Self { has_manifest, total, programs })
    }

    /// In the order of the index.
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.programs.iter().flat_map(|program| {
            let numbers = 0..program.permutations().unwrap_or(0);
            let job =
                move |target, number| Job { program, target, defines: program.permutation(number) };
            program
                .targets
                .iter()
                .flat_map(move |target| numbers.clone().map(move |number| job(target, number)))
        })
    }
}

impl Planned {
    pub fn stem(&self) -> Option<&Stem> {
        match &self.siblings {
            Siblings::Stem(stem) => Some(stem),
            Siblings::None | Siblings::Ambiguous => None,
        }
    }

    /// The files that its jobs read.
    pub fn sources(&self) -> &[(Stage, PathBuf)] {
        self.stem().map_or(&self.stages, |stem| stem)
    }

    fn permutations(&self) -> Option<u64> {
        self.axes
            .iter()
            .try_fold(1u64, |product, (_, values)| product.checked_mul(values.len() as u64))
    }

    /// The last macro changes fastest, so that permutations come sorted.
    fn permutation(&self, mut number: u64) -> Defines {
        let digits = self.axes.iter().rev().map(|(name, values)| {
            let digit = number % values.len() as u64;
            number /= values.len() as u64;
            (name.clone(), values[digit as usize].clone())
        });
        digits.collect()
    }
}

impl Job<'_> {
    pub fn shares_stem(&self, other: &Self) -> bool {
        self.program.stem().is_some() && self.program.stem() == other.program.stem()
    }

    /// The macros of the options, with those of the permutation in their place.
    pub fn all_defines(&self) -> Vec<(String, String)> {
        let common = self
            .target
            .options
            .defines
            .iter()
            .filter(|(name, _)| !self.defines.contains_key(name))
            .cloned();
        common
            .chain(
                self.defines
                    .iter()
                    .filter_map(|(name, value)| Some((name.clone(), value.clone()?))),
            )
            .collect()
    }
}

/// Such as "`mesh` for `web` with LIGHTS=2".
impl fmt::Display for Job<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let defines = self
            .defines
            .iter()
            .filter_map(|(name, value)| Some(format!(" {name}={}", value.as_ref()?)));
        let defines = String::from_iter(defines);
        let with = if defines.is_empty() { "" } else { " with" };
        write!(formatter, "`{}` for `{}`{with}{defines}", self.program.name, self.target.name)
    }
}

struct Planner<'a> {
    request: &'a Request<'a>,
    root: &'a Root<'a>,
    manifest: &'a Manifest,
    dependencies: &'a mut Dependencies,
    /// Programs mostly share their targets and options.
    known: HashMap<Vec<Variant<'a>>, Arc<[Setup]>>,
}

impl<'a> Planner<'a> {
    fn programs(&mut self) -> Result<Vec<Planned>> {
        let programs = &self.manifest.programs;
        if programs.is_empty() {
            return self.lone_shaders();
        }
        let plan = |(name, program): (&String, &Program)| {
            self.program(name, program)
                .map_err(|failure| failure.within(&format!("the program `{name}`")))
        };
        programs.iter().map(plan).collect()
    }

    /// Every shader under the folder, as a program of its own.
    fn lone_shaders(&mut self) -> Result<Vec<Planned>> {
        let Request { folder, out, .. } = *self.request;
        let targets = self.targets(None, &Table::new())?;
        let shaders = discovery::shaders(folder, out, &mut self.dependencies.folders)?;
        // If the plan fails below, a watcher must still know these.
        self.dependencies.files.extend(shaders.iter().map(|(_, path)| folder.join(path)));
        if shaders.is_empty() {
            let folder = folder.display();
            let wanted =
                "file that is named like `a.vert` or `a.frag.glsl` and is not earlier output";
            return Err(Failure::call(format!("{folder} holds no {wanted}")));
        }
        let mut siblings = stems::siblings(folder, &shaders);
        let plan = |(stage, path): (Stage, PathBuf)| Planned {
            name: portable_name(&path),
            siblings: siblings.remove(&path).unwrap_or_default(),
            stages: vec![(stage, path)],
            axes: Vec::new(),
            targets: Arc::clone(&targets),
        };
        let mut programs = Vec::from_iter(shaders.into_iter().map(plan));
        programs.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some([first, second]) = programs.windows(2).find(|pair| pair[0].name == pair[1].name)
        {
            let paths = format!("{:?} and {:?}", first.stages[0].1, second.stages[0].1);
            return Err(Failure::call(format!("{paths} would share one output: rename one")));
        }
        Ok(programs)
    }

    fn program(&mut self, name: &str, program: &Program) -> Result<Planned> {
        let stage = |path: &PathBuf| {
            let unknown = || {
                Failure::call(format!(
                    "cannot tell the stage of {}: name it like `a.vert`",
                    path.display()
                ))
            };
            Ok((stage_of(path).ok_or_else(unknown)?, path.clone()))
        };
        if program.stages.is_empty() {
            return Err(Failure::call("there are no `stages`"));
        }
        Ok(Planned {
            name: name.into(),
            stages: program.stages.iter().map(stage).collect::<Result<_>>()?,
            siblings: Siblings::None,
            axes: program.axes()?,
            targets: self.targets(program.targets.as_deref(), &program.options)?,
        })
    }

    /// The manifest's targets, or those that are `chosen`. If it has none, the options give one.
    fn targets(&mut self, chosen: Option<&[String]>, own: &Table) -> Result<Arc<[Setup]>> {
        let Manifest { options, targets, .. } = self.manifest;
        let none = Table::new();
        if let Some(unknown) =
            chosen.into_iter().flatten().find(|name| !targets.contains_key(*name))
        {
            return Err(Failure::call(format!("there is no `[targets.{unknown}]`")));
        }
        let mut tables =
            BTreeMap::from_iter(targets.iter().map(|(name, table)| (Some(name.as_str()), table)));
        tables.retain(|name, _| {
            chosen.is_none_or(|chosen| chosen.iter().any(|it| Some(it.as_str()) == *name))
        });
        tables.extend(targets.is_empty().then_some((None, &none)));
        let mut key = Vec::new();
        for (name, table) in tables {
            key.push((name, manifest::words(&[options, table, own], self.request.folder)?));
        }
        if !self.known.contains_key(&key) {
            let setups =
                key.iter().map(|(name, words)| self.setup(*name, words)).collect::<Result<_>>()?;
            self.known.insert(key.clone(), setups);
        }
        Ok(Arc::clone(&self.known[&key]))
    }

    fn setup(&mut self, name: Option<&str>, words: &[OsString]) -> Result<Setup> {
        let spelled = Spelled::parse(words.iter().chain(self.request.words))?;
        let mut files = OptionFiles::for_build();
        let made = spelled.settings.recording_translator(&mut files);
        self.dependencies.files.extend(files.paths());
        let (translator, folders) = made?;
        let language = spelled.settings.target.target.ok_or_else(|| {
            Failure::call(name.map_or("give `--target`".into(), |name| {
                format!("`[targets.{name}]` has no `target`")
            }))
        })?;
        let options = translator.options().clone();
        let fingerprint = self.fingerprint(&spelled, &files);
        Ok(Setup { name: name.unwrap_or(language.name()).into(), options, folders, fingerprint })
    }

    fn fingerprint(&self, spelled: &Spelled, files: &OptionFiles) -> u128 {
        let mut hasher = Xxh3Default::new();
        (env!("CARGO_PKG_VERSION"), self.request.reflects).hash(&mut hasher);
        for given in spelled.given() {
            let path = given.path().map(|path| given.with(self.root.relative(path)));
            path.unwrap_or(given).word().hash(&mut hasher);
        }
        files.texts().for_each(|text| text.hash(&mut hasher));
        hasher.digest128()
    }
}
