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
            let part = UniformPart::find(shader, name, globals_of(shader, Storage::Uniform));
            if let Some(part) = part {
                is_found = true;
                fix(shader, name, &part, components).map_err(|error| shader.report(error))?;
            }
        }
        if !is_found {
            let message = format!("there is no uniform `{name}` to fix");
            return Err(Diagnostic::error(Span::NONE, message).into());
        }
    }
    Ok(())
}

/// A uniform, or a member or element of one.
pub(crate) struct UniformPart {
    pub variable: VariableId,
    /// The position of the member or element at each level.
    path: Vec<i64>,
    /// How many of the variable's components come before it.
    pub first_component: usize,
    pub ty: Type,
    precision: Precision,
}

impl UniformPart {
    /// The part called `name` of the first of `variables` that has one.
    pub fn find(
        shader: &Shader,
        name: &str,
        mut variables: impl Iterator<Item = VariableId>,
    ) -> Option<Self> {
        let steps: Vec<&str> = name.split(['.', '[']).collect();
        let first = shader.names.find(steps[0])?;
        variables.find_map(|variable| {
            let Variable { name, ty, precision, .. } = shader[variable];
            let block_name = shader.types.block(ty).map(|block| shader[block].name);
            let selections = if name == first || block_name == Some(first) {
                &steps[1..]
            } else if name == Name::EMPTY {
                // The members of a block without an instance name go by their own names.
                &steps[..]
            } else {
                return None;
            };
            let mut part = Self { variable, path: Vec::new(), first_component: 0, ty, precision };
            for step in selections {
                part = part.select(shader, step)?;
            }
            Some(part)
        })
    }

    /// `components` as its value. The error calls it `name`.
    pub fn values(&self, shader: &Shader, name: &str, components: &[f64]) -> Result<Vec<Value>> {
        to_values(shader, self.ty, components).ok_or_else(|| {
            let message = format!("the value for `{name}` is no `{}`", shader.type_name(self.ty));
            Diagnostic::error(shader[self.variable].span, message)
        })
    }

    /// The element that a `step` such as `2]` selects, or the member that `step` names.
    fn select(mut self, shader: &Shader, step: &str) -> Option<Self> {
        if let Some(index) = step.strip_suffix(']') {
            let (element, length) = shader.types.as_array(self.ty)?;
            let index = index.parse::<u32>().ok()?;
            if index >= length.get()? {
                return None;
            }
            self.path.push(index.into());
            self.skip(shader.types.components(element).saturating_mul(index.into()));
            self.ty = element;
        } else {
            let position = shader.types.find_field(self.ty, shader.names.find(step)?)?;
            let field = &shader.types.fields(self.ty)[position as usize];
            self.path.push(position.into());
            self.skip(shader.types.components_before(self.ty, position as usize));
            self.ty = field.ty;
            self.precision = field.precision;
        }
        Some(self)
    }

    fn skip(&mut self, components: u64) {
        let components = components.try_into().unwrap_or(usize::MAX);
        self.first_component = self.first_component.saturating_add(components);
    }
}

fn fix(shader: &mut Shader, name: &str, part: &UniformPart, components: &[f64]) -> Result<()> {
    let values = part.values(shader, name, components)?;
    let fixed = declare_fixed(shader, part, &values)?;
    for node in uses_of(shader, part.variable) {
        if let Some(read) = follow(shader, node, &part.path, name)? {
            let fixed = shader.name(fixed);
            shader.replace(read, fixed);
        }
    }
    Ok(())
}

/// `components` as those of a `ty`, if they fit it exactly.
fn to_values(shader: &Shader, ty: Type, components: &[f64]) -> Option<Vec<Value>> {
    if components.len() as u64 != shader.types.components(ty) {
        return None;
    }
    let scalar = shader.types.innermost(ty).scalar();
    let mut values = Vec::new();
    for &number in components {
        values.push(Value::exactly(number, scalar?)?);
    }
    Some(values)
}

/// Declares the global that stands for `part`.
fn declare_fixed(shader: &mut Shader, part: &UniformPart, values: &[Value]) -> Result<VariableId> {
    let variable = Variable::internal(Name::TEMPORARY, part.ty, part.precision, Storage::Global);
    let has_initializer = !part.ty.is_array() || shader.dialect.has(Feature::ArrayValues);
    let initializer = has_initializer.then(|| shader.literal(part.ty, values));
    let (fixed, declaration) = declare(shader, variable, initializer)?;
    shader.splice(Shader::ROOT, 0..0, [declaration]);
    if !has_initializer && let Some((element, _)) = shader.types.as_array(part.ty) {
        let mut stores = Vec::new();
        for (position, values) in values.chunks(element.components() as usize).enumerate() {
            let position = position as i32;
            let value = shader.literal(element, values);
            stores.push(expression!(shader, "$fixed[$position] = $value", fixed, position, value)?);
        }
        run_at_start_of_main(shader, stores)?;
    }
    Ok(fixed)
}

/// The expression that selects `path` from `node`, or `None` if another part is selected there.
fn follow(shader: &Shader, mut node: NodeId, path: &[i64], name: &str) -> Result<Option<NodeId>> {
    for &step in path {
        let user = shader.parent(node).unwrap_or(NodeId::NONE);
        let selected = match shader.op(user) {
            Op::Length => return Ok(None),
            Op::Field(position) => Some(position.into()),
            Op::Index => shader.integer(shader.children(user)[1]),
            _ => None,
        };
        let Some(selected) = selected else {
            let message =
                format!("`{name}` cannot be fixed, since this may read it with its neighbours");
            return Err(Diagnostic::error(shader.span(node), message));
        };
        if selected != step {
            return Ok(None);
        }
        node = user;
    }
    Ok(Some(node))
}
