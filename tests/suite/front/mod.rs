//! The front end: what it accepts, what it rejects and why, and what it makes of it.

mod diagnostics;
mod forgiven;
mod hostile;
mod language;
mod mobile;
mod oddities;
mod preprocessor;
mod recovery;
mod saved_files;
mod tables;
mod webgl;

use chamfer::tree::Shader;
use chamfer::tree_util::{find_main, to_glsl};
use chamfer::{Options, Report, Source, Spec, Stage, Translator};

/// A kind of shader to try texts in. A text without `main` gets an empty one, unless it starts with
/// `>`: then it is the body of `main`.
#[derive(Clone)]
struct Dialect {
    options: Options,
    stage: Stage,
    prelude: &'static str,
}

fn dialect(spec: impl Into<Option<Spec>>, stage: Stage, prelude: &'static str) -> Dialect {
    Dialect {
        options: Options { spec: spec.into(), verify: true, ..Options::default() },
        stage,
        prelude,
    }
}

impl Dialect {
    fn text(&self, text: &str) -> String {
        match text.strip_prefix('>') {
            Some(body) => format!("{}void main() {{ {body} }}\n", self.prelude),
            None if text.contains("main") => format!("{}{text}", self.prelude),
            None => format!("{}{text}\nvoid main() {{}}\n", self.prelude),
        }
    }

    fn check(&self, text: &str) -> Result<Report, Report> {
        let mut translator = Translator::new(self.options.clone()).unwrap();
        let checked = translator.check(&[Source::new(self.stage, &self.text(text)).named("a")]);
        let (Ok(report) | Err(report)) = &checked;
        crate::codes::codes_of(report);
        checked
    }

    #[track_caller]
    fn parse(&self, text: &str) -> Shader {
        Translator::new(self.options.clone())
            .unwrap()
            .parse(Source::new(self.stage, &self.text(text)))
            .unwrap()
    }

    #[track_caller]
    fn accepts(&self, text: &str) -> &Self {
        self.check(text).unwrap();
        self
    }

    /// Asserts that there is exactly one error, and that it says `reason`.
    #[track_caller]
    fn rejects(&self, text: &str, reason: &str) -> &Self {
        let report = self.check(text).err().unwrap_or_else(|| panic!("`{text}` was accepted"));
        assert!(report.to_string().contains(reason), "`{text}` should say `{reason}`:{report:?}");
        assert_eq!(report.info_log().matches("ERROR:").count(), 1, "{report:?}");
        self
    }

    /// Asserts that the body of `main` comes out as `expected`, spacing aside.
    #[track_caller]
    fn reads(&self, text: &str, expected: &str) -> &Self {
        let shader = self.parse(text);
        let body = shader
            .children(find_main(&shader).unwrap().1)
            .iter()
            .map(|&it| to_glsl(&shader, it) + if shader.op(it).is_expression() { ";" } else { "" });
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(words(&body.collect::<Vec<_>>().join(" ")), words(expected));
        self
    }
}
