/* The page's style sheet and script. It loads nothing else. */
#include "cli/report/html/html.h"

/* clang-format off */
static const char COLOURS[] =
    ":root { color-scheme: light dark;\n"
    "  --page: #f6f7f9; --card: #fff; --ink: #1a2230; --soft: #566173; --line: #dde1e8;\n"
    "  --good: #177245; --warn: #8f5700; --bad: #c0281f; --note: #2a5fb4;\n"
    "  --input: #a3adbd; --held: #8fb8ec; --new: #2a68c8; --lost: #e5534b; --some: #f3b3ae;\n"
    "  --r0: #d7e6fa; --r1: #b4d0f4; --r2: #8fb8ec; --r3: #679ce0; --r4: #437fd2; --r5: #2560b8; }\n"
    "@media screen and (prefers-color-scheme: dark) { :root {\n"
    "  --page: #0f131a; --card: #181e28; --ink: #e6eaf1; --soft: #9da8ba; --line: #2d3645;\n"
    "  --good: #5fd095; --warn: #eeb654; --bad: #ff8a80; --note: #8ab8f8;\n"
    "  --input: #5d687b; --held: #35619f; --new: #6ca7f5; --lost: #e5534b; --some: #8a3d3a;\n"
    "  --r0: #1f3554; --r1: #284873; --r2: #325d96; --r3: #4076b9; --r4: #5691da; --r5: #7db1f5; } }\n"
    ".good { --tone: var(--good); } .warning { --tone: var(--warn); }\n"
    ".error { --tone: var(--bad); } .note { --tone: var(--note); }\n"
    ".input { --paint: var(--input); } .held { --paint: var(--held); } .new { --paint: var(--new); }\n"
    ".lost { --paint: var(--lost); } .some { --paint: var(--some); }\n"
    ".r0 { --paint: var(--r0); } .r1 { --paint: var(--r1); } .r2 { --paint: var(--r2); }\n"
    ".r3 { --paint: var(--r3); } .r4 { --paint: var(--r4); } .r5 { --paint: var(--r5); }\n";

static const char TEXT[] =
    "* { box-sizing: border-box; -webkit-print-color-adjust: exact; print-color-adjust: exact; }\n"
    "body { margin: 0 auto; padding: 28px 20px; max-width: 1120px; background: var(--page);\n"
    "  color: var(--ink); font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere;\n"
    "  font-variant-numeric: tabular-nums; -webkit-text-size-adjust: 100%; }\n"
    "code { font: .88em ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace; }\n"
    "a { color: var(--note); } p, figure { margin: 0; }\n"
    "h1 { margin: 2px 0 0; font-size: 26px; line-height: 1.25; color: var(--tone); }\n"
    "h2 { margin: 0; font-size: 20px; } h3 { margin: 0 0 8px; font-size: 14px; }\n"
    ".soft, footer { color: var(--soft); font-size: 13px; } footer { margin-top: 16px; }\n"
    "section { margin-top: 18px; padding: 20px 22px; background: var(--card);\n"
    "  border: 1px solid var(--line); border-radius: 10px; }\n"
    "section > * + *, .stack > * + * { margin-top: 20px; }\n"
    ".title { display: flex; flex-wrap: wrap; gap: 4px 12px; align-items: center; }\n"
    ".pill { padding: 0 9px; border: 1px solid; border-radius: 99px; color: var(--tone);\n"
    "  font-size: 12.5px; font-weight: 600; white-space: nowrap; }\n"
    ".figure { font-size: 22px; font-weight: 650; }\n"
    ".findings { margin-bottom: 0; padding: 0; list-style: none; }\n"
    ".findings li { margin-top: 10px; padding-left: 12px; border-left: 3px solid var(--tone); }\n"
    ".findings b, .toned { color: var(--tone); }\n"
    "dl { display: grid; grid-template-columns: max-content 1fr; gap: 4px 16px; margin: 0;\n"
    "  font-size: 14px; } dt { color: var(--soft); } dd { margin: 0; }\n"
    ".scroll { overflow-x: auto; }\n"
    "table { width: 100%; border-collapse: collapse; font-size: 14px; overflow-wrap: normal; }\n"
    "th, td { padding: 6px 14px 6px 0; border-bottom: 1px solid var(--line); text-align: left;\n"
    "  vertical-align: baseline; } tr > :last-child { padding-right: 0; }\n"
    "th { color: var(--soft); font-size: 12.5px; font-weight: 600; }\n"
    ".number { text-align: right; } td.number { white-space: nowrap; }\n"
    "td .below { display: block; color: var(--soft); }\n"
    "th button { all: unset; cursor: pointer; } th button:focus-visible { outline: 2px solid; }\n"
    "[aria-sort=ascending] button::after { content: ' \\2191'; }\n"
    "[aria-sort=descending] button::after { content: ' \\2193'; }\n";

