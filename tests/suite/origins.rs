//! Text that leads back to its source: comments, `#line` and source maps.

use std::sync::Arc;

use base64::Engine;
use chamfer::{Included, Includer, Limit, Limits, Options, Source, Stage, Target, Translator};

use crate::writer::assert_has;

const TEXT_TARGETS: [Target; 5] =
    [Target::Essl, Target::Glsl, Target::Wgsl, Target::Hlsl, Target::Msl];

/// Each number from 1000 up says where it stands: 1000 plus its line, or 2000 in the library.
const MAIN: &str = "#version 450
// A licence.

#include \"lib.glsl\"
// Of a macro.
#define TWICE(x) ((x) * 2.0)
// Of a block.
layout(std140, binding = 0) uniform Block {
    float gain; // Of a member.
} block;
layout(location = 0) in vec2 uv; // Of an input.
layout(location = 0) out vec4 color;
/* Of main,
 * on two lines. */
void main() {
#if 0
    // Not taken.
#else
    // Of a local.
    float x = shift(uv.x) + 1020.0;
#endif

    if (x > 1023.0) { /* Of a branch. */
        x = TWICE(block.gain) +
            x * uv.y;
        x += 1026.0;
    }
    /* é😀 */ color = vec4(x, 1028.0, 0, 0);
    // At the end.
}";
const LIBRARY: &str = "// Of what nothing calls.
float unused() { return 1.0; /* Inside it. */ }
// Of a function.
float shift(float x) {
    return x + 2005.0;
}";

struct Library;

impl Includer for Library {
    fn include(&self, name: &str, _: bool, _: &str) -> Result<Included, String> {
        Ok(Included { name: name.into(), text: LIBRARY.into() })
    }
}

fn to(target: Target) -> Options {
    Options { target, includer: Some(Arc::new(Library)), verify: true, ..Options::default() }
}

fn with_comments(target: Target) -> Options {
    Options { comments: true, ..to(target) }
}

fn with_lines(target: Target) -> Options {
    Options { source_lines: true, ..to(target) }
}

#[track_caller]
fn written(options: Options, name: &str, text: &str) -> String {
    let source = Source::new(Stage::Fragment, text).named(name);
    let translation = Translator::new(options).unwrap().translate(&[source]).unwrap();
    translation.text(Stage::Fragment).unwrap().to_owned()
}

#[test]
fn a_comment_goes_with_the_code_that_it_speaks_of() {
    for target in TEXT_TARGETS {
        let text = written(with_comments(target), "a.frag", MAIN);
        let line_of = |part: &str| {
            let found = text.lines().position(|line| line.contains(part));
            found.unwrap_or_else(|| panic!("`{part}` is missing in:\n{text}"))
        };
        let line = |number: usize| text.lines().nth(number).unwrap();
        assert!(line_of("// A licence.") <= 1, "{text}");
        assert!(line(line_of("// Of a block.") + 1).contains("Block"), "{text}");
        assert!(line(line_of("// Of a member.")).contains("gain"), "{text}");
        assert!(line(line_of("// Of an input.")).contains("uv"), "{text}");
        assert_eq!(line_of("// Of a function.") + 1, line_of("shift("), "{text}");
        assert_eq!(line_of("// Of a local.") + 1, line_of("1020"), "{text}");
        assert_eq!(line_of("/* Of a branch. */"), line_of("1023"), "{text}");
        assert_eq!(line_of("// At the end."), line_of("1028") + 1, "{text}");
        assert_has(&text, &["2005", "// Of main,\n// on two lines.\n", "main"]);
        for gone in ["macro", "Not taken", "nothing calls", "Inside it"] {
            assert!(!text.contains(gone), "{text}");
        }
    }
}

#[test]
fn shaders_of_one_stage_keep_their_comments_and_lines() {
    let main = "#version 330\nfloat f(); out vec4 color;\nvoid main() { color = vec4(f()); }";
    let other = "#version 330\n\n// Of f.\nfloat f() { return 1.0; }";
    let sources = [("a", main), ("b", other)]
        .map(|(name, text)| Source::new(Stage::Fragment, text).named(name));
    let options = Options { comments: true, ..with_lines(Target::Glsl) };
    let translation = Translator::new(options).unwrap().translate(&sources).unwrap();
    assert_has(
        translation.text(Stage::Fragment).unwrap(),
        &["// Of f.\n#line 4 1 // b\nfloat f()"],
    );
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let options = Options { comments: true, ..with_lines(Target::Hlsl) };
    let saved = format!("\u{feff}{}", MAIN.replace('\n', "\r\n"));
    assert_eq!(written(options.clone(), "a", &saved), written(options, "a", MAIN));
}

