//! chamfer's C interface. `include/chamfer.h` is made from these files, so their comments speak of
//! C.

mod include;
mod result;
mod variables;

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use chamfer::cli::Failure;
use chamfer::diagnostic::{Diagnostic, Span};
use chamfer::{Options, Source, Stage, Translator};

use include::{Callback, ChamferIncluder};
use result::{ChamferResult, ChamferStatus};

/// A stage of the pipeline.
#[repr(C)]
#[expect(missing_docs, reason = "the specification's names")]
pub enum ChamferStage {
    Vertex,
    TessControl,
    TessEvaluation,
    Geometry,
    Fragment,
    Compute,
}

/// The text of one stage.
#[repr(C)]
pub struct ChamferSource {
    /// A `ChamferStage`.
    pub stage: u32,
    /// Its bytes. They need no NUL.
    pub text: *const c_char,
    /// How many there are.
    pub length: usize,
    /// What diagnostics call it, and where `#include "..."` looks first. It may be NULL.
    pub name: *const c_char,
}

/// A set of options, with the memory that translations reuse. Threads that share one run in
/// parallel.
pub struct ChamferTranslator {
    options: Options,
    /// As many as threads have ever used at once. One that panics does not come back.
    #[expect(clippy::vec_box, reason = "each call moves one out and in")]
    idle: Mutex<Vec<Box<Translator>>>,
}

/// chamfer's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes a translator for `count` options in the words of the command: "--target=spirv",
/// "-DLIGHTS=4", "--spec=webgl2".
///
/// If `includer` is NULL, includes are read from files. Otherwise it finds them, and is given
/// `context`. If an option is wrong, the translator is NULL, and `*failure` is a result that says
/// why, unless `failure` is NULL.
///
/// # Safety
/// `options` holds `count` strings. `includer` may be called with `context` on any thread that
/// translates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chamfer_translator_new(
    options: *const *const c_char,
    count: usize,
    includer: ChamferIncluder,
    context: *mut c_void,
    failure: *mut *mut ChamferResult,
) -> *mut ChamferTranslator {
    let made = guard(|| {
        // SAFETY: the caller's promise.
        let words = unsafe {
            slice(options, count).iter().map(|&word| string(word).unwrap_or_default().into_owned())
        };
        let mut options = chamfer::cli::translator(words)?.options().clone();
        if let Some(function) = includer {
            options.includer = Some(Arc::new(Callback { function, context }));
        }
        Ok(Box::into_raw(Box::new(ChamferTranslator { options, idle: Mutex::default() })))
    });
    let translator = made.as_ref().map_or(std::ptr::null_mut(), |&it| it);
    if !failure.is_null() {
        // SAFETY: it points to a pointer.
        unsafe { failure.write(made.err().map_or(std::ptr::null_mut(), Box::into_raw)) };
    }
    translator
}

/// Frees a translator, or does nothing for NULL. Its results live on.
///
/// # Safety
/// No thread uses it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chamfer_translator_free(translator: Option<Box<ChamferTranslator>>) {
    drop(translator);
}

/// Translates one shader, or links and translates the `count` stages of a program. The result is
/// never NULL.
///
/// # Safety
/// `sources` holds `count` sources, each as `ChamferSource` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chamfer_translate(
    translator: &ChamferTranslator,
    sources: *const ChamferSource,
    count: usize,
) -> Box<ChamferResult> {
    // SAFETY: the caller's promise.
    unsafe {
        translator.run(slice(sources, count), |translator, sources| {
            let translation = translator.translate(sources)?;
            Ok(ChamferResult::done(
                translation.outputs,
                translation.reflection,
                translation.warnings,
            ))
        })
    }
}

