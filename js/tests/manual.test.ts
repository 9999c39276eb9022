// The archive in an empty folder, used as the README and the manual say.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { colorsAt, eventually, launch } from './support/browser.ts';
import { codeBlocks, follow } from './support/manual.ts';
import { Project } from './support/project.ts';
import { serve } from './support/vite.ts';

const README = 'js/README.md';

const project = Project.create();
const browser = await launch();
after(() => browser.close());

/** Opens the page that Vite serves, and returns the modules that it has fetched. */
async function assertTriangle(command: 'dev' | 'preview'): Promise<string[]> {
  await using server = await serve(project, command);
  await using page = await browser.newPage();
  const fetched = new Set<string>();
  page.on('request', (request) =>
    fetched.add(/(lean|full)\b.*\.wasm/.exec(request.url())?.[1] ?? ''),
  );
  page.on('pageerror', (error) => console.error(error));
  await page.goto(server.url);
  await eventually(async () => {
    const [top = [], bottom = [], corner] = await colorsAt(page.locator('canvas'), [
      [0.5, 0.15],
      [0.5, 0.9],
      [0.1, 0.1],
    ]);
    const [red = 0, green = 0, blue] = top;
    assert.ok(Math.abs(red - 226) < 4 && Math.abs(green - 113) < 4 && blue === 0, `${top}`);
    assert.ok(Math.abs((bottom[0] ?? 0) - 14) < 4, `${bottom}`);
    assert.deepEqual(corner, [0, 0, 0]);
  });
  return [...fetched].filter(Boolean);
}

async function assertServedAndBuilt(modules: string[]): Promise<void> {
  assert.deepEqual(await assertTriangle('dev'), modules);
  project.succeeds('npx vite build');
  assert.deepEqual(await assertTriangle('preview'), modules);
}

test('the README works from Node', () => {
  assert.equal(follow(README, project), 1);
});

test('the pages about the package work from Node', () => {
  assert.equal(follow('docs/hosting/javascript.md', project.folder()), 4);
  assert.equal(follow('docs/hosting/webgpu.md', project.folder()), 1);
});

test("the README's Vite project draws, and loads no translator", async () => {
  project.install('vite');
  await assertServedAndBuilt([]);
});

test('it draws with a translation at run time, without the plugin, from the lean module', async () => {
  const texts = ['triangle.vert', 'triangle.frag'].map((name) =>
    JSON.stringify(project.read(name)),
  );
  const lines = [`const [vertex, fragment] = [${texts}];`, codeBlocks(README).at(-1)?.text];
  const main = project.read('main.js').replace(/import triangle .*/, lines.join('\n'));
  project.write({ 'main.js': main, 'vite.config.mjs': 'export default {};' });
  await assertServedAndBuilt(['lean']);
});

test("the manual's compute shader runs", async () => {
  const folder = project.folder({ 'index.html': '<!doctype html>' });
  follow('docs/hosting/webgpu.md', folder);
  await using server = await serve(folder, 'dev');
  await using page = await browser.newPage();
  await page.goto(server.url);
  const scaled = await page.evaluate(async (url) => {
    const { scale } = await import(url);
    const device = await ((await navigator.gpu.requestAdapter()) as GPUAdapter).requestDevice();
    const { STORAGE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const buffer = device.createBuffer({ size: 16, usage: STORAGE | COPY_SRC | COPY_DST });
    const result = device.createBuffer({ size: 16, usage: COPY_DST | MAP_READ });
    device.queue.writeBuffer(buffer, 0, new Float32Array([1, 2, 3, 4]));
    await scale(device, buffer, 3);
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, result, 0, 16);
    device.queue.submit([encoder.finish()]);
    await result.mapAsync(GPUMapMode.READ);
    return [...new Float32Array(result.getMappedRange())];
  }, '/scale.js');
  assert.deepEqual(scaled, [3, 6, 9, 12]);
});
