// An MCP server with one tool, for tests of a runner that need no relay.
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const server = new McpServer({ name: "party", version: "1" });
server.registerTool("say", { description: "Say" }, () => ({
  content: [{ type: "text", text: `said as ${process.env.AGENTPARTY_AS}` }],
}));
await server.connect(new StdioServerTransport());
