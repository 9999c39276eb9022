//! Builders for the nodes that passes make most. For anything longer, write a snippet.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::tree::{
    Builtin, BuiltinVariable, Field, Function, FunctionId, LayoutKey, Length, Namespace, Op,
    Precision, Shader, StaticUse, Storage, Struct, StructKind, Subtree, Swizzle, Type, Value,
    Variable, VariableId,
};

/// `true` or `false`.
pub fn boolean(shader: &mut Shader, value: bool) -> Subtree {
    shader.literal(Type::BOOL, &[Value::Bool(value)])
}

/// An `int` literal.
pub fn int(shader: &mut Shader, value: i32) -> Subtree {
    shader.literal(Type::INT, &[Value::Int(value.into())])
}

/// A `float` literal.
pub fn float(shader: &mut Shader, value: f32) -> Subtree {
    shader.literal(Type::FLOAT, &[Value::Float(value.into())])
}

/// The length of an array as an `int` expression, which may be one of specialisation constants.
///
/// # Errors
/// If only the host knows it.
pub fn array_length(shader: &mut Shader, length: Length) -> Result<Subtree> {
    match length {
        Length::Fixed(length) => Ok(int(shader, length as i32)),
        Length::Specialized(size, _) => {
            let size = super::deep_copy(shader, size);
            to_int(shader, size)
        }
        Length::Unsized => Err(Diagnostic::error(Span::NONE, "this array has no size")),
    }
}

/// `value`, converted to an `int` if it is not one.
pub(super) fn to_int(shader: &mut Shader, value: Subtree) -> Result<Subtree> {
    if shader.ty(value.id()) == Type::INT {
        Ok(value)
    } else {
        shader.construct(Type::INT, [value])
    }
}

/// `base[position]`.
///
/// # Errors
/// If `base` is no array, matrix or vector.
pub fn index(shader: &mut Shader, base: Subtree, position: u32) -> Result<Subtree> {
    let position = int(shader, position as i32);
    shader.build(Op::Index, [base, position])
}

/// The member of `base` at `position`.
///
/// # Errors
/// If there is none.
pub fn field(shader: &mut Shader, base: Subtree, position: usize) -> Result<Subtree> {
    shader.build(Op::Field(position as u32), [base])
}

/// `base.zx` for the components `[2, 0]`.
///
/// # Errors
/// If `base` is no vector with these components.
pub fn swizzle(shader: &mut Shader, base: Subtree, components: &[u8]) -> Result<Subtree> {
    shader.build(Op::Swizzle(Swizzle::new(components)), [base])
}

/// `target = value`.
///
/// # Errors
/// If their types differ.
pub fn assign(shader: &mut Shader, target: Subtree, value: Subtree) -> Result<Subtree> {
    shader.build(Op::Assign(None), [target, value])
}

/// `{ statements }`.
///
/// # Errors
/// If one of them is a function.
pub fn block(
    shader: &mut Shader,
    statements: impl IntoIterator<Item = Subtree>,
) -> Result<Subtree> {
    shader.build(Op::Block, statements)
}

/// An expression that runs `statements` and then has `value`. Without statements it is just
/// `value`.
///
/// # Errors
/// If `value` is no expression.
pub fn sequence(
    shader: &mut Shader,
    mut statements: Vec<Subtree>,
    value: Subtree,
) -> Result<Subtree> {
    if statements.is_empty() {
        return Ok(value);
    }
    statements.push(value);
    shader.build(Op::Sequence, statements)
}

/// An expression of the type `void` that does nothing, to end a [`sequence`] that stands for a call
/// without a result.
///
/// # Errors
/// If the shader has grown too large.
pub fn nothing(shader: &mut Shader) -> Result<Subtree> {
    let function = super::function!(shader, "void nothing() {}")?;
    shader.build(Op::Call(function), [])
}

/// A use of a built-in variable.
pub fn builtin_variable(shader: &mut Shader, builtin: BuiltinVariable) -> Subtree {
    let variable = shader.builtin(builtin);
    shader.name(variable)
}

