// What the page shows at each address: a title, the content of the panel, and a scene for graph.js.

function link(entry, ...more) {
  const verdict = entry.before ? say(`state.${entry.state}`) : "";
  return make(
    "li.entry",
    {},
    entry.state ? sign(entry.state) : "",
    make(`a.${entry.before || ["finding", "unmade"].includes(entry.kind) ? "literal" : "plain"}`, { href: `#${entry.id}` }, entry.name),
    make("small", {}, [entry.caption, verdict].filter(Boolean).join(" · ")),
    ...more,
  );
}

function links(key, entries, few, row = (entry) => link(entry)) {
  const narrow = (all, words) => matches(all, words).map((each) => each.entry);
  return list(say(key), entries.toSorted(worseFirst), { row, narrow, few });
}

const note = (...parts) => make("span.why", {}, ...parts);

// A link to an item that also gives its title, and the worst finding on its box.
function described(item) {
  const [finding] = findingsOn(item).sort(worseFirst);
  const about = finding?.name === item.name ? titleOf(finding) : finding && headline(finding);
  return link(item, item.data.title ? note(item.data.title) : "", finding ? note(sign(finding.state), about) : "");
}

const headline = (finding) => say("mark.one", { finding: titleOf(finding), name: finding.name });
const meaningOf = (finding) => finding.facts.querySelector("dd").textContent;
const isForMakers = ([, [cell]]) => cell.matches(".makers");

function cellLists(facts, few) {
  const narrow = (cells, words) => cells.filter((cell) => words.every((word) => cell.textContent.toLowerCase().includes(word)));
  return facts.map(([label, cells]) => list(label, cells, { row: copied, narrow, few }));
}

const factLists = (entry, few) => cellLists(factsOf(entry).filter((each) => !isForMakers(each)), few);

// What ends a panel: the meaning of each hard word in its facts, and then, folded, the commands.
function ending(entry) {
  const facts = Object.groupBy(factsOf(entry), isForMakers);
  const text = (facts.false ?? []).flatMap(([label, cells]) => [label, ...cells.map((cell) => cell.textContent)]).join(" ").toLowerCase();
  const isUsed = (cell) => cell.querySelector("b").textContent.toLowerCase().split(", ").some((word) => place(text, word)?.isWhole);
  return [
    list(say("words"), [...terms.facts.querySelectorAll(".word")].filter(isUsed), { row: copied, few: Infinity }),
    facts.true ? make("details", {}, make("summary", {}, say("makers")), ...cellLists(facts.true)) : "",
  ];
}

function banner(state, outcome, details = "") {
  return make(`p.verdict.${state}`, {}, sign(state), make("b", {}, outcome), make("small", {}, details));
}

// The later a result is made, the likelier that it is what a reader came for.
const lastFirst = (entries) => entries.toReversed();

const results = ofKind("result", items);
const ends = lastFirst(results.length ? results : items.filter((each) => !each.after.length));

function overview() {
  const naming = (kind) => link(kind, kind.findings.length === 1 ? note(kind.findings[0].name) : "");
  const unnamed = (element) => Object.assign(element.cloneNode(true), { id: "" });
  return {
    content: [
      links(results.length ? "results" : "last_steps", ends, 4),
      links("findings", kinds, Infinity, naming),
      links("all_sources", ofKind("source", items), 4, described),
      links("unchecked", doubts, Infinity),
      ...[byId("editions"), byId("statement")].filter(Boolean).map(unnamed),
      unnamed(document.querySelector("#panels footer")),
    ],
  };
}

// How far an unbroken trail goes, and what it leaves open.
function extent(trail) {
  const steps = ofKind("step", trail).length;
  // An import that was followed is no start of the trail.
  const sources = ofKind("source", trail).filter((each) => !each.before.length).length;
  const having = (gap) => [...trail].filter((each) => split(each.data.gaps).includes(gap)).length;
  const gaps = {
    unversioned: having("unversioned"),
    no_input: sources && having("no_input"),
    no_run: having("no_run"),
    partly_observed: having("partly_observed"),
    unchecked: gathered(trail, (each) => split(each.data.unchecked)).length,
  };
  return [
    say(!steps ? "extent.source" : sources ? "extent" : "extent.no_source", { steps, sources }),
    ...Object.entries(gaps).flatMap(([gap, count]) => (count ? say(`gap.${gap}`, { count }) : [])),
  ].join(" ");
}

function verdictOn(entry, trail) {
  const isBroken = ["broken", "disclosed"].includes(entry.state);
  return [say(`verdict.${entry.state}`), isBroken ? say("extent.broken") : extent(trail)];
}

