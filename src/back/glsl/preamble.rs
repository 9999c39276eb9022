//! What comes before a shader's own declarations.

use super::{Precisions, Printer};
use crate::dialect::{Limit, Stage};
use crate::target::glsl::{is_listed, keeps_per_vertex};
use crate::tree::{
    BuiltinVariable, Layout, LayoutKey, Precision, Qualifiers, Shader, StaticUse, Storage,
    Variable, VariableId,
};

/// The built-in arrays that have no size until a shader gives them one.
const IMPLICITLY_SIZED: [BuiltinVariable; 3] =
    [BuiltinVariable::ClipDistance, BuiltinVariable::CullDistance, BuiltinVariable::TexCoord];

/// The members of `gl_PerVertex` that a pass may start to use, which a redeclaration must then
/// list.
const PER_VERTEX: [BuiltinVariable; 4] = [
    BuiltinVariable::Position,
    BuiltinVariable::PointSize,
    BuiltinVariable::ClipDistance,
    BuiltinVariable::CullDistance,
];

pub(super) fn default_precisions(shader: &Shader) -> Precisions {
    let is_fragment = shader.stage() == Stage::Fragment;
    let lacks_high = is_fragment && shader.limits[Limit::FragmentPrecisionHigh] == 0;
    let highest = if lacks_high { Precision::Medium } else { Precision::High };
    if !shader.dialect.version.is_es() {
        return Precisions { float: highest, int: highest, highest };
    }
    let int = shader.properties.int_precision.or(predeclared_int_precision(shader));
    Precisions { float: shader.properties.float_precision.or(highest), int, highest }
}

fn predeclared_int_precision(shader: &Shader) -> Precision {
    if shader.stage() == Stage::Fragment { Precision::Medium } else { Precision::High }
}

/// What the members of `gl_PerVertex` must share with their block (GLSL 4.60, 4.4.2).
fn per_vertex_layout(shader: &Shader) -> Layout {
    let mut layout = Layout::default();
    for (_, id) in shader.builtins().filter(|&(_, id)| is_listed(shader, id)) {
        let shared = shader[id]
            .layout
            .iter()
            .filter(|(key, _)| matches!(key, LayoutKey::XfbBuffer | LayoutKey::Stream));
        shared.for_each(|(key, value)| layout.set(key, value));
    }
    layout
}

impl<'a> Printer<'a> {
    /// Writes the directives, the default precisions and the layouts of the whole shader.
    pub(super) fn preamble(&mut self) {
        let shader = self.shader;
        let properties = &self.shader.properties;
        self.put("#version ");
        self.number(self.version.number);
        self.put(match self.version {
            version if version.is_es() && version.number > 100 => " es\n",
            version if version.number >= 150 && self.spellings.needs_compatibility => {
                " compatibility\n"
            }
            _ => "\n",
        });
        for extension in self.spellings.extensions.iter() {
            self.out.extend(["#extension ", extension.name(), " : enable\n"]);
        }
        if properties.invariant_all {
            self.put("#pragma STDGL invariant(all)\n");
        }
        // What else a pragma says may mean anything to some driver, so an untrusted page does not
        // get to say it.
        for pragma in
            properties.pragmas.iter().filter(|it| !shader.dialect.is_webgl() && is_inert(it))
        {
            self.out.extend(["#pragma ", pragma, "\n"]);
        }
        if let Some(Precisions { float, int, .. }) = self.precisions {
            if float != Precision::High || shader.stage() == Stage::Fragment {
                self.out.extend(["precision ", float.keyword(), " float;\n"]);
            }
            if int != predeclared_int_precision(shader) {
                self.out.extend(["precision ", int.keyword(), " int;\n"]);
            }
        }
        self.default_layout(&properties.input, "in;\n");
        self.default_layout(&properties.output, "out;\n");
        for &(buffer, stride) in &properties.feedback_strides {
            self.put(&format!("layout(xfb_buffer = {buffer}, xfb_stride = {stride}) out;\n"));
        }
    }

