// The values that one draw or dispatch gives to a program, and their bind groups.

import type { Reflection } from '../reflection.ts';
import { type Binding, byGroup, DEFAULT_BLOCK } from './bindings.ts';
import { BlockData, type Numbers } from './block-data.ts';
import { withoutFirstIndex } from './types.ts';

/** A texture with its sampler. Without one it gets a sampler that clamps, and filters if it may. */
export interface Sampled {
  texture: GPUTexture | GPUTextureView;
  sampler?: GPUSampler;
}

export type Value =
  Numbers | Sampled | GPUTexture | GPUTextureView | GPUSampler | GPUBuffer | GPUBufferBinding;

/** By the names in the source: `tint`, `lights[1].color`, `maps[2]`, or a block's name. */
export type Values = Readonly<Record<string, Value>>;

export interface Size {
  width: number;
  height: number;
}

/** What the uniforms of one program share. */
export interface Layout {
  device: GPUDevice;
  reflection: Reflection;
  bindings: readonly Binding[];
  bindGroupLayouts: readonly GPUBindGroupLayout[];
}

/** A uniform buffer whose members are set by name. */
interface OwnBuffer {
  binding: Binding;
  data: BlockData;
  buffer: GPUBuffer;
  isStale: boolean;
}

const DEFAULT_SAMPLERS: Record<GPUSamplerBindingType, GPUSamplerDescriptor> = {
  filtering: { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' },
  'non-filtering': {},
  comparison: { magFilter: 'linear', minFilter: 'linear', compare: 'less-equal' },
};

/**
 * All draws of one submission see the values that were bound last. So draws that need different
 * values each need their own `Uniforms`.
 */
export class Uniforms {
  readonly #layout: Layout;
  readonly #buffers: OwnBuffer[] = [];
  /** By the group and the binding. */
  readonly #resources = new Map<string, GPUBindingResource>();
  /** What `set` was last given for a resource, so that the same again costs nothing. */
  readonly #given = new Map<Binding, unknown>();
  #groups: GPUBindGroup[] | undefined;

  constructor(layout: Layout) {
    this.#layout = layout;
    for (const binding of layout.bindings) {
      if (binding.entry.buffer?.type === 'uniform') this.#addBuffer(binding);
    }
  }

  /** Whether `set` accepts `name`. A uniform that no stage reads is not in the program. */
  has(name: string): boolean {
    return this.#buffersWith(name).length > 0 || this.#bindingsOf(name).length > 0;
  }

  set(values: Values): this {
    for (const [name, value] of Object.entries(values)) {
      const buffers = this.#buffersWith(name);
      const bindings = buffers.length > 0 ? [] : this.#bindingsOf(name);
      if (buffers.length + bindings.length === 0) {
        throw new RangeError(`the program has no uniform \`${name}\`, or does not read it`);
      }
      for (const buffer of buffers) {
        buffer.data.set(memberName(buffer.binding, name), value as Numbers);
        buffer.isStale = true;
      }
      for (const binding of bindings) this.#setResource(binding, value, bindings.length > 1);
    }
    return this;
  }

  /**
   * Uploads what has changed, and sets the bind groups. `target` is the size of what a render pass
   * draws into, which a shader that reads `gl_FragCoord` needs.
   */
  bind(pass: GPUBindingCommandsMixin, target?: Size): void {
    const { device, reflection } = this.#layout;
    if (reflection.host.render_area) {
      if (!target) throw new TypeError('the shader reads `gl_FragCoord`: give `bind` the target');
      this.set({ cf_renderArea: [target.width, target.height] });
    }
    for (const own of this.#buffers) {
      if (own.isStale) device.queue.writeBuffer(own.buffer, 0, own.data.bytes);
      own.isStale = false;
    }
    this.#groups ??= byGroup(this.#layout.bindings).map((it, group) =>
      this.#createGroup(it, group),
    );
    for (const [index, group] of this.#groups.entries()) pass.setBindGroup(index, group);
  }

  /** Frees the buffers that it has made. */
  destroy(): void {
    for (const { buffer } of this.#buffers) buffer.destroy();
  }

  #addBuffer(binding: Binding): void {
    const { device, reflection } = this.#layout;
    const data = binding.block
      ? new BlockData(binding.block)
      : BlockData.ofDefaultBlock(reflection);
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    const buffer = device.createBuffer({ label: binding.name, size: data.bytes.byteLength, usage });
    this.#buffers.push({ binding, data, buffer, isStale: true });
    this.#resources.set(slotOf(binding), { buffer });
  }

  #buffersWith(name: string): OwnBuffer[] {
    return this.#buffers.filter(({ binding, data }) => data.has(memberName(binding, name)));
  }

  #bindingsOf(name: string): Binding[] {
    const wanted = withoutFirstIndex(name);
    return this.#layout.bindings.filter((binding) => withoutFirstIndex(binding.name) === wanted);
  }

  #setResource(binding: Binding, value: Value, isCombined: boolean): void {
    if (typeof value !== 'object' || value === null || 'length' in value) {
      throw new TypeError(`\`${binding.name}\` takes a texture, a sampler or a buffer`);
    }
    const { entry } = binding;
    const sampled = 'texture' in value ? value : undefined;
    let given: unknown = sampled?.texture ?? value;
    if (entry.sampler && isCombined) given = sampled?.sampler;
    if (this.#given.has(binding) && this.#given.get(binding) === given) return;
    this.#given.set(binding, given);
    this.#resources.set(slotOf(binding), this.#resourceFor(entry, given));
    this.#groups = undefined;
  }

  #resourceFor(entry: GPUBindGroupLayoutEntry, given: unknown): GPUBindingResource {
    if (given instanceof GPUBuffer) return { buffer: given };
    if (given instanceof GPUTexture) {
      return given.createView({
        dimension: (entry.texture ?? entry.storageTexture)?.viewDimension,
      });
    }
    const type = entry.sampler?.type ?? 'filtering';
    return (
      (given as GPUBindingResource) ?? this.#layout.device.createSampler(DEFAULT_SAMPLERS[type])
    );
  }

  #createGroup(bindings: readonly Binding[], group: number): GPUBindGroup {
    const entries = new Map<number, GPUBindGroupEntry>();
    for (const binding of bindings) {
      const resource = this.#resources.get(slotOf(binding));
      if (!resource) throw new RangeError(`\`${binding.name}\` has not been set`);
      entries.set(binding.entry.binding, { binding: binding.entry.binding, resource });
    }
    const layout = this.#layout.bindGroupLayouts[group] as GPUBindGroupLayout;
    return this.#layout.device.createBindGroup({ layout, entries: [...entries.values()] });
  }
}

function slotOf({ group, entry }: Binding): string {
  return `${group}:${entry.binding}`;
}

/** In the second of an array of blocks, `Light[1].color` is the member `Light.color`. */
function memberName({ name: instance, block }: Binding, name: string): string {
  if (instance === DEFAULT_BLOCK || !block?.element_bindings.length) return name;
  const isOwn = name.startsWith(`${instance}.`);
  return isOwn ? withoutFirstIndex(block.name) + name.slice(instance.length) : '';
}
