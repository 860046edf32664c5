// Draw a scene, and let the reader move about in it. A scene has:
//   lit       the items to light up, if any
//   findings  the findings that concern them, if not all do
//   chosen    the selected entry
//   first     the item to scroll to, if none is chosen
//   affected  whether the lit results are those that a finding affects
const [graph, only] = ["graph", "only"].map(byId);
// The drawing is never fitted at a smaller scale, at which its text would be under 10 px.
const READABLE = 0.85;
// How many characters fit on a line of a box.
const LINE = 23;
// In a project with more boxes, a selection shows only its trail at first.
const MANY = 24;

const sheet = make("div.sheet");
const frame = make("div.frame", {}, sheet);
graph.append(frame);
let [scene, boxes, drawing, scale, current] = [{}, [], undefined, 1, undefined];

// One box for each item, or for all the items of a group.
function boxesOf(shown) {
  const found = new Map();
  const boxOf = (item) => found.get(item.group ?? item);
  for (const item of shown) {
    if (!boxOf(item)) found.set(item.group ?? item, { items: [], links: new Map(), after: [] });
    boxOf(item).items.push(item);
  }
  for (const item of shown) {
    for (const earlier of item.before.filter((each) => shown.has(each) && boxOf(each) !== boxOf(item))) {
      const { links } = boxOf(item);
      if (!links.has(boxOf(earlier))) links.set(boxOf(earlier), []);
      links.get(boxOf(earlier)).push([earlier, item]);
    }
  }
  for (const box of found.values()) {
    box.entry = box.items.length > 1 ? box.items[0].group : box.items[0];
    box.before = [...box.links.keys()];
    for (const earlier of box.before) earlier.after.push(box);
  }
  return [...found.values()];
}

// Break a name into at most two lines. Its end tells the most, so the start is what gets cut.
function linesOf(name) {
  const text = [...name];
  const room = /[\u1100-\u115f\u2e80-\ud7af\uff00-\uff60]/.test(name) ? LINE >> 1 : LINE;
  if (text.length <= room) return [text.join("")];
  const least = text.length - room;
  const after = (marks) => text.findIndex((_, at) => at >= least && marks.includes(text[at - 1]));
  const cut = [after("/:@"), after("_-. ")].find((at) => at > 0 && at < text.length - 4) ?? least;
  const head = cut > room ? ["…", ...text.slice(cut - room + 1, cut)] : text.slice(0, cut);
  return [head.join(""), text.slice(cut).join("")];
}

function boxElement(box) {
  const { entry } = box;
  const lit = box.items.filter((each) => scene.lit?.has(each));
  // A box on a trail is not blamed for a finding that the trail does not meet.
  const marks = gathered(lit.length ? lit : box.items, findingsOn)
    .filter((each) => !lit.length || (scene.findings?.has(each) ?? true))
    .filter((each) => (scene.affected && lit.length) || isGrave(each))
    .sort(worseFirst);
  const isAffected = scene.affected && lit.length && entry.kind === "result";
  // A result bears its verdict, unless its own mark says as much.
  const [worst] = entry.kind === "result" ? (lit.length ? lit : box.items).toSorted(worseFirst) : [];
  const [told] = [...marks, ...(worst ? [worst] : [])].sort(worseFirst);
  const words = [entry.caption];
  if (box.items.length > 1) {
    const [count, all] = [lit.length || box.items.length, say(`box.${entry.kind}`, { count: entry.members.length })];
    words[0] = count < entry.members.length ? say("box.some", { count, all }) : all;
    if (marks.length && !isAffected) words.push(say("box.findings", { count: marks.length }));
    if (isAffected) words.push(say("box.affected"));
  } else if (isAffected) words[0] = say("box.affected");
  else if (told) words[0] = told === worst ? say(`box.${told.state}`) : titleOf(told);
  const caption = words.join(" · ");
  const element = make(
    `a.box.${entry.kind}`,
    { href: `#${entry.id}`, title: `${entry.name}\n${caption}`, tabIndex: -1, draggable: false, box },
    make("span.name", {}, ...linesOf(shortName(entry)).map((line) => make("span", {}, line))),
    make("span.caption", {}, told ? sign(told.state) : "", caption),
  );
  element.ariaLabel = [entry.name, ...(worst ? [entry.kind] : []), caption].join(", ");
  const chosen = scene.chosen?.kind === "file" && !only.checked ? drawnAs(scene.chosen)[0] : scene.chosen;
  const looks = {
    group: box.items.length > 1,
    lit: lit.length,
    affected: isAffected,
    chosen: chosen && (entry === chosen || box.items.includes(chosen) || box.items[0].group === chosen),
    [told?.state]: marks.length,
  };
  element.classList.add(...Object.keys(looks).filter((name) => looks[name]));
  Object.assign(element.style, { left: `${box.x}px`, top: `${box.y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` });
  return (box.element = element);
}

function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function arrowElement(box, { from, path, x, y }) {
  const all = box.links.get(from);
  const lit = all.filter((pair) => pair.every((each) => scene.lit?.has(each)));
  const status = ["broken", "unsure"].find((key) => (lit.length ? lit : all).some(([a, b]) => b[key].has(a)));
  const element = shape(
    "g",
    { class: `arrow ${status ?? ""} ${lit.length ? "lit" : ""}` },
    shape("path", { class: "line", d: path }),
    shape("path", { class: "tip", d: `M${x} ${y}l-4-7h8z` }),
    status === "broken" ? shape("path", { class: "cross", d: `M${x - 4} ${y - 18}l8 8m0-8l-8 8` }) : "",
  );
  for (const end of [from, box]) end.arrows.push(element);
  return element;
}

