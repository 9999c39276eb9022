//! Whether declarations in two shaders have one type.

use hashbrown::HashMap;

use super::{Declared, Linker, Site};
use crate::diagnostic::Severity;
use crate::tree::{
    Field, Layout, LayoutKey, Name, Precision, Shader, StructId, StructKind, Type, TypeKind,
};

/// What counts besides shapes and the names of members.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Strictness {
    pub precisions: bool,
    pub struct_names: bool,
}

/// The first thing in which two declarations differ.
#[derive(Clone)]
pub(super) struct Difference {
    /// The member that differs, such as `.light.color`.
    path: String,
    /// What each is or has, this shader's first.
    sides: [String; 2],
}

impl Difference {
    pub fn new(here: impl Into<String>, there: impl Into<String>) -> Self {
        Self { path: String::new(), sides: [here.into(), there.into()] }
    }

    /// One keyword or layout qualifier against another. The empty one is none.
    pub fn of_qualifiers(sides: [&str; 2], what: &str) -> Self {
        let [here, there] = sides
            .map(|it| if it.is_empty() { format!("has no {what}") } else { format!("is `{it}`") });
        Self::new(here, there)
    }

    /// The first of `keys` to which both give a number, but not the same.
    pub fn of_numbers(keys: &[LayoutKey], layouts: [&Layout; 2]) -> Option<Self> {
        keys.iter().find_map(|&key| {
            let here = layouts[0].get(key)?;
            let there = layouts[1].get(key)?;
            let name = key.name();
            (here != there).then(|| {
                Self::new(format!("has `{name} = {here}`"), format!("has `{name} = {there}`"))
            })
        })
    }

    #[must_use]
    pub fn inside(mut self, member: &str) -> Self {
        self.path = format!(".{member}{}", self.path);
        self
    }
}

impl Linker<'_> {
    /// Reports that `here`, which is a `kind`, differs from `there`.
    pub(super) fn differ(
        &mut self,
        severity: Severity,
        kind: &str,
        [here, there]: [Declared<'_>; 2],
        how: Difference,
    ) {
        let sites: [Site; 2] = [here.site(), there.site()];
        self.conflict(severity, sites[0], sites[1], || {
            let stage = here.shader.stage();
            let other = there.shader.stage();
            let [is, was] = &how.sides;
            format!(
                "the {kind} `{}{}` {is} in the {stage} shader, but {was} in the {other} shader",
                here.name(),
                how.path
            )
        });
    }
}

/// A struct, with the position of its shader.
type ProgramStruct = (usize, StructId);

/// Compares types. It remembers each pair of structs, since nested ones would take exponential
/// time.
#[derive(Default)]
pub(super) struct Comparer {
    known: HashMap<([ProgramStruct; 2], Strictness), Option<Difference>>,
}

impl Comparer {
    /// How `types`, which belong to `pair`, differ.
    #[inline]
    pub fn compare(
        &mut self,
        pair: [Declared<'_>; 2],
        types: [Type; 2],
        strictness: Strictness,
    ) -> Option<Difference> {
        let precisions = pair.map(|it| it.variable.precision);
        self.values(&pair, types, precisions, strictness)
    }

    fn values(
        &mut self,
        pair: &[Declared<'_>; 2],
        types: [Type; 2],
        precisions: [Precision; 2],
        strictness: Strictness,
    ) -> Option<Difference> {
        let [here, there] = pair.map(|it| it.shader);
        let lengths = |shader: &'_ Shader, ty| {
            shader.types.dimensions(ty).map(|it| it.get()).collect::<Vec<_>>()
        };
        let unlike = || {
            Some(Difference::of_qualifiers(
                [&here.type_name(types[0]), &there.type_name(types[1])],
                "type",
            ))
        };
        if lengths(here, types[0]) != lengths(there, types[1]) {
            return unlike();
        }
        let innermost = [here.types.innermost(types[0]), there.types.innermost(types[1])];
        match (here.types.kind(innermost[0]), there.types.kind(innermost[1])) {
            (TypeKind::Struct(a), TypeKind::Struct(b)) => {
                let is_named_alike =
                    here[here[a].name] == there[there[b].name] || here[a].kind == StructKind::Block;
                if strictness.struct_names && !is_named_alike {
                    unlike()
                } else {
                    self.structs(pair, [a, b], strictness)
                }
            }
            (TypeKind::Reference(a), TypeKind::Reference(b))
                if here[here[a].name] == there[there[b].name] =>
            {
                None
            }
            (TypeKind::Reference(_), _) => unlike(),
            _ if innermost[0] != innermost[1] => unlike(),
            _ => (strictness.precisions && precisions[0] != precisions[1]).then(|| {
                Difference::of_qualifiers(precisions.map(Precision::keyword), "precision")
            }),
        }
    }

    fn structs(
        &mut self,
        pair: &[Declared<'_>; 2],
        ids: [StructId; 2],
        strictness: Strictness,
    ) -> Option<Difference> {
        let key = ([(pair[0].at, ids[0]), (pair[1].at, ids[1])], strictness);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let [here, there] = pair.map(|it| it.shader);
        let fields: [&[Field]; 2] = [&here[ids[0]].fields, &there[ids[1]].fields];
        let member = |shader: &Shader, name: Name| format!("has the member `{}`", &shader[name]);
        let in_members = fields[0].iter().zip(fields[1]).find_map(|(a, b)| {
            if here[a.name] != there[b.name] {
                return Some(Difference::new(
                    member(here, a.name),
                    member(there, b.name) + " in its place",
                ));
            }
            Some(
                self.values(pair, [a.ty, b.ty], [a.precision, b.precision], strictness)?
                    .inside(&here[a.name]),
            )
        });
        let difference = in_members.or_else(|| {
            let [a, b] = fields.map(<[Field]>::len);
            (a != b).then(|| Difference::new(format!("has {a} member(s)"), format!("has {b}")))
        });
        self.known.insert(key, difference.clone());
        difference
    }
}

/// The members of two blocks, side by side. Other variables have none.
pub(super) fn block_members<'a>(
    pair: [Declared<'a>; 2],
) -> impl Iterator<Item = (&'a Field, &'a Field)> {
    let [here, there] = pair.map(|it| {
        it.shader.types.block(it.variable.ty).map_or(&[][..], |id| &it.shader[id].fields)
    });
    here.iter().zip(there)
}
