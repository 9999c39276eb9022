//! Structs, functions and variables, with their attributes.

use std::ops::Range;

use super::{Numeric, Source};

const SPACES: [&str; 5] = ["device", "constant", "threadgroup", "thread", "object_data"];
const QUALIFIERS: [&str; 7] =
    ["const", "volatile", "static", "constexpr", "inline", "coherent", "__restrict"];
/// The words whose brackets hold no parameters.
const SPECIFIERS: [&str; 4] = ["__attribute__", "alignas", "decltype", "coherent"];

/// The kind of an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Fragment,
    Kernel,
    Object,
    Mesh,
}

impl Stage {
    fn named(name: &str) -> Option<Self> {
        let all = [Self::Vertex, Self::Fragment, Self::Kernel, Self::Object, Self::Mesh];
        all.into_iter().find(|stage| stage.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Fragment => "fragment",
            Self::Kernel => "kernel",
            Self::Object => "object",
            Self::Mesh => "mesh",
        }
    }
}

/// One item between `[[` and `]]`.
#[derive(Clone)]
pub struct Attribute<'a> {
    pub name: &'a str,
    /// The text between its brackets.
    pub argument: &'a str,
    pub at: usize,
}

impl Attribute<'_> {
    pub fn index(&self) -> Option<u64> {
        self.argument.trim_end_matches('u').parse().ok()
    }
}

/// A variable, a parameter or a member.
#[derive(Clone, Default)]
pub struct Variable<'a> {
    pub name: &'a str,
    /// The name of its type, without namespace or template arguments.
    pub type_name: &'a str,
    /// The text of each template argument.
    pub type_arguments: Vec<&'a str>,
    /// Its address space or, if it is indirect, that of what it refers to.
    pub space: Option<&'a str>,
    /// The `*` or `&` of a pointer or reference.
    pub indirection: Option<&'a str>,
    /// The text of each length, if it is an array of C's kind.
    pub lengths: Vec<&'a str>,
    pub qualifiers: Vec<&'a str>,
    pub attributes: Vec<Attribute<'a>>,
    /// Its tokens up to the initialiser.
    pub head: Range<usize>,
    pub initializer: Range<usize>,
}

impl<'a> Variable<'a> {
    pub fn attribute(&self, name: &str) -> Option<&Attribute<'a>> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Its type or that of its elements, if that is a scalar or vector. An `interpolant` counts as
    /// what it holds.
    pub fn numeric(&self) -> Option<Numeric> {
        match self.type_name {
            "interpolant" => Numeric::named(bare_name(self.type_arguments.first()?)),
            name => Numeric::named(name).filter(|_| self.indirection.is_none()),
        }
    }

    /// The name of its type and 1 or, for an `array<T, N>`, the name of `T` and `N`.
    pub fn elements(&self) -> (&'a str, u64) {
        match (self.type_name, &self.type_arguments[..]) {
            ("array", [element, length]) => (bare_name(element), length.parse().unwrap_or(1)),
            (name, _) => (name, 1),
        }
    }
}

/// `texture2d` for `metal::texture2d<float>`.
fn bare_name(type_text: &str) -> &str {
    let path = type_text.split('<').next().unwrap_or_default();
    path.rsplit([':', ' ']).next().unwrap_or_default()
}

pub struct Struct<'a> {
    pub name: &'a str,
    pub members: Vec<Variable<'a>>,
}

pub struct Function<'a> {
    /// What precedes its parameters: its name, its result's type and its attributes.
    pub head: Variable<'a>,
    pub stage: Option<Stage>,
    pub parameters: Vec<Variable<'a>>,
    pub body: Range<usize>,
}

