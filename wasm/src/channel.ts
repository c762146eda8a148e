import { FauxscopeError } from "./errors.js";
import instantiate, { type Hooks, type Module } from "./fauxscope.js";

/** A message to or from the engine; `engine/messages.hpp` defines them. */
export interface Packet {
  type: string;
  json: string;
  blobs: ArrayBuffer[];
}

export interface LoadOptions {
  /** `fauxscope.wasm`, compiled or by its address, where it does not lie beside this script. */
  wasm?: WebAssembly.Module | URL | string;
}

/** The engine, one step at a time, for hosts that drop stale jobs or stream their replies. */
export class Channel {
  /** Called from within `step`. It must not throw. */
  onReply: (reply: Packet) => void = () => {};
  #module!: Module;
  #changes = 0;

  static async open({ wasm }: LoadOptions = {}) {
    if (typeof WebAssembly !== "object")
      throw new FauxscopeError("Error", "fauxscope needs WebAssembly, which is turned off here.");
    const channel = new Channel();
    const blobs: ArrayBuffer[] = [];
    const hooks: Hooks = {
      onBlob: (bytes) => blobs.push(bytes),
      onReply: (type, json) => channel.onReply({ type, json, blobs: blobs.splice(0) }),
    };
    channel.#module = await new Promise<Module>((resolve, reject) => {
      if (wasm instanceof WebAssembly.Module)
        hooks.instantiateWasm = (imports, use) =>
          void WebAssembly.instantiate(wasm, imports).then(use, reject);
      else if (wasm) hooks.locateFile = () => String(wasm);
      instantiate(hooks).then(resolve, reject);
    });
    channel.#module.FS.mkdirTree("/files");
    channel.#module.FS.chdir("/files");
    return channel;
  }

  /** Drops the present job for this one. */
  start(type: string, json: string, blobs: Uint8Array[] = []): void {
    const module = this.#module;
    const typeText = module.stringToNewUTF8(type);
    const jsonText = module.stringToNewUTF8(json);
    module.blobs = blobs;
    const started = module._start(typeText, jsonText, blobs.length);
    module.blobs = [];
    module._free(typeText);
    module._free(jsonText);
    if (!started)
      throw new FauxscopeError("LimitError", "The arrays do not fit in memory. Give fewer.");
  }

  /** Does some of the job, and returns whether any remains. */
  step(): boolean {
    return this.#module._step() !== 0;
  }

  /** Puts a file where requests can name it by `path`. It stays in memory. */
  writeFile(path: string, bytes: Uint8Array): void {
    const { FS } = this.#module;
    try {
      FS.mkdirTree(`/files/${path.slice(0, path.lastIndexOf("/") + 1)}`);
      FS.writeFile(`/files/${path}`, bytes);
    } catch {
      throw new FauxscopeError(
        "FileError",
        `Cannot hold a file as '${path}'. Give it another name.`,
      );
    }
    // The engine knows a changed file by its time, and a browser's clock may be too coarse.
    this.#changes += 1000;
    FS.utime(`/files/${path}`, this.#changes, this.#changes);
  }

  removeFile(path: string): void {
    this.#module.FS.unlink(`/files/${path}`);
  }
}
