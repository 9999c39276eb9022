//! Intel's drivers for macOS and Direct3D check the range of `texelFetchOffset` before they add the
//! offset.
//!
//! `texelFetchOffset(s, p, l, o)` becomes `texelFetch(s, p + o, l)`. The layer of an array gets no
//! offset.

use crate::diagnostic::Result;
use crate::tree::Shader;
use crate::tree_util::rewrite;

/// Adds each offset to its position.
pub fn pre_add_fetch_offset(shader: &mut Shader) -> Result<()> {
    rewrite!(
        shader,
        "texelFetchOffset($s, $p: ivec3, $lod, $o: ivec2)
            => texelFetch($s, $p + ivec3($o, 0), $lod);
        texelFetchOffset($s, $p: ivec2, $lod, $o: int) => texelFetch($s, $p + ivec2($o, 0), $lod);
        texelFetchOffset($s, $p, $lod, $o) => texelFetch($s, $p + $o, $lod);
        texelFetchOffset($s, $p, $o) => texelFetch($s, $p + $o);"
    )
}
