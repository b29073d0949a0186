// What a Cellarer plugin in JavaScript can use. `cellarer plugin build` keeps
// this file up to date; do not edit it.

declare namespace cellarer {
  /** Names the plugin and what it needs. Call it once, at the top of the file. */
  function plugin(manifest: Manifest): void;
  /** Offers a tool. Its arguments have been checked against `input`. */
  function tool(tool: Tool, run: (args: any) => ToolResult | Promise<ToolResult>): void;
  /** Offers a document, or with a template a family of them. An object is returned as JSON text. */
  function resource(resource: Resource, read: (request: ResourceRequest) => Parts | object | Promise<Parts | object>): void;
  /** Offers a prompt. Each part that it returns is one message. */
  function prompt(prompt: Prompt, get: (args: Record<string, string>) => Parts | Promise<Parts>): void;

  /** Runs an operation of the gate, under the caller's rights. A refusal throws a `cellarer.Error`. */
  function call<Name extends string>(
    operation: Name | keyof Operations,
    args?: Name extends keyof Operations ? Operations[Name][0] : object,
  ): Name extends keyof Operations ? Operations[Name][1] : any;
  /** Sends a request to a host of the `http` capability. An answer of any status is returned. */
  function http(request: HTTPRequest): HTTPResponse;
  /** The plugin's own store in this database, shared by all callers. It needs the `kv` capability. */
  const kv: {
    /** Returns undefined if the key is not there. */
    get(key: string): any;
    set(key: string, value: unknown, options?: { ttl_seconds?: number; if_version?: number }): void;
    /** Returns whether the key was there. */
    delete(key: string): boolean;
  };

  /** Who the call works for. */
  const caller: Caller;
  /** The values of the plugin's settings in this database. */
  const settings: Record<string, string>;
  /** Tells a client that listens how far the call has come. */
  function progress(done: number, total?: number, message?: string): void;
  /** Return this to ask the client for input (MCP's inputRequests). It calls again with `answers`. */
  function needInput(requests: object, state?: string): Questions;
  /** The client's reply to `needInput`; empty on a first call. */
  const answers: { responses?: any; state?: string };

  function text(text: string): Content;
  /** A string is taken for Base64. */
  function image(mimeType: string, data: Bytes | string): Content;
  /** A string is taken for Base64. */
  function audio(mimeType: string, data: Bytes | string): Content;
  /** A string is the file's text. */
  function file(uri: string, mimeType: string, data: Bytes | string): Content;
  /** Makes a prompt's message the assistant's. */
  function assistant(content: Content | string): Content;
  /** Adds content to the result, beside what the tool returns. */
  function attach(content: Content): void;
  function toBase64(data: Bytes): string;
  function fromBase64(text: string): Uint8Array;

  /** An error whose code and hint reach the caller. Any other has the code `plugin`. */
  class Error extends globalThis.Error {
    constructor(code: Code, message: string, hint?: string);
    code: Code;
    hint?: string;
  }

  type Code = "invalid" | "not_found" | "forbidden" | "conflict" | "limit" | "timeout" | "script" | "plugin" | "unavailable";
  type Bytes = Uint8Array | ArrayBuffer;
  type Parts = string | Content | (string | Content)[] | Questions;
  /** An object is the JSON result. A list, number or boolean becomes `{result: …}`. */
  type ToolResult = Parts | object | number | boolean | null | void;

  interface Content {
    type: "text" | "image" | "audio" | "file";
  }

  interface Questions {
    requests: object;
  }

  interface Capabilities {
    /** Entity types, or "*" for all. */
    "data:read"?: string[];
    /** Entity types, or "*" for all. */
    "data:write"?: string[];
    "model:read"?: [];
    "model:write"?: [];
    "insight:read"?: [];
    "docs:read"?: [];
    /** Hosts, such as "api.example.com" or "*.example.com". */
    http?: string[];
    /** Names of secrets. */
    secrets?: string[];
    kv?: [];
  }

  interface Manifest {
    name: string;
    version: string;
    description?: string;
    capabilities?: Capabilities;
    settings?: { name: string; description?: string; default?: string; required?: boolean }[];
  }

  interface Entry {
    name: string;
    title?: string;
    description?: string;
    /** The part of the plugin's capabilities that it gets. The default is all. */
    capabilities?: Capabilities;
  }

  interface Tool extends Entry {
    /** Tells a model when to use the tool. */
    description: string;
    /** The JSON Schema of the arguments. */
    input?: object;
    /** The JSON Schema of the result. */
    output?: object;
    read_only?: boolean;
    destructive?: boolean;
    idempotent?: boolean;
  }

  interface Resource extends Entry {
    uri?: string;
    uri_template?: string;
    mime_type?: string;
    unlisted?: boolean;
  }

  interface ResourceRequest {
    uri: string;
    params: Record<string, string>;
  }

  interface Prompt extends Entry {
    arguments?: { name: string; description?: string; required?: boolean; suggestions?: string[] }[];
  }

