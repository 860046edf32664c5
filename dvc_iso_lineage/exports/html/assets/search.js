// Find entries by their words. A whole word beats a part of one, and then a name beats a fact.
const COSTS = { name: 0, fact: 1, part: 100 };
const isLetter = (character = "") => /[\p{L}\p{N}]/u.test(character);

// Where a word is in a text, as { at, isWhole }. Any sign ends a word, even an underscore.
function place(text, word) {
  const first = text.indexOf(word);
  for (let at = first; at >= 0; at = text.indexOf(word, at + 1)) {
    if (!isLetter(text[at - 1]) && !isLetter(text[at + word.length])) return { at, isWhole: true };
  }
  return first < 0 ? undefined : { at: first, isWhole: false };
}

// The lines that are searched, each with its label. The first is the name.
function linesToSearch(entry) {
  const facts = () => factsOf(entry).flatMap(([label, cells]) => cells.map((cell) => `${label}: ${cell.textContent}`));
  return (entry.lines ??= [entry.name, entry.caption, ...facts()].map((text) => ({ text, lower: text.toLowerCase() })));
}

function match(entry, words) {
  const [lines, hits] = [linesToSearch(entry), []];
  for (const word of words) {
    let best;
    for (const line of lines) {
      const found = place(line.lower, word);
      const cost = found && (line === lines[0] ? COSTS.name : COSTS.fact) + (found.isWhole ? 0 : COSTS.part);
      if (found && !(best?.cost <= cost)) best = { line, cost, at: found.at, length: word.length };
      if (found?.isWhole) break;
    }
    if (!best) return [];
    hits.push(best);
  }
  const isInOrder = hits.every((hit, number) => !number || hits[number - 1].at < hit.at);
  const cost = hits.reduce((sum, hit) => sum + hit.cost, isInOrder ? 0 : 0.5);
  return [{ entry, hits, cost: lines[0].lower === words.join(" ") ? -1 : cost }];
}

// The entries that hold every word, the best first, as { entry, hits }.
function matches(entries, words) {
  const found = entries.flatMap((entry) => match(entry, words));
  return found.sort((one, other) => one.cost - other.cost || one.entry.name.length - other.entry.name.length);
}

// Quote a line with its words marked, and with at most `around` characters beside each.
function quoted(line, hits, around) {
  const parts = [];
  let from = 0;
  for (const { at, length } of hits.filter((hit) => hit.line === line).sort((one, other) => one.at - other.at)) {
    if (at < from) continue;
    const gap = line.text.slice(from, at);
    parts.push(gap.length > 2 * around ? `${gap.slice(0, around)}…${gap.slice(-around)}` : gap);
    parts.push(make("mark", {}, line.text.slice(at, (from = at + length))));
  }
  return [...parts, line.text.slice(from, from + around), from + around < line.text.length ? "…" : ""];
}

// Say why an entry matches: give each line that holds a word.
function reasons({ entry, hits }) {
  const [name, caption] = entry.lines;
  return gathered(hits, (hit) => hit.line).map((line) => {
    if (line === name) return make("span.why", {}, say("search.name"));
    return make("span.why", {}, line === caption ? say("search.kind") : "", ...quoted(line, hits, 36));
  });
}
