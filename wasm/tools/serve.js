// serve.js FOLDER [PORT]: serves a folder to this computer alone, with no special headers.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };

/**
 * @param {string} folder
 * @param {number} port 0 for any that is free.
 * @returns {Promise<{ address: string, close(): void }>}
 */
export function serve(folder, port = 0) {
  const server = createServer(async (request, response) => {
    try {
      // Parsing as a URL removes each "..", so no path leaves the folder.
      const path = new URL(request.url ?? "/", "http://localhost").pathname.replace(
        /\/$/,
        "/index.html",
      );
      const bytes = await readFile(join(folder, path));
      response.writeHead(200, { "content-type": types[extname(path)] ?? "text/plain" }).end(bytes);
    } catch {
      response.writeHead(404).end();
    }
  });
  return new Promise((resolve, reject) => {
    server.on("error", reject).listen(port, "127.0.0.1", () => {
      const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({
        address: `http://127.0.0.1:${port}/`,
        close: () => server.close().closeAllConnections(),
      });
    });
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [folder, port] = process.argv.slice(2);
  const usual = () => serve(folder, 8000).catch(() => serve(folder));
  try {
    const { address } = await (port ? serve(folder, Number(port)) : usual());
    console.log(`The explorer is at ${address} until you press Ctrl+C.`);
  } catch (error) {
    console.error(`fauxscope: cannot serve on port ${port} (${error}). Choose another, or none.`);
    process.exitCode = 2;
  }
}