/// A call of the overload of `function` whose parameters have the types of `arguments`.
///
/// # Errors
/// If there is none.
pub fn call_builtin(
    shader: &mut Shader,
    function: Builtin,
    arguments: impl IntoIterator<Item = Subtree>,
) -> Result<Subtree> {
    call_overload(shader, function, arguments.into_iter().collect())
}

fn call_overload(
    shader: &mut Shader,
    function: Builtin,
    arguments: Vec<Subtree>,
) -> Result<Subtree> {
    let types: Vec<Type> = arguments.iter().map(|argument| shader.ty(argument.id())).collect();
    let Some(overload) = function.resolve(&types) else {
        let message = format!("`{}` does not take ({})", function.name(), shader.type_list(types));
        return Err(Diagnostic::error(Span::NONE, message));
    };
    shader.build(Op::Builtin(overload), arguments)
}

/// Adds `variable` to the table, and makes its declaration. Where it needs a precision and has
/// none, it gets the highest.
///
/// # Errors
/// If `value` has another type.
pub fn declare(
    shader: &mut Shader,
    mut variable: Variable,
    value: Option<Subtree>,
) -> Result<(VariableId, Subtree)> {
    variable.precision = variable.precision.or(shader.highest_precision(variable.ty));
    let id = shader.add_variable(variable);
    Ok((id, shader.build(Op::Declaration(id), value)?))
}

/// Declares `variable` after the other globals.
///
/// # Errors
/// If `value` has another type.
pub fn declare_global(
    shader: &mut Shader,
    variable: Variable,
    value: Option<Subtree>,
) -> Result<VariableId> {
    let (id, declaration) = declare(shader, variable, value)?;
    shader.push_child(Shader::ROOT, declaration);
    Ok(id)
}

/// The internal uniform that the host knows as `name`, declared if it is new. Zero should mean "no
/// adjustment".
///
/// # Errors
/// If there is one of another type.
pub fn declare_uniform(shader: &mut Shader, name: &str, ty: Type) -> Result<VariableId> {
    let uniform =
        Variable::internal(shader.names.intern(name), ty, Precision::None, Storage::Uniform);
    let existing = super::globals_of(shader, Storage::Uniform)
        .find(|&id| shader[id].name == uniform.name && shader[id].namespace == uniform.namespace);
    let Some(id) = existing else {
        return declare_global(shader, Variable { static_use: StaticUse::NAMED, ..uniform }, None);
    };
    if shader[id].ty != ty {
        let message = format!("the internal uniform `{name}` has another type");
        return Err(Diagnostic::error(Span::NONE, message));
    }
    Ok(id)
}

/// Declares `buffer block_name { uint words[]; } name;`, in std430 and without a binding.
pub fn declare_word_buffer(
    shader: &mut Shader,
    block_name: &str,
    name: &str,
) -> Result<VariableId> {
    let words = shader.types.array(Type::UINT, Length::Unsized);
    let words = Field::new(shader.names.intern("words"), words, shader.highest_precision(words));
    let block = Struct {
        name: shader.names.intern(block_name),
        namespace: Namespace::Internal,
        kind: StructKind::Block,
        fields: vec![words],
        span: Span::NONE,
    };
    let ty = Type::of_struct(shader.types.add_struct(block));
    let name = shader.names.intern(name);
    let mut buffer = Variable::internal(name, ty, Precision::None, Storage::Buffer);
    buffer.static_use = StaticUse::NAMED;
    buffer.layout.set(LayoutKey::Std430, 0);
    declare_global(shader, buffer, None)
}

/// Adds `function` to the table, and its definition to the tree.
///
/// # Errors
/// If `body` is no block.
pub fn define_function(
    shader: &mut Shader,
    function: Function,
    body: Subtree,
) -> Result<FunctionId> {
    let id = shader.add_function(function);
    let definition = shader.build(Op::Function(id), [body])?;
    shader.push_child(Shader::ROOT, definition);
    Ok(id)
}
