//! The library's tables, from which `js/build` generates TypeScript.

use chamfer::Stage;
use chamfer::settings::{Description, descriptions};
use serde::Serialize;

use crate::host;

#[derive(Serialize)]
struct Tables {
    options: Vec<Description>,
    /// Each with the suffixes of its files.
    stages: Vec<(Stage, &'static [&'static str])>,
    /// The names of SPIR-V's instructions, for the playground.
    opcodes: Vec<(u32, String)>,
}

#[unsafe(no_mangle)]
pub extern "C" fn describe() {
    let opcodes = (0..=u16::MAX.into()).filter_map(spirv::Op::from_u32);
    host::send_json(&Tables {
        options: descriptions().collect(),
        stages: Stage::ALL.iter().map(|&stage| (stage, stage.suffixes())).collect(),
        opcodes: opcodes.map(|opcode| (opcode as u32, format!("{opcode:?}"))).collect(),
    });
}
