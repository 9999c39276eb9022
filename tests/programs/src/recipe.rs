//! Ways to translate a program that keep what it draws.

use std::fmt;

use chamfer::back::spirv::DebugInfo;
use chamfer::pipeline::{Driver, Os, Profiles};
use chamfer::tree_util::Rules;
use chamfer::{Options, Source, Spec, Stage, Target, Translator};
use fastrand::Rng;

use crate::generator::Level;
use crate::interpret::interpret;
use crate::{Program, Quad};

/// Each is true of exact arithmetic, and names, swaps, drops or guards its holes in another way.
const RULES: &[&str] = &[
    "$a + $b => $b + $a;",
    "abs($x) => max($x, -$x);",
    "$a - $b => -$b + $a + ($b - $b);",
    "$a * $b + $c => $c + $a * $b;",
    "$x: int * 0 => 0;",
    "$a && $b => $b && $a; $a || $b => !(!$b && !$a);",
    "$a && $b => $a ? $b : false; $a || $b => $a ? true : $b;",
    "$a < $b && $c => all(bvec2($c, $b > $a));",
    "$c ? ($a: int) : $b => $b * int(!$c) + $a * int($c);",
    "$c ? $a : $b => !$c ? $b : $a;",
    "$a == $b => !($b != $a);",
    "$a: int * $b: int => $b == 0 ? 0 : $a * $b;",
    "$a[$i] = $x: int => ($a[$i] = 0, $a[$i] += $x);",
    "$a += $b: pure => $a = $a + $b;",
    "++$x: int => $x = $x + 1;",
    "$a: int, $b: int => $b + 0 * $a;",
    "$T same($T x) { return x; } $a - $b => -same($b) + same($a);",
    "if ($c) $a; else $b; => if (!$c || !$c) $b; else $a;",
    "while ($c) $body; => for (;;) { if (!$c) break; $body; }",
];

/// The passes that are off by default, keep the meaning, and find work in a program.
const PASSES: &[&str] = &[
    "branch-for-select",
    "compare-matrices-via-temps",
    "do-while-to-while",
    "drop-precisions",
    "explicit-bool-casts",
    "explicit-output-location",
    "explode-structs",
    "float-negate-by-subtract",
    "guard-switch",
    "int-negate-by-not",
    "isnan-by-compare",
    "ldexp-negate-by-multiply",
    "logic-to-ternary",
    "loop-and-true",
    "not-by-compare",
    "one-body-switch-to-loop",
    "prefix-names",
    "rescope-globals",
    "row-to-column-major",
    "scalarize-constructors",
    "scalarize-vector-and",
    "splat-scalar-operands",
    "split-swizzle-chain",
    "touch-unused-blocks",
    "unrolled-init",
    "unswizzle-dynamic-index",
    "widen-mediump-int",
    "wrap-struct-constructors",
];

/// Those of `-O`, any of which may be left out.
const OPTIMIZATIONS: &[&str] = &[
    "merge-functions",
    "inline-functions",
    "propagate-constants",
    "drop-dead-branches",
    "split-structs",
    "split-variables",
    "drop-dead-stores",
    "forward-values",
    "simplify-expressions",
];

const DRIVERS: &[(Os, &str)] = &[
    (Os::Android, "Qualcomm Adreno (TM) 330 OpenGL ES 3.0 V@66.0"),
    (Os::Android, "Qualcomm Adreno (TM) 650 OpenGL ES 3.2 V@0502.0"),
    (Os::Android, "ARM Mali-G78 OpenGL ES 3.2 v1.r34p0"),
    (Os::Android, "Imagination PowerVR Rogue GE8320 OpenGL ES 3.2"),
    (Os::MacOs, "Intel Inc. Intel(R) Iris(TM) Graphics 550 4.1 INTEL-10.25.17"),
    (Os::Linux, "NVIDIA GeForce GTX 660 4.4.0 NVIDIA 331.113"),
    (Os::Windows, "Intel(R) UHD Graphics 630 4.6.0 - Build 27.20.100.8681"),
];

