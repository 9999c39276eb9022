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
}

#[unsafe(no_mangle)]
pub extern "C" fn describe() {
    host::send_json(&Tables {
        options: descriptions().collect(),
        stages: Stage::ALL.iter().map(|&stage| (stage, stage.suffixes())).collect(),
    });
}
