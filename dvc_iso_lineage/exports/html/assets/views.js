// What the page shows at each address: a title, the content of the panel, and a scene for graph.js.

function link(entry, ...more) {
  const verdict = entry.before ? say(`state.${entry.state}`) : "";
  return make(
    "li.entry",
    {},
    entry.state ? sign(entry.state) : "",
    make(`a.${entry.before || entry.kind === "finding" ? "literal" : "plain"}`, { href: `#${entry.id}` }, entry.name),
    make("small", {}, [entry.caption, verdict].filter(Boolean).join(" · ")),
    ...more,
  );
}

function links(key, entries, few) {
  const narrow = (all, words) => matches(all, words).map((each) => each.entry);
  return list(say(key), entries.toSorted(worseFirst), { row: (entry) => link(entry), narrow, few });
}

function factLists(entry, few) {
  const narrow = (cells, words) => cells.filter((cell) => words.every((word) => cell.textContent.toLowerCase().includes(word)));
  return factsOf(entry).map(([label, cells]) => list(label, cells, { row: copied, narrow, few }));
}

function banner(state, outcome, details = "") {
  return make(`p.verdict.${state}`, {}, sign(state), make("b", {}, outcome), make("small", {}, details));
}

// The later a result is made, the likelier that it is what a reader came for.
const lastFirst = (entries) => entries.toReversed();

function overview() {
  const results = ofKind("result", items);
  const ends = results.length ? results : items.filter((each) => !each.after.length);
  const unnamed = (element) => Object.assign(element.cloneNode(true), { id: "" });
  return {
    content: [
      links(results.length ? "results" : "last_steps", lastFirst(ends), 4),
      links("findings", kinds, Infinity),
      links("unchecked", doubts, Infinity),
      unnamed(byId("statement")),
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
    unchecked: gathered(trail, (each) => split(each.data.unchecked)).length,
  };
  return [
    say(!steps ? "extent.source" : sources ? "extent" : "extent.no_source", { steps, sources }),
    ...Object.entries(gaps).flatMap(([gap, count]) => (count ? say(`gap.${gap}`, { count }) : [])),
  ].join(" ");
}

function trailOf(entry) {
  const own = new Set(membersOf(entry));
  const trail = reach(own, "before");
  const met = gathered(trail, (each) => each.findings);
  const beside = (next) => gathered(own, next).filter((each) => !own.has(each));
  // A group's neighbours are named by their groups, as in the graph.
  const boxed = (found) => (entry.members.length ? gathered(found, (each) => each.group ?? each) : found);
  const before = new Set(beside((each) => each.before));
  const isBroken = ["broken", "disclosed"].includes(entry.state);
  return {
    scene: { lit: trail, findings: new Set(met), chosen: entry },
    content: [
      banner(entry.state, say(`verdict.${entry.state}`), isBroken ? say("extent.broken") : extent(trail)),
      links("breaks", met.filter((each) => each.data.cuts), 3),
      links("before", boxed([...before])),
      links("members", entry.members),
      links("sources", ofKind("source", trail).filter((each) => !before.has(each) && !own.has(each)), 3),
      links("after", boxed(beside((each) => [...each.after, ...each.users])), 3),
      links("other_findings", met.filter((each) => !each.data.cuts), 3),
      ...factLists(entry),
      links("group", entry.group ? [entry.group] : []),
    ],
  };
}

// What a finding affects, or all the findings of a kind.
function effectsOf(entry) {
  const found = entry.findings ?? [entry];
  const affected = reach(gathered(found, (each) => each.metAt), "after");
  const results = ofKind("result", affected);
  const isHarmless = results.length && !found.some((each) => each.data.cuts);
  const outcome = results.length ? say("affected", { count: results.length }) : say("affected.none");
  return {
    scene: { lit: new Set(gathered(affected, drawnAs)), findings: new Set(found), chosen: entry, affected: true },
    content: [
      banner(entry.state, outcome, isHarmless ? say("affected.no_break") : ""),
      ...factLists(entry).slice(0, 1),
      links("affected.results", lastFirst(results), 4),
      links("findings", entry.findings ?? []),
      ...factLists(entry).slice(1),
      links("affected.steps", ofKind("step", affected), 3),
    ],
  };
}

function searchFor(query) {
  const found = matches([...named.values()], wordsOf(query));
  const lit = new Set(found.flatMap(({ entry }) => (entry.before ? drawnAs(entry) : [])));
  const row = (each) => {
    const element = link(each.entry, ...reasons(each));
    element.querySelector("a").replaceChildren(...quoted(each.entry.lines[0], each.hits, Infinity));
    return element;
  };
  return {
    title: say("search"),
    caption: say("search.found", { count: found.length }),
    scene: { lit },
    content: [list(say("search.matches"), found, { row, few: 20 })],
  };
}

function viewOf(entry) {
  const view = entry.before ? trailOf(entry)
    : ["finding", "findings"].includes(entry.kind) ? effectsOf(entry)
    : { content: factLists(entry, entry.kind === "key" ? Infinity : PAGE) };
  return { title: entry.name, caption: entry.caption, ...view };
}

function unknown(address) {
  const why = make("p.notice", { role: "alert" }, say("unknown.why", { address }));
  return { title: say("unknown"), content: [why, ...overview().content] };
}
