// The explorer's page: it starts the program and its workers, and passes on the browser's events.
import instantiate, { type Explorer, type Host } from "./explorer.js";
import { copy, droppedFiles, hold, type NamedFile, save } from "./files.js";
import { Lane } from "./lane.js";

const find = <Found extends Element>(selector: string) => document.querySelector(selector) as Found;
const canvas = find<HTMLCanvasElement>("canvas");
const chooser = find<HTMLInputElement>("input");
const files = new Map<string, Blob>();
let explorer: Explorer;
let stopped = false;
let frameDue = false;
let frameTimer = 0;
let probed = "";

function stop(message: string): void {
  if (stopped) return;
  stopped = true;
  find<HTMLElement>("#message").textContent = message;
  find<HTMLElement>("main").hidden = false;
}

/** Says what this browser lacks and what to do about it, if anything. */
function lack(): string | undefined {
  const remedy = "Use a recent Firefox, Chrome, Edge or Safari";
  if (typeof WebAssembly !== "object")
    return `This page needs WebAssembly, which is missing or turned off in this browser. ${remedy}, or leave its strictest security mode for this page.`;
  // These options must be the program's own, for a canvas keeps its first context.
  if (
    !canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false, stencil: false })
  )
    return `This page needs WebGL2, which is missing or turned off in this browser. ${remedy}, and turn on graphics acceleration in its settings.`;
}

async function compile(id: string): Promise<WebAssembly.Module> {
  const response = await fetch(find<HTMLLinkElement>(`#${id}`).href).catch(() => undefined);
  if (!response?.ok)
    throw new Error(
      `Could not load ${id}.wasm. Reload the page. To run it from a disk, open fauxscope.html instead.`,
    );
  return WebAssembly.compile(await response.arrayBuffer()).catch(() => {
    throw new Error(
      "This browser's WebAssembly lacks SIMD or exceptions, or the download is damaged. Reload the page, or update the browser.",
    );
  });
}

/** Draws frames for as long as the program wants them. */
function wake(): void {
  if (frameDue || stopped) return;
  frameDue = true;
  requestAnimationFrame(() => {
    frameDue = false;
    clearTimeout(frameTimer);
    const idleS = explorer._frame();
    find<HTMLElement>("main").hidden = !stopped;
    if (idleS === 0) wake();
    else frameTimer = window.setTimeout(wake, idleS * 1000);
  });
}

/** Hands the program what its next call takes, and has a frame follow that call. */
function give(...parts: (string | ArrayBuffer)[]): Explorer {
  for (const part of parts) {
    const bytes = typeof part === "string" ? new TextEncoder().encode(part) : new Uint8Array(part);
    const place = explorer._add_argument(bytes.length);
    explorer.HEAPU8.set(bytes, place);
  }
  wake();
  return explorer;
}

async function take(found: Promise<NamedFile[]> | NamedFile[]): Promise<void> {
  try {
    const arrived = await found;
    await hold(arrived, files);
    if (arrived.length > 0) give(...arrived.map(([path]) => path))._drop();
  } catch (error) {
    give((error as Error).message)._report();
  }
}

function hostFor(engine: Promise<WebAssembly.Module>): Host {
  const lanes = [0, 1].map(
    (lane) =>
      new Lane(engine, files, ({ type, json, blobs }) => give(type, json, ...blobs)._receive(lane)),
  );
  const refused = "The browser did not let the page copy. Allow it the clipboard, and try again.";
  return {
    start: (lane, type, json) => lanes[lane].start(type, json),
    keep: (name, bytes) => files.set(name, new Blob([bytes])),
    save: (name, bytes) => save(name, new Blob([bytes])),
    copy: (text) => void copy(text).catch(() => give(refused)._report()),
    chooseFiles: () => chooser.click(),
    showLink: (link) => history.replaceState(null, "", link),
    probed: (json) => (probed = json),
  };
}

function listen(): void {
  const inputs = [
    "keydown",
    "keyup",
    "keypress",
    "mousedown",
    "mouseup",
    "mousemove",
    "mouseout",
    "touchstart",
    "touchmove",
    "touchend",
    "wheel",
    "blur",
  ];
  for (const type of inputs) addEventListener(type, wake, { capture: true, passive: true });
  // A drag goes on when the pointer leaves the window.
  canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
  canvas.addEventListener("webglcontextlost", () =>
    stop("The browser took away the graphics. Reload the page: its address holds your recipe."),
  );
  addEventListener("error", ({ error }) => {
    // Errors of the browser's extensions arrive here too.
    if (/RuntimeError|WebAssembly/.test(String(error)))
      stop(`The explorer stopped (${error}). Reload the page: its address holds your recipe.`);
  });
  onresize = () => give()._resize(innerWidth, innerHeight);
  onhashchange = () => give(location.hash)._open_link();
  document.onpaste = ({ clipboardData }) => give(clipboardData?.getData("text") ?? "")._paste();
  chooser.onchange = () => {
    void take([...(chooser.files ?? [])].map((file) => [file.name, file]));
    chooser.value = "";
  };
  for (const type of ["dragover", "dragleave", "drop"] as const)
    addEventListener(
      type,
      (event) => {
        event.preventDefault();
        document.body.classList.toggle("dropping", type === "dragover");
        if (type === "drop" && event.dataTransfer) void take(droppedFiles(event.dataTransfer));
      },
      true,
    );
}

async function start(): Promise<void> {
  const missing = lack();
  if (missing) return stop(missing);
  const engine = compile("fauxscope");
  engine.catch((error) => stop(error.message));
  const program = await compile("explorer");
  explorer = await new Promise((resolve, reject) => {
    instantiate({
      canvas,
      host: hostFor(engine),
      instantiateWasm: (imports, use) =>
        void WebAssembly.instantiate(program, imports).then(use, reject),
    }).then(resolve, reject);
  });
  const dark = !matchMedia("(prefers-color-scheme: light)").matches;
  give(location.href.split("#")[0])._open_window(
    innerWidth,
    innerHeight,
    dark,
    /Mac|iPad/.test(navigator.userAgent),
  );
  give(location.hash)._open_link();
  listen();
  Object.assign(window, { probeExplorer: () => (explorer._probe(), JSON.parse(probed)) });
}

start().catch((error) => stop(error.message));
