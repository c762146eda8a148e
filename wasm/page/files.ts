// Files that come into the page, and those that leave it for the user's disk.

const mostFiles = 5000;
const mostBytes = 2 ** 29;

export type NamedFile = [path: string, file: Blob];

async function collect(entry: FileSystemEntry, found: NamedFile[]): Promise<void> {
  if (found.length >= mostFiles)
    throw new Error(`That is more than ${mostFiles} files. Drop fewer.`);
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    found.push([entry.fullPath.slice(1), file]);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const nextBatch = () =>
    new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let batch; (batch = await nextBatch()).length > 0;)
    for (const child of batch) await collect(child, found);
}

/** The files of a drop, with those in its folders. Call it within the event. */
export async function droppedFiles(drop: DataTransfer): Promise<NamedFile[]> {
  const items = [...drop.items].map((item) => [item.webkitGetAsEntry(), item.getAsFile()] as const);
  const found: NamedFile[] = [];
  for (const [entry, file] of items) {
    if (entry?.isDirectory) await collect(entry, found);
    else if (file) found.push([file.name, file]);
  }
  return found;
}

/**
 * Adds copies to `held`, since a file that changes on disk can no longer be read. Throws, and adds
 * none, if they are too large or cannot be read.
 */
export async function hold(files: NamedFile[], held: Map<string, Blob>): Promise<void> {
  const bytes = [...new Map([...held, ...files]).values()].reduce(
    (sum, file) => sum + file.size,
    0,
  );
  if (bytes > mostBytes)
    throw new Error(
      `With ${files[0][0]}, the page would hold ${Math.ceil(bytes / 2 ** 20)} MiB of files, past its limit of ${mostBytes / 2 ** 20} MiB. ` +
        "Crop the images, reload the page to let go of earlier ones, or use the command line.",
    );
  const copies: NamedFile[] = [];
  for (const [path, file] of files) {
    const copy = await new Response(file.stream()).blob().catch(() => {
      throw new Error(`Cannot read ${path}. Check that it is still there.`);
    });
    copies.push([path, copy]);
  }
  for (const [path, copy] of copies) held.set(path, copy);
}

export function save(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copy(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page served without TLS, as on a classroom's network, has only the older way.
  const area = document.body.appendChild(
    Object.assign(document.createElement("textarea"), { value: text }),
  );
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  if (!copied) throw new Error("refused");
}
