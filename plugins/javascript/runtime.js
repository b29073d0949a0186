// The `cellarer` and `console` objects of a JavaScript plugin, built on the
// calling convention of docs/abi.md.

/**
 * @typedef {object} Host
 * @property {(text: string) => number} create
 * @property {(handle: number) => any} take Decodes the JSON, and drops the handle.
 * @property {(json: string) => string} exact Puts quotes round the integers that JavaScript would round.
 * @property {(handle: number) => void} drop
 * @property {(operation: string, args: number) => number} call
 * @property {(content: number) => void} attach
 * @property {(questions: number) => void} ask
 * @property {(done: number, total: number, message: string) => void} progress
 * @property {(line: string) => void} log
 * @property {(bytes: Uint8Array) => string} encode Base64.
 * @property {(text: string) => ArrayBuffer} decode Base64.
 * @property {(name: string, source: string) => string} run Returns a syntax error, or "".
 */

(/** @param {Host} host */ function (host) {
  "use strict";

  const HANDLE = { none: 0, input: 1, caller: 2, settings: 3, answers: 4 };
  const KIND = { tool: 0, resource: 1, prompt: 2 };
  const { parse, stringify } = JSON;
  const { Promise } = globalThis;
  const { take } = host;

  /** @type {object | undefined} */
  let about;
  /** @type {{spec: object, run: (input: any) => unknown}[][]} One list for each kind. */
  const entries = [[], [], []];
  let file = "";
  let loading = true;
  /** @type {number | undefined} The handle that answers the host. */
  let outcome;

  /** An error whose code and hint reach the caller. */
  class CellarerError extends Error {
    /** @param {cellarer.Code} code @param {string} message @param {string} [hint] */
    constructor(code, message, hint) {
      super(message);
      this.name = "CellarerError";
      this.code = code;
      this.hint = hint;
    }
  }

  /** Text, an image, a sound or a file. */
  class Content {
    /** @param {cellarer.Content & Record<string, unknown>} fields */
    constructor(fields) {
      this.type = fields.type;
      Object.assign(this, fields);
    }
  }

  /** What a call needs from the client. */
  class Questions {
    /** @param {object} requests @param {string} [state] */
    constructor(requests, state) {
      this.requests = requests;
      this.state = state;
    }
  }

  /** @type {(key: string, value: unknown) => unknown} */
  const bigIntAsText = (_, value) => (typeof value === "bigint" ? String(value) : value);

  /** A replacer slows every value down, so it is used only after a failure. @param {unknown} value */
  function toJSON(value) {
    try {
      return stringify(value);
    } catch {
      return stringify(value, bigIntAsText);
    }
  }

  /** @param {unknown} value */
  const give = (value) => host.create(toJSON(value));

  /** @param {string} operation @param {object} [args] */
  function call(operation, args = {}) {
    const given = give(args);
    const answer = host.call(operation, given);
    host.drop(given);
    const value = take(answer);
    if (answer < 0) throw new CellarerError(value.code, value.message, value.hint);
    return value;
  }

  /** @param {Content} content */
  function attach(content) {
    const handle = give(content);
    host.attach(handle);
    host.drop(handle);
  }

  /** @param {string | Uint8Array | ArrayBuffer} data A string is Base64 already. */
  const base64 = (data) => (typeof data === "string" ? data : host.encode(new Uint8Array(data)));

  /** @param {string} text */
  const text = (text) => new Content({ type: "text", text: String(text) });

  /** @param {string} what */
  function requireLoading(what) {
    if (!loading) throw new Error(`call cellarer.${what} at the top of the file, not inside a tool`);
  }

  /** @param {keyof typeof KIND} kind */
  const adder = (kind) => /** @type {(spec: object, run: (input: any) => unknown) => void} */ (spec, run) => {
    requireLoading(kind);
    if (typeof spec !== "object" || typeof run !== "function") {
      throw new TypeError(`cellarer.${kind} takes a description object and a function`);
    }
    entries[KIND[kind]].push({ spec, run });
  };

  /** @param {cellarer.HTTPRequest} request */
  function http({ json, ...request }) {
    if (json !== undefined) {
      request.method ??= "POST";
      const typed = Object.keys(request.headers ?? {}).some((name) => name.toLowerCase() === "content-type");
      if (!typed) request.headers = { ...request.headers, "content-type": "application/json" };
      request.body = toJSON(json);
    }
    const response = call("http_request", request);
    response.ok = response.status >= 200 && response.status < 300;
    response.json = () => parse(host.exact(response.body));
    return response;
  }

  /** @type {typeof cellarer} */
  const api = {
    plugin(manifest) {
      requireLoading("plugin");
      if (about) throw new Error("cellarer.plugin was called twice");
      about = manifest;
    },
    tool: adder("tool"),
    resource: adder("resource"),
    prompt: adder("prompt"),
    call,
    http,
    kv: {
      get: (key) => call("kv_get", { key }).value,
      set: (key, value, options) => void call("kv_set", { ...options, key, value }),
      delete: (key) => call("kv_delete", { key }).found,
    },
    get caller() {
      return take(HANDLE.caller);
    },
    get settings() {
      return take(HANDLE.settings);
    },
    get answers() {
      return take(HANDLE.answers);
    },
    needInput: (requests, state) => new Questions(requests, state),
    progress: (done, total = 0, message = "") => host.progress(done, total, message),
    attach,
    text,
    assistant: (content) => new Content({ ...(content instanceof Content ? content : text(String(content))), role: "assistant" }),
    image: (mime_type, data) => new Content({ type: "image", mime_type, data: base64(data) }),
    audio: (mime_type, data) => new Content({ type: "audio", mime_type, data: base64(data) }),
    file: (uri, mime_type, data) =>
      new Content({ type: "file", uri, mime_type, ...(typeof data === "string" ? { text: data } : { data: base64(data) }) }),
    toBase64: base64,
    fromBase64: (text) => new Uint8Array(host.decode(text)),
    Error: CellarerError,
  };

  /** @param {unknown} value */
  function show(value) {
    if (value instanceof Error) return value.stack ?? String(value);
    try {
      return typeof value === "object" ? toJSON(value) : String(value);
    } catch {
      return String(value);
    }
  }

  /** @param {unknown[]} values */
  const log = (...values) => host.log(values.map(show).join(" "));

  Object.assign(globalThis, { cellarer: api, console: { log, info: log, warn: log, error: log, debug: log } });

  /** Returns the innermost place in the plugin's own file. @param {unknown} error */
  function placeOf(error) {
    const frames = error instanceof Error ? String(error.stack).split("\n\tat ").slice(1) : [];
    const frame = frames.find((frame) => frame.includes(file + ":"));
    const place = frame && /^\d+:\d+/.exec(frame.slice(frame.indexOf(file + ":") + file.length + 1));
    return place ? ` (${file}:${place[0]})` : "";
  }

  /** @param {unknown} error */
  function fail(error) {
    if (error instanceof CellarerError && !loading) {
      outcome = -give({ code: error.code, message: error.message, hint: error.hint });
      return;
    }
    if (!loading) log(error);
    outcome = -give({ code: "plugin", message: (error instanceof Error ? String(error) : show(error)) + placeOf(error) });
  }

  /** @param {number} kind @param {unknown} result */
  function succeed(kind, result) {
    const parts = Array.isArray(result) ? result : [result];
    if (result instanceof Questions) {
      host.ask(give(result));
      outcome = HANDLE.none;
    } else if (kind !== KIND.tool || typeof result === "string" || parts.some((part) => part instanceof Content)) {
      for (const part of parts) attach(part instanceof Content ? part : text(typeof part === "string" ? part : toJSON(part)));
      outcome = HANDLE.none;
    } else if (result === undefined) {
      outcome = HANDLE.none;
    } else {
      // A result is an object, so anything else is given a name.
      const json = toJSON(result) ?? "null";
      outcome = host.create(json.startsWith("{") ? json : `{"result":${json}}`);
    }
  }

  /** Does before the snapshot what the interpreter puts off until first use. */
  function warmUp() {
    for (const builtIn of [Object, Array, String, Number, Map, Set, Date, RegExp, Promise, Error, Math, JSON]) {
      for (const object of [builtIn, Reflect.get(builtIn, "prototype") ?? {}]) {
        for (const key of Reflect.ownKeys(object)) Reflect.getOwnPropertyDescriptor(object, key);
      }
    }
    const sample = take(give({ list: [1, 1.5, "é", true, null, { text: "a" }] }));
    succeed(KIND.tool, { ...sample, lines: [...sample.list].map((item) => `${item}`).sort() });
  }

  return {
    load() {
      warmUp();
      const script = take(HANDLE.input);
      file = script.name;
      // The host's own plugin, which runs a database's scripts.
      if (file === "cellarer:scripts") Object.assign(globalThis, { cellarerHost: { ...host, toJSON } });
      try {
        const syntaxError = host.run(file, script.source);
        if (syntaxError) throw syntaxError;
        if (!about) throw "it has no manifest: begin it with cellarer.plugin({name, version})";
        const [tools, resources, prompts] = entries.map((list) => list.map((entry) => entry.spec));
        outcome = give({ ...about, tools, resources, prompts });
      } catch (error) {
        fail(error);
      }
      loading = false;
    },
    /** @param {number} kind @param {number} index */
    call(kind, index) {
      try {
        const { run } = entries[kind][index];
        const result = run(take(HANDLE.input));
        if (result instanceof Promise) result.then((value) => succeed(kind, value)).catch(fail);
        else succeed(kind, result);
      } catch (error) {
        fail(error);
      }
    },
    fail,
    outcome() {
      if (outcome === undefined) fail("the function's promise never settled; a plugin has no timers to wait for");
      const handle = outcome;
      outcome = undefined;
      return handle;
    },
  };
});
