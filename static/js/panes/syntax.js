// Splits a line of C, IR, DAG, MIR or assembly into tokens to colour.

const raw = String.raw;
const number = raw`(?<![\w.])[-#]?(?:0x[\dA-Za-z]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)\b`;
const string = raw`"[^"]*"`;
const padding = " {2,}(?=;|//|#|@ )";
const name = raw`(?:"[^"]*"|[-\w$.]+)`;

/** @type {Record<string, [kind: string, pattern: string][]>} earlier kinds win */
const grammars = {
  ir: [
    ["comment", ";.*"],
    ["label", `^${name}:`],
    ["value", `%${name}`],
    ["symbol", `@${name}`],
    ["minor", raw`[!#][-\w.]+`],
    ["string", string],
    ["opcode", raw`(?<=(?:^|= )\s*(?:tail |musttail )?)[a-z_]+\b`],
    ["type", raw`\b(?:i\d+|half|bfloat|float|double|fp128|x86_fp80|ptr|void|label|vscale|addrspace)\b`],
    ["number", number],
  ],
  c: [
    ["comment", raw`//.*|/\*.*?(?:\*/|$)|^\s*\*(?:/|$| (?!.*[;=])).*`],
    ["minor", raw`^\s*#\s*\w+`],
    ["string", raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'|(?<=#\s*include\s*)<[^>]*>`],
    ["opcode", raw`\b(?:if|else|for|while|do|switch|case|default|break|continue|return|goto|sizeof|typedef|struct|class|union|enum|namespace|template|typename|using|try|catch|throw|new|delete|asm)\b`],
    ["symbol", raw`\b(?:(?:__)?(?:kernel|global|local|constant|private|device|shared|host|restrict|attribute)(?:__)?|const|constexpr|static|extern|inline|volatile|virtual|public)\b`],
    ["type", raw`\b(?:void|bool|auto|(?:un)?signed|\w+_t|(?:u?(?:char|short|int|long)|half|float|double)\d*)\b`],
    ["number", raw`(?<![\w.])\.?\d(?:[\w.']|(?<=[eEpP])[-+])*`],
  ],
  dag: [
    ["comment", "^SelectionDAG.*"],
    ["minor", raw`# D:\d`],
    ["value", raw`\bt\d+\b`],
    ["opcode", raw`(?<=: \S+ = )[\w:.]+`],
    ["symbol", `[%$@]${name}`],
    ["type", raw`\b(?:(?:(?:nx)?v\d+)?(?:i|f|bf)\d+|ch|glue|Untyped)\b`],
    ["number", number],
  ],
  mir: [
    ["comment", raw`^\s*[#;].*|^(?:Function Live Ins|Frame Objects):|; .*|:: \(.*|/\*.*?\*/`],
    ["minor", raw`^\d+B\b|\b(?:implicit-def|implicit|killed|dead|undef|renamable|early-clobber|nofpexcept|successors|liveins|frame-setup|frame-destroy)\b`],
    ["label", raw`%?\bbb\.\d+[-\w.]*`],
    ["symbol", raw`%(?:ir|ir-block|stack|fixed-stack|subreg|const)\.[-\w.]+`],
    ["value", raw`%\d+|[%$][A-Za-z_]\w*(?:\.\d+)?`],
    ["symbol", `[@&]${name}`],
    ["type", raw`(?<=\w):\w+|\((?:[sp]\d+|<[^>]*>)\)`],
    ["opcode", raw`(?<=^\s+|^\d+B\s+|= |[a-z] )[a-z]{0,2}\d?[A-Z]\w+`],
    ["number", number],
  ],
  asm: [
    ["comment", raw`(?:;|//|#(?= |$|#)|@ ).*`],
    ["label", `^${name}:`],
    ["minor", raw`^\s*\.(?:${string}|.)*?(?=${padding}|$)`],
    ["padding", padding],
    ["opcode", raw`(?<=^\s+|:: )[A-Za-z][\w.]*`],
    ["value", raw`\b[vsa]\[\d+:\d+\]|[%$]\b[a-z]\w*|\b(?:[a-z]{1,4}\d{1,3}|vcc(?:_lo|_hi)?|exec(?:_lo|_hi)?|sp|ra|lr)\b`],
    ["symbol", raw`(?<!\w)\.L\w+`],
    ["string", string],
    ["number", number],
  ],
};

const patterns = new Map(
  Object.entries(grammars).map(([language, rules]) => [language, new RegExp(rules.map(([, pattern]) => `(${pattern})`).join("|"), "g")]),
);

/** The parts of an instruction that fold away. */
const foldable = new Map([
  ["ir", /, !dbg !\d+/g],
  ["mir", new RegExp([
    raw`^\d+B\t|^\t`,
    raw`(?:,? debug-(?:location|instr-number) | :: \().*?(?=(?: \{)?$)`, // all but the brace that opens a bundle
    raw`(?<=successors:) [^;]*;`, // raw probabilities, which follow as percentages
    raw`,? implicit(?:-def)?(?: (?:killed|dead|undef|internal|renamable|early-clobber))* [$%][\w.:]+(?:\([^)]*\))*`,
    raw`,? <regmask [^>]*>`,
    raw`\brenamable `,
    raw`(?<=%\d+(?:\.\w+)?):\w+(?!.* = )`, // the class that a use repeats from the definition
    raw`(?<=%\d+(?:\.\w+)?)(:\w{9,})`, // a long one of the definition, where the stage is narrow
  ].join("|"), "g")],
]);

/**
 * @param {string} language
 * @param {string} line
 * @returns {{from: number, to: number, name: string}[]} the parts that fold away, each with its class in listing.css
 */
export function folds(language, line) {
  const pattern = foldable.get(language);
  if (!pattern || line.length > longestLine) return [];
  return Array.from(line.matchAll(pattern), (match) => ({ from: match.index, to: match.index + match[0].length, name: match[1] ? "fold-if-narrow" : "fold" }));
}

/** Colouring more of one line than this would stall the page. */
const longestLine = 2000;

/**
 * @param {string} language
 * @param {string} line
 * @returns {{from: number, to: number, kind: string}[]}
 */
export function tokens(language, line) {
  const pattern = patterns.get(language);
  if (!pattern) return [];
  return Array.from(line.slice(0, longestLine).matchAll(pattern), (match) => ({
    from: match.index,
    to: match.index + match[0].length,
    kind: grammars[language][match.findIndex((group, i) => i > 0 && group !== undefined) - 1][0],
  }));
}
