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
    let mut switches = shader.find(Kind::Switch);
    // An inner one may leave a `continue` for the outer to deal with.
    switches.sort_by_cached_key(|&switch| std::cmp::Reverse(shader.ancestors(switch).count()));
    switches
        .into_iter()
        .try_for_each(|switch| shader.wrap(switch, |shader, _| lowered(shader, switch)))
}

fn lowered(shader: &mut Shader, switch: NodeId) -> Result<Subtree> {
    let [selector, body] = shader.take_operands(switch);
    let (selector, declaration) = temporary(shader, selector)?;
    let mut outside = vec![declaration];
    let cases = split(shader, body.id(), &mut outside)?;
    let tests = tests(shader, selector, cases, &mut outside)?;
    let body = block(shader, tests)?;
    if own_jumps(shader, body.id(), Jump::Break).is_empty() {
        let tests = shader.take_children(body.id());
        return block(shader, outside.into_iter().chain(tests));
    }
    let afterwards = defer_continues(shader, body.id(), &mut outside)?;
    let tests = shader.take_children(body.id());
    outside.push(statement!(shader, "for (int once = 0; once < 1; once++) { $tests; }", tests)?);
    block(shader, outside.into_iter().chain(afterwards))
}

/// Takes the cases out of `body`. Their declarations go `outside`, since later cases see them too.
fn split(shader: &mut Shader, body: NodeId, outside: &mut Vec<Subtree>) -> Result<Vec<Case>> {
    let mut cases = Vec::<Case>::new();
    let mut after_label = false;
    for statement in shader.take_children(body) {
        let node = statement.id();
        let op = shader.op(statement.id());
        if cases.is_empty() || op.is_label() && !after_label {
            cases.push(Case::default());
        }
        after_label = op.is_label();
        let last = cases.len() - 1;
        let case = &mut cases[last];
        match op {
            Op::Case => {
                case.values.extend(shader.constant(shader.children(node)[0]).unwrap_or_default())
            }
            Op::Default => case.is_default = true,
            Op::Declaration(variable) => {
                if let Some(value) = (shader[variable].known == Known::Nothing)
                    .then(|| shader.take_children(node).pop())
                    .flatten()
                {
                    shader[variable].qualifiers -= Qualifiers::CONST;
                    let target = shader.name(variable);
                    case.statements.push(assign(shader, target, value)?);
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

/// An `if` for each case.
fn tests(
    shader: &mut Shader,
    selector: VariableId,
    cases: Vec<Case>,
    outside: &mut Vec<Subtree>,
) -> Result<Vec<Subtree>> {
    let all: Vec<Value> = cases
        .iter()
        .filter(|case| !case.is_default)
        .flat_map(|case| case.values.iter().copied())
        .collect();
    let count = cases.len();
    let falls = cases
        .iter()
        .rev()
        .skip(1)
        .any(|case| case.falls_through)
        .then(|| declare_flag(shader, outside))
        .transpose()?;
    let mut tests = Vec::new();
    let mut previous_falls = false;
    for (position, Case { values, is_default, mut statements, falls_through }) in
        cases.into_iter().enumerate()
    {
        let mut condition = is_any_of(shader, selector, if is_default { &all } else { &values })?;
        if is_default {
            condition = expression!(shader, "!$condition", condition)?;
        }
        if let Some(falls) = falls.filter(|_| previous_falls) {
            condition = expression!(shader, "$falls || $condition", falls, condition)?;
        }
        if let Some(falls) =
            falls.filter(|_| position + 1 < count && (previous_falls || falls_through))
        {
            statements
                .insert(0, expression!(shader, "$falls = $falls_through", falls, falls_through)?);
        }
        tests.push(statement!(shader, "if ($condition) { $statements; }", condition, statements)?);
        previous_falls = falls_through;
    }
    Ok(tests)
}

/// Whether `selector` is one of `values`, as a balanced tree, so that many labels do not make a
/// deep one.
fn is_any_of(shader: &mut Shader, selector: VariableId, values: &[Value]) -> Result<Subtree> {
    let (op, operands) = match values {
        [] => return Ok(boolean(shader, false)),
        [_] => {
            (BinaryOp::Equal, [shader.name(selector), shader.literal(shader[selector].ty, values)])
        }
        _ => {
            let (first, second) = values.split_at(values.len().div_ceil(2));
            (
                BinaryOp::Or,
                [is_any_of(shader, selector, first)?, is_any_of(shader, selector, second)?],
            )
        }
    };
    shader.build(Op::Binary(op), operands)
}
