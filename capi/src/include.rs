//! `#include` through the host.

use std::ffi::{CString, c_char, c_void};

use chamfer::{Included, Includer};

use crate::{slice, string, text};

/// Where an includer puts the file that it finds.
pub struct ChamferInclude(Option<Included>);

/// Looks for `#include "name"`, or without `is_quoted` for `#include <name>`, in the file that is
/// called `from`. If there is such a file, it calls `chamfer_include_found` on `reply` before it
/// returns. It must not throw.
pub type ChamferIncluder = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        name: *const c_char,
        is_quoted: bool,
        from: *const c_char,
        reply: *mut ChamferInclude,
    ),
>;

/// Copies a file's text, and its name. `#pragma once` goes by the name, so one file should always
/// get one.
///
/// # Safety
/// `text` holds `length` bytes, and `name` is a string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chamfer_include_found(
    reply: &mut ChamferInclude,
    name: *const c_char,
    text: *const c_char,
    length: usize,
) {
    // SAFETY: the caller's promise.
    let name = unsafe { string(name) }.unwrap_or_default();
    // SAFETY: the caller's promise.
    let bytes = unsafe { slice(text.cast(), length) };
    reply.0 = Some(Included { name: name.into(), text: self::text(bytes).into() });
}

pub(crate) struct Callback {
    pub function:
        unsafe extern "C" fn(*mut c_void, *const c_char, bool, *const c_char, *mut ChamferInclude),
    pub context: *mut c_void,
}

// SAFETY: `chamfer_translator_new` asks for a function and a context that any thread may use.
unsafe impl Send for Callback {}
// SAFETY: as for `Send`.
unsafe impl Sync for Callback {}

impl Includer for Callback {
    fn include(&self, name: &str, is_quoted: bool, from: &str) -> Result<Included, String> {
        let mut reply = ChamferInclude(None);
        if let (Ok(name), Ok(from)) = (CString::new(name), CString::new(from)) {
            // SAFETY: the strings and the reply outlive the call.
            unsafe {
                (self.function)(self.context, name.as_ptr(), is_quoted, from.as_ptr(), &mut reply)
            };
        }
        reply.0.ok_or_else(|| "there is no such file".into())
    }
}
