//! WGSL's limits, counted as Chrome's compiler and naga count them (WGSL, "Limits").

use super::{Environment, Printer};
use crate::diagnostic::Span;
use crate::tree::{Storage, Type, Variable};

pub(super) const MOST_PARAMETERS: usize = 255;
/// Of the members of a struct, and the cases of a `switch`.
pub(super) const MOST_ENTRIES: usize = 16383;

/// Chrome counts a statement and its braces apart, and each `else if` again.
const DEEPEST_STATEMENT: u32 = 127;
const DEEPEST_BRACES: usize = 127;
/// Within this many braces, there is room for all that `split-deep-expressions` leaves.
const SHALLOW_BRACES: usize = 24;

const LONGEST_ARRAY: u32 = 65535;
/// With any padding, the size in bytes still fits into 31 bits.
const MOST_COMPONENTS: u64 = 1 << 26;

impl Printer<'_> {
    /// Runs `write`, whose statements Chrome takes to be `levels` deeper than the one at `span`.
    pub(super) fn nested(&mut self, span: Span, levels: u32, write: impl FnOnce(&mut Self)) {
        self.language.nesting += levels;
        let is_for_browsers = self.language.environment == Environment::WebGpu;
        if is_for_browsers && self.language.nesting > DEEPEST_STATEMENT {
            let note = "wgpu takes about twice as many levels: give `--target-env wgpu`";
            self.refuse_with_note(span, "control flow that is nested so deeply", note);
        }
        let start = self.out.len();
        write(self);
        // A statement has at most two pairs of braces of its own.
        if (SHALLOW_BRACES..SHALLOW_BRACES + 2).contains(&self.depth) {
            self.check_brackets(span, start);
        }
        self.language.nesting -= levels;
    }

    /// Both parsers recurse at each brace, bracket and prefix operator of the text from `start`.
    #[cold]
    fn check_brackets(&mut self, span: Span, start: usize) {
        let deepest = if self.language.environment == Environment::Wgpu { 196 } else { 126 };
        let (mut braces, mut brackets) = (self.depth, 0);
        for byte in self.out[start..].bytes() {
            match byte {
                b'{' => braces += 1,
                b'}' => braces -= 1,
                b'(' | b'[' => brackets += 1,
                b')' | b']' => brackets -= 1,
                _ => continue,
            }
            // A prefix operator may stand before each bracket.
            if braces > DEEPEST_BRACES || braces + 2 * brackets > deepest {
                return self.refuse(span, "control flow that is nested so deeply");
            }
        }
    }

    #[inline]
    pub(super) fn check_size(&mut self, variable: &Variable) {
        if variable.ty.is_numeric() {
            return;
        }
        let is_bounded =
            variable.storage != Storage::Buffer && self.language.environment == Environment::WebGpu;
        if self.shader.types.components(variable.ty) > MOST_COMPONENTS {
            self.refuse(variable.span, "variables that are so large");
        } else if is_bounded && self.holds_long_array(variable.ty) {
            let what = "arrays of more than 65535 elements outside storage buffers";
            self.refuse_unless_for_wgpu(variable.span, what);
        }
    }

    fn holds_long_array(&self, ty: Type) -> bool {
        let types = &self.shader.types;
        if types.components(ty) <= LONGEST_ARRAY.into() {
            return false;
        }
        match types.as_array(ty) {
            Some((element, length)) => {
                length.get() > Some(LONGEST_ARRAY) || self.holds_long_array(element)
            }
            None => types.fields(ty).iter().any(|field| self.holds_long_array(field.ty)),
        }
    }
}
