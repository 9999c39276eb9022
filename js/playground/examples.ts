import blocks from './examples/blocks.glsl?raw';
import ripple from './examples/ripple.frag?raw';
import skin from './examples/skin.vert?raw';
import sphere from './examples/sphere.frag?raw';
import sphereRules from './examples/sphere.rules?raw';
import sum from './examples/sum.comp?raw';
import { BLANK, type State } from './state.ts';

export const FIRST_EXAMPLE: State = { ...BLANK, source: blocks };

export const EXAMPLES: Record<string, State> = {
  Shadertoy: FIRST_EXAMPLE,
  'WebGL 1 texture': { ...BLANK, source: ripple },
  'Rewrite rules': {
    ...BLANK,
    source: sphere,
    rules: sphereRules,
    view: 'passes',
    pass: 'apply-rules',
  },
  'OpenGL skinning': { ...BLANK, source: skin, stage: 'vertex', target: 'hlsl' },
  'Vulkan compute': { ...BLANK, source: sum, stage: 'compute', target: 'msl' },
};
