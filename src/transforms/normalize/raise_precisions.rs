//! Gives the declarations of one variable in several stages the same precision. The passes for
//! uniforms and for varyings share this.

use hashbrown::HashSet;

use super::StageVariable;
use crate::tree::{Field, Precision, Shader, StructId, Type};

/// The highest precision that a shader may be given for a type.
type Ceiling = fn(&Shader, Type) -> Precision;

/// Raises both variables of each pair, and each of their members, to the higher of their
/// precisions. The two are in different stages.
///
/// Returns for each shader whether it has changed, and so needs
/// [`update_precisions`](crate::tree_util::update_precisions).
pub(in crate::transforms) fn raise_precisions(
    shaders: &mut [Shader],
    pairs: &[[StageVariable; 2]],
    ceiling: Ceiling,
) -> Vec<bool> {
    let mut is_changed = vec![false; shaders.len()];
    // Several variables may share a struct, so a change can spread to other pairs.
    loop {
        let mut round = Round { ceiling, seen: HashSet::new() };
        let mut is_stable = true;
        for &[first, second] in pairs {
            for (from, to) in [(first, second), (second, first)] {
                if round.raise_variable(shaders, from, to) {
                    is_changed[to.stage] = true;
                    is_stable = false;
                }
            }
        }
        if is_stable {
            return is_changed;
        }
    }
}

/// One pass over all pairs.
struct Round {
    ceiling: Ceiling,
    /// The structs that have been compared, from one to the other, each after its stage.
    seen: HashSet<[(usize, StructId); 2]>,
}

impl Round {
    /// Raises `to` and its members to `from`, and returns whether that has changed anything.
    fn raise_variable(
        &mut self,
        shaders: &mut [Shader],
        from: StageVariable,
        to: StageVariable,
    ) -> bool {
        let [source, target] =
            shaders.get_disjoint_mut([from.stage, to.stage]).expect("a pair is of two stages");
        let old = target[to.id].precision;
        let new = self.raised(target, target[to.id].ty, old, source[from.id].precision);
        target[to.id].precision = new;
        let mut is_changed = new != old;

        let mut pending = Vec::new();
        pending.extend(structs(source, source[from.id].ty, target, target[to.id].ty));
        while let Some([theirs, ours]) = pending.pop() {
            if !self.seen.insert([(from.stage, theirs), (to.stage, ours)]) {
                continue;
            }
            is_changed |= self.raise_members(&source[theirs].fields, target, ours);
            for (other, own) in source[theirs].fields.iter().zip(&target[ours].fields) {
                pending.extend(structs(source, other.ty, target, own.ty));
            }
        }
        is_changed
    }

    fn raise_members(&self, wanted: &[Field], target: &mut Shader, id: StructId) -> bool {
        let mut changes = Vec::new();
        for (position, (own, other)) in target[id].fields.iter().zip(wanted).enumerate() {
            let precision = self.raised(target, own.ty, own.precision, other.precision);
            if precision != own.precision {
                changes.push((position, precision));
            }
        }
        if changes.is_empty() {
            return false;
        }
        target.types.edit_struct(id, |definition| {
            for (position, precision) in changes {
                definition.fields[position].precision = precision;
            }
        });
        true
    }

    /// No precision, as in desktop GLSL, is as good as `highp`.
    fn raised(&self, shader: &Shader, ty: Type, own: Precision, wanted: Precision) -> Precision {
        if own == Precision::None {
            return own;
        }
        let allowed = wanted.or(Precision::High).min((self.ceiling)(shader, ty));
        own.max(allowed)
    }
}

/// The structs that two types are, or are arrays of.
fn structs(source: &Shader, theirs: Type, target: &Shader, ours: Type) -> Option<[StructId; 2]> {
    let theirs = source.types.innermost(theirs).struct_id()?;
    let ours = target.types.innermost(ours).struct_id()?;
    Some([theirs, ours])
}