  interface Caller {
    database: string;
    /** Empty for an anonymous caller. */
    user: string;
    admin: boolean;
    groups: string[];
    attributes: Record<string, string>;
  }

  interface HTTPRequest {
    url: string;
    /** GET, or POST if `json` is given. */
    method?: string;
    query?: Record<string, string>;
    headers?: Record<string, string>;
    body?: string;
    body_base64?: string;
    /** Sent as the body, in JSON. */
    json?: unknown;
    /** The host puts these in; with only a name, as "Authorization: Bearer …". */
    secrets?: { name: string; header?: string; prefix?: string; query?: string; basic_user?: string }[];
  }

  interface HTTPResponse {
    status: number;
    /** Whether the status is 2xx. */
    ok: boolean;
    /** Names are in lower case. */
    headers: Record<string, string>;
    body: string;
    /** Set instead of `body` if that is not UTF-8. */
    body_base64?: string;
    json(): any;
  }

  type ID = number | string;
  type Entity = { _id: ID; [property: string]: any };

  interface Selection {
    /** Words to find in the text properties. */
    query?: string;
    /** An expression. Put values in `params`, never into its text. */
    filter?: string;
    params?: Record<string, unknown>;
    sort?: string[];
    limit?: number;
    skip?: number;
  }

  interface Change {
    op: "create" | "update" | "upsert" | "delete";
    type: string;
    id?: ID;
    filter?: string;
    params?: Record<string, unknown>;
    key?: string[];
    values?: Record<string, unknown>;
    set?: Record<string, string>;
    expect?: number;
    if_match?: string;
  }

  interface Written {
    change_id?: string;
    created: number;
    updated: number;
    deleted: number;
    ids: Record<string, ID>;
    [more: string]: any;
  }

  type Kind =
    | "app_group" | "app" | "category" | "entity_type" | "property" | "index" | "form" | "view_page" | "control"
    | "query" | "script" | "user_group" | "rights_group";

  /** An element of the model. In a create, an id that starts with $ is temporary. */
  interface Item {
    kind: Kind;
    id?: string;
    set?: Record<string, any>;
    url?: string;
  }

  interface ModelWritten {
    change_id?: string;
    written: number;
    ids: Record<string, string>;
    urls?: string[];
    /** Given in a dry run. */
    ddl?: string[];
    affected?: { element: string; what: string; entities?: number; loses_data?: boolean }[];
  }

  interface SavedQuery {
    name: string;
    label?: string;
    description?: string;
    entity_type: string;
    returns: "entities" | "rows";
    params: { name: string; type?: string; label?: string; required?: boolean; default?: unknown }[];
  }

  /** The arguments and results of the most used operations. Each built-in tool is one. */
  interface Operations {
    search_entities: [
      Selection & { type?: string; props?: string[]; cursor?: string; count?: boolean },
      { entities: Entity[]; count: number; next_cursor?: string; truncated?: boolean },
    ];
    get_entity: [{ type: string; id: ID; props?: string[] }, { entity: Entity; [more: string]: any }];
    aggregate_entities: [
      Selection & { type: string; group_by?: string[]; measures?: string[]; having?: string },
      { rows: Record<string, any>[]; truncated?: boolean },
    ];
    write_entities: [{ changes: Change[]; dry_run?: boolean; atomic?: boolean; scripts?: boolean; idempotency_key?: string }, Written];
    delete_entities: [
      { type: string; ids?: ID[]; filter?: string; params?: Record<string, unknown>; expect?: number; dry_run?: boolean; scripts?: boolean },
      Written,
    ];
    /** Gives `entities` or `rows`, or without a name `queries`. */
    run_query: [
      Selection & { name?: string; cursor?: string; count?: boolean },
      { entities?: Entity[]; count?: number; next_cursor?: string; rows?: Record<string, any>[]; queries?: SavedQuery[]; truncated?: boolean },
    ];
    get_model: [
      { app?: string; type?: string; view?: "ddl" | "groups" | "history"; used_by?: string; cursor?: string },
      { items?: Item[]; next_cursor?: string; [more: string]: any },
    ];
    write_model: [
      { create?: Item[]; update?: Item[]; delete?: Item[]; dry_run?: boolean; atomic?: boolean; allow_data_loss?: boolean },
      ModelWritten,
    ];
    rename: [{ kind: Kind; id: string; label: string; language?: string }, ModelWritten];
    get_insight: [
      { view?: "usage" | "counts" | "indexes"; days?: number; skip?: number },
      {
        usage?: Record<string, any>[];
        counts?: { type: string; count: number | null }[];
        missing?: { type: string; properties: string[]; entities: number; reason: string; fix: Item }[];
        truncated?: boolean;
        next_skip?: number;
      },
    ];
  }
}

/** Writes to the plugin's log. */
declare var console: Record<"log" | "info" | "warn" | "error" | "debug", (...values: unknown[]) => void>;
