const SERIES = ["#4269d0", "#efb118", "#3ca951", "#ff725c", "#6cc5b0", "#a463f2", "#ff8ab7", "#9c6b4e", "#9498a0"];

export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b1f27; --soft: #626a78; --line: #e4e7ec;
  --good: #12713a; --good-back: #dff5e6; --bad: #b42318; --bad-back: #fde4e1; --warn: #8a5a00; --warn-back: #fdf0cf; --bulk: #cfd4dc; }
@media (prefers-color-scheme: dark) {
  :root { --page: #111318; --card: #1a1d24; --ink: #e8eaee; --soft: #9aa2b1; --line: #2b303a; --good: #6fdc96;
    --good-back: #15341f; --bad: #ff9b8f; --bad-back: #451b17; --warn: #f3c969; --warn-back: #3b2e0e; --bulk: #414856; }
}
* { box-sizing: border-box; margin: 0; padding: 0; }
body { max-width: 1040px; margin: auto; padding: 28px 24px; background: var(--page); color: var(--ink);
  font: 14px/1.45 Inter, system-ui, sans-serif; overflow-wrap: anywhere; }
header { display: flex; flex-wrap: wrap; gap: 12px; align-items: end; justify-content: space-between; margin-bottom: 16px; }
h1 { font-size: 23px; letter-spacing: -.02em; }
h2 { margin-bottom: 10px; font-size: 15px; }
.kicker, code, tbody th[scope] { font-family: ui-monospace, "SF Mono", Consolas, "DejaVu Sans Mono", monospace; font-size: 13px; }
.kicker, small, footer, .kind, .none, .fix, .legend { color: var(--soft); }
.verdict { padding: 6px 14px; border-radius: 99px; font-weight: 600; }
section { margin-bottom: 14px; padding: 16px 20px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
footer { font-size: 12px; }
.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 4px 6px; text-align: center; }
thead th { width: 10.5%; min-width: 76px; padding-bottom: 8px; font-size: 13px; line-height: 1.25; vertical-align: bottom; overflow-wrap: normal; }
thead small { display: block; margin-top: 2px; font-weight: 400; }
tbody tr { border-top: 1px solid var(--line); }
tbody th { min-width: 190px; padding-left: 0; font-weight: 400; text-align: left; }
.group th { padding-top: 10px; color: var(--soft); font-size: 11px; font-weight: 600; letter-spacing: .06em; text-transform: uppercase; }
.mark { display: inline-block; flex: none; width: 28px; border-radius: 6px; font-size: 13px; font-weight: 700; line-height: 22px; text-align: center; }
.loaded { color: var(--good); background: var(--good-back); }
.missing, .duplicated { color: var(--bad); background: var(--bad-back); }
.mark.missing, .mark.duplicated { color: var(--card); background: var(--bad); }
.unchecked { color: var(--warn); background: var(--warn-back); }
.unsupported { color: var(--soft); background: var(--line); }
ul { list-style: none; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 16px; align-content: start; margin-top: 10px; font-size: 12px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; }
.entries li { display: flex; gap: 10px; align-items: start; margin-top: 8px; }
.entries b { font-weight: 600; }
.fix { display: block; }
.chart { display: grid; grid-template-columns: auto 3fr 2fr; gap: 5px 20px; align-items: center; }
.chart b { font-size: 13px; font-weight: 500; overflow-wrap: normal; }
.chart .legend { align-self: start; }
.bar { display: flex; align-items: center; font-size: 12px; font-variant-numeric: tabular-nums; }
.bar i { flex: none; min-width: 1px; height: 16px; }
.bar span { margin-left: 7px; white-space: nowrap; }
.yours { background: var(--ink); }
.theirs { background: var(--bulk); }
${SERIES.map((colour, index) => `.c${index} { background: ${colour}; }`).join("\n")}
`;
