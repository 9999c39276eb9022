//! What to tell a newcomer about an error: GLSL's word for HLSL's, a function that comes too late,
//! and a vector of the wrong size.

use super::Checker;
use super::overloads::parameter_types;
use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::Limit;
use crate::tree::{Direction, FunctionId, Name, NodeId, Op, Scalar, Type};

/// HLSL's names, each with what to write in GLSL.
const HLSL_NAMES: &[(&str, &str)] = &[
    ("GroupMemoryBarrierWithGroupSync", "barrier()"),
    ("InterlockedAdd", "atomicAdd"),
    ("RWStructuredBuffer", "buffer Name { ... };"),
    ("RWTexture2D", "image2D"),
    ("SamplerState", "sampler2D"),
    ("StructuredBuffer", "readonly buffer Name { ... };"),
    ("Texture2D", "sampler2D"),
    ("Texture3D", "sampler3D"),
    ("TextureCube", "samplerCube"),
    ("asfloat", "uintBitsToFloat"),
    ("asint", "floatBitsToInt"),
    ("asuint", "floatBitsToUint"),
    ("atan2", "atan(y, x)"),
    ("cbuffer", "uniform Name { ... };"),
    ("clip", "if (x < 0.0) discard;"),
    ("countbits", "bitCount"),
    ("ddx", "dFdx"),
    ("ddx_coarse", "dFdxCoarse"),
    ("ddx_fine", "dFdxFine"),
    ("ddy", "dFdy"),
    ("ddy_coarse", "dFdyCoarse"),
    ("ddy_fine", "dFdyFine"),
    ("firstbithigh", "findMSB"),
    ("firstbitlow", "findLSB"),
    // `mod` differs for negative operands.
    ("fmod", "x - y * trunc(x / y)"),
    ("frac", "fract"),
    ("groupshared", "shared"),
    ("lerp", "mix"),
    ("log10", "log(x) / log(10.0)"),
    ("mad", "a * b + c"),
    ("mul", "a * b"),
    ("rcp", "1.0 / x"),
    ("reversebits", "bitfieldReverse"),
    ("rsqrt", "inversesqrt"),
    ("saturate", "clamp(x, 0.0, 1.0)"),
    ("sincos", "s = sin(x); c = cos(x);"),
    ("tex2D", "texture"),
    ("tex2Dgrad", "textureGrad"),
    ("tex2Dlod", "textureLod"),
    ("tex2Dproj", "textureProj"),
    ("tex3D", "texture"),
    ("texCUBE", "texture"),
];

/// HLSL's scalars, each with GLSL's and with the prefix of its vectors.
const HLSL_SCALARS: [(&str, &str, &str); 8] = [
    ("float", "float", ""),
    ("half", "float", ""),
    ("fixed", "float", ""),
    ("min16float", "float", ""),
    ("double", "double", "d"),
    ("int", "int", "i"),
    ("uint", "uint", "u"),
    ("bool", "bool", "b"),
];

fn type_for_hlsl(name: &str) -> Option<String> {
    let &(own, scalar, prefix) = HLSL_SCALARS.iter().find(|(own, ..)| name.starts_with(own))?;
    let has_matrices = matches!(scalar, "float" | "double");
    match name[own.len()..].chars().take(4).collect::<Vec<_>>()[..] {
        [] if own != scalar => Some(scalar.into()),
        [size @ '2'..='4'] => Some(format!("{prefix}vec{size}")),
        [rows @ '2'..='4', 'x', columns] if has_matrices && rows == columns => {
            Some(format!("{prefix}mat{rows}"))
        }
        [rows @ '2'..='4', 'x', columns @ '2'..='4'] if has_matrices => {
            Some(format!("{prefix}mat{columns}x{rows}"))
        }
        _ => None,
    }
}

/// What stands between the commas of `(a, b)`, if `text` is such a list and no constructor.
pub(super) fn comma_list(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    let mut depth = 0_usize;
    let mut has_comma = false;
    for byte in inside.bytes() {
        match byte {
            b'(' => depth += 1,
            b')' => depth = depth.checked_sub(1)?,
            _ => has_comma |= byte == b',' && depth == 0,
        }
    }
    has_comma.then_some(inside)
}

/// A call that fits no function so far.
pub(super) struct FailedCall {
    name: Name,
    span: Span,
    arguments: Vec<Type>,
    /// How many functions had been declared.
    earlier_functions: usize,
    /// Whether one of those has this name.
    is_declared: bool,
}

