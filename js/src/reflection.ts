// The JSON of `chamfer reflect`. `docs/hosting/reflection.md` explains each key.

import type { Stage } from './tables.ts';

/** The interface of a program. */
export interface Reflection {
  format: number;
  entry_points: { [stage in Stage]?: string };
  attributes: Port[];
  varyings: Port[];
  outputs: Port[];
  /** The uniforms outside blocks, opaque ones too. */
  uniforms: Uniform[];
  /** The buffer that holds the `uniforms`, for a target that has no loose ones. */
  default_block: (Slot & { size: number }) | null;
  uniform_blocks: Block[];
  storage_blocks: Block[];
  push_constants: Block[];
  samplers: Resource[];
  images: Resource[];
  atomic_counters: Resource[];
  acceleration_structures?: Resource[];
  shader_records?: Block[];
  subroutine_uniforms: SubroutineUniform[];
  specialization_constants: { name: string; type: string; id: number }[];
  work_group_size: [number, number, number] | null;
  shared_memory_size: number;
  discards: boolean;
  sample_shading: boolean;
  pixel_local_planes?: { binding: number; format: string; noncoherent: boolean }[];
  metal_slots?: (Slot & { stage: Stage; table: 'buffer' | 'texture' | 'sampler'; index: number })[];
  hlsl_registers?: HlslRegister[];
  sdl_gpu?: SdlGpuShader[];
  target_version?: number;
  host: HostDuties;
}

/** A place where a resource is bound. */
export interface Slot {
  group: number;
  binding: number;
}

interface Declared {
  /** In the source. */
  name: string;
  output_name: string;
  /** 1 if it is no array, and 0 if the host or the buffer's size decides. */
  array_size: number;
  static_use: boolean;
}

interface Bound {
  qualifiers: string[];
  stages: Stage[];
  group: number | null;
  binding: number | null;
  /** The binding of each element, where the target binds those of an array one by one. */
  element_bindings: number[];
}

/** An input or output of one stage. */
export interface Port extends Declared {
  /** As GLSL spells it, or its elements. */
  type: string;
  precision: string;
  qualifiers: string[];
  stage: Stage;
  is_output: boolean;
  location: number | null;
  component: number;
  index: number;
}

/** A leaf of a loose uniform. Offsets and strides are in bytes. */
export interface Uniform extends Declared {
  type: string;
  precision: string;
  stages: Stage[];
  location: number | null;
  offset: number | null;
  array_stride: number;
  matrix_stride: number;
  row_major: boolean;
  top_level_array: [length: number, stride: number] | null;
  initial_value: number[];
}

/** A member of a block, or of a struct in one. */
export interface Member extends Uniform {
  /** The dimensions whose elements are structs or arrays, outermost first. */
  outer_arrays?: [length: number, stride: number][];
  /** An index into the block's `structs`. */
  struct?: number;
}

export interface Struct {
  name: string;
  size: number;
  members: Member[];
}

export interface Block extends Declared, Bound {
  packing: 'std140' | 'std430' | 'scalar';
  size: number;
  members: Member[];
  structs?: Struct[];
}

/** Where an opaque uniform is bound. */
export interface Resource extends Bound {
  name: string;
  type: string;
  array_size: number;
  first_element: number;
  /** Where its sampler is bound, if the target splits combined samplers. */
  sampler: Slot | null;
  sample_type: 'float' | 'depth' | 'sint' | 'uint' | null;
  filtered: boolean;
  atomic?: boolean;
  format: string | null;
  input_attachment_index: number | null;
}

export interface SubroutineUniform extends Declared {
  stage: Stage;
  location: number | null;
  choices: { name: string; output_name: string; index: number | null }[];
}

export interface HlslRegister extends Slot {
  stage: Stage;
  contents: 'resource' | 'push_constants' | 'draw_parameters';
  class: 'b' | 't' | 's' | 'u';
  register: number;
  space: number;
}

/** What `bindings: 'sdl-gpu'` reports of one stage. */
export interface SdlGpuShader {
  stage: Stage;
  num_samplers: number;
  num_storage_textures: number;
  num_storage_buffers: number;
  num_readwrite_storage_textures: number;
  num_readwrite_storage_buffers: number;
  num_uniform_buffers: number;
  default_block: Reflection['default_block'];
  resources: { name: string; kind: SdlGpuKind; slot: number; count: number }[];
}

export type SdlGpuKind =
  'sampler' | `${'' | 'readwrite_'}storage_${'texture' | 'buffer'}` | 'uniform_buffer';

/** What only the host can do to make the program draw as its source does. */
export interface HostDuties {
  render_area: boolean;
  provoking_vertex: 'first' | 'last' | null;
  initial_values: boolean;
  broadcast_color: boolean;
}
