//! The output name of each symbol, made once.

use std::fmt::Write;

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::interface::{Naming, Scope};
use crate::tree::{
    Builtin, COPIED_AT_ONCE, FunctionId, Name, Namespace, Shader, Storage, StructId, StructKind,
    Variable, VariableId, append_range,
};

/// Where a name lies in [`Symbols::text`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spelling(u32, u32);

impl Spelling {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == self.1
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct StructEntry {
    name: Spelling,
    first_field: usize,
    is_used: bool,
}

/// Gives each symbol a name that hides no other.
#[derive(Debug, Default)]
pub(super) struct Symbols {
    /// `None` keeps the names of the source, whether they clash or not.
    naming: Option<Naming>,
    text: String,
    variables: Vec<Spelling>,
    functions: Vec<Spelling>,
    structs: Vec<StructEntry>,
    fields: Vec<Spelling>,
    /// For each name, whether a user's symbol in scope has it, and whether an internal one has.
    in_scope: Vec<[bool; 2]>,
    /// What the open scopes have set in `in_scope`.
    entered: Vec<(Name, Namespace)>,
    last_suffix: u32,
}

impl Symbols {
    /// Starts on a shader, and names all that is written outside functions.
    pub fn name_globals(&mut self, shader: &Shader, naming: Option<Naming>) {
        (self.naming, self.last_suffix) = (naming, 0);
        self.text.clear();
        self.leave_scope(0);
        self.fields.clear();
        reset(&mut self.variables, shader.variable_ids().len());
        reset(&mut self.functions, shader.function_ids().len());
        reset(&mut self.structs, shader.types.struct_ids().len());
        self.in_scope.resize(shader.names.count(), [false; 2]);
        if naming.is_none() {
            for id in shader.variable_ids().filter(|&id| shader[id].namespace != Namespace::Builtin)
            {
                self.variables[id.index()] =
                    self.spell(shader, shader[id].name, shader[id].namespace, Scope::Inner);
            }
        }
        // What another stage or the host knows by name must keep it, so it comes first.
        let is_interface = |id: &VariableId| shader[*id].storage.is_interface();
        let globals = || shader.globals().map(|(id, _)| id);
        globals().filter(is_interface).for_each(|id| self.name_interface(shader, id));
        self.name_functions(shader, Namespace::User);
        // A struct that a pass has made replaces the older one of its name.
        shader.types.struct_ids().rev().for_each(|id| self.name_struct(shader, id));
        self.name_functions(shader, Namespace::Internal);
        for id in globals().filter(|id| !is_interface(id)) {
            self.variables[id.index()] =
                self.claim(shader, shader[id].name, shader[id].namespace, Scope::Global);
        }
    }

    fn name_interface(&mut self, shader: &Shader, id: VariableId) {
        let &Variable { name, namespace, ty, .. } = &shader[id];
        self.enter(name, namespace);
        self.variables[id.index()] = self.spell(shader, name, namespace, Scope::Interface);
        let Some(inner) = shader.types.innermost(ty).struct_id() else { return };
        if name == Name::EMPTY {
            shader[inner]
                .fields
                .iter()
                .for_each(|field| _ = self.enter(field.name, shader[inner].namespace));
        } else if shader[inner].name == Name::EMPTY && self.structure(inner).is_empty() {
            // A struct's name takes part in linking, so it is made from what the stages share.
            let mut variable = String::new();
            self.append(self.variable(id), &mut variable);
            variable.truncate(Self::LONGEST_STEM);
            self.structs[inner.index()].name =
                self.spell_text(shader, &format!("typeof{variable}"), Namespace::Internal);
        }
    }

    fn name_functions(&mut self, shader: &Shader, namespace: Namespace) {
        let functions = || shader.function_ids().filter(|&id| shader[id].namespace == namespace);
        for id in functions() {
            let name = shader[id].name;
            self.functions[id.index()] = match namespace {
                Namespace::Internal => self.claim(shader, name, namespace, Scope::Global),
                _ if shader[id].is_main() => {
                    self.spell(shader, name, Namespace::Builtin, Scope::Global)
                }
                // Only GLSL 1.10 lets a function have the name of a variable.
                _ if self.naming.is_some() && self.in_scope[name.index()][0] => {
                    self.with_suffix(shader, &shader[name], namespace)
                }
                _ => self.spell(shader, name, namespace, Scope::Global),
            };
        }
        // Not sooner, since overloads share their name.
        functions().for_each(|id| _ = self.enter(shader[id].name, namespace));
    }

    fn name_struct(&mut self, shader: &Shader, id: StructId) {
        let definition = &shader[id];
        let name = definition.name;
        let namespace = definition.namespace;
        let is_block = definition.kind == StructKind::Block;
        let spelling = match definition.kind {
            _ if !self.structure(id).is_empty() => self.structs[id.index()].name,
            _ if name == Name::EMPTY => self.with_suffix(shader, "struct", Namespace::Internal),
            StructKind::Local if self.naming.is_some() => {
                self.with_suffix(shader, &shader[name], namespace)
            }
            StructKind::Block => {
                self.enter(name, namespace);
                self.spell(shader, name, namespace, Scope::Block)
            }
            _ => self.claim(shader, name, namespace, Scope::Global),
        };
        self.structs[id.index()] =
            StructEntry { name: spelling, first_field: self.fields.len(), is_used: false };
        for field in &definition.fields {
            let spelling = self.spell(
                shader,
                field.name,
                namespace,
                if is_block { Scope::Interface } else { Scope::Inner },
            );
            self.fields.push(spelling);
        }
    }

