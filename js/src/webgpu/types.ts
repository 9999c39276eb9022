// What the names of GLSL's types mean to WebGPU.

/** The stored form of one component. A `bool` is a `uint32`. */
export type Scalar = 'float16' | 'float32' | 'sint32' | 'uint32';

/** A scalar or a vector has one column. */
export interface Shape {
  scalar: Scalar;
  columns: number;
  rows: number;
}

export const BYTES: Record<Scalar, number> = { float16: 2, float32: 4, sint32: 4, uint32: 4 };

/** By the scalar's own name, and by the prefix of its vectors and matrices. */
const SCALARS: Record<string, Scalar | undefined> = {
  float: 'float32',
  '': 'float32',
  float16_t: 'float16',
  f16: 'float16',
  int: 'sint32',
  i: 'sint32',
  uint: 'uint32',
  u: 'uint32',
  bool: 'uint32',
  b: 'uint32',
};

export function shapeOf({ name, type }: { name: string; type: string }): Shape {
  const [, prefix = type, kind, first = 1, second = first] =
    /^(.*)(vec|mat)(\d)(?:x(\d))?$/.exec(type) ?? [];
  const scalar = SCALARS[prefix];
  if (!scalar) throw new TypeError(`\`${name}\` is a \`${type}\`, which WebGPU lacks`);
  return { scalar, columns: kind === 'mat' ? Number(first) : 1, rows: Number(second) };
}

/** One row, a rectangle, an external texture and a subpass input are all bound as 2D textures. */
export function viewDimension(type: string): GPUTextureViewDimension {
  const isArray = type.includes('Array');
  if (type.includes('3D')) return '3d';
  if (!type.includes('Cube')) return isArray ? '2d-array' : '2d';
  if (type.includes('image')) return '2d-array';
  return isArray ? 'cube-array' : 'cube';
}

const PACKED_FORMATS: Record<string, GPUTextureFormat | undefined> = {
  r11f_g11f_b10f: 'rg11b10ufloat',
  rgb10_a2: 'rgb10a2unorm',
  rgb10_a2ui: 'rgb10a2uint',
};

const FORMAT_SUFFIXES: Record<string, string | undefined> = {
  '': 'unorm',
  _snorm: 'snorm',
  f: 'float',
  i: 'sint',
  ui: 'uint',
};

/** `rgba16float` for GLSL's `rgba16f`. */
export function textureFormat(format: string): GPUTextureFormat {
  const [, channels, suffix = ''] = /^([a-z]+\d+)(.*)$/.exec(format) ?? [];
  return PACKED_FORMATS[format] ?? (`${channels}${FORMAT_SUFFIXES[suffix]}` as GPUTextureFormat);
}

/** `weights` for `weights[0]`, which is what reflection calls an array. */
export function withoutFirstIndex(name: string): string {
  return name.replace(/\[0\]$/, '');
}
