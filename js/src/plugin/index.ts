// The plugin for bundlers. The manual is `docs/translating/bundlers.md`.

import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { createUnplugin, type UnpluginFactory } from 'unplugin';
import { ChamferError } from '../diagnostics.ts';
import { type CompileOptions, compile } from './module.ts';
import { Reader } from './reader.ts';
import { ASSET_ID, parseRequest, SHADER_ID, splitQuery } from './request.ts';

export type PluginOptions = CompileOptions & {
  /** The imports that are shaders. By default, those that end in a stage's suffix or `.glsl`. */
  files?: RegExp;
};

const factory: UnpluginFactory<PluginOptions | undefined> = (pluginOptions = {}, { framework }) => {
  const { files = SHADER_ID, ...options } = pluginOptions;
  /** What each import has looked at, when it was last compiled. */
  const readers = new Map<string, Reader>();
  return {
    name: 'chamfer',
    enforce: 'pre',
    transform: {
      filter: { id: { include: files, exclude: ASSET_ID } },
      async handler(text, id) {
        const reader = new Reader();
        readers.set(id, reader);
        try {
          const { code, warnings } = await compile(parseRequest(id), text, options, reader);
          for (const warning of warnings) this.warn(warning.rendered.trimEnd());
          return { code, map: { mappings: '' } };
        } catch (error) {
          if (!(error instanceof ChamferError)) throw error;
          // webpack shows only the stack.
          throw framework === 'webpack'
            ? Object.assign(error, { stack: error.message })
            : located(error);
        } finally {
          for (const path of reader.found) this.addWatchFile(path);
        }
      },
    },
    // Rollup knows no queries.
    rollup: {
      async resolveId(id, importer, resolveOptions) {
        const [path, query] = splitQuery(id);
        if (!query || !files.test(id)) return null;
        const resolved = await this.resolve(path, importer, resolveOptions);
        return resolved && { ...resolved, id: `${resolved.id}?${query}` };
      },
      load(id) {
        const [path, query] = splitQuery(id);
        if (!query || !files.test(id) || ASSET_ID.test(id)) return null;
        this.addWatchFile(path);
        return readFile(path, 'utf8');
      },
    },
    vite: {
      // Vite forgets the watched files of a module that has failed, and watches no missing file.
      hotUpdate({ file, modules }) {
        const path = resolve(file);
        const affected = new Set(modules);
        for (const [id, { found, missing }] of readers) {
          const module = this.environment.moduleGraph.getModuleById(id);
          if (module && (found.has(path) || missing.has(path))) {
            this.environment.moduleGraph.invalidateModule(module);
            affected.add(module);
          }
        }
        return [...affected];
      },
    },
  };
};

/** The error in the form from which Vite and Rollup show a place. It has no use for a stack. */
function located({ diagnostics, message }: ChamferError): Error {
  const first = diagnostics.find((diagnostic) => diagnostic.severity === 'error');
  const at = first?.location;
  const loc = at ? { file: resolve(at.file), line: at.line, column: at.column } : undefined;
  // Vite's overlay shows only a frame whose gutter is in ASCII.
  const frame = message.replace(/^( *\d* )│/gm, '$1|').replace(/^( +)┌─/gm, '$1-->');
  return Object.assign(new Error(first?.message), { loc, frame, stack: '' });
}

export const plugin = createUnplugin(factory);
