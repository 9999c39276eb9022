// Builds the playground as one file, which also works when it is opened from a disk.

import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';

const path = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export default defineConfig({
  plugins: [viteSingleFile()],
  resolve: { alias: { './urls.ts': path('./module-urls.ts') } },
  build: { outDir: path('../dist/playground'), emptyOutDir: true },
});
