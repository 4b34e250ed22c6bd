import type { Json } from "../../formats/editor.ts";
import { findSecrets, looksSecret } from "../../formats/secrets.ts";

export function holdsSecret(key: string, value: Json): boolean {
  if (typeof value === "string") return looksSecret(key, value);
  return (
    typeof value === "object" &&
    value !== null &&
    Object.entries(value).some(([inner, each]) => holdsSecret(inner, each))
  );
}

/** Replaces a server's literal secrets with references. */
export class Secrets {
  readonly variables: string[] = [];
  readonly values: string[] = [];
  readonly #server: string;
  readonly #written: (value: string) => string;

  /** `written` gives the part of a value that is no reference of the harness's own. */
  constructor(server: string, written: (value: string) => string) {
    this.#server = server;
    this.#written = written;
  }

  named(what: string): string {
    return `${this.#server}_${what}`
      .toUpperCase()
      .replace(/[^A-Z0-9]+/g, "_")
      .replace(/^(?=\d)|^_+/, "_")
      .replace(/_+$/, "");
  }

  /** Two servers may each have an `API_KEY`, and neither may get the other's. */
  forVariable(key: string): string {
    return /^[A-Za-z_]\w*$/.test(key) && key.toUpperCase().startsWith(`${this.named("")}_`) ? key : this.named(key);
  }

  hide(key: string, value: string, wanted: string): string {
    const written = this.#written(value);
    if ((written !== value || !looksSecret(key, value)) && findSecrets(written).length === 0) return value;
    const scheme = /^(Bearer|Basic|Token) +/i.exec(value)?.[0] ?? "";
    const variable = this.variables.includes(wanted) ? `${wanted}_${this.variables.length + 1}` : wanted;
    this.variables.push(variable);
    this.values.push(value);
    return `${scheme}\${${variable}}`;
  }

  hideInArgument(argument: string, previous: string | undefined): string {
    const [, flag = "", value = argument] = /^(-{0,2}[\w-]+=)(.*)$/s.exec(argument) ?? [];
    const key = (flag || (previous?.startsWith("-") ? previous : "")).replace(/^-+|=$/g, "");
    return flag + this.hide(key, value, this.named(key || "secret"));
  }
}
