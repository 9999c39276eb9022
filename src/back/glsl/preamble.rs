//! What comes before a shader's own declarations.

use super::{DefaultPrecisions, Printer};
use crate::dialect::{Limit, Stage};
use crate::target::glsl::{is_in_redeclared_per_vertex, keeps_per_vertex};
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

pub(super) fn default_precisions(shader: &Shader) -> DefaultPrecisions {
    let is_fragment = shader.stage() == Stage::Fragment;
    let lacks_high = is_fragment && shader.limits[Limit::FragmentPrecisionHigh] == 0;
    let highest = if lacks_high { Precision::Medium } else { Precision::High };
    if !shader.dialect.version.is_es() {
        return DefaultPrecisions { float: highest, int: highest, highest };
    }
    let int = shader.properties.int_precision.or(predeclared_int_precision(shader));
    DefaultPrecisions { float: shader.properties.float_precision.or(highest), int, highest }
}

fn predeclared_int_precision(shader: &Shader) -> Precision {
    if shader.stage() == Stage::Fragment { Precision::Medium } else { Precision::High }
}

/// What the members of `gl_PerVertex` must share with their block (GLSL 4.60, 4.4.2).
fn per_vertex_layout(shader: &Shader) -> Layout {
    let mut layout = Layout::default();
    for (_, id) in shader.builtins() {
        if !is_in_redeclared_per_vertex(shader, id) {
            continue;
        }
        for (key, value) in shader[id].layout.iter() {
            if matches!(key, LayoutKey::XfbBuffer | LayoutKey::Stream) {
                layout.set(key, value);
            }
        }
    }
    layout
}

impl<'a> Printer<'a> {
    /// Writes the directives, the default precisions and the layouts of the whole shader.
    pub(super) fn preamble(&mut self) {
        let properties = &self.shader.properties;
        self.version_directive();
        for extension in self.language.spellings.extensions.iter() {
            self.put_all(&["#extension ", extension.name(), " : enable\n"]);
        }
        self.pragmas();
        self.precision_statements();
        self.default_layout(&properties.input, "in;\n");
        // The ARB's extension implies the early tests, and ESSL has only the EXT's.
        if self.language.version.is_es() && properties.implies_early_tests() {
            self.put("layout(early_fragment_tests) in;\n");
        }
        self.default_layout(&properties.output, "out;\n");
        for &(buffer, stride) in &properties.feedback_strides {
            self.put(&format!("layout(xfb_buffer = {buffer}, xfb_stride = {stride}) out;\n"));
        }
    }

    fn version_directive(&mut self) {
        let version = self.language.version;
        self.put("#version ");
        self.number(version.number);
        if version.is_es() && version.number > 100 {
            self.put(" es");
        } else if version.number >= 150 && self.language.spellings.needs_compatibility {
            self.put(" compatibility");
        }
        self.put("\n");
    }

    fn pragmas(&mut self) {
        let shader = self.shader;
        if shader.properties.invariant_all {
            self.put("#pragma STDGL invariant(all)\n");
        }
        // Any other pragma may mean anything to some driver, so an untrusted page cannot pass one.
        if shader.dialect.is_webgl() {
            return;
        }
        for pragma in &shader.properties.pragmas {
            if is_inert(pragma) {
                self.put_all(&["#pragma ", pragma, "\n"]);
            }
        }
    }

    fn precision_statements(&mut self) {
        let Some(DefaultPrecisions { float, int, .. }) = self.language.precisions else { return };
        if float != Precision::High || self.shader.stage() == Stage::Fragment {
            self.put_all(&["precision ", float.keyword(), " float;\n"]);
        }
        if int != predeclared_int_precision(self.shader) {
            self.put_all(&["precision ", int.keyword(), " int;\n"]);
        }
    }

    fn default_layout(&mut self, layout: &Layout, storage: &str) {
        if !layout.is_empty() {
            self.layout(layout);
            self.put(storage);
        }
    }

