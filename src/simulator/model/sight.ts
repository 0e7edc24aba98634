import { inflateSync } from "node:zlib";
import { every, type Image, type Prompt } from "../conversation.ts";

/** By which of red, green and blue are bright. */
const colourNames = ["black", "blue", "green", "cyan", "red", "magenta", "yellow", "white"];
const maxPixelBytes = 2 ** 20;

/** The colours along the top of the newest image, from left to right. */
export function coloursSeen({ messages }: Prompt): string[] {
  const images = [...every("image", messages), ...every("result", messages).flatMap((result) => result.images)];
  const row = topRow(images.at(-1));
  const isBright = (at: number) => Number((row[at] ?? 0) > 127);
  const names = Array.from(
    { length: row.length / 3 },
    (_, pixel) => colourNames[4 * isBright(3 * pixel) + 2 * isBright(3 * pixel + 1) + isBright(3 * pixel + 2)] ?? "",
  );
  return names.filter((name, at) => name !== names[at - 1]);
}

/** Empty for anything but a small, unfiltered RGB PNG. */
function topRow(image: Image | undefined): Uint8Array {
  try {
    const png = Buffer.from(image?.data ?? "", "base64");
    const pixels = inflateSync(png.subarray(png.indexOf("IDAT") + 4), { maxOutputLength: maxPixelBytes });
    const isPlain = png[24] === 8 && png[25] === 2 && pixels[0] === 0;
    return pixels.subarray(1, isPlain ? 1 + 3 * png.readUInt32BE(16) : 1);
  } catch {
    return new Uint8Array();
  }
}
