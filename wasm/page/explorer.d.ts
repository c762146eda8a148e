// What Emscripten makes of demo/explorer/hosts/web.cpp.

export interface Host {
  start(lane: number, type: string, json: string): void;
  keep(name: string, bytes: Uint8Array<ArrayBuffer>): void;
  save(name: string, bytes: Uint8Array<ArrayBuffer>): void;
  copy(text: string): void;
  chooseFiles(): void;
  showLink(link: string): void;
  probed(json: string): void;
}

export interface Explorer {
  HEAPU8: Uint8Array;
  _add_argument(size: number): number;
  _open_window(width: number, height: number, dark: boolean, apple: boolean): void;
  _resize(width: number, height: number): void;
  _receive(lane: number): void;
  _drop(): void;
  _paste(): void;
  _open_link(): void;
  _report(): void;
  _frame(): number;
  _probe(): void;
}

export default function instantiate(options: {
  canvas: HTMLCanvasElement;
  host: Host;
  instantiateWasm(imports: WebAssembly.Imports, use: (made: WebAssembly.Instance) => void): void;
}): Promise<Explorer>;
