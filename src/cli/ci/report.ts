import type { Notice } from "../../model/notice.ts";
import type { Place } from "../../model/paths.ts";

/** One thing to show on a file. All of it is plain text. */
export interface Annotation {
  readonly level: "error" | "warning" | "notice";
  readonly title: string;
  readonly message: string;
  readonly fix?: string | undefined;
  /** Relative to the project. */
  readonly file?: Place | undefined;
  readonly line?: number | undefined;
}

export interface CiTable {
  readonly heads: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** A check's result, as both formats for CI are made from it. */
export interface CiReport {
  readonly command: string;
  readonly ok: boolean;
  readonly verdict: string;
  readonly annotations: readonly Annotation[];
  readonly tables?: readonly CiTable[];
}

/** The file and line that a message starts with, as `located` writes them. */
export function placeIn(message: string): Pick<Annotation, "file" | "line"> {
  const [, file, line] = /^([^\s:][^\n:]*\.\w+)(?::(\d+))?: /.exec(message) ?? [];
  return { file, line: line === undefined ? undefined : Number(line) };
}

export function noticeAnnotations(notices: readonly Notice[]): Annotation[] {
  return notices.flatMap(({ level, item, harnesses = [], message }) =>
    level === "info"
      ? []
      : {
          level,
          title: [item, harnesses.join(", ")].filter(Boolean).join(" on ") || "tackroom",
          message,
          ...placeIn(message),
        },
  );
}
