//! The output name of each symbol, made once.

use std::ops::Range;

use smallvec::SmallVec;

use super::Text;
use super::hashes::check_collisions;
use crate::diagnostic::Result;
use crate::interface::{Naming, Scope};
use crate::tree::{
    Builtin, COPIED_AT_ONCE, FunctionId, Name, Namespace, Shader, Storage, StructId, StructKind,
    Types, Variable, VariableId,
};

/// Where a name lies in [`Symbols::text`].
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::back) struct Spelling {
    start: u32,
    end: u32,
}

impl Spelling {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct StructEntry {
    name: Spelling,
    first_field: usize,
    is_used: bool,
}

/// Which symbols in scope have some name. Users' names and internal ones never clash.
#[derive(Clone, Copy, Debug, Default)]
struct InScope {
    user: bool,
    internal: bool,
}

impl InScope {
    #[inline]
    fn flag(&mut self, namespace: Namespace) -> &mut bool {
        if namespace == Namespace::Internal { &mut self.internal } else { &mut self.user }
    }
}

/// Whether several functions, or a block and a variable, may have one name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::back) enum Overloading {
    #[default]
    Yes,
    No,
}

/// The longest stem of a generated name, which leaves room for a prefix and a suffix.
const LONGEST_STEM: usize = Naming::LONGEST / 4;

/// Gives each symbol a name that hides no other.
#[derive(Debug, Default)]
pub(in crate::back) struct Symbols {
    /// `None` keeps the names of the source, whether they clash or not.
    naming: Option<Naming>,
    overloading: Overloading,
    /// It starts with the shader's own names, most of which stay as they are.
    text: String,
    variables: Vec<Spelling>,
    functions: Vec<Spelling>,
    structs: Vec<StructEntry>,
    fields: Vec<Spelling>,
    /// Indexed by name.
    in_scope: Vec<InScope>,
    /// What the open scopes have set in `in_scope`.
    entered: Vec<(Name, Namespace)>,
    last_suffix: u32,
}

impl Symbols {
    /// Starts on a shader, and names all that is written outside functions.
    pub fn name_globals(
        &mut self,
        shader: &Shader,
        naming: Option<Naming>,
        overloading: Overloading,
    ) {
        self.overloading = overloading;
        self.reset(shader, naming);
        if naming.is_none() {
            self.keep_variable_names(shader);
        }
        // What another stage or the host knows by name must keep it, so it comes first.
        for (id, _) in shader.globals() {
            if shader[id].storage.is_interface() {
                self.name_interface(shader, id);
            }
        }
        self.name_functions(shader, Namespace::User);
        // A struct that a pass has made replaces the older one of its name.
        for id in shader.types.struct_ids().rev() {
            self.name_struct(shader, id);
        }
        self.name_functions(shader, Namespace::Internal);
        for (id, _) in shader.globals() {
            let &Variable { name, namespace, storage, .. } = &shader[id];
            if !storage.is_interface() {
                self.variables[id.index()] = self.claim_global(shader, name, namespace);
            }
        }
    }

    fn reset(&mut self, shader: &Shader, naming: Option<Naming>) {
        self.naming = naming;
        self.last_suffix = 0;
        self.text.clear();
        self.text.push_str(shader.names.own_text());
        self.end_spelling(0);
        self.leave_scope(0);
        self.fields.clear();
        refill(&mut self.variables, shader.variable_ids().len());
        refill(&mut self.functions, shader.function_ids().len());
        refill(&mut self.structs, shader.types.struct_ids().len());
        self.in_scope.resize(shader.names.count(), InScope::default());
    }

    fn keep_variable_names(&mut self, shader: &Shader) {
        for id in shader.variable_ids() {
            let &Variable { name, namespace, .. } = &shader[id];
            if namespace != Namespace::Builtin {
                self.variables[id.index()] = self.spell(shader, name, namespace, Scope::Inner);
            }
        }
    }

    fn name_interface(&mut self, shader: &Shader, id: VariableId) {
        let &Variable { name, namespace, ty, .. } = &shader[id];
        self.enter(name, namespace);
        self.variables[id.index()] = self.spell(shader, name, namespace, Scope::Interface);
        let Some(inner) = shader.types.innermost(ty).struct_id() else { return };
        // A function from another source of the stage may have the block's name.
        if shader[inner].kind == StructKind::Block && self.overloading == Overloading::Yes {
            self.enter(shader[inner].name, shader[inner].namespace);
        }
        if name == Name::EMPTY {
            // The members of a block without an instance name are global names.
            for field in &shader[inner].fields {
                self.enter(field.name, shader[inner].namespace);
            }
        } else if shader[inner].name == Name::EMPTY && self.structure(inner).is_empty() {
            // Linkers compare the names of structs, so this one is made from what the stages share.
            let variable = &self.text[self.variable(id).range()];
            let text = format!("typeof{variable:.LONGEST_STEM$}");
            self.structs[inner.index()].name = self.spell_text(shader, &text, Namespace::Internal);
        }
    }

