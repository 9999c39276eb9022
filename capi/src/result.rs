//! What a call gives. Texts that few hosts want are made when they are first asked for.

use std::ffi::{CString, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null;
use std::sync::OnceLock;

use chamfer::{Code, Output, Reflection, Report};

use crate::diagnostics::Diagnostics;
use crate::failure::catch_panic;
use crate::stage::stage_of;
use crate::variables::Variables;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum ChamferStatus {
    /// It is done, perhaps with warnings.
    Ok,
    /// The shaders were rejected.
    Refused,
    /// An option or an argument is wrong.
    WrongCall,
    /// chamfer itself failed, which is a bug. The translator can still be used.
    Fault,
}

/// How a log shows diagnostics.
#[repr(C)]
pub enum ChamferLog {
    /// With their lines of source.
    Rich,
    /// `a.frag:14:20: error: ... [syntax]`
    Lines,
    /// As `glGetShaderInfoLog` does: `ERROR: 0:14: ...`
    Info,
}

/// The code, the log and the reflection of one call. Every pointer into it is good until it is
/// freed.
pub struct ChamferResult {
    status: ChamferStatus,
    /// Each text ends in a NUL.
    outputs: Vec<Output>,
    pub(crate) report: Report,
    pub(crate) diagnostics: OnceLock<Diagnostics>,
    rich_log: OnceLock<CString>,
    lines_log: OnceLock<CString>,
    info_log: OnceLock<CString>,
    pub(crate) reflection: Option<Reflection>,
    json: OnceLock<CString>,
    default_block: OnceLock<Vec<u8>>,
    pub(crate) variables: OnceLock<Variables>,
}

impl ChamferResult {
    pub(crate) fn done(
        mut outputs: Vec<Output>,
        reflection: Reflection,
        warnings: Report,
    ) -> Box<Self> {
        for output in &mut outputs {
            if let Code::Text(text) = &mut output.code {
                text.push('\0');
            }
        }
        let mut result = Self::new(ChamferStatus::Ok, warnings);
        result.outputs = outputs;
        result.reflection = Some(reflection);
        result
    }

    /// A result with nothing but a log.
    pub(crate) fn new(status: ChamferStatus, report: Report) -> Box<Self> {
        Box::new(Self {
            status,
            outputs: Vec::new(),
            report,
            diagnostics: OnceLock::new(),
            rich_log: OnceLock::new(),
            lines_log: OnceLock::new(),
            info_log: OnceLock::new(),
            reflection: None,
            json: OnceLock::new(),
            default_block: OnceLock::new(),
            variables: OnceLock::new(),
        })
    }
}

/// The text in `cache`, which `make` gives the first time. There is none if that panics.
fn cached(cache: &OnceLock<CString>, make: &dyn Fn() -> String) -> Option<*const c_char> {
    catch_panic(|| cache.get_or_init(|| terminated(&make())).as_ptr()).ok()
}

pub(crate) fn terminated(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

/// How the call ended.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_status(result: &ChamferResult) -> ChamferStatus {
    result.status
}

/// The code of a `ChamferStage`, or NULL if there is none. Unless `size` is NULL, it gets the
/// number of bytes.
///
/// SPIR-V is aligned for `uint32_t`. A text has a NUL after it, which `size` does not count.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_code(
    result: &ChamferResult,
    stage: u32,
    size: Option<&mut MaybeUninit<usize>>,
) -> *const c_void {
    let stage = stage_of(stage);
    let output = result.outputs.iter().find(|output| Some(output.stage) == stage);
    let code = output.map(|output| &output.code);
    let (start, bytes) = match (code.and_then(Code::as_str), code.and_then(Code::as_words)) {
        (Some(text), _) => (text.as_ptr().cast(), text.len() - 1),
        (_, Some(words)) => (words.as_ptr().cast(), size_of_val(words)),
        _ => (null(), 0),
    };
    if let Some(size) = size {
        size.write(bytes);
    }
    start
}

/// The errors and warnings, as a `ChamferLog` says. Without any it is empty. It is NULL for an
/// unknown format.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_log(result: &ChamferResult, format: u32) -> *const c_char {
    const RICH: u32 = ChamferLog::Rich as u32;
    const LINES: u32 = ChamferLog::Lines as u32;
    const INFO: u32 = ChamferLog::Info as u32;
    let log = match format {
        RICH => cached(&result.rich_log, &|| result.report.to_string()),
        LINES => cached(&result.lines_log, &|| result.report.lines()),
        INFO => cached(&result.info_log, &|| result.report.info_log()),
        _ => return null(),
    };
    log.unwrap_or(c"".as_ptr())
}

/// The whole interface as JSON (see `docs/hosting/reflection.md`), or NULL after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_reflection(result: &ChamferResult) -> *const c_char {
    let Some(reflection) = &result.reflection else { return null() };
    cached(&result.json, &|| reflection.to_json()).unwrap_or(null())
}

/// The first contents of the buffer `gl_uniforms`, with the initial values of the uniforms. `size`
/// gets the number of bytes, which is 0 if there is no such buffer.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_default_block(
    result: &ChamferResult,
    size: &mut MaybeUninit<usize>,
) -> *const c_void {
    let make =
        || result.reflection.as_ref().map(Reflection::default_block_bytes).unwrap_or_default();
    let bytes = catch_panic(|| result.default_block.get_or_init(make).as_slice()).unwrap_or(&[]);
    size.write(bytes.len());
    bytes.as_ptr().cast()
}

/// Frees a result, or does nothing for NULL.
///
/// # Safety
/// No thread uses it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chamfer_result_free(result: Option<Box<ChamferResult>>) {
    drop(result);
}
