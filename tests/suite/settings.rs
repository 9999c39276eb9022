//! Options by name, without the command and without real files.

use std::io;
use std::path::Path;

use chamfer::settings::{Files, Settings, Value};
use chamfer::{Limit, Target};

/// A host with one file, called `limits`.
struct OneFile;

impl Files for OneFile {
    fn read(&mut self, path: &Path) -> io::Result<String> {
        if path == Path::new("limits") {
            Ok("MaxDrawBuffers 2\nMaxVertexAttribs 9".into())
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }
}

fn read(line: &str) -> Settings {
    Settings::from_words(line.split(' ')).unwrap()
}

fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// A build hashes these words, so their spelling and order keep old output folders incremental.
#[test]
fn every_spelling_gives_the_same_words() {
    let settings =
        read("--rules r -Og --target glsl --enable a,b -DA -D B=2 -I=lib --target=spirv");
    let words = "--define=A --define=B=2 --include=lib --target=spirv -g --enable=a --enable=b \
                 --optimize --rules=r";
    assert_eq!(settings.to_words().join(" ".as_ref()), words);
    assert_eq!(read(words), settings);
    assert_eq!(settings.target(), Some(Target::Spirv));
}

#[test]
fn wrong_words_say_what_is_wrong() {
    for (line, message) in [
        ("--targte=glsl", "did you mean `--target`?"),
        ("-x", "no option `-x`"),
        ("a.frag", "no option `a.frag`"),
        ("--target", "`--target` needs a value"),
        ("--driver --harden", "`--driver` needs a value"),
        ("--include=", "`--include` needs a value"),
        ("--harden=yes", "--harden"),
        ("--spec=webgl3 --spec=gl", "webgl1, webgl2"),
        ("--bind=Lights", "invalid value `Lights` for `--bind`: write a name first"),
        ("--group=-1", "invalid value `-1` for `--group`"),
        ("-g", "`-g` needs `--target`"),
        ("--rules=gone", "cannot read gone"),
    ] {
        let settings = Settings::from_words(line.split(' '));
        let error = settings.and_then(|it| it.resolve(&mut OneFile)).err().expect(line);
        assert!(error.to_string().contains(message), "{line}: {error}");
    }
}

#[test]
fn a_later_key_adds_to_lists_and_replaces_the_rest() {
    let mut settings = read("--harden --enable=a --disable=b -DA --spec=gl");
    let macros = vec![("B".into(), Value::Boolean(true)), ("C".into(), Value::Boolean(false))];
    settings.set("harden", Value::Boolean(false)).unwrap();
    settings.set("enable", Value::List(vec![text("c")])).unwrap();
    settings.set("disable", text("d")).unwrap();
    settings.set("D", Value::Table(macros)).unwrap();
    settings.set("spec", text("gles")).unwrap();
    assert_eq!(settings, read("--enable=a,c --disable=d -DA -DB=1 --spec=gles"));

    assert!(settings.set("harden", text("1")).is_err());
    assert!(settings.set("spec", Value::Boolean(true)).is_err());
    assert!(settings.set("enable", Value::Table(Vec::new())).is_err());
}

#[test]
fn the_host_supplies_files_and_one_limit_overrides_them() {
    let settings = read("--limit MaxDrawBuffers=3 --limits limits");
    let options = settings.resolve(&mut OneFile).unwrap().options;
    let limits = options.limits.unwrap();
    assert_eq!(limits[Limit::MaxDrawBuffers], 3);
    assert_eq!(limits[Limit::MaxVertexAttribs], 9);
    assert!(options.includer.is_none());
}
