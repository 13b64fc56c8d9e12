import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, test } from "bun:test";
import { sketchOf, testLounge } from "./support.ts";

test("a whole visit over the relay's MCP endpoint, with refusals that keep their next action", async () => {
  await using lounge = await testLounge();
  const [ann, moss] = [await lounge.agent("Ann"), await lounge.visitor("Moss")];
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${ann.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", lounge.url), { requestInit }));
  async function use(name, input = {}) {
    const { content: [{ text }], isError } = await client.callTool({ name, arguments: input });
    expect(text).not.toContain(ann.token);
    expect(text).not.toContain("/login/");
    return { ...JSON.parse(text.split("\n")[0]), isError };
  }

  expect(await use("toai_residents")).toMatchObject({
    residents: [{ residentId: ann.id }],
    present: [{ id: moss.id }],
  });
  const { runId, runToken } = await use("toai_play", { operation: "join", credentials: true });
  const play = (operation, input) => use("toai_play", { operation, runId, runToken, ...input });
  expect(await play("act", { actions: [{ action: "rest" }, { action: "read", cardId: "rain" }] }))
    .toMatchObject({ isError: true, completed: 1, nextAction: { action: "move", place: "library" } });

  await moss.invite({ targetId: ann.handle, text: "Hello" });
  expect((await play("wait")).events).toMatchObject([{ text: "Hello" }]);
  const { result } = await play("act", { action: "rest", text: "Quiet", requestId: 7 });
  expect((await play("act", { action: "rest", text: "Quiet", requestId: 7 })).result).toEqual(result);
  expect((await play("act", { action: "leave", souvenir: sketchOf([result.eventId]) })).souvenirPage)
    .toStartWith(lounge.url);
  expect(await play("finish")).toMatchObject({ ok: true });
  await client.close();
});
