import { join } from "node:path";
import { configPath } from "../config/config.ts";
import { placeOf, type Scope } from "../config/scope.ts";
import {
  type Draft,
  type Editor,
  FormatError,
  isObject,
  type Json,
  type JsonObject,
  type KeyPath,
  valueAt,
} from "../formats/editor.ts";
import { decode, encode, lineEnding } from "../formats/text.ts";
import { editorFor, lenient } from "../harness/editors.ts";
import type { Syntax } from "../harness/surfaces.ts";
import { TackroomError } from "../model/errors.ts";
import type { Pins } from "../sources/provider.ts";
import { type Disk, type FileState, fileState, liveDisk, overlay } from "../system/disk.ts";
import { isInside } from "../system/paths.ts";
import { inFile } from "../system/read.ts";
import type { Edits } from "./setup-disk.ts";

/** Collects a command's changes to the user's own files. They are planned on, and written, together with what follows from them. */
export class EditSet {
  readonly #scope: Scope;
  readonly #edits = new Map<string, FileState | undefined>();

  /** Pins that the command has just resolved, and that count as locked. */
  pins: Pins | undefined;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  get edits(): Edits {
    return this.#edits;
  }

  get disk(): Disk {
    return overlay(this.#scope.machine.disk, this.#edits);
  }

  /** Sets a file or link itself, never what a link at that path names. */
  put(path: string, state: FileState | undefined): void {
    const real = join(liveDisk.realPath(join(path, "..")), path.slice(join(path, "..").length));
    if (this.#scope.kind === "project" && !isInside(this.#scope.root, real)) {
      throw new TackroomError("unsafe_path", `${placeOf(this.#scope, path)}: leads out of the project through a link.`);
    }
    this.#edits.set(real, state);
  }

  /** Removes a file, a link, or a folder with all that is in it. */
  remove(path: string): void {
    const entries = liveDisk.kind(path) === "folder" ? liveDisk.list(path) : [];
    if (entries.length === 0) this.put(path, undefined);
    for (const { name } of entries) this.remove(join(path, name));
  }

  rename(from: string, to: string): void {
    if (liveDisk.kind(to))
      throw new TackroomError("path_taken", `${placeOf(this.#scope, to)}: is in the way. Move it aside.`);
    this.put(to, liveDisk.state(from));
    this.put(from, undefined);
  }

  /** Edits a structured file, through a link too, in its own encoding. */
  edit(path: string, syntax: Syntax, change: (editor: Editor, draft: Draft) => Draft): void {
    const real = liveDisk.realPath(path);
    const before = this.#edits.has(real) ? this.#edits.get(real) : liveDisk.state(real);
    inFile(placeOf(this.#scope, path), "invalid_config", () => {
      const { text, encoding } = decode(before?.kind === "file" ? before.bytes : Buffer.alloc(0));
      const result = change(editorFor(lenient(syntax)), { text, marks: [] }).text;
      if (result !== text)
        this.put(real, fileState(encode(result, encoding), before?.kind === "file" ? before.mode : 0o644));
    });
  }

  /** Sets a value in tackroom.toml, or the personal one. */
  set(path: KeyPath, value: Json, personal = false): void {
    this.edit(configPath(this.#scope, personal), "toml", (editor, draft) => editor.set(draft, path, value));
  }

  /** Removes a value from tackroom.toml, and its table too where nothing else is in it. */
  unset(path: KeyPath, personal = false): void {
    this.edit(configPath(this.#scope, personal), "toml", (editor, draft) => {
      const document = editor.parse(draft.text);
      if (valueAt(document, path) === undefined) return draft;
      const table = valueAt(document, path.slice(0, -1));
      const alone = path.length > 2 && isObject(table) && Object.keys(table).length === 1;
      return editor.unset(draft, alone ? path.slice(0, -1) : path);
    });
  }

  /** Adds new tables to tackroom.toml. */
  declare(tables: readonly (readonly [KeyPath, JsonObject])[], personal = false): void {
    if (tables.length === 0) return;
    this.edit(configPath(this.#scope, personal), "toml", (editor, draft) => {
      const oneByOne = (): Draft => tables.reduce((each, [path, value]) => editor.set(each, path, value), draft);
      if (tables.length < 10) return oneByOne();
      // Each edit parses the whole file, which is too slow for a catalog of hundreds, so those go at the end in one piece.
      const added = tables
        .map(([path, value]) => `\n${editor.set({ text: "", marks: [] }, path, value).text}`)
        .join("");
      const text =
        draft.text + `${/\n$|^$/.test(draft.text) ? "" : "\n"}${added}`.replaceAll("\n", lineEnding(draft.text));
      try {
        editor.parse(text);
        return { text, marks: [] };
      } catch (error) {
        if (error instanceof FormatError) return oneByOne();
        throw error;
      }
    });
  }
}
