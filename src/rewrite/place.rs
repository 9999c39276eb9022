//! Turns changes to tokens into edits of the text where those are written: a file, an argument of a
//! macro, or its body.
//!
//! Old code that keeps its order stays where it is, and only the text around it is edited.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::change::{Change, Excerpt, Piece};
use super::edit::{Order, OrderedEdit, TextEdit, append, apply, join};
use super::layout::{Layout, Tokens};
use super::text::{self, Style};
use crate::diagnostic::{Diagnostic, Result, SourceFile, Sources, Span};
use crate::front::{Step, StepKind};

pub(super) struct Placer<'a> {
    layout: &'a Layout,
    sources: &'a Sources,
    renamed: BTreeMap<usize, String>,
    /// The new locals. The body of a macro may name only those that it declares.
    locals: HashSet<String>,
    is_in_new_body: bool,
    /// Each edit, with the file that its range is in.
    pub edits: Vec<(&'a SourceFile, OrderedEdit)>,
    /// How many edits start at an offset, in the use of its text that some steps lead to.
    counts: HashMap<(&'a [Step], u32), usize>,
    /// The text that has been copied elsewhere with its comments.
    copied: BTreeMap<u32, u32>,
    /// By the start of a file.
    styles: HashMap<u32, Style>,
    conditionals: HashMap<u32, Vec<Range<usize>>>,
}

/// One use of a text, and the part of it that a change replaces.
#[derive(Clone)]
struct Site<'a> {
    /// The steps that lead to the text.
    steps: &'a [Step],
    is_body: bool,
    file: &'a SourceFile,
    range: Range<usize>,
}

impl<'a> Placer<'a> {
    pub fn new(
        layout: &'a Layout,
        sources: &'a Sources,
        renamed: BTreeMap<usize, String>,
        locals: HashSet<String>,
    ) -> Self {
        Self {
            layout,
            sources,
            renamed,
            locals,
            is_in_new_body: false,
            edits: Vec::new(),
            counts: HashMap::new(),
            copied: BTreeMap::new(),
            styles: HashMap::new(),
            conditionals: HashMap::new(),
        }
    }

    /// Adds the edits inside `excerpt`.
    pub fn place(&mut self, excerpt: &Excerpt) -> Result<()> {
        let mut replacements = Vec::new();
        for change in &excerpt.changes {
            match change {
                Change::Replace { tokens, pieces } => replacements.push((tokens, pieces)),
                Change::AddGlobal { before, after, pieces } => {
                    self.add_global(*before, *after, pieces)?
                }
            }
        }
        replacements.sort_by_key(|(tokens, _)| tokens.start);
        let mut next = excerpt.tokens.start;
        for (tokens, pieces) in replacements {
            self.rename(next..tokens.start.max(next))?;
            self.replace(tokens, pieces)?;
            next = tokens.end.max(next);
        }
        self.rename(next..excerpt.tokens.end.max(next))
    }

    fn rename(&mut self, tokens: Tokens) -> Result<()> {
        let renamed = self.renamed.range(tokens).map(|(&token, name)| (token, name.clone()));
        for (token, name) in Vec::from_iter(renamed) {
            let tokens = token..token + 1;
            let site = self.site(&tokens, self.layout.path(token).len() - 1);
            match site
                .filter(|site| site.file.text[site.range.clone()] == *self.layout.spelling(token))
            {
                Some(site) => self.add_edit(&site, site.range.clone(), name),
                None => return Err(self.cannot_place(&tokens, "no file has this name as it is")),
            }
        }
        Ok(())
    }

    fn cannot_place(&self, tokens: &Tokens, why: &str) -> Diagnostic {
        let span = |token: usize| self.layout.path(token).first().map_or(Span::NONE, |it| it.span);
        let span = span(tokens.start).to(span(tokens.end.saturating_sub(1).max(tokens.start)));
        Diagnostic::error(span, format!("cannot place this edit: {why}"))
    }

