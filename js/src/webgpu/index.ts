// From reflection to a WebGPU pipeline. None of this loads the translator. The manual is
// `docs/hosting/webgpu.md`.

export { bindGroupLayouts, type LayoutOptions } from './bindings.ts';
export { BlockData, type Numbers } from './block-data.ts';
export { Program, type RenderState, type Wgsl } from './program.ts';
export type { Sampled, Size, Uniforms, Value, Values } from './uniforms.ts';
export { type VertexBuffer, vertexLayouts } from './vertices.ts';
