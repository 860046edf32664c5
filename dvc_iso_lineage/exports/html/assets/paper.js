// Paper has no clicks. It gets every verdict, the whole graph, every fact, and what findings affect.
const PAPER = 680;
// A finding names up to this many results. It gives more by their numbers, to save pages.
const MOST_NAMED = 5;

// Write numbers in their order, and each run of them as a range.
function ranges(numbers) {
  const runs = [];
  for (const number of numbers.toSorted((one, other) => one - other)) {
    if (runs.at(-1)?.last === number - 1) runs.at(-1).last = number;
    else runs.push({ first: number, last: number });
  }
  return runs.map((run) => (run.first === run.last ? run.first : say("paper.range", run))).join(", ");
}

function addToPaper() {
  const listed = [...ends.toSorted(worseFirst), ...unmade];
  const numbers = new Map(listed.map((entry, place) => [entry, place + 1]));
  const row = (entry) => {
    const [outcome, details] = entry.before ? verdictOn(entry, reach([entry], "before")) : [entry.caption, ""];
    const verdict = make("div", {}, sign(entry.state), make("b", {}, outcome), " ", make("small", {}, details));
    return make("li", {}, make("span.literal", {}, entry.name), verdict);
  };
  const title = make("h3", {}, say(results.length ? "paper.results" : "last_steps"));
  document.querySelector("header").after(make("section", { id: "paper" }, title, make("ol", {}, ...listed.map(row))));
  for (const entry of [...ofKind("findings", kinds), ...findings]) {
    const { outcome, details, results } = effects(entry);
    const which = results.length > MOST_NAMED
      ? [say("paper.numbers", { numbers: ranges(results.map((each) => numbers.get(each))) })]
      : results.map((each) => make("div.literal", {}, each.name));
    // The facts themselves stay as they are, since the panel and the search read them.
    const affects = make("dd", {}, `${outcome} ${details} `, ...which);
    entry.facts.before(make("dl.affects", {}, make("dt", {}, say("paper.affects")), affects));
  }
  for (const each of document.querySelectorAll("#panels details")) each.open = true;
}
