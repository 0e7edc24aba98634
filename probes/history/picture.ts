// A picture that a model with vision can read and no model can guess: four stripes, in one of 360 orders.

import { randomInt } from "node:crypto";
import { crc32, deflateSync } from "node:zlib";

const palette = {
  red: [255, 0, 0],
  green: [0, 160, 0],
  blue: [0, 0, 255],
  yellow: [255, 255, 0],
  black: [0, 0, 0],
  white: [255, 255, 255],
};
export type Colour = keyof typeof palette;
const colours = Object.keys(palette) as Colour[];

const stripeWidth = 32;
const height = 64;

export function newStripes(): Colour[] {
  const left = [...colours];
  return Array.from({ length: 4 }, () => left.splice(randomInt(left.length), 1)).flat();
}

/** Whether the text names these colours in a row. */
export function namesStripes(text: string, stripes: Colour[]): boolean {
  const named = text.toLowerCase().match(new RegExp(colours.join("|"), "g")) ?? [];
  return named.join().includes(stripes.join());
}

/** A PNG in base64. A `comment` makes the file longer and leaves the picture as it is. */
export function draw(stripes: Colour[], comment?: string): string {
  const header = Buffer.from([0, 0, 0, stripes.length * stripeWidth, 0, 0, 0, height, 8, 2, 0, 0, 0]);
  const row = [0, ...stripes.flatMap((colour) => Array(stripeWidth).fill(palette[colour]).flat())];
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", header),
    ...(comment ? [chunk("tEXt", Buffer.from(`Comment\0${comment}`))] : []),
    chunk("IDAT", deflateSync(Buffer.from(Array(height).fill(row).flat()))),
    chunk("IEND", Buffer.alloc(0)),
  ]).toString("base64");
}

function chunk(type: string, data: Buffer): Buffer {
  const framed = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(framed.subarray(4, -4)), framed.length - 4);
  return framed;
}
