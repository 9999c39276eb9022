//! What a prelude declares. It lies outside the shader's global scope, as the built-ins do, and
//! stays in the tree only if the shader uses it.

use hashbrown::HashMap;

use super::{Checker, Symbol};
use crate::diagnostic::{Result, Span};
use crate::tree::{
    FunctionId, Kind, Name, NodeId, Op, Shader, StaticUse, Subtree, Variable, VariableId,
};

/// What the shader held once its prelude was read.
#[derive(Default)]
pub(super) struct Provided {
    /// How many children of the root are the prelude's.
    items: usize,
    functions: usize,
    /// By variable, what the prelude does with it. That counts only where the prelude is used.
    static_uses: Vec<StaticUse>,
    /// Each function of the prelude that the shader declares again, with the shader's.
    redeclared: Vec<(FunctionId, FunctionId)>,
}

impl Checker<'_> {
    /// Marks all that has been declared so far as the prelude's.
    #[cold]
    pub fn end_prelude(&mut self) {
        let mut static_uses = Vec::new();
        for id in self.shader.variable_ids() {
            static_uses.push(self.shader[id].static_use);
            self.shader[id].static_use -= StaticUse::NAMED | StaticUse::WRITTEN;
        }
        self.provided = Provided {
            items: self.shader.children(Shader::ROOT).len(),
            functions: self.shader.function_ids().len(),
            static_uses,
            redeclared: Vec::new(),
        };
        self.scopes.start_globals();
    }

    pub(super) fn is_provided(&self, function: FunctionId) -> bool {
        function.index() < self.provided.functions
    }

    /// Notes that the shader's function `own` has the signature of the prelude's.
    pub(super) fn hide_provided(&mut self, provided: FunctionId, own: FunctionId) {
        self.overloads.remove(provided);
        self.provided.redeclared.push((provided, own));
    }

    /// Makes the prelude's code use the shader's declarations, and drops what nothing uses.
    pub(super) fn finish_prelude(&mut self) -> Result<()> {
        if self.provided.functions == 0 && self.provided.items == 0 {
            return Ok(());
        }
        let items = self.shader.children(Shader::ROOT)[..self.provided.items].to_vec();
        let replaced = self.redirect_calls()?;
        self.redirect_variables(&items)?;
        let is_used = self.used_items(&items, &replaced);
        let mut is_used = is_used.into_iter();
        self.shader.retain_children(Shader::ROOT, |_, _| is_used.next().unwrap_or(true));
        for item in items {
            if self.shader.parent(item).is_some() {
                self.check_not_hidden(item)?;
            }
        }
        Ok(())
    }

    /// Of two declarations of a function, the shader's wins unless only the prelude defines it.
    /// Returns the winner for each loser.
    #[cold]
    fn redirect_calls(&mut self) -> Result<HashMap<FunctionId, FunctionId>> {
        let mut winners = HashMap::new();
        for &(provided, own) in &self.provided.redeclared {
            match self.shader[own].definition {
                Some(_) => winners.insert(provided, own),
                None => winners.insert(own, provided),
            };
        }
        let mut changes = Vec::new();
        for call in self.shader.find(Kind::Call) {
            if let Op::Call(callee) = self.shader.op(call)
                && let Some(&winner) = winners.get(&callee)
            {
                changes.push((call, Op::Call(winner)));
                self.calls_ahead = true;
            }
        }
        self.shader.set_ops(changes)?;
        Ok(winners)
    }

    #[cold]
    fn redirect_variables(&mut self, items: &[NodeId]) -> Result<()> {
        let mut own_symbols = HashMap::new();
        for id in items.iter().filter_map(|&item| self.shader.declared(item)) {
            if let Some((symbol, _)) = self.scopes.find_here(self.shader[id].name) {
                own_symbols.insert(id, symbol);
            }
        }
        for node in self.shader.find(Kind::Symbol) {
            let Some(id) = self.shader.symbol(node) else { continue };
            let span = self.shader.span(node);
            let (root, own) = match own_symbols.get(&id) {
                Some(&Symbol::Variable(own)) => {
                    (own, self.shader.add_node(Op::Symbol(own), self.shader[own].ty, span, &[]))
                }
                Some(&Symbol::Member(block, index)) => {
                    (block, self.use_block_member(block, index, span))
                }
                _ => continue,
            };
            if self.shader.ty(own) == self.shader.ty(node) {
                self.shader[root].static_use |=
                    self.provided.static_uses[id.index()] & (StaticUse::NAMED | StaticUse::WRITTEN);
                self.shader.replace(node, Subtree(own));
                self.shader.retype(self.shader.parent(own))?;
            }
        }
        Ok(())
    }

    /// For each of the prelude's `items`, whether the shader needs it.
    #[cold]
    fn used_items(
        &mut self,
        items: &[NodeId],
        replaced: &HashMap<FunctionId, FunctionId>,
    ) -> Vec<bool> {
        let shader = &mut *self.shader;
        let mut unused: HashMap<Op, NodeId> =
            items.iter().map(|&item| (shader.op(item), item)).collect();
        let mut pending = shader.children(Shader::ROOT)[items.len()..].to_vec();
        for &item in items {
            let is_root = match shader.op(item) {
                Op::Function(id) => shader[id].is_main() && !replaced.contains_key(&id),
                // The uses of a constant may have been folded away.
                Op::Declaration(id) => shader[id].static_use.contains(StaticUse::NAMED),
                _ => false,
            };
            if is_root {
                pending.extend(unused.remove(&shader.op(item)));
            }
        }
        while let Some(item) = pending.pop() {
            let is_provided = shader.position(item) < items.len();
            for node in Vec::from_iter(shader.descendants(item)) {
                match shader.op(node) {
                    Op::Call(id) | Op::Callback(id) => {
                        pending.extend(unused.remove(&Op::Function(id)));
                    }
                    Op::Symbol(id) => {
                        pending.extend(unused.remove(&Op::Declaration(id)));
                        let uses = self.provided.static_uses.get(id.index());
                        shader[id].static_use |=
                            uses.copied().filter(|_| is_provided).unwrap_or_default();
                    }
                    _ => {}
                }
            }
        }
        items.iter().map(|&item| !unused.contains_key(&shader.op(item))).collect()
    }

    /// The host would see two things under one name if the prelude still used its own.
    #[cold]
    fn check_not_hidden(&self, item: NodeId) -> Result<()> {
        let Some(id) = self.shader.declared(item) else { return Ok(()) };
        if !self.shader[id].storage.is_interface() {
            return Ok(());
        }
        for (name, provided) in global_names(self.shader, id) {
            if let Some((_, own)) = self.scopes.find_here(name) {
                let predicate = "differs from the declaration that the prelude's code needs";
                return Err(self.name_error(name, own, predicate).with_label(provided, "here"));
            }
        }
        Ok(())
    }
}

/// The name of a variable, or those of its members if it is a block without one.
fn global_names(shader: &Shader, id: VariableId) -> Vec<(Name, Span)> {
    let Variable { name, ty, span, .. } = shader[id];
    if name == Name::EMPTY {
        shader.types.fields(ty).iter().map(|field| (field.name, field.span)).collect()
    } else {
        vec![(name, span)]
    }
}
