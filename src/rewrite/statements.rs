//! Compares lists of statements.

use hashbrown::HashMap;

use super::change::{Change, Excerpt, Piece, indented, lines};
use super::diff::Differ;
use super::layout::{Statement, Tokens};
use crate::back::Precedence;
use crate::diagnostic::Result;
use crate::tree::{NodeId, Op};

impl<'a> Differ<'a> {
    /// The statements of `parent` as they are written. `None` if the parser has made up one.
    pub fn written_statements(&self, parent: NodeId) -> Option<Vec<&'a Statement>> {
        let mut statements: Vec<&Statement> = Vec::new();
        for &child in self.before.children(parent) {
            let statement = self.layout.statement(child)?;
            if statement.nodes[0] == child {
                statements.push(statement);
            }
        }
        Some(statements)
    }

    /// Whether the text of the block `old` can be made that of `new`. Without braces, or around the
    /// declarations of a `for`, it has no room for other statements.
    pub fn can_edit_block(&self, old: NodeId, new: NodeId) -> bool {
        let (old_parts, new_parts) = (self.before.children(old), self.after.children(new));
        if self.layout.has_braces(old) {
            return true;
        }
        let is_alike = |(&old, &new): (&NodeId, &NodeId)| {
            let are_expressions =
                self.before.op(old).is_expression() && self.after.op(new).is_expression();
            are_expressions || old == new && self.has_same_top(old, new)
        };
        old_parts.len() == new_parts.len() && old_parts.iter().zip(new_parts).all(is_alike)
    }

    pub fn diff_block(
        &mut self,
        old: NodeId,
        new: NodeId,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        let written = self.written_statements(old).filter(|_| self.layout.has_braces(old));
        let (Some(statements), Some(braces)) = (written, self.layout.tokens(old)) else {
            return self.diff_in_place(old, new, changes);
        };
        let children = self.after.children(new).to_vec();
        let homes = self.homes(old, &statements, &children);
        let first = homes.iter().position(Option::is_some).unwrap_or(0);
        let end = homes.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        if first > 0 {
            let brace = braces.start..braces.start + 1;
            let mut pieces = indented("\n", self.statement_lines(&children[..first])?, "");
            pieces.insert(0, Piece::unchanged(brace.clone()));
            changes.push(Change::Replace { tokens: brace, pieces });
        }
        // A new statement among the others goes before the next one.
        let mut members = vec![Vec::new(); statements.len()];
        let mut waiting = Vec::new();
        for (&child, home) in children[first..end].iter().zip(&homes[first..end]) {
            waiting.push(child);
            if let Some(home) = *home {
                members[home].append(&mut waiting);
            }
        }
        for (statement, members) in statements.into_iter().zip(members) {
            self.diff_statement(statement, members, changes)?;
        }
        if end < children.len() {
            let brace = braces.end - 1..braces.end;
            let mut pieces = indented("", self.statement_lines(&children[end..])?, "\n");
            pieces.push(Piece::unchanged(brace.clone()));
            changes.push(Change::Replace { tokens: brace, pieces });
        }
        Ok(())
    }

    /// For each of the `children` of a new block, which of the `statements` of the old `block` it
    /// comes from. They do not decrease.
    fn homes(
        &self,
        block: NodeId,
        statements: &[&Statement],
        children: &[NodeId],
    ) -> Vec<Option<usize>> {
        let mut by_node = HashMap::new();
        let mut by_span = HashMap::new();
        for (index, statement) in statements.iter().enumerate() {
            for &node in &statement.nodes {
                by_node.insert(node, index);
                by_span.entry(self.before.own_span(node)).or_insert(index);
            }
        }
        let home_of = |old: NodeId| {
            let mut chain = std::iter::once(old).chain(self.before.ancestors(old));
            by_node.get(&chain.find(|&it| self.before.parent(it) == Some(block))?).copied()
        };
        // The statements that are still there come first, since they must not move.
        let mut homes = vec![None; children.len()];
        let mut lowest = 0;
        for (home, child) in homes.iter_mut().zip(children) {
            *home = by_node.get(child).copied().filter(|&index| index >= lowest);
            lowest = home.unwrap_or(lowest);
        }
        let mut highest = statements.len();
        for (home, &child) in homes.iter_mut().zip(children).rev() {
            let mut old_parts = self.after.descendants(child).filter(|&it| self.is_old(it));
            let own = by_span.get(&self.after.own_span(child)).copied();
            *home =
                home.or(own).or_else(|| old_parts.find_map(home_of)).filter(|&it| it <= highest);
            if by_node.contains_key(&child) {
                highest = home.unwrap_or(highest);
            }
        }
        let mut lowest = 0;
        for home in &mut homes {
            *home = home.filter(|&index| index >= lowest);
            lowest = home.unwrap_or(lowest);
        }
        homes
    }

    /// Adds the changes that make the nodes `members` of `statement`.
    pub fn diff_statement(
        &mut self,
        statement: &Statement,
        mut members: Vec<NodeId>,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        // The tree no longer names a constant that is folded into others, but the text does.
        for (position, &old) in statement.nodes.iter().enumerate() {
            if self.before.declared(old).is_some_and(|id| self.folded_uses.contains(&id))
                && !self.after.is_attached(old)
                && members.iter().all(|&new| self.after.op(new) != self.before.op(old))
            {
                members.insert(position.min(members.len()), old);
            }
        }
        let tokens = statement.tokens.clone();
        let outer = std::mem::replace(&mut self.place, tokens.clone());
        let count = statement.nodes.len();
        let is_intact = |run: &[NodeId]| {
            run.iter().zip(&statement.nodes).all(|(&new, &old)| self.origin(new) == Some(old))
        };
        let pieces = match members.windows(count).position(is_intact) {
            Some(first) => {
                let mut excerpt = Excerpt { tokens: tokens.clone(), changes: Vec::new() };
                for (&old, &new) in statement.nodes.iter().zip(&members[first..]) {
                    self.diff_parts(old, new, &mut excerpt.changes)?;
                }
                if members.len() == count {
                    changes.append(&mut excerpt.changes);
                    self.place = outer;
                    return Ok(());
                }
                let earlier = self.statement_lines(&members[..first])?;
                let later = self.statement_lines(&members[first + count..])?;
                lines(
                    [earlier, vec![Piece::Old(excerpt)], later]
                        .into_iter()
                        .filter(|it| !it.is_empty()),
                )
            }
            None => self.statement_lines(&members)?,
        };
        self.place = outer;
        changes.push(Change::Replace { tokens, pieces });
        Ok(())
    }

    pub fn statement_lines(&mut self, statements: &[NodeId]) -> Result<Vec<Piece>> {
        let mut all = Vec::new();
        for &statement in statements {
            let mut pieces = self.pieces(statement, Precedence::COMMA)?;
            if self.after.op(statement).is_expression() {
                pieces.push(Piece::new(";"));
            }
            all.push(pieces);
        }
        Ok(lines(all))
    }

    /// The text of the statement `old` as that of `new`. A variable that shares its declaration
    /// with others gets one of its own.
    pub fn old_statement(&mut self, old: NodeId, new: NodeId) -> Result<Option<Vec<Piece>>> {
        let Some(statement) = self.layout.statement(old) else { return Ok(None) };
        if statement.nodes.len() == 1 {
            return Ok(Some(vec![Piece::Old(self.excerpt(statement.tokens.clone(), old, new)?)]));
        }
        let Some((first, own)) = self.declarator(statement.nodes[0]).zip(self.declarator(old))
        else {
            return Ok(None);
        };
        Ok(Some(vec![
            Piece::unchanged(statement.tokens.start..first.start),
            Piece::new(" "),
            Piece::Old(self.excerpt(own, old, new)?),
            Piece::new(";"),
        ]))
    }

    /// The tokens of a declaration from its name on.
    fn declarator(&self, declaration: NodeId) -> Option<Tokens> {
        let tree = &self.layout.tree;
        let Op::Declaration(variable) = tree.op(declaration) else { return None };
        Some(
            self.layout.tokens_in(tree[variable].span)?.start..self.layout.tokens(declaration)?.end,
        )
    }
}
