// Every binding of a program, with its entry in a bind group layout.

import type { Block, Reflection, Resource, Slot } from '../reflection.ts';
import type { Stage } from '../tables.ts';
import { textureFormat, viewDimension, withoutFirstIndex } from './types.ts';

/** What the default block is called, as in the option `bind`. */
export const DEFAULT_BLOCK = 'gl_uniforms';

export interface Binding {
  /** Such as `Camera` or `maps[1]`. A texture and its sampler have one name. */
  name: string;
  group: number;
  entry: GPUBindGroupLayoutEntry;
  /** What a uniform buffer holds, unless it is the default block. */
  block?: Block;
}

export interface LayoutOptions {
  /** The textures whose format cannot be filtered, such as `rgba32float`. */
  unfilterable?: readonly string[];
}

type Layout = Omit<GPUBindGroupLayoutEntry, 'binding' | 'visibility'>;

/** `GPUShaderStage`, which exists only where WebGPU does. */
const STAGE_FLAGS: { [stage in Stage]?: number } = { vertex: 1, fragment: 2, compute: 4 };

/** The descriptor of each bind group layout, by its group. */
export function bindGroupLayouts(
  reflection: Reflection,
  options: LayoutOptions = {},
): { entries: GPUBindGroupLayoutEntry[] }[] {
  const groups = byGroup(listBindings(reflection, options));
  return groups.map((bindings) => ({ entries: distinctEntries(bindings) }));
}

/** A group that nothing is in is empty. */
export function byGroup(bindings: readonly Binding[]): Binding[][] {
  const length = Math.max(0, ...bindings.map(({ group }) => group + 1));
  return Array.from({ length }, (_, index) => bindings.filter(({ group }) => group === index));
}

export function listBindings(reflection: Reflection, options: LayoutOptions): Binding[] {
  const all = [
    ...defaultBlock(reflection),
    ...reflection.uniform_blocks.flatMap((block) =>
      elementsOf(block, { buffer: { type: 'uniform' } }).map((it) => ({ ...it, block })),
    ),
    ...[...reflection.storage_blocks, ...reflection.atomic_counters].flatMap(storageBuffers),
    ...reflection.samplers.flatMap((resource) => textures(resource, options)),
    ...reflection.images.flatMap((image) => (image.format ? images(image) : textures(image, {}))),
  ];
  for (const name of options.unfilterable ?? []) {
    if (!reflection.samplers.some((it) => withoutFirstIndex(it.name) === name)) {
      throw new RangeError(`\`unfilterable\` names \`${name}\`, but there is no such texture`);
    }
  }
  return all;
}

/** One entry for each binding, which several counters, or the blocks of two stages, may share. */
export function distinctEntries(bindings: readonly Binding[]): GPUBindGroupLayoutEntry[] {
  const entries = new Map<number, GPUBindGroupLayoutEntry>();
  for (const { entry } of bindings) {
    const visibility = entry.visibility | (entries.get(entry.binding)?.visibility ?? 0);
    entries.set(entry.binding, { ...entry, visibility });
  }
  return [...entries.values()].sort((a, b) => a.binding - b.binding);
}

function bind(name: string, slot: Slot, stages: readonly Stage[], layout: Layout): Binding {
  const visibility = stages.reduce((flags, stage) => flags | (STAGE_FLAGS[stage] ?? 0), 0);
  return { name, group: slot.group, entry: { binding: slot.binding, visibility, ...layout } };
}

function defaultBlock({ default_block, entry_points }: Reflection): Binding[] {
  if (!default_block) return [];
  const stages = Object.keys(entry_points) as Stage[];
  return [bind(DEFAULT_BLOCK, default_block, stages, { buffer: { type: 'uniform' } })];
}

function elementsOf(declared: Block | Resource, layout: Layout): Binding[] {
  const { group, binding, element_bindings, stages } = declared;
  const name = withoutFirstIndex(declared.name);
  if (group === null || binding === null) {
    throw new TypeError(`\`${name}\` has no binding: use the reflection of a translation to WGSL`);
  }
  if (element_bindings.length === 0) return [bind(name, { group, binding }, stages, layout)];
  return element_bindings.map((binding, index) =>
    bind(`${name}[${index}]`, { group, binding }, stages, layout),
  );
}

function storageBuffers(declared: Block | Resource): Binding[] {
  const type = declared.qualifiers.includes('readonly') ? 'read-only-storage' : 'storage';
  return elementsOf(declared, { buffer: { type } });
}

function images(image: Resource): Binding[] {
  let access: GPUStorageTextureAccess = 'read-write';
  if (image.qualifiers.includes('writeonly')) access = 'write-only';
  if (image.qualifiers.includes('readonly')) access = 'read-only';
  const format = textureFormat(image.format ?? '');
  const storageTexture = { access, format, viewDimension: viewDimension(image.type) };
  return elementsOf(image, { storageTexture });
}

function textures(resource: Resource, { unfilterable = [] }: LayoutOptions): Binding[] {
  const { type, sample_type, stages, sampler } = resource;
  if (type === 'sampler' || type === 'samplerShadow') {
    const samplerType = sample_type === 'depth' ? 'comparison' : 'filtering';
    return elementsOf(resource, { sampler: { type: samplerType } });
  }
  const isFiltered = resource.filtered && !unfilterable.includes(withoutFirstIndex(resource.name));
  const texture: GPUTextureBindingLayout = {
    sampleType:
      sample_type === 'float' && !isFiltered ? 'unfilterable-float' : (sample_type ?? 'float'),
    viewDimension: viewDimension(type),
    multisampled: type.includes('MS'),
  };
  const elements = elementsOf(resource, { texture });
  if (!sampler) return elements;

  let samplerType: GPUSamplerBindingType = 'non-filtering';
  // If the code only fetches texels, the sampler is not used, and this type accepts any.
  if (sample_type === 'float' && (isFiltered || !resource.filtered)) samplerType = 'filtering';
  if (type.includes('Shadow')) samplerType = 'comparison';
  const samplers = elements.map(({ name }, index) => {
    const slot = { group: sampler.group, binding: sampler.binding + index };
    return bind(name, slot, stages, { sampler: { type: samplerType } });
  });
  return [...elements, ...samplers];
}
