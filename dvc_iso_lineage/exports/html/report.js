"use strict";
// The page is complete without this. It reads the graph from the records, and writes only text.
const PAGE = 50;
const byId = (id) => document.getElementById(id);
const [graph, panel, search] = ["graph", "panel", "search"].map(byId);
const svg = graph.firstElementChild;
const boxes = new Map([...svg.querySelectorAll(".box")].map((box) => [target(box), box]));
const arrows = [...svg.querySelectorAll(".arrow")];

const nodes = [...byId("records").children].map((record) => ({
  record,
  id: record.lastElementChild.id,
  box: record.dataset.box ?? record.lastElementChild.id,
  name: record.querySelector("b").textContent,
  caption: record.querySelector("small").textContent,
  isFault: record.classList.contains("fault"),
  from: [],
  to: [],
  members: [],
}));
const named = new Map(nodes.map((node) => [node.id, node]));
for (const node of nodes) {
  node.from = (node.record.dataset.from?.match(/\d+/g) ?? []).map((place) => nodes[place]);
  for (const earlier of node.from) earlier.to.push(node);
  if (node.box !== node.id) named.get(node.box).members.push(node);
}

function target(link) {
  return link.getAttribute("href").slice(1);
}

function make(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Links to nodes, a page at a time and with the faults first.
function list(title, found) {
  if (!found.length) return "";
  const rest = found.toSorted((one, other) => other.isFault - one.isFault);
  const items = make("ul");
  const more = make("button");
  const extend = () => {
    for (const node of rest.splice(0, PAGE)) {
      const link = make("a", { href: `#${node.id}` }, node.name);
      const looks = { className: node.isFault ? "fault" : "" };
      items.append(make("li", looks, link, " ", make("small", {}, node.caption)));
    }
    more.textContent = `Show more (${rest.length.toLocaleString("en")} left)`;
    more.hidden = !rest.length;
  };
  more.addEventListener("click", () => {
    const shown = items.children.length;
    extend();
    items.children[shown].firstChild.focus();
  });
  extend();
  return make("div", {}, make("h2", {}, title), items, more);
}

function show(title, summary, ...content) {
  const close = make("button", { onclick: clear }, "Close");
  panel.replaceChildren(close, make("h3", {}, title), make("small", {}, summary), ...content);
  panel.parentElement.scrollTop = 0;
  byId("statement").hidden = true;
  byId("status").textContent = `${title}: ${summary}`;
}

function light(found, links, chosen) {
  const lit = new Set(found.map((node) => node.box));
  for (const [id, box] of boxes) {
    box.classList.toggle("lit", lit.has(id));
    box.classList.toggle("chosen", id === chosen);
  }
  for (const arrow of arrows) {
    arrow.classList.toggle("lit", links.has(`${arrow.dataset.from} ${arrow.dataset.to}`));
  }
  svg.classList.toggle("narrowed", found.length > 0);
}

function select(node) {
  // By member, so that one tile's trail does not take in the whole of its group's.
  const own = node.members.length ? node.members : [node];
  const trail = new Set(own);
  const links = new Set();
  for (const each of trail) {
    for (const earlier of each.from) {
      trail.add(earlier);
      links.add(`${earlier.box} ${each.box}`);
    }
  }
  light([...trail], links, node.box);
  const upstream = [...trail].slice(own.length);
  const sources = upstream.filter((each) => each.record.matches(".source"));
  const steps = counted(upstream.length - sources.length, "step");
  const extent = upstream.length ? `\nUpstream: ${steps}, ${counted(sources.length, "source")}` : "";
  const facts = node.record.lastElementChild.cloneNode(true);
  facts.removeAttribute("id");
  show(
    node.name,
    node.caption + extent,
    list("Faults upstream", upstream.filter((each) => each.isFault)),
    facts,
    list("Members", node.members),
    list("Comes from", node.from),
    list("Leads to", node.to),
    list("Sources further upstream", sources.filter((each) => !node.from.includes(each))),
    list("In the group", node.box === node.id ? [] : [named.get(node.box)]),
  );
  reveal(boxes.get(node.box));
  history.replaceState(null, "", `#${node.id}`);
}

function clear() {
  if (panel.contains(document.activeElement)) current.focus();
  light([], new Set());
  panel.replaceChildren();
  search.value = byId("status").textContent = "";
  byId("statement").hidden = false;
  history.replaceState(null, "", "#");
}

function find() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return clear();
  const has = (text) => words.every((word) => text.includes(word));
  const [exact, inName, inRecord] = [[], [], []];
  for (const node of nodes) {
    const name = node.name.toLowerCase();
    node.text ??= node.record.textContent.toLowerCase();
    if (name === words.join(" ")) exact.push(node);
    else if (has(name)) inName.push(node);
    else if (has(node.text)) inRecord.push(node);
  }
  const found = [...exact, ...inName, ...inRecord];
  light(found, new Set());
  show(
    "Search",
    `${found.length.toLocaleString("en")} found`,
    list("By this name", exact),
    list("In the name", inName),
    list("In the record", inRecord),
  );
  if (found.length) reveal(boxes.get(found[0].box));
}

