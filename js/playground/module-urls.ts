// Takes the place of `src/urls.ts`. The page shows every target, so it holds only the full module.

export const FULL_MODULE = new URL('../lib/full.wasm', import.meta.url);
export const LEAN_MODULE = FULL_MODULE;