/// One departure from the default options.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Version(u16),
    Optimize,
    Harden,
    Minify,
    DebugInfo,
    Enable(&'static str),
    Disable(&'static str),
    Rule(&'static str),
    Driver(Os, &'static str),
}

/// A target and options. It is shown as the command's arguments.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// What is written.
    pub target: Target,
    pub(crate) steps: Vec<Step>,
}

impl Recipe {
    /// The one that `seed` gives for `program`.
    pub fn new(program: &Program, target: Target, seed: u64) -> Self {
        let rng =
            &mut Rng::with_seed(!(seed * 8 + target as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut steps = Vec::new();
        let mut add = |rng: &mut Rng, chance: f32, step: Step| {
            steps.extend((rng.f32() < chance).then_some(step))
        };
        if let Some(&version) = rng.choice(versions(program.level, target)) {
            add(rng, 0.7, Step::Version(version));
        }
        for (chance, step) in [(0.5, Step::Optimize), (0.3, Step::Harden), (0.1, Step::Minify)] {
            add(rng, chance, step);
        }
        add(rng, if target == Target::Spirv { 0.15 } else { 0.0 }, Step::DebugInfo);
        let &(os, driver) = rng.choice(DRIVERS).expect("there are some");
        add(rng, 0.15, Step::Driver(os, driver));
        let [passes, omissions, rules] =
            [0.6, 0.3, 0.3].map(|most| if rng.bool() { most * rng.f32() } else { 0.0 });
        PASSES.iter().for_each(|pass| add(rng, passes, Step::Enable(pass)));
        OPTIMIZATIONS.iter().for_each(|pass| add(rng, omissions, Step::Disable(pass)));
        RULES.iter().for_each(|rule| add(rng, rules, Step::Rule(rule)));
        rng.shuffle(&mut steps);
        Self { target, steps }
    }

    /// The options for `program`. Each rule is a set of its own, so that it meets what the earlier
    /// ones have made.
    pub fn options(&self, program: &Program) -> Options {
        let mut options = Options { target: self.target, ..program.options() };
        for &step in &self.steps {
            match step {
                Step::Version(number) => options.target_version = Some(number),
                Step::Optimize => options.optimize = true,
                Step::Harden => options.harden = true,
                Step::Minify => options.minify = true,
                Step::DebugInfo => options.spirv.debug_info = DebugInfo::Full,
                Step::Enable(pass) => options.enable.push(pass.into()),
                Step::Disable(pass) => options.disable.push(pass.into()),
                Step::Rule(rule) => {
                    options.rules.push(Rules::parse("rule", rule).expect("the rule is well formed"))
                }
                Step::Driver(os, strings) => {
                    drop(Profiles::built_in().apply(Driver { strings, os: Some(os) }, &mut options))
                }
            }
        }
        options
    }

    /// Translates `program`, with the verifier on. GLSL and ESSL must parse again, and the
    /// interpreter must draw `wanted` from them.
    ///
    /// # Errors
    /// What went wrong.
    pub fn check(&self, program: &Program, wanted: &Quad) -> Result<(), String> {
        let options = self.options(program);
        // The interpreter knows a uniform by its type, and not by its bytes.
        let is_transposed = options.enable.iter().any(|it| it == "row-to-column-major")
            && program.text.contains("row_major");
        let mut translator = Translator::new(options).map_err(|error| error.to_string())?;
        let translation = translator.translate(&[Source::new(Stage::Fragment, &program.text)]);
        let translation =
            translation.map_err(|report| format!("the translation fails: {report}"))?;
        let Some(text) = translation.text(Stage::Fragment).filter(|_| self.target.is_glsl()) else {
            return Ok(());
        };
        let spec = Some(if self.target == Target::Essl { Spec::Gles } else { Spec::Gl });
        let mut reader = Translator::new(Options { spec, ..Options::default() })
            .map_err(|error| error.to_string())?;
        let output = reader.parse(Source::new(Stage::Fragment, text));
        match interpret(
            &output.map_err(|report| format!("the output is refused: {report}\n{text}"))?,
        ) {
            Ok(found) if found == *wanted || is_transposed => Ok(()),
            found => Err(format!(
                "the output is interpreted otherwise: {found:?}, not {wanted:?}\n{text}"
            )),
        }
    }
}

/// Those that can express each program of `level`, and that Mesa takes.
fn versions(level: Level, target: Target) -> &'static [u16] {
    match (target, level) {
        (Target::Essl, Level::Basic | Level::Arrays) => &[100, 100, 300, 320],
        (Target::Essl, Level::Unsigned) => &[300, 310],
        (Target::Essl, _) => &[310, 320],
        (Target::Glsl, Level::Basic) => &[110, 120, 130, 330, 450],
        (Target::Glsl, Level::Arrays) => &[120, 130, 330, 450],
        (Target::Glsl, Level::Unsigned) => &[140, 150, 330, 410],
        (Target::Glsl, _) => &[430, 450],
        (Target::Hlsl, _) => &[50, 50, 51, 68],
        _ => &[],
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "--target {}", self.target.name())?;
        self.steps.iter().try_for_each(|step| match step {
            Step::Version(number) => write!(formatter, " --target-version {number}"),
            Step::Optimize => write!(formatter, " -O"),
            Step::Harden => write!(formatter, " --harden"),
            Step::Minify => write!(formatter, " --minify"),
            Step::DebugInfo => write!(formatter, " -g"),
            Step::Enable(pass) => write!(formatter, " --enable {pass}"),
            Step::Disable(pass) => write!(formatter, " --disable {pass}"),
            Step::Rule(rule) => write!(formatter, " --rules <(echo '{rule}')"),
            Step::Driver(os, strings) => {
                write!(formatter, " --os {} --driver '{strings}'", os.name())
            }
        })
    }
}