// One box at a time takes the Tab key, so that a large graph is no trap.
let current = boxes.values().next().value;
for (const box of boxes.values()) box.tabIndex = box === current ? 0 : -1;

function reveal(box) {
  current.tabIndex = -1;
  current = box;
  box.tabIndex = 0;
  const [inner, outer] = [box.getBoundingClientRect(), graph.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    graph.scrollTop += inner.top - outer.top - outer.height / 2;
  }
  if (inner.left < outer.left || inner.right > outer.right) {
    graph.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// The nearest box that way: in the same row, or else in the nearest row.
function neighbour(from, [right, down]) {
  const place = (box) => box.transform.baseVal.getItem(0).matrix;
  const origin = place(from);
  let [best, least] = [from, Infinity];
  for (const box of boxes.values()) {
    const { e, f } = place(box);
    const [x, y] = [e - origin.e, f - origin.f];
    const distance = Math.abs(y) * 1e6 + Math.abs(x);
    if ((down ? y * down > 0 : !y && x * right > 0) && distance < least) [best, least] = [box, distance];
  }
  return best;
}

const natural = svg.viewBox.baseVal;
let scale = 1;

function zoom(wanted) {
  const [x, y] = [graph.clientWidth / 2, graph.clientHeight / 2];
  const [left, top] = [(graph.scrollLeft + x) / scale, (graph.scrollTop + y) / scale];
  scale = Math.min(2, Math.max(0.05, wanted));
  svg.setAttribute("width", Math.floor(natural.width * scale));
  svg.setAttribute("height", Math.floor(natural.height * scale));
  graph.scrollTo(left * scale - x, top * scale - y);
}

function fitting() {
  const height = svg.matches(".grid") ? 1 : graph.clientHeight / natural.height;
  return Math.min(1, graph.clientWidth / natural.width, height);
}

byId("smaller").addEventListener("click", () => zoom(scale / 1.25));
byId("larger").addEventListener("click", () => zoom(scale * 1.25));
byId("fit").addEventListener("click", () => zoom(fitting()));
search.addEventListener("input", find);

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  event.preventDefault();
  select(named.get(target(link)));
  if (!svg.contains(link)) panel.focus({ preventScroll: true });
  if (byId("findings")?.contains(link)) byId("explorer").scrollIntoView();
});

document.addEventListener("keydown", (event) => {
  const box = event.target.closest(".box");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") clear();
  else if (event.key === "/" && event.target !== search) search.focus();
  else if (event.key === "Enter" && event.target === search) panel.querySelector("a")?.click();
  else if (event.key === "ArrowDown" && event.target === search) panel.querySelector("a")?.focus();
  else if (box && event.key in DIRECTIONS) {
    reveal(neighbour(box, DIRECTIONS[event.key]));
    current.focus();
  } else return;
  event.preventDefault();
});

// Paper has no clicks, so everything is unfolded for it.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details:not([open])")];
  for (const each of unfolded) each.open = true;
});
addEventListener("afterprint", () => {
  for (const each of unfolded) each.open = false;
});

function follow() {
  const node = named.get(location.hash.slice(1));
  if (!node) return;
  select(node);
  // The browser has opened the record that the address names, and scrolled to it.
  byId("appendix").open = false;
  byId("explorer").scrollIntoView({ block: "nearest" });
}

document.body.classList.add("scripted");
zoom(Math.max(0.75, fitting()));
graph.scrollTo(0, 0);
reveal(current);
addEventListener("hashchange", follow);
addEventListener("load", follow);
