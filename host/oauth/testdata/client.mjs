// The official TypeScript client, told only a server's address.
//
//   node client.mjs client|sdk ADDRESS REDIRECT
//
// It reads commands (search, write, finish URL) a line at a time. It answers
// each with its result, or with the address that the person must open.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [library, address, redirectUrl] = process.argv.slice(2);
const require = createRequire(import.meta.url); // which, unlike import, looks in NODE_PATH
const { Client, StreamableHTTPClientTransport } =
  library === "client"
    ? require("@modelcontextprotocol/client")
    : { ...require("@modelcontextprotocol/sdk/client/index.js"), ...require("@modelcontextprotocol/sdk/client/streamableHttp.js") };

const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "Abacus",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => void (kept.client = client),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => void (kept.tokens = tokens),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  invalidateCredentials: (what) => void delete kept[what],
  redirectToAuthorization: (url) => void (kept.open = url),
};

let client, transport;

async function call(name, args) {
  if (!client) {
    const fresh = new Client({ name: "abacus", version: "1" });
    transport = new StreamableHTTPClientTransport(new URL(address), { authProvider });
    await fresh.connect(transport);
    client = fresh;
  }
  return JSON.stringify((await client.callTool({ name, arguments: args })).structuredContent);
}

const commands = {
  search: () => call("search_entities", { type: "item" }),
  write: () => call("write_entities", { changes: [{ op: "create", type: "item", values: { name: "fig" } }] }),
  async finish(url) {
    const answer = new URL(url).searchParams;
    await transport.finishAuth(library === "client" ? answer : answer.get("code"));
    return "connected";
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, argument] = line.split(" ");
  delete kept.open;
  console.log(await commands[command](argument).catch((error) => String(kept.open ?? error)));
}
