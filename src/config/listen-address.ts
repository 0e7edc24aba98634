export interface ListenAddress {
  host?: string;
  port: number;
}

export const listenAddressForm = "must be PORT or HOST:PORT, such as 8787 or 0.0.0.0:8787";

/** Also takes the URL that the gateway was given for it. */
export function parseListenAddress(text: string): ListenAddress | undefined {
  const [, host, port] = /^(?:http:\/\/)?(?:(\[[\da-f:.]+\]|[\w.-]*):)?(\d{1,5})\/?$/i.exec(text.trim()) ?? [];
  return port && Number(port) <= 65_535 ? { host: host || undefined, port: Number(port) } : undefined;
}
