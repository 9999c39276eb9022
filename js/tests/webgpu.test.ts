// `chamfer/webgpu`: its layouts in Node, and its draws in Chromium.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { type Block, type Reflection, type Sources, translate } from 'chamfer';
import { BlockData, bindGroupLayouts, vertexLayouts } from 'chamfer/webgpu';
import { openTestPage } from './support/browser.ts';
import { TARGETS } from './support/command.ts';
import { type Case, examples } from './support/records.ts';

const page = await openTestPage();
after(() => page.close());

async function reflectionOf(sources: Sources): Promise<Reflection> {
  return (await translate(sources, { target: 'wgsl' })).reflection;
}

/** Every kind of input shows in its picture, which is lopsided. */
const EVERYTHING: Case = {
  id: 'everything',
  options: { spec: 'webgl2' },
  sources: {
    vertex: `#version 300 es
      in vec2 position; in mat2 turn; in uvec2 pick;
      uniform mat3 view;
      uniform sampler2D fetched;
      struct Part { vec3 color; float weights[2]; };
      layout(std140) uniform Parts { Part parts[2]; layout(row_major) mat2x3 skew; } block;
      out vec3 shade;
      void main() {
        Part part = block.parts[pick.x % 2u];
        shade = part.color * part.weights[pick.y % 2u] + 0.3 * (block.skew * position);
        shade += texelFetch(fetched, ivec2(pick), 0).rgb;
        gl_Position = vec4(view * vec3(turn * position, 0.5), 1.0);
      }`,
    fragment: `#version 300 es
      precision highp float;
      struct Light { vec3 color; bvec2 on; };
      uniform Light lights[2];
      uniform sampler2D maps[2];
      uniform samplerCube sky;
      uniform highp sampler2DArray layers;
      uniform highp sampler2DShadow shadow;
      uniform float gains[3];
      uniform int count;
      in vec3 shade;
      out vec4 color;
      void main() {
        vec2 at = gl_FragCoord.xy / 64.0;
        vec3 sum = shade + texture(maps[0], at).rgb - texture(maps[1], at).rgb;
        sum += texture(sky, vec3(0.4 * at, 1.0)).rgb + texture(layers, vec3(at, count)).rgb;
        for (int i = 0; i < 2; i++) sum += lights[i].color * (lights[i].on.y ? gains[i + 1] : 0.1);
        color = vec4(0.25 * sum, texture(shadow, vec3(at, 0.5)));
      }`,
  },
};

for (const program of [EVERYTHING, ...examples().filter(({ id }) => id.startsWith('webgl'))]) {
  test(`${program.id} draws the same through WebGL and WebGPU`, async () => {
    assert.equal(await page.call('compareDrawing', program), 'same');
  });
}

test('the comparison notices a picture that is upside down', async () => {
  const options = { ...EVERYTHING.options, disable: 'opengl-window-origin' };
  assert.match(await page.call('compareDrawing', { ...EVERYTHING, options }), /^different/);
});

test('each set of uniforms keeps its own values, over the initialisers', async () => {
  const source = `#version 430
    layout(local_size_x = 1) in;
    layout(std430) buffer Data { float data[]; };
    layout(r32f) uniform image2D image;
    layout(std140) uniform Step { float size; } steps[2];
    uniform int index;
    uniform float base = 100.0;
    void main() {
      data[index] += base + steps[1].size - steps[0].size + imageLoad(image, ivec2(0)).x;
      imageStore(image, ivec2(0), vec4(0.5));
    }`;
  const steps: Record<string, number>[] = [
    { index: 0, 'Step[0].size': 10, 'Step[1].size': 30 },
    { index: 1, base: 200 },
  ];
  assert.deepEqual(await page.call('compute', source, [1, 2], steps), [121, 202.5]);
  await assert.rejects(page.call('compute', source, [1], [{ bass: 1 }]), /no uniform `bass`/);
  await assert.rejects(page.call('compute', source, [1], [{ image: 1 }]), /takes a texture/);
});

test('the limits hold in a worker, whose stack is the smallest', async () => {
  assert.deepEqual(await page.call('failuresInWorker', TARGETS), []);
});

test('layouts follow the use of each resource, and leave unused groups empty', async () => {
  const reflection = await reflectionOf({
    compute: `#version 450
      layout(local_size_x = 1) in;
      layout(set = 0, binding = 0) buffer From { vec3 from; };
      layout(set = 0, binding = 1) uniform sampler2D heights;
      layout(set = 2, binding = 4, rgba16f) uniform image3D to;
      void main() { imageStore(to, ivec3(0), textureLod(heights, from.xy, 0.0)); }`,
  });
  const texture = { sampleType: 'unfilterable-float', viewDimension: '2d', multisampled: false };
  const storageTexture = { access: 'write-only', format: 'rgba16float', viewDimension: '3d' };
  const groups = bindGroupLayouts(reflection, { unfilterable: ['heights'] });
  assert.deepEqual(
    groups.map(({ entries }) => entries),
    [
      [
        { binding: 0, visibility: 4, buffer: { type: 'read-only-storage' } },
        { binding: 1, visibility: 4, texture },
        { binding: 101, visibility: 4, sampler: { type: 'non-filtering' } },
      ],
      [],
      [{ binding: 4, visibility: 4, storageTexture }],
    ],
  );
  assert.throws(() => bindGroupLayouts(reflection, { unfilterable: ['h'] }), /no such texture/);
});

test('a vertex buffer keeps room for an unused attribute, and must have each used one', async () => {
  const reflection = await reflectionOf({
    vertex: 'attribute mat2 m; attribute vec3 unused; void main() { gl_Position = vec4(m); }',
  });
  const attributes = { unused: 'float32x3', m: 'float16x2' } as const;
  assert.deepEqual(vertexLayouts(reflection, [{ attributes, stepMode: 'instance' }]), [
    {
      arrayStride: 20,
      stepMode: 'instance',
      attributes: [
        { shaderLocation: 0, format: 'float16x2', offset: 12 },
        { shaderLocation: 1, format: 'float16x2', offset: 16 },
      ],
    },
  ]);
  assert.throws(() => vertexLayouts(reflection, []), /no vertex buffer has the attribute `m`/);
});

test('a block refuses a wrong name, index or count', async () => {
  const { uniform_blocks } = await reflectionOf({
    vertex: `#version 300 es
      uniform Taps { vec2 taps[3]; };
      void main() { gl_Position = taps[2].xyxy; }`,
  });
  const data = new BlockData(uniform_blocks[0] as Block);
  data.set('taps[1]', [1, 2, 3, 4]);
  assert.deepEqual([...new Float32Array(data.bytes)], [0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0, 0]);
  assert.throws(() => data.set('tap', [1, 2]), /no member `tap`/);
  assert.throws(() => data.set('taps[3]', [1, 2]), /no member/);
  assert.throws(() => data.set('taps[2]', [1, 2, 3, 4]), /takes 2 numbers/);
  assert.throws(() => data.set('taps', [1, 2, 3]), /up to 3 times 2 numbers/);
});
