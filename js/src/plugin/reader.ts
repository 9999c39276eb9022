// Reads the files that one import depends on.

import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { File, Includer } from '../files.ts';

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

  /** Looks for `"name"` beside the including file and then in `folders`, and for `<name>` in those. */
  includer(folders: readonly string[]): Includer {
    return (name, { from, isQuoted }) => {
      for (const folder of isQuoted ? [dirname(from), ...folders] : folders) {
        const path = resolve(join(folder, name));
        if (statSync(path, { throwIfNoEntry: false })?.isFile()) return this.read(path);
        this.missing.add(path);
      }
      return undefined;
    };
  }
}

/** What diagnostics call a file. An absolute path would get into the output with `g`. */
export function nameOf(path: string): string {
  return relative('.', path);
}
