//! A set of rules, and the one walk that applies them.

use std::cmp::Reverse;
use std::sync::{Arc, OnceLock};

use super::helper::Helper;
use super::index::RuleIndex;
use super::instance::Builder;
use super::lint::lint;
use super::pattern::Pattern;
use super::reader::{NamedSlot, Reader};
use super::rule::Rule;
use super::site::{Site, site};
use super::term::{Binding, SlotKind, Term};
use crate::diagnostic::{Diagnostic, Report, Result, Span, codes, line_starts, plain_text};
use crate::front::{Hole, TokenKind};
use crate::tree::{CallGraph, Key, Namespace, NodeId, Shader, verify};
use crate::tree_util::drop_functions;

/// Rewrite rules such as `pow($x, 2.0) => $x * $x;`, with the functions that they call.
///
/// `docs/rewriting/rules.md` describes the language. In a pass of your own, write
/// [`rewrite!`](crate::rewrite). A clone shares the rules.
#[derive(Clone, Debug)]
pub struct Rules(Arc<Compiled>);

#[derive(Debug)]
struct Compiled {
    name: Arc<str>,
    text: Arc<str>,
    rules: Vec<Rule>,
    helpers: Vec<Helper>,
    index: RuleIndex,
    /// Worked out when first asked for, which the rules of a pass never are.
    warnings: OnceLock<Vec<Diagnostic>>,
}

/// A match that waits to be replaced.
struct Found {
    node: NodeId,
    rule: usize,
    site: Site,
    depth: usize,
    /// Where its bindings start among those of all.
    first_binding: usize,
}

impl Rules {
    /// The rules in `text`, which diagnostics call `name`.
    ///
    /// # Errors
    /// The first fault in the text.
    pub fn parse(name: &str, text: &str) -> Result<Self, Report> {
        Self::with_parameters(name, text, &[])
    }

    /// Rules that may also name the holes `parameters`, each written with its `$`, which
    /// [`apply_with`](Self::apply_with) fills.
    ///
    /// # Errors
    /// The first fault in the text.
    pub fn with_parameters(name: &str, text: &str, parameters: &[&str]) -> Result<Self, Report> {
        const LONGEST: usize = 16 << 20;
        if text.len() > LONGEST {
            let message = format!("`{name}` is too long for a rule file");
            return Err(Diagnostic::error(Span::NONE, message).with_code(codes::LIMIT).into());
        }
        let text = Arc::from(plain_text(name, text)?);
        let (rules, helpers) = read(Reader::new(&text), parameters)
            .map_err(|error| Report::about(name, &text, error))?;
        let index = RuleIndex::new(&rules);
        let warnings = OnceLock::new();
        Ok(Self(Arc::new(Compiled { name: name.into(), text, index, rules, helpers, warnings })))
    }

    /// A warning for each rule that can never match. A [`Translator`](crate::Translator) adds them
    /// to the warnings of each translation.
    pub fn warnings(&self) -> Report {
        let mut holder = Shader::default();
        self.add_warnings_to(&mut holder);
        Report::new(&holder.sources, holder.warnings).or_code("lint-rules")
    }

    /// Adds [`warnings`](Self::warnings) to those of `shader`.
    pub(crate) fn add_warnings_to(&self, shader: &mut Shader) {
        let warnings = self.0.warnings.get_or_init(|| lint(&self.0.rules));
        if !warnings.is_empty() {
            let start = self.0.add_source_to(shader);
            shader.warnings.extend(warnings.iter().map(|warning| warning.rebased(start)));
        }
    }

    /// Replaces every match in `shader`.
    ///
    /// # Errors
    /// If a replacement or a condition is ill typed where it matches. The error points at both.
    #[inline]
    pub fn apply(&self, shader: &mut Shader) -> Result<()> {
        self.apply_with(shader, &[])
    }

    /// [`apply`](Self::apply), with a value for each parameter in order. A [`Hole::Subtree`] is
    /// copied for each use.
    ///
    /// # Errors
    /// Those of `apply`.
    pub fn apply_with(&self, shader: &mut Shader, arguments: &[Hole]) -> Result<()> {
        if self.0.rules.iter().any(|rule| rule.pattern.may_match(shader)) {
            self.0.run(shader, arguments, None)
        } else {
            Ok(())
        }
    }

