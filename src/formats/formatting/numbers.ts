/** A number that is more than digits, and not part of a name or of a version such as 1.10.0. */
const NUMBER =
  /(?<![\w$.])0[box][\da-f_]+n?|(?:(?<![\w$.])\d[\d_]*(?:\.[\d_]*|(?=[en]))|(?<![\d.])\.\d[\d_]*)(?:e[-+]?\d+)?(?!\.?\d)n?/gi;

/** Writes each number in its shortest form, so that `1.50` and `1.5`, or `0XAB` and `0xab`, read alike. */
export function withShortestNumbers(code: string): string {
  return code.replace(NUMBER, shortest);
}

function shortest(number: string): string {
  const lower = number.toLowerCase();
  if (/^0[box]/.test(lower)) return lower;
  const short = lower
    .replace(/e\+?(-?)0*(?=\d)/, "e$1")
    .replace(/e-?0$/, "")
    .replace(/(?:\.0*|(\.[\d_]*[1-9])0+)(?=e|$)/, "$1")
    .replace(/^0+(?=\.)/, "");
  return /^[\d.]/.test(short) ? short : `0${short}`;
}
