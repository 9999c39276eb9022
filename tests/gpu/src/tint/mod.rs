//! Has Dawn, the WebGPU of Chromium, judge WGSL with its compiler, Tint. wgpu takes much that
//! browsers refuse.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use chamfer::interface::Port;
use chamfer::tree::Scalar;
use chamfer::{Reflection, Translation};
use serde_json::{Value, json};

/// Of Dawn's device. A program with more is only compiled.
const MOST_TEXTURES: u32 = 16;

/// It ends with this process, which closes its input.
static SERVER: LazyLock<Mutex<Child>> = LazyLock::new(|| Mutex::new(start()));

fn start() -> Child {
    let package = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let folder =
        env::var_os("TINT_FOLDER").map_or(package.join("../../target/tint"), PathBuf::from);
    let dawn = folder.join("node_modules/webgpu");
    assert!(dawn.is_dir(), "{} is missing: tests/run installs it", dawn.display());
    let own_node = Some(folder.join("bin/node")).filter(|node| node.is_file());
    Command::new(own_node.unwrap_or("node".into()))
        .args([package.join("src/tint/server.ts"), folder])
        // Dawn needs more of Vulkan than the system's lavapipe may have.
        .env("VK_DRIVER_FILES", crate::vulkan::modern_manifest())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("Node.js is installed")
}

fn ask(job: &Value) -> Result<(), String> {
    let mut server = SERVER.lock().unwrap_or_else(PoisonError::into_inner);
    let request = format!("{job}\n");
    server.stdin.as_mut().unwrap().write_all(request.as_bytes()).expect("Dawn still runs");
    for line in BufReader::new(server.stdout.as_mut().unwrap()).lines() {
        if let Some(verdict) = line.unwrap().strip_prefix("verdict ") {
            return serde_json::from_str::<Option<String>>(verdict).unwrap().map_or(Ok(()), Err);
        }
    }
    *server = start();
    Err("Dawn has crashed".into())
}

/// Compiles one module.
///
/// # Errors
/// What Tint has against it.
pub fn compile(wgsl: &str) -> Result<(), String> {
    ask(&json!({ "fragment": wgsl }))
}

/// Compiles each stage. With a vertex or a compute shader, it also makes a pipeline, which
/// evaluates the overrides and checks the limits of a device.
///
/// # Errors
/// What Dawn has against them.
pub fn make_pipeline(translation: &Translation) -> Result<(), String> {
    let textures = translation.reflection.samplers.iter().filter(|it| it.ty.image().is_some());
    let fits = textures.map(|texture| texture.array_size).sum::<u32>() <= MOST_TEXTURES;
    let mut job = json!({ "pipeline": fits.then(|| pipeline(&translation.reflection)) });
    for output in &translation.outputs {
        job[output.stage.to_string()] = output.code.as_str().expect("it is WGSL").into();
    }
    ask(&job)
}

fn pipeline(reflection: &Reflection) -> Value {
    let mut attributes = Vec::new();
    for (location, scalar) in reflection.attributes.iter().flat_map(locations) {
        let format = format!("{}32x4", kind_of_number(scalar));
        attributes.push(json!({ "shaderLocation": location, "offset": 0, "format": format }));
    }
    let mut targets = Vec::new();
    for (location, scalar) in reflection.outputs.iter().flat_map(locations) {
        targets.resize(targets.len().max(location + 1), Value::Null);
        targets[location] = json!({ "format": format!("r32{}", kind_of_number(scalar)) });
    }
    json!({ "attributes": attributes, "targets": targets })
}

fn locations(port: &Port) -> impl Iterator<Item = (usize, Scalar)> {
    let first = port.location.expect("it has a location") as usize;
    let count = (port.ty.columns() * port.array_size) as usize;
    (first..first + count).map(|location| (location, port.ty.scalar().unwrap()))
}

fn kind_of_number(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Int => "sint",
        Scalar::Uint => "uint",
        _ => "float",
    }
}
