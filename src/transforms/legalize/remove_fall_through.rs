//! Rewrites each `switch` whose cases are not independent, for a target where they must be.
//!
//! A case that falls into a short one gets a copy of that:
//! `case 0: a(); case 1: b(); break;` becomes `case 0: a(); b(); break; case 1: b(); break;`.
//! Any other such `switch` becomes `if`s, as does one of a type that is not 32 bits wide.

use crate::diagnostic::Result;
use crate::transforms::retarget::switches_to_ifs;
use crate::tree::{Jump, Kind, NodeId, Op, Section, Shader, Type};
use crate::tree_util::deep_copy_all;

/// The nodes that copying may add to one `switch`.
const MOST_COPIED: usize = 200;

/// Rewrites each such `switch`.
pub fn remove_fall_through(shader: &mut Shader) -> Result<()> {
    let mut hard = Vec::new();
    let mut falling = Vec::new();
    for switch in shader.find(Kind::Switch) {
        let [selector, body] = shader.operands(switch);
        let sections: Vec<Section<'_>> = shader.sections(shader.children(body)).collect();
        let is_plain = matches!(shader.ty(selector), Type::INT | Type::UINT);
        if !is_plain || shares_declarations(shader, body) {
            hard.push(switch);
        } else if sections.iter().rev().skip(1).any(|section| !leaves(shader, section)) {
            if can_copy(shader, &sections) { falling.push(body) } else { hard.push(switch) }
        }
    }
    for body in falling {
        copy_next_cases(shader, body)?;
    }
    switches_to_ifs(shader, hard)
}

fn leaves(shader: &Shader, section: &Section<'_>) -> bool {
    section.statements.last().is_some_and(|&last| shader.always_ends_in(last, Op::leaves))
}

/// Whether a case names a variable that an earlier one declares.
fn shares_declarations(shader: &Shader, body: NodeId) -> bool {
    let mut earlier = hashbrown::HashSet::new();
    for section in shader.sections(shader.children(body)) {
        let mut nodes = section.statements.iter().flat_map(|&it| shader.descendants(it));
        if !earlier.is_empty()
            && nodes.any(|node| shader.symbol(node).is_some_and(|id| earlier.contains(&id)))
        {
            return true;
        }
        earlier.extend(section.statements.iter().filter_map(|&it| shader.declared(it)));
    }
    false
}

/// A copy may not hold another `switch`, which this pass would miss.
fn can_copy(shader: &Shader, sections: &[Section<'_>]) -> bool {
    let mut copied = 0;
    // The size of the next section, with what has been copied into it.
    let mut next = 0;
    for (position, section) in sections.iter().enumerate().rev() {
        let tail = if leaves(shader, section) { 0 } else { next };
        copied += tail;
        next = tail;
        if position > 0 && !leaves(shader, &sections[position - 1]) {
            for node in section.statements.iter().flat_map(|&it| shader.descendants(it)) {
                next += if shader.op(node) == Op::Switch { MOST_COPIED + 1 } else { 1 };
                if next > MOST_COPIED {
                    return false;
                }
            }
        }
    }
    copied <= MOST_COPIED
}

fn copy_next_cases(shader: &mut Shader, body: NodeId) -> Result<()> {
    // A copy of the last case is not last, and would fall through.
    if shader.sections(shader.children(body)).last().is_some_and(|last| !leaves(shader, &last)) {
        let leave = shader.build(Op::Jump(Jump::Break), [])?;
        shader.push_child(body, leave);
    }
    let sections: Vec<Section<'_>> = shader.sections(shader.children(body)).collect();
    // Where each case that falls ends, and the statements that it goes on with.
    let mut falls = Vec::new();
    let mut following: Vec<NodeId> = Vec::new();
    for pair in sections.windows(2).rev() {
        if leaves(shader, &pair[0]) {
            following.clear();
        } else {
            following.splice(0..0, pair[1].statements.iter().copied());
            falls.push((shader.position(pair[1].labels[0]), following.clone()));
        }
    }
    for (end, statements) in falls {
        let copies = deep_copy_all(shader, &statements);
        shader.splice(body, end..end, copies);
    }
    Ok(())
}
