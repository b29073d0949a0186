// The plugin that runs a database's scripts. The host appends a call of `load`.
// One call of the tool `serve` runs script after script: it asks the gate for
// the operation `next`, which takes one's outcome and answers with the next.

/**
 * @typedef {Record<string, unknown>} Entity
 * @typedef {{thrown: unknown, line: number}} Thrown
 * @typedef {{run?: () => Thrown | undefined, properties?: object[], error?: string, line?: number}} Compiled
 * @typedef {{script?: string, entity: Entity, old: Entity | null, form: string | null}} Firing
 * @typedef {{kind: "refusal" | "call" | "fault", message: string, line?: number, hint?: unknown, property?: unknown}} Failure
 * @typedef {{hidden?: string[], locked?: string[], messages?: string[], open?: object, changes?: Entity, failure?: Failure}} Outcome
 */

/**
 * @typedef {object} Host What the interpreter gives this plugin alone.
 * @property {(source: string) => Compiled} compile
 * @property {(handle: number) => Firing} takeFiring
 * @property {(entity: Entity) => Entity | undefined} changesOf
 * @property {(value: unknown) => string} toJSON
 * @property {(text: string) => number} create
 * @property {(handle: number) => any} take
 * @property {(handle: number) => void} drop
 * @property {(operation: string, args: number) => number} call
 */

/** @param {{name: string, event: string, source: string}[]} sources */
function load(sources) {
  const plugin = cellarer;
  /** @type {Host} */
  const host = Reflect.get(globalThis, "cellarerHost");
  const { compile, takeFiring, changesOf, toJSON } = host;
  const { freeze, keys } = Object;
  const scripts = new Map(sources.map(({ name, event, source }) => [name, { event, ...compile(source) }]));

  /** The interpreter's own errors, which are a script's faults. Any other is its refusal. */
  const FAULTS = [TypeError, ReferenceError, SyntaxError, RangeError, URIError, EvalError];
  /** @type {Firing} */
  let firing;
  /** @type {Outcome | undefined} */
  let outcome;
  /** @type {unknown} What an operation has last thrown. */
  let failedCall;
  /** @type {object | undefined} */
  let user;
  let event = "";

  /** Refuses the numbers that JSON would turn into null. @type {(key: string, value: any) => void} */
  function checkNumbers(key, value) {
    if (typeof value === "number" || value instanceof Date) {
      if (!Number.isFinite(+value)) throw new TypeError(`\`${key}\` is ${value}`);
    } else if (typeof value === "object" && value !== null) {
      for (const name of keys(value)) checkNumbers(name, value[name]);
    }
  }

  /** @param {unknown} value */
  function give(value) {
    const json = toJSON(value);
    if (json.includes("null")) checkNumbers("", value);
    return host.create(json);
  }

  /** @param {string} operation @param {object} [args] */
  function call(operation, args = {}) {
    const given = give(args);
    const answer = host.call(operation, given);
    host.drop(given);
    const value = host.take(answer);
    if (answer < 0) throw (failedCall = new plugin.Error(value.code, value.message, value.hint));
    return value;
  }

  /** @param {string} what @param {string[]} events "" is a button. */
  function onlyFor(what, ...events) {
    if (!events.includes(event)) throw new TypeError(`form.${what} is for scripts of ${events.map((name) => name || "buttons").join(", ")}`);
  }

  const form = freeze({
    get name() {
      return firing.form;
    },
    /** @param {string[]} names */
    hide(...names) {
      onlyFor("hide", "before_open", "after_open");
      ((outcome ??= {}).hidden ??= []).push(...names.flat().map(String));
    },
    /** @param {string[]} names */
    lock(...names) {
      onlyFor("lock", "before_open", "after_open");
      ((outcome ??= {}).locked ??= []).push(...names.flat().map(String));
    },
    /** @param {string} text */
    message(text) {
      onlyFor("message", "before_open", "after_open", "");
      ((outcome ??= {}).messages ??= []).push(String(text));
    },
    /** @param {string} type @param {unknown} id */
    open(type, id) {
      onlyFor("open", "");
      (outcome ??= {}).open = { type: String(type), id };
    },
  });

  const api = freeze({
    /** @param {string} operation @param {object} [args] */
    call: (operation, args) => call("caller:" + operation, args),
    /** @param {string} operation @param {object} [args] */
    callAsAdmin: (operation, args) => call("admin:" + operation, args),
    /** @param {string} message @param {string} [property] */
    refuse(message, property) {
      throw Object.assign(new Error(message), { property });
    },
    Error: plugin.Error,
  });

  function whoCalls() {
    const { user: name, admin, groups, attributes } = plugin.caller;
    return freeze({ name, admin, groups: freeze(groups), attributes: freeze(attributes) });
  }

  /** @param {Thrown} caught @returns {Failure} */
  function failureOf({ thrown, line }) {
    const { message = thrown, hint, property } = Object(thrown);
    if (failedCall && thrown === failedCall) return { kind: "call", message: String(message), line };
    if (FAULTS.some((fault) => thrown instanceof fault)) return { kind: "fault", message: String(thrown), line };
    return { kind: "refusal", message: String(message ?? ""), line, hint: hint && String(hint), property: property && String(property) };
  }

  /** @param {string} name */
  function perform(name) {
    const script = scripts.get(name);
    if (!script?.run) throw new SyntaxError(`line ${script?.line}: ${script?.error}`);
    event = script.event;
    const caught = script.run();
    const changes = changesOf(firing.entity);
    if (caught) outcome = { failure: failureOf(caught) };
    else if (changes) (outcome ??= {}).changes = changes;
  }

  /** Returns the handle of a run's outcome, which is 0 if there is nothing to tell. @param {string} name */
  function run(name) {
    outcome = failedCall = undefined;
    try {
      perform(name);
      return outcome ? give(outcome) : 0;
    } catch (error) {
      return give({ failure: { kind: "fault", message: String(error) } });
    }
  }

  plugin.plugin({ name: "scripts", version: "1.0.0" });
  plugin.tool({ name: "check", description: "Compiles a script." }, ({ source }) => {
    const { error, line, properties } = compile(source);
    return { error, line, properties };
  });
  plugin.tool({ name: "serve", description: "Runs scripts." }, () => {
    firing = takeFiring(host.call("next", 0));
    while (firing.script !== undefined) firing = takeFiring(host.call("next", run(firing.script)));
  });

  // A script can neither put anything in the place of these, nor leave a global for the next.
  for (const name of ["cellarerHost", "Promise"]) Reflect.deleteProperty(globalThis, name);
  Object.defineProperties(globalThis, {
    entity: { get: () => firing.entity },
    old: { get: () => firing.old },
    user: { get: () => (user ??= whoCalls()) },
    form: { value: form },
    cellarer: { value: api, writable: false },
  });
  Object.preventExtensions(globalThis);
}
