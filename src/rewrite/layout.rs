//! Which tokens each part of a tree is made of, and where those tokens are written.

use std::ops::Range;

use hashbrown::HashMap;

use crate::back::Precedence;
use crate::diagnostic::Span;
use crate::front::{Expansion, Outline, Step, StepKind, TokenKind};
use crate::tree::{NodeId, Op, Shader};

/// A range of the tokens that the parser gets.
pub(super) type Tokens = Range<usize>;

/// A statement as it is written.
pub(super) struct Statement {
    /// From its first qualifier or attribute to its `;`.
    pub tokens: Tokens,
    /// A declaration has one for each variable.
    pub nodes: Vec<NodeId>,
}

pub(super) struct Layout {
    expansion: Expansion,
    /// The shader's tree once more, with the same ids, but with spans into the expansion.
    pub tree: Shader,
    pub outline: Outline,
    statements: Vec<Statement>,
    statement_of: HashMap<NodeId, usize>,
    /// For each opening bracket of any kind, the token that closes it.
    closers: HashMap<usize, usize>,
}

impl Layout {
    pub fn new(expansion: Expansion, tree: Shader, mut outline: Outline) -> Self {
        let statements = std::mem::take(&mut outline.statements);
        let mut layout = Self {
            closers: closers(&expansion),
            expansion,
            tree,
            outline,
            statements: Vec::new(),
            statement_of: HashMap::new(),
        };
        for (span, nodes) in statements {
            let Some(tokens) = layout.tokens_in(span) else { continue };
            layout.statement_of.extend(nodes.iter().map(|&node| (node, layout.statements.len())));
            layout.statements.push(Statement { tokens, nodes });
        }
        layout
    }

    pub fn token_count(&self) -> usize {
        self.expansion.tokens.len()
    }

    pub fn kind(&self, token: usize) -> TokenKind {
        self.expansion.tokens[token].kind
    }

    pub fn spelling(&self, token: usize) -> &str {
        &self.expansion.text[self.expansion.tokens[token].range.clone()]
    }

    pub fn path(&self, token: usize) -> &[Step] {
        self.expansion.tokens.get(token).map_or(&[], |token| &token.path)
    }

    pub fn closer(&self, opener: usize) -> Option<usize> {
        self.closers.get(&opener).copied()
    }

    /// The tokens under a span of [`tree`](Self::tree). Those of a prelude have none.
    pub fn tokens_in(&self, span: Span) -> Option<Tokens> {
        let before = |offset: u32| {
            self.expansion.tokens.partition_point(|it| it.range.start + 1 < offset as usize)
        };
        Some(before(span.start)..before(span.end)).filter(|tokens| !tokens.is_empty())
    }

    /// The tokens of `node`, with any parentheses around it.
    pub fn tokens(&self, node: NodeId) -> Option<Tokens> {
        if node == NodeId::NONE || node.index() >= self.tree.node_count() {
            return None;
        }
        let mut tokens = self.tokens_in(self.tree.own_span(node))?;
        // The span of a declaration leaves out its qualifiers.
        if self.tree.declared(node).is_some() && self.statement(node).is_none() {
            let opener = (0..tokens.start).rfind(|&it| self.kind(it) == TokenKind::OpenParenthesis);
            tokens.start = opener? + 1;
        }
        Some(tokens)
    }

    /// The statement that has become `node`, alone or with others.
    pub fn statement(&self, node: NodeId) -> Option<&Statement> {
        self.statement_of.get(&node).map(|&index| &self.statements[index])
    }

    /// The statement without nodes that holds `token`, such as a prototype.
    pub fn statement_around(&self, token: usize) -> Option<&Statement> {
        let ended = self.statements.partition_point(|statement| statement.tokens.end <= token);
        self.statements.get(ended).filter(|statement| statement.tokens.contains(&token))
    }

    /// `tokens`, and then what is inside each pair of parentheses around all of them.
    fn peeled(&self, tokens: Tokens) -> impl Iterator<Item = Tokens> {
        std::iter::successors(Some(tokens), |tokens| {
            let is_enclosed = self.kind(tokens.start) == TokenKind::OpenParenthesis
                && self.closer(tokens.start) == Some(tokens.end - 1);
            is_enclosed.then_some(tokens.start + 1..tokens.end - 1)
        })
    }

    /// The tokens of `node` without the parentheses around it.
    pub fn bare_tokens(&self, node: NodeId) -> Option<Tokens> {
        self.peeled(self.tokens(node)?).last()
    }

