// A user's project: a folder outside the repository, with the archive from `js/build` installed.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after } from 'node:test';
import { REPOSITORY } from './records.ts';

const require = createRequire(import.meta.url);

export class Project {
  readonly path: string;

  private constructor(path: string) {
    this.path = path;
  }

  /** It is removed after the tests. */
  static create(): Project {
    const project = new Project(realpathSync(mkdtempSync(join(tmpdir(), 'chamfer project '))));
    after(() => rmSync(project.path, { recursive: true }));
    const { version } = require('chamfer/package.json');
    const archive = join(REPOSITORY, `js/dist/chamfer-${version}.tgz`);
    project.succeeds(`npm install --prefix . --prefer-offline --no-audit "${archive}"`);
    return project;
  }

  /** Installs packages in the versions that the repository has locked. */
  install(...names: string[]): void {
    const versions = names.map((name) => `${name}@${require(`${name}/package.json`).version}`);
    this.succeeds(`npm install --save-dev --prefer-offline --no-audit ${versions.join(' ')}`);
  }

  /** A project in an empty folder of this one, which shares its packages. */
  folder(files: Record<string, string> = {}): Project {
    const project = new Project(mkdtempSync(join(this.path, 'part-')));
    project.write({ 'package.json': '{}', ...files });
    return project;
  }

  write(files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.path, name)), { recursive: true });
      writeFileSync(join(this.path, name), text);
    }
  }

  read(name: string): string {
    return readFileSync(join(this.path, name), 'utf8');
  }

  /** Runs a line of the shell, and returns all that it prints. */
  succeeds(line: string): string {
    return this.#run(line, true);
  }

  fails(line: string): string {
    return this.#run(line, false);
  }

  #run(line: string, shouldSucceed: boolean): string {
    const env = { ...process.env, NO_COLOR: '1', FORCE_COLOR: undefined };
    const run = spawnSync(line, { cwd: this.path, env, shell: true, encoding: 'utf8' });
    const printed = run.stderr.replace(/^npm warn .*\n/gm, '') + run.stdout;
    assert.equal(run.status === 0, shouldSucceed, `\`${line}\` prints:\n${printed}`);
    return printed;
  }
}