impl<'a> Source<'a> {
    /// Records the structs and functions of a namespace or struct, and returns its variables.
    pub(super) fn read_scope(&mut self, scope: Range<usize>) -> Vec<Variable<'a>> {
        let mut variables = Vec::new();
        let mut start = scope.start;
        while start < scope.end {
            if self.tokens.text(start) == "template" {
                start = self.tokens.after((start + 1).min(scope.end - 1));
            }
            let item = self.item(start..scope.end);
            match (self.tokens.text(start), item.parameters, item.body) {
                ("namespace", _, Some(body)) => variables.extend(self.read_scope(body)),
                ("struct" | "class" | "union", _, Some(body)) => {
                    let name = self.variable(start..body.start - 1).name;
                    let members = self.read_scope(body);
                    self.structs.push(Struct { name, members });
                }
                ("struct" | "class" | "enum" | "using" | "typedef" | "static_assert" | ";", ..) => {
                }
                (_, Some(open), Some(body)) => {
                    self.functions.push(self.function(start, open, body))
                }
                (_, Some(_), None) => {}
                _ => variables.push(self.variable(start..item.end)),
            }
            start = item.end + 1;
        }
        variables
    }

    /// Finds the end of the declaration at the start of the range.
    fn item(&self, range: Range<usize>) -> Item {
        let tokens = &self.tokens;
        let mut item = Item { end: range.end, parameters: None, body: None };
        let is_namespace = tokens.text(range.start) == "namespace";
        for at in tokens.outermost(range.clone()) {
            match tokens.text(at) {
                ";" => return Item { end: at, ..item },
                "=" if tokens.before(at) != "operator" => {
                    return Item { end: self.statement_end(at..range.end), ..item };
                }
                "(" if item.parameters.is_none() && !SPECIFIERS.contains(&tokens.before(at)) => {
                    item.parameters = Some(at);
                }
                "{" => {
                    item.body = Some(tokens.inside(at));
                    if is_namespace || item.parameters.is_some() {
                        return Item { end: tokens.after(at) - 1, ..item };
                    }
                }
                _ => {}
            }
        }
        item
    }

    fn statement_end(&self, range: Range<usize>) -> usize {
        let mut outermost = self.tokens.outermost(range.clone());
        outermost.find(|&at| self.tokens.text(at) == ";").unwrap_or(range.end)
    }

    fn function(&self, start: usize, open: usize, body: Range<usize>) -> Function<'a> {
        let head = self.variable(start..open);
        let keywords = self.tokens.outermost(start..open - 1).map(|at| self.tokens.text(at));
        let attributes = head.attributes.iter().map(|attribute| attribute.name);
        let stage = keywords.chain(attributes).find_map(Stage::named);
        let parameters = self.tokens.split(self.tokens.inside(open));
        let parameters = parameters.into_iter().map(|range| self.variable(range)).collect();
        Function { head, stage, parameters, body }
    }

    /// The variables of a function that have an address space, or are references, pointers or
    /// `static`. Without types, other declarations cannot be told from expressions.
    pub fn notable_locals(&self, function: &Function) -> Vec<Variable<'a>> {
        let tokens = &self.tokens;
        let starts =
            function.body.clone().filter(|&at| matches!(tokens.before(at), "{" | "}" | ";"));
        let is_notable = |&start: &usize| {
            let name = if tokens.text(start) == "const" { start + 1 } else { start };
            let is_indirect = matches!(tokens.text(name + 1), "&" | "*")
                && tokens[name].is_word()
                && !matches!(tokens.text(name), "else" | "do" | "return")
                && tokens.text(name + 3) == "=";
            let first = tokens.text(name);
            is_indirect || SPACES.contains(&first) || matches!(first, "static" | "volatile")
        };
        let read = |start| self.variable(start..self.statement_end(start..function.body.end));
        starts.filter(is_notable).map(read).collect()
    }

    fn variable(&self, range: Range<usize>) -> Variable<'a> {
        let tokens = &self.tokens;
        let mut variable = Variable { head: range.clone(), ..Variable::default() };
        let mut words = Vec::new();
        for at in tokens.outermost(range.clone()) {
            match tokens.text(at) {
                "[" if tokens.opens_attributes(at) => {
                    let items = tokens.split(tokens.inside(at + 1));
                    variable.attributes.extend(items.into_iter().map(|item| self.attribute(item)));
                }
                "[" => variable.lengths.push(self.slice(tokens.inside(at))),
                "<" if tokens[at].partner.is_some() => {
                    let arguments = tokens.split(tokens.inside(at)).into_iter();
                    variable.type_arguments = arguments.map(|range| self.slice(range)).collect();
                }
                "(" if matches!(tokens.text(at + 1), "&" | "*") => {
                    variable.indirection = Some(tokens.text(at + 1));
                    words.push(tokens.text(at + 2));
                }
                "=" | "{" => {
                    variable.head.end = at;
                    variable.initializer = at..range.end;
                    break;
                }
                sign @ ("&" | "&&" | "*") => variable.indirection = Some(sign),
                word if SPACES.contains(&word) => {
                    variable.space = variable.space.or(Some(word));
                    variable.qualifiers.push(word);
                }
                word if QUALIFIERS.contains(&word) => variable.qualifiers.push(word),
                word if SPECIFIERS.contains(&word) => {}
                word if tokens[at].is_word() && tokens.text(at + 1) != "::" => words.push(word),
                _ => {}
            }
        }
        (variable.type_name, variable.name) = match words[..] {
            [.., type_name, name] => (type_name, name),
            [type_name] => (type_name, ""),
            [] => ("", ""),
        };
        variable
    }

    fn attribute(&self, item: Range<usize>) -> Attribute<'a> {
        let has_argument = self.tokens.text(item.start + 1) == "(";
        let argument =
            if has_argument { self.slice(self.tokens.inside(item.start + 1)) } else { "" };
        Attribute { name: self.tokens.text(item.start), argument, at: item.start }
    }

    /// The source's text for a range of tokens.
    pub fn slice(&self, range: Range<usize>) -> &'a str {
        match &self.tokens[range] {
            [] => "",
            all @ [.., last] => &self.text[all[0].start..last.start + last.text.len()],
        }
    }
}

/// The outline of one declaration.
struct Item {
    /// Its last token.
    end: usize,
    /// The bracket that opens its parameters.
    parameters: Option<usize>,
    body: Option<Range<usize>>,
}
