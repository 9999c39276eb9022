//! Writes a tree as GLSL or ESSL, of any version.
//!
//! The tree does not say how the source spelled things, so the writer takes the spelling that the
//! target has: `varying` or `out`, `texture2D` or `texture`. Where only an extension has one, it
//! enables that. What takes more than a spelling is the work of the passes in
//! `transforms::retarget`, and what is still beyond the target after them is an error.
//!
//! The output has one shape, whatever the source had, because drivers get the other shapes wrong:
//! structs are defined first and alone, globals precede functions, a function precedes its callers,
//! and no name hides another.

mod constant;
mod declaration;
mod expression;
mod preamble;
pub(crate) mod print;
mod statement;
mod symbols;
mod unit;

use crate::diagnostic::Result;
use crate::dialect::{Feature, Limit, Version};
use crate::interface::Naming;
use crate::target::glsl::Spellings;
use crate::tree::{FunctionId, Name, Precision, Shader};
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
    /// If `version` cannot express some construct. Then `out` is as it was.
    pub fn write(
        &mut self,
        shader: &Shader,
        version: Version,
        naming: &Naming,
        out: &mut String,
    ) -> Result<()> {
        self.spellings.settle(shader, version)?;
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
struct Precisions {
    float: Precision,
    int: Precision,
    /// What stands in where the tree has none.
    highest: Precision,
}

/// The state of writing one shader.
struct Printer<'a> {
    shader: &'a Shader,
    version: Version,
    has_in_out: bool,
    /// Desktop GLSL has none.
    precisions: Option<Precisions>,
    symbols: &'a mut Symbols,
    spellings: &'a Spellings,
    /// The callee of each call so far.
    calls: &'a mut Vec<FunctionId>,
    out: &'a mut String,
    depth: usize,
}

impl Printer<'_> {
    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    fn symbol(&mut self, spelling: Spelling) {
        if self.has_room() {
            self.symbols.append(spelling, self.out);
        }
    }

    /// Only names can make the text far larger than the tree. So text that will be refused goes on
    /// without them.
    #[inline]
    fn has_room(&self) -> bool {
        self.out.len() <= self.shader.limits.count(Limit::MaxOutputBytes)
    }

    #[inline]
    fn word(&mut self, word: Name) {
        self.shader.names.append(word, self.out);
    }

    /// Writes a few bytes of ASCII, for which a call of `memcpy` would be too slow.
    #[inline]
    fn put_short(&mut self, text: &str) {
        text.bytes().for_each(|byte| self.out.push(char::from(byte & 0x7f)));
    }

    #[inline]
    fn keyword(&mut self, keyword: &str) {
        if !keyword.is_empty() {
            self.put(keyword);
            self.put(" ");
        }
    }

    fn number(&mut self, number: impl itoa::Integer) {
        self.put_short(itoa::Buffer::new().format(number));
    }

    #[inline]
    fn indent(&mut self) {
        // Deeper code is indented no further, so that the output grows in step with the input.
        const DEEPEST: usize = 24;
        for _ in 0..self.depth.min(DEEPEST) {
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

    fn has(&self, feature: Feature) -> bool {
        feature.availability().is_core_in(self.version)
    }
}
