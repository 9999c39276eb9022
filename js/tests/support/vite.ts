// A project's own Vite, started as its user starts it.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Project } from './project.ts';

export interface Server extends AsyncDisposable {
  url: string;
}

export async function serve(project: Project, command: 'dev' | 'preview'): Promise<Server> {
  const manifest = createRequire(`${project.path}/`).resolve('vite/package.json');
  const words = [join(manifest, '../bin/vite.js'), command, '--host', '127.0.0.1', '--port', '0'];
  const env = { ...process.env, NO_COLOR: '1' };
  const child = spawn(process.execPath, words, { cwd: project.path, env });
  const exited = once(child, 'exit');
  let printed = '';
  const url = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer): void => {
      printed += chunk;
      const found = /http:\/\/127\.0\.0\.1:\d+\//.exec(printed);
      if (found) resolve(found[0]);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    exited.then(() => reject(new Error(`Vite has ended:\n${printed}`)));
  });
  return {
    url,
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
    },
  };
}
