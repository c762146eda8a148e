// Turns options into the engine's requests, and its replies into results, as engine/wire.hpp does.
import { FauxscopeError } from "./errors.js";
import type { InputPicture, ObjectRow, Picture, Pixels, RecipeOptions, Sample } from "./types.js";

const arrayTypes = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
};

type WireImage = Omit<Picture, "data"> & { dtype: keyof typeof arrayTypes; blob: number };

interface WireTable {
  columns: string[];
  textual: boolean[];
  texts: string[];
  blob: number;
}

export const outputNames = ["clean", "dyes", "sharp"] as const;

export interface WireSample extends Record<(typeof outputNames)[number], WireImage | null> {
  image: WireImage;
  preview: WireImage | null;
  layerNames: string[];
  layers: WireImage[];
  objects: WireTable;
  drawnKeys: string[];
  drawnValues: number[];
  notes: string[];
}

/** The name under which a learned file goes that was given as bytes. */
export const learnedName = "learned.safetensors";

export function specOf({ model, preset, learned, recipe, set = {}, seed }: RecipeOptions): object {
  if (typeof seed === "number" && seed > Number.MAX_SAFE_INTEGER)
    throw new FauxscopeError(
      "ParameterError",
      `seed is ${seed}, which a number cannot hold exactly. Give a BigInt.`,
    );
  return {
    model,
    preset,
    learned: typeof learned === "object" ? learnedName : learned,
    recipe: typeof recipe === "object" ? JSON.stringify(recipe) : recipe,
    settings: Object.entries(set).map(([key, value]) => `${key}=${String(value)}`),
    seed: seed?.toString(),
  };
}

/** Appends the picture's values to `blobs`, as the type that the engine holds them in. */
export function packPicture(
  { data, ...info }: InputPicture,
  Held: typeof Float32Array | typeof Uint32Array,
  blobs: Uint8Array[],
): object {
  const dtype = Object.entries(arrayTypes).find(([, Type]) => data instanceof Type)?.[0];
  return { ...info, dtype, blob: blobs.push(new Uint8Array(new Held(data).buffer)) - 1 };
}

function rowsOf({ columns, textual, texts, blob }: WireTable, blobs: ArrayBuffer[]): ObjectRow[] {
  const cells = new Float64Array(blobs[blob]);
  return Array.from({ length: cells.length / columns.length }, (_, row) => {
    const cell = (column: number) => cells[row * columns.length + column];
    const entries = columns.map((name, i) => [name, textual[i] ? texts[cell(i)] : cell(i)]);
    return Object.fromEntries(entries) as ObjectRow;
  });
}

function rgbaOf({ shape: [, height, width], blob }: WireImage, blobs: ArrayBuffer[]) {
  const planes = new Uint8Array(blobs[blob]);
  const count = width * height;
  const data = new Uint8ClampedArray(4 * count).fill(255);
  for (let channel = 0; channel < 3; ++channel)
    for (let i = 0; i < count; ++i) data[4 * i + channel] = planes[channel * count + i];
  return { data, width, height };
}

function pictureOf<Data extends Pixels>(image: WireImage, data: Data): Picture<Data> {
  const { frames, channels, shape, spacingUm, frameIntervalS, rgb } = image;
  return { data, frames, channels, shape, spacingUm, frameIntervalS, rgb };
}

export function sampleOf(reply: WireSample, blobs: ArrayBuffer[]): Sample {
  const floats = (image: WireImage) => pictureOf(image, new Float32Array(blobs[image.blob]));
  const layers = reply.layers.map((layer) => pictureOf(layer, new Uint32Array(blobs[layer.blob])));
  const sample: Sample = {
    image: pictureOf(reply.image, new arrayTypes[reply.image.dtype](floats(reply.image).data)),
    layers: Object.fromEntries(reply.layerNames.map((name, i) => [name, layers[i]])),
    objects: rowsOf(reply.objects, blobs),
    drawn: Object.fromEntries(reply.drawnKeys.map((key, i) => [key, reply.drawnValues[i]])),
    notes: reply.notes,
  };
  if (layers.length > 0) sample.labels = layers[0];
  for (const name of outputNames) if (reply[name]) sample[name] = floats(reply[name]);
  if (reply.preview) sample.preview = rgbaOf(reply.preview, blobs);
  return sample;
}
