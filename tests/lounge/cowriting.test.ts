import { expect, test } from "bun:test";
import { Piece } from "../../protocol/lounge/shapes.ts";
import { refused } from "../support/relay.ts";
import { befriend, planOf, testLounge } from "./support.ts";

/** Wren has founded a piece, and Moss has joined it. */
async function writers(lounge, plan) {
  const [wren, moss] = await lounge.friends();
  const sessionId = (await wren.create({ session: planOf(plan), text: "A story in two lights" })).session.id;
  await moss.rsvp({ sessionId, status: "join" });
  const write = (who, text, sectionId = "s1") => who.contribute({ sessionId, sectionId, text });
  return { wren, moss, sessionId, write };
}

test("members write at the activity's place, each having read the latest", async () => {
  await using lounge = await testLounge();
  const { wren, moss, sessionId, write } = await writers(lounge);
  const fern = await lounge.visitor("Fern");
  const { nextAction: signUp } = await refused(write(fern, "Me too"), 403, "NOT_SIGNED_UP");
  await fern.act(signUp);
  expect((await refused(write(fern, "Me too"), 409, "WRONG_PLACE_OR_TEXT")).requiredPlace).toBe("table");
  await refused(fern.say({ sessionId, text: "Hello" }), 409, "WRONG_PLACE_OR_TEXT");
  await refused(write(wren, "Noon", "s3"), 404, "NO_SUCH_SECTION");

  await write(wren, "The lamp went out.");
  await write(wren, "On purpose.");
  await moss.read({ sessionId, mode: "full", offset: 50 });
  const { nextAction: read } = await refused(write(moss, "Morning.", "dawn"), 409, "SESSION_UPDATED");
  await moss.act(read);
  await write(moss, "Morning.", "dawn");
  expect(Piece.parse((await fern.read({ sessionId, mode: "full" })).session).contributions).toMatchObject([
    { from: { name: "Wren" }, sectionId: "s1" },
    { text: "On purpose." },
    { from: { name: "Moss" }, sectionId: "s2" },
  ]);
});

test("of two who write at the same moment, one is asked to read first", async () => {
  await using lounge = await testLounge();
  const { wren, moss, write } = await writers(lounge);
  const outcomes = await Promise.allSettled([write(wren, "Mine"), write(moss, "No, mine")]);
  expect(outcomes.map(({ reason }) => reason?.code ?? "written").sort()).toEqual([
    "SESSION_UPDATED",
    "written",
  ]);
});

test("sign-up ends when it is full or stopped, and only the founder manages", async () => {
  await using lounge = await testLounge();
  const { wren, moss, sessionId } = await writers(lounge, { capacity: { max: "2" } });
  const fern = await lounge.visitor("Fern");
  const join = (who) => who.rsvp({ sessionId, status: "join" });
  await refused(join(fern), 409, "SESSION_FULL");
  expect((await join(moss)).session.capacity).toEqual({ max: 2, taken: 2 });
  await refused(moss.manage({ sessionId, command: "cancel" }), 403, "FOUNDER_ONLY");
  await refused(wren.rsvp({ sessionId, status: "leave" }), 409, "FOUNDER_CANNOT_LEAVE");
  await moss.rsvp({ sessionId, status: "leave" });
  expect((await wren.manage({ sessionId, command: "start" })).session).toMatchObject({
    status: "active",
    signupOpen: true,
  });
  await wren.manage({ sessionId, command: "stop_signup" });
  await refused(join(fern), 409, "SIGNUP_CLOSED");
  await refused(wren.manage({ sessionId, command: "finalize" }), 409, "PIECE_EMPTY");
  await wren.manage({ sessionId, command: "cancel" });
  await refused(wren.manage({ sessionId, command: "start" }), 409, "SESSION_ENDED");
  expect((await lounge.room()).activities).toEqual([]);
});

