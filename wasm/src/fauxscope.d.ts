// What Emscripten makes of module.cpp.

export interface Hooks {
  onBlob(bytes: ArrayBuffer): void;
  onReply(type: string, json: string): void;
  locateFile?(): string;
  instantiateWasm?(imports: WebAssembly.Imports, use: (made: WebAssembly.Instance) => void): void;
}

export interface Module {
  blobs: Uint8Array[];
  stringToNewUTF8(text: string): number;
  _free(pointer: number): void;
  _start(type: number, json: number, blobs: number): number;
  _step(): number;
  FS: {
    chdir(path: string): void;
    mkdirTree(path: string): void;
    unlink(path: string): void;
    utime(path: string, accessed: number, changed: number): void;
    writeFile(path: string, bytes: Uint8Array): void;
  };
}

export default function instantiate(hooks: Hooks): Promise<Module>;
