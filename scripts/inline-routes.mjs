import { build } from 'esbuild';

/** An esbuild plugin that inlines the client's routes as JSON, which excludes zod and the schemas from the bundle. */
export const inlineRoutesPlugin = {
  name: 'inline-routes',
  setup({ onLoad }) {
    onLoad({ filter: /client[\\/]src[\\/]routes\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({ entryPoints: [path], bundle: true, format: 'esm', write: false });
      const base64Source = Buffer.from(outputFiles[0].contents).toString('base64');
      const { routes } = await import(`data:text/javascript;base64,${base64Source}`);
      return { contents: `export const routes = ${JSON.stringify(routes)};` };
    });
  },
};
