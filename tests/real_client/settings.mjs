// Usage: node settings.mjs SDK_DIRECTORY SHARD_INDEX SHARD_COUNT
// Generates settings files from the SDK's `Settings` type, loads each with `resolveSettings` below
// the working directory, and prints one line of JSON for each: { settings, is_discarded }.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

const [sdkDirectory, shardIndex, shardCount] = process.argv.slice(2);
const { resolveSettings } = await import(`${sdkDirectory}/sdk.mjs`);

// The client ignores these options in the SDK's first variant, `mode: 'deny'`.
const MASK_OPTIONS = `extract?: '(a)' | '(?<a>b)' | '(?:a)' | '[(]a' | string; decode?: 'jwt';
  onExtractNoMatch?: 'warn' | 'deny' | 'error'; maskClaims?: string[]; injectHosts?: string[];`;

// Keys that the client validates although the SDK's types omit them.
const UNDECLARED_SETTINGS = `{
  breakReminder?: { enabled?: boolean; intervalMinutes?: number; breakThresholdMinutes?: number; message?: string; };
  quietHours?: { enabled?: boolean; start?: '22:00'; end?: '7:30'; };
  remoteTools?: { allowUnattendedServing?: boolean; chatTools?: string[]; allowWithoutSandbox?: boolean; };
  totalTokensReminder?: 'off' | 'infinite' | 'fixed' | 'countdown' | 'padded-countdown';
  totalTokensReminderBudget?: number; totalTokensReminderAfterUserTurn?: boolean;
  modelCatalogUrl?: string; modelCatalogPublicKey?: string; disableLocalMcpServers?: boolean;
  clawdFileProgressEnabled?: boolean; keepAwakeWhileWorking?: boolean; doneMeansMerged?: boolean;
  sessionTitleUpdatesEnabled?: boolean; awaySummaryEnabled?: boolean; responseComparisonEnabled?: boolean;
  skipWorkflowUsageWarning?: boolean; allowCoworkTasksInSteeredSessions?: boolean;
  permissions?: { defaultMode?: 'manual'; blockFileToolReadsOutsideWorkingDirectories?: boolean; };
  sandbox?: {
    windows?: { backend?: 'sandboxuser' | 'mxc'; };
    credentials?: {
      inject?: boolean;
      files?: { path: string; mode: 'mask'; ${MASK_OPTIONS} maskDuplicates?: boolean; }[];
      envVars?: ({ name: string; mode: 'mask'; ${MASK_OPTIONS} } | { name: string; mode: 'mask'; ${MASK_OPTIONS} decode: 'jwt'; })[];
    };
    secrets?: { inject?: boolean; files?: { path: string; mode: 'deny'; }[]; };
  };
  hooks?: { [k: string]: { hooks: {
    type: 'command'; command: string; holdsTools?: boolean; rewakeMessage?: string; rewakeSummary?: string;
  }[]; }[]; };
}`;

// Tried at every position.
const PROBES = [null, true, false, 1, "x", [], ["x"], {}];
// Tried where the type is expected, for its limits and formats.
const PROBES_BY_TYPE = { number: [-1, 0, 0.5, 70000], string: ["", "a b", "/x/", "a*b"] };

