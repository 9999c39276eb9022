//! Checks files of MSL, and prints what is wrong with each.

use std::path::PathBuf;
use std::process::ExitCode;

use chamfer_metal::Version;
use lexopt::prelude::*;

const USAGE: &str = "usage: metal-check [--version 2.1] FILE...";

fn main() -> ExitCode {
    match check_files() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}\n{USAGE}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether all the files are valid.
fn check_files() -> Result<bool, Box<dyn std::error::Error>> {
    let mut version = Version::V3_2;
    let mut paths = Vec::new();
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("version") => version = parser.value()?.parse()?,
            Value(path) => paths.push(PathBuf::from(path)),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if paths.is_empty() {
        return Err("no file is named".into());
    }
    let mut are_valid = true;
    for path in paths {
        let name = path.display();
        let text = std::fs::read_to_string(&path).map_err(|error| format!("{name}: {error}"))?;
        if let Err(complaint) = chamfer_metal::check(&text, version) {
            println!("{name}: {complaint}");
            are_valid = false;
        }
    }
    Ok(are_valid)
}
