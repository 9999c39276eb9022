//! Compares a tree with what passes have made of it, and says which tokens must change.
//!
//! A node keeps its id when it moves, and a copy keeps its span. So each node of the new tree
//! either has an *origin* in the old one, whose text it can keep, or is printed.

use hashbrown::{HashMap, HashSet};

use super::change::{Change, Excerpt, Piece};
use super::layout::{Layout, Tokens};
use crate::back::Precedence;
use crate::back::glsl::print::{Fragments, operand_precedence};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::front::TokenKind;
use crate::tree::{
    Name, NodeId, Op, Precision, Properties, Shader, Type, Value, Variable, VariableId,
};

/// Starts the text of a placeholder, which stands for old code while new code is printed.
const PLACEHOLDER: char = '\u{1}';

pub(super) struct Differ<'a> {
    pub before: &'a Shader,
    /// What is printed is added to it, but hangs from no parent.
    pub after: &'a mut Shader,
    pub layout: &'a Layout,
    fragments: Option<Fragments>,
    /// The old nodes, by their spans.
    by_span: HashMap<Span, Vec<NodeId>>,
    /// The old nodes whose text has another type, and is converted implicitly.
    converted: HashSet<NodeId>,
    /// The variables that are named in a constant expression which has been folded.
    pub folded_uses: HashSet<VariableId>,
    /// The tokens that are being replaced.
    pub place: Tokens,
}

/// Old code that a placeholder stands for.
struct Kept {
    pieces: Vec<Piece>,
    /// What the printer writes before and after the placeholder, and the old text has already.
    surroundings: [&'static str; 2],
}

impl<'a> Differ<'a> {
    pub fn new(before: &'a Shader, after: &'a mut Shader, layout: &'a Layout) -> Self {
        let mut by_span: HashMap<Span, Vec<NodeId>> = HashMap::new();
        let mut first_types: HashMap<Tokens, Type> = HashMap::new();
        let mut converted = HashSet::new();
        let mut folded_uses = HashSet::new();
        for node in before.node_ids() {
            let Some(tokens) = layout.bare_tokens(node) else { continue };
            let op = before.op(node);
            if before.is_attached(node) {
                by_span.entry(before.own_span(node)).or_default().push(node);
            } else if let Op::Symbol(variable) = op {
                folded_uses.insert(variable);
            }
            if op.is_expression() && before.types.block(before.ty(node)).is_none() {
                let written = *first_types.entry(tokens).or_insert(before.ty(node));
                if written != before.ty(node) && matches!(op, Op::Construct | Op::Constant(_)) {
                    converted.insert(node);
                }
            }
        }
        let place = 0..layout.token_count();
        Self { before, after, layout, fragments: None, by_span, converted, folded_uses, place }
    }

    /// Runs `print` with what prints parts of the new tree.
    pub fn print<T>(&mut self, print: impl FnOnce(&mut Fragments, &Shader) -> T) -> T {
        let layout = self.layout;
        let fragments = self.fragments.get_or_insert_with(|| {
            let sets_default = |&token: &usize| layout.spelling(token) == "precision";
            let defaults = (0..layout.token_count()).filter(sets_default);
            let mut types = Vec::from_iter(defaults.map(|token| layout.spelling(token + 2)));
            types.sort_unstable();
            // A default that changes along the way cannot be relied on.
            let is_fixed = types.windows(2).all(|pair| pair[0] != pair[1]);
            let Properties { float_precision, int_precision, .. } = self.before.properties;
            let defaults =
                if is_fixed { [float_precision, int_precision] } else { [Precision::None; 2] };
            Fragments::new(self.after, defaults)
        });
        print(fragments, self.after)
    }

    pub fn cannot_place(&self, old: NodeId) -> Diagnostic {
        Diagnostic::error(self.before.span(old), "this edit has no place in the source")
    }

    pub fn is_old(&self, node: NodeId) -> bool {
        node.index() < self.before.node_count()
    }

