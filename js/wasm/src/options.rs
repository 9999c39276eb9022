//! From the host's options to a translator.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chamfer::settings::{Error, Files, Listener, Settings, Value};
use chamfer::{Included, Includer, Translator};

use crate::{host, reply};

/// Receives whether to lint, the files that options name, and then the options.
pub fn receive_translator() -> Result<Translator, Error> {
    let lints = host::receive() == "true";
    let mut files = HostFiles(host::receive_list(|| (host::receive(), host::receive())));
    let mut settings = Settings::default();
    for (key, value) in host::receive_list(receive_entry) {
        settings.set(&key, value)?;
    }
    let mut resolved = settings.resolve(&mut files)?;
    resolved.options.lint = lints;
    resolved.translator()
}

fn receive_entry() -> (String, Value) {
    (host::receive(), receive_value())
}

fn receive_value() -> Value {
    match host::receive().as_str() {
        "text" => Value::Text(host::receive()),
        "list" => Value::List(host::receive_list(receive_value)),
        "table" => Value::Table(host::receive_list(receive_entry)),
        boolean => Value::Boolean(boolean == "true"),
    }
}

/// The name and the text of each file.
struct HostFiles(Vec<(String, String)>);

impl Files for HostFiles {
    fn read(&mut self, path: &Path) -> io::Result<String> {
        let file = self.0.iter().find(|(name, _)| path.as_os_str() == name.as_str());
        let (_, text) = file.ok_or_else(|| io::Error::other("no option has such a file"))?;
        Ok(text.clone())
    }

    fn includer(&mut self, _: &[PathBuf], _: bool) -> Option<Arc<dyn Includer>> {
        Some(Arc::new(HostIncluder))
    }

    fn listener(&mut self) -> Listener {
        Box::new(reply::note_change)
    }
}

struct HostIncluder;

impl Includer for HostIncluder {
    fn include(&self, name: &str, is_quoted: bool, from: &str) -> Result<Included, String> {
        host::send(name);
        host::send(from);
        if host::include(is_quoted) {
            Ok(Included { name: host::receive(), text: host::receive() })
        } else {
            Err("the option `include` finds no such file".into())
        }
    }
}
