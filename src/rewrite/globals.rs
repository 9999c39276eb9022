//! Compares what two trees declare outside functions. Its order in the new tree says nothing: what
//! is kept stays where it is, and what is new goes before the first code that needs it.

use hashbrown::{HashMap, HashSet};

use super::change::{Change, Piece};
use super::diff::Differ;
use super::layout::Statement;
use crate::back::glsl::print::needed_extensions;
use crate::diagnostic::Result;
use crate::front::TokenKind;
use crate::interface::interface_name;
use crate::tree::{
    CallGraph, FunctionId, Name, Namespace, NodeId, Op, Shader, StructId, StructKind, VariableId,
};

/// Something that code can name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Symbol {
    Struct(StructId),
    Variable(VariableId),
    Function(FunctionId),
}

/// For each symbol, the first token of the statement that declares it, or that it goes before.
type Positions = HashMap<Symbol, usize>;

impl Differ<'_> {
    /// The changes to the whole shader.
    pub fn diff_shader(&mut self) -> Result<Vec<Change>> {
        let mut changes = self.new_extensions();
        let successors = self.successors();
        let mut declared = self.old_structs();
        let mut kept = Vec::new();
        for &old in self.before.children(Shader::ROOT) {
            let Some(statement) = self.layout.statement(old).filter(|it| it.nodes[0] == old) else {
                continue;
            };
            let members = statement.nodes.iter().filter_map(|old| successors.get(old).copied());
            let members = Vec::from_iter(members);
            for &new in &members {
                declared.insert(symbol_of(self.after, new), statement.tokens.start);
                kept.push((statement.tokens.start, new));
            }
            self.diff_global(statement, members, &mut changes)?;
        }
        self.diff_prototypes(&mut declared, &mut changes);
        self.diff_structs(&mut changes);
        let is_kept = HashSet::<NodeId>::from_iter(successors.into_values());
        self.add_globals(&kept, &is_kept, &declared, &mut changes)?;
        Ok(changes)
    }

    fn new_extensions(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        if self.after.node_count() == self.before.node_count() {
            return changes;
        }
        let old = needed_extensions(self.before);
        for extension in needed_extensions(self.after).iter() {
            if !old.contains(extension) && !self.before.dialect.extensions.contains(extension) {
                let pieces = vec![Piece::New(format!("#extension {extension} : enable"))];
                changes.push(Change::AddGlobal { before: 0, after: 0, pieces });
            }
        }
        changes
    }

    /// For each old global, the new one that takes its place: itself, or else one of its name.
    fn successors(&self) -> HashMap<NodeId, NodeId> {
        let (before, after) = (self.before, &*self.after);
        let mut successors = HashMap::new();
        let mut removed: HashMap<(bool, Name), Vec<NodeId>> = HashMap::new();
        for &old in before.children(Shader::ROOT).iter().rev() {
            if after.parent(old) == Some(Shader::ROOT) {
                successors.insert(old, old);
            } else {
                removed.entry(name_of(before, old)).or_default().push(old);
            }
        }
        for &new in after.children(Shader::ROOT) {
            if !successors.contains_key(&new)
                && let Some(old) = removed.get_mut(&name_of(after, new)).and_then(Vec::pop)
            {
                successors.insert(old, new);
            }
        }
        successors
    }

    fn diff_global(
        &mut self,
        statement: &Statement,
        members: Vec<NodeId>,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        let old = statement.nodes[0];
        let (Op::Function(old_id), &[new]) = (self.before.op(old), &members[..]) else {
            return self.diff_statement(statement, members, changes);
        };
        let Op::Function(new_id) = self.after.op(new) else { return Err(self.cannot_place(old)) };
        if !self.has_same_signature(old_id, new_id)
            && let Some(body) = self.layout.tokens(self.before.children(old)[0])
        {
            let header = self.print(|fragments, after| fragments.prototype(after, new_id));
            let pieces = vec![Piece::new(header.trim_end_matches(';'))];
            changes.push(Change::Replace { tokens: statement.tokens.start..body.start, pieces });
        }
        self.diff_in_place(old, new, changes)
    }

    fn has_same_signature(&self, old: FunctionId, new: FunctionId) -> bool {
        let (before, after) = (self.before, &*self.after);
        let is_same = |(&old, &new): (&VariableId, &VariableId)| {
            after[old].name == after[new].name && self.has_same_head(&before[old], &after[new])
        };
        let has_same_name = after[old].name == after[new].name;
        let (old, new) = (&before[old], &after[new]);
        has_same_name
            && (old.result, old.precision, old.qualifiers)
                == (new.result, new.precision, new.qualifiers)
            && old.parameters.len() == new.parameters.len()
            && old.parameters.iter().zip(&new.parameters).all(is_same)
    }

    /// Prototypes follow their functions, and count as their declarations.
    fn diff_prototypes(&mut self, declared: &mut Positions, changes: &mut Vec<Change>) {
        let layout = self.layout;
        for &(id, name) in &layout.outline.prototypes {
            let name = layout.tokens_in(name);
            let Some(statement) = name.and_then(|it| layout.statement_around(it.start)) else {
                continue;
            };
            let tokens = statement.tokens.clone();
            if self.before.body(id).is_some() && self.after.body(id).is_none() {
                changes.push(Change::Replace { tokens, pieces: Vec::new() });
                continue;
            }
            let first = declared.entry(Symbol::Function(id)).or_insert(tokens.start);
            *first = tokens.start.min(*first);
            if !self.has_same_signature(id, id) && self.before.body(id).is_some() {
                let text = self.print(|fragments, after| fragments.prototype(after, id));
                changes.push(Change::Replace { tokens, pieces: vec![Piece::New(text)] });
            }
        }
    }

    fn old_structs(&self) -> Positions {
        let tree = &self.layout.tree;
        let position = |id: StructId| self.layout.tokens_in(tree[id].span).map_or(0, |it| it.start);
        let old = tree.types.struct_ids().filter(|&id| !self.is_new_struct(id));
        old.map(|id| (Symbol::Struct(id), position(id))).collect()
    }

    /// Whether it needs a definition that the source lacks. A pass may adopt a built-in struct.
    fn is_new_struct(&self, id: StructId) -> bool {
        let was_defined = id.index() < self.before.types.struct_ids().len()
            && self.before[id].namespace != Namespace::Builtin;
        !was_defined && self.after[id].namespace != Namespace::Builtin
    }

    /// Whether the members of an old struct or block say what they did, up to their names.
    pub fn has_same_members(&self, id: StructId) -> bool {
        let members = |shader: &Shader| {
            let fields = shader[id].fields.iter();
            Vec::from_iter(fields.map(|it| (it.ty, it.precision, it.qualifiers, it.layout.clone())))
        };
        self.before[id].kind == self.after[id].kind && members(self.before) == members(self.after)
    }

    fn diff_structs(&mut self, changes: &mut Vec<Change>) {
        let layout = self.layout;
        for id in layout.tree.types.struct_ids() {
            if matches!(self.before[id].kind, StructKind::Global | StructKind::Local)
                && !self.has_same_members(id)
                && let Some(name) = layout.tokens_in(layout.tree[id].span)
                && layout.kind(name.end) == TokenKind::OpenBrace
                && let Some(close) = layout.closer(name.end)
            {
                let text = self.print(|fragments, after| fragments.members(after, id));
                let pieces = vec![Piece::New(text)];
                changes.push(Change::Replace { tokens: name.start..close + 1, pieces });
            }
        }
    }

    /// Adds what is new. `kept` has the globals that have a place, each after its first token.
    fn add_globals(
        &mut self,
        kept: &[(usize, NodeId)],
        is_kept: &HashSet<NodeId>,
        declared: &Positions,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        let mut first_uses = Positions::new();
        for &(position, item) in kept {
            note_uses(&symbols_in(self.after, item), position, &mut first_uses);
        }
        let is_function = |&&(position, item): &&(usize, NodeId)| {
            matches!(self.after.op(item), Op::Function(_)) && self.is_in_main_file(position)
        };
        let end = self.layout.token_count();
        let first_function = kept.iter().find(is_function).map_or(end, |&(position, _)| position);

        let mut added = Vec::new();
        for (symbol, item) in self.new_symbols(is_kept).into_iter().rev() {
            let needs = match symbol {
                Symbol::Struct(id) => member_structs(self.after, id),
                _ => symbols_in(self.after, item),
            };
            let before = match (first_uses.get(&symbol), symbol) {
                (Some(&position), _) => position,
                (None, Symbol::Struct(_)) => continue,
                (None, Symbol::Variable(_)) => first_function,
                (None, Symbol::Function(_)) => end,
            };
            note_uses(&needs, before, &mut first_uses);
            let old_needs = needs.iter().filter_map(|symbol| declared.get(symbol));
            let after = old_needs.max().map_or(0, |&position| position + 1).min(before);
            let pieces = match symbol {
                Symbol::Struct(id) => {
                    let members = self.print(|fragments, after| fragments.members(after, id));
                    vec![Piece::New(format!("struct {members};"))]
                }
                _ => self.statement_lines(&[item])?,
            };
            added.push(Change::AddGlobal { before, after, pieces });
        }
        self.add_prototypes(&first_uses, declared, changes);
        changes.extend(added.into_iter().rev());
        Ok(())
    }

    /// An old function may have got a caller that precedes it.
    fn add_prototypes(
        &mut self,
        first_uses: &Positions,
        declared: &Positions,
        changes: &mut Vec<Change>,
    ) {
        let mut old_uses = Positions::new();
        for &item in self.before.children(Shader::ROOT) {
            if let Some(statement) = self.layout.statement(item) {
                note_uses(&symbols_in(self.before, item), statement.tokens.start, &mut old_uses);
            }
        }
        for id in self.after.function_ids() {
            let symbol = Symbol::Function(id);
            if let Some((&before, &position)) = first_uses.get(&symbol).zip(declared.get(&symbol))
                && before < position
                && old_uses.get(&symbol).is_none_or(|&old| before < old)
            {
                let text = self.print(|fragments, after| fragments.prototype(after, id));
                changes.push(Change::AddGlobal {
                    before,
                    after: before,
                    pieces: vec![Piece::New(text)],
                });
            }
        }
    }

    fn is_in_main_file(&self, token: usize) -> bool {
        let file = self.before.sources.file_at(self.layout.path(token)[0].span.start);
        file.is_some_and(|file| file.start == 1)
    }

    /// The new structs, variables and functions, each after those that it may need.
    fn new_symbols(&self, is_kept: &HashSet<NodeId>) -> Vec<(Symbol, NodeId)> {
        let after = &*self.after;
        let mut symbols = Vec::new();
        for id in after.types.struct_ids() {
            if self.is_new_struct(id) && after[id].kind != StructKind::Block {
                symbols.push((Symbol::Struct(id), NodeId::NONE));
            }
        }
        let mut items = Vec::from_iter(after.globals().map(|(_, declaration)| declaration));
        for id in CallGraph::new(after).callees_first().unwrap_or_default() {
            items.extend(after[id].definition.filter(|_| after.body(id).is_some()));
        }
        items.retain(|item| !is_kept.contains(item));
        symbols.extend(items.into_iter().map(|item| (symbol_of(after, item), item)));
        symbols
    }
}