static const char CHARTS[] =
    ".columns { display: grid; gap: 22px 36px; align-items: start;\n"
    "  grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); }\n"
    ".columns.narrow { grid-template-columns: repeat(auto-fill, minmax(min(280px, 100%), 1fr)); }\n"
    ".meter, .bar { position: relative; display: flex; height: 14px; }\n"
    ".meter { min-width: 70px; margin-top: 6px; background: var(--line); }\n"
    "td .meter { height: 9px; margin: 0; }\n"
    ".meter i { background: var(--tone); } .meter i + i { opacity: .45; }\n"
    ".meter i:first-child, .bar i { min-width: 2px; } .bar i { background: var(--paint); }\n"
    ".meter u, .bar u { position: absolute; top: -4px; bottom: -4px; margin-left: -2px;\n"
    "  border-left: 2px solid var(--ink); }\n"
    ".bars { display: grid; grid-template-columns: fit-content(42%) 1fr max-content; gap: 3px 10px;\n"
    "  align-items: center; font-size: 13px; } .bars > :nth-child(3n) { text-align: right; }\n"
    ".bars code { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }\n"
    ".keys { display: flex; flex-wrap: wrap; gap: 2px 14px; margin: 8px 0 4px; font-size: 12.5px;\n"
    "  color: var(--soft); }\n"
    ".keys i { display: inline-block; width: 11px; height: 11px; margin: 0 5px -1px 0;\n"
    "  background: var(--paint); }\n"
    ".keys .budget { width: 2px; background: var(--ink); }\n"
    ".keys .padding { background: repeating-linear-gradient(135deg, var(--soft) 0 1px, #0000 0 3px); }\n"
    "svg { display: block; width: 100%; max-width: 520px; font-size: 12px; }\n"
    "svg text { fill: var(--soft); } svg .name { fill: var(--ink); font-weight: 600; }\n"
    "svg rect, svg circle { fill: var(--paint); } svg path { fill: none; }\n"
    ".cells { shape-rendering: crispEdges; } .rule { stroke: var(--line); }\n"
    ".hatch { stroke: var(--soft); } .edges { stroke: var(--ink); opacity: .2; }\n"
    ".spans { stroke: var(--soft); stroke-width: 2.5; }\n"
    ".outline { stroke: var(--ink); stroke-width: 1.5; }\n"
    ".curve { stroke: var(--paint); stroke-width: 2; stroke-linejoin: round; }\n"
    ".limit { stroke: var(--bad); stroke-width: 1.5; stroke-dasharray: 5 4; }\n"
    "svg .limit-name { fill: var(--bad); }\n"
    "@media screen and (max-width: 600px) { body { padding: 16px 8px; } h1 { font-size: 21px; }\n"
    "  section { padding: 14px 12px; } svg { font-size: 14px; } .narrow svg { font-size: 12px; }\n"
    "  .scroll code { white-space: nowrap; } }\n"
    "@media print { body { max-width: none; padding: 0; background: none; zoom: .75; }\n"
    "  section { padding: 0; border: 0; } section + .layout { break-before: page; }\n"
    "  figure, tr, li, dl { break-inside: avoid; } h2, h3 { break-after: avoid; }\n"
    "  .scroll { overflow: visible; } td code { overflow-wrap: anywhere; } }\n";

static const char SCRIPT[] =
    "for (const head of document.querySelectorAll('#summary th')) {\n"
    "  head.addEventListener('click', () => {\n"
    "    const body = head.closest('table').tBodies[0], before = head.getAttribute('aria-sort');\n"
    "    const key = row => row.cells[head.cellIndex].dataset.key;\n"
    "    const name = row => row.cells[head.cellIndex].textContent;\n"
    "    const numeric = key(body.rows[0]) !== undefined;\n"
    "    const down = before ? before === 'ascending' : numeric;\n"
    "    const order = (a, b) => numeric ? key(a) - key(b)\n"
    "      : name(a).localeCompare(name(b), 'en', {numeric: true});\n"
    "    for (const other of head.parentNode.cells) other.removeAttribute('aria-sort');\n"
    "    head.setAttribute('aria-sort', down ? 'descending' : 'ascending');\n"
    "    for (const row of [...body.rows].sort((a, b) => down ? order(b, a) : order(a, b))) {\n"
    "      body.append(row);\n"
    "    }\n"
    "  });\n"
    "}\n";
/* clang-format on */

void add_style_sheet(Text *text) {
    text_add_format(text, "<style>\n%s%s%s</style>\n", COLOURS, TEXT, CHARTS);
}

void add_sort_script(Text *text) {
    text_add_format(text, "<script>\n%s</script>\n", SCRIPT);
}
