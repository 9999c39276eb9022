//! Turns each `switch` into `if`s, for the versions that have none.
//!
//! `switch (x) { case 0: a; case 1: b; break; default: c; }` becomes
//!
//! ```glsl
//! int t = x;
//! bool falls = false;
//! if (t == 0) { falls = true; a; }
//! if (falls || t == 1) { falls = false; b; }
//! if (!(t == 0 || t == 1)) { c; }
//! ```
//!
//! If a `break` is not at the end of its case, all this goes into a loop that runs once.

use std::cmp::Reverse;

use crate::diagnostic::Result;
use crate::dialect::Version;
use crate::target::glsl::{Construct, GlslTarget};
use crate::tree::{
    BinaryOp, Jump, Keyword, Kind, Known, NodeId, Op, Qualifiers, Shader, Subtree, Value,
    VariableId,
};
use crate::tree_util::{
    assign, block, boolean, declare_flag, defer_continues, expression, own_jumps, statement,
    temporary,
};

/// Some labels, and the statements up to the next label.
#[derive(Default)]
struct Case {
    values: Vec<Value>,
    is_default: bool,
    statements: Vec<Subtree>,
    falls_through: bool,
}

/// Lowers every `switch`, unless `version` has them.
pub fn lower_switch(shader: &mut Shader, version: Version) -> Result<()> {
    if !shader.may_contain(Kind::Switch)
        || GlslTarget::new(shader, version).has(Construct::Word(Keyword::Switch.name()))
    {
        return Ok(());
    }
    switches_to_ifs(shader, shader.find(Kind::Switch))
}

/// Lowers each of `wanted`.
pub(in crate::transforms) fn switches_to_ifs(
    shader: &mut Shader,
    wanted: Vec<NodeId>,
) -> Result<()> {
    // The innermost go first, since one may leave a `continue` for the outer one to deal with.
    let mut switches = Vec::new();
    for switch in wanted {
        let depth = shader.ancestors(switch).count();
        switches.push((Reverse(depth), switch));
    }
    tiny_sort::unstable::sort(&mut switches);
    for (_, switch) in switches {
        shader.wrap(switch, |shader, _| lowered(shader, switch))?;
    }
    Ok(())
}

fn lowered(shader: &mut Shader, switch: NodeId) -> Result<Subtree> {
    let [selector, body] = shader.take_operands(switch);
    let (selector, declaration) = temporary(shader, selector)?;
    let mut statements = vec![declaration];
    let cases = split_into_cases(shader, body.id(), &mut statements)?;
    let ifs = if_for_each_case(shader, selector, cases, &mut statements)?;
    let body = block(shader, ifs)?.id();
    if own_jumps(shader, body, Jump::Break).is_empty() {
        statements.append(&mut shader.take_children(body));
        return block(shader, statements);
    }
    let afterwards = defer_continues(shader, body, &mut statements)?;
    let ifs = shader.take_children(body);
    statements.push(statement!(shader, "for (int once = 0; once < 1; once++) { $ifs; }", ifs)?);
    statements.extend(afterwards);
    block(shader, statements)
}

/// Takes the cases out of `body`. Their declarations go `outside`, since later cases see them too.
fn split_into_cases(
    shader: &mut Shader,
    body: NodeId,
    outside: &mut Vec<Subtree>,
) -> Result<Vec<Case>> {
    let mut cases = Vec::<Case>::new();
    let mut follows_label = false;
    for statement in shader.take_children(body) {
        let node = statement.id();
        let op = shader.op(node);
        if cases.is_empty() || op.is_label() && !follows_label {
            cases.push(Case::default());
        }
        follows_label = op.is_label();
        let case = cases.last_mut().expect("the first statement starts a case");
        match op {
            Op::Case => {
                let [label] = shader.operands(node);
                case.values.extend_from_slice(shader.constant(label).unwrap_or_default());
            }
            Op::Default => case.is_default = true,
            Op::Declaration(variable) => {
                if shader[variable].known == Known::Nothing
                    && let Some(initializer) = shader.take_children(node).pop()
                {
                    shader[variable].qualifiers -= Qualifiers::CONST;
                    let target = shader.name(variable);
                    case.statements.push(assign(shader, target, initializer)?);
                }
                outside.push(statement);
            }
            _ => case.statements.push(statement),
        }
    }
    for case in &mut cases {
        let list = block(shader, std::mem::take(&mut case.statements))?;
        case.falls_through = !drop_final_break(shader, list.id());
        case.statements = shader.take_children(list.id());
    }
    Ok(cases)
}

/// Drops the `break` that `block` ends with. Returns whether the block ended with any jump.
fn drop_final_break(shader: &mut Shader, mut block: NodeId) -> bool {
    while let Some(&last) = shader.children(block).last() {
        match shader.op(last) {
            Op::Block => block = last,
            Op::Jump(Jump::Break) => {
                shader.retain_children(block, |_, node| node != last);
                return true;
            }
            op => return op.leaves(),
        }
    }
    false
}

fn if_for_each_case(
    shader: &mut Shader,
    selector: VariableId,
    cases: Vec<Case>,
    outside: &mut Vec<Subtree>,
) -> Result<Vec<Subtree>> {
    let mut other_values = Vec::new();
    for case in &cases {
        if !case.is_default {
            other_values.extend_from_slice(&case.values);
        }
    }
    let last = cases.len().saturating_sub(1);
    let needs_flag = cases[..last].iter().any(|case| case.falls_through);
    let flag = if needs_flag { Some(declare_flag(shader, outside)?) } else { None };

    let mut ifs = Vec::new();
    let mut previous_falls = false;
    for (position, case) in cases.into_iter().enumerate() {
        let Case { values, is_default, mut statements, falls_through } = case;
        let mut condition = if is_default {
            let is_other = is_any_of(shader, selector, &other_values)?;
            expression!(shader, "!$is_other", is_other)?
        } else {
            is_any_of(shader, selector, &values)?
        };
        if let Some(falls) = flag {
            if previous_falls {
                condition = expression!(shader, "$falls || $condition", falls, condition)?;
            }
            if position < last && (previous_falls || falls_through) {
                let update = expression!(shader, "$falls = $falls_through", falls, falls_through)?;
                statements.insert(0, update);
            }
        }
        ifs.push(statement!(shader, "if ($condition) { $statements; }", condition, statements)?);
        previous_falls = falls_through;
    }
    Ok(ifs)
}

/// Whether `selector` is one of `values`. The tree is balanced, so that many labels do not make a
/// deep one.
fn is_any_of(shader: &mut Shader, selector: VariableId, values: &[Value]) -> Result<Subtree> {
    match values {
        [] => Ok(boolean(shader, false)),
        [_] => {
            let variable = shader.name(selector);
            let label = shader.literal(shader[selector].ty, values);
            shader.build(Op::Binary(BinaryOp::Equal), [variable, label])
        }
        _ => {
            let (first_half, second_half) = values.split_at(values.len().div_ceil(2));
            let left = is_any_of(shader, selector, first_half)?;
            let right = is_any_of(shader, selector, second_half)?;
            shader.build(Op::Binary(BinaryOp::Or), [left, right])
        }
    }
}
