import { defineConfig } from "vite";

export default defineConfig({
  // Relative, so that the console also works under a proxy's path.
  base: "./",
  logLevel: "warn",
  resolve: { alias: [{ find: /(?<=\/)sha256\.js$/, replacement: "sha256.browser.ts" }] },
  build: {
    outDir: "../../dist/console",
    emptyOutDir: true,
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: "licences.md" },
    reportCompressedSize: false,
  },
});
