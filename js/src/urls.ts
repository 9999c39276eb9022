// Bundlers copy the file that such an expression names. A page fetches one only when it needs it.

/** Has what a plain translation to ESSL, GLSL or WGSL needs. */
export const LEAN_MODULE: URL = new URL('./lean.wasm', import.meta.url);

/** Has every target and pass. */
export const FULL_MODULE: URL = new URL('./full.wasm', import.meta.url);
