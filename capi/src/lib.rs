//! chamfer's C interface. `include/chamfer.h` is made from these files, so their comments speak of
//! C.

mod diagnostics;
mod failure;
mod include;
mod result;
mod stage;
mod variables;

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use chamfer::files::FileSystem;
use chamfer::settings::{self, Settings};
use chamfer::{Options, Report, Source, Stage, Translator};

use failure::{Failure, catch_panic};
use include::{Callback, ChamferIncluder};
use result::ChamferResult;
use stage::{STAGES, stage_of};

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
    /// The translators that no thread is using. One that panics is not put back.
    #[expect(clippy::vec_box, reason = "each call moves one out and in")]
    pool: Mutex<Vec<Box<Translator>>>,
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
    let made = catch_panic(|| {
        let mut words = Vec::new();
        // SAFETY: the caller's promise.
        for &word in unsafe { slice(options, count) } {
            // SAFETY: the caller's promise.
            words.push(unsafe { string(word) }.unwrap_or_default().into_owned());
        }
        ChamferTranslator::new(words, includer.map(|function| Callback { function, context }))
    });
    let mut translator = null_mut();
    let mut result = None;
    match made.flatten() {
        Ok(made) => translator = Box::into_raw(Box::new(made)),
        Err(why) => result = Some(why.into_result()),
    }
    if !failure.is_null() {
        // SAFETY: it points to a pointer.
        unsafe { failure.write(result.map_or(null_mut(), Box::into_raw)) };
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
    unsafe { translator.run(slice(sources, count), translate) }
}

fn translate(translator: &mut Translator, sources: &[Source<'_>]) -> Outcome {
    let translation = translator.translate(sources)?;
    Ok(ChamferResult::done(translation.outputs, translation.reflection, translation.warnings))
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
    unsafe { translator.run(slice(sources, count), link) }
}

fn link(translator: &mut Translator, sources: &[Source<'_>]) -> Outcome {
    let (reflection, warnings) = translator.reflect(sources)?;
    Ok(ChamferResult::done(Vec::new(), reflection, warnings))
}

type Outcome = Result<Box<ChamferResult>, Report>;
type Work = fn(&mut Translator, &[Source<'_>]) -> Outcome;

impl ChamferTranslator {
    fn new(words: Vec<String>, callback: Option<Callback>) -> Result<Self, Failure> {
        let mut resolved = Settings::from_words(words)?.resolve(&mut FileSystem)?;
        if let Some(callback) = callback {
            resolved.options.includer = Some(Arc::new(callback));
        }
        let first = Box::new(resolved.translator()?);
        Ok(Self { options: first.options().clone(), pool: Mutex::new(vec![first]) })
    }

    /// # Safety
    /// The pointers in `sources` are as [`ChamferSource`] says.
    unsafe fn run(&self, sources: &[ChamferSource], work: Work) -> Box<ChamferResult> {
        // SAFETY: the caller's promise.
        let result = catch_panic(|| unsafe { self.try_run(sources, work) });
        result.flatten().unwrap_or_else(Failure::into_result)
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn try_run(
        &self,
        sources: &[ChamferSource],
        work: Work,
    ) -> Result<Box<ChamferResult>, Failure> {
        const MOST: usize = STAGES.len();
        if !(1..=MOST).contains(&sources.len()) {
            return Err(Failure::wrong_call(format!("a program has from 1 to {MOST} stages")));
        }
        // These are arrays so that a call allocates nothing of its own.
        let mut decoded: [DecodedSource<'_>; MOST] = Default::default();
        let mut converted = [Source::new(Stage::Vertex, ""); MOST];
        for ((source, decoded), converted) in sources.iter().zip(&mut decoded).zip(&mut converted) {
            let Some(stage) = stage_of(source.stage) else {
                return Err(Failure::wrong_call(format!("there is no stage {}", source.stage)));
            };
            // SAFETY: the caller's promise.
            decoded.text = text(unsafe { slice(source.text.cast(), source.length) });
            // SAFETY: the caller's promise.
            decoded.name = unsafe { string(source.name) }.unwrap_or(stage.name().into());
            *converted = Source::new(stage, &decoded.text).named(&decoded.name);
        }
        let mut translator = self.take_translator()?;
        let outcome = work(&mut translator, &converted[..sources.len()]);
        self.pool().push(translator);
        Ok(outcome?)
    }

    fn take_translator(&self) -> Result<Box<Translator>, settings::Error> {
        let pooled = self.pool().pop();
        match pooled {
            Some(translator) => Ok(translator),
            None => Ok(Box::new(Translator::new(self.options.clone())?)),
        }
    }

    #[expect(clippy::vec_box, reason = "as for the field")]
    fn pool(&self) -> MutexGuard<'_, Vec<Box<Translator>>> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The strings of a [`ChamferSource`], as UTF-8.
#[derive(Default)]
struct DecodedSource<'a> {
    text: Cow<'a, str>,
    name: Cow<'a, str>,
}

/// # Safety
/// `start` is NULL, or `count` values are there for `'a`.
unsafe fn slice<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// # Safety
/// `start` is NULL, or a string with a NUL is there for `'a`.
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
