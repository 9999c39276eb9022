//! The errors and warnings of a result, one by one.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use chamfer::Report;
use chamfer::diagnostic::Severity;

use crate::failure::catch_panic;
use crate::result::{ChamferResult, terminated};

/// An error or a warning.
#[repr(C)]
pub struct ChamferDiagnostic {
    /// A stable name for its kind, such as "undeclared" (see `docs/translating/diagnostics.md`).
    pub code: *const c_char,
    /// What is wrong.
    pub message: *const c_char,
    /// Its file. It is empty, and the line and the column are 0, if it has no place.
    pub file: *const c_char,
    /// Its line, from 1.
    pub line: i64,
    /// Its column in characters, from 1.
    pub column: usize,
    /// 1 for an error, and 0 for a warning.
    pub is_error: u32,
}

pub(crate) struct Diagnostics {
    list: Vec<ChamferDiagnostic>,
    /// What the pointers in the list point to.
    _strings: Vec<[CString; 3]>,
}

impl Diagnostics {
    fn of(report: &Report) -> Self {
        let mut list = Vec::new();
        let mut strings = Vec::new();
        for (diagnostic, location) in report.iter() {
            let (file, line, column) =
                location.map_or(("", 0, 0), |at| (at.file, at.line, at.column));
            let texts = [diagnostic.code().unwrap_or_default(), diagnostic.message(), file];
            strings.push(texts.map(terminated));
            let [code, message, file] = strings[list.len()].each_ref().map(|text| text.as_ptr());
            let is_error = (diagnostic.severity() == Severity::Error).into();
            list.push(ChamferDiagnostic { code, message, file, line, column, is_error });
        }
        Self { list, _strings: strings }
    }
}

/// The errors and warnings that the log shows. `count` gets how many there are.
#[unsafe(no_mangle)]
pub extern "C" fn chamfer_result_diagnostics(
    result: &ChamferResult,
    count: &mut MaybeUninit<usize>,
) -> *const ChamferDiagnostic {
    let make = || Diagnostics::of(&result.report);
    let list = catch_panic(|| result.diagnostics.get_or_init(make).list.as_slice()).unwrap_or(&[]);
    count.write(list.len());
    list.as_ptr()
}
