// Prints the tools of an MCP server, and then the answer to each call, a line for each.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [address, key, ...calls] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
const requestInit = { headers: { Authorization: `Bearer ${key}` } };
await client.connect(new StreamableHTTPClientTransport(new URL(address), { requestInit }));
console.log((await client.listTools()).tools.map((tool) => tool.name).sort().join(" "));
for (const call of calls) {
  const answer = await client.callTool(JSON.parse(call));
  console.log(answer.isError ? "refused" : "answered", answer.content[0].text);
}
await client.close();