    /// The same, but with those parentheses that belong to a macro which stands for all of it.
    pub fn own_tokens(&self, node: NodeId) -> Option<Tokens> {
        let whole_macro = self.peeled(self.tokens(node)?).filter(|it| self.is_macro(it)).last();
        whole_macro.or_else(|| self.bare_tokens(node))
    }

    /// Whether no other token comes from the step of `token` at `depth`, on the side of
    /// `neighbour`.
    fn is_edge(&self, token: usize, neighbour: usize, depth: usize) -> bool {
        let own = self.path(token).get(..=depth);
        own.is_some() && own != self.path(neighbour).get(..=depth)
    }

    /// Whether the text at `depth` can be cut before `token`.
    pub fn starts_step(&self, token: usize, depth: usize) -> bool {
        self.is_edge(token, token.wrapping_sub(1), depth)
    }

    /// Whether the text at `depth` can be cut after `token`.
    pub fn ends_step(&self, token: usize, depth: usize) -> bool {
        self.is_edge(token, token + 1, depth)
    }

    /// Each depth at which one piece of text stands for just `tokens`, outermost first.
    pub fn depths(&self, tokens: &Tokens) -> impl Iterator<Item = usize> {
        let (first, last) = (tokens.start, tokens.end - 1);
        let shared = self.path(first).iter().zip(self.path(last)).take_while(|(a, b)| a == b);
        (0..=shared.count())
            .filter(move |&depth| self.starts_step(first, depth) && self.ends_step(last, depth))
    }

    /// The step at `depth`, if it alone stands for `tokens`.
    pub fn single_step(&self, tokens: &Tokens, depth: usize) -> Option<Step> {
        let step = *self.path(tokens.start).get(depth)?;
        (self.path(tokens.end - 1).get(depth) == Some(&step)).then_some(step)
    }

    /// The steps that each stand for just `tokens`, and that are no tokens themselves.
    fn expanded_steps(&self, tokens: &Tokens) -> impl Iterator<Item = Step> {
        let is_expanded = |&depth: &usize| self.path(tokens.start).len() > depth + 1;
        self.depths(tokens).filter(is_expanded).filter_map(|it| self.single_step(tokens, it))
    }

    /// Whether `tokens` are all that one use of a macro stands for.
    pub fn is_macro(&self, tokens: &Tokens) -> bool {
        self.expanded_steps(tokens).any(|step| step.kind != StepKind::Parameter)
    }

    /// Whether `tokens` are all that a parameter of a macro stands for.
    pub fn is_parameter(&self, tokens: &Tokens) -> bool {
        self.expanded_steps(tokens).any(|step| step.kind == StepKind::Parameter)
    }

    /// How tightly the expression in `tokens` binds.
    pub fn precedence(&self, tokens: &Tokens) -> Precedence {
        let mut lowest = Precedence::POSTFIX;
        let mut follows_operand = false;
        let mut token = tokens.start;
        while token < tokens.end {
            let kind = self.kind(token);
            let own = match kind {
                TokenKind::Comma => Precedence::COMMA,
                TokenKind::Assign(_) => Precedence::ASSIGNMENT,
                TokenKind::Question | TokenKind::Colon => Precedence::TERNARY,
                TokenKind::Operator(op) if follows_operand => Precedence::binary(op),
                _ if !follows_operand && kind.prefix_operator().is_some() => Precedence::PREFIX,
                _ => Precedence::POSTFIX,
            };
            lowest = if own < lowest { own } else { lowest };
            follows_operand = own == Precedence::POSTFIX;
            token = self.closer(token).unwrap_or(token) + 1;
        }
        lowest
    }

    /// Whether `block` is written with braces. The body of an `if` or a loop need not be.
    pub fn has_braces(&self, block: NodeId) -> bool {
        self.tree.op(block) == Op::Block
            && self.tokens(block).is_some_and(|it| self.kind(it.start) == TokenKind::OpenBrace)
    }
}

fn closers(expansion: &Expansion) -> HashMap<usize, usize> {
    use TokenKind::*;
    let mut closers = HashMap::new();
    let mut open = Vec::new();
    for (index, token) in expansion.tokens.iter().enumerate() {
        match token.kind {
            OpenParenthesis | OpenBracket | OpenBrace => open.push(index),
            CloseParenthesis | CloseBracket | CloseBrace => {
                closers.extend(open.pop().map(|opener| (opener, index)));
            }
            _ => {}
        }
    }
    closers
}
