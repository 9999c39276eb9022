//! What the extensions of Vulkan's GLSL become in SPIR-V, and what the other targets say to them.
//! `tests/gpu` runs such modules.

mod cooperative;
mod forgiven;
mod intrinsics;
mod memory_model;
mod meshes;
mod numbers;
mod other_targets;
mod rays;
mod small_extensions;
mod vendors;

use chamfer::back::spirv::Environment;
use chamfer::dialect::Api;
use chamfer::{Options, Stage, Target};
use spirv::{ExecutionMode, Op, StorageClass};

use crate::spirv::Module;
use crate::writer::translate;

/// A shader in GLSL 4.60, and the options to translate it with.
#[derive(Clone)]
struct Case {
    stage: Stage,
    text: String,
    options: Options,
}

/// `extensions` are named without their `GL_`. `text` is `declarations @ body of main`.
fn shader(stage: Stage, extensions: &str, text: &str) -> Case {
    let directive = |name| format!("#extension GL_{name} : require\n");
    let directives = String::from_iter(extensions.split_whitespace().map(directive));
    let (declarations, body) = text.split_once('@').unwrap_or((text, ""));
    let text = format!("#version 460\n{directives}{declarations}\nvoid main() {{ {body} }}");
    let api = Some(Api::Vulkan);
    Case {
        stage,
        text,
        options: Options { target: Target::Spirv, api, verify: true, ..Options::default() },
    }
}

fn compute(extensions: &str, text: &str) -> Case {
    shader(Stage::Compute, extensions, text)
}

impl Case {
    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    fn in_environment(self, environment: Environment) -> Self {
        self.with(|options| options.spirv.environment = Some(environment))
    }

    fn optimized(self) -> Self {
        self.with(|options| options.optimize = true)
    }

    fn to(self, target: Target) -> Self {
        self.with(|options| options.target = target)
    }

    #[track_caller]
    fn translation(&self) -> chamfer::Translation {
        translate(&self.options, &[(self.stage, &self.text)]).unwrap_or_else(|it| panic!("{it}"))
    }

    #[track_caller]
    fn module(&self) -> Module {
        Module(self.translation().outputs[0].code.as_words().unwrap().to_vec())
    }

    #[track_caller]
    fn code(&self) -> String {
        self.translation().outputs[0].code.as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn fails(&self, reason: &str) {
        let report = translate(&self.options, &[(self.stage, &self.text)]).err();
        let report = report.unwrap_or_else(|| panic!("this is accepted:\n{}", self.text));
        assert!(report.contains(reason), "`{reason}` is not in:\n{report}");
    }
}

impl Module {
    /// The names of the capabilities other than `Shader`, and then the extensions, each sorted.
    fn needs(&self) -> String {
        let mut names = Vec::from_iter(self.capabilities().iter().map(|it| format!("{it:?}")));
        names.retain(|name| name != "Shader");
        names.sort();
        names.extend(self.texts(Op::Extension, 0));
        names.join(" ")
    }

    /// The operands of the only instruction that does `op`.
    #[track_caller]
    fn only(&self, op: Op) -> &[u32] {
        let [operands] = self.all(op)[..] else { panic!("{} of {op:?}", self.count(op)) };
        operands
    }

    /// The low word of the constant `id`.
    #[track_caller]
    fn value(&self, id: u32) -> u32 {
        self.all(Op::Constant).iter().find(|it| it[1] == id).expect("it is a constant")[2]
    }

    #[track_caller]
    fn values(&self, ids: &[u32]) -> Vec<u32> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    #[track_caller]
    fn storage_class(&self, variable: u32) -> StorageClass {
        let variables = self.all(Op::Variable);
        StorageClass::from_u32(variables.iter().find(|it| it[1] == variable).unwrap()[2]).unwrap()
    }

    /// The operands of `mode`, if the entry point has it.
    fn mode(&self, mode: ExecutionMode) -> Option<&[u32]> {
        let modes = [Op::ExecutionMode, Op::ExecutionModeId].map(|op| self.all(op)).concat();
        modes.into_iter().find(|it| it[1] == mode as u32).map(|it| &it[2..])
    }
}
