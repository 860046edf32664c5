// The address says what is shown, so Back, Forward and links to a selection all work.
const [panel, search, expand] = ["panel", "search", "expand"].map(byId);
const SEARCH = "#search=";
const pageTitle = document.title;
const scrollers = [panel, graph, document.scrollingElement];

// How each entry of the history was left, by the key in its state. Keys are random, since the
// history outlives a reload.
const visits = new Map();
let visit;

function newVisit() {
  const address = location.hash;
  const values = new URLSearchParams(address.slice(1));
  const [query, found] = ["search", "found"].map((name) => values.get(name) ?? "");
  const entry = named.get(address.slice(1).split("&")[0]);
  const view = entry ? viewOf(entry, wordsOf(found)) : query.trim() ? searchFor(query) : address ? unknown(address) : overview();
  const { title = "", caption = "", heading = [title], scene = {} } = view;
  const content = [title && make("h2", {}, ...heading), caption && make("small", {}, caption), ...view.content];
  return { title, caption, query, content, scene };
}

// The elements of a visit keep their own folds and filters. This notes the rest.
function leave() {
  const focused = panel.contains(document.activeElement) ? document.activeElement : undefined;
  const [isExpanded, isOnly] = [document.body.matches(".expanded"), only.checked];
  visit.left = { focused, isExpanded, isOnly, scale, scrolls: scrollers.map((each) => [each.scrollLeft, each.scrollTop]) };
}

function show() {
  if (!history.state) history.replaceState(Math.random(), "");
  if (!visits.has(history.state)) visits.set(history.state, newVisit());
  const { title, caption, query, content, left } = (visit = visits.get(history.state));
  if (search.value.trim() !== query.trim()) search.value = query;
  setExpanded(left?.isExpanded ?? false);
  only.checked = left?.isOnly ?? only.checked;
  panel.replaceChildren(...content);
  document.title = title ? `${title} · ${pageTitle}` : pageTitle;
  byId("status").textContent = [title, caption, panel.querySelector(".verdict b")?.textContent].filter(Boolean).join(", ");
  draw(visit.scene);
  if (left) {
    zoom(left.scale);
    left.focused?.focus({ preventScroll: true });
    scrollers.forEach((each, place) => each.scrollTo(...left.scrolls[place]));
  } else {
    // On a small screen, the header makes way for whatever is selected.
    scrollTo(0, title ? document.body.scrollHeight : 0);
    panel.scrollTop = 0;
    panel.querySelector("li mark")?.scrollIntoView({ block: "nearest" });
  }
}

function go(address, replaces = false) {
  leave();
  if (replaces || address === (location.hash || "#")) {
    visits.delete(history.state);
    history.replaceState(Math.random(), "", address);
  } else history.pushState(Math.random(), "", address);
  show();
}

// On a narrow screen the graph can take the panel's room, until something is selected.
function setExpanded(isOn) {
  document.body.classList.toggle("expanded", isOn);
  expand.setAttribute("aria-pressed", isOn);
}
expand.onclick = () => {
  setExpanded(!document.body.matches(".expanded"));
  scrollTo(0, document.body.scrollHeight);
};

// A whole search is one entry in the history.
search.oninput = () => {
  const address = search.value.trim() ? SEARCH + encodeURIComponent(search.value.toWellFormed()) : "#";
  go(address, location.hash.startsWith(SEARCH));
};

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isBox = link.matches(".box");
  go(link.getAttribute("href"));
  if (!isBox) panel.focus({ preventScroll: true });
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.type === "search";
  const first = isTyping && (event.target.closest("section") ?? panel).querySelector("a");
  if (event.key === "Escape" && !(isTyping && event.target !== search)) {
    const wasInPanel = panel.contains(event.target);
    go("#");
    if (wasInPanel) panel.focus({ preventScroll: true });
  } else if (event.key === "/" && !isTyping) search.focus();
  else if (event.key === "Enter" && first && event.target.value.trim()) first.click();
  else if (event.key === "ArrowDown" && first) first.focus();
  else return;
  event.preventDefault();
});

let isOnPaper = false;
addEventListener("beforeprint", addToPaper, { once: true });
addEventListener("beforeprint", () => {
  if (!isOnPaper) leave();
  isOnPaper = true;
  draw({}, PAPER);
});
addEventListener("afterprint", () => {
  isOnPaper = false;
  show();
});

document.body.classList.add("scripted");
history.scrollRestoration = "manual";
show();
addEventListener("popstate", () => {
  leave();
  show();
});
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth && !isOnPaper) draw();
  drawnWidth = innerWidth;
});
