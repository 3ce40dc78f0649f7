"use strict";
// Opens a number to its evidence. Text from the package only ever enters the page as text nodes.

const { figures = [], shared = [], tags = {} } = JSON.parse(document.getElementById("data").textContent);
const dialog = document.getElementById("evidence");
const NUMBER = "button[data-figure]";
const LINK = "#figure=";
const FIRST_CLAIMS = 3;

function element(name, className, ...children) {
  const made = document.createElement(name);
  if (className) made.className = className;
  made.append(...children.flat().filter(Boolean));
  return made;
}

const thousands = (count) => count.toLocaleString("en-US");
const note = (text) => text && element("p", "note", text);
const heading = (text) => element("h3", "", text);
const code = (text) => element("pre", "", text);

function facts(entries) {
  const given = entries.filter(([, value]) => value);
  return element("dl", "facts", given.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]));
}

function recomputed(figure) {
  const outcomes = shared[figure.outcomes] ?? [];
  const planned = outcomes.reduce((sum, [, total]) => sum + total, 0);
  const listed = outcomes.map(([outcome, total]) => element("li", "", `${thousands(total)} ${outcome}`));
  const fates = outcomes.length === 1 ? `, all ${outcomes[0][0]}` : element("ul", "", listed);
  return [
    facts([
      ["Recomputed", element("strong", "", figure.value)],
      ["Counts", figure.counts],
      ["Interval", figure.interval && [figure.interval, element("small", "", shared[figure.method])]],
      ["Reason", figure.reason],
      ["Planned", planned && [thousands(planned), fates]],
    ]),
    figure.input && note("The package was given this count or value. Nothing here checks it."),
  ];
}

function claim([verdict, text, found, remark, , where]) {
  const badge = element("span", `badge ${verdict}`, verdict.replace("_", " "));
  const given = found ? ["; the rows give ", element("strong", "", found)] : [];
  const details = [remark, shared[where]].filter(Boolean).map((line) => element("small", "", line));
  return element("li", "", badge, " printed ", element("strong", "", text), given, details);
}

function printed({ claims, unlisted }) {
  if (!claims) return [heading("As printed"), note("No claim names this figure, so it is compared with nothing.")];
  // Those that differ come first, and are never folded away.
  const open = Math.max(FIRST_CLAIMS, claims.filter(([verdict]) => verdict === "differs").length);
  const list = (some) => element("ul", "printed-claims", some.map(claim));
  const rest = claims.slice(open);
  return [
    heading("As printed"),
    list(claims.slice(0, open)),
    rest.length && element("details", "on-screen", element("summary", "", `${rest.length} more`), list(rest)),
    unlisted && note(`And ${thousands(unlisted)} more, which recompute audit --all lists.`),
    ...[...new Set(claims.map(([, , , , basis]) => shared[basis]))].map(note),
  ];
}

function sample(place) {
  const [kind, total, rows] = shared[place];
  const [description, columns] = shared[kind];
  if (!total) return [note(`${description} There are none.`)];
  const line = (name, cells) => element("tr", "", cells.map((cell) => element(name, "", cell ?? "–")));
  const head = element("thead", "", line("th", columns));
  const table = element("table", "sample", head, element("tbody", "", rows.map((row) => line("td", row))));
  const frame = element("div", "scroll", table);
  Object.assign(frame, { tabIndex: 0, role: "group", ariaLabel: description });
  const share = rows.length < total ? `The first ${rows.length} of ${thousands(total)}.` : `${total} in all.`;
  return [note(`${description} ${share}`), frame];
}

function rowsBehind(figure) {
  const none = !figure.problem && note("No rows bear on it.");
  return [heading("Rows behind it"), ...(figure.samples ? figure.samples.flatMap(sample) : [none])];
}

function step(place) {
  const [name, description, sql] = shared[place];
  const words = [element("code", "", name), ` ${description}`];
  return element("li", "", sql ? element("details", "", element("summary", "", words), code(sql)) : words);
}

function origin(figure) {
  if (!figure.sql) return [];
  const file = shared[figure.file];
  const steps = shared[figure.steps].map(step);
  return [
    heading("SQL"),
    note(`${file ? `From ${file}. ` : ""}It runs as it stands in recompute sql.`),
    code(figure.sql.map((part) => shared[part]).join("")),
    ...(steps.length ? [heading("It rests on"), element("ul", "steps", steps)] : []),
    ...(figure.command ? [heading("In a terminal"), code(figure.command)] : []),
  ];
}

function show(figure) {
  const labels = Object.hasOwn(tags, figure.study) ? tags[figure.study] : [];
  const parts = [
    element("p", "", shared[figure.about], labels.flatMap((tag) => [" ", element("span", "tag", tag)])),
    figure.problem && element("p", "alert", figure.problem),
    ...[recomputed, printed, rowsBehind, origin].flatMap((part) => part(figure)),
  ];
  // A long name breaks between its keys, not inside a number.
  const pieces = figure.name.split(/(?<=[[,])/).flatMap((piece) => [piece, element("wbr")]);
  document.getElementById("evidence-name").replaceChildren(...pieces);
  document.getElementById("evidence-body").replaceChildren(...parts.filter(Boolean));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

// The address names the open figure, so that a reader can forward a link to one number.
function setAddress(fragment) {
  try {
    history.replaceState(null, "", location.href.split("#")[0] + fragment);
  } catch {
    // A sandboxed preview may not change its address.
  }
}

function followAddress() {
  const named = (figure) => figure.command && LINK + encodeURIComponent(figure.name) === location.hash;
  const figure = location.hash.startsWith(LINK) && figures.find(named);
  if (figure) show(figure);
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest(NUMBER);
  if (button) {
    const figure = figures[button.dataset.figure];
    button.focus();
    button.classList.add("opened");
    show(figure);
    if (figure.command) setAddress(LINK + encodeURIComponent(figure.name));
  } else if (target === dialog || target.id === "evidence-close") {
    dialog.close();
  }
});
dialog.addEventListener("close", () => {
  document.querySelector(".opened")?.classList.remove("opened");
  if (location.hash.startsWith(LINK) && !dialog.open) setAddress("");
});
addEventListener("hashchange", followAddress);
followAddress();

// A table is one stop for the Tab key, and the arrow keys move among its numbers.
function neighbour(button, numbers, key) {
  const place = numbers.indexOf(button);
  const column = numbers.filter((other) => other.parentNode.cellIndex === button.parentNode.cellIndex);
  return {
    ArrowLeft: numbers[place - 1],
    ArrowRight: numbers[place + 1],
    ArrowUp: column[column.indexOf(button) - 1],
    ArrowDown: column[column.indexOf(button) + 1],
    Home: numbers[0],
    End: numbers.at(-1),
  }[key];
}

for (const table of document.querySelectorAll("main table")) {
  const numbers = [...table.querySelectorAll(NUMBER)];
  const makeStop = (chosen) => numbers.forEach((button) => (button.tabIndex = button === chosen ? 0 : -1));
  makeStop(numbers[0]);
  if (!table.querySelector("button, a")) table.parentNode.tabIndex = 0;
  table.addEventListener("focusin", ({ target }) => numbers.includes(target) && makeStop(target));
  table.addEventListener("keydown", (event) => {
    const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
    const next = isPlain && numbers.includes(event.target) && neighbour(event.target, numbers, event.key);
    if (next) {
      event.preventDefault();
      next.focus();
    }
  });
}

// Paper cannot be unfolded.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details.printed:not([open])")];
  unfolded.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => unfolded.forEach((details) => (details.open = false)));
