//! Finding words and numbers in what a driver says of itself.

/// A number with dots, such as 397.31. Its parts compare from the left.
pub(super) type Number = Vec<u32>;

/// The number that all of `text` spells.
pub(super) fn parse_number(text: &str) -> Option<Number> {
    text.split('.').map(|part| part.parse().ok()).collect()
}

fn leading_number(text: &str) -> Option<Number> {
    let end = text.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(text.len());
    parse_number(text[..end].trim_end_matches('.'))
}

/// The vendor, renderer and version strings, joined. Case never matters.
pub(super) struct Strings(String);

impl Strings {
    pub fn new(text: &str) -> Self {
        Self(text.to_ascii_lowercase().replace("(tm)", " ").replace("(r)", " "))
    }

    /// What follows each `word` that does not stand inside another, so that `Corporation` holds no
    /// `ATI`.
    fn after(&self, word: &str) -> Vec<&str> {
        let text = &self.0;
        let word = word.to_ascii_lowercase();
        let is_letter = |it: char| it.is_alphabetic() || it == '_';
        let is_whole = |(before, after): &(&str, &str)| {
            !(word.starts_with(is_letter) && before.ends_with(is_letter)
                || word.ends_with(is_letter) && after.starts_with(is_letter))
        };
        let sides =
            text.match_indices(&word).map(|(at, _)| (&text[..at], &text[at + word.len()..]));
        sides.filter(is_whole).map(|(_, after)| after).collect()
    }

    pub fn has(&self, word: &str) -> bool {
        !self.after(word).is_empty()
    }

    /// The last number that directly follows `word`: 640 in `Adreno (TM) 640`.
    pub fn number_after(&self, word: &str) -> Option<Number> {
        self.after(word).into_iter().rev().find_map(|rest| leading_number(rest.trim_start()))
    }

    /// The words outside parentheses that are numbers with dots. Inside them stand those of LLVM
    /// and the kernel.
    fn versions(&self) -> impl Iterator<Item = Number> {
        let mut depth = 0;
        self.0.split_whitespace().filter_map(move |word| {
            let is_outside = depth <= 0;
            depth += word.matches('(').count() as i64 - word.matches(')').count() as i64;
            parse_number(word).filter(|number| is_outside && number.len() > 1)
        })
    }

    /// The driver's own version, which comes last.
    pub fn version(&self) -> Option<Number> {
        self.versions().last()
    }

    /// The version of OpenGL, which comes first but for the likes of `Gallium 0.4` and
    /// `zink Vulkan 1.3`.
    pub fn gl_version(&self) -> Option<Number> {
        self.versions().find(|number| number[0] >= 2)
    }
}