/// The code that chamfer's own front end finds in `text`.
fn code(text: &str) -> String {
    let mut translator = Translator::new(Options::default()).unwrap();
    let shader = translator.parse(Source::new(Stage::Fragment, text)).unwrap();
    chamfer::tree_util::to_glsl(&shader, chamfer::tree::Shader::ROOT)
}

#[test]
fn a_comment_or_a_name_stays_text_whatever_it_holds() {
    let text = "#version 150\nout vec4 color; void main() {
        color = vec4(1); // a backslash \\
        color += 1.0; // a trigraph ??/
        color += 2.0; /* one /* inside */
        color += 3.0; // breaks \u{b} \u{c} \u{85} \u{2028} \u{2029} \0 discard;
        /* two
           discard; \\\x20
           #error no */
        color += 4.0;
    }";
    let name = "a\"\n#error ??/ \\";
    let options = |target| Options { comments: true, ..with_lines(target) };
    let glsl = Options { target_version: Some(450), ..options(Target::Glsl) };
    let plain = Options { target_version: Some(450), ..to(Target::Glsl) };
    assert_eq!(code(&written(glsl, name, text)), code(&written(plain, name, text)));
    for target in TEXT_TARGETS {
        let output = written(options(target), name, text);
        assert_has(&output, &["a backslash", "// one /* inside", "discard;", "// #error no"]);
        for line in output.split('\n') {
            assert!(!line.trim_end().ends_with('\\') && !line.ends_with("??/"), "{line}");
            assert!(
                !line.contains(|it: char| it.is_control() || it > '\u{2000}' && it < '\u{2100}')
            );
            assert!(!line.starts_with("#error"), "{line}");
            assert!(!line.starts_with("#line") || matches!(line.matches('"').count(), 0 | 2));
        }
    }
}

/// The number from 1000 up in a line of code.
fn telltale(line: &str) -> Option<usize> {
    let mut words = line.split(|it: char| !it.is_ascii_digit());
    words.find(|word| word.len() == 4)?.parse().ok()
}

/// Counts lines as a compiler does. Returns each telltale with its file and line.
fn counted(text: &str, counts_itself: bool) -> Vec<(usize, String, usize)> {
    let (mut file, mut number) = ("0".to_owned(), 1);
    let mut found = Vec::new();
    for line in text.lines() {
        if let Some(directive) = line.strip_prefix("#line ") {
            let mut words = directive.split(' ');
            number = words.next().unwrap().parse::<usize>().unwrap() + usize::from(counts_itself);
            file = words.next().map_or(file, str::to_owned);
        } else {
            found.extend(telltale(line).map(|telltale| (telltale, file.clone(), number)));
            number += 1;
        }
    }
    found
}

#[test]
fn line_directives_give_each_statement_its_line() {
    let in_version = |number| Options { target_version: Some(number), ..with_lines(Target::Glsl) };
    let named = ["\"a.frag\"", "\"lib.glsl\""];
    for (options, [main, library], counts_itself) in [
        (with_lines(Target::Essl), ["0", "1"], false),
        (in_version(150), ["0", "1"], true),
        (Options { comments: true, ..in_version(330) }, ["0", "1"], false),
        (Options { minify: true, comments: true, ..in_version(450) }, ["0", "1"], false),
        (with_lines(Target::Hlsl), named, false),
        (Options { comments: true, ..with_lines(Target::Msl) }, named, false),
    ] {
        let text = written(options, "a.frag", MAIN);
        let found = counted(&text, counts_itself);
        assert_eq!(found.len(), 5, "{text}");
        for (telltale, file, line) in found {
            let wanted = if telltale > 2000 { library } else { main };
            assert_eq!((file.as_str(), line), (wanted, telltale % 1000), "{text}");
        }
    }
}

