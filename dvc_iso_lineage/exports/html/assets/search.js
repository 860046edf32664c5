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

// The lines that are searched, each with its label. The first is the name, and then come the forms
// that a box gives it.
function linesToSearch(entry) {
  if (entry.lines) return entry.lines;
  const line = (text, isName) => ({ text, lower: text.toLowerCase(), isName });
  return (entry.lines = [
    ...[...new Set([entry.name, shortName(entry), linesOf(shortName(entry)).join("")])].map((name) => line(name, true)),
    line(say("search.kind", { kind: entry.caption })),
    ...factsOf(entry).flatMap(([label, cells]) => cells.map((cell) => line(`${label}: ${cell.textContent}`))),
  ]);
}

function match(entry, words) {
  const [lines, hits] = [linesToSearch(entry), []];
  for (const word of words) {
    let best;
    for (const line of lines) {
      const found = place(line.lower, word);
      const cost = found && (line.isName ? COSTS.name : COSTS.fact) + (found.isWhole ? 0 : COSTS.part);
      if (found && !(best?.cost <= cost)) best = { line, cost, at: found.at, length: word.length };
      if (found?.isWhole) break;
    }
    if (!best) return [];
    hits.push(best);
  }
  const isInOrder = hits.every((hit, number) => !number || hits[number - 1].at < hit.at);
  const cost = hits.reduce((sum, hit) => sum + hit.cost, isInOrder ? 0 : 0.5);
  // A box may break its name into two lines, which are then copied as two words.
  const isExact = lines.some((line) => line.isName && wordsOf(line.text).join("") === words.join(""));
  return [{ entry, hits, cost: isExact ? -1 : cost }];
}

// The entries that hold every word, the best first, as { entry, hits }.
function matches(entries, words) {
  const found = entries.flatMap((entry) => match(entry, words));
  // The key holds most words, so it yields to an equal match.
  const length = ({ entry }) => (entry === terms ? Infinity : entry.name.length);
  return found.sort((one, other) => one.cost - other.cost || length(one) - length(other));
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
  const why = (line) => (line === entry.lines[0] ? [say("search.name")] : quoted(line, hits, 36));
  return gathered(hits, (hit) => hit.line).map((line) => make("span.why", {}, ...why(line)));
}

// For a match that was opened, give its marked name, and a list of the facts that matched.
function matched(entry, words) {
  const [{ hits = [] } = {}] = match(entry, words);
  const [name, ...facts] = entry.lines;
  const hitsIn = (line) => words.flatMap((word) => {
    const found = place(line.lower, word);
    return found ? { line, at: found.at, length: word.length } : [];
  });
  const best = gathered(hits, (hit) => hit.line).filter((line) => line !== name);
  const others = best.length ? facts.filter((line) => hitsIn(line).length === words.length) : [];
  const row = (line) => make("li", {}, ...quoted(line, hitsIn(line), 80));
  return [quoted(name, hits, Infinity), list(say("search.matched"), [...new Set([...best, ...others])], { row, few: 3 })];
}
