// The address says what is shown, so Back, Forward and links to a selection all work.
const [panel, search, expand] = ["panel", "search", "expand"].map(byId);
const SEARCH = "#search=";
const pageTitle = document.title;

function show() {
  const address = location.hash;
  const query = new URLSearchParams(address.slice(1)).get("search") ?? "";
  const entry = named.get(address.slice(1));
  const view = entry ? viewOf(entry) : query.trim() ? searchFor(query) : address ? unknown(address) : overview();
  const { title = "", caption = "" } = view;
  if (search.value.trim() !== query.trim()) search.value = query;
  setExpanded(false);
  document.body.classList.toggle("away", Boolean(title));
  panel.replaceChildren(title && make("h2", {}, title), caption && make("small", {}, caption), ...view.content);
  panel.scrollTop = 0;
  document.title = title ? `${title} · ${pageTitle}` : pageTitle;
  byId("status").textContent = [title, caption, panel.querySelector(".verdict b")?.textContent].filter(Boolean).join(", ");
  draw(view.scene ?? {});
}

function go(address, replaces = false) {
  const isSame = address === (location.hash || "#");
  history[replaces || isSame ? "replaceState" : "pushState"](null, "", address);
  show();
}

// On a narrow screen the graph can take the panel's room, until something is selected.
function setExpanded(isOn) {
  document.body.classList.toggle("expanded", isOn);
  expand.setAttribute("aria-pressed", isOn);
}
expand.onclick = () => setExpanded(!document.body.matches(".expanded"));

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
  if (!isBox) panel.focus();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.type === "search";
  const first = isTyping && (event.target.closest("section") ?? panel).querySelector("a");
  if (event.key === "Escape" && !(isTyping && event.target !== search)) {
    const wasInPanel = panel.contains(event.target);
    go("#");
    if (wasInPanel) panel.focus();
  } else if (event.key === "/" && !isTyping) search.focus();
  else if (event.key === "Enter" && first && event.target.value.trim()) first.click();
  else if (event.key === "ArrowDown" && first) first.focus();
  else return;
  event.preventDefault();
});

// Paper has no clicks, so it gets the whole graph and every panel unfolded.
const PAPER = 680;
let onScreen;
addEventListener("beforeprint", () => {
  onScreen ??= scene;
  for (const each of document.querySelectorAll("details")) each.open = true;
  draw({}, PAPER);
});
addEventListener("afterprint", () => {
  draw(onScreen);
  onScreen = undefined;
});

document.body.classList.add("scripted");
show();
addEventListener("popstate", show);
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth && !onScreen) draw();
  drawnWidth = innerWidth;
});
