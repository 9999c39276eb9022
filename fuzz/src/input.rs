//! The form of an input: words that choose options, and then files, each after a line such as
//! `@@frag`.

use std::sync::{Arc, LazyLock};

use chamfer::back::spirv::{DebugInfo, Environment};
use chamfer::back::wgsl;
use chamfer::dialect::Version;
use chamfer::{Api, Extension, Included, Includer, Options, Prelude, Spec, Target, Translator};

pub const SEPARATOR: &str = "\n@@";

pub struct Input<'a> {
    pub words: &'a str,
    /// The suffix and the text of each.
    pub files: Vec<(&'a str, &'a str)>,
}

/// What a word does to the options.
type Choice = Box<dyn Fn(&mut Options) + Send + Sync>;

/// Every word, in groups. The mutator picks a group first, so that a small one is not drowned by a
/// large one.
pub static CHOICES: LazyLock<Vec<Vec<(String, Choice)>>> = LazyLock::new(|| {
    let versions = Version::ES_NUMBERS.into_iter().chain(Version::GL_NUMBERS);
    vec![
        group(
            Target::ALL.iter().copied(),
            |it| it.name().into(),
            |options, it| options.target = it,
        ),
        group(Spec::ALL, |it| it.name().into(), |options, it| options.spec = Some(it)),
        group(versions, |it| it.to_string(), |options, it| options.target_version = Some(it)),
        group(
            OPTIONAL.iter().copied(),
            |it| it.into(),
            |options, it| options.enable.push(it.into()),
        ),
        group(FLAGS.iter().copied(), |it| it.0.into(), |options, it| it.1(options)),
        group(0..200, |it| format!("passes-{it}"), enable_half),
    ]
});

/// The passes that no target needs.
static OPTIONAL: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let translator = |&target| {
        Translator::new(Options { target, ..Options::default() }).expect("the options are valid")
    };
    let translators = Vec::from_iter(Target::ALL.iter().map(translator));
    let is_off =
        |name: &&str| translators.iter().all(|it| it.is_on(name).is_ok_and(|is_on| !is_on));
    translators[0]
        .passes()
        .map(|(pass, _)| pass.name)
        .filter(is_off)
        .filter(|&name| name != "hash-names")
        .collect()
});

/// One pass at a time would seldom meet the construct that it is for.
fn enable_half(options: &mut Options, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    options.enable.extend(
        OPTIONAL.iter().filter(|&&it| random.bool() && it != "check-rules").map(|&it| it.into()),
    );
}

const FLAGS: &[(&str, fn(&mut Options))] = &[
    ("optimize", |options| options.optimize = true),
    ("harden", |options| options.harden = true),
    ("minify", |options| options.minify = true),
    ("check-meaning", |options| options.check_meaning = true),
    ("comments", |options| options.comments = true),
    ("source-lines", |options| options.source_lines = true),
    ("skip-uncalled", |options| options.skip_uncalled = true),
    ("core", |options| options.core_profile = true),
    ("lint", |options| options.lint = true),
    ("shadertoy", |options| options.prelude = Some(Prelude::shadertoy())),
    ("wgpu", |options| options.wgsl = wgsl::Environment::Wgpu),
    ("hash", |options| {
        options.hash_names =
            Some(|name| name.bytes().fold(7, |sum, it| sum.rotate_left(7) ^ it as u64))
    }),
    ("api-opengl", |options| options.api = Some(Api::OpenGl)),
    ("api-vulkan", |options| options.api = Some(Api::Vulkan)),
    ("debug-info", |options| options.spirv.debug_info = DebugInfo::Full),
    ("vulkan1.3", |options| options.spirv.environment = Some(Environment::Vulkan1_3)),
    ("fix", |options| {
        (options.fixed_uniforms, options.fixed_constants) =
            (vec![("n".into(), vec![2.0])], vec![(0, 3.0)])
    }),
    ("extensions", |options| Extension::ALL.iter().for_each(|&it| options.extensions.insert(it))),
];

fn group<T: Copy + Send + Sync + 'static>(
    values: impl IntoIterator<Item = T>,
    name: fn(T) -> String,
    choose: fn(&mut Options, T),
) -> Vec<(String, Choice)> {
    let choice = |value| {
        (name(value), Box::new(move |options: &mut Options| choose(options, value)) as Choice)
    };
    values.into_iter().map(choice).collect()
}

impl<'a> Input<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split(SEPARATOR);
        let words = parts.next().unwrap_or_default();
        Self { words, files: parts.filter_map(|part| part.split_once('\n')).collect() }
    }

    pub fn file(&self, suffix: &str) -> Option<&'a str> {
        self.files.iter().find(|file| file.0 == suffix).map(|file| file.1)
    }

    pub fn options(&self) -> Options {
        let includer = Arc::new(OneFile(self.file("glsl").unwrap_or_default().into()));
        let mut options = Options { verify: true, includer: Some(includer), ..Options::default() };
        for word in self.words.split(' ') {
            CHOICES
                .iter()
                .flatten()
                .filter(|choice| choice.0 == word)
                .for_each(|choice| choice.1(&mut options));
        }
        options.target_version = match options.target {
            Target::Hlsl => options.target_version.map(|_| 50),
            target => options.target_version.filter(|_| target.is_glsl()),
        };
        if let Some(text) = self.file("prelude") {
            options.prelude = Some(Prelude::new("prelude", text));
        }
        // An endless loop runs to the interpreter's last step after every pass, for as long as
        // thousands of other inputs.
        options.check_meaning &= !self
            .files
            .iter()
            .any(|file| ["for (", "for(", "while"].iter().any(|it| file.1.contains(it)));
        options
    }
}

/// Every `#include` finds this text.
struct OneFile(String);

impl Includer for OneFile {
    fn include(&self, name: &str, _: bool, _: &str) -> Result<Included, String> {
        Ok(Included { name: name.into(), text: self.0.clone() })
    }
}
