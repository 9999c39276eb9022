//! Gets a case's MSL from the command, or from SPIRV-Cross.

use std::fs;
use std::path::Path;
use std::process::Command;

use chamfer::Stage;
use chamfer::interface::{MetalSlot, MetalTable, Reflection};
use chamfer_gpu::metal::lowest_version;
use chamfer_metal::Version;

use crate::case::{Case, Fault};

#[derive(Default)]
pub struct Translator {
    pub program: String,
    pub flags: String,
    pub version: Option<Version>,
    /// SPIRV-Cross's MSL is known to run on Metal, so this tests the judge.
    pub through_spirv_cross: bool,
}

pub struct Output {
    pub texts: Vec<(Stage, String)>,
    pub reflection: Reflection,
    pub version: Version,
}

impl Translator {
    pub fn translate(&self, case: &Case) -> Result<Output, Fault> {
        let folder = tempfile::tempdir().expect("a temporary folder can be made");
        let out = folder.path().join("out");
        let name = |stage: Stage| format!("a.{}", stage.suffixes()[0]);
        let target = if self.through_spirv_cross { "spirv" } else { "msl" };
        let mut command = Command::new(&self.program);
        command.args(["translate", "--target", target, "--out-dir"]).arg(&out);
        for (stage, source) in case.sources() {
            let path = folder.path().join(name(stage));
            fs::write(&path, source).expect("a temporary file can be written");
            command.arg(path);
        }
        run(command.args(case.options()).args(self.flags.split_whitespace()), "not translated")?;

        let json = read(&out.join("reflection.json"))?;
        let mut reflection = serde_json::from_str(&json).map_err(Fault::of("bad reflection"))?;
        let version = self.version.or(lowest_version(&reflection)).unwrap_or(Version::V3_2);
        let mut texts = Vec::new();
        for (stage, _) in case.sources() {
            let text = if self.through_spirv_cross {
                bind_default_block(&mut reflection, stage);
                spirv_cross(&out.join(name(stage) + ".spv"), version, case.is_drawn())?
            } else {
                read(&out.join(name(stage) + ".metal"))?
            };
            texts.push((stage, text));
        }
        Ok(Output { texts, reflection, version })
    }
}

fn read(path: &Path) -> Result<String, Fault> {
    fs::read_to_string(path).map_err(Fault::of("missing output"))
}

fn run(command: &mut Command, kind: &'static str) -> Result<String, Fault> {
    let output = command.output().map_err(Fault::of(kind))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if !output.status.success() {
        return Err(Fault { kind, detail: text(&output.stdout) + &text(&output.stderr) });
    }
    Ok(text(&output.stdout))
}

fn spirv_cross(module: &Path, version: Version, keeps_bindings: bool) -> Result<String, Fault> {
    let number = version as u32 / 100 * 10000 + version as u32 % 100 * 10;
    let mut command = Command::new("spirv-cross");
    command.arg(module).args(["--msl", "--msl-version", &number.to_string()]);
    run(command.args(keeps_bindings.then_some("--msl-decoration-binding")), "SPIRV-Cross fails")
}

/// The cases that are drawn have no other resource.
fn bind_default_block(reflection: &mut Reflection, stage: Stage) {
    if let Some(block) = &reflection.default_block {
        let (group, binding, table) = (block.group, block.binding, MetalTable::Buffer);
        reflection.metal_slots.push(MetalSlot { stage, group, binding, table, index: binding });
    }
}
