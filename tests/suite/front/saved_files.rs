//! Files as people save them give what a clean one gives.

use chamfer::{Options, Source, Spec, Stage, Translator};

use super::dialect;

const CLEAN: &str = "#version 300 es\n#define SCALE(x) \\\n  (x * 2.0)\nin vec4 p; // note\n\
    void main() {\n  gl_Position = SCALE(p) + float(__LINE__);\n}\n";

fn translated(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let translation = Translator::new(Options::default())
        .unwrap()
        .translate(&[Source::new(Stage::Vertex, &text)])
        .unwrap();
    translation.text(Stage::Vertex).unwrap().to_owned()
}

#[test]
fn each_variant_translates_alike() {
    let in_comment = |bytes: &[u8]| {
        let (before, after) = CLEAN.split_once("note").unwrap();
        [before.as_bytes(), bytes, after.as_bytes()].concat()
    };
    let variants = [
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        CLEAN.replace('\n', "\r").into_bytes(),
        CLEAN.trim_end().into(),
        format!("{CLEAN}\0").into_bytes(),
        in_comment(b"caf\xe9 \0"),
        // In Shift-JIS the second byte of this character is that of a backslash.
        in_comment(b"\x95\x5c"),
        // Here the two bytes before it pass for UTF-8.
        in_comment(b"\x89\xc2\x94\x5c"),
    ];
    for variant in variants {
        assert_eq!(
            translated(&variant),
            translated(CLEAN.as_bytes()),
            "{}",
            variant.escape_ascii()
        );
    }
}

#[test]
fn under_a_specification_a_backslash_is_one_whatever_precedes_it() {
    let gles = dialect(Spec::Gles, Stage::Vertex, "#version 300 es\n");
    assert!(gles.check("// \u{fffd}\\\nno GLSL").unwrap().to_string().contains("Shift-JIS"));
    assert!(gles.check("// é\\\nno GLSL").unwrap().is_empty());
}

#[test]
fn utf_16_is_named_as_the_cause() {
    let units = || "\u{feff}void main() {}".encode_utf16();
    let little: Vec<u8> = units().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = units().flat_map(u16::to_be_bytes).collect();
    for bytes in [&little, &big, &little[2..]] {
        dialect(None, Stage::Vertex, "")
            .rejects(&format!("{}main", String::from_utf8_lossy(bytes)), "UTF-16");
    }
}