    fn default_layout(&mut self, layout: &Layout, storage: &str) {
        if !layout.is_empty() {
            self.layout(layout);
            self.put(storage);
        }
    }

    #[inline]
    pub(super) fn builtin_name(&self, id: VariableId) -> &'a str {
        let variable = &self.shader[id];
        &self.shader[variable
            .builtin
            .and_then(|builtin| self.spellings.variable(builtin))
            .unwrap_or(variable.name)]
    }

    /// Says what the tree knows of built-in variables and the target does not.
    pub(super) fn redeclare_builtins(&mut self) {
        let shader = self.shader;
        let has_block = shader.builtins().any(|(_, id)| is_listed(shader, id))
            && keeps_per_vertex(shader, self.version);
        let is_member = |(builtin, id): (BuiltinVariable, VariableId)| {
            has_block
                && (is_listed(shader, id)
                    || PER_VERTEX.contains(&builtin) && shader[id].storage == Storage::Out)
        };
        if has_block {
            self.layout(&per_vertex_layout(shader));
            self.put("out gl_PerVertex {\n");
            shader
                .builtins()
                .filter(|&it| is_member(it))
                .for_each(|(_, id)| self.per_vertex_member(id));
            self.put("};\n");
        }
        for (builtin, id) in shader.builtins().filter(|&it| !is_member(it)) {
            // The others are in no node any more, and the target may lack them.
            if self.spellings.variable(builtin).is_some() {
                self.redeclare(builtin, id);
            }
        }
    }

    fn per_vertex_member(&mut self, id: VariableId) {
        let variable = &self.shader[id];
        self.put("    ");
        self.layout(&variable.layout);
        variable.qualifiers.keywords().for_each(|keyword| self.keyword(keyword));
        self.specifier(variable.precision, variable.ty);
        self.builtin_declarator(id);
    }

    fn redeclare(&mut self, builtin: BuiltinVariable, id: VariableId) {
        const ADDED_LATER: Qualifiers = Qualifiers::INVARIANT.union(Qualifiers::PRECISE);
        let shader = self.shader;
        let variable = &self.shader[id];
        let is_sized = || shader.types.dimensions(variable.ty).all(|length| length.get().is_some());
        let is_redeclared = variable.static_use
            & (StaticUse::REDECLARED | StaticUse::IN_PER_VERTEX)
            == StaticUse::REDECLARED;
        // ESSL has no redeclaration that says nothing new.
        let is_idle = self.version.is_es()
            && variable.layout.is_empty()
            && !variable.ty.is_array()
            && self.version != shader.dialect.version;
        if is_redeclared && !is_idle || IMPLICITLY_SIZED.contains(&builtin) && is_sized() {
            // `gl_LastFragData` is redeclared for its precision, and takes no storage qualifier.
            let storage = if builtin == BuiltinVariable::LastFragData {
                Storage::Global
            } else {
                variable.storage
            };
            self.qualifiers(&Variable {
                storage,
                qualifiers: variable.qualifiers - ADDED_LATER,
                ..variable.clone()
            });
            match shader.types.block(variable.ty) {
                Some(block) => self.members(block),
                None => self.specifier(variable.precision, variable.ty),
            }
            self.builtin_declarator(id);
        }
        for keyword in (self.written_qualifiers(variable) & ADDED_LATER).keywords() {
            self.out.extend([keyword, " ", self.builtin_name(id), ";\n"]);
        }
    }

    fn builtin_declarator(&mut self, id: VariableId) {
        self.put(" ");
        self.put(self.builtin_name(id));
        self.declared_dimensions(&self.shader[id]);
        self.put(";\n");
    }
}

/// Whether `pragma` stays on its own line, whatever reads it.
fn is_inert(pragma: &str) -> bool {
    pragma.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _(),.=+-".contains(&byte))
}
