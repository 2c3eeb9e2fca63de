"use strict";
// Selectors and panels. A <select data-selects="system"> shows the panels whose data-system has its
// value; a click inside an element with data-choose-system sets it.

const DATA = JSON.parse(document.getElementById("data").textContent);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const selectors = Object.fromEntries(all("[data-selects]").map((select) => [select.dataset.selects, select]));
const chosen = (name) => Number(selectors[name].value);

/** Strings among the children become text nodes, so no text is ever read as HTML. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) node.append(child);
  return node;
}

function showChosen() {
  for (const panel of all("[data-panel]")) {
    panel.hidden = Object.entries(selectors).some(
      ([name, select]) => name in panel.dataset && panel.dataset[name] !== select.value,
    );
  }
  for (const node of all("[data-series]")) {
    node.classList.toggle("chosen", node.dataset.series === selectors.system?.value);
  }
  for (const node of all("[data-chosen]")) {
    node.textContent = selectors[node.dataset.chosen].selectedOptions[0].text;
  }
}

for (const [name, select] of Object.entries(selectors)) {
  select.addEventListener("change", showChosen);
  document.addEventListener("click", (event) => {
    const value = event.target.closest("a, button")?.closest(`[data-choose-${name}]`)?.getAttribute(`data-choose-${name}`);
    if (![...select.options].some((option) => option.value === value)) return;
    select.value = value;
    select.dispatchEvent(new Event("change"));
  });
}
showChosen();
