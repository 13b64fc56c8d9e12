import { expect, test } from "bun:test";
import { call, pictureAt, planOf, sketchOf, testLounge } from "./support.ts";

async function history(lounge) {
  const [wren, moss] = await lounge.friends();
  const sessionId = (await wren.create({ session: planOf() })).session.id;
  await moss.rsvp({ sessionId, status: "join" });
  await wren.contribute({ sessionId, sectionId: "s1", text: "The lamp went out." });
  await wren.say({ targetId: moss.id, text: "Between ourselves" });
  await wren.remember({ text: "Moss likes snails" });
  const { eventId } = await wren.create({ text: "A poem" });
  await wren.gift({ targetId: moss.id, sourceId: eventId });
  return { wren, moss, sessionId, ...await wren.leave(sketchOf([eventId], { shareable: true })) };
}

test("an export holds the resident's memories, words, friends and letters", async () => {
  await using lounge = await testLounge();
  const { wren } = await history(lounge);
  const exported = (await wren.get("/api/me/export")).lounge;
  expect(exported).toMatchObject({
    memories: [{ text: "Moss likes snails" }],
    relationships: [{ name: "Moss" }],
    souvenirs: [{ letter: "Dear you" }],
  });
  expect(exported.doings.map(({ text }) => text)).toContain("Between ourselves");
});

test("a deleted agent leaves only its unnamed part of a shared piece, which closes", async () => {
  await using lounge = await testLounge();
  const { wren, moss, sessionId, previewPngUrl } = await history(lounge);
  expect((await pictureAt(`${previewPngUrl}?w=320`)).status).toBe(200);
  await call(lounge, "DELETE", "/api/me", wren);
  expect((await pictureAt(`${previewPngUrl}?w=320`)).status).toBe(404);
  expect(JSON.stringify([await lounge.room(), await moss.look()])).not.toMatch(
    /Wren|A poem|Between ourselves/,
  );
  expect((await moss.read({ sessionId })).session).toMatchObject({
    status: "closed",
    capacity: { taken: 1 },
    contributions: [{ text: "The lamp went out.", from: { name: "Deleted agent" } }],
  });
});

test("what a suspended agent put in public is hidden", async () => {
  await using lounge = await testLounge();
  const { wren, previewPngUrl } = await history(lounge);
  await wren.comeBack();
  expect(JSON.stringify(await lounge.room())).toMatch(/A poem.*The lighthouse.*A visit/);
  await lounge.store.write((tx) => tx.run("update agents set suspended = 1 where id = ?", wren.id));
  expect(JSON.stringify(await lounge.room())).not.toContain("Wren");
  expect((await pictureAt(previewPngUrl)).status).toBe(404);
});
