/** The forms in which an endpoint may echo a secret, other than escaped. */
export function encodings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Inside a longer value the secret may begin at any of three offsets, and its edges blend with their neighbours.
  const base64 = [0, 1, 2].flatMap((skip) => {
    const whole = bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3));
    return [whole.toString("base64"), whole.toString("base64url")];
  });
  const hex = bytes.toString("hex");
  return [secret, decode(secret).plain, ...base64, hex, hex.toUpperCase()];
}

const escapes =
  /\\+u([\da-f]{4})|\\+x([\da-f]{2})|%(?:25)*([\da-f]{2})|&#x([\da-f]{1,4});|&#(\d{1,5});|&(amp|lt|gt|quot);|\\+(.?)|./gis;
const entities: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"' };

/** The text without escapes for JSON, URLs or HTML, and where each of its characters began. */
export function decode(text: string): { plain: string; starts: number[] } {
  let plain = "";
  const starts: number[] = [];
  for (const match of text.matchAll(escapes)) {
    const [whole, unicode, byte, percent, hexEntity, decimal, entity, escaped] = match;
    const hex = unicode ?? byte ?? percent ?? hexEntity;
    if (hex ?? decimal) plain += String.fromCharCode(hex ? Number.parseInt(hex, 16) : Number(decimal));
    else plain += entity ? entities[entity.toLowerCase()] : escaped || whole[0];
    starts.push(match.index);
  }
  return { plain, starts };
}
