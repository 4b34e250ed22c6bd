import { splitReferences } from "./references.ts";

export interface Secret {
  /** Counts from 1. */
  readonly line: number;
  /** The offset in the whole text. */
  readonly index: number;
  readonly length: number;
  readonly what: string;
}

const SHAPES: readonly (readonly [what: string, shape: RegExp])[] = [
  ["GitHub token", /gh[pousr]_[A-Za-z0-9]{36,255}|github_pat_\w{50,255}/],
  ["GitLab token", /glpat-[\w-]{20,255}/],
  ["Anthropic API key", /sk-ant-[\w-]{24,255}/],
  ["OpenAI API key", /sk-(?:proj|svcacct|admin|or-v1)-[\w-]{24,255}|sk-[A-Za-z0-9]{32,255}/],
  ["AWS access key", /(?:AKIA|ASIA)[A-Z0-9]{16}\b/],
  ["Google API key", /AIza[\w-]{35}/],
  ["Slack token", /(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{20,255}/],
  ["Slack webhook", /hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/\w{24}/],
  ["Stripe key", /[sr]k_live_[A-Za-z0-9]{20,255}/],
  ["npm token", /npm_[A-Za-z0-9]{36}\b/],
  ["PyPI token", /pypi-AgE[\w-]{50,255}/],
  ["Hugging Face token", /hf_[A-Za-z0-9]{34,64}\b/],
  ["SendGrid key", /SG\.[\w-]{22}\.[\w-]{43}/],
  ["JSON web token", /eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}/],
  [
    "private key",
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\n){1,40}[A-Za-z0-9+/]{40}(?:[A-Za-z0-9+/=\s]|\\n){0,8000}/,
  ],
];
const ANY_SHAPE = new RegExp(`(?<![A-Za-z0-9_-])(?:${SHAPES.map(([, shape]) => `(${shape.source})`).join("|")})`, "g");

/** Tokens of a well-known shape, without those that are plainly samples. */
export function findSecrets(text: string): Secret[] {
  const secrets: Secret[] = [];
  let line = 1;
  let counted = 0;
  for (const match of text.matchAll(ANY_SHAPE)) {
    const what = SHAPES[match.slice(1).findIndex(Boolean)]?.[0] ?? "token";
    if (isSample(match[0].slice(0, 120))) continue;
    for (; counted < match.index; counted++) if (text[counted] === "\n") line++;
    secrets.push({ line, index: match.index, length: match[0].length, what });
  }
  return secrets;
}

function isSample(token: string): boolean {
  return /example|placeholder|redacted|your[_-]|x{6}|0{12}|\.\.\./i.test(token);
}

const SECRET_WORD =
  /(?:^|_)(?:\w*(?:token|secret|password|passwd|apikey|accesskey|privatekey)|key|pass(?!_)|pwd|pat|passphrase|credentials?|auth|authorization|bearer|cookie|signature|sig)(?:_|$)/;
/** Such a key says where a secret is, or how it is used. */
const ABOUT_A_SECRET =
  /_(?:file|path|dir|url|uri|endpoint|host|port|name|id|type|mode|method|provider|scheme|header|prefix|env|var|limit|ttl|expiry|timeout|enabled|required|scopes?|user|username|region|domain|command|helper|sock)$|(?:^|_)(?:public|publishable|max|project|sort|cache|primary|partition)_(?:key|token)/;
const PLACEHOLDER =
  /^(?:<.*>|\[.*\]|\{.*\}|%\w+%|\$\w+|\$\(.*\)|\$\{.*\}|[x*._-]+|true|false|yes|no|on|off|none|null|auto|basic|bearer|oauth2?|token|secret|password|todo|tbd)$|^(?:op|vault|keychain):|(?:^|[\W_])(?:your|insert|replace|enter|paste)[\W_]|[\W_]here$|change[\W_]?me|placeholder|redacted|example|x{6}|\.\.\.$/i;
const PATH = /^(?:~|\.{1,2}|[A-Za-z]:)[\\/]|^\/[a-z][\w.-]*\/[\w./-]+$/;

/** Whether the value of an environment variable, header, flag or query parameter is a secret written out. */
export function looksSecret(key: string, value: string): boolean {
  const parts = splitReferences(value);
  const written = parts.map((part) => (typeof part === "string" ? part : " ")).join("");
  if (findSecrets(written).length > 0 || hasSecretInUrl(value) || hasSecretInJson(value)) return true;
  if (parts.some((part) => typeof part !== "string")) return false;
  const words = key
    .slice(-200)
    .replace(/([a-z0-9])([A-Z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "_");
  const bare = value.trim().replace(/^(?:bearer|basic|token)\s+/i, "");
  const named = (SECRET_WORD.test(words) && !ABOUT_A_SECRET.test(words)) || /^bearer\s+\S+$/i.test(value);
  const plain = PLACEHOLDER.test(bare) || PATH.test(bare) || /^https?:\/\/|^[A-Z]+(?:_[A-Z]+)+$/.test(bare);
  return named && bare.length >= 4 && !plain;
}

/** Some servers take their headers as JSON in one variable. */
function hasSecretInJson(value: string): boolean {
  const pairs = [...value.matchAll(/"([^"]{1,200})"\s*:\s*"([^"]*)"/g)];
  return pairs.some(([, key = "", inner = ""]) => looksSecret(key, inner));
}

function hasSecretInUrl(value: string): boolean {
  if (!/^[a-z][\w+.:-]{0,30}:\/\//i.test(value)) return false;
  const password = /^[^/]+\/\/[^/:@]*:([^/@]+)@/.exec(value)?.[1];
  if (password !== undefined && !password.includes("${") && !PLACEHOLDER.test(password)) return true;
  const [, user = "", path = ""] = /^[^/]+\/\/(?:([^/:@]*)@)?[^/]*([^?#]*)/.exec(value) ?? [];
  const isKey = (step: string): boolean =>
    /^[\w+=-]{32,}$/.test(step) && [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(step));
  if (/^[\w-]{24,}$/.test(user) || path.split("/").some(isKey)) return true;
  const query = [...value.matchAll(/[?&]([\w.-]+)=([^&#?]*)/g)];
  return query.some(([, key = "", inner = ""]) => looksSecret(key, inner));
}
