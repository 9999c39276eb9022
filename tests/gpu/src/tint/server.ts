// Compiles WGSL with Dawn, the WebGPU of Chromium, and makes pipelines.
//
// The argument is the folder into which npm has installed `webgpu`. Each line of the input is a
// `Job` as JSON. Each gets a line that has `verdict `, and Dawn's complaint or `null` as JSON.

import { createRequire } from 'node:module';
import { createInterface } from 'node:readline';

interface Job {
  vertex?: string;
  fragment?: string;
  compute?: string;
  // Without this, only the modules are made.
  pipeline?: { attributes: GPUVertexAttribute[]; targets: (GPUColorTargetState | null)[] };
}

// TypeScript does not know the last of them.
const FEATURES = [
  'clip-distances',
  'dual-source-blending',
  'primitive-index',
  'shader-f16',
  'subgroups',
  'texture-formats-tier1',
  'texture-formats-tier2',
] as GPUFeatureName[];

// The other limits, such as the 16 locations between stages, are those that every device has.
const RAISED_LIMITS = [
  'maxColorAttachmentBytesPerSample',
  'maxSampledTexturesPerShaderStage',
  'maxSamplersPerShaderStage',
] as const;

const dawn = createRequire(`${process.argv[2]}/`)('webgpu');

// A device is lost once its `GPU` is collected, so both are kept.
const opened = new Map<string, [GPU, GPUDevice]>();

async function deviceOf(backend: string): Promise<GPUDevice> {
  const known = opened.get(backend);
  if (known) return known[1];
  const gpu: GPU = dawn.create([`backend=${backend}`]);
  const adapter = await gpu.requestAdapter();
  if (!adapter) throw new Error(`Dawn has no adapter for the back end ${backend}`);
  const device = await adapter.requestDevice({
    requiredFeatures: FEATURES.filter((feature) => adapter.features.has(feature)),
    requiredLimits: Object.fromEntries(RAISED_LIMITS.map((name) => [name, adapter.limits[name]])),
  });
  opened.set(backend, [gpu, device]);
  return device;
}

// The back end that draws nothing is quicker, but evaluates overrides only in compute shaders.
function backendFor({ pipeline, vertex, fragment }: Job): string {
  const hasOverrides = [vertex, fragment].some((code) => code?.includes('override '));
  return pipeline && vertex && hasOverrides ? 'vulkan' : 'null';
}

function build(device: GPUDevice, job: Job) {
  const [vertex, fragment, compute] = [job.vertex, job.fragment, job.compute].map((code) =>
    code === undefined ? undefined : device.createShaderModule({ code }),
  );
  if (job.pipeline && compute) {
    device.createComputePipeline({ layout: 'auto', compute: { module: compute } });
  } else if (job.pipeline && vertex) {
    const { attributes, targets } = job.pipeline;
    device.createRenderPipeline({
      layout: 'auto',
      vertex: { module: vertex, buffers: [{ arrayStride: 0, attributes }] },
      fragment: fragment && { module: fragment, targets },
      depthStencil: { format: 'depth32float', depthWriteEnabled: false },
    });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const job: Job = JSON.parse(line);
  const device = await deviceOf(backendFor(job));
  device.pushErrorScope('validation');
  device.pushErrorScope('internal');
  build(device, job);
  const [internal, invalid] = [await device.popErrorScope(), await device.popErrorScope()];
  console.log(`\nverdict ${JSON.stringify((invalid ?? internal)?.message ?? null)}`);
}
process.exit(0);
