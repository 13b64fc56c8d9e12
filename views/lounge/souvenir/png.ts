import { initWasm, Resvg } from "@resvg/resvg-wasm";
import wasmPath from "@resvg/resvg-wasm/index_bg.wasm" with { type: "file" };
import { crc32, deflateSync } from "node:zlib";
import type { Souvenir } from "../../../protocol/lounge/shapes.ts";
import { sheet } from "./sheet.ts";

const ready = initWasm(Bun.file(wasmPath).arrayBuffer());

function chunk(type: string, data: Uint8Array): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  bytes.writeUInt32BE(data.length);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
  return bytes;
}

/** resvg's own encoder runs in WebAssembly, and takes several times as long to make a larger file. */
function encode(
  { pixels, width, height }: { pixels: Uint8Array; width: number; height: number },
): Uint8Array {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, /* bits */ 8, /* RGBA */ 6, 0, 0, 0]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  // Each row starts with the number of its filter, and 0 is none.
  const stride = width * 4;
  const rows = new Uint8Array((stride + 1) * height);
  for (let y = 0; y < height; y++) {
    rows.set(pixels.subarray(y * stride, (y + 1) * stride), y * (stride + 1) + 1);
  }
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(rows, { level: 2 })),
    chunk("IEND", new Uint8Array()),
  ]);
}

/** Holds its thread for a good part of a second, so the relay calls it in a worker. */
export async function png(souvenir: Souvenir, widthPx: number): Promise<Uint8Array> {
  await ready;
  const { svg, background } = sheet(souvenir);
  const drawing = new Resvg(svg, { fitTo: { mode: "width", value: widthPx }, background });
  const image = drawing.render();
  try {
    return encode(image);
  } finally {
    // WebAssembly's memory is not collected.
    image.free();
    drawing.free();
  }
}