function trailOf(entry) {
  const own = new Set(membersOf(entry));
  const trail = reach(own, "before");
  const met = gathered(trail, (each) => each.findings);
  const beside = (next) => gathered(own, next).filter((each) => !own.has(each));
  // A group's neighbours are named by their groups, as in the graph.
  const boxed = (found) => (entry.members.length ? gathered(found, (each) => each.group ?? each) : found);
  const before = new Set(beside((each) => each.before));
  const after = new Set(beside((each) => [...each.after, ...each.users]));
  const breaks = new Set(met.filter((each) => each.data.cuts));
  // The verdict does not account for these: an error that is no break, or a break in an output.
  const marks = new Set(gathered(own, findingsOn).filter((each) => isGrave(each) && !breaks.has(each)).sort(worseFirst));
  const [mark] = marks;
  const others = gathered(trail, (each) => [...each.findings, ...each.touchedBy]).filter((each) => !breaks.has(each) && !marks.has(each));
  const onward = reach(gathered(own, (each) => [each, ...each.users]), "after");
  const made = ofKind("result", onward).filter((each) => !own.has(each));
  // Where the record begins, the trail to show is the one that leads on.
  const isStart = entry.kind === "source" || (trail.size === own.size && entry.kind === "step");
  const isMarked = (member) => findingsOn(member).some(isGrave);
  const members = entry.members.toSorted((one, other) => isMarked(other) - isMarked(one));
  const [outcome, details] = verdictOn(entry, trail);
  return {
    scene: isStart ? { lit: new Set([...trail, ...onward]), chosen: entry } : { lit: trail, findings: new Set([...met, ...marks]), chosen: entry },
    content: [
      mark ? banner(mark.state, headline(mark), mark.data.cuts ? say("mark.output") : meaningOf(mark)) : "",
      links("mark", [...marks], 3),
      banner(entry.state, mark ? say("trail_so_far", { verdict: outcome }) : outcome, details),
      links("breaks", [...breaks], 3),
      links("before", boxed([...before])),
      links("members", members, FEW, described),
      links("sources", ofKind("source", trail).filter((each) => !before.has(each) && !own.has(each)), 3, described),
      links("after", boxed([...after]), 3),
      links("made", made.every((each) => after.has(each)) ? [] : lastFirst(made), 3),
      links("other_findings", others, 3),
      ...factLists(entry),
      links("group", entry.group ? [entry.group] : []),
      ...ending(entry),
    ],
  };
}

// What a finding affects, or all the findings of a kind.
function effects(entry) {
  const found = entry.findings ?? [entry];
  const affected = affectedBy(found);
  const [made, missing, steps] = ["result", "unmade", "step"].map((kind) => ofKind(kind, affected));
  const count = made.length + missing.length;
  const outcome = count ? say("affected", { count })
    : steps.length ? say("affected.steps_only", { count: steps.length })
    : say(found.some((each) => each.data.general) ? "affected.general" : "affected.none");
  const details = missing.length ? say("affected.unmade", { count: missing.length })
    : count && !found.some((each) => each.data.cuts) ? say("affected.no_break") : "";
  return { found, affected, steps, outcome, details, results: [...lastFirst(made), ...missing] };
}

function effectsOf(entry) {
  const { found, affected, steps, outcome, details, results } = effects(entry);
  const lit = new Set(gathered([...affected].filter((each) => each.before), drawnAs));
  return {
    scene: { lit, findings: new Set(found), chosen: entry, affected: true },
    content: [
      banner(entry.state, outcome, details),
      ...factLists(entry),
      links("findings", entry.findings ?? [], 3),
      links("affected.results", results, 4),
      links("affected.steps", steps, 3),
      ...ending(entry),
    ],
  };
}

function searchFor(query) {
  const found = matches([...named.values()], wordsOf(query));
  const lit = new Set(found.flatMap(({ entry }) => (entry.before ? drawnAs(entry) : [])));
  const [first] = lit;
  const row = (each) => {
    const element = link(each.entry, ...reasons(each));
    const anchor = element.querySelector("a");
    anchor.setAttribute("href", `#${each.entry.id}&found=${encodeURIComponent(query)}`);
    anchor.replaceChildren(...quoted(each.entry.lines[0], each.hits, Infinity));
    return element;
  };
  return {
    title: say("search"),
    caption: say("search.found", { count: found.length }),
    scene: { lit, first },
    content: [list(say("search.matches"), found, { row, few: 20 })],
  };
}

// `words` are those of the search that led here, if one did.
function viewOf(entry, words) {
  const view = entry.before ? trailOf(entry)
    : ["finding", "findings"].includes(entry.kind) ? effectsOf(entry)
    : entry === terms ? { content: factLists(entry, Infinity) }
    : { content: [...factLists(entry, PAGE), links("findings", entry.touchedBy), ...ending(entry)] };
  const [heading, facts] = words.length ? matched(entry, words) : [];
  return { ...view, title: entry.name, heading, caption: entry.caption, content: [facts ?? "", ...view.content] };
}

function unknown(address) {
  const why = make("p.notice", { role: "alert" }, say("unknown.why", { address }));
  return { title: say("unknown"), content: [why, ...overview().content] };
}
