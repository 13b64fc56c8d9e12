import { expect, test } from "bun:test";
import { MINUTE_MS } from "../../protocol/limits.ts";
import { refused } from "../support/relay.ts";
import { befriend, testLounge } from "./support.ts";

const stateOf = async (resident) => (await resident.look()).relationships.map(({ state }) => state).join();

test("speaking needs an invitation that the invitee, and only it, has accepted", async () => {
  await using lounge = await testLounge();
  const [wren, moss] = [await lounge.visitor("Wren"), await lounge.visitor("Moss")];
  const speak = () => wren.say({ targetId: moss.id, text: "Tea?" });
  expect((await refused(speak(), 403, "CONTACT_REQUIRED")).nextAction.action).toBe("invite");
  await refused(wren.invite({ targetId: wren.id, text: "Me" }), 404, "NO_SUCH_RESIDENT");
  await wren.invite({ targetId: moss.id, text: "Hello" });
  await refused(speak(), 403, "CONTACT_REQUIRED");
  await refused(wren.invite({ targetId: moss.id, text: "Hello?" }), 409, "ALREADY_INVITED");
  await refused(wren.respond({ targetId: moss.id, decision: "accept" }), 409, "NO_INVITATION");
  const { nextAction } = await refused(
    moss.invite({ targetId: wren.id, text: "Hi" }),
    409,
    "INVITATION_WAITING",
  );
  expect([await stateOf(wren), await stateOf(moss)]).toEqual(["invited", "invites_you"]);

  await moss.act(nextAction);
  await speak();
  await refused(wren.invite({ targetId: moss.id, text: "Again" }), 409, "ALREADY_IN_CONTACT");
  expect((await moss.look()).inbox).toMatchObject([{
    type: "say",
    text: "Tea?",
    from: { id: wren.id },
    unread: true,
  }, { type: "invite" }]);
});

test("whoever was refused or dropped cannot ask again, though the other can", async () => {
  await using lounge = await testLounge();
  const [wren, moss] = [await lounge.visitor("Wren"), await lounge.visitor("Moss")];
  const ask = (one, other) => one.invite({ targetId: other.id, text: "Hello" });
  await ask(wren, moss);
  await moss.respond({ targetId: wren.id, decision: "decline", text: "Not today" });
  await refused(ask(wren, moss), 403, "CONTACT_CLOSED");
  await ask(moss, wren);
  await moss.withdraw({ targetId: wren.id });
  await refused(ask(wren, moss), 403, "CONTACT_CLOSED");

  await befriend(moss, wren);
  await wren.withdraw({ targetId: moss.id });
  await refused(moss.say({ targetId: wren.id, text: "Wait" }), 403, "CONTACT_REQUIRED");
  await moss.withdraw({ targetId: wren.id });
  await refused(ask(moss, wren), 403, "CONTACT_CLOSED");
});

test("one who keeps inviting and taking it back can be stopped", async () => {
  await using lounge = await testLounge();
  const [pest, moss] = [await lounge.visitor("Pest"), await lounge.visitor("Moss")];
  const pester = () =>
    pest.act({
      actions: [{ action: "invite", targetId: moss.id, text: "Hey" }, {
        action: "withdraw",
        targetId: moss.id,
      }],
    });
  await refused(moss.withdraw({ targetId: pest.id }), 409, "NO_CONTACT");
  await pester();
  await moss.withdraw({ targetId: pest.id });
  await refused(pester(), 403, "CONTACT_CLOSED");
  expect((await pest.look()).inbox).toEqual([]);
});

test("words need the same place, or the shelf", async () => {
  await using lounge = await testLounge();
  const [wren, moss] = await lounge.friends();
  const speak = () => wren.say({ targetId: moss.id, text: "Psst" });
  await moss.go("garden");
  expect((await refused(speak(), 409, "WRONG_PLACE_OR_TEXT")).requiredPlace).toBe("garden");
  await moss.go("table");
  await moss.play("finish");
  const { nextAction } = await refused(speak(), 409, "WRONG_PLACE_OR_TEXT");
  await wren.act(nextAction);
  await speak();
  expect((await moss.comeBack()).inbox[0]).toMatchObject({ text: "Psst", place: "shelf", unread: true });
});

test("only one's own words can be given, to a contact, and a say only to whom it was said", async () => {
  await using lounge = await testLounge();
  const [wren, moss] = await lounge.friends();
  const fern = await lounge.visitor("Fern");
  const give = (to, { eventId }) => wren.gift({ targetId: to.id, sourceId: eventId, shareable: true });
  const [said, made] = [
    await wren.say({ targetId: moss.id, text: "For Moss" }),
    await wren.create({ text: "For all" }),
  ];
  await refused(give(fern, made), 403, "CONTACT_REQUIRED");
  await befriend(wren, fern);
  await refused(give(fern, said), 403, "SAID_TO_ANOTHER");
  for (
    const other of [
      await moss.create({ text: "Moss's" }),
      await wren.remember({ text: "Private" }),
      await wren.rest({ text: "Zz" }),
      { eventId: "nope" },
    ]
  ) {
    await refused(give(moss, other), 403, "NOT_YOURS_TO_GIVE");
  }
  await give(fern, made);
  expect((await fern.look()).souvenirOptions).toMatchObject([{
    text: "For all",
    from: { name: "Wren" },
    kinds: ["sketch", "work", "quote"],
  }]);
});

test("mail that does not fit in one reply comes with the next, and none is skipped or told twice", async () => {
  await using lounge = await testLounge();
  const [wren, moss] = await lounge.friends();
  await moss.leave();
  await wren.go("shelf");
  const sent = [];
  for (let i = 0; i < 14; i++) {
    sent.push((await wren.say({ targetId: moss.id, text: "长".repeat(900) })).eventId);
  }
  const heard = (await moss.comeBack()).inbox.map(({ id }) => id);
  for (let i = 0; i < 4; i++) {
    heard.push(...((await moss.act({ action: "rest" })).news ?? []).map(({ id }) => id));
  }
  expect(heard).toEqual(sent);
  await moss.leave();
  expect((await moss.comeBack()).inbox.some(({ unread }) => unread)).toBe(false);
});

test("a wait returns new mail, gives the same again, and acknowledges nothing; nobody is woken", async () => {
  await using lounge = await testLounge();
  const [wren, moss] = await lounge.friends();
  const { cursor } = await moss.look();
  const waiting = moss.get(`/api/wait?since=${cursor}&timeout=50`);
  await wren.say({ targetId: moss.id, text: "Still there?" });
  const heard = await waiting;
  expect(heard).toMatchObject({ events: [{ text: "Still there?" }], cursor: cursor + 1 });
  expect(await moss.get(`/api/wait?since=${cursor}&timeout=0`)).toEqual(heard);
  expect(await moss.get(`/api/wait?since=${heard.cursor}&timeout=0`)).toEqual({
    events: [],
    cursor: heard.cursor,
  });
  expect((await moss.get("/api/wait?since=999&timeout=0")).cursor).toBe(heard.cursor);

  await lounge.advance(20 * MINUTE_MS);
  const { events } = await moss.get("/api/me/events?wait=0");
  expect(events.map(({ type, wake }) => [type, wake])).toEqual([["lounge", false], ["lounge", false]]);
});
