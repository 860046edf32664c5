"use strict";
// Words, elements and lists. The script writes only text, so nothing can be read as markup.
const WORDS = JSON.parse(document.body.dataset.words);
// A list starts with FEW rows, and grows by PAGE. A text longer than LONG is cut until asked for.
const [FEW, PAGE, LONG] = [6, 50, 400];

const byId = (id) => document.getElementById(id);

// Fill in a template as text/language.py does.
function say(key, values = {}) {
  return WORDS[key].replace(/\{(\w+)(?::(.*?))?\}/g, (_, name, forms) => {
    const text = values[name].toLocaleString("en");
    return forms ? forms.split("|")[values[name] === 1 ? 0 : 1].replace("#", text) : text;
  });
}

function make(name, properties = {}, ...children) {
  const [element, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(element), properties);
  if (classes.length) made.className = classes.join(" ");
  made.append(...children);
  return made;
}

const sign = (tone) => make(`i.sign.${tone}`, { ariaHidden: "true" });

// The graph cuts a name with an ellipsis, which a reader may copy.
function wordsOf(text) {
  return text.toLowerCase().split(/[\s…]+/).filter(Boolean);
}

// A titled list that is folded if it is long. `row` builds a value's element only when it is shown,
// and `narrow` keeps the values that match some words.
function list(title, values, { row, narrow, few = FEW }) {
  if (!values.length) return "";
  const [rows, more, none] = [make("ul"), make("button.more"), make("p.hint", {}, say("filter.none"))];
  let kept = values;
  const extend = (count) => {
    const shown = rows.children.length;
    // A button that hides one or two rows saves no room.
    rows.append(...kept.slice(shown, kept.length - shown <= count + 2 ? undefined : shown + count).map(row));
    more.textContent = say("more", { count: kept.length - rows.children.length });
    more.hidden = rows.children.length === kept.length;
    none.hidden = kept.length > 0;
    return rows.children[shown];
  };
  more.onclick = () => {
    const first = extend(PAGE);
    (first.querySelector("a") ?? Object.assign(first, { tabIndex: -1 })).focus();
  };
  extend(few);
  const filter = make("input", { type: "search", placeholder: say("filter"), ariaLabel: say("filter.label", { title }) });
  filter.oninput = () => {
    const words = wordsOf(filter.value);
    kept = words.length ? narrow(values, words) : values;
    rows.replaceChildren();
    extend(few);
  };
  const count = values.length > 1 ? make("span.count", {}, values.length.toLocaleString("en")) : "";
  const heading = make("h3", {}, make("span", {}, title), count);
  return make("section", {}, make("div.heading", {}, heading, narrow && !more.hidden ? filter : ""), rows, none, more);
}

// A copy of a panel's cell, as a row of a list.
function copied(cell) {
  const row = make("li", { className: cell.className });
  const text = cell.textContent;
  const whole = () => row.replaceChildren(...cell.cloneNode(true).childNodes);
  const unfold = () => {
    whole();
    Object.assign(row, { tabIndex: -1 }).focus({ preventScroll: true });
  };
  if (text.length <= LONG) whole();
  else row.append(`${text.slice(0, LONG / 2)}… `, make("button.more", { onclick: unfold }, say("all_text", { count: text.length })));
  return row;
}