    /// Where `tokens` are written at `depth`, if one file has them there.
    fn site(&self, tokens: &Tokens, depth: usize) -> Option<Site<'a>> {
        let path = self.layout.path(tokens.start);
        let (first, last) = (path.get(depth)?, self.layout.path(tokens.end - 1).get(depth)?);
        let file = self.sources.file_at(first.span.start)?;
        let range = (first.span.start - file.start) as usize
            ..last.span.end.checked_sub(file.start)? as usize;
        file.text.get(range.clone())?;
        Some(Site { steps: &path[..depth], is_body: first.kind != StepKind::InFile, file, range })
    }

    /// The outermost text that has `tokens` and each of `anchors` as whole pieces. An edit of all
    /// that a parameter stands for goes to its argument.
    fn site_for(&self, tokens: &Tokens, anchors: &[&Excerpt]) -> Option<Site<'a>> {
        let layout = self.layout;
        let is_parameter = |&depth: &usize| {
            layout.single_step(tokens, depth).is_some_and(|step| step.kind == StepKind::Parameter)
        };
        let has_anchors = |&depth: &usize| {
            anchors.iter().all(|it| layout.depths(&it.tokens).any(|it| it == depth))
        };
        let depths = Vec::from_iter(layout.depths(tokens).filter(|depth| !is_parameter(depth)));
        self.site(tokens, depths.iter().copied().find(has_anchors).or(depths.first().copied())?)
    }

    fn replace(&mut self, tokens: &Tokens, pieces: &[Piece]) -> Result<()> {
        let mut anchors = anchors(pieces, tokens);
        let excerpts = Vec::from_iter(anchors.iter().map(|&(_, excerpt)| excerpt));
        let Some(site) = self.site_for(tokens, &excerpts) else {
            return Err(self.cannot_place(tokens, "it is partly inside a macro or an include"));
        };
        if pieces.is_empty() {
            return self.delete(tokens, &site);
        }
        let depth = site.steps.len();
        anchors.retain(|(_, it)| self.layout.depths(&it.tokens).any(|it| it == depth));
        let was_in_new_body = self.is_in_new_body;
        if site.is_body && !was_in_new_body && self.names_outer_local(pieces) {
            return Err(self.cannot_place(tokens, "the body of a macro would need a temporary"));
        }
        self.is_in_new_body |= site.is_body;
        let (mut token, mut offset, mut piece) = (tokens.start, site.range.start, 0);
        for (position, excerpt) in anchors {
            let Some(Site { range, .. }) = self.site(&excerpt.tokens, depth) else { continue };
            let new = self.text(&pieces[piece..position], &site)?;
            self.edit_gap(token..excerpt.tokens.start, offset..range.start, &new, &site)?;
            self.place(excerpt)?;
            (token, offset, piece) = (excerpt.tokens.end, range.end, position + 1);
        }
        let new = self.text(&pieces[piece..], &site)?;
        self.is_in_new_body = was_in_new_body;
        self.edit_gap(token..tokens.end, offset..site.range.end, &new, &site)
    }

    /// Whether `pieces` use a new local and are no statements, which could declare it.
    fn names_outer_local(&self, pieces: &[Piece]) -> bool {
        let new = String::from_iter(pieces.iter().map(|piece| match piece {
            Piece::New(text) => text.as_str(),
            Piece::Old(_) => " ",
        }));
        !new.contains(';')
            && text::tokens(&new).into_iter().any(|(_, it)| self.locals.contains(&new[it]))
    }

    fn style(&mut self, file: &SourceFile) -> Style {
        *self.styles.entry(file.start).or_insert_with(|| Style::of(&file.text))
    }

    /// `pieces` as text for `site`. They get lines of their own where the old text has those.
    fn text(&mut self, pieces: &[Piece], site: &Site<'a>) -> Result<String> {
        let (old, range) = (&*site.file.text, &site.range);
        let has_lines = !site.is_body
            && (text::blank_start(old, range.start).is_some()
                || text::blank_end(old, range.end).is_some()
                || old[range.clone()].contains(['\n', '\r']));
        let mut text = String::new();
        for piece in pieces {
            let more = match piece {
                Piece::New(new) if has_lines => {
                    self.style(site.file).lay_out(new, text::indentation(old, range.start))
                }
                Piece::New(new) => text::flatten(new),
                Piece::Old(excerpt) => self.copy(excerpt, site)?,
            };
            append(&mut text, &more);
        }
        Ok(text)
    }

    /// The text of `excerpt` after its changes, as it can be written at `to`.
    fn copy(&mut self, excerpt: &Excerpt, to: &Site<'a>) -> Result<String> {
        let tokens = &excerpt.tokens;
        let sites = self.layout.depths(tokens).filter_map(|depth| self.site(tokens, depth));
        let is_usable = |site: &Site<'_>| site.steps == to.steps || !site.is_body && !to.is_body;
        let Some(from) = Vec::from_iter(sites).into_iter().find(is_usable) else {
            return self.spell_out(excerpt, to);
        };
        let first = self.edits.len();
        let counts = std::mem::take(&mut self.counts);
        self.place(excerpt)?;
        self.counts = counts;
        let Site { file, range, .. } = from;
        let mut inner = Vec::new();
        for (other, mut ordered) in self.edits.split_off(first) {
            let Range { start, end } = ordered.edit.range;
            if other.start == file.start && range.start <= start && end <= range.end {
                ordered.edit.range = start - range.start..end - range.start;
                inner.push(ordered);
            } else {
                self.edits.push((other, ordered));
            }
        }
        self.copied.insert(file.start + range.start as u32, file.start + range.end as u32);
        let old = &file.text[range];
        let inner = join(old, inner)
            .map_err(|_| self.cannot_place(tokens, "the uses of a macro's argument differ"))?;
        Ok(apply(old, &inner))
    }

    /// Copies code that comes partly from the body of a macro, token by token.
    fn spell_out(&mut self, excerpt: &Excerpt, to: &Site<'a>) -> Result<String> {
        let (layout, tokens) = (self.layout, &excerpt.tokens);
        if to.is_body || !excerpt.changes.is_empty() {
            return Err(self.cannot_place(tokens, "it moves code into or out of a macro"));
        }
        let mut words = Vec::new();
        for token in tokens.clone() {
            words.push(self.renamed.get(&token).map_or(layout.spelling(token), String::as_str));
        }
        Ok(words.join(" "))
    }

    /// Makes `new` of the old `tokens`, which are in the `range` of the file. Those at either end
    /// that `new` has too are left as they are.
    fn edit_gap(
        &mut self,
        mut tokens: Tokens,
        mut range: Range<usize>,
        new: &str,
        site: &Site<'a>,
    ) -> Result<()> {
        let (layout, depth) = (self.layout, site.steps.len());
        let words = Vec::from_iter(text::tokens(new).into_iter().map(|(_, range)| range));
        let is_same = |&(token, word): &(usize, &Range<usize>)| {
            !self.renamed.contains_key(&token) && layout.spelling(token) == &new[word.clone()]
        };
        let offset = |offset: u32| (offset - site.file.start) as usize;
        let (mut words, mut kept) = (&words[..], 0..new.len());

        let same = tokens.clone().zip(words).take_while(is_same).enumerate();
        if let Some((count, (last, word))) =
            same.filter(|(_, (it, _))| layout.ends_step(*it, depth)).last()
        {
            (tokens.start, range.start) = (last + 1, offset(layout.path(last)[depth].span.end));
            (words, kept.start) = (&words[count + 1..], word.end);
        }
        let same = tokens.clone().rev().zip(words.iter().rev()).take_while(is_same).enumerate();
        if let Some((count, (first, word))) =
            same.filter(|(_, (it, _))| layout.starts_step(*it, depth)).last()
        {
            (tokens.end, range.end) = (first, offset(layout.path(first)[depth].span.start));
            (words, kept.end) = (&words[..words.len() - count - 1], word.start);
        }
        if tokens.is_empty() && words.is_empty() {
            return Ok(());
        }
        let old = &*site.file.text;
        let mut new = &new[kept];
        // What stays on both sides keeps the line breaks and the comments that it has.
        if !tokens.is_empty()
            && !words.is_empty()
            && let Some(first) = self.site(&tokens, depth)
        {
            if first.range.start > range.start && new.starts_with(' ') {
                (range.start, new) = (first.range.start, new.trim_start());
            }
            if first.range.end < range.end && new.ends_with(' ') {
                (range.end, new) = (first.range.end, new.trim_end());
            }
        }
        if range.is_empty() && new.starts_with(['\n', '\r']) {
            range.start = text::blank_end(old, range.start).unwrap_or(range.start);
            range.end = range.start;
        }
        let new = self
            .with_comments(new, &range, site)
            .ok_or_else(|| self.cannot_place(&tokens, "a directive is in its way"))?;
        self.add_edit(site, range, new);
        Ok(())
    }

    /// `new`, followed by the comments in the `range` that it replaces. `None` if that holds a
    /// directive.
    fn with_comments(&self, new: &str, range: &Range<usize>, site: &Site<'_>) -> Option<String> {
        let old = site.file.text.get(range.clone())?;
        let is_copied = |offset: usize| {
            let offset = site.file.start + (range.start + offset) as u32;
            self.copied.range(..=offset).next_back().is_some_and(|(_, &end)| offset < end)
        };
        if text::directives(old).iter().any(|&(offset, _)| !is_copied(offset)) {
            return None;
        }
        let comments = text::comments(old).into_iter().filter(|it| !is_copied(it.start));
        let comments = String::from_iter(comments.map(|comment| &old[comment]));
        Some(if comments.is_empty() {
            new.into()
        } else if new.is_empty() && site.file.text[..range.start].ends_with(char::is_whitespace) {
            comments.trim_start().into()
        } else {
            format!("{} {}", new.trim_end(), comments.trim_start())
        })
    }

    /// Deletes a statement, and its lines if it has them to itself.
    fn delete(&mut self, tokens: &Tokens, site: &Site<'a>) -> Result<()> {
        let (old, mut range) = (&*site.file.text, site.range.clone());
        if !text::has_only_whole_conditionals(&old[range.clone()]) {
            return Err(self.cannot_place(tokens, "a directive is in its way"));
        }
        let lines = text::blank_start(old, range.start).zip(text::blank_end(old, range.end));
        match lines.filter(|&(_, end)| !site.is_body && !old[range.end..end].contains('/')) {
            Some((start, end)) => range = start..text::next_line(old, end),
            None => range.end = old.len() - old[range.end..].trim_start_matches(' ').len(),
        }
        self.add_edit(site, range, String::new());
        Ok(())
    }

    fn add_edit(&mut self, site: &Site<'a>, range: Range<usize>, text: String) {
        let count =
            self.counts.entry((site.steps, site.file.start + range.start as u32)).or_default();
        let order = Order::Code(*count);
        *count += 1;
        self.edits.push((site.file, OrderedEdit { edit: TextEdit { range, text }, order }));
    }

    fn add_global(&mut self, before: usize, after: usize, pieces: &[Piece]) -> Result<()> {
        let Some(site) = self.site_of_global(before, after) else {
            return Err(
                self.cannot_place(&(before..before + 1), "a declaration would go into a macro")
            );
        };
        let (old, offset) = (&*site.file.text, site.range.start);
        let style = self.style(site.file);
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::New(new) => append(&mut text, &style.lay_out(new, "")),
                Piece::Old(excerpt) => append(&mut text, &self.copy(excerpt, &site)?),
            }
        }
        if offset == old.len() && text::blank_start(old, offset).is_none() {
            text.insert_str(0, style.line_break);
        }
        text +=
            &style.line_break.repeat(if text.ends_with('}') && offset < old.len() { 2 } else { 1 });
        let order = Order::Global(self.edits.len());
        self.edits.push((
            site.file,
            OrderedEdit { edit: TextEdit { range: offset..offset, text }, order },
        ));
        Ok(())
    }

    /// A line before the token `before`, outside each conditional that does not hold the token
    /// which precedes `after`. Code in other branches may need the global too.
    fn site_of_global(&mut self, before: usize, after: usize) -> Option<Site<'a>> {
        if before == self.layout.token_count() {
            let file = self.sources.files().first()?;
            return Some(Site {
                steps: &[],
                is_body: false,
                file,
                range: file.text.len()..file.text.len(),
            });
        }
        let site =
            self.site(&(before..before + 1), 0).filter(|_| self.layout.starts_step(before, 0))?;
        let (file, mut offset) = (site.file, site.range.start);
        let needed = self.layout.path(after.wrapping_sub(1)).first().map(|step| step.span);
        let needed = needed.and_then(|span| self.offset_in(file, span));
        let all =
            self.conditionals.entry(file.start).or_insert_with(|| text::conditionals(&file.text));
        // The outermost conditional of an included file may guard it against a second `#include`.
        let guard = all
            .last()
            .filter(|it| file.start > 1 && text::tokens(&file.text[..it.start]).is_empty());
        for conditional in all.iter().filter(|&it| Some(it) != guard) {
            if conditional.contains(&offset) && needed.is_none_or(|it| it < conditional.start) {
                offset = conditional.start;
            }
        }
        let line = text::blank_start(&file.text, offset);
        let offset = line.map_or(offset, |line| text::above_comments(&file.text, line));
        Some(Site { range: offset..offset, ..site })
    }

    /// Where `file` has `span`, or the `#include` that leads to it.
    fn offset_in(&self, file: &SourceFile, mut span: Span) -> Option<usize> {
        loop {
            let holder = self.sources.file_at(span.start)?;
            if holder.start == file.start {
                return Some((span.start - file.start) as usize);
            }
            span = holder.included_at;
        }
    }
}

/// The old `pieces` that can stay where they are inside `tokens`, in order. The
/// largest is chosen first.
fn anchors<'p>(pieces: &'p [Piece], tokens: &Tokens) -> Vec<(usize, &'p Excerpt)> {
    let mut candidates = Vec::new();
    for (position, piece) in pieces.iter().enumerate() {
        if let Piece::Old(excerpt) = piece
            && tokens.start <= excerpt.tokens.start
            && excerpt.tokens.end <= tokens.end
        {
            candidates.push((position, excerpt));
        }
    }
    candidates.sort_by_key(|(_, excerpt)| std::cmp::Reverse(excerpt.tokens.len()));
    let mut chosen: BTreeMap<usize, &Excerpt> = BTreeMap::new();
    for (position, excerpt) in candidates {
        let earlier = chosen.range(..position).next_back().map(|(_, it)| it.tokens.end);
        let later = chosen.range(position..).next().map(|(_, it)| it.tokens.start);
        if earlier.is_none_or(|end| end <= excerpt.tokens.start)
            && later.is_none_or(|start| excerpt.tokens.end <= start)
        {
            chosen.insert(position, excerpt);
        }
    }
    chosen.into_iter().collect()
}