/// Checks one shader, or links the stages of a program, and writes no code. The result is never
/// NULL.
///
/// # Safety
/// As for `chamfer_translate`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chamfer_link(
    translator: &ChamferTranslator,
    sources: *const ChamferSource,
    count: usize,
) -> Box<ChamferResult> {
    // SAFETY: the caller's promise.
    unsafe {
        translator.run(slice(sources, count), |translator, sources| {
            let (reflection, warnings) = translator.reflect(sources)?;
            Ok(ChamferResult::done(Vec::new(), reflection, warnings))
        })
    }
}

impl ChamferTranslator {
    /// # Safety
    /// The pointers in `sources` are as [`ChamferSource`] says.
    unsafe fn run(
        &self,
        sources: &[ChamferSource],
        work: impl FnOnce(&mut Translator, &[Source<'_>]) -> Result<Box<ChamferResult>, Failure>,
    ) -> Box<ChamferResult> {
        let done = guard(|| {
            if !(1..=Stage::ALL.len()).contains(&sources.len()) {
                return Err(Failure::call("a program has from one to six stages"));
            }
            let mut texts: [_; Stage::ALL.len()] = Default::default();
            let mut parsed = [Source::new(Stage::Vertex, ""); Stage::ALL.len()];
            for ((source, texts), parsed) in sources.iter().zip(&mut texts).zip(&mut parsed) {
                let unknown = || Failure::call(format!("there is no stage {}", source.stage));
                let stage = *Stage::ALL.get(source.stage as usize).ok_or_else(unknown)?;
                // SAFETY: the caller's promise.
                *texts = unsafe {
                    (text(slice(source.text.cast(), source.length)), string(source.name))
                };
                *parsed = Source {
                    stage,
                    text: &texts.0,
                    name: texts.1.as_deref().unwrap_or(stage.name()),
                };
            }
            let idle = self.idle().pop();
            let new = || {
                Translator::new(self.options.clone())
                    .map(Box::new)
                    .map_err(|it| Failure::Call(it.into()))
            };
            let mut translator = idle.map_or_else(new, Ok)?;
            let result = work(&mut translator, &parsed[..sources.len()]);
            self.idle().push(translator);
            result
        });
        done.unwrap_or_else(|failure| failure)
    }

    #[expect(clippy::vec_box, reason = "as for the field")]
    fn idle(&self) -> MutexGuard<'_, Vec<Box<Translator>>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `work`, and makes a result of its failure or its panic.
fn guard<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Box<ChamferResult>> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(Failure::Refused(report))) => {
            Err(ChamferResult::failed(ChamferStatus::Refused, report))
        }
        Ok(Err(Failure::Call(report))) => {
            Err(ChamferResult::failed(ChamferStatus::WrongCall, report))
        }
        Err(panic) => {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            let message = format!("chamfer has a fault: {}", message.unwrap_or("it panicked"));
            Err(ChamferResult::failed(
                ChamferStatus::Fault,
                Diagnostic::error(Span::NONE, message).into(),
            ))
        }
    }
}

/// # Safety
/// `start` is NULL, or `count` values lie there for `'a`.
unsafe fn slice<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// # Safety
/// `start` is NULL, or a string with a NUL lies there for `'a`.
unsafe fn string<'a>(start: *const c_char) -> Option<Cow<'a, str>> {
    // SAFETY: the caller's promise.
    (!start.is_null()).then(|| text(unsafe { CStr::from_ptr(start) }.to_bytes()))
}

/// Bytes that are not UTF-8 are harmless in a comment. The strict check comes first because it is
/// far quicker.
fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_result() {
        let result = guard::<()>(|| panic!("on purpose")).unwrap_err();
        assert!(matches!(result::chamfer_result_status(&result), ChamferStatus::Fault));
        // SAFETY: the result is alive.
        assert!(
            unsafe { string(result::chamfer_result_log(&result, 0)) }
                .unwrap()
                .contains("on purpose")
        );
    }

    #[test]
    fn the_header_is_up_to_date() {
        let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
        let bindings =
            cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap();
        assert!(
            !bindings.write_to_file("include/chamfer.h"),
            "include/chamfer.h was stale, and is now written anew"
        );
    }
}
