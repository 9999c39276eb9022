//! The [codes](super::Diagnostic::code) of diagnostics, apart from the names of passes.
//!
//! Each step of a translation gives its own code to the diagnostics that have none yet. So a new
//! diagnostic needs one only if a tool should tell it from the others of its step.

macro_rules! codes {
    ($($(#[$doc:meta])* $name:ident = $code:literal;)*) => {
        $($(#[$doc])* pub const $name: &str = $code;)*

        /// Every code of this module.
        pub const ALL: &[&str] = &[$($name),*];
    };
}

codes! {
    /// A directive, a macro or an include is wrong.
    PREPROCESSOR = "preprocessor";
    /// A token stands where the grammar has no place for it.
    SYNTAX = "syntax";
    /// A name means nothing here.
    UNDECLARED = "undeclared";
    /// A name is declared twice.
    REDECLARED = "redeclared";
    /// A value has a type that does not fit its place.
    TYPE_MISMATCH = "type-mismatch";
    /// No function of this name fits the arguments, or several fit equally.
    NO_OVERLOAD = "no-overload";
    /// A conversion that the version lacks is tolerated.
    IMPLICIT_CONVERSION = "implicit-conversion";
    /// The version, the stage or the API lacks something.
    UNAVAILABLE = "unavailable";
    /// A constant expression has no defined value.
    UNDEFINED_RESULT = "undefined-result";
    /// Any other rule of the language is broken.
    INVALID = "invalid";
    /// Locations, offsets or bindings of one shader clash or do not fit.
    LAYOUT = "layout";
    /// The shader has no `main`.
    NO_MAIN = "no-main";
    /// The stages do not fit together.
    LINK = "link";
    /// A limit is passed.
    LIMIT = "limit";
    /// The output depends on whether the source is OpenGL's or Vulkan's, and nothing tells.
    GUESSED_API = "guessed-api";
    /// The target cannot express something, or only comes near it.
    UNSUPPORTED = "unsupported";
    /// Lint: a variable is read before anything is written to it.
    UNWRITTEN_READ = "unwritten-read";
    /// Lint: an output is never written.
    UNWRITTEN_OUTPUT = "unwritten-output";
    /// Lint: `for (int i; ...)` reads `i` before it has a value.
    UNSET_COUNTER = "unset-counter";
    /// Lint: `if (x);`.
    EMPTY_IF = "empty-if";
    /// Lint: the likes of `1 / 2` become a `float`.
    INTEGER_DIVISION = "integer-division";
    /// Lint: `(a, b, c)` stands where a vector was surely meant.
    COMMA_AS_VECTOR = "comma-as-vector";
    /// Lint: a derivative, or a lookup that needs one, where control flow may not be uniform.
    DIVERGENT_DERIVATIVE = "divergent-derivative";
    /// Lint: a `mediump` or `lowp` value is surely outside the range of `mediump`.
    BEYOND_PRECISION = "beyond-precision";
    /// Lint: an index is surely out of range.
    INDEX_OUT_OF_RANGE = "index-out-of-range";
    /// Lint: `pow` or `sqrt` of a value that is surely negative.
    NEGATIVE_OPERAND = "negative-operand";
    /// A function with errors, which nothing calls, is left out.
    SKIPPED_FUNCTION = "skipped-function";
    /// The function that was given to a `Rewriter` has failed.
    TRANSFORM = "transform";
    /// An edit cannot be written back into the source.
    UNPLACED_EDIT = "unplaced-edit";
    /// An edit has removed a name that a branch of `#if`, which was not read, still uses.
    STALE_NAME = "stale-name";
    /// An edit has broken a rule of the tree.
    ILL_FORMED = "ill-formed";
    /// A result has changed under `--check-meaning`, or could not be checked.
    MEANING = "meaning";
    /// An option has a wrong value, or does not go with another.
    OPTION = "option";
    /// A file is not in UTF-8.
    ENCODING = "encoding";
    /// A manifest, or a file of rules, profiles or limits, is wrong.
    SETTINGS_FILE = "settings-file";
    /// A call of the command or the library is wrong.
    USAGE = "usage";
    /// A file cannot be read or written.
    FILE = "file";
    /// chamfer itself has failed, which is a bug.
    FAULT = "fault";
}
