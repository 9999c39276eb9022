//! Turns MSL into C++ for OpenCL that means the same, and keeps each token on its line.
//!
//! ```text
//! float4(v.xy, 0, 1)                       __make<float4>(v.xy, 0, 1)
//! a < b                                    __relation(a < b)
//! threadgroup float sums[4];               __threadgroup_variable threadgroup float sums[4];
//! constant int n [[function_constant(2)]]  constant int n = __function_constant<int>(2)
//! fragment float4 f(bool b [[flat]])       float4 f(bool b)
//! ```

use crate::syntax::{Source, Token, Tokens, is_vector};

/// A way around a rule of OpenCL that Metal lacks. Each lets some bad code through or refuses some
/// good code, so it is made only once clang has cited the rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Concession {
    /// No temporary binds to a `const thread T&`, so that refers to any space.
    GenericReferences,
    /// `?:` takes no structs from two spaces, so its arms are copied.
    CopiedArms,
}

impl Concession {
    /// Those that clang's errors call for.
    pub fn cited_in(log: &str) -> impl Iterator<Item = Self> {
        let citations = [
            (Self::GenericReferences, "reference in default address space"),
            (Self::CopiedArms, "incompatible operand types"),
        ];
        citations.into_iter().filter(|(_, words)| log.contains(words)).map(|(found, _)| found)
    }
}

pub fn rewrite(source: &Source, concessions: &[Concession]) -> String {
    let texts = source.tokens.iter().map(|token| token.text.to_owned()).collect();
    let mut rewriter = Rewriter { source, tokens: &source.tokens, concessions, texts };
    let all = 0..source.tokens.len();
    all.clone().for_each(|at| rewriter.replace_token(at));
    rewriter.declarations();
    all.clone().for_each(|at| rewriter.wrap_comparison(at));
    if concessions.contains(&Concession::CopiedArms) {
        all.filter(|&at| source.tokens.text(at) == "?").for_each(|at| rewriter.copy_arms(at));
    }
    rewriter.finish()
}

struct Rewriter<'a> {
    source: &'a Source<'a>,
    tokens: &'a Tokens<'a>,
    concessions: &'a [Concession],
    /// What stands in the place of each token.
    texts: Vec<String>,
}

