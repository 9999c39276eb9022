// Shaders that are very deep or very large, for Node and for Chromium.

import { ChamferError, type Options, type Target, translate } from 'chamfer';

function inMain(body: string): string {
  return `#version 300 es
    uniform float u; uniform int n; uniform int a[2];
    void main() { float x = u; int i = n; ${body} gl_Position = vec4(x, i, 0, 1); }`;
}

/** Each way to nest, `depth` deep. */
export function nestings(depth: number): string[] {
  const around = (before: string, open: string, inside: string, close: string): string =>
    inMain(`${before}${open.repeat(depth)}${inside}${close.repeat(depth)};`);
  return [
    around('x = ', '(', 'u', ')'),
    around('x = ', 'sin(', 'u', ')'),
    around('i = ', 'a[', 'n', ']'),
    around('x = ', '- ', 'u', ''),
    around('', 'x = ', 'u', ''),
    around('x = ', 'n == 1 ? 2.0 : ', 'u', ''),
    around('', '{', 'x++;', '}'),
    around('', 'if (u > x) ', 'x++', ''),
    around('', 'while (u > x++) {', 'x++;', '}'),
    around('', 'switch (n) { case 1: ', 'x++;', '}'),
    around('\n#if ', '(', '1', ')').replace('); gl_', ')\n#endif\ngl_'),
    around('\n#define F(x) x\nx = ', 'F(', 'u', ')'),
  ];
}

function longChains(): string[] {
  const calls = Array.from({ length: 3000 }, (_, it) => `float f${it + 1}() { return f${it}(); }`);
  const macros = Array.from({ length: 3000 }, (_, it) => `#define M${it + 1} M${it}\n`);
  const arms = Array.from({ length: 2000 }, (_, it) => `if (n == ${it}) x = ${it}.0; else `);
  return [
    inMain(`x = u${' + u * x'.repeat(10_000)};`),
    inMain(`x = (u${', x += u'.repeat(10_000)});`),
    inMain(`${arms.join('')} x = 0.5;`),
    inMain(`\n#define M0 u\n${macros.join('')} x = M3000;`),
    inMain('x = f3000();').replace('void', `float f0() { return u; } ${calls.join('')} void`),
  ];
}

/** `translated`, or the code and the text of the first error. */
export async function outcome(vertex: string, options: Options & { target: Target }) {
  try {
    await translate({ vertex }, options);
    return 'translated';
  } catch (error) {
    if (!(error instanceof ChamferError)) throw error;
    const first = error.diagnostics.find(({ severity }) => severity === 'error');
    return [first?.code, first?.message, first?.notes].join(': ');
  }
}

/** What goes wrong with the deepest code that the limits allow, and with code beyond them. */
export async function failuresOfDepth(targets: Target[]): Promise<string[]> {
  const failures: string[] = [];
  const expect = async (texts: string[], wanted: RegExp, options: Options & { target: Target }) => {
    for (const [index, text] of texts.entries()) {
      const found = await outcome(text, options);
      if (!wanted.test(found)) failures.push(`${JSON.stringify(options)} ${index}: ${found}`);
    }
  };
  await expect(nestings(100_000), /the limit `Max/, { target: 'essl' });
  for (const target of targets) {
    await expect([...nestings(250), ...longChains()], /^translated|nested so deeply/, { target });
  }
  await expect(nestings(250), /^translated/, { target: 'glsl', optimize: true, harden: true });
  const ending = nestings(250).filter((text) => !text.includes('while'));
  await expect(ending, /^translated/, { target: 'glsl', optimize: true, checkMeaning: true });
  return failures;
}