    pub(super) fn builtin_name(&self, id: VariableId) -> &'a str {
        let variable = &self.shader[id];
        let chosen = variable.builtin.and_then(|builtin| self.language.spellings.variable(builtin));
        &self.shader[chosen.unwrap_or(variable.name)]
    }

    /// Redeclares the built-in variables to which the tree adds a size, a layout or a qualifier.
    pub(super) fn redeclare_builtins(&mut self) {
        let shader = self.shader;
        let has_block = shader.builtins().any(|(_, id)| is_in_redeclared_per_vertex(shader, id))
            && keeps_per_vertex(shader, self.language.version);
        if has_block {
            self.per_vertex_block();
        }
        for (builtin, id) in shader.builtins() {
            let is_in_block = has_block && belongs_to_per_vertex(shader, builtin, id);
            // One without a spelling is no longer in any node, and the target may lack it.
            if !is_in_block && self.language.spellings.variable(builtin).is_some() {
                self.redeclare(builtin, id);
            }
        }
    }

    fn per_vertex_block(&mut self) {
        let shader = self.shader;
        self.layout(&per_vertex_layout(shader));
        self.put("out gl_PerVertex {\n");
        for (builtin, id) in shader.builtins() {
            if belongs_to_per_vertex(shader, builtin, id) {
                let member = &shader[id];
                self.put("    ");
                self.layout(&member.layout);
                self.keywords(member.qualifiers);
                self.specifier(member.precision, member.ty);
                self.builtin_declarator(id);
            }
        }
        self.put("};\n");
    }

    fn redeclare(&mut self, builtin: BuiltinVariable, id: VariableId) {
        /// These get statements of their own, such as `invariant gl_Position;`.
        const STATED_APART: Qualifiers = Qualifiers::INVARIANT.union(Qualifiers::PRECISE);
        let variable = &self.shader[id];
        if self.needs_full_redeclaration(builtin, variable) {
            let mut written = variable.clone();
            written.qualifiers -= STATED_APART;
            // `gl_LastFragData` is redeclared for its precision, without a storage qualifier.
            if builtin == BuiltinVariable::LastFragData {
                written.storage = Storage::Global;
            }
            self.qualifiers(&written);
            self.block_or_specifier(variable);
            self.builtin_declarator(id);
        }
        for keyword in (self.written_qualifiers(variable) & STATED_APART).keywords() {
            self.put_all(&[keyword, " ", self.builtin_name(id), ";\n"]);
        }
    }

    fn needs_full_redeclaration(&self, builtin: BuiltinVariable, variable: &Variable) -> bool {
        let shader = self.shader;
        if IMPLICITLY_SIZED.contains(&builtin)
            && shader.types.dimensions(variable.ty).all(|length| length.get().is_some())
        {
            return true;
        }
        let is_redeclared_alone = variable.static_use.contains(StaticUse::REDECLARED)
            && !variable.static_use.contains(StaticUse::IN_PER_VERTEX);
        // ESSL rejects a redeclaration that adds nothing.
        let is_redundant = self.language.version.is_es()
            && variable.layout.is_empty()
            && !variable.ty.is_array()
            && self.language.version != shader.dialect.version;
        is_redeclared_alone && !is_redundant
    }

    fn builtin_declarator(&mut self, id: VariableId) {
        self.put(" ");
        self.put(self.builtin_name(id));
        self.declared_dimensions(&self.shader[id]);
        self.put(";\n");
    }
}

/// Whether the `gl_PerVertex` block that is written must list this built-in.
fn belongs_to_per_vertex(shader: &Shader, builtin: BuiltinVariable, id: VariableId) -> bool {
    is_in_redeclared_per_vertex(shader, id)
        || PER_VERTEX.contains(&builtin) && shader[id].storage == Storage::Out
}

/// Whether `pragma` stays on its own line, whatever reads it.
fn is_inert(pragma: &str) -> bool {
    pragma.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _(),.=+-".contains(&byte))
}
