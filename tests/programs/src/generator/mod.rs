//! Writes a shader that is well typed and has no undefined behaviour.
//!
//! Indices are in range, variables are written before they are read, loops end, and operands whose
//! order is open do not touch what the others write. Only the size of its numbers is left to
//! chance.

mod expression;
mod forms;
mod memory;
mod scope;
mod stages;
mod statement;
mod sweep;
mod textures;
mod types;

use chamfer::Stage;
use fastrand::Rng;

use self::memory::Memory;
use self::scope::{Access, Effects, Function, Scope};
use self::statement::Targets;
pub use self::sweep::sweeps;
use self::textures::Texture;
use self::types::{Scalar, Type};

/// How much of GLSL a program uses. Each level has all that is above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// ESSL 1.00.
    Basic,
    /// What ESSL 3.00 adds and chamfer can write as 1.00: arrays as values, `switch`, operators on
    /// bits.
    Arrays,
    /// The rest of ESSL 3.00: `uint`, integers that wrap, matrices that are not square, blocks.
    Unsigned,
    /// ESSL 3.10: arrays of arrays, and functions on bit fields.
    BitFields,
    /// GLSL 4.50: implicit conversions, and globals whose initialisers have effects.
    Conversions,
    /// Vulkan's GLSL, in three stages: textures, images, buffers, shared memory, barriers, atomic
    /// functions and specialisation constants.
    Resources,
}

/// Gives a specialisation constant its default. It also records what the host sets.
pub const DEFAULTS: &str = "#define SET(standard, given) standard";

/// What a program may count on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Only what GLSL defines, and no order of operands but that of `&&`, `||`, `?:` and the comma.
    Little,
    /// That all operands are evaluated from left to right.
    LeftToRight,
    /// Luck: its indices may be out of range, and its variables unwritten.
    Blind,
}

pub struct Generator {
    rng: Rng,
    level: Level,
    stage: Stage,
    memory: Memory,
    textures: Vec<Texture>,
    images: Vec<Texture>,
    has_mediump: bool,
    trust: Trust,
    scopes: Vec<Scope>,
    functions: Vec<Function>,
    targets: Targets,
    /// About how many more operations the current function gets.
    fuel: i32,
    /// How deep the current expression is.
    depth: u32,
    /// Whether it must be a constant expression.
    is_constant: bool,
    /// What it has done so far.
    effects: Effects,
    /// What may happen before or after it.
    unordered: Effects,
}

impl Generator {
    pub fn new(rng: Rng, level: Level, stage: Stage, trust: Trust) -> Self {
        Self {
            has_mediump: level < Level::Conversions && rng.clone().u8(..5) == 0,
            rng,
            level,
            stage,
            memory: Memory::default(),
            textures: Vec::new(),
            images: Vec::new(),
            trust,
            scopes: vec![Scope::default()],
            functions: Vec::new(),
            targets: Targets::default(),
            fuel: 0,
            depth: 0,
            is_constant: false,
            effects: Effects::default(),
            unordered: Effects::default(),
        }
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn color(&self) -> &'static str {
        if self.level == Level::Basic { "gl_FragColor" } else { "color" }
    }

    /// What every program starts with.
    fn head(&mut self) -> Vec<String> {
        let color = self.color();
        let version = ["100", "300 es", "300 es", "310 es", "450", "450"][self.level as usize];
        let mut parts = vec![format!("#version {version}")];
        if self.level == Level::Resources {
            parts.extend([
                "#extension GL_EXT_scalar_block_layout : require".into(),
                DEFAULTS.into(),
            ]);
        }
        parts.push("precision highp float; precision highp int;".into());
        parts.extend((self.level > Level::Basic).then(|| self.stage_declarations().into()));
        parts.push("vec2 pixel;".into());
        // The colour fits `mediump`, which `gl_FragColor` is.
        parts.push(format!(
            "void see(vec4 v) {{ vec4 old = {color}; {color} = mod(old.yzwx * 3.0 + v, 128.0); }}"
        ));
        self.declare(color, &types::BOOL, Access::Unwritten);
        parts
    }

    /// The `main` of a fragment shader without resources.
    fn main_of_quad(&self, body: &str) -> String {
        // llvmpipe compiles a shader twice unless it may discard.
        let start = "pixel = mod(gl_FragCoord.xy - 0.5, 2.0); if (gl_FragCoord.x < 0.0) discard;";
        format!("void main() {{\n{start} {} = vec4(0);\n{body}\n}}", self.color())
    }

    /// The whole text.
    pub fn shader(mut self) -> String {
        let has_resources = self.level == Level::Resources;
        let mut parts = self.head();
        self.globals(&mut parts);
        if has_resources {
            parts.extend(self.written_memory());
            parts.extend(self.texture_declarations());
        }
        self.declare("pixel", &Type::Vector(Scalar::Float, 2), Access::ReadOnly);
        let mut later = Vec::new();
        for _ in 0..self.rng.usize(1..=3) {
            let (header, body) = self.function();
            let is_later = self.one_in(4);
            parts.extend(is_later.then(|| format!("{header};")));
            if is_later { &mut later } else { &mut parts }.push(format!("{header} {{\n{body}\n}}"));
        }
        if has_resources {
            // The operands in the frame must call no function that may discard.
            let functions = std::mem::take(&mut self.functions);
            let frame = self.scoped(Self::frame);
            self.functions = functions;
            let body = self.scoped(Self::main);
            parts.push(format!("void run() {{\n{body}\n}}\nvoid main() {{\n{frame}\n}}"));
        } else {
            let body = self.scoped(Self::main);
            parts.push(self.main_of_quad(&body));
        }
        indented(&[parts, later].concat().join("\n"))
    }

