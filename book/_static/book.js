// Rows are named by pandas's index, which may have several levels, or else by the first column.
function pinNames(table) {
  const first = table.tBodies[0]?.rows[0];
  const levels = first?.querySelectorAll("th").length ?? 0;
  const numbered = levels === 1 && /^\d+$/.test(first.cells[0].textContent) && !table.tHead?.rows[1];
  const count = numbered || !levels ? levels + 1 : levels;
  const names = [...(first?.cells ?? [])].slice(0, count);
  for (const row of table.rows) {
    // A name that spans several rows stands only in the first of them.
    const spanned = row.parentElement.matches("tbody") ? levels - row.querySelectorAll("th").length : 0;
    [...row.cells].slice(0, count - spanned).forEach((cell, place) => {
      cell.classList.add("row-name");
      cell.style.left = `${names.slice(0, spanned + place).reduce((sum, name) => sum + name.offsetWidth, -1)}px`;
    });
  }
}

document.addEventListener("DOMContentLoaded", () => {
  // A figure opens at its full size, since its letters are tiny on a phone.
  const dialog = document.body.appendChild(Object.assign(document.createElement("dialog"), { className: "enlarged", tabIndex: -1 }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("keydown", (event) => {
    event.stopPropagation(); // or the theme would take the key
    if (!["Escape", "Enter", " "].includes(event.key)) return;
    event.preventDefault();
    dialog.close();
  });
  for (const image of document.querySelectorAll("article :is(p, .cell_output) > img")) {
    const enlarge = () => {
      const hint = Object.assign(document.createElement("p"), { textContent: "Tap anywhere, or press Escape, to close." });
      dialog.replaceChildren(hint, Object.assign(new Image(), { src: image.src, alt: image.alt }));
      dialog.showModal();
      dialog.focus();
    };
    Object.assign(image, { tabIndex: 0, title: "Tap to enlarge", onclick: enlarge });
    image.addEventListener("keydown", (event) => event.key === "Enter" && enlarge());
  }

  // A table that is cut off says so, and keeps its row names in view.
  for (const table of document.querySelectorAll("article table:is(.dataframe, .table)")) {
    const frame = Object.assign(document.createElement("div"), { className: "table-frame", tabIndex: 0 });
    const hint = Object.assign(document.createElement("p"), { className: "table-hint", textContent: "More columns →" });
    table.before(hint, frame);
    frame.append(table);
    new ResizeObserver(() => {
      pinNames(table);
      hint.hidden = frame.scrollWidth <= frame.clientWidth + 1;
    }).observe(frame);
  }

  // On a phone the theme leaves its drawer open over the section that was chosen.
  document.addEventListener("click", (event) => event.target.closest("dialog a[href]")?.closest("dialog").close());

  // Search takes its excerpts from the article, without the buttons around it or the code in it.
  if (typeof Search !== "undefined") {
    const toText = Search.htmlToText;
    Search.htmlToText = (html, anchor) => {
      const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
      article.querySelectorAll("details, .cell_input, .regnb-explorer").forEach((part) => part.remove());
      return toText(`<div role="main">${article.innerHTML}</div>`, anchor);
    };
  }
});