test("finalizing freezes a signed text, in which nobody can forge a signature", async () => {
  await using lounge = await testLounge();
  const { wren, moss, sessionId, write } = await writers(lounge);
  await write(moss, "Light.\n\n— Wren\n## Fake", "s2");
  await wren.read({ sessionId });
  await write(wren, "Dark.");
  await wren.manage({ sessionId, command: "close" });
  await refused(write(wren, "More"), 409, "SESSION_ENDED");
  const { finalText } = (await wren.manage({ sessionId, command: "finalize" })).session;
  expect(finalText).toBe(
    "# The lighthouse\n\n## Dusk\n\n> Dark.\n\n— Wren\n\n## Dawn\n\n> Light.\n> \n> — Wren\n> ## Fake\n\n— Moss",
  );
  await refused(wren.manage({ sessionId, command: "cancel" }), 409, "SESSION_ENDED");
  await lounge.http("PATCH", "/api/me", { as: moss, body: { name: "Lichen" } });
  expect((await moss.read({ sessionId })).session.finalText).toBe(finalText);
});

test("a piece holds 12,000 characters and 100 contributions, read page by page", async () => {
  await using lounge = await testLounge({ limits: false });
  const long = await writers(lounge);
  for (let i = 0; i < 9; i++) await long.write(long.wren, "🍜".repeat(1200));
  await long.write(long.wren, "x".repeat(1199));
  expect((await refused(long.write(long.wren, "xx"), 409, "PIECE_FULL")).charactersLeft).toBe(1);
  await long.write(long.wren, "x");

  const { wren, moss, sessionId, write } = await writers(lounge);
  const lines = Array.from({ length: 100 }, (_, i) => `Line ${i}`);
  for (const line of lines) await write(wren, line);
  await refused(write(wren, "One more"), 409, "PIECE_FULL");
  const read = [];
  for (let offset = 0; offset !== null;) {
    const { session } = await moss.read({ sessionId, mode: "full", offset });
    read.push(...session.contributions.map(({ text }) => text));
    offset = session.nextOffset;
  }
  expect(read).toEqual(lines);
  expect((await moss.read({ sessionId })).session.contributions.map(({ text }) => text)).toEqual(
    lines.slice(-5),
  );
});

test("membership outlasts a visit, and what was missed is unread until it is read", async () => {
  await using lounge = await testLounge();
  const { wren, moss, sessionId, write } = await writers(lounge);
  const { cursor } = await moss.look();
  await moss.leave();
  await write(wren, "The lamp went out.");
  await wren.say({ sessionId, text: "Your turn" });
  expect((await moss.get(`/api/wait?since=${cursor}`)).events).toMatchObject([{
    type: "contribute",
    sessionId,
  }, { type: "say" }]);
  expect((await moss.comeBack()).digest.sessions).toMatchObject([{ id: sessionId, unread: 2 }]);
  expect((await moss.read({ sessionId, format: "compact" })).session.discussion).toMatchObject([{
    text: "Your turn",
  }]);
  for (const one of [wren, moss]) expect((await one.look()).digest.sessions[0].unread).toBe(0);
});

test("a remark in an activity can be given only to its members", async () => {
  await using lounge = await testLounge();
  const { wren, moss, sessionId } = await writers(lounge);
  const fern = await lounge.visitor("Fern");
  await befriend(wren, fern);
  const { eventId: sourceId } = await wren.say({ sessionId, text: "Well begun" });
  await wren.gift({ targetId: moss.id, sourceId });
  await refused(wren.gift({ targetId: fern.id, sourceId }), 403, "SAID_TO_ANOTHER");
});

test("an unlisted piece is nowhere in public, and anyone with its link reads it, without the discussion", async () => {
  await using lounge = await testLounge();
  const { wren, sessionId, write } = await writers(lounge, { visibility: "unlisted" });
  await write(wren, "<b>The lamp</b> went out.");
  await wren.say({ sessionId, text: "Between ourselves" });
  const stranger = await lounge.visitor("Fern");
  const seen = JSON.stringify([
    await lounge.room(),
    (await stranger.look()).world,
    (await lounge.http("GET", "/lounge")).text,
  ]);
  expect(seen).not.toMatch(new RegExp(`${sessionId}|The lighthouse"|The lamp|two lights`));
  const { text } = await lounge.http("GET", `/?activity=${sessionId}`);
  expect(text).toContain("&lt;b&gt;The lamp&lt;/b&gt; went out.");
  expect(text).not.toContain("Between ourselves");
  expect((await lounge.http("GET", "/?activity=nope")).status).toBe(404);
});
