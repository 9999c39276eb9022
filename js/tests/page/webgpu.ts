// Runs translated programs through `chamfer/webgpu`.

import { translate } from 'chamfer';
import { Program, type Sampled, type Wgsl } from 'chamfer/webgpu';
import { withoutFirstIndex } from '../../src/webgpu/types.ts';
import { BACKGROUND, type Input, type Scene, SIDE, TEXELS, typedArray, VERTICES } from './scene.ts';

const adapter = (await navigator.gpu.requestAdapter()) as GPUAdapter;
const { maxVertexBuffers, maxSampledTexturesPerShaderStage } = adapter.limits;
const device = await adapter.requestDevice({
  requiredLimits: { maxVertexBuffers, maxSampledTexturesPerShaderStage },
});

/** Submits what `record` records, which fills the buffer. Throws what WebGPU complains of. */
async function readBack(
  size: number,
  record: (encoder: GPUCommandEncoder, into: GPUBuffer) => void,
): Promise<ArrayBuffer> {
  device.pushErrorScope('validation');
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size, usage });
  const encoder = device.createCommandEncoder();
  record(encoder, buffer);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  await buffer.mapAsync(GPUMapMode.READ);
  return buffer.getMappedRange();
}

function createBuffer(data: ArrayBufferView, usage: number): GPUBuffer {
  const size = data.byteLength;
  const buffer = device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data as ArrayBufferView<ArrayBuffer>);
  return buffer;
}

function createTexture({ type, values }: Input): Sampled {
  const isDepth = type.endsWith('Shadow');
  const size = [TEXELS, TEXELS, /Cube|Array|3D/.test(type) ? 6 : 1];
  const texture = device.createTexture({
    size,
    dimension: type === 'sampler3D' ? '3d' : '2d',
    format: isDepth ? 'depth16unorm' : 'rgba8unorm',
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  const layout = { bytesPerRow: TEXELS * (isDepth ? 2 : 4), rowsPerImage: TEXELS };
  device.queue.writeTexture({ texture }, new Uint8Array(values), layout, size);
  const sampler = device.createSampler({
    ...{ addressModeU: 'repeat', addressModeV: 'repeat', addressModeW: 'repeat' },
    ...{ minFilter: 'linear', magFilter: 'linear', compare: isDepth ? 'less-equal' : undefined },
  });
  return { texture, sampler };
}

/** What the code names but never needs is inactive for WebGL, and so has no values. */
function unused(name: string, type: string): Input {
  return { name, type, values: new Array(VERTICES * 16).fill(0) };
}

export async function drawWithWebGpu(translation: Wgsl, scene: Scene): Promise<Uint8Array> {
  const pixels = await readBack(SIDE * SIDE * 4, (encoder, buffer) => {
    const program = new Program(device, translation);
    const { attributes, samplers } = program.reflection;
    const uniforms = program.createUniforms();
    for (const { name, type, array_size } of samplers) {
      for (let index = 0; index < array_size; index++) {
        const element = index ? `${withoutFirstIndex(name)}[${index}]` : name;
        const given = scene.textures.find((texture) => texture.name === element);
        uniforms.set({ [element]: createTexture(given ?? unused(element, type)) });
      }
    }
    for (const { name, values } of scene.uniforms) {
      if (uniforms.has(name)) uniforms.set({ [name]: values });
    }

    const format = 'rgba8unorm';
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    const texture = device.createTexture({ size: [SIDE, SIDE], format, usage });
    // WebGPU demands one for a shader that writes `gl_FragDepth`.
    const depths = device.createTexture({ size: [SIDE, SIDE], format: 'depth16unorm', usage });
    const depthStencil = { format: depths.format, depthWriteEnabled: false };
    const clearValue = BACKGROUND.map((byte) => byte / 255);
    const view = texture.createView();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view, clearValue, loadOp: 'clear', storeOp: 'store' }],
      depthStencilAttachment: { view: depths.createView(), depthReadOnly: true },
    });
    pass.setPipeline(program.createRenderPipeline({ targets: [{ format }], depthStencil }));
    for (const [slot, { name, type }] of attributes.entries()) {
      const given = scene.attributes.find((it) => it.name === name) ?? unused(name, type);
      pass.setVertexBuffer(slot, createBuffer(typedArray(given), GPUBufferUsage.VERTEX));
    }
    uniforms.bind(pass, texture);
    pass.draw(VERTICES);
    pass.end();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: SIDE * 4 }, [SIDE, SIDE]);
  });
  return new Uint8Array(pixels);
}

/**
 * Dispatches one work group for each set of `values`, and returns what the storage block `Data`
 * then holds. An `image` is a texture of `r32f`.
 */
export async function compute(
  source: string,
  data: number[],
  steps: Record<string, number | number[]>[],
): Promise<number[]> {
  const translation = await translate({ compute: source }, { target: 'wgsl' });
  const bytes = await readBack(data.length * 4, (encoder, into) => {
    const program = new Program(device, translation);
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC;
    const Data = createBuffer(new Float32Array(data), usage);
    const format = 'r32float';
    const image = device.createTexture({
      size: [1],
      format,
      usage: GPUTextureUsage.STORAGE_BINDING,
    });
    const pass = encoder.beginComputePass();
    pass.setPipeline(program.createComputePipeline());
    for (const values of steps) {
      program.createUniforms({ Data, image, ...values }).bind(pass);
      pass.dispatchWorkgroups(1);
    }
    pass.end();
    encoder.copyBufferToBuffer(Data, 0, into, 0, into.size);
  });
  return [...new Float32Array(bytes)];
}
