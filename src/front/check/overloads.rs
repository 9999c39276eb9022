//! The functions that the source has declared, by what a call knows of them.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::{DefaultHashBuilder, HashSet, HashTable};

use crate::tree::{FunctionId, Name, Scalar, Shader, Type};

#[derive(Debug)]
struct Entry {
    hash: u64,
    function: FunctionId,
}

fn insert(table: &mut HashTable<Entry>, hash: u64, function: FunctionId) {
    table.insert_unique(hash, Entry { hash, function }, |entry| entry.hash);
}

#[derive(Debug, Default)]
pub(super) struct Overloads {
    by_signature: HashTable<Entry>,
    /// By what no implicit conversion changes.
    by_shape: HashTable<Entry>,
    hasher: DefaultHashBuilder,
    with_prototype: HashSet<FunctionId>,
}

pub(super) fn parameter_types(
    shader: &Shader,
    function: FunctionId,
) -> impl Iterator<Item = Type> + Clone {
    shader[function].parameters.iter().map(|&parameter| shader[parameter].ty)
}

fn shape(ty: Type) -> Type {
    if ty.is_numeric() { ty.with_scalar(Scalar::Float) } else { ty }
}

impl Overloads {
    pub fn clear(&mut self) {
        self.by_signature.clear();
        self.by_shape.clear();
        self.with_prototype.clear();
    }

    #[inline]
    fn hash(&self, name: Name, types: impl Iterator<Item = Type>) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        name.hash(&mut hasher);
        for ty in types {
            ty.hash(&mut hasher);
        }
        hasher.finish()
    }

    pub fn add(&mut self, shader: &Shader, function: FunctionId) {
        let name = shader[function].name;
        let types = parameter_types(shader, function);
        let exact = self.hash(name, types.clone());
        let shaped = self.hash(name, types.map(shape));
        insert(&mut self.by_signature, exact, function);
        insert(&mut self.by_shape, shaped, function);
    }

    pub fn remove(&mut self, function: FunctionId) {
        self.by_signature.retain(|entry| entry.function != function);
        self.by_shape.retain(|entry| entry.function != function);
    }

    /// The function of this name whose parameters have exactly `types`.
    #[inline]
    pub fn find(
        &self,
        shader: &Shader,
        name: Name,
        types: impl Iterator<Item = Type> + Clone,
    ) -> Option<FunctionId> {
        let is_wanted = |&Entry { function, .. }: &Entry| {
            shader[function].name == name && parameter_types(shader, function).eq(types.clone())
        };
        let hash = self.hash(name, types.clone());
        Some(self.by_signature.find(hash, is_wanted)?.function)
    }

    /// The functions of this name that conversions might fit to `types`, in the order of their
    /// declarations.
    pub fn find_similar(
        &self,
        shader: &Shader,
        name: Name,
        types: impl Iterator<Item = Type>,
    ) -> Vec<FunctionId> {
        let mut similar = Vec::new();
        for entry in self.by_shape.iter_hash(self.hash(name, types.map(shape))) {
            if shader[entry.function].name == name {
                similar.push(entry.function);
            }
        }
        similar.sort_unstable();
        similar.dedup();
        similar
    }

    /// Notes that `function` has a prototype, and says whether it had one before.
    pub fn note_prototype(&mut self, function: FunctionId) -> bool {
        !self.with_prototype.insert(function)
    }
}
