import { plugin } from './index.ts';

export type { PluginOptions } from './index.ts';

export default plugin.vite;
