import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: { chunkSizeWarningLimit: 1000 }, // three.js is one large piece
  // With `npm run dev`, the page reaches the game's server through Vite's.
  server: { proxy: { "/hindsight/": { target: "http://127.0.0.1:8080", ws: true } } },
});
