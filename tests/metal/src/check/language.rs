//! What Metal takes away from C++, and its rules for address spaces (sections 1.4 and 4).

use super::Checker;
use super::attributes::lists;
use crate::syntax::{Function, Numeric, Stage, Variable, is_matrix, is_vector};
use crate::{Result, Version};

const FORBIDDEN: &str = "double goto new delete try catch throw virtual dynamic_cast typeid \
    register thread_local";
const LATER_WORDS: [(&str, Version); 2] = [("long", Version::V2_2), ("coherent", Version::V3_2)];

/// The functions that only some stages can call.
const STAGE_FUNCTIONS: [(&str, &[Stage]); 2] = [
    (
        "dfdx dfdy fwidth discard_fragment get_sample_position simd_is_helper_thread \
         quad_is_helper_thread calculate_clamped_lod calculate_unclamped_lod",
        &[Stage::Fragment],
    ),
    ("threadgroup_barrier", &[Stage::Kernel, Stage::Object, Stage::Mesh]),
];

impl Checker<'_> {
    pub(super) fn language(&self) -> Result<()> {
        for at in 0..self.source.tokens.len() {
            self.token(at)?;
        }
        for global in &self.source.globals {
            self.global(global)?;
        }
        for member in self.source.structs.iter().flat_map(|found| &found.members) {
            self.names_its_space(member, member.indirection.is_some())?;
        }
        for function in &self.source.functions {
            self.function(function)?;
            self.calls(function)?;
        }
        Ok(())
    }

    fn token(&self, at: usize) -> Result<()> {
        let (source, tokens) = (self.source, &self.source.tokens);
        let (text, before) = (tokens.text(at), tokens.before(at));
        if lists(FORBIDDEN, text) {
            return source.error(at, format!("Metal has no `{text}`"));
        }
        if let Some(&(_, since)) = LATER_WORDS.iter().find(|(word, _)| *word == text) {
            return self.require_version(at, &format!("`{text}`"), since);
        }
        let is_in_head = |function: &Function| function.head.head.contains(&(at + 1));
        if lists("vertex fragment kernel", text) && !source.functions.iter().any(is_in_head) {
            return source.error(at, format!("`{text}` is a keyword"));
        }
        if tokens.opens_attributes(at) {
            let follows_length = before == "]"
                && tokens[at - 1].partner.is_some_and(|open| !tokens.opens_attributes(open));
            if follows_length {
                return source.error(at, "an attribute after `[N]` applies to the type");
            }
        } else if text == "[" && lists("= ( , return", before) {
            return self.require_version(at, "a lambda", Version::V3_2);
        }
        Ok(())
    }

    fn global(&self, global: &Variable) -> Result<()> {
        let (source, at) = (self.source, global.head.start);
        let is_sampler = global.type_name == "sampler" && global.qualifiers.contains(&"constexpr");
        if !global.qualifiers.contains(&"constant") && !is_sampler {
            return source.error(at, "a variable at program scope must be `constant`");
        }
        let is_plain = global.numeric().is_some() && global.lengths.is_empty();
        if global.attribute("function_constant").is_some()
            && !(is_plain && global.initializer.is_empty())
        {
            return source
                .error(at, "a function constant is a scalar or vector with no initialiser");
        }
        // A call needs a global constructor, and a pipeline that has one is refused.
        let is_call = |&at: &usize| {
            let name = source.tokens.text(at);
            source.tokens[at].is_word() && source.tokens.text(at + 1) == "(" && !self.folds(name)
        };
        match global.initializer.clone().find(is_call) {
            Some(call) => source.error(call, "a variable at program scope needs a constant value"),
            None => Ok(()),
        }
    }

    /// Whether the compiler computes a call of this name.
    fn folds(&self, name: &str) -> bool {
        let is_type = Numeric::named(name).is_some() || is_vector(name) || is_matrix(name);
        let mut heads = self.source.functions.iter().map(|function| &function.head);
        is_type
            || name.ends_with("_t")
            || lists("is_function_constant_defined sizeof sampler", name)
            || self.source.find_struct(name).is_some()
            || heads.any(|head| head.name == name && head.qualifiers.contains(&"constexpr"))
    }

    fn names_its_space(&self, variable: &Variable, is_indirect: bool) -> Result<()> {
        if is_indirect && variable.space.is_none() && variable.type_name != "auto" {
            let message = "a pointer or reference must name its address space";
            return self.source.error(variable.head.start, message);
        }
        Ok(())
    }

    fn function(&self, function: &Function) -> Result<()> {
        if function.head.name == "main" {
            return self.source.error(function.head.head.start, "no function can be named `main`");
        }
        for parameter in &function.parameters {
            let is_indirect = parameter.indirection.is_some() || !parameter.lengths.is_empty();
            self.names_its_space(parameter, is_indirect)?;
        }
        let has_group = matches!(function.stage, Some(Stage::Kernel | Stage::Object | Stage::Mesh));
        for local in self.source.notable_locals(function) {
            let error = |message| self.source.error(local.head.start, message);
            self.names_its_space(&local, local.indirection.is_some())?;
            let is_shared = local.space == Some("threadgroup") && local.indirection.is_none();
            if is_shared && !has_group {
                return error("a `threadgroup` variable must be declared in the kernel");
            }
            if is_shared && !local.initializer.is_empty() {
                return error("a `threadgroup` variable cannot have an initialiser");
            }
            let is_constant = local.qualifiers.iter().any(|word| lists("constant constexpr", word));
            if local.qualifiers.contains(&"static") && !is_constant {
                return error("a function's variable cannot be `static`");
            }
        }
        Ok(())
    }

    /// Checks all that an entry point may reach. Overloads are not told apart.
    fn calls(&self, entry: &Function) -> Result<()> {
        let Some(stage) = entry.stage else { return Ok(()) };
        let (source, tokens) = (self.source, &self.source.tokens);
        let mut unreached = Vec::from_iter(&source.functions);
        let mut bodies = vec![entry.body.clone()];
        while let Some(body) = bodies.pop() {
            for at in body.filter(|&at| tokens[at].is_word() && tokens.text(at + 1) == "(") {
                let name = tokens.text(at);
                let forbids = |(names, stages): &(&str, &[Stage])| {
                    lists(names, name) && !stages.contains(&stage)
                };
                if STAGE_FUNCTIONS.iter().any(forbids) {
                    let stage = stage.name();
                    return source.error(at, format!("a {stage} function cannot call `{name}`"));
                }
                let called = unreached.extract_if(.., |function| function.head.name == name);
                bodies.extend(called.map(|function| function.body.clone()));
            }
        }
        Ok(())
    }
}
