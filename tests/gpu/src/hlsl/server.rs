//! Talks to `server.c`.

use std::env;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, PoisonError};

/// The servers that have no job. Each ends with this process, which closes its input.
static IDLE: Mutex<Vec<Child>> = Mutex::new(Vec::new());

fn start() -> Child {
    let default = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../target/direct3d");
    let folder = env::var_os("DIRECT3D_FOLDER").map_or(default, PathBuf::from);
    let program = folder.join("server.exe");
    assert!(program.is_file(), "{} is missing: tests/run installs it", program.display());
    Command::new("wine")
        .arg(program)
        .env("WINEPREFIX", folder.canonicalize().unwrap().join("wine"))
        .env("WINEDEBUG", "-all")
        // Wine has a compiler of its own under FXC's name.
        .env("WINEDLLOVERRIDES", "d3dcompiler_47=n;mscoree=;mshtml=")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        // Wine's daemons outlive the tests, and would hold the pipe of whoever runs them.
        .stderr(Stdio::null())
        .spawn()
        .expect("Wine is installed")
}

/// Returns the code and the text of the answer.
pub(super) fn run(command: &[String], source: &str) -> Result<(Vec<u8>, String), String> {
    let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let spare = idle().pop();
    let mut server = spare.unwrap_or_else(start);
    let [code, text] = exchange(&mut server, [&command.join("\n"), source])
        .map_err(|error| format!("{} has crashed: {error}\n{source}", command[0]))?;
    idle().push(server);
    let text = String::from_utf8_lossy(&text).into_owned();
    if code.is_empty() {
        return Err(format!("{} refuses it: {text}\n{source}", command[0]));
    }
    Ok((code, text))
}

fn exchange(server: &mut Child, job: [&str; 2]) -> io::Result<[Vec<u8>; 2]> {
    let input = server.stdin.as_mut().expect("it is piped");
    for message in job {
        input.write_all(&(message.len() as u32).to_le_bytes())?;
        input.write_all(message.as_bytes())?;
    }
    let output = server.stdout.as_mut().expect("it is piped");
    let mut receive = || {
        let mut length = [0; 4];
        output.read_exact(&mut length)?;
        let mut message = vec![0; u32::from_le_bytes(length) as usize];
        output.read_exact(&mut message).map(|()| message)
    };
    Ok([receive()?, receive()?])
}