    /// Each rule as `file:line`, with a function that applies it alone. That tells which of them is
    /// to blame for a fault.
    pub fn each(&self) -> impl Iterator<Item = (String, impl Fn(&mut Shader) -> Result<()>)> {
        let mut breaks = line_starts(self.0.text.as_bytes()).peekable();
        let mut line = 1;
        self.0.rules.iter().enumerate().map(move |(number, rule)| {
            while breaks.next_if(|&start| start < rule.span.start as usize).is_some() {
                line += 1;
            }
            let apply = move |shader: &mut Shader| self.0.run(shader, &[], Some(number));
            (format!("{}:{line}", self.0.name), apply)
        })
    }
}

fn read<'a>(mut reader: Reader<'a>, parameters: &[&'a str]) -> Result<(Vec<Rule>, Vec<Helper>)> {
    let mut rules = Vec::new();
    let mut helpers = Vec::new();
    let mut checked = Vec::new();
    if reader.accept("format") {
        reader.sees_names = reader.accept("2");
        if !reader.sees_names && !reader.accept("1") {
            let error = reader.expected("`1` or `2`");
            return Err(error.with_note("a later format needs a later chamfer"));
        }
        reader.expect(";")?;
    }
    while !reader.at(TokenKind::End) {
        if ["const", "uniform", "struct", "precision"].contains(&reader.word()) {
            return Err(reader.expected("a rule or a function"));
        }
        if reader.at_declaration() {
            reader.helper(&mut helpers, &mut checked)?;
        } else {
            let kind = SlotKind::Parameter;
            reader.slots = parameters.iter().map(|&name| NamedSlot { name, kind }).collect();
            rules.push(Rule::read(&mut reader)?);
        }
    }
    for rule in &mut rules {
        rule.finish(&reader, &helpers)?;
    }
    Ok((rules, helpers))
}

impl Compiled {
    /// All matches are found before any is replaced, so no rule meets what a rule has made.
    fn run(&self, shader: &mut Shader, arguments: &[Hole], only: Option<usize>) -> Result<()> {
        let mut builder = Builder::new(shader, &self.helpers);
        let (mut found, bindings) = self.find(&mut builder, arguments, only)?;
        if found.len() > 1 {
            tiny_sort::unstable::sort_by_key(&mut found, |it| (it.depth, Reverse(it.node)));
            found.dedup_by_key(|it| it.node);
            self.drop_overlaps(builder.shader, &mut found);
        }
        // The innermost come first, so that an outer match moves what has been replaced.
        for found in found.iter().rev() {
            self.replace(&mut builder, found, &bindings[found.first_binding..])?;
        }
        if builder.instances.len() > 1 {
            drop_uncalled(&mut builder);
        }
        if let Some(risky) = found.iter().find(|it| self.rules[it.rule].needs_verifying)
            && let Err(error) = verify(shader)
        {
            let rule = &self.rules[risky.rule];
            return Err(self.blame(shader, rule, error.span(), &error.moved_to(Span::NONE)));
        }
        Ok(())
    }

    fn replace(
        &self,
        builder: &mut Builder<'_>,
        found: &Found,
        bindings: &[Binding],
    ) -> Result<()> {
        let rule = &self.rules[found.rule];
        let span = builder.shader.span(found.node);
        builder.bindings.clear();
        for &binding in &bindings[..rule.slot_kinds.len()] {
            // The code in a hole may have been replaced since, so the rule looks for it again.
            let is_code = matches!(binding, Binding::Node(_));
            builder.bindings.push(if is_code { Binding::Free } else { binding });
        }
        let replaced = rule.replace(builder, found.node, found.site);
        replaced.map_err(|error| self.blame(builder.shader, rule, span, &error))
    }

    /// For each rule, whether it may match in this shader, as far as that is known without looking.
    fn live_rules(&self, builder: &mut Builder<'_>, only: Option<usize>) -> Result<Vec<bool>> {
        let mut is_live = vec![false; self.rules.len()];
        for (number, rule) in self.rules.iter().enumerate() {
            if only.is_none_or(|only| only == number) && rule.pattern.may_match(builder.shader) {
                is_live[number] = rule.asks_each_match || self.holds(rule, builder, Span::NONE)?;
            }
        }
        Ok(is_live)
    }

