// Runs one engine of the npm package. Between the steps of a job it looks for a newer one.
import { Channel, type Packet } from "fauxscope/channel";

export interface Order {
  job: number;
  type: string;
  json: string;
  wasm: WebAssembly.Module;
  /** Those that this worker has not been sent before. */
  files: [path: string, file: Blob][];
}

/** A job's first report has no packet, and says that it was taken up. */
export interface Report {
  job: number;
  packet?: Packet;
  /** Set if the engine can no longer be trusted. */
  crash?: string;
}

const orders: Order[] = [];
let channel: Channel | undefined;
let running = false;

function report(message: Report): void {
  postMessage(message, { transfer: message.packet?.blobs });
}

// Unlike a timer, this is not slowed down when it is called often or from a hidden tab.
const turns = new MessageChannel();
function nextTurn(): Promise<unknown> {
  return new Promise((resolve) => {
    turns.port1.onmessage = resolve;
    turns.port2.postMessage(null);
  });
}

async function serve({ job, type, json, wasm, files }: Order): Promise<void> {
  report({ job });
  channel ??= await Channel.open({ wasm });
  for (const [path, file] of files)
    channel.writeFile(path, new Uint8Array(await file.arrayBuffer()));
  channel.onReply = (packet) => report({ job, packet });
  channel.start(type, json);
  while (orders.length === 0 && channel.step()) await nextTurn();
}

onmessage = async ({ data }: MessageEvent<Order>) => {
  orders.push(data);
  if (running) return;
  running = true;
  for (let order; (order = orders.shift());) {
    const { job } = order;
    await serve(order).catch((error) => report({ job, crash: String(error) }));
  }
  running = false;
};
