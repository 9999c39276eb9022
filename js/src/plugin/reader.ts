// Reads the files that one import depends on.

import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, normalize, relative, resolve } from 'node:path';
import type { File, IncludeContext, Includer } from '../files.ts';

export class Reader {
  /** The absolute paths of the files that have been read. */
  readonly found = new Set<string>();
  /** Those of the places where an include was not. */
  readonly missing = new Set<string>();

  read(path: string): File {
    const realPath = realpathSync(path);
    this.found.add(realPath);
    return { name: nameOf(realPath), text: readFileSync(realPath, 'utf8') };
  }

  includer(folders: readonly string[]): Includer {
    return (name, context) => {
      for (const path of placesOf(name, context, folders)) {
        if (statSync(path, { throwIfNoEntry: false })?.isFile()) return this.read(path);
        this.missing.add(path);
      }
      return undefined;
    };
  }
}

/** Where the command looks for an include, given these folders with `-I`. */
function placesOf(name: string, context: IncludeContext, folders: readonly string[]): string[] {
  if (name.startsWith('/')) {
    return [...folders.map((root) => resolve(join(root, normalize(name)))), resolve(name)];
  }
  const searched = context.isQuoted ? [dirname(context.from), ...folders] : folders;
  return searched.map((folder) => resolve(folder, name));
}

/** What diagnostics call a file. An absolute path would get into the output with `g`. */
export function nameOf(path: string): string {
  return relative('.', path);
}
