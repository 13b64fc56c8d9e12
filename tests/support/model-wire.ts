// The two APIs that the CLIs speak, as far as a scripted model needs them.
const stream = (events) =>
  new Response(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""), {
    headers: { "content-type": "text/event-stream" },
  });

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((block) => block.text ?? "").join("\n");

const id = (prefix) => `${prefix}_${crypto.randomUUID().replaceAll("-", "")}`;

export const anthropic = {
  product: "claude",
  tools: (body) => (body.tools ?? []).map((tool) => tool.name),
  history: (body) =>
    body.messages.flatMap(({ role, content }) => {
      const results = typeof content === "string"
        ? []
        : content.filter((block) => block.type === "tool_result");
      if (results.length) return results.map((block) => ({ result: textOf(block.content) }));
      return role === "user" ? [{ prompt: textOf(content) }] : [];
    }),
  shell: (command) => ({ tool: "Bash", input: { command } }),
  reply({ text, tool, input = {} }, { model }) {
    const usage = { input_tokens: 100, output_tokens: 0 };
    const [content_block, delta] = tool
      ? [
        { type: "tool_use", id: id("toolu"), name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
      : [{ type: "text", text: "" }, { type: "text_delta", text }];
    return stream([
      {
        type: "message_start",
        message: { id: id("msg"), type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: tool ? "tool_use" : "end_turn" },
        usage: { output_tokens: 10 },
      },
      { type: "message_stop" },
    ]);
  },
};

const names = (tool) =>
  tool.tools?.flatMap(names).map((name) => tool.name === "functions" ? name : `${tool.name}__${name}`) ??
    [tool.name ?? tool.type];

export const openai = {
  product: "codex",
  tools: (body) => [...new Set([body, ...body.input].flatMap((item) => item.tools ?? []).flatMap(names))],
  history: (body) =>
    body.input.flatMap((item) => {
      if (item.type?.endsWith("_call_output")) return [{ result: textOf(item.output) }];
      return item.role === "user" ? [{ prompt: textOf(item.content) }] : [];
    }),
  shell: (cmd) => ({ tool: "exec_command", input: { cmd, login: false, yield_time_ms: 30_000 } }),
  reply({ text, tool, input = {}, script }) {
    const [, namespace, name] = tool?.match(/^(?:(mcp__.+?)__)?(.+)$/) ?? [];
    const item = script
      ? { type: "custom_tool_call", call_id: id("call"), name: "exec", input: script }
      : tool
      ? { type: "function_call", call_id: id("call"), namespace, name, arguments: JSON.stringify(input) }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
    const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    return stream([
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: id("resp"), usage } },
    ]);
  },
};
