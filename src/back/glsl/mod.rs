//! Writes a tree as GLSL or ESSL, of any version.
//!
//! The tree does not record how the source spelled things, so the writer picks the spelling that
//! the target has: `varying` or `out`, `texture2D` or `texture`. If only an extension has one, the
//! writer enables that extension. Anything that needs more than a new spelling is rewritten by the
//! passes in `transforms::retarget`. What the target still cannot express is an error.
//!
//! The output has one shape, whatever the source had, because drivers get the other shapes wrong:
//! structs are defined first and alone, globals precede functions, a function precedes its callers,
//! and no name hides another.

mod constant;
mod declaration;
mod expression;
mod hashes;
mod preamble;
pub(crate) mod print;
mod statement;
mod symbols;
mod unit;

use crate::diagnostic::Result;
use crate::dialect::{Feature, Limit, Version};
use crate::interface::Naming;
use crate::target::glsl::Spellings;
use crate::tree::{FunctionId, Name, Precision, Qualifiers, Shader};
use symbols::{Spelling, Symbols};
use unit::Definitions;

/// Writes shaders as text. It keeps its buffers from one to the next.
#[derive(Debug, Default)]
pub(crate) struct Writer {
    symbols: Symbols,
    spellings: Spellings,
    definitions: Definitions,
    calls: Vec<FunctionId>,
    text: String,
}

impl Writer {
    /// Appends `shader` to `out`, in `version`.
    ///
    /// # Errors
    /// If `version` cannot express some construct.
    pub fn write(
        &mut self,
        shader: &Shader,
        version: Version,
        naming: &Naming,
        out: &mut String,
    ) -> Result<()> {
        self.spellings.choose_all(shader, version)?;
        let naming = Naming { target: Some(version), ..*naming };
        self.symbols.name_globals(shader, Some(naming));
        let mut definitions = std::mem::take(&mut self.definitions);
        let written = self.printer(shader, version).unit(&mut definitions, out);
        self.definitions = definitions;
        written
    }

    fn printer<'a>(&'a mut self, shader: &'a Shader, version: Version) -> Printer<'a> {
        self.text.clear();
        self.calls.clear();
        Printer {
            shader,
            version,
            has_in_out: self.spellings.has_in_out(version),
            precisions: version.is_es().then(|| preamble::default_precisions(shader)),
            symbols: &mut self.symbols,
            spellings: &self.spellings,
            calls: &mut self.calls,
            out: &mut self.text,
            depth: 0,
        }
    }
}

/// The default precisions of ESSL output, which declarations need not repeat.
#[derive(Clone, Copy, Debug)]
struct DefaultPrecisions {
    float: Precision,
    int: Precision,
    /// The precision to write where the tree has none.
    highest: Precision,
}

/// The state of writing one shader.
struct Printer<'a> {
    shader: &'a Shader,
    version: Version,
    /// Whether the target says `in` and `out`, rather than `attribute` and `varying`.
    has_in_out: bool,
    /// `None` in desktop GLSL.
    precisions: Option<DefaultPrecisions>,
    symbols: &'a mut Symbols,
    spellings: &'a Spellings,
    /// The callee of each call so far.
    calls: &'a mut Vec<FunctionId>,
    out: &'a mut String,
    /// The level of indentation.
    depth: usize,
}

impl Printer<'_> {
    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    fn symbol(&mut self, spelling: Spelling) {
        if self.is_within_limit() {
            self.symbols.append(spelling, self.out);
        }
    }

    /// Whether the text is still within the limit on its size.
    ///
    /// Only names can make the text far larger than the tree. So once the text is too large, and
    /// will be rejected, the writer leaves them out.
    #[inline]
    fn is_within_limit(&self) -> bool {
        self.out.len() <= self.shader.limits.count(Limit::MaxOutputBytes)
    }

    #[inline]
    fn word(&mut self, word: Name) {
        self.shader.names.append(word, self.out);
    }

    /// Writes a few bytes of ASCII, for which a call of `memcpy` would be too slow.
    #[inline]
    fn put_short(&mut self, text: &str) {
        for byte in text.bytes() {
            self.out.push(char::from(byte & 0x7f));
        }
    }

    fn put_all(&mut self, parts: &[&str]) {
        for part in parts {
            self.put(part);
        }
    }

    /// Writes `keyword` and a space, unless it is empty.
    #[inline]
    fn keyword(&mut self, keyword: &str) {
        if !keyword.is_empty() {
            self.put(keyword);
            self.put(" ");
        }
    }

    fn keywords(&mut self, qualifiers: Qualifiers) {
        if qualifiers.is_empty() {
            return;
        }
        for keyword in qualifiers.keywords() {
            self.keyword(keyword);
        }
    }

    fn number(&mut self, number: impl itoa::Integer) {
        self.put_short(itoa::Buffer::new().format(number));
    }

    #[inline]
    fn indent(&mut self) {
        // Deeper code is indented no further, so that the output grows in step with the input.
        const MAX_DEPTH: usize = 24;
        for _ in 0..self.depth.min(MAX_DEPTH) {
            self.put("    ");
        }
    }

    /// Writes each of `items`, with commas between.
    #[inline]
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            write(self, item);
        }
    }

    fn has_in_core(&self, feature: Feature) -> bool {
        feature.availability().is_core_in(self.version)
    }
}
