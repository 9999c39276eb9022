//! Gives uniforms values that are known when the shader is translated. Their declarations stay, so
//! no layout changes.
//!
//! With `count` fixed at 3, `i < count` becomes `i < t`, after a global `int t = 3;` that later
//! passes fold.

use crate::diagnostic::{Diagnostic, Report, Result, Span};
use crate::dialect::Feature;
use crate::tree::{
    Name, NodeId, Op, Precision, Shader, Storage, Type, Value, Variable, VariableId,
};
use crate::tree_util::{declare, expression, globals_of, run_at_start_of_main, uses_of};

/// Fixes each of `values`: a name such as `count`, `lights[0].color` or `Block.member`, and all its
/// components.
///
/// # Errors
/// If no stage has such a uniform, the components do not fit it, or it is also read as a part of
/// something larger.
pub fn fix_uniforms(shaders: &mut [Shader], values: &[(String, Vec<f64>)]) -> Result<(), Report> {
    for (name, components) in values {
        let mut is_found = false;
        for shader in &mut *shaders {
            if let Some(part) = resolve(shader, name) {
                is_found = true;
                fix(shader, name, &part, components).map_err(|error| shader.report(error))?;
            }
        }
        if !is_found {
            return Err(Diagnostic::error(
                Span::NONE,
                format!("there is no uniform `{name}` to fix"),
            )
            .into());
        }
    }
    Ok(())
}

struct Part {
    variable: VariableId,
    /// The member or element that each selection takes.
    path: Vec<i64>,
    ty: Type,
    precision: Precision,
}

fn resolve(shader: &Shader, name: &str) -> Option<Part> {
    let steps = name.split(['.', '[']);
    let types = &shader.types;
    let first = shader.names.find(steps.clone().next()?)?;
    globals_of(shader, Storage::Uniform).find_map(|variable| {
        let Variable { name, ty, precision, .. } = shader[variable];
        let is_named =
            name == first || types.block(ty).is_some_and(|block| shader[block].name == first);
        // The members of a block without an instance name go by their own.
        let mut steps =
            (is_named || name == Name::EMPTY).then(|| steps.clone().skip(is_named.into()))?;
        steps.try_fold(Part { variable, path: Vec::new(), ty, precision }, |mut part, step| {
            if let Some(index) = step.strip_suffix(']') {
                let (element, length) = types.as_array(part.ty)?;
                let index = index.parse::<u32>().ok()?;
                part.path.push((index < length.get()?).then_some(index)?.into());
                part.ty = element;
            } else {
                let position = types.find_field(part.ty, shader.names.find(step)?)?;
                let field = &types.fields(part.ty)[position as usize];
                part.path.push(position.into());
                (part.ty, part.precision) = (field.ty, field.precision);
            }
            Some(part)
        })
    })
}

fn fix(shader: &mut Shader, name: &str, part: &Part, components: &[f64]) -> Result<()> {
    let scalar = shader.types.innermost(part.ty).scalar();
    let values: Option<Vec<Value>> =
        components.iter().map(|&number| Value::exactly(number, scalar?)).collect();
    let Some(values) =
        values.filter(|values| values.len() as u64 == shader.types.components(part.ty))
    else {
        let message = format!("the value for `{name}` is no `{}`", shader.type_name(part.ty));
        return Err(Diagnostic::error(shader[part.variable].span, message));
    };
    let fixed = declare_fixed(shader, part, &values)?;
    for node in uses_of(shader, part.variable) {
        if let Some(read) = follow(shader, node, &part.path, name)? {
            let fixed = shader.name(fixed);
            shader.replace(read, fixed);
        }
    }
    Ok(())
}

fn declare_fixed(shader: &mut Shader, part: &Part, values: &[Value]) -> Result<VariableId> {
    let element = shader
        .types
        .as_array(part.ty)
        .filter(|_| !shader.dialect.has(Feature::ArrayValues))
        .map(|(it, _)| it);
    let value = element.is_none().then(|| shader.literal(part.ty, values));
    let (fixed, declaration) = declare(
        shader,
        Variable::internal(Name::TEMPORARY, part.ty, part.precision, Storage::Global),
        value,
    )?;
    shader.splice(Shader::ROOT, 0..0, [declaration]);
    let Some(element) = element else { return Ok(fixed) };
    let store = |(position, values): (i32, &[Value])| {
        let value = shader.literal(element, values);
        expression!(shader, "$fixed[$position] = $value", fixed, position, value)
    };
    let stores: Vec<_> = (0..)
        .zip(values.chunks(element.components() as usize))
        .map(store)
        .collect::<Result<_>>()?;
    run_at_start_of_main(shader, stores).map(|()| fixed)
}

/// The selection from `node` that takes `path`, unless it takes another part.
fn follow(shader: &Shader, mut node: NodeId, path: &[i64], name: &str) -> Result<Option<NodeId>> {
    for &step in path {
        let user = shader.parent(node).unwrap_or(NodeId::NONE);
        let taken = match shader.op(user) {
            Op::Length => return Ok(None),
            Op::Field(position) => Some(position.into()),
            Op::Index => shader.integer(shader.children(user)[1]),
            _ => None,
        };
        let whole = || {
            Diagnostic::error(
                shader.span(node),
                format!("`{name}` cannot be fixed, since this may read it with its neighbours"),
            )
        };
        if taken.ok_or_else(whole)? != step {
            return Ok(None);
        }
        node = user;
    }
    Ok(Some(node))
}
