//! The printer of C-like code: indentation, names, precedence, statements and numbers.
//!
//! Each target that is text is a [`Language`]. It gets every expression and statement first, writes
//! those that it spells in its own way, and leaves the rest to the `common_` methods here.

mod expression;
mod hashes;
mod helpers;
mod level;
mod number;
mod operand;
pub(crate) mod origin;
mod output;
mod ports;
mod refusal;
mod statement;
mod symbols;
mod usage;

pub(crate) use expression::Precedence;
pub(super) use expression::Precedences;
pub(super) use helpers::Helpers;
pub(super) use level::Level;
pub(super) use output::Text;
pub(super) use ports::{is_sample_mask, outputs, port_type};
pub(super) use refusal::Findings;
pub(super) use symbols::{Overloading, Spelling, Symbols};
pub(super) use usage::{Usage, Usages, halves};

use std::ops::Range;

use crate::dialect::Limit;
use crate::tree::{BinaryOp, Builtin, Name, NodeId, Shader, Type, Value};

/// What a target spells in its own way.
pub(super) trait Language<'a>: Sized {
    /// What messages call it.
    const NAME: &'static str;

    /// What stands before and after the condition of an `if` or a loop.
    const AROUND_CONDITION: [&'static str; 2] = ["(", ")"];

    /// Writes `node` in a place that needs at least the precedence `context`.
    fn expression(printer: &mut Printer<'a, Self>, node: NodeId, context: Precedence);

    /// Writes a statement, without its indentation and the end of its line.
    fn statement(printer: &mut Printer<'a, Self>, node: NodeId) {
        printer.common_statement(node);
    }

    /// Writes what may start a `for`, which is a declaration or an expression, without a `;`.
    fn simple_statement(printer: &mut Printer<'a, Self>, node: NodeId);

    /// Writes the name of a type, as a constructor has it.
    fn type_name(printer: &mut Printer<'a, Self>, ty: Type);

    /// Writes the constant of `ty` whose components are `values`.
    fn constant(printer: &mut Printer<'a, Self>, ty: Type, values: &[Value], context: Precedence);

    /// Writes a vector of `ty` whose components are all the scalar that `write` writes.
    fn splat(
        printer: &mut Printer<'a, Self>,
        ty: Type,
        _context: Precedence,
        write: impl FnOnce(&mut Printer<'a, Self>),
    ) {
        printer.constructor_with(ty, write);
    }

    /// How tightly an argument must bind.
    fn argument_precedence(_shader: &Shader, _argument: NodeId) -> Precedence {
        Precedence::ASSIGNMENT
    }

    /// Whether what the start of a `for` declares stays in scope after the loop.
    fn leaks_loop_variables(&self) -> bool {
        false
    }

    /// How tightly `op` binds, and its operands must.
    fn precedences(op: BinaryOp, _left: NodeId, _shader: &Shader) -> Precedences {
        Precedences::in_c(op)
    }
}

/// Where a writer's text grows. It is kept from one shader to the next.
#[derive(Debug, Default)]
pub(crate) struct Buffer {
    text: Text,
    /// Whether lines get [marks](origin) that say where they come from.
    pub has_marks: bool,
}

/// The state of writing one shader.
pub(super) struct Printer<'a, L> {
    pub shader: &'a Shader,
    pub symbols: &'a mut Symbols,
    pub out: &'a mut Text,
    pub has_marks: bool,
    /// The level of indentation.
    pub depth: usize,
    pub findings: Findings,
    /// The target's own state.
    pub language: L,
}

impl<'a, L: Language<'a>> Printer<'a, L> {
    /// Starts with an empty `buffer`.
    pub fn new(
        shader: &'a Shader,
        symbols: &'a mut Symbols,
        buffer: &'a mut Buffer,
        language: L,
    ) -> Self {
        let (out, has_marks) = (&mut buffer.text, buffer.has_marks);
        out.clear();
        Self { shader, symbols, out, has_marks, depth: 0, findings: Findings::default(), language }
    }

    #[inline(always)]
    pub fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    pub fn symbol(&mut self, spelling: Spelling) {
        if self.is_within_limit() {
            self.symbols.append(spelling, self.out);
        }
    }

    /// Whether the text is still within the limit on its size.
    ///
    /// Only names can make the text far larger than the tree. So once the text is too large, and
    /// will be rejected, the writer leaves them out.
    #[inline]
    pub fn is_within_limit(&self) -> bool {
        self.out.len() <= self.shader.limits.count(Limit::MaxOutputBytes)
    }

    #[inline]
    pub fn word(&mut self, word: Name) {
        let (text, range) = self.shader.names.spelling(word);
        self.out.push_range(text, range);
    }

    /// Writes a few bytes of ASCII, for which a call of `memcpy` would be too slow.
    #[inline]
    pub fn put_short(&mut self, text: &str) {
        for byte in text.bytes() {
            self.out.push_ascii([byte]);
        }
    }

    pub fn put_all(&mut self, parts: &[&str]) {
        for part in parts {
            self.put(part);
        }
    }

    /// Writes `keyword` and a space, unless it is empty.
    #[inline]
    pub fn keyword(&mut self, keyword: &str) {
        if !keyword.is_empty() {
            self.put(keyword);
            self.put(" ");
        }
    }

    #[inline]
    pub fn indent(&mut self) {
        // Deeper code is indented no further, so that the output grows in step with the input.
        const MAX_DEPTH: usize = 24;
        const SPACES: &str = match str::from_utf8(&[b' '; 4 * MAX_DEPTH]) {
            Ok(spaces) => spaces,
            Err(_) => unreachable!(),
        };
        self.out.push_range(SPACES, 0..4 * self.depth.min(MAX_DEPTH));
    }

    /// Writes a line of its own.
    pub fn line(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent();
        write(self);
        self.put("\n");
    }

    /// Writes each of `items`, with commas between.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.put(", ");
            }
            write(self, item);
        }
    }

    /// Whether the shader has a critical section. HLSL and MSL order its resources instead.
    pub fn has_interlock(&self) -> bool {
        let begin = Builtin::BeginInvocationInterlockARB;
        self.shader.find_including_detached(begin).any(|call| self.shader.is_attached(call))
    }

    /// Returns what `write` writes, and leaves it out of the text.
    pub fn captured(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.out.len();
        write(self);
        self.out.split_off(start)
    }

    /// Puts what `write` writes at an earlier `position` of the text.
    pub fn insert(&mut self, position: usize, write: impl FnOnce(&mut Self)) {
        let text = self.captured(write);
        self.out.insert_str(position, &text);
    }

    /// Writes a part of the shader after an empty line. The range is empty if the part is.
    pub fn section(&mut self, write: impl FnOnce(&mut Self)) -> Range<usize> {
        let start = self.out.len();
        self.put("\n");
        write(self);
        if self.out.len() == start + 1 {
            self.out.truncate(start);
        }
        start..self.out.len()
    }
}
