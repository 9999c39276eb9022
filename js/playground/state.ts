// Everything that the page shows, and the link that holds it.

export const TARGETS = {
  wgsl: 'WGSL',
  essl: 'ESSL',
  glsl: 'GLSL',
  spirv: 'SPIR-V',
  hlsl: 'HLSL',
  msl: 'MSL',
} as const;

/** What can be shown of a target's translation, besides its code. */
export const VIEWS = { reflection: 'Reflection', passes: 'Passes' } as const;

export interface State {
  source: string;
  rules: string;
  stage: 'vertex' | 'fragment' | 'compute';
  optimize: boolean;
  minify: boolean;
  target: keyof typeof TARGETS;
  view: 'code' | keyof typeof VIEWS;
  /** The pass whose change is shown. */
  pass: string;
}

export const BLANK: State = {
  source: '',
  rules: '',
  stage: 'fragment',
  optimize: false,
  minify: false,
  target: 'wgsl',
  view: 'code',
  pass: '',
};

const CHOICES: Partial<Record<keyof State, string[]>> = {
  stage: ['vertex', 'fragment', 'compute'],
  target: Object.keys(TARGETS),
  view: ['code', ...Object.keys(VIEWS)],
};

/** The part of a link after `#`, which no server sees. */
export async function toFragment(state: State): Promise<string> {
  const compressed = pipe(JSON.stringify(state), new CompressionStream('deflate-raw'));
  return (await compressed.bytes()).toBase64({ alphabet: 'base64url', omitPadding: true });
}

/** Throws if it is damaged. */
export async function fromFragment(fragment: string): Promise<State> {
  const bytes = Uint8Array.fromBase64(fragment, { alphabet: 'base64url' });
  const stored = await pipe(bytes, new DecompressionStream('deflate-raw')).json();
  const entries = Object.entries(BLANK).map(([key, blank]) => {
    const value = stored[key] ?? blank;
    if (typeof value !== typeof blank || CHOICES[key as keyof State]?.includes(value) === false) {
      throw new TypeError(`the link has a wrong \`${key}\``);
    }
    return [key, value];
  });
  return Object.fromEntries(entries);
}

function pipe(data: BlobPart, transform: GenericTransformStream): Response {
  return new Response(new Blob([data]).stream().pipeThrough(transform));
}