fn symbol_of(shader: &Shader, item: NodeId) -> Symbol {
    match shader.op(item) {
        Op::Function(id) => Symbol::Function(id),
        Op::Declaration(id) => Symbol::Variable(id),
        _ => unreachable!("the root holds only functions and declarations"),
    }
}

/// Whether a global is a function, and its name.
fn name_of(shader: &Shader, item: NodeId) -> (bool, Name) {
    match symbol_of(shader, item) {
        Symbol::Function(id) => (true, shader[id].name),
        Symbol::Variable(id) => (false, interface_name(shader, &shader[id])),
        Symbol::Struct(id) => (false, shader[id].name),
    }
}

/// What the global `item` names.
fn symbols_in(shader: &Shader, item: NodeId) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut types = Vec::new();
    for node in shader.descendants(item) {
        types.push(shader.ty(node));
        match shader.op(node) {
            Op::Symbol(id) => symbols.push(Symbol::Variable(id)),
            Op::Call(id) => symbols.push(Symbol::Function(id)),
            Op::Declaration(id) => types.push(shader[id].ty),
            Op::Function(id) => {
                types.push(shader[id].result);
                types.extend(shader[id].parameters.iter().map(|&it| shader[it].ty));
            }
            _ => {}
        }
    }
    for id in types.into_iter().filter_map(|ty| shader.types.innermost(ty).struct_id()) {
        symbols.push(Symbol::Struct(id));
        if shader[id].kind == StructKind::Block && shader.declared(item).is_some() {
            symbols.extend(member_structs(shader, id));
        }
    }
    symbols
}

fn member_structs(shader: &Shader, id: StructId) -> Vec<Symbol> {
    let types = shader[id].fields.iter().map(|field| shader.types.innermost(field.ty));
    types.filter_map(|ty| ty.struct_id()).map(Symbol::Struct).collect()
}

fn note_uses(symbols: &[Symbol], position: usize, first_uses: &mut Positions) {
    for &symbol in symbols {
        let first = first_uses.entry(symbol).or_insert(position);
        *first = position.min(*first);
    }
}