    /// Whether the text of `old` spells the top of `new` too.
    pub fn has_same_top(&self, old: NodeId, new: NodeId) -> bool {
        let (before, after) = (self.before, &*self.after);
        let (old_parts, new_parts) = (before.children(old), after.children(new));
        let is_same_op = match (before.op(old), after.op(new)) {
            (Op::Block, Op::Block) => return self.can_edit_block(old, new),
            (Op::Constant(_), Op::Constant(_)) => {
                let values = before.constant(old).zip(after.constant(new));
                before.ty(old) == after.ty(new)
                    && values.is_some_and(|(old, new)| Value::are_identical(old, new))
            }
            (Op::Symbol(old), Op::Symbol(new)) => self.has_same_name(old, new),
            (Op::Declaration(old), Op::Declaration(new)) => {
                self.has_same_name(old, new) && self.has_same_head(&before[old], &after[new])
            }
            (Op::Call(old), Op::Call(new)) => after[old].name == after[new].name,
            (Op::Builtin(old), Op::Builtin(new)) => old.name() == new.name(),
            (Op::Construct, Op::Construct) => before.ty(old) == after.ty(new),
            (Op::Field(old), Op::Field(new)) => {
                let name = |base: Type, position: u32| {
                    after.types.fields(base).get(position as usize).map(|it| it.name)
                };
                name(before.ty(old_parts[0]), old) == name(after.ty(new_parts[0]), new)
                    && is_bare_member(before, old_parts[0]) == is_bare_member(after, new_parts[0])
            }
            (old, new) => old == new,
        };
        let is_absent = |&part: &NodeId| part == NodeId::NONE;
        is_same_op && old_parts.iter().map(is_absent).eq(new_parts.iter().map(is_absent))
    }

    /// Renaming is done apart, so the old variable goes by its new name.
    fn has_same_name(&self, old: VariableId, new: VariableId) -> bool {
        self.after[old].name == self.after[new].name
    }

    /// Whether two declarations say the same, up to their names and initialisers.
    pub fn has_same_head(&self, old: &Variable, new: &Variable) -> bool {
        let has_same_members = |id| self.has_same_members(id);
        (old.ty, old.precision, old.storage, old.qualifiers)
            == (new.ty, new.precision, new.storage, new.qualifiers)
            && old.layout == new.layout
            && self.before.types.block(old.ty).is_none_or(has_same_members)
    }

    /// The old node whose text `new` can keep.
    pub fn origin(&self, new: NodeId) -> Option<NodeId> {
        let fits = |&old: &NodeId| self.layout.tokens(old).is_some() && self.has_same_top(old, new);
        if self.is_old(new) {
            return Some(new).filter(fits);
        }
        // All that one macro makes has one span, so only a few are tried.
        const MOST_CANDIDATES: usize = 64;
        let candidates = self.by_span.get(&self.after.own_span(new))?.iter().take(MOST_CANDIDATES);
        let is_far = |&old: &NodeId| {
            self.layout.bare_tokens(old).is_none_or(|it| !self.place.contains(&it.start))
        };
        candidates.copied().filter(fits).min_by_key(is_far)
    }

    /// Adds the changes below `old`, which has the same top as `new`.
    pub fn diff_parts(
        &mut self,
        old: NodeId,
        new: NodeId,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        if self.before.op(old) == Op::Block {
            return self.diff_block(old, new, changes);
        }
        self.diff_in_place(old, new, changes)
    }

    /// Compares each child of `old` with that of `new` at its position.
    pub fn diff_in_place(
        &mut self,
        old: NodeId,
        new: NodeId,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        for (position, &old_part) in self.before.children(old).iter().enumerate() {
            let new_part = self.after.children(new)[position];
            if old_part == NodeId::NONE || is_bare_member(self.before, old_part) {
                continue;
            }
            let is_kept = old_part == new_part
                || !self.is_old(new_part)
                    && self.before.own_span(old_part) == self.after.own_span(new_part)
                    && self.after.children(new_part).iter().all(|&it| !self.is_old(it));
            if is_kept && self.has_same_top(old_part, new_part) {
                self.diff_parts(old_part, new_part, changes)?;
            } else {
                changes.push(self.replace(old_part, new_part)?);
            }
        }
        Ok(())
    }

