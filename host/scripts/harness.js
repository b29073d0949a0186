// The plugin that runs a database's scripts. The host appends a call of `load`.
// One call of the tool `serve` runs script after script: it asks the gate for
// the operation `next`, which takes one's outcome and answers with the next.

/**
 * @typedef {Record<string, unknown>} Entity
 * @typedef {{thrown: unknown, line: number}} Thrown
 * @typedef {{run?: () => Thrown | undefined, properties?: object[], error?: string, line?: number}} Compiled
 * @typedef {{script?: string, entity: Entity, old: Entity | null, form: string | null, changes: boolean}} Firing
 * @typedef {{kind: "refusal" | "call" | "fault", message: string, line?: number, hint?: unknown, property?: unknown}} Failure
 * @typedef {{hidden?: string[], locked?: string[], messages?: string[], open?: object, changes?: Entity, failure?: Failure}} Outcome
 */

/** @param {{name: string, event: string, source: string}[]} sources */
function load(sources) {
  const plugin = cellarer;
  /** @type {(source: string) => Compiled} */
  const compile = Reflect.get(globalThis, "compileScript");
  const { stringify } = JSON;
  const { freeze, keys } = Object;
  const scripts = new Map(sources.map(({ name, event, source }) => [name, { event, ...compile(source) }]));

  /** The interpreter's own errors, which are a script's faults. Any other is its refusal. */
  const FAULTS = [TypeError, ReferenceError, SyntaxError, RangeError, URIError, EvalError];
  /** @type {Firing} */
  let firing;
  /** @type {Outcome} */
  let outcome;
  /** @type {unknown[]} What the operations have thrown in this run. */
  let failedCalls;
  /** @type {object | undefined} */
  let user;
  let event = "";

  /** JSON would make null of these. @type {(key: string, value: unknown) => unknown} */
  function exactly(key, value) {
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`\`${key}\` is ${value}`);
    return typeof value === "bigint" ? String(value) : value;
  }

  /** @param {string} operation @param {object} [args] */
  function call(operation, args = {}) {
    if (operation.endsWith(":write_entities")) walk("", args);
    try {
      return plugin.call(operation, args);
    } catch (error) {
      failedCalls.push(error);
      throw error;
    }
  }

  /** Applies `exactly` to all of a value, which is quicker than having JSON do it. @type {(key: string, value: any) => any} */
  function walk(key, value) {
    if (value instanceof Date) exactly(key, value.getTime());
    else if (typeof value === "object" && value !== null) for (const name of keys(value)) walk(name, value[name]);
    else exactly(key, value);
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
      (outcome.hidden ??= []).push(...names.flat().map(String));
    },
    /** @param {string[]} names */
    lock(...names) {
      onlyFor("lock", "before_open", "after_open");
      (outcome.locked ??= []).push(...names.flat().map(String));
    },
    /** @param {string} text */
    message(text) {
      onlyFor("message", "before_open", "after_open", "");
      (outcome.messages ??= []).push(String(text));
    },
    /** @param {string} type @param {unknown} id */
    open(type, id) {
      onlyFor("open", "");
      outcome.open = { type: String(type), id };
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
    if (failedCalls.includes(thrown)) return { kind: "call", message: String(message), line };
    if (FAULTS.some((fault) => thrown instanceof fault)) return { kind: "fault", message: String(thrown), line };
    return { kind: "refusal", message: String(message ?? ""), line, hint: hint && String(hint), property: property && String(property) };
  }

  /** Returns a function that finds what has since been changed. All else keeps its stored value, however JavaScript holds it. @param {Entity} entity */
  function watch(entity) {
    const names = keys(entity);
    const before = names.map((name) => (typeof entity[name] === "object" && entity[name] !== null ? [stringify(entity[name])] : entity[name]));
    return () => {
      /** @type {Entity | undefined} */
      let changes;
      for (let i = 0; i < names.length; i++) {
        const was = before[i];
        const is = entity[names[i]] ?? null;
        if (is !== was && !(Array.isArray(was) && was[0] === stringify(is, exactly))) (changes ??= {})[names[i]] = is;
      }
      const now = keys(entity);
      if (now.length !== names.length || now[now.length - 1] !== names[names.length - 1]) {
        for (const name of now) if (!names.includes(name)) (changes ??= {})[name] = entity[name] ?? null;
      }
      return changes && walk("", changes);
    };
  }

  /** @param {string} name */
  function perform(name) {
    const script = scripts.get(name);
    if (!script?.run) throw new SyntaxError(`line ${script?.line}: ${script?.error}`);
    event = script.event;
    if (firing.old) freeze(firing.old);
    const changes = firing.changes ? watch(firing.entity) : void freeze(firing.entity);
    const caught = script.run();
    if (caught) outcome = { failure: failureOf(caught) };
    else if (changes) outcome.changes = changes();
  }

  plugin.plugin({ name: "scripts", version: "1.0.0" });
  plugin.tool({ name: "check", description: "Compiles a script." }, ({ source }) => {
    const { error, line, properties } = compile(source);
    return { error, line, properties };
  });
  plugin.tool({ name: "serve", description: "Runs scripts." }, (first) => {
    for (firing = first; firing.script !== undefined; firing = plugin.call("next", outcome)) {
      outcome = {};
      failedCalls = [];
      try {
        perform(firing.script);
      } catch (error) {
        outcome = { failure: { kind: "fault", message: String(error) } };
      }
    }
  });

  // A script can neither put anything in the place of these, nor leave a global for the next.
  for (const name of ["compileScript", "Promise"]) Reflect.deleteProperty(globalThis, name);
  Object.defineProperties(globalThis, {
    entity: { get: () => firing.entity },
    old: { get: () => firing.old },
    user: { get: () => (user ??= whoCalls()) },
    form: { value: form },
    cellarer: { value: api, writable: false },
  });
  Object.preventExtensions(globalThis);
}