    fn name_functions(&mut self, shader: &Shader, namespace: Namespace) {
        for id in shader.function_ids() {
            if shader[id].namespace == namespace {
                self.functions[id.index()] = self.function_name(shader, id);
            }
        }
        // The names come into scope only now, since overloads share theirs.
        for id in shader.function_ids() {
            if shader[id].namespace == namespace {
                self.enter(shader[id].name, namespace);
            }
        }
    }

    fn function_name(&mut self, shader: &Shader, id: FunctionId) -> Spelling {
        let name = shader[id].name;
        let namespace = shader[id].namespace;
        if shader[id].is_main() {
            self.spell(shader, name, Namespace::Builtin, Scope::Global)
        } else if shader.body(id).is_none() && self.overloading == Overloading::No {
            Spelling::default()
        } else if namespace == Namespace::Internal || self.overloading == Overloading::No {
            self.claim_global(shader, name, namespace)
        } else if self.naming.is_some() && self.in_scope[name.index()].user {
            // Only GLSL 1.10 lets a function have the name of a variable.
            self.with_suffix(shader, &shader[name], namespace)
        } else {
            self.spell(shader, name, namespace, Scope::Global)
        }
    }

    fn name_struct(&mut self, shader: &Shader, id: StructId) {
        let definition = &shader[id];
        if self.structure(id).is_empty() {
            self.structs[id.index()].name = self.struct_name(shader, id);
        }
        self.structs[id.index()].first_field = self.fields.len();
        let is_block = definition.kind == StructKind::Block;
        let scope = if is_block { Scope::Interface } else { Scope::Inner };
        for field in &definition.fields {
            let spelling = self.spell(shader, field.name, definition.namespace, scope);
            self.fields.push(spelling);
        }
    }

    fn struct_name(&mut self, shader: &Shader, id: StructId) -> Spelling {
        let name = shader[id].name;
        let namespace = shader[id].namespace;
        if name == Name::EMPTY {
            return self.with_suffix(shader, "struct", Namespace::Internal);
        }
        match shader[id].kind {
            // It is defined outside its function, where its name may be taken.
            StructKind::Local if self.naming.is_some() => {
                self.with_suffix(shader, &shader[name], namespace)
            }
            StructKind::Block if self.overloading == Overloading::Yes => {
                self.enter(name, namespace);
                self.spell(shader, name, namespace, Scope::Block)
            }
            _ => self.claim_global(shader, name, namespace),
        }
    }

    /// Names a local or a parameter, until its scope is left.
    pub fn name_local(&mut self, shader: &Shader, id: VariableId) {
        if self.naming.is_none() {
            return;
        }
        let &Variable { name, namespace, storage, .. } = &shader[id];
        self.variables[id.index()] = if name == Name::EMPTY {
            let stem = if storage == Storage::Local { "local" } else { "unused" };
            self.with_suffix(shader, stem, Namespace::Internal)
        } else if self.hides_called_builtin(shader, name) || self.enter(name, namespace) {
            self.with_suffix(shader, &shader[name], namespace)
        } else {
            self.spell(shader, name, namespace, Scope::Inner)
        };
    }

    /// Whether a local called `name` would hide a built-in function that the output may call.
    fn hides_called_builtin(&self, shader: &Shader, name: Name) -> bool {
        let Some(overload) = name.word().and_then(|word| word.overloads().next()) else {
            return false;
        };
        let function = overload.function();
        // The writer itself calls `uintBitsToFloat`, to spell infinity.
        let may_be_called = shader.may_contain(function) || function == Builtin::UintBitsToFloat;
        let is_renamed = self.naming.is_some_and(|naming| {
            naming.prefix || naming.hash.is_some() || naming.is_keyword.is_some()
        });
        may_be_called && !is_renamed
    }

    /// Returns what to pass to [`leave_scope`](Self::leave_scope).
    #[inline]
    pub fn enter_scope(&self) -> usize {
        self.entered.len()
    }

    #[inline]
    pub fn leave_scope(&mut self, scope: usize) {
        for (name, namespace) in self.entered.drain(scope..) {
            *self.in_scope[name.index()].flag(namespace) = false;
        }
    }

