//! What names become in the output.
//!
//! | Name | Plain | With `prefix` | With `hash` |
//! |---|---|---|---|
//! | `color` | `color` | `_ucolor`, or for a block `_bcolor` | `webgl_9f3a...` |
//! | `flat`, where the target reserves it | `_uflat` | `_uflat` | `webgl_51c0...` |
//! | `loop`, where WGSL, HLSL or MSL reserves it | `loop_` | `_uloop` | `webgl_03d8...` |
//! | `step`, as a uniform that hides the built-in in the source too | `step` | `_ustep` | `webgl_7b21...` |
//! | a pass's `color` | `cf_color` | `cf_color` | `cf_color` |
//!
//! No two names of a shader collide: a user's name that looks like one of these results gets a
//! prefix too.

use std::fmt::Write;

use crate::dialect::{Api, Availability, Extension, OutputUse, Profile, Version};
use crate::tree::{
    Builtin, FunctionId, Meaning, Name, Names, Namespace, Shader, StructId, StructKind, VariableId,
    Word,
};

const USER: &str = "_u";
const BLOCK: &str = "_b";
const INTERNAL: &str = "cf_";
const HASHED: &str = "webgl_";

/// The rules for output names. A name depends on nothing else, so separately translated stages
/// still link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Naming {
    /// Whether every user's name gets a prefix.
    pub prefix: bool,
    /// Replaces every user's name with its hash.
    pub hash: Option<fn(&str) -> u64>,
    /// The GLSL or ESSL that is written, whose words no name may be.
    pub target: Option<Version>,
    /// The lowest version among the sources.
    pub source: Option<Version>,
    /// Whether a target that is not GLSL reserves a name.
    pub is_keyword: Option<fn(&str) -> bool>,
}

/// Where a name is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Outside functions, where it would hide a built-in function from all of the shader.
    Global,
    /// The same, where the host or another stage knows it by its name.
    Interface,
    /// As the name of an interface block.
    Block,
    /// In a function or a struct.
    Inner,
}

impl Naming {
    /// The longest name that every GLSL compiler accepts.
    pub(crate) const LONGEST: usize = 1024;

    /// Appends the name of a variable outside functions. A block instance without a name has none.
    pub fn global(&self, shader: &Shader, variable: VariableId, out: &mut String) {
        let variable = &shader[variable];
        let scope = if variable.storage.is_interface() { Scope::Interface } else { Scope::Global };
        self.append(&shader.names, variable.name, variable.namespace, scope, out);
    }

    /// Appends the name of a function or a subroutine type.
    pub fn function(&self, shader: &Shader, function: FunctionId, out: &mut String) {
        let function = &shader[function];
        let namespace = if function.is_main() { Namespace::Builtin } else { function.namespace };
        self.append(&shader.names, function.name, namespace, Scope::Global, out);
    }

    /// Appends the name of a block, or of a struct outside functions.
    pub fn struct_or_block(&self, shader: &Shader, id: StructId, out: &mut String) {
        let scope = if shader[id].kind == StructKind::Block { Scope::Block } else { Scope::Global };
        self.append(&shader.names, shader[id].name, shader[id].namespace, scope, out);
    }

    /// Appends the name of the member of a struct or block at `index`.
    pub fn field(&self, shader: &Shader, id: StructId, index: usize, out: &mut String) {
        // Another stage may leave out the instance name, which makes a block's members global.
        let scope =
            if shader[id].kind == StructKind::Block { Scope::Interface } else { Scope::Inner };
        self.append(&shader.names, shader[id].fields[index].name, shader[id].namespace, scope, out);
    }

    #[inline]
    pub(crate) fn append(
        &self,
        names: &Names,
        name: Name,
        namespace: Namespace,
        scope: Scope,
        out: &mut String,
    ) {
        if self.plainly_keeps(names, name, namespace) {
            names.append(name, out);
        } else if name != Name::EMPTY {
            self.append_text(names, &names[name], Some(name), namespace, scope, out);
        }
    }

    /// A quick test for the usual case outside GLSL: `name` is the user's, is no word of the
    /// language, and stays as it is.
    #[inline]
    pub(crate) fn plainly_keeps(&self, names: &Names, name: Name, namespace: Namespace) -> bool {
        let renames = self.prefix || self.hash.is_some() || self.target.is_some();
        if renames || namespace != Namespace::User || names.ordinary(name).is_none() {
            return false;
        }
        self.is_keyword.is_none_or(|is_keyword| !is_keyword(&names[name]))
    }