    /// Names a local or a parameter, until its scope is left.
    #[inline]
    pub fn name_local(&mut self, shader: &Shader, id: VariableId) {
        let &Variable { name, namespace, storage, .. } = &shader[id];
        if self.naming.is_none() {
            return;
        }
        self.variables[id.index()] = if name == Name::EMPTY {
            self.with_suffix(
                shader,
                if storage == Storage::Local { "local" } else { "unused" },
                Namespace::Internal,
            )
        } else if self.hides_a_call(shader, name) || self.enter(name, namespace) {
            self.with_suffix(shader, &shader[name], namespace)
        } else {
            self.spell(shader, name, namespace, Scope::Inner)
        };
    }

    #[inline]
    fn hides_a_call(&self, shader: &Shader, name: Name) -> bool {
        let Some(overload) = name.word().and_then(|word| word.overloads().next()) else {
            return false;
        };
        let is_renamed = self.naming.is_some_and(|naming| naming.prefix || naming.hash.is_some());
        // The writer itself calls the second, to spell infinity.
        !is_renamed
            && (shader.may_contain(overload.function())
                || overload.function() == Builtin::UintBitsToFloat)
    }

    #[inline]
    pub fn enter_scope(&self) -> usize {
        self.entered.len()
    }

    #[inline]
    pub fn leave_scope(&mut self, scope: usize) {
        for (name, namespace) in self.entered.drain(scope..) {
            self.in_scope[name.index()][usize::from(namespace == Namespace::Internal)] = false;
        }
    }

    /// Puts a name in scope, and says whether it was there already.
    #[inline]
    fn enter(&mut self, name: Name, namespace: Namespace) -> bool {
        let was_there = std::mem::replace(
            &mut self.in_scope[name.index()][usize::from(namespace == Namespace::Internal)],
            true,
        );
        if !was_there {
            self.entered.push((name, namespace));
        }
        was_there
    }

    /// `name` if it is free, or else one like it.
    fn claim(
        &mut self,
        shader: &Shader,
        name: Name,
        namespace: Namespace,
        scope: Scope,
    ) -> Spelling {
        if self.naming.is_some() && namespace != Namespace::Builtin && self.enter(name, namespace) {
            self.with_suffix(shader, &shader[name], namespace)
        } else {
            self.spell(shader, name, namespace, scope)
        }
    }

    /// Leaves room for a prefix and a suffix.
    const LONGEST_STEM: usize = Naming::LONGEST / 4;

    /// A name that nothing else has: no two share a suffix, and none is a name of the shader's.
    fn with_suffix(&mut self, shader: &Shader, stem: &str, namespace: Namespace) -> Spelling {
        let mut text: String =
            stem.trim_end_matches('_').chars().take(Self::LONGEST_STEM).collect();
        let stem = text.len();
        loop {
            self.last_suffix += 1;
            text.truncate(stem);
            let _ = write!(text, "_{}", self.last_suffix);
            if shader.names.find(&text).is_none() {
                return self.spell_text(shader, &text, namespace);
            }
        }
    }

    #[inline]
    fn spell(
        &mut self,
        shader: &Shader,
        name: Name,
        namespace: Namespace,
        scope: Scope,
    ) -> Spelling {
        let start = self.text.len() as u32;
        match &self.naming {
            Some(naming) => naming.append(&shader.names, name, namespace, scope, &mut self.text),
            None => self.text.push_str(&shader[name]),
        }
        self.end_spelling(start)
    }

    fn spell_text(&mut self, shader: &Shader, text: &str, namespace: Namespace) -> Spelling {
        let start = self.text.len() as u32;
        self.naming.unwrap_or_default().append_text(
            &shader.names,
            text,
            None,
            namespace,
            Scope::Inner,
            &mut self.text,
        );
        self.end_spelling(start)
    }

    #[inline]
    fn end_spelling(&mut self, start: u32) -> Spelling {
        const PADDING: &str = "                                ";
        let spelling = Spelling(start, self.text.len() as u32);
        self.text.push_str(&PADDING[..COPIED_AT_ONCE]);
        spelling
    }

    /// Fails if the embedder's hash function has given two names one result.
    pub fn check_hashes(&self, shader: &Shader) -> Result<()> {
        let Some(hash) = self.naming.and_then(|naming| naming.hash) else { return Ok(()) };
        let variables = shader
            .variable_ids()
            .map(|id| (shader[id].name, shader[id].namespace, shader[id].span));
        let functions = shader
            .function_ids()
            .map(|id| (shader[id].name, shader[id].namespace, shader[id].span));
        let structs = shader.types.struct_ids().map(|id| &shader[id]).flat_map(|it| {
            it.fields.iter().map(|field| (field.name, it.namespace, field.span)).chain([(
                it.name,
                it.namespace,
                it.span,
            )])
        });
        let mut hashed: Vec<(u64, Name, Span)> = (variables.chain(functions).chain(structs))
            .filter(|&(name, namespace, _)| {
                namespace == Namespace::User && ![Name::EMPTY, Name::MAIN].contains(&name)
            })
            .map(|(name, _, span)| (hash(&shader[name]), name, span))
            .collect();
        hashed.sort_by_key(|&(hash, name, _)| (hash, name));
        match hashed.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1) {
            Some(&[(_, first, _), (_, second, span)]) => Err(Diagnostic::error(
                span,
                format!("`{}` and `{}` have the same hash", &shader[first], &shader[second]),
            )),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn append(&self, Spelling(start, end): Spelling, out: &mut String) {
        append_range(out, &self.text, start as usize..end as usize);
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

    pub fn is_used(&self, id: StructId) -> bool {
        self.structs[id.index()].is_used
    }
}

fn reset<T: Clone + Default>(table: &mut Vec<T>, size: usize) {
    table.clear();
    table.resize(size, T::default());
}