    /// Puts a name in scope. Returns whether it was there already.
    #[inline]
    fn enter(&mut self, name: Name, namespace: Namespace) -> bool {
        let was_there = std::mem::replace(self.in_scope[name.index()].flag(namespace), true);
        if !was_there {
            self.entered.push((name, namespace));
        }
        was_there
    }

    /// `name` if it is free, or else `name` with a suffix.
    pub fn claim_global(&mut self, shader: &Shader, name: Name, namespace: Namespace) -> Spelling {
        if self.naming.is_some() && namespace != Namespace::Builtin && self.enter(name, namespace) {
            self.with_suffix(shader, &shader[name], namespace)
        } else {
            self.spell(shader, name, namespace, Scope::Global)
        }
    }

    /// A name that nothing else has: no two share a suffix, and none is a name of the shader's.
    pub fn with_suffix(&mut self, shader: &Shader, stem: &str, namespace: Namespace) -> Spelling {
        let mut text: String = stem.trim_end_matches('_').chars().take(LONGEST_STEM).collect();
        let stem_length = text.len();
        loop {
            self.last_suffix += 1;
            text.truncate(stem_length);
            text.extend(["_", itoa::Buffer::new().format(self.last_suffix)]);
            if shader.names.find(&text).is_none() {
                return self.spell_text(shader, &text, namespace);
            }
        }
    }

    fn spell(
        &mut self,
        shader: &Shader,
        name: Name,
        namespace: Namespace,
        scope: Scope,
    ) -> Spelling {
        if let Some(naming) = &self.naming
            && naming.plainly_keeps(&shader.names, name, namespace)
        {
            let (_, Range { start, end }) = shader.names.spelling(name);
            return Spelling { start: start as u32, end: end as u32 };
        }
        let start = self.text.len() as u32;
        match &self.naming {
            Some(naming) => naming.append(&shader.names, name, namespace, scope, &mut self.text),
            None => self.text.push_str(&shader[name]),
        }
        self.end_spelling(start)
    }

    fn spell_text(&mut self, shader: &Shader, text: &str, namespace: Namespace) -> Spelling {
        let start = self.text.len() as u32;
        let naming = self.naming.unwrap_or_default();
        naming.append_text(&shader.names, text, None, namespace, Scope::Inner, &mut self.text);
        self.end_spelling(start)
    }

    /// Adds padding, so that [`Text::push_range`] can copy a fixed number of bytes.
    #[inline]
    fn end_spelling(&mut self, start: u32) -> Spelling {
        const PADDING: &str = "                                ";
        let spelling = Spelling { start, end: self.text.len() as u32 };
        self.text.push_str(&PADDING[..COPIED_AT_ONCE]);
        spelling
    }

    /// Fails if the host's hash function has given two names one result.
    pub fn check_hashes(&self, shader: &Shader) -> Result<()> {
        match self.naming.and_then(|naming| naming.hash) {
            Some(hash) => check_collisions(shader, &hash),
            None => Ok(()),
        }
    }

    #[inline]
    pub fn append(&self, spelling: Spelling, out: &mut Text) {
        out.push_range(&self.text, spelling.range());
    }

    /// It is empty for a built-in.
    #[inline]
    pub fn variable(&self, id: VariableId) -> Spelling {
        self.variables[id.index()]
    }

    #[inline]
    pub fn function(&self, id: FunctionId) -> Spelling {
        self.functions[id.index()]
    }

    #[inline]
    pub fn field(&self, id: StructId, index: usize) -> Spelling {
        self.fields[self.structs[id.index()].first_field + index]
    }

    #[inline]
    pub fn structure(&self, id: StructId) -> Spelling {
        self.structs[id.index()].name
    }

    /// The name of a struct, which will now need a definition.
    pub fn use_struct(&mut self, id: StructId) -> Spelling {
        self.structs[id.index()].is_used = true;
        self.structure(id)
    }

    /// Makes the structs inside those that need a definition need one too.
    pub fn use_inner_structs(&mut self, types: &Types) {
        let mut pending: SmallVec<[StructId; 8]> =
            types.struct_ids().filter(|&id| self.is_used(id)).collect();
        while let Some(id) = pending.pop() {
            for field in &types[id].fields {
                if let Some(inner) = types.innermost(field.ty).struct_id()
                    && !self.is_used(inner)
                {
                    self.use_struct(inner);
                    pending.push(inner);
                }
            }
        }
    }

    pub fn is_used(&self, id: StructId) -> bool {
        self.structs[id.index()].is_used
    }
}

fn refill<T: Clone + Default>(table: &mut Vec<T>, size: usize) {
    table.clear();
    table.resize(size, T::default());
}
