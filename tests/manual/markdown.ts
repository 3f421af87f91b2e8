// As much of Markdown as the tests of the manual need.

export interface Block {
  language: string;
  // The words after the language, such as `file=main.py`. One with no `=` has the empty value.
  marks: Map<string, string>;
  text: string;
  // The prose since the block before.
  introduction: string;
  line: number;
}

const FENCED = /^```(.*)\n([\s\S]*?)^```$/gm;

export function blocksOf(page: string): Block[] {
  const blocks: Block[] = [];
  let proseStart = 0;
  for (const { 0: whole, 1: info = "", 2: text = "", index } of page.matchAll(FENCED)) {
    const [language = "", ...words] = info.split(" ");
    const marks = new Map<string, string>();
    for (const word of words) {
      const [name = "", value = ""] = word.split("=");
      marks.set(name, value);
    }
    const line = page.slice(0, index).split("\n").length;
    blocks.push({ language, marks, text, introduction: page.slice(proseStart, index), line });
    proseStart = index + whole.length;
  }
  return blocks;
}

// The targets of its links and pictures.
export function linksOf(page: string): string[] {
  const prose = page.replace(FENCED, "");
  return [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map((link) => link[1] ?? "");
}

// What may follow the `#` in a link to it, as GitHub makes that from each heading.
export function anchorsOf(page: string): string[] {
  const headings = [...page.replace(FENCED, "").matchAll(/^#+ (.*)$/gm)].map((heading) => heading[1] ?? "");
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}
