// Made-up inputs for everything that WebGL reports as active in a program.

import { shapeOf } from '../../src/webgpu/types.ts';

export const SIDE = 64;
export const VERTICES = 48;
/** Along each side of a texture. */
export const TEXELS = 4;
/** No likely colour, and exact in eight bits. */
export const BACKGROUND = [3, 250, 7, 9];

/** The program has something for which the scene has no values. */
export class Unsupported extends Error {}

export interface Input {
  /** As WebGL has it. */
  name: string;
  /** As GLSL has it. */
  type: string;
  /** For a texture, the bytes of six layers. */
  values: number[];
}

export interface Scene {
  attributes: Input[];
  uniforms: Input[];
  textures: Input[];
}

/** `vec3` for the value of `FLOAT_VEC3`, and `sampler2DArray` for that of `SAMPLER_2D_ARRAY`. */
function typeName(code: number): string {
  const constants = Object.entries(WebGL2RenderingContext);
  const [name = ''] = constants.find(([, value]) => value === code) ?? [];
  const samplers: Record<string, string> = {
    SAMPLER_2D: 'sampler2D',
    SAMPLER_3D: 'sampler3D',
    SAMPLER_CUBE: 'samplerCube',
    SAMPLER_2D_ARRAY: 'sampler2DArray',
    SAMPLER_2D_SHADOW: 'sampler2DShadow',
    SAMPLER_CUBE_SHADOW: 'samplerCubeShadow',
  };
  if (samplers[name]) return samplers[name];
  if (name.includes('SAMPLER')) throw new Unsupported(name);
  const [scalar = '', shape] = name.toLowerCase().replace('unsigned_', 'u').split('_');
  return shape ? (scalar === 'float' ? '' : scalar[0]) + shape : scalar;
}

export function makeScene(gl: WebGLRenderingContext, program: WebGLProgram, seed: number): Scene {
  let state = seed * 7919 + 1;
  const between = (low: number, high: number): number => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return low + ((high - low) * state) / 2 ** 32;
  };
  // Matrices stay near the identity and w near one, which keeps most geometry in view.
  const component = (type: string, index: number, lowest: number): number => {
    const { scalar, columns, rows } = shapeOf({ name: '', type });
    const row = index % rows;
    const column = Math.floor(index / rows) % columns;
    if (columns > 1) return Number(row === column) + between(-0.15, 0.15);
    if (scalar === 'float32') return between(row === 3 ? 0.7 : lowest, 1);
    return Math.floor(between(0, type.startsWith('b') ? 2 : 4));
  };
  const input = (name: string, type: string, count: number, lowest: number): Input => {
    const { columns, rows } = shapeOf({ name, type });
    const length = columns * rows * count;
    return { name, type, values: Array.from({ length }, (_, it) => component(type, it, lowest)) };
  };

  const scene: Scene = { attributes: [], uniforms: [], textures: [] };
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_ATTRIBUTES); index++) {
    const { name, type } = gl.getActiveAttrib(program, index) as WebGLActiveInfo;
    if (!name.startsWith('gl_')) scene.attributes.push(input(name, typeName(type), VERTICES, -1));
  }
  for (let index = 0; index < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); index++) {
    const { name, type: code, size } = gl.getActiveUniform(program, index) as WebGLActiveInfo;
    const type = typeName(code);
    if (!type.startsWith('sampler')) {
      scene.uniforms.push(input(name, type, size, 0.05));
      continue;
    }
    for (let element = 0; element < size; element++) {
      const values = Array.from({ length: 4 * 6 * TEXELS ** 2 }, () => Math.floor(between(0, 256)));
      scene.textures.push({ name: name.replace(/\[0\]$/, `[${element}]`), type, values });
    }
  }
  return scene;
}

export function typedArray({ type, values }: Input): Float32Array | Int32Array | Uint32Array {
  const { scalar } = shapeOf({ name: '', type });
  if (scalar === 'float32') return new Float32Array(values);
  return scalar === 'sint32' ? new Int32Array(values) : new Uint32Array(values);
}