    fn globals(&mut self, parts: &mut Vec<String>) {
        for name in ["S", "float2"].into_iter().take(self.rng.usize(..=2)) {
            parts.push(self.struct_definition(name));
        }
        let mut uniforms = Vec::new();
        for name in ["n", "u", "v", "w"] {
            let ty = match name {
                "n" => Type::Vector(Scalar::Int, 4),
                "u" => Type::Vector(Scalar::Float, 4),
                _ if self.one_in(4) => self.array(),
                _ => self.value_type(),
            };
            uniforms.push(self.declarator(&ty, name));
            self.declare(name, &ty, Access::ReadOnly);
        }
        if self.level == Level::Resources {
            parts.extend(self.read_only_memory(&std::mem::take(&mut uniforms)));
        } else if self.level >= Level::Unsigned && self.one_in(3) {
            let order = self.pick(&["row_major", "column_major"]);
            let members = uniforms.split_off(1).join("; ");
            parts.push(format!("layout(std140, {order}) uniform Block {{ {members}; }};"));
        }
        parts.extend(uniforms.iter().map(|declarator| format!("uniform {declarator};")));
        for _ in 0..self.rng.usize(1..=4) {
            self.fuel = 4;
            parts.push(self.declaration());
        }
    }

    /// The header and the body of a new function. It may overload an earlier one.
    fn function(&mut self) -> (String, String) {
        let result = (!self.one_in(4)).then(|| self.value_type());
        let parameters = Vec::from_iter((0..self.rng.usize(..=3)).map(|_| self.parameter()));
        let name = self.name_besides(false, |this, name| {
            let is_alike = |other: &Function| {
                other.parameters.iter().map(|it| &it.0).eq(parameters.iter().map(|it| &it.0))
            };
            this.is_hidden(name)
                || this.functions.iter().any(|other| other.name == name && is_alike(other))
        });
        let fuel = self.pick(&[2, 10, 20, 30]);
        let globals = self.scopes[0].variables.iter().map(|it| it.bit).sum::<u128>();
        (self.fuel, self.effects, self.targets.result) = (fuel, Effects::default(), result.clone());
        let (list, body) = self.scoped(|this| this.function_body(&parameters));
        let header =
            format!("{} {name}({list})", result.as_ref().map_or("void".into(), Type::name));
        let effects =
            Effects { reads: self.effects.reads & globals, writes: self.effects.writes & globals };
        self.functions.push(Function { name, result, parameters, effects, size: fuel - self.fuel });
        (header, body)
    }

    /// One that is copied out often has the type of a global's part, so that the two can be one.
    fn parameter(&mut self) -> (Type, bool, bool) {
        let (is_copied_in, is_copied_out) =
            self.pick(&[(true, false), (true, false), (true, true), (true, true), (false, true)]);
        let global = self
            .variable(|_, it| it.access == Access::Free)
            .filter(|_| is_copied_out && !self.one_in(4));
        (
            if let Some(global) = global { self.part_of(&global.ty) } else { self.value_type() },
            is_copied_in,
            is_copied_out,
        )
    }

    fn function_body(&mut self, parameters: &[(Type, bool, bool)]) -> (String, String) {
        let mut list = Vec::new();
        for (ty, is_copied_in, is_copied_out) in parameters {
            let (qualifier, access) = match (is_copied_in, is_copied_out) {
                (true, true) => ("inout ", Access::Free),
                (false, _) => ("out ", Access::Unwritten),
                _ => self.pick(&[
                    ("", Access::Free),
                    ("in ", Access::Free),
                    ("const ", Access::ReadOnly),
                ]),
            };
            let name = self.new_name();
            self.declare(&name, ty, access);
            list.push(format!("{qualifier}{}", self.declarator(ty, &name)));
        }
        let unwritten = (0..parameters.len()).filter(|&at| !parameters[at].1);
        let mut lines = Vec::from_iter(unwritten.flat_map(|at| self.initialize(at, 1)));
        lines.extend((self.fuel > 2 || self.targets.result.is_none()).then(|| self.statements(4)));
        self.fuel = self.fuel.max(2);
        lines.extend(self.targets.result.clone().map(|ty| format!("return {};", self.value(&ty))));
        (list.join(", "), lines.join("\n"))
    }

    fn main(&mut self) -> String {
        (self.fuel, self.targets.result) = (70, None);
        let mut lines = vec![self.declaration()];
        for function in self.functions.clone().iter().rev() {
            lines.push(self.statements(2));
            if !self.is_hidden(&function.name) && self.fuel > 0 {
                let call = self.call_of(function);
                lines.extend(call.map(|call| self.kept(&call, function.result.as_ref())));
            }
        }
        while self.fuel > 0 {
            lines.push(self.statements(2));
        }
        let mut seen = Vec::new();
        while let Some(variable) =
            self.variable(|_, it| it.access == Access::Free && !seen.contains(&it.bit))
        {
            seen.push(variable.bit);
            lines.extend((!self.one_in(5)).then(|| self.observe(&variable.name, &variable.ty)));
        }
        lines.join("\n")
    }

    /// A statement that evaluates `value`, and keeps what it gives in a new variable.
    fn kept(&mut self, value: &str, ty: Option<&Type>) -> String {
        let Some(ty) = ty else { return format!("{value};") };
        let name = self.new_name();
        self.declare(&name, ty, Access::Free);
        format!("{} = {value};", self.declarator(ty, &name))
    }
}

fn indented(text: &str) -> String {
    let mut depth = 0;
    let lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty()).map(|line| {
        depth -= usize::from(line.starts_with('}'));
        let indented = format!("{}{line}\n", "    ".repeat(depth));
        depth += usize::from(line.ends_with('{'));
        indented
    });
    lines.collect()
}
