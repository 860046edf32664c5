// Read the graph from the panels. The verdicts are in them: the script decides none.
const STATES = ["broken", "error", "disclosed", "warning", "note", "unchecked", "whole"];
const worseFirst = (one, other) => STATES.indexOf(one.state) - STATES.indexOf(other.state);

// Every panel, by its address.
const named = new Map();

function read(section) {
  return [...byId(section).children].map((element) => {
    const [summary, facts] = element.children;
    const [name, caption] = [...summary.children].map((each) => each.textContent);
    const { kind, state } = element.dataset;
    const entry = { id: facts.id, kind, state, name, caption, facts, data: element.dataset };
    // Otherwise the browser would unfold the panel and scroll to it.
    facts.removeAttribute("id");
    named.set(entry.id, entry);
    return Object.assign(entry, { after: [], files: [], metAt: [], touchedBy: [] });
  });
}

// Of equal matches, a search puts first what is read first.
const [selectable, kinds, doubts, findings, unmade, [terms]] = ["items", "kinds", "doubts", "findings", "unmade", "terms"].map(read);
const split = (text) => text?.split(" ") ?? [];
for (const entry of [...kinds, ...selectable]) {
  entry.findings = split(entry.data.findings).map((place) => findings[place]);
}
for (const entry of selectable) {
  for (const key of ["before", "users", "members"]) {
    entry[key] = split(entry.data[key]).map((place) => selectable[place]);
  }
  for (const key of ["broken", "unsure"]) {
    entry[key] = new Set(split(entry.data[key]).map((place) => selectable[place]));
  }
  for (const earlier of entry.before) (entry.kind === "file" ? earlier.files : earlier.after).push(entry);
  for (const finding of entry.findings) finding.metAt.push(entry);
  for (const member of entry.members) member.group = entry;
  if (entry.members.length) entry.state = entry.members.toSorted(worseFirst)[0].state;
}
// A finding that no trace meets touches items, results that were not made, or other such findings.
for (const finding of findings) {
  finding.touches = split(finding.data.touches).map((id) => named.get(id));
  for (const each of finding.touches) each.touchedBy.push(finding);
}
// The steps and files that have a box, or a share of one.
const items = selectable.filter((each) => !each.members.length && each.kind !== "file");

const membersOf = (entry) => (entry.members?.length ? entry.members : [entry]);
// A file between two steps is drawn as the step that made it.
const drawnAs = (entry) => (entry.kind === "file" ? entry.before : membersOf(entry));
const ofKind = (kind, entries) => [...entries].filter((each) => each.kind === kind);
const gathered = (entries, parts) => [...new Set([...entries].flatMap(parts))];

// The name on a box.
const shortName = (entry) => entry.name.replace("/dvc.yaml:", ":");

// All that lies in one direction from some entries, and those entries. The nearest come first.
function reach(starts, direction) {
  const found = new Set(starts);
  for (const each of found) for (const next of each[direction] ?? []) found.add(next);
  return found;
}

// The items and the unmade results that some findings affect.
function affectedBy(found) {
  const touched = reach(found, "touches");
  const starts = gathered(touched, (each) => (each.kind === "finding" ? each.metAt : each));
  return reach(starts, "after");
}

const isGrave = (finding) => ["broken", "error", "disclosed"].includes(finding.state);
const titleOf = (finding) => finding.caption.split(" · ")[0];

// The findings to mark on an item's box. One on a source belongs to that source's box, and one on
// a file between two steps belongs to the step that made it.
function findingsOn(item) {
  const isOwn = (finding) => [item, undefined].includes(named.get(finding.data.about)) || item.kind !== "step";
  return [...item.findings.filter(isOwn), ...item.files.flatMap((file) => file.findings)];
}

// The cells of a panel, as [label, cells].
function factsOf(entry) {
  const found = [];
  for (const cell of entry.facts.children) {
    if (cell.localName === "dt") found.push([cell.textContent, []]);
    else found.at(-1)[1].push(cell);
  }
  return found;
}