function draw(next = scene, room = graph.clientWidth) {
  const hadFocus = graph.contains(document.activeElement);
  scene = next;
  only.disabled = !(scene.chosen && scene.lit?.size);
  const before = boxes.map((box) => box.entry.id).join();
  boxes = boxesOf(only.checked && !only.disabled ? scene.lit : new Set(items));
  const earlier = drawing;
  drawing = layOut(boxes, room / READABLE);
  for (const box of boxes) box.arrows = [];
  const arrows = boxes.flatMap((box) => drawing.arrowsTo(box).map((arrow) => arrowElement(box, arrow)));
  const svg = shape("svg", { width: drawing.width, height: drawing.height, "aria-hidden": true });
  // The lit and the broken arrows come last, so that no other covers them.
  const weight = (arrow) => arrow.matches(".lit") + 2 * arrow.matches(".broken");
  for (const arrow of arrows.sort((one, other) => weight(one) - weight(other))) svg.append(arrow);
  sheet.replaceChildren(svg);
  boxes.sort((one, other) => one.row - other.row || one.column - other.column);
  for (const box of boxes) sheet.append(boxElement(box));
  sheet.classList.toggle("narrowed", Boolean(scene.lit?.size));
  if (before !== boxes.map((box) => box.entry.id).join() || earlier.width !== drawing.width) {
    zoom(fitting(room));
    graph.scrollTo(0, 0);
  }
  const wanted = boxes.find((box) => box.items.includes(scene.first))?.element;
  const first = wanted ?? [".chosen", ".lit", ".box"].map((looks) => sheet.querySelector(`a${looks}`)).find(Boolean);
  reveal(first);
  if (hadFocus) first.focus({ preventScroll: true });
}

// Scroll to a box. Only that box takes the Tab key, so that a large graph is no trap.
function reveal(element) {
  if (current) current.tabIndex = -1;
  current = Object.assign(element, { tabIndex: 0 });
  const [inner, outer] = [element.getBoundingClientRect(), graph.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.top + graph.clientHeight) {
    graph.scrollTop += inner.top - outer.top - (graph.clientHeight - inner.height) / 2;
  }
  if (inner.left < outer.left || inner.right > outer.left + graph.clientWidth) {
    graph.scrollLeft += inner.left - outer.left - (graph.clientWidth - inner.width) / 2;
  }
}

function fitting(room = graph.clientWidth) {
  return Math.max(READABLE, Math.min(1, room / drawing.width, graph.clientHeight / drawing.height));
}

// Zoom about a point of the window, which stays where it is.
function zoom(wanted, { clientX, clientY } = {}) {
  const [outer, old] = [graph.getBoundingClientRect(), frame.getBoundingClientRect()];
  const [x, y] = [clientX ?? outer.left + outer.width / 2, clientY ?? outer.top + outer.height / 2];
  const [left, top] = [(x - old.left) / scale, (y - old.top) / scale];
  scale = Math.min(2, Math.max(0.2, wanted));
  sheet.style.transform = `scale(${scale})`;
  frame.style.width = `${Math.floor(drawing.width * scale)}px`;
  frame.style.height = `${Math.floor(drawing.height * scale)}px`;
  const now = frame.getBoundingClientRect();
  graph.scrollBy(now.left + left * scale - x, now.top + top * scale - y);
}

byId("smaller").onclick = () => zoom(scale / 1.25);
byId("larger").onclick = () => zoom(scale * 1.25);
byId("fit").onclick = () => {
  zoom(fitting());
  reveal(current);
};
only.checked = boxesOf(new Set(items)).length > MANY;
only.onchange = () => draw();

// A pinch on a touchpad also arrives as a wheel with Ctrl.
graph.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(scale * Math.exp(-Math.max(-25, Math.min(25, event.deltaY)) / 100), event);
}, { passive: false });

// A finger scrolls by itself. The mouse drags, and the click that ends a drag selects nothing.
let grip;
graph.onpointerdown = (event) => {
  const isOnBar = event.target === graph && (event.offsetX >= graph.clientWidth || event.offsetY >= graph.clientHeight);
  grip = event.pointerType === "mouse" && !isOnBar && { x: event.x, y: event.y, left: graph.scrollLeft, top: graph.scrollTop };
};
graph.onpointermove = (event) => {
  if (!grip || event.buttons !== 1 || Math.hypot(event.x - grip.x, event.y - grip.y) < 5) return;
  graph.setPointerCapture(event.pointerId);
  graph.scrollTo(grip.left + grip.x - event.x, grip.top + grip.y - event.y);
};
graph.onpointerup = () => (grip = undefined);

for (const [name, isOn] of Object.entries({ mouseover: true, mouseout: false, focusin: true, focusout: false })) {
  graph.addEventListener(name, (event) => {
    for (const arrow of event.target.closest(".box")?.box.arrows ?? []) arrow.classList.toggle("near", isOn);
  });
}

graph.onkeydown = (event) => {
  const from = event.target.box;
  const [right, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (!from || right === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const distance = (box) => Math.abs(box.column - from.column);
  const [nearest = from] = boxes
    .filter((box) => box.row === from.row + down && (down || (box.column - from.column) * right > 0))
    .sort((one, other) => distance(one) - distance(other));
  reveal(nearest.element);
  current.focus({ preventScroll: true });
};
