//! Gives the shortest names to the variables and functions that neither the host nor another stage
//! knows.

use hashbrown::HashSet;

use crate::diagnostic::Result;
use crate::tree::{Name, Namespace, Shader, Storage, StructKind, Subroutine, VariableId};
use crate::tree_util::find_main;

/// Renames them. A shader without `main` is a library, and keeps the names outside its functions.
pub fn shorten_names(shader: &mut Shader) -> Result<()> {
    let has_main = find_main(shader).is_some();
    let is_private = |id: VariableId| {
        has_main
            && matches!(shader[id].storage, Storage::Global | Storage::Shared)
            && shader[id].layout.is_empty()
    };
    let (private, public): (Vec<VariableId>, Vec<VariableId>) =
        shader.globals().map(|(id, _)| id).partition(|&id| is_private(id));
    let (hidden, shown): (Vec<_>, Vec<_>) = shader.definitions().partition(|&(id, _)| {
        has_main && !shader[id].is_main() && shader[id].subroutine == Subroutine::No
    });
    let structs = || shader.types.struct_ids().map(|id| &shader[id]);
    let members = structs()
        .filter(|it| it.kind == StructKind::Block)
        .flat_map(|it| it.fields.iter().map(|field| field.name));
    let bare = shader.function_ids().filter(|&id| shader[id].definition.is_none());
    let functions = shown.iter().map(|&(id, _)| id).chain(bare).map(|id| shader[id].name);
    let taken = public
        .iter()
        .map(|&id| shader[id].name)
        .chain(functions)
        .chain(structs().map(|it| it.name))
        .chain(members)
        .collect();
    let mut names = Names { taken, made: Vec::new(), tried: 0 };
    for (number, &(id, _)) in hidden.iter().enumerate() {
        (shader[id].name, shader[id].namespace) = (names.get(shader, number), Namespace::User);
    }
    names.rename(shader, &private, hidden.len());
    for &(function, body) in hidden.iter().chain(&shown) {
        let declared = shader.descendants(body).filter_map(|it| shader.declared(it));
        let locals = Vec::from_iter(shader[function].parameters.iter().copied().chain(declared));
        names.rename(shader, &locals, hidden.len() + private.len());
    }
    Ok(())
}

/// The names that are free, shortest first.
struct Names {
    taken: HashSet<Name>,
    made: Vec<Name>,
    tried: usize,
}

impl Names {
    fn get(&mut self, shader: &mut Shader, number: usize) -> Name {
        const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        while self.made.len() <= number {
            let digits = std::iter::successors(Some(self.tried), |rest| {
                (rest / LETTERS.len()).checked_sub(1)
            });
            let name = shader.names.intern(&String::from_iter(
                digits.map(|it| char::from(LETTERS[it % LETTERS.len()])),
            ));
            self.made.extend(
                Some(name).filter(|name| name.word().is_none() && !self.taken.contains(name)),
            );
            self.tried += 1;
        }
        self.made[number]
    }

    fn rename(&mut self, shader: &mut Shader, variables: &[VariableId], first: usize) {
        for (number, &id) in (first..).zip(variables) {
            (shader[id].name, shader[id].namespace) = (self.get(shader, number), Namespace::User);
        }
    }
}