    /// The change that puts `new` in the place of `old`, which stands in no list of statements.
    fn replace(&mut self, old: NodeId, new: NodeId) -> Result<Change> {
        let own = self.layout.own_tokens(old).ok_or_else(|| self.cannot_place(old))?;
        let bare = self.layout.bare_tokens(old).unwrap_or(own.clone());
        let outer = std::mem::replace(&mut self.place, bare.clone());
        let keeps_inside = self.after.descendants(new).any(|node| {
            let tokens = self.layout.bare_tokens(node).filter(|_| self.is_old(node));
            tokens.is_some_and(|it| it != bare && bare.start <= it.start && it.end <= bare.end)
        });
        let tokens = if keeps_inside { bare } else { own };
        let context = if keeps_inside && self.layout.is_macro(&tokens) {
            // The body of a macro must suit all of its uses.
            Precedence::POSTFIX
        } else if self.layout.tokens(old) != Some(tokens.clone()) {
            Precedence::ASSIGNMENT
        } else {
            self.context_of(old)
        };
        let mut pieces = self.pieces(new, context)?;
        // The start of a `for` is followed by the loop's own `;`.
        if let (Op::Declaration(_), Some(Piece::New(end))) = (self.after.op(new), pieces.last_mut())
        {
            end.pop();
        }
        self.place = outer;
        Ok(Change::Replace { tokens, pieces })
    }

    /// How tightly the text in the place of `old` must bind.
    fn context_of(&self, old: NodeId) -> Precedence {
        match self.before.parent(old) {
            Some(parent) if self.converted.contains(&parent) => self.context_of(parent),
            _ => operand_precedence(self.before, old),
        }
    }

    /// The text of `new`. That of an expression suits `context`, and has no `;`.
    pub fn pieces(&mut self, new: NodeId, context: Precedence) -> Result<Vec<Piece>> {
        let mut kept = Vec::new();
        let skeleton = self.skeleton(new, context, &mut kept)?;
        let is_expression = self.after.op(new).is_expression();
        let text = self.print(|fragments, after| match is_expression {
            true => fragments.expression(after, skeleton, context),
            false => fragments.statement(after, skeleton),
        });
        Ok(fill_in(&text, kept))
    }

    /// A copy of `new` with a placeholder for each part that can keep its old text.
    fn skeleton(
        &mut self,
        new: NodeId,
        context: Precedence,
        kept: &mut Vec<Kept>,
    ) -> Result<NodeId> {
        if new == NodeId::NONE || is_bare_member(self.after, new) {
            return Ok(self.copy_top(new, &[]));
        }
        let (op, ty) = (self.after.op(new), self.after.ty(new));
        if let Some(old) = self.origin(new)
            && let Some(old_code) = self.keep(old, new, context)?
        {
            let is_block = old_code.surroundings[0] == "{";
            let text = self.after.names.intern(&format!("{PLACEHOLDER}{}", kept.len()));
            kept.push(old_code);
            let placeholder = self.after.add_node(Op::Text(text), ty, Span::NONE, &[]);
            return Ok(match op {
                Op::Block if is_block => self.after.add_node(op, ty, Span::NONE, &[placeholder]),
                Op::Constant(_) if self.converted.contains(&old) => {
                    self.after.add_node(Op::Construct, ty, Span::NONE, &[placeholder])
                }
                _ => placeholder,
            });
        }
        let mut parts = Vec::new();
        for part in self.after.children(new).to_vec() {
            let context = operand_precedence(self.after, part);
            parts.push(self.skeleton(part, context, kept)?);
        }
        Ok(self.copy_top(new, &parts))
    }

    fn copy_top(&mut self, node: NodeId, parts: &[NodeId]) -> NodeId {
        let after = &mut *self.after;
        if node == NodeId::NONE {
            return node;
        }
        after.add_node_with(
            after.op(node),
            after.ty(node),
            after.precision(node),
            Span::NONE,
            parts,
        )
    }

