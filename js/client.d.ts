// The types of imported shaders. Add `chamfer/client` to `types` in `tsconfig.json`.

declare module '*.vert' {
  export { code, code as default, reflection } from 'chamfer:shader';
}

declare module '*.frag' {
  export { code, code as default, reflection } from 'chamfer:shader';
}

declare module '*.comp' {
  export { code, code as default, reflection } from 'chamfer:shader';
}

declare module '*.glsl' {
  export { code, code as default, reflection } from 'chamfer:shader';
}

declare module '*&shader' {
  export { code, code as default, reflection } from 'chamfer:shader';
}

declare module '*?program' {
  export { code, default, reflection } from 'chamfer:program';
}

declare module '*&program' {
  export { code, default, reflection } from 'chamfer:program';
}

declare module 'chamfer:shader' {
  export const code: string;
  export const reflection: import('chamfer').Reflection;
}

declare module 'chamfer:program' {
  export const code: { [stage in import('chamfer').Stage]?: string };
  export const reflection: import('chamfer').Reflection;
  const program: { code: typeof code; reflection: typeof reflection };
  export default program;
}