    /// Appends the output name for `text`, which is `name` if it is one of `names`.
    pub(crate) fn append_text(
        &self,
        names: &Names,
        text: &str,
        name: Option<Name>,
        namespace: Namespace,
        scope: Scope,
        out: &mut String,
    ) {
        let is_doubled =
            || name.and_then(|name| names.ordinary(name)).is_none() && has_double_underscore(text);
        match (namespace, self.hash) {
            (Namespace::Builtin, _) => out.push_str(text),
            (Namespace::Internal, _) => {
                append_internal(text.strip_prefix("gl_").unwrap_or(text), out)
            }
            (Namespace::User, Some(hash)) => _ = write!(out, "{HASHED}{:x}", hash(text)),
            (Namespace::User, None) if self.target == Some(Version::es(100)) && is_doubled() => {
                append_encoded('0', text, out)
            }
            (Namespace::User, None)
                if self.is_keyword.is_some() && (text == "_" || is_doubled()) =>
            {
                append_encoded('0', text, out)
            }
            // What a keyword turns into is treated like a keyword, so that no two names meet.
            (Namespace::User, None)
                if !self.prefix
                    && self.is_keyword.is_some_and(|it| it(without_last_underscores(text))) =>
            {
                out.push_str(text);
                out.push('_');
            }
            (Namespace::User, None) => {
                let is_prefixed =
                    self.prefix || self.is_reserved(names, text, name.and_then(Name::word), scope);
                if is_prefixed && USER.len() + text.len() <= Self::LONGEST {
                    out.push_str(if self.prefix && scope == Scope::Block { BLOCK } else { USER });
                }
                match name {
                    Some(name) => names.append(name, out),
                    None => out.push_str(text),
                }
            }
        }
    }

    fn is_reserved(&self, names: &Names, text: &str, word: Option<&Word>, scope: Scope) -> bool {
        // What a reserved name turns into is reserved too. Scopes nest, so it is reserved in all of
        // them.
        let bare = if text.starts_with(USER) { text.trim_start_matches(USER) } else { text };
        let (word, mut scope) = if bare.len() == text.len() {
            (word, scope)
        } else {
            (names.find(bare).and_then(Name::word), Scope::Global)
        };
        if scope == Scope::Interface && word.is_some_and(|word| self.may_hide(word)) {
            scope = Scope::Inner;
        }
        bare.starts_with(INTERNAL)
            || self.target.is_some_and(|target| reserves(target, bare, word, scope))
    }

    /// Whether an interface variable that is called `word` keeps that name although it hides a
    /// built-in function.
    ///
    /// It does if it hides the function in the source too, unless the target is ESSL 3.00 or later,
    /// which lets nothing outside functions do that (ESSL 3.20, 4.2.4).
    #[cold]
    pub(crate) fn may_hide(&self, word: &Word) -> bool {
        let (Some(source), Some(target)) = (self.source, self.target) else { return false };
        // The writer itself calls this one, to spell infinity.
        let is_free =
            word.overloads().all(|overload| overload.function() != Builtin::UintBitsToFloat);
        !self.prefix
            && self.hash.is_none()
            && !(target.is_es() && target.number >= 300)
            && is_free
            && word.overloads().any(|overload| exists_in(source, overload.availability()))
    }
}

/// Desktop drivers keep the words that the core profile has removed.
fn with_removed_words(version: Version) -> Version {
    if version.is_es() { version } else { Version { profile: Profile::Compatibility, ..version } }
}

/// The writer may enable an extension for any stage, so the words of extensions count. One that it
/// enables only where the source does is left out: that source already avoids its words.
fn exists_in(version: Version, availability: &Availability) -> bool {
    if availability.api == Some(Api::Vulkan) {
        return false;
    }
    let version = with_removed_words(version);
    let is_used_freely = |extension: Extension| extension.output_use(version) == OutputUse::Freely;
    availability.is_core_in(version) || availability.extensions_for(version).any(is_used_freely)
}

/// glslang rejects these names in every version.
fn is_reserved_by_glslang(text: &str) -> bool {
    matches!(text, "active" | "case" | "common" | "filter" | "partition" | "shared")
        || matches!(text, "devicecoherent" | "nonprivate")
}

fn reserves(target: Version, text: &str, word: Option<&Word>, scope: Scope) -> bool {
    if is_reserved_by_glslang(text) {
        return true;
    }
    let Some(word) = word else {
        let is_for_webgl = target.is_es() && target.number <= 300;
        return text.starts_with("GL_")
            || is_for_webgl && text.strip_prefix('_').unwrap_or(text).starts_with(HASHED);
    };
    let is_keyword_or_type = match word.meaning() {
        Meaning::Plain => false,
        // glslang rejects the names of most types in every version.
        Meaning::Type(_) => word.availability().api != Some(Api::Vulkan),
        _ => exists_in(target, word.availability()),
    };
    let is_function = || word.overloads().any(|it| exists_in(target, it.availability()));
    is_keyword_or_type
        || word.reserved().is_core_in(with_removed_words(target))
        || scope != Scope::Inner && is_function()
}

/// ESSL 1.00 reserves such names (3.7), and no prefix cures that.
fn has_double_underscore(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| pair == b"__")
}

#[inline]
fn without_last_underscores(text: &str) -> &str {
    if text.ends_with('_') { text.trim_end_matches('_') } else { text }
}

fn append_internal(hint: &str, out: &mut String) {
    let is_plain = hint.starts_with(|first: char| first.is_ascii_alphabetic())
        && hint.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !has_double_underscore(hint);
    if is_plain {
        out.push_str(INTERNAL);
        out.push_str(hint);
    } else {
        append_encoded('1', hint, out);
    }
}

/// Spells any text as a legal name. No plain hint starts with a digit, so each `family` is a
/// namespace.
fn append_encoded(family: char, text: &str, out: &mut String) {
    out.push_str(INTERNAL);
    out.push(family);
    for byte in text.bytes() {
        match byte {
            b'_' => out.push_str("_u"),
            _ if byte.is_ascii_alphanumeric() => out.push(char::from(byte)),
            _ => _ = write!(out, "_{byte:02x}"),
        }
    }
}