    /// The text of `old` as that of `new`, if it can stand anywhere.
    fn keep(&mut self, old: NodeId, new: NodeId, mut context: Precedence) -> Result<Option<Kept>> {
        let op = self.before.op(old);
        if !op.is_expression() {
            return self.keep_statement_part(old, new);
        }
        let Some(tokens) = self.layout.own_tokens(old) else { return Ok(None) };
        let is_literal = tokens.len() == 1 && !self.layout.is_macro(&tokens);
        let is_list = self.layout.kind(tokens.start) == TokenKind::OpenBrace;
        if self.converted.contains(&old) {
            if op == Op::Construct || is_literal {
                return Ok(None);
            }
            context = Precedence::ASSIGNMENT;
        }
        if op == Op::Sequence
            || is_list && self.after.parent(new).is_none_or(|it| self.after.declared(it).is_none())
        {
            return Ok(None);
        }
        // Another use of the macro may give any expression for its parameter.
        let is_parameter = self.layout.is_parameter(&tokens) && self.is_in_macro(&tokens);
        let own =
            if is_parameter { Precedence::ASSIGNMENT } else { self.layout.precedence(&tokens) };
        let mut pieces = vec![Piece::Old(self.excerpt(tokens, old, new)?)];
        if own < context {
            pieces.insert(0, Piece::new("("));
            pieces.push(Piece::new(")"));
        }
        Ok(Some(Kept { pieces, surroundings: ["", ""] }))
    }

    /// Whether what is being replaced is more than `tokens`, and comes from the same macro.
    fn is_in_macro(&self, tokens: &Tokens) -> bool {
        let use_of = |token: usize| self.layout.path(token).first();
        self.place != *tokens
            && [self.place.start, self.place.end - 1].map(use_of) == [use_of(tokens.start); 2]
    }

    fn keep_statement_part(&mut self, old: NodeId, new: NodeId) -> Result<Option<Kept>> {
        let parent = self.after.parent(new).map(|parent| self.after.op(parent));
        Ok(match (self.before.op(old), parent, self.layout.tokens(old)) {
            // The printer looks at labels and at the jump that ends a `switch`.
            (Op::Case | Op::Default | Op::Jump(_) | Op::Function(_), ..) => None,
            (Op::Block, Some(Op::Switch), _) => None,
            (Op::Block, _, Some(tokens)) if self.layout.has_braces(old) => {
                let pieces = vec![Piece::Old(self.excerpt(tokens, old, new)?)];
                Some(Kept { pieces, surroundings: ["{", ";}"] })
            }
            (Op::Block, ..) => None,
            (_, Some(Op::Loop(_)), Some(tokens)) if self.layout.statement(old).is_none() => {
                let pieces = vec![Piece::Old(self.excerpt(tokens, old, new)?)];
                Some(Kept { pieces, surroundings: ["", ""] })
            }
            (_, Some(Op::Loop(_)), _) => None,
            _ => {
                self.old_statement(old, new)?.map(|pieces| Kept { pieces, surroundings: ["", ";"] })
            }
        })
    }

    /// The `tokens` of `old`, with the changes that make it `new`.
    pub fn excerpt(&mut self, tokens: Tokens, old: NodeId, new: NodeId) -> Result<Excerpt> {
        let mut changes = Vec::new();
        self.diff_parts(old, new, &mut changes)?;
        Ok(Excerpt { tokens, changes })
    }
}

/// Whether `node` names a block without an instance name, and so has no text.
fn is_bare_member(shader: &Shader, node: NodeId) -> bool {
    shader.symbol(node).is_some_and(|id| shader[id].name == Name::EMPTY)
}

/// The pieces of `text`, with old code for each placeholder.
fn fill_in(text: &str, kept: Vec<Kept>) -> Vec<Piece> {
    let mut kept = Vec::from_iter(kept.into_iter().map(Some));
    let opening = format!("\"{PLACEHOLDER}");
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((mut before, after)) = rest.split_once(&opening)
        && let Some((number, mut after)) = after.split_once('"')
        && let Some(old) = number.parse().ok().and_then(|number: usize| kept[number].take())
    {
        let [leading, trailing] = old.surroundings;
        for mark in leading.chars() {
            before = before.trim_end().strip_suffix(mark).unwrap_or(before);
        }
        for mark in trailing.chars() {
            after = after.trim_start().strip_prefix(mark).unwrap_or(after);
        }
        pieces.push(Piece::new(before));
        pieces.extend(old.pieces);
        rest = after;
    }
    pieces.push(Piece::new(rest));
    pieces
}