/** Parses the TypeScript type at the start of `source`. */
function parseType(source) {
  const tokens = source.replaceAll(/\/\*\*.*?\*\//gs, "").match(/'[^']*'|[\w$]+|\.\.\.|\S/g).reverse();
  const accept = (token) => tokens.at(-1) === token && tokens.pop();
  const skipPast = (token) => { while (tokens.pop() !== token); };
  function parseUnion() {
    const variants = [];
    do {
      let type = parsePrimary();
      while (accept("[") && accept("]")) type = { item: type };
      variants.push(type);
    } while (accept("|"));
    return variants.length > 1 ? { variants } : variants[0];
  }
  function parsePrimary() {
    const token = tokens.pop();
    if (token === "(" || token === "[") {
      const type = parseUnion();
      if (token === "(") return accept(")") && type;
      skipPast("]");
      skipPast("]");
      return { item: type };
    }
    if (token !== "{") return token.startsWith("'") ? { literal: token.slice(1, -1) } : { name: token };
    const fields = [];
    while (!accept("}")) {
      const isIndex = accept("[");
      const key = isIndex ? skipPast("]") : tokens.pop();
      const isRequired = !accept("?") && !isIndex;
      accept(":");
      fields.push({ key, isRequired, type: parseUnion() });
      accept(";");
    }
    return { fields };
  }
  return parseUnion();
}

/** The smallest valid value of `type`. `key` selects the format of a string. */
function createSample(type, key) {
  if (type.variants) return createSample(type.variants.find((it) => it.fields) ?? type.variants[0], key);
  if (type.item) return [createSample(type.item, key)];
  if (type.fields) {
    const required = type.fields.filter((field) => field.isRequired);
    return Object.fromEntries(required.map((field) => [field.key, createSample(field.type, field.key)]));
  }
  const strings = { url: "https://example.com", secretAccessKeyVar: "y" };
  return type.literal ?? { string: strings[key] ?? "x", boolean: true }[type.name] ?? 1;
}

/** Values that differ from a sample of `type` at one position. */
function* generateValues(type, key) {
  yield* PROBES;
  yield* PROBES_BY_TYPE[type.name] ?? [];
  yield createSample(type, key);
  for (const variant of type.variants ?? []) yield* generateValues(variant, key);
  if (type.item) yield* generateValues(type.item, key).map((item) => [item]);
  for (const field of type.fields ?? []) {
    const sample = createSample(type, key);
    const indexKeys = key === "hooks" ? ["PreToolUse", "Stop"] : ["x"];
    for (const name of field.key ? [field.key] : indexKeys) {
      yield { ...sample, [name]: undefined };
      yield* generateValues(field.type, name).map((value) => ({ ...sample, [name]: value }));
    }
  }
}

/** Hook configuration at each level of nesting, under keys where it does not belong. */
function* generateMisplacedHooks() {
  const group = { hooks: [{ type: "command", command: "true" }] };
  const values = [group, { matcher: "x", hooks: {} }, { hooks: { type: "x" } }, { Stop: [group] }];
  values.push(...[[group], [], null, 1].map((groups) => ({ PreToolUse: groups })));
  for (let value of values) {
    for (const parent of [0, "x", 0, "hooks", "x"]) {
      yield* [{ x: value }, { env: { x: value } }, { hooks: value }, { Stop: value }];
      yield* ["x", "Stop", "PreToolUse"].map((event) => ({ hooks: { [event]: value } }));
      yield { hooks: { Stop: [{ ...group, x: value }] } };
      if (!Array.isArray(value)) yield value;
      value = parent === 0 ? [value] : { [parent]: value };
    }
  }
}

const declared = readFileSync(`${sdkDirectory}/sdk.d.ts`, "utf8").split("declare interface Settings ")[1];
const generated = [declared, UNDECLARED_SETTINGS].flatMap((source) => [...generateValues(parseType(source))]);
const objects = [...generated, ...generateMisplacedHooks()].filter((value) => value?.constructor === Object);

for (const [index, text] of [...new Set(objects.map((value) => JSON.stringify(value)))].entries()) {
  if (index % Number(shardCount) !== Number(shardIndex)) continue;
  // The client keeps an unknown key, so the marker is absent only if the file was discarded.
  const settings = { ...JSON.parse(text), marker: index };
  const cwd = resolve("generated");
  mkdirSync(`${cwd}/.claude`, { recursive: true });
  writeFileSync(`${cwd}/.claude/settings.json`, JSON.stringify(settings));
  const { effective } = await resolveSettings({ cwd, settingSources: ["project"] });
  if (![index, undefined].includes(effective.marker)) throw new Error(`stale result for ${text}`);
  console.log(JSON.stringify({ settings, is_discarded: effective.marker === undefined }));
}
