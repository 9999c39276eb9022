//! Adreno 3xx has faulty pack and unpack functions, and leaks those of ESSL 3.10 into 3.00.
//!
//! `packUnorm2x16(v)` becomes `cf_packUnorm2x16(v)`, a function of our own under a name that the
//! driver lacks.

use crate::diagnostic::Result;
use crate::dialect::Version;
use crate::transforms::retarget::use_library;
use crate::tree::Builtin::{self, *};
use crate::tree::Shader;

#[rustfmt::skip]
const FAULTY: [Builtin; 10] = [
    PackUnorm2x16, PackSnorm2x16, PackHalf2x16, PackUnorm4x8, PackSnorm4x8,
    UnpackUnorm2x16, UnpackSnorm2x16, UnpackHalf2x16, UnpackUnorm4x8, UnpackSnorm4x8,
];

/// Replaces each of these functions, in a shader that is written in `version`.
pub fn own_pack_helpers(shader: &mut Shader, version: Version) -> Result<()> {
    if !FAULTY.iter().any(|&function| shader.may_contain(function)) {
        return Ok(());
    }
    use_library(shader, version, |function| FAULTY.contains(&function))
}
