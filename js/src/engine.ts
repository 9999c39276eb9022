// Loads each module once, and keeps an instance of it that is set up for the last options.

import { type Diagnostic, internalError } from './diagnostics.ts';
import { type FindInclude, Instance, type Operation, type Sent } from './instance.ts';
import type { Stage } from './tables.ts';
import { FULL_MODULE, LEAN_MODULE } from './urls.ts';

/** What a pass has made of a shader, in GLSL. */
export interface Change {
  pass: string;
  file: string;
  before: string;
  after: string;
}

/** What `js/wasm/src/reply.rs` sends. */
export interface Reply {
  stages: Stage[];
  diagnostics: Diagnostic[];
  changes: Change[];
  reflectionJson: string;
  /** The code of each of the `stages`. */
  outputs: Sent[];
}

export interface Request {
  operation: Operation;
  options: readonly string[];
  sources: readonly string[];
  findInclude: FindInclude;
}

const LEAN_TARGETS = ['essl', 'glsl', 'wgsl'];

const engines = new Map<URL, Promise<Engine>>();

/** Uses the lean module until some call has needed the full one. */
export async function run(request: Request, target: string | undefined): Promise<Reply> {
  if (!engines.has(FULL_MODULE) && (!target || LEAN_TARGETS.includes(target))) {
    const reply = (await engineFor(LEAN_MODULE)).run(request);
    if (reply.diagnostics[0]?.code !== 'lean') return reply;
  }
  return (await engineFor(FULL_MODULE)).run(request);
}

function engineFor(url: URL): Promise<Engine> {
  let engine = engines.get(url);
  if (!engine) {
    engine = compile(url).then((module) => new Engine(module));
    engines.set(url, engine);
    // The next call tries the network again.
    engine.catch(() => engines.delete(url));
  }
  return engine;
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  if (url.protocol === 'file:' && typeof process === 'object') {
    // An `import` would make bundlers look for this module in a browser.
    return new WebAssembly.Module(process.getBuiltinModule('node:fs').readFileSync(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

export function isRefusal(reply: Reply): boolean {
  return reply.diagnostics.some((diagnostic) => diagnostic.severity === 'error');
}

export class Engine {
  readonly #module: WebAssembly.Module;
  #instance: Instance | undefined;
  /** Those that the instance has accepted last. */
  #options: readonly string[] = [];

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  run(request: Request): Reply {
    try {
      this.#instance ??= new Instance(this.#module);
      return this.#runOn(this.#instance, request);
    } catch (cause) {
      this.#instance = undefined;
      this.#options = [];
      throw internalError(cause);
    }
  }

  #runOn(instance: Instance, { operation, options, sources, findInclude }: Request): Reply {
    if (!areEqual(options, this.#options)) {
      const reply = parseReply(instance.call('configure', options));
      if (isRefusal(reply)) return reply;
      this.#options = options;
    }
    return parseReply(instance.call(operation, sources, findInclude));
  }
}

function areEqual(first: readonly string[], second: readonly string[]): boolean {
  return first.length === second.length && first.every((item, index) => item === second[index]);
}

function parseReply([record, reflectionJson, ...outputs]: Sent[]): Reply {
  const { stages, diagnostics, changes } = JSON.parse(String(record));
  return { stages, diagnostics, changes, reflectionJson: String(reflectionJson), outputs };
}