impl Checker<'_> {
    /// What to write for `name`, if it is one of HLSL's.
    #[cold]
    pub fn advice_for_hlsl(&self, name: Name) -> Option<String> {
        let name = &self.shader[name];
        let listed = HLSL_NAMES.iter().find(|&&(own, _)| own == name);
        let mut glsl = listed.map(|&(_, glsl)| glsl.to_owned()).or_else(|| type_for_hlsl(name))?;
        if glsl == "texture" && !self.at_least(300, 130) {
            glsl += if name == "texCUBE" { "Cube" } else { &name["tex".len()..] };
        }
        Some(format!("`{name}` is HLSL: in GLSL, write `{glsl}`"))
    }

    /// Remembers a rejected call of `name` at `span`, whose arguments are above `mark`.
    #[cold]
    pub(super) fn note_failed_call(
        &mut self,
        name: Name,
        span: Span,
        is_declared: bool,
        mark: usize,
    ) {
        if self.failed_calls.len() < self.shader.limits.count(Limit::MaxDiagnostics) {
            let arguments = self.argument_types(mark).collect();
            let earlier_functions = self.shader.function_ids().len();
            self.failed_calls.push(FailedCall {
                name,
                span,
                arguments,
                earlier_functions,
                is_declared,
            });
        }
    }

    /// Tells of each rejected call that a later function would have served. That makes any other
    /// advice wrong.
    #[cold]
    pub(super) fn point_at_later_functions(&mut self) {
        for call in std::mem::take(&mut self.failed_calls) {
            let Some(function) = self.later_function(&call) else { continue };
            let shader = &*self.shader;
            let prototype = format!(
                "{} {}({});",
                shader.type_name(shader[function].result),
                &shader[call.name],
                self.parameter_list(function)
            );
            let advice = format!("move it above this call, or declare it there: `{prototype}`");
            let diagnostics = &mut self.context.log.diagnostics;
            if let Some(error) = diagnostics.iter_mut().find(|error| error.span() == call.span) {
                *error = (error.clone().without_notes())
                    .with_label(shader[function].span, "it comes only here")
                    .with_note(advice);
            }
        }
    }

    fn later_function(&self, call: &FailedCall) -> Option<FunctionId> {
        let later = self.shader.function_ids().skip(call.earlier_functions);
        let later: Vec<_> = later.filter(|&id| self.shader[id].name == call.name).collect();
        let fits =
            |&id: &FunctionId| parameter_types(self.shader, id).eq(call.arguments.iter().copied());
        later.iter().copied().find(fits).or(later.first().copied().filter(|_| !call.is_declared))
    }

    fn parameter_list(&self, function: FunctionId) -> String {
        let mut parameters = Vec::new();
        for &id in &self.shader[function].parameters {
            let parameter = &self.shader[id];
            let mut words = Vec::from_iter(parameter.qualifiers.keywords().map(str::to_owned));
            if parameter.storage.direction() != Direction::In {
                words.push(parameter.storage.keyword().to_owned());
            }
            words.push(self.shader.type_name(parameter.ty).to_string());
            parameters.push(words.join(" "));
        }
        parameters.join(", ")
    }

    /// Says how to drop the components of `node` that a `wanted` has no room for.
    pub(super) fn with_swizzle_advice(
        &self,
        error: Diagnostic,
        node: NodeId,
        wanted: Type,
    ) -> Diagnostic {
        let found = self.shader.ty(node);
        if !differ_only_in_size(found, wanted) || found.rows() < wanted.rows() {
            return error;
        }
        let swizzle = &"xyzw"[..wanted.rows() as usize];
        let op = self.shader.op(node);
        let is_postfix = op.is_selection()
            || matches!(op, Op::Symbol(_) | Op::Call(_) | Op::Builtin(_) | Op::Construct);
        let text = self.excerpt(self.shader.span(node));
        let operand = if is_postfix && text != "..." { text.into() } else { format!("({text})") };
        error.with_note(format!("GLSL drops no components by itself: write `{operand}.{swizzle}`"))
    }

    /// Says how to make a `wanted` of `node`, which has fewer components.
    pub(super) fn with_constructor_advice(
        &self,
        error: Diagnostic,
        node: NodeId,
        wanted: Type,
    ) -> Diagnostic {
        let found = self.shader.ty(node);
        if !differ_only_in_size(found, wanted) || found.rows() > wanted.rows() {
            return error;
        }
        let name = self.shader.type_name(wanted);
        let span = self.shader.span(node);
        let text = self.excerpt(span);
        if comma_list(self.shader.sources.text(span)).is_some() {
            let list = comma_list(text).unwrap_or("...");
            return error.with_note(format!("commas alone make no vector: write `{name}({list})`"));
        }
        let [zero, one] = if wanted.is_float() { [", 0.0", ", 1.0"] } else { [", 0", ", 1"] };
        let added = if found.is_scalar() { 0..0 } else { found.rows()..wanted.rows() };
        let rest: String = added.map(|position| if position == 3 { one } else { zero }).collect();
        error.with_note(format!("GLSL adds no components by itself: write `{name}({text}{rest})`"))
    }
}

/// Whether both are vectors or scalars of one kind of number, and of two sizes.
fn differ_only_in_size(found: Type, wanted: Type) -> bool {
    let is_plain = |ty: Type| ty.is_scalar() || ty.is_vector();
    is_plain(found)
        && is_plain(wanted)
        && found.scalar() == wanted.scalar()
        && found.scalar() != Some(Scalar::Bool)
        && found != wanted
}
