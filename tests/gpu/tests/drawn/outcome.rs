//! What the tests of a language's text assert.

use chamfer::Translation;

/// The outcome of translating a program.
pub struct Outcome(pub Result<Translation, String>);

impl Outcome {
    #[track_caller]
    pub fn translation(&self) -> &Translation {
        self.0.as_ref().unwrap_or_else(|report| panic!("{report}"))
    }

    /// The text on one line.
    #[track_caller]
    pub fn code(&self) -> String {
        let texts = self.translation().outputs.iter().filter_map(|output| output.code.as_str());
        Vec::from_iter(texts.flat_map(str::split_whitespace)).join(" ")
    }

    /// The text has `pieces`, in this order.
    #[track_caller]
    pub fn has(&self, pieces: &[&str]) -> &Self {
        let code = self.code();
        let mut rest = &*code;
        for piece in pieces {
            let Some((_, after)) = rest.split_once(piece) else { panic!("no `{piece}` in {code}") };
            rest = after;
        }
        self
    }

    #[track_caller]
    pub fn lacks(&self, piece: &str) -> &Self {
        assert!(!self.code().contains(piece), "`{piece}` is in {}", self.code());
        self
    }

    #[track_caller]
    pub fn warns(&self, words: &str) -> &Self {
        let warnings = self.translation().warnings.to_string();
        assert!(warnings.contains(words), "no `{words}` in {warnings}");
        self
    }

    #[track_caller]
    pub fn is_refused(&self, words: &str) -> &Self {
        let Err(report) = &self.0 else { panic!("it is written: {}", self.code()) };
        assert!(report.contains(words), "no `{words}` in {report}");
        self
    }
}
