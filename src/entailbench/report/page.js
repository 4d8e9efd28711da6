// Follows the page's links, and prepares it for print. In the page, this script comes after explorer.js.

const PAPER_WIDTH = 700; // In pixels: a little under A4 less its margins.
const links = [...document.querySelectorAll("a[href^='#']")];
let showExplorerView = () => null;

// Unfolds the section that the address names, and returns its heading.
function unfoldSection() {
  const section = byId(location.hash.slice(1));
  const fold = section?.querySelector(":scope > details");
  if (fold) fold.open = true;
  return section?.querySelector(":scope > details > summary, :scope > h2");
}

// Keeps the reader's place in the browser's history. It is measured from a section, as those above it may unfold.
function savePlace(link) {
  const sections = [...document.querySelectorAll("section")];
  const section = link.closest("section") ?? sections.findLast((one) => one.getBoundingClientRect().top < innerHeight / 2) ?? sections[0];
  history.replaceState({ link: links.indexOf(link), section: section.id, top: section.getBoundingClientRect().top }, "");
}

function restorePlace({ link, section, top }) {
  for (let fold = links[link].closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  links[link].focus({ preventScroll: true });
  scrollBy(0, byId(section).getBoundingClientRect().top - top);
}

// Goes back to the `place` that the reader left by a link, or else to what the address names.
function followAddress(place) {
  const target = showExplorerView() ?? unfoldSection();
  // The browser moves the scroll position and the focus itself, after its event.
  setTimeout(() => {
    if (place) return restorePlace(place);
    target?.focus({ preventScroll: true });
    target?.scrollIntoView();
  });
}

for (const link of links) {
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault(); // The browser would ignore a link to the address that it is at.
    savePlace(link);
    history.pushState(null, "", link.hash);
    followAddress(null);
  });
}
addEventListener("popstate", (event) => followAddress(event.state));

// Paper cannot be unfolded or scrolled. A table that is too wide even with its text wrapped is scaled down.
let unfolded = [];
addEventListener("beforeprint", () => {
  const folds = document.querySelectorAll("section:not(#explorer) details:not([open])");
  folds.forEach((fold) => (fold.open = true));
  unfolded.push(...folds);
  const tables = [...document.querySelectorAll("table")];
  document.body.classList.add("paper", "measured");
  const widths = tables.map((table) => table.offsetWidth);
  document.body.classList.remove("measured");
  tables.forEach((table, at) => table.style.setProperty("--scale", Math.min(1, PAPER_WIDTH / widths[at])));
});
addEventListener("afterprint", () => {
  unfolded.forEach((fold) => (fold.open = false));
  unfolded = [];
  document.body.classList.remove("paper");
});

unfoldSection();
startExplorer().then(
  (showAddress) => {
    showExplorerView = showAddress;
    if (!byId(location.hash.slice(1))) followAddress(null); // The browser has gone to a section by itself.
  },
  (error) => (byId("count").textContent = `This browser cannot open the explorer (${error}). Try a newer one.`),
);
