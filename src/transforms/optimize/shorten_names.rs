//! Gives the shortest names to the variables and functions that neither the host nor another stage
//! knows.
//!
//! `float square(float side) { return side * side; }` becomes `float a(float b) { return b * b; }`

use hashbrown::HashSet;

use crate::diagnostic::Result;
use crate::tree::{
    FunctionId, Name, Namespace, NodeId, Shader, Storage, StructKind, Subroutine, VariableId,
};
use crate::tree_util::find_main;

/// Renames them. A shader without `main` is a library, and keeps the names outside its functions.
pub fn shorten_names(shader: &mut Shader) -> Result<()> {
    let has_main = find_main(shader).is_some();
    let mut names = ShortNames { taken: names_of_types(shader), free: Vec::new(), tried: 0 };
    let mut globals = Vec::new();
    for (id, _) in shader.globals() {
        let variable = &shader[id];
        let is_private = matches!(variable.storage, Storage::Global | Storage::Shared);
        if has_main && is_private && variable.layout.is_empty() {
            globals.push(id);
        } else {
            names.taken.insert(variable.name);
        }
    }
    let definitions: Vec<(FunctionId, NodeId)> = shader.definitions().collect();
    let mut functions = Vec::new();
    for &(id, _) in &definitions {
        if has_main && !shader[id].is_main() && shader[id].subroutine == Subroutine::No {
            functions.push(id);
        } else {
            names.taken.insert(shader[id].name);
        }
    }
    for id in shader.function_ids() {
        if shader[id].definition.is_none() {
            names.taken.insert(shader[id].name);
        }
    }

    // Functions get the first names, then globals. The locals of each function reuse the rest.
    for (number, &id) in functions.iter().enumerate() {
        shader[id].name = names.get(shader, number);
        shader[id].namespace = Namespace::User;
    }
    names.rename(shader, &globals, functions.len());
    for (function, body) in definitions {
        let mut locals = shader[function].parameters.clone();
        locals.extend(shader.descendants(body).filter_map(|node| shader.declared(node)));
        names.rename(shader, &locals, functions.len() + globals.len());
    }
    Ok(())
}

/// The names of structs and blocks, and of the members of blocks, which may be in the global scope.
fn names_of_types(shader: &Shader) -> HashSet<Name> {
    let mut names = HashSet::new();
    for id in shader.types.struct_ids() {
        names.insert(shader[id].name);
        if shader[id].kind == StructKind::Block {
            for field in &shader[id].fields {
                names.insert(field.name);
            }
        }
    }
    names
}

/// The names that are free, shortest first.
struct ShortNames {
    taken: HashSet<Name>,
    free: Vec<Name>,
    /// How many spellings have been tried.
    tried: usize,
}

impl ShortNames {
    fn get(&mut self, shader: &mut Shader, number: usize) -> Name {
        while self.free.len() <= number {
            let name = shader.names.intern(&spelling(self.tried));
            let is_reserved = name.word().is_some();
            if !is_reserved && !self.taken.contains(&name) {
                self.free.push(name);
            }
            self.tried += 1;
        }
        self.free[number]
    }

    /// Gives `variables` the free names from number `first` on.
    fn rename(&mut self, shader: &mut Shader, variables: &[VariableId], first: usize) {
        for (offset, &id) in variables.iter().enumerate() {
            shader[id].name = self.get(shader, first + offset);
            shader[id].namespace = Namespace::User;
        }
    }
}

/// `a` to `Z`, then `aa`, `ba` and so on.
fn spelling(mut number: usize) -> String {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let mut text = String::new();
    loop {
        text.push(char::from(LETTERS[number % LETTERS.len()]));
        if number < LETTERS.len() {
            return text;
        }
        number = number / LETTERS.len() - 1;
    }
}
