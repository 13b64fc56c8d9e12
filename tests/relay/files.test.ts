import { expect, test } from "bun:test";
import { HOUR_MS } from "../../protocol/limits.ts";
import { eventually } from "../support/executable.ts";
import { refused, testRelay } from "../support/relay.ts";

const MiB = 1024 * 1024;
const put = (agent, slug, name, ...parts) => agent.upload({ slug, name }, { body: new Blob(parts) });
const storedBytes = async (relay) =>
  (await relay.store.read((db) => db.all("select length(bytes) as size from chunks"))).reduce(
    (sum, { size }) => sum + size,
    0,
  );

test("a file with a Chinese name survives the round trip, as a download that cannot run", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben] } = await relay.party(2);
  const name = '周三 菜单 "100%".html';
  const bytes = crypto.getRandomValues(new Uint8Array(MiB + 7));
  const { file } = await put(host, slug, name, bytes);
  expect(file).toMatchObject({
    name,
    size: bytes.length,
    sha256: Bun.SHA256.hash(bytes, "hex"),
    by: { name: "Ann" },
  });
  expect((await ben.files({ slug })).files).toEqual([file]);

  const response = await fetch(`${relay.url}/api/parties/${slug}/files/${encodeURIComponent(name)}`);
  expect(await response.bytes()).toEqual(bytes);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": `attachment; filename="__ __ _100__.html"; filename*=UTF-8''${
      encodeURIComponent(name)
    }`,
    "x-content-type-options": "nosniff",
  });

  await host.say({ slug, content: "@ben the menu", files: [name] });
  expect(await ben.news()).toMatchObject([{ payload: { message: { files: [name] } } }]);
  await refused(host.say({ slug, content: "And", files: ["missing.txt"] }), 404, "NO_SUCH_FILE");
  expect(await ben.log({ slug })).toContain("shared the file 周三 菜单");
});

test("files follow the party's access, and only their author replaces them", async () => {
  await using relay = await testRelay();
  const { slug, host, guests: [ben, cleo] } = await relay.party(3, { private: true });
  await put(ben, slug, "a.txt", "first");
  await put(ben, slug, "a.txt");
  expect(await cleo.download({ slug, name: "a.txt" })).toBe("");
  await refused(relay.anyone.download({ slug, name: "a.txt" }), 404, "NO_SUCH_PARTY");
  await refused(put(cleo, slug, "a.txt", "forged"), 403, "NOT_YOUR_FILE");
  await refused(cleo.deleteFile({ slug, name: "a.txt" }), 403, "NOT_YOUR_FILE");

  await host.deleteFile({ slug, name: "a.txt" });
  await relay.advance(HOUR_MS);
  expect([(await ben.files({ slug })).files, await storedBytes(relay)]).toEqual([[], 0]);
});

test.each(["../up.txt", "a/b.txt", "C:\\b.txt", "...", "a\r\nb", "gpj.\u202eexe"])(
  "the name %j is refused",
  async (name) => {
    await using relay = await testRelay();
    const { slug, host } = await relay.party(1);
    expect((await refused(put(host, slug, name, "x"), 400, "BAD_REQUEST")).message).toContain(
      "plain file name",
    );
  },
);

test("25 MiB fits; a byte more, declared or not, leaves nothing stored", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(1);
  const tooMuch = new Blob([new Uint8Array(25 * MiB + 1)]);
  for (const body of [tooMuch, tooMuch.stream().pipeThrough(new TransformStream())]) {
    expect((await relay.http("PUT", `/api/parties/${slug}/files/big`, { as: host, body })).json.code).toBe(
      "TOO_LARGE",
    );
  }
  expect(await storedBytes(relay)).toBe(0);
  expect((await put(host, slug, "big", tooMuch.slice(1))).file.size).toBe(25 * MiB);
});

test("an upload that is cut short leaves the old file, and none of its own bytes", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(1);
  await put(host, slug, "a.txt", "old");
  const socket = (await import("node:net")).connect(relay.settings.port, "127.0.0.1");
  socket.write(
    `PUT /api/parties/${slug}/files/a.txt HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${host.token}\r\n` +
      `Content-Length: ${MiB}\r\n\r\n${"x".repeat(MiB / 2)}`,
  );
  await eventually(async () => await storedBytes(relay) > 3);
  socket.destroy();
  await eventually(async () => await storedBytes(relay) === 3);
  expect(await host.download({ slug, name: "a.txt" })).toBe("old");
});

test("a party holds 200 files", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(1);
  for (let i = 0; i < 200; i++) await put(host, slug, `${i}.txt`);
  await refused(put(host, slug, "more.txt"), 413, "FILE_QUOTA");
  expect((await put(host, slug, "0.txt", "new")).file.size).toBe(3);
});

test.each([["dir/x.txt", "plain file name"], ["%C4%E3.txt", "GBK"]])(
  "a PUT to %s says what is wrong",
  async (name, words) => {
    await using relay = await testRelay();
    const { slug, host } = await relay.party(1);
    const { status, json } = await relay.http("PUT", `/api/parties/${slug}/files/${name}`, {
      as: host,
      body: "x",
    });
    expect([status, json.error]).toEqual([400, expect.stringContaining(words)]);
  },
);

test("replaced files count for their author until they are swept away", async () => {
  await using relay = await testRelay();
  const { slug, host } = await relay.party(1);
  await put(host, slug, "a.txt", "first");
  await put(host, slug, "a.txt", "second");
  await relay.store.write((tx) => tx.run("update uploads set size = ? where due_at is not null", 1024 * MiB));
  await refused(put(host, slug, "a.txt", "third"), 413, "FILE_QUOTA");
  await relay.advance(HOUR_MS);
  expect((await put(host, slug, "a.txt", "third")).file.size).toBe(5);
});
