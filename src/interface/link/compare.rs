//! Whether declarations in two shaders have one type.

use hashbrown::HashMap;

use super::{Linker, Pair};
use crate::diagnostic::Severity;
use crate::tree::{Layout, LayoutKey, Length, Precision, StructId, StructKind, Type, TypeKind};

/// The first thing in which two declarations differ.
#[derive(Clone)]
pub(super) struct Difference {
    /// The member that differs, such as `.light.color`.
    path: String,
    /// What each declaration is or has, as a phrase such as "is `vec3`".
    here: String,
    there: String,
}

impl Difference {
    pub fn new(here: &str, there: &str) -> Self {
        Self { path: String::new(), here: here.to_owned(), there: there.to_owned() }
    }

    /// One word of GLSL against another. An empty word means that the declaration has no `what`.
    pub fn of_words(here: &str, there: &str, what: &str) -> Self {
        let phrase = |word: &str| {
            if word.is_empty() { format!("has no {what}") } else { format!("is `{word}`") }
        };
        Self::new(&phrase(here), &phrase(there))
    }

    /// The first of `keys` to which the two layouts give different numbers.
    pub fn of_numbers(keys: &[LayoutKey], here: &Layout, there: &Layout) -> Option<Self> {
        for &key in keys {
            if let Some(here) = here.get(key)
                && let Some(there) = there.get(key)
                && here != there
            {
                let phrase = |number: u32| format!("has `{} = {number}`", key.name());
                return Some(Self::new(&phrase(here), &phrase(there)));
            }
        }
        None
    }

    /// The same difference, seen from the struct or block that has `member`.
    #[must_use]
    pub fn inside(mut self, member: &str) -> Self {
        self.path = format!(".{member}{}", self.path);
        self
    }
}

impl Linker<'_> {
    /// Reports how the declarations of `pair` differ. `kind` is a noun such as "uniform".
    pub(super) fn report_difference(
        &mut self,
        severity: Severity,
        kind: &str,
        pair: &Pair<'_>,
        difference: &Difference,
    ) {
        self.conflict(severity, pair.here.site(), pair.there.site(), &|| {
            let name = pair.here.name();
            let stage = pair.here.shader.stage();
            let other_stage = pair.there.shader.stage();
            let Difference { path, here, there } = difference;
            format!(
                "the {kind} `{name}{path}` {here} in the {stage} shader, \
                 but {there} in the {other_stage} shader"
            )
        });
    }
}

/// What must be equal besides shapes and the names of members.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Strictness {
    pub precisions: bool,
    pub struct_names: bool,
}

#[derive(Clone, Copy)]
struct TypeWithPrecision {
    ty: Type,
    precision: Precision,
}

/// A struct, with the position of its shader.
type ProgramStruct = (usize, StructId);

/// Compares types. It remembers each pair of structs, since nested ones would otherwise take
/// exponential time.
#[derive(Default)]
pub(super) struct Comparer {
    known: HashMap<(ProgramStruct, ProgramStruct, Strictness), Option<Difference>>,
}

impl Comparer {
    /// How the declared types of `pair` differ.
    pub fn compare(&mut self, pair: &Pair<'_>, strictness: Strictness) -> Option<Difference> {
        self.compare_as(pair, pair.here.variable.ty, pair.there.variable.ty, strictness)
    }

    /// How `pair` would differ if its declarations had the types `here` and `there`.
    pub fn compare_as(
        &mut self,
        pair: &Pair<'_>,
        here: Type,
        there: Type,
        strictness: Strictness,
    ) -> Option<Difference> {
        let here = TypeWithPrecision { ty: here, precision: pair.here.variable.precision };
        let there = TypeWithPrecision { ty: there, precision: pair.there.variable.precision };
        self.values(pair, here, there, strictness)
    }

    fn values(
        &mut self,
        pair: &Pair<'_>,
        here: TypeWithPrecision,
        there: TypeWithPrecision,
        strictness: Strictness,
    ) -> Option<Difference> {
        let shader = pair.here.shader;
        let other = pair.there.shader;
        let different_types = || {
            let here = shader.type_name(here.ty);
            let there = other.type_name(there.ty);
            Some(Difference::of_words(&here, &there, "type"))
        };
        let have_one_name =
            |a: StructId, b: StructId| shader[shader[a].name] == other[other[b].name];

        let lengths = shader.types.dimensions(here.ty).map(Length::get);
        if lengths.ne(other.types.dimensions(there.ty).map(Length::get)) {
            return different_types();
        }
        let element = shader.types.innermost(here.ty);
        let other_element = other.types.innermost(there.ty);
        match (shader.types.kind(element), other.types.kind(other_element)) {
            (TypeKind::Struct(a), TypeKind::Struct(b)) => {
                let is_block = shader[a].kind == StructKind::Block;
                if strictness.struct_names && !is_block && !have_one_name(a, b) {
                    return different_types();
                }
                self.structs(pair, a, b, strictness)
            }
            (TypeKind::Reference(a), TypeKind::Reference(b)) if have_one_name(a, b) => None,
            (TypeKind::Reference(_), _) => different_types(),
            _ if element != other_element => different_types(),
            _ if strictness.precisions && here.precision != there.precision => {
                let here = here.precision.keyword();
                let there = there.precision.keyword();
                Some(Difference::of_words(here, there, "precision"))
            }
            _ => None,
        }
    }

    fn structs(
        &mut self,
        pair: &Pair<'_>,
        here: StructId,
        there: StructId,
        strictness: Strictness,
    ) -> Option<Difference> {
        let key = ((pair.here.position, here), (pair.there.position, there), strictness);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let difference = self.members(pair, here, there, strictness);
        self.known.insert(key, difference.clone());
        difference
    }

    fn members(
        &mut self,
        pair: &Pair<'_>,
        here: StructId,
        there: StructId,
        strictness: Strictness,
    ) -> Option<Difference> {
        let fields = &pair.here.shader[here].fields;
        let other_fields = &pair.there.shader[there].fields;
        for (field, other_field) in fields.iter().zip(other_fields) {
            let name = &pair.here.shader[field.name];
            let other_name = &pair.there.shader[other_field.name];
            if name != other_name {
                let here = format!("has the member `{name}`");
                let there = format!("has the member `{other_name}` in its place");
                return Some(Difference::new(&here, &there));
            }
            let here = TypeWithPrecision { ty: field.ty, precision: field.precision };
            let there = TypeWithPrecision { ty: other_field.ty, precision: other_field.precision };
            if let Some(difference) = self.values(pair, here, there, strictness) {
                return Some(difference.inside(name));
            }
        }
        if fields.len() != other_fields.len() {
            let here = format!("has {} member(s)", fields.len());
            let there = format!("has {}", other_fields.len());
            return Some(Difference::new(&here, &there));
        }
        None
    }
}
