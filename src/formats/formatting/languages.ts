/** The languages that Prettier or Biome reformat, as whole files or inside another file. */
export type Language =
  | "markdown"
  | "mdx"
  | "toml"
  | "json"
  | "jsonc"
  | "json5"
  | "yaml"
  | "javascript"
  | "typescript"
  | "css"
  | "html"
  | "graphql";

// Locks hold hashes of essences, so moving a name in or out of these tables turns formatted files into conflicts.
const SHARED: readonly (readonly [Language, string])[] = [
  ["markdown", "md markdown"],
  ["mdx", "mdx"],
  ["json5", "json5"],
  ["yaml", "yaml yml"],
  ["javascript", "js cjs mjs jsx"],
  ["typescript", "ts cts mts tsx"],
  ["css", "css scss less"],
  ["html", "html vue"],
  ["graphql", "graphql gql"],
];

const EXTENSIONS = byName([...SHARED, ["markdown", "mdc"], ["toml", "toml"], ["json", "json"], ["jsonc", "jsonc"]]);

/** JSON in a fence is only an example, and Prettier accepts all of JSON5 there. */
const FENCE_NAMES = byName([
  ...SHARED,
  ["json5", "json jsonc jsonl geojson webmanifest"],
  ["javascript", "javascript node es6 flow"],
  ["typescript", "typescript typescriptreact"],
  ["css", "postcss pcss"],
  ["html", "htm xhtml angular handlebars hbs mjml"],
]);

export function languageOfFile(name: string): Language | undefined {
  return EXTENSIONS.get(extensionOf(name));
}

/** `info` is what follows the backticks that open a code fence, such as `ts title="a.ts"`. */
export function languageOfFence(info: string): Language | undefined {
  return FENCE_NAMES.get(/^\s*([\w-]*)/.exec(info)?.[1]?.toLowerCase() ?? "");
}

/** Formatters leave these files alone, but do format the Markdown source that they are generated from. */
export function formattersSkip(name: string): boolean {
  const extension = extensionOf(name);
  return extension === "mdc" || extension === "toml";
}

function extensionOf(name: string): string {
  const dot = name.lastIndexOf(".");
  return dot < 0 ? "" : name.slice(dot + 1).toLowerCase();
}

function byName(rows: readonly (readonly [Language, string])[]): ReadonlyMap<string, Language> {
  return new Map(rows.flatMap(([language, names]) => names.split(" ").map((name) => [name, language] as const)));
}