#[test]
fn the_sources_own_line_directives_hold() {
    let text = "#version 330\nout vec4 color; void main() {\n#line 70 3\ncolor = vec4(1070);
        #line 9 \"b.glsl\"\ncolor += 1009.0; }";
    let glsl = written(with_lines(Target::Glsl), "a", text);
    assert_eq!(counted(&glsl, false), [(1070, "3".into(), 70), (1009, "4".into(), 9)], "{glsl}");
    assert!(glsl.contains("#line 9 4 // b.glsl\n"), "{glsl}");
    assert!(written(with_lines(Target::Msl), "a", text).contains("#line 9 \"b.glsl\"\n"));
}

#[test]
fn what_a_pass_makes_is_said_to_be_generated() {
    let text = "#version 330\nuniform vec4 u; out vec4 color;\nvoid main() { color = trunc(u); }";
    let options = Options { target_version: Some(100), ..with_lines(Target::Essl) };
    assert_has(
        &written(options, "a", text),
        &["// <generated>\n", "cf_trunc", "#line 3 0\nvoid main"],
    );
}

/// The segments of a source map: the line and column in the output, then the file, line and column.
fn segments(mappings: &str) -> Vec<[usize; 5]> {
    let digits = base64::alphabet::STANDARD.as_str();
    let mut state = [0_isize; 4];
    let mut found = Vec::new();
    for (line, group) in mappings.split(';').enumerate() {
        state[0] = 0;
        for segment in group.split_terminator(',') {
            let (mut field, mut value, mut shift) = (0, 0, 0);
            for digit in segment.chars().map(|it| digits.find(it).unwrap() as isize) {
                value |= (digit & 31) << shift;
                shift += 5;
                if digit < 32 {
                    state[field] += if value & 1 == 1 { -(value >> 1) } else { value >> 1 };
                    (field, value, shift) = (field + 1, 0, 0);
                }
            }
            let [column, file, source_line, source_column] = state.map(|it| it as usize);
            found.push([line, column, file, source_line, source_column]);
        }
    }
    found
}

#[test]
fn a_source_map_leads_from_wgsl_to_each_statement() {
    for minify in [false, true] {
        let text = written(Options { minify, ..with_lines(Target::Wgsl) }, "a\".frag", MAIN);
        let (code, encoded) = text.trim_end().rsplit_once("base64,").unwrap();
        let json = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap();
        let map: serde_json::Value = serde_json::from_slice(&json).unwrap();
        assert_eq!(map["sources"], serde_json::json!(["a\".frag", "lib.glsl"]));
        assert_eq!(map["sourcesContent"], serde_json::json!([MAIN, LIBRARY]));

        let segments = segments(map["mappings"].as_str().unwrap());
        let origin = |telltale: &str| {
            let find = |(number, line): (usize, &str)| Some([number, line.find(telltale)?]);
            let at = code.lines().enumerate().find_map(find).unwrap();
            segments.iter().rfind(|segment| segment[..2] <= at[..]).unwrap()[2..].to_vec()
        };
        assert_eq!(origin("2005"), [1, 4, 4]);
        assert_eq!(origin("1023"), [0, 22, 4]);
        assert_eq!(origin("1026"), [0, 25, 8]);
        assert_eq!(origin("1028"), [0, 27, 14]);
    }
}

#[test]
fn the_code_is_the_same_as_without() {
    for target in [Target::Essl, Target::Glsl, Target::Hlsl] {
        let text = written(with_lines(target), "a", MAIN);
        let code = text.lines().filter(|line| !line.starts_with("#line"));
        assert!(code.eq(written(to(target), "a", MAIN).lines()), "{text}");
    }
}

#[test]
fn comments_count_towards_the_limit_on_the_output() {
    let mut limits = Limits::for_spec(None);
    limits[Limit::MaxOutputBytes] = 1000;
    let options = Options { limits: Some(limits), ..with_comments(Target::Essl) };
    let text = format!("void main() {{ gl_FragColor = vec4(1); /* {} */ }}", "x".repeat(1000));
    let source = [Source::new(Stage::Fragment, &text)];
    let is_accepted = |options| Translator::new(options).unwrap().translate(&source).is_ok();
    assert!(is_accepted(Options { comments: false, ..options.clone() }));
    assert!(!is_accepted(options));
}