impl Rewriter<'_> {
    fn replace_token(&mut self, at: usize) {
        let tokens = self.tokens;
        let next = tokens.text(at + 1);
        let is_const = tokens.before(at) == "const" || next == "const";
        match tokens.text(at) {
            "[" if tokens.opens_attributes(at) => self.erase(at, tokens.after(at)),
            "vertex" | "fragment" | "kernel" => self.erase(at, at + 1),
            "coherent" if next == "(" => self.erase(at, tokens.after(at + 1)),
            "coherent" => self.erase(at, at + 1),
            "thread" if is_const && self.concessions.contains(&Concession::GenericReferences) => {
                self.erase(at, at + 1);
            }
            // A member function for `const threadgroup` would redefine the one for `constant`.
            "threadgroup" if is_const && next == "{" => self.texts[at].push_str(" volatile"),
            "static_cast" if next == "<" && is_vector(tokens.before(tokens.inside(at + 1).end)) => {
                self.texts[at] = "__make".into();
            }
            "vec" if next == "<" && tokens[at + 1].partner.is_some() => {
                if tokens.text(at + 2) == "bool" {
                    self.texts[at] = "packed_vec".into();
                }
                self.wrap_constructor(at, tokens.after(at + 1));
            }
            name if is_vector(name) => self.wrap_constructor(at, at + 1),
            _ => {}
        }
    }

    fn erase(&mut self, start: usize, end: usize) {
        self.texts[start..end].iter_mut().for_each(String::clear);
    }

    /// The tokens from `start` to `end` name a vector type.
    fn wrap_constructor(&mut self, start: usize, end: usize) {
        let tokens = self.tokens;
        let is_declarator = tokens.text(end + 1) == "&" || tokens.before(start) == "operator";
        if tokens.text(end) == "(" && !is_declarator {
            self.texts[start].insert_str(0, "__make<");
            self.texts[end - 1].push('>');
        }
    }

    fn declarations(&mut self) {
        let source = self.source;
        for global in &source.globals {
            if let Some(attribute) = global.attribute("function_constant") {
                let (name, ty, index) = (global.name, global.type_name, attribute.argument);
                self.texts[global.head.end - 1] += &format!(
                    " = __function_constant<{ty}>({index}); \
                     constant bool __is_defined_{name} = __read_function_constant({index}, 0, 0)"
                );
            }
        }
        for local in source.functions.iter().flat_map(|function| source.notable_locals(function)) {
            if local.space == Some("threadgroup") && local.indirection.is_none() {
                self.texts[local.head.start].insert_str(0, "__threadgroup_variable ");
            }
        }
    }

    fn wrap_comparison(&mut self, at: usize) {
        let tokens = self.tokens;
        let own = looseness(&tokens[at]);
        if !matches!(own, RELATION | EQUALITY) || tokens.before(at) == "operator" {
            return;
        }
        let mut start = at;
        while start > 0 {
            let last = start - 1;
            let first = tokens[last].partner.unwrap_or(last);
            let is_opener = first > last;
            let is_condition = matches!(tokens.before(first), "if" | "for" | "while");
            if is_opener || is_condition || looseness(&tokens[last]) > own || self.is_block(first) {
                break;
            }
            start = first;
        }
        let end = self.operand_end(at + 1, |token| looseness(token) >= own);
        self.wrap("__relation", start, end);
    }

    fn copy_arms(&mut self, question_mark: usize) {
        let colon = self.arm_end(question_mark + 1);
        self.wrap("__value_of", question_mark + 1, colon);
        self.wrap("__value_of", colon + 1, self.arm_end(colon + 1));
    }

    fn arm_end(&self, start: usize) -> usize {
        let mut nested = 0;
        self.operand_end(start, |token| {
            nested += i32::from(token.text == "?") - i32::from(token.text == ":");
            nested < 0 || nested == 0 && matches!(token.text, "," | ";")
        })
    }

    /// The first token that passes the test, or else the bracket that closes the group.
    fn operand_end(&self, start: usize, mut ends: impl FnMut(&Token) -> bool) -> usize {
        let tokens = self.tokens;
        let is_closer = |at: usize| tokens[at].partner.is_some_and(|partner| partner < at);
        let mut rest = tokens.outermost(start..tokens.len());
        rest.find(|&at| is_closer(at) || ends(&tokens[at])).unwrap_or(tokens.len())
    }

    fn wrap(&mut self, function: &str, start: usize, end: usize) {
        if start < end {
            self.texts[start].insert_str(0, &format!("{function}("));
            self.texts[end - 1].push(')');
        }
    }

    /// Whether a token opens statements, and not the values of `Pair{1, 2}`.
    fn is_block(&self, at: usize) -> bool {
        let before = self.tokens.before(at);
        self.tokens.text(at) == "{" && matches!(before, ")" | ";" | "{" | "}" | ":" | "else")
    }

    fn finish(self) -> String {
        let mut output = String::new();
        let mut copied = 0;
        for (token, text) in self.tokens.iter().zip(&self.texts) {
            output += &self.source.text[copied..token.start];
            output += text;
            copied = token.start + token.text.len();
        }
        output + &self.source.text[copied..]
    }
}

const RELATION: u8 = 1;
const EQUALITY: u8 = 2;

/// How loosely a token binds. All that binds tighter than a comparison gets 0.
fn looseness(token: &Token) -> u8 {
    match token.text {
        _ if token.partner.is_some() => 0,
        "<" | ">" | "<=" | ">=" => RELATION,
        "==" | "!=" => EQUALITY,
        "&" | "^" | "|" | "&&" | "||" | "?" | ":" | "," | ";" => EQUALITY + 1,
        "return" | "case" | "else" | "do" => EQUALITY + 1,
        assignment if assignment.ends_with('=') => EQUALITY + 1,
        _ => 0,
    }
}
