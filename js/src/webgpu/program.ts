// A translated program on a device.

import type { Reflection } from '../reflection.ts';
import { byGroup, distinctEntries, type LayoutOptions, listBindings } from './bindings.ts';
import { type Layout, Uniforms, type Values } from './uniforms.ts';
import { type VertexBuffer, vertexLayouts } from './vertices.ts';

type GpuStage = 'vertex' | 'fragment' | 'compute';

/** What `translate` gives for the target `wgsl`. */
export interface Wgsl {
  code: { [stage in GpuStage]?: string };
  reflection: Reflection;
}

/** WebGPU's descriptor, without what the program knows. */
export interface RenderState
  extends Omit<GPURenderPipelineDescriptor, 'layout' | 'vertex' | 'fragment'> {
  buffers?: readonly VertexBuffer[];
  targets?: (GPUColorTargetState | null)[];
}

export class Program {
  readonly reflection: Reflection;
  readonly pipelineLayout: GPUPipelineLayout;
  readonly modules: { [stage in GpuStage]?: GPUShaderModule } = {};
  readonly #layout: Layout;

  constructor(device: GPUDevice, { code, reflection }: Wgsl, options: LayoutOptions = {}) {
    if (reflection.push_constants.length > 0) {
      throw new TypeError('`Program` does not set push constants: use a uniform block');
    }
    const bindings = listBindings(reflection, options);
    const bindGroupLayouts = byGroup(bindings).map((group) =>
      device.createBindGroupLayout({ entries: distinctEntries(group) }),
    );
    this.reflection = reflection;
    this.pipelineLayout = device.createPipelineLayout({ bindGroupLayouts });
    this.#layout = { device, reflection, bindings, bindGroupLayouts };
    for (const [stage, text] of Object.entries(code)) {
      this.modules[stage as GpuStage] = device.createShaderModule({ label: stage, code: text });
    }
  }

  /** For `createRenderPipeline` or `createRenderPipelineAsync`. */
  renderPipelineDescriptor(state: RenderState): GPURenderPipelineDescriptor {
    const { buffers, targets = [], ...rest } = state;
    return {
      ...rest,
      layout: this.pipelineLayout,
      vertex: { ...this.#stage('vertex'), buffers: vertexLayouts(this.reflection, buffers) },
      fragment: this.modules.fragment && { ...this.#stage('fragment'), targets },
    };
  }

  createRenderPipeline(state: RenderState): GPURenderPipeline {
    return this.#layout.device.createRenderPipeline(this.renderPipelineDescriptor(state));
  }

  /** `constants` gives specialisation constants their values, by `constant_id`. */
  createComputePipeline(constants: Record<number, number> = {}): GPUComputePipeline {
    const compute = { ...this.#stage('compute'), constants };
    return this.#layout.device.createComputePipeline({ layout: this.pipelineLayout, compute });
  }

  createUniforms(values: Values = {}): Uniforms {
    return new Uniforms(this.#layout).set(values);
  }

  #stage(stage: GpuStage): GPUProgrammableStage {
    const module = this.modules[stage];
    if (!module) throw new TypeError(`the program has no ${stage} shader`);
    return { module, entryPoint: this.reflection.entry_points[stage] };
  }
}