    /// The nodes that could be the top of a match of a live rule.
    fn candidate_nodes(&self, shader: &Shader, is_live: &[bool]) -> Vec<NodeId> {
        let mut keys = Vec::<Key>::new();
        let mut nodes = Vec::new();
        for (rule, &is_live) in self.rules.iter().zip(is_live) {
            for &key in &rule.pattern.top_keys {
                if is_live && !keys.contains(&key) {
                    keys.push(key);
                    nodes.extend(shader.find_including_detached(key));
                }
            }
        }
        nodes
    }

    /// The first rule that matches at each node, with the bindings of all.
    fn find(
        &self,
        builder: &mut Builder<'_>,
        arguments: &[Hole],
        only: Option<usize>,
    ) -> Result<(Vec<Found>, Vec<Binding>)> {
        let is_live = self.live_rules(builder, only)?;
        let mut found = Vec::new();
        let mut bindings = Vec::new();
        let mut candidates = Vec::new();
        for node in self.candidate_nodes(builder.shader, &is_live) {
            self.index.candidates(builder.shader, node, &mut candidates);
            for &number in candidates.iter().filter(|&&number| is_live[number]) {
                let rule = &self.rules[number];
                builder.bindings.clear();
                builder.bindings.extend(arguments.iter().map(Binding::from));
                builder.bindings.resize(rule.slot_kinds.len(), Binding::Free);
                if !rule.pattern.bind(builder.shader, node, &mut builder.bindings) {
                    continue;
                }
                let Some((site, depth)) = site(builder.shader, node) else { break };
                builder.place = node;
                if !rule.asks_each_match || self.holds(rule, builder, builder.shader.span(node))? {
                    let first_binding = bindings.len();
                    found.push(Found { node, rule: number, site, depth, first_binding });
                    bindings.extend_from_slice(&builder.bindings);
                    break;
                }
            }
        }
        Ok((found, bindings))
    }

    fn holds(&self, rule: &Rule, builder: &mut Builder<'_>, span: Span) -> Result<bool> {
        rule.holds(builder).map_err(|error| self.blame(builder.shader, rule, span, &error))
    }

    /// Of two matches that share more than a hole, the outer stays. It comes first in `found`.
    fn drop_overlaps(&self, shader: &Shader, found: &mut Vec<Found>) {
        let pattern_of = |found: &Found| &self.rules[found.rule].pattern.term;
        let is_flat = |term: &Term| term.operands.iter().all(|operand| operand.keys().is_empty());
        if found.iter().all(|found| is_flat(pattern_of(found))) {
            return;
        }
        let mut is_taken = vec![false; shader.node_count()];
        found.retain(|found| {
            if is_taken[found.node.index()] {
                return false;
            }
            Pattern::zip(pattern_of(found), shader, found.node, &mut |term, node| {
                is_taken[node.index()] |= term.slot().is_none();
            });
            true
        });
    }

    /// Lets the diagnostics of `shader` point into the rules. Returns where their text starts.
    fn add_source_to(&self, shader: &mut Shader) -> u32 {
        shader.sources.add(Arc::clone(&self.name), Arc::clone(&self.text), Span::NONE).start
    }

    /// `error`, which points into the rules, pointing at the code `matched` in `shader` too.
    #[cold]
    fn blame(
        &self,
        shader: &mut Shader,
        rule: &Rule,
        matched: Span,
        error: &Diagnostic,
    ) -> Diagnostic {
        let start = self.add_source_to(shader);
        let own = if error.span() == Span::NONE { rule.span } else { error.span() };
        error.moved_to(own.rebased(start)).with_label(matched, "the rule matches here")
    }
}

/// A helper brings all overloads of those that it names, and the target may not have the types of
/// some.
fn drop_uncalled(builder: &mut Builder<'_>) {
    let shader = &mut *builder.shader;
    let is_new = |function| builder.instances.iter().any(|instance| instance.function == function);
    let older =
        shader.function_ids().filter(|&it| shader[it].namespace == Namespace::User || !is_new(it));
    let is_called = CallGraph::new(shader).reachable(older);
    drop_functions(shader, |function| !is_called[function.index()]);
}
