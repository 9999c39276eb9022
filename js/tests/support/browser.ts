// Chromium, with WebGL and WebGPU on the CPU.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Browser, chromium, type Locator } from 'playwright-core';
import { createServer } from 'vite';
import type * as Page from '../page/index.ts';

export function launch(): Promise<Browser> {
  const find = ['-c', 'command -v "$0"', process.env.CHROMIUM ?? 'chromium'];
  return chromium.launch({
    executablePath: execFileSync('sh', find, { encoding: 'utf8' }).trim(),
    args: [
      '--enable-unsafe-webgpu',
      '--use-webgpu-adapter=swiftshader',
      '--enable-unsafe-swiftshader',
      '--enable-features=Vulkan',
      '--use-vulkan=swiftshader',
      '--use-angle=swiftshader',
      // On a busy machine, compiling a large shader for the CPU can look like a hang.
      '--disable-gpu-watchdog',
    ],
  });
}

/** Repeats an assertion until it holds. After a minute, it throws what that has thrown. */
export async function eventually(assertion: () => Promise<void>): Promise<void> {
  const deadline = Date.now() + 60_000;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(100);
    }
  }
}

/** The red, green and blue on the screen at each place, which runs from 0 to 1 from the top left. */
export async function colorsAt(element: Locator, places: [number, number][]): Promise<number[][]> {
  const png = [...(await element.screenshot())];
  return element.evaluate(
    async (_, { png, places }) => {
      const picture = await createImageBitmap(new Blob([new Uint8Array(png)]));
      const { width, height } = picture;
      const context = new OffscreenCanvas(width, height).getContext('2d');
      context?.drawImage(picture, 0, 0);
      const pixels = places.map(([x, y]) => context?.getImageData(x * width, y * height, 1, 1));
      return pixels.map((pixel) => [...(pixel?.data ?? [])].slice(0, 3));
    },
    { png, places },
  );
}

type Functions = typeof Page;

export interface TestPage {
  /** Calls a function of `tests/page` in the browser. */
  call<Name extends keyof Functions>(
    name: Name,
    ...values: Parameters<Functions[Name]>
  ): Promise<Awaited<ReturnType<Functions[Name]>>>;
  close(): Promise<void>;
}

export async function openTestPage(): Promise<TestPage> {
  const server = await createServer({
    root: join(import.meta.dirname, '../page'),
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, ws: false },
    optimizeDeps: { noDiscovery: true },
  });
  await server.listen();
  const browser = await launch();
  const page = await browser.newPage();
  await page.goto(server.resolvedUrls?.local[0] ?? '');
  return {
    call: (name, ...values) =>
      page.evaluate(`import('/index.ts').then((it) => it.${name}(...${JSON.stringify(values)}))`),
    async close() {
      await browser.close();
      await server.close();
    },
  };
}
