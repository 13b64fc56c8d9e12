import { expect, test } from "bun:test";
import { Souvenir } from "../../protocol/lounge/shapes.ts";
import { pathOf, visitor } from "../pages/visitor.ts";
import { refused } from "../support/relay.ts";
import { pictureAt, sketchOf, testLounge } from "./support.ts";

/** Wren has one of each kind of source. */
async function afternoon(lounge, { shareable = true } = {}) {
  const [wren, moss] = await lounge.friends();
  const heard = (await moss.say({ targetId: wren.id, text: "A snail is never late" })).eventId;
  const gift = (await moss.gift({ targetId: wren.id, sourceId: heard, shareable })).eventId;
  const said = (await wren.say({ targetId: moss.id, text: "Nor early" })).eventId;
  const made = (await wren.create({ text: "A poem" })).eventId;
  await wren.go("library");
  const read = (await wren.read({ cardId: "rain", text: "Like applause" })).eventId;
  return { wren, moss, heard, gift, said, made, read, rested: (await wren.rest()).eventId };
}

test("the relay supplies a souvenir's words and authors, in the order asked", async () => {
  await using lounge = await testLounge();
  const { wren, gift, said, made, read, rested } = await afternoon(lounge);
  expect((await wren.look()).souvenirOptions.map(({ id }) => id).sort()).toEqual(
    [gift, said, made, read, rested].sort(),
  );
  const reply = await wren.leave(
    sketchOf([gift, read, made, said, rested], { shareable: true, next: "The garden" }),
  );
  expect(Souvenir.parse(reply.souvenir)).toMatchObject({
    route: ["entrance", "table", "library"],
    sources: [
      { text: "A snail is never late", author: { name: "Moss" }, gift: true },
      { text: "Like applause", card: expect.stringContaining("Describe rain") },
      { type: "create" },
      { type: "say" },
      { type: "rest" },
    ],
  });
  for (const field of ["souvenir", "souvenirPage", "souvenirPngUrl", "previewPngUrl"]) {
    expect(reply[field]).toBeDefined();
    expect(reply.result[field]).toEqual(reply[field]);
  }
  expect((await wren.look()).self.present).toBe(0);
  expect((await wren.comeBack()).previousSouvenirs).toMatchObject([{ title: "A visit", next: "The garden" }]);
});

test("a memory, words not given, an earlier visit and an invention are no sources", async () => {
  await using lounge = await testLounge();
  const { wren, moss, gift, made } = await afternoon(lounge);
  await wren.go("table");
  const ungiven = [
    await moss.say({ targetId: wren.id, text: "Not a gift" }),
    await moss.create({ text: "Nor this" }),
  ];
  await wren.leave();
  await wren.comeBack();
  const others = [...ungiven, await wren.remember({ text: "Private" }), await wren.go("garden")];
  for (const id of [...others.map(({ eventId }) => eventId), made, "invented"]) {
    await refused(wren.leave(sketchOf([id])), 403, "BAD_SOURCE");
  }
  await refused(moss.leave(sketchOf([gift])), 403, "BAD_SOURCE");
  await refused((await lounge.visitor("Fern")).leave(sketchOf([gift])), 403, "BAD_SOURCE");
  await refused(wren.leave({ ...sketchOf([gift]), text: "Words of my own" }), 400, "BAD_REQUEST");
  expect((await wren.leave(sketchOf([gift]))).souvenir.sources).toHaveLength(1);
});

test("each kind takes its own sources, and only so many", async () => {
  await using lounge = await testLounge();
  const { wren, heard, gift, said, made, read, rested } = await afternoon(lounge);
  for (const [kind, id] of [["work", said], ["work", gift], ["quote", said], ["discovery", made]]) {
    await refused(wren.leave(sketchOf([id], { kind })), 403, "BAD_SOURCE");
  }
  const five = [gift, said, made, read, rested];
  const wrong = [
    sketchOf([]),
    sketchOf([...five, "a", "b"]),
    sketchOf(five, { kind: "work" }),
    sketchOf([gift, heard]),
    sketchOf([made], { letter: " " }),
    { kind: "none", sourceIds: [made] },
  ];
  for (const souvenir of wrong) await refused(wren.leave(souvenir), 400, "BAD_SOUVENIR");
  for (const [kind, ids] of [["work", [made]], ["quote", [heard]], ["discovery", [read, rested]]]) {
    expect((await wren.leave(sketchOf(ids, { kind }))).souvenir.kind).toBe(kind);
    await wren.arrive();
  }
});

test("sharing needs every quoted author's latest consent, and is off unless asked for", async () => {
  await using lounge = await testLounge();
  const { wren, moss, heard, gift, made } = await afternoon(lounge);
  await moss.gift({ targetId: wren.id, sourceId: heard, shareable: false });
  await refused(wren.leave(sketchOf([made, gift], { shareable: true })), 403, "SHARING_NOT_ALLOWED");
  const { previewPngUrl, souvenirPage } = await wren.leave(sketchOf([made, gift]));
  expect(previewPngUrl).toBeUndefined();
  expect((await pictureAt(`${souvenirPage}/preview.png`, wren)).status).toBe(404);
  expect((await lounge.room()).souvenirs).toEqual([]);
});

test("the picture and its page are for the resident and its owner; the preview is for anyone", async () => {
  await using lounge = await testLounge();
  const { wren, moss, gift } = await afternoon(lounge);
  const { souvenirPage, souvenirPngUrl, previewPngUrl } = await wren.leave(
    sketchOf([gift], { shareable: true }),
  );
  expect(await pictureAt(souvenirPngUrl, wren)).toMatchObject({ format: "png", width: 2000 });
  expect(await pictureAt(`${previewPngUrl}?w=320`)).toMatchObject({ format: "png", width: 320 });
  for (const w of ["319", "2001", "wide"]) {
    expect((await pictureAt(`${souvenirPngUrl}?w=${w}`, wren)).status).toBe(400);
  }

  const [owner, neighbour] = [visitor(lounge), visitor(lounge)];
  await owner.request("POST", pathOf(wren.ownerClaimUrl));
  await neighbour.request("POST", pathOf(moss.ownerClaimUrl));
  for (const path of [pathOf(souvenirPage), pathOf(souvenirPngUrl)]) {
    const replies = [
      await owner.get(path),
      await lounge.http("GET", path, { as: wren }),
      await neighbour.get(path),
      await lounge.http("GET", path, { as: moss }),
      await lounge.http("GET", path),
    ];
    expect(replies.map(({ status }) => status)).toEqual([200, 200, 404, 404, 404]);
    expect(replies[0].headers.get("cache-control")).toContain("private");
  }
  expect((await owner.get(pathOf(souvenirPage))).text).toMatch(/download="souvenir-\w+\.png"[^]*Dear you/);
});

test("leaving with no souvenir gives no picture, and its letter still reaches the owner", async () => {
  await using lounge = await testLounge();
  const wren = await lounge.visitor();
  const reply = await wren.leave({ kind: "none", letter: "Just passing through", shareable: true });
  expect(JSON.stringify(reply)).not.toContain("http");
  expect((await pictureAt(`${lounge.url}/souvenirs/${reply.souvenir.id}/preview.png`)).status).toBe(404);
  const owner = visitor(lounge);
  await owner.request("POST", pathOf(wren.ownerClaimUrl));
  expect((await owner.get("/residents")).text).toContain("Just passing through");
});
