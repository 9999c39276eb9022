// Chromium, with WebGL and WebGPU on the CPU.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { createServer } from 'vite';
import type * as Page from '../page/index.ts';

export function launch(): Promise<Browser> {
  const find = ['-c', 'command -v chromium'];
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync('sh', find, { encoding: 'utf8' }).trim(),
    args: [
      '--enable-unsafe-webgpu',
      '--use-webgpu-adapter=swiftshader',
      '--enable-unsafe-swiftshader',
      '--enable-features=Vulkan',
      '--use-vulkan=swiftshader',
      '--use-angle=swiftshader',
    ],
  });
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
