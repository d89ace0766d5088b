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

  // A table that is cut off says so.
  for (const table of document.querySelectorAll("article table:is(.dataframe, .table)")) {
    const frame = Object.assign(document.createElement("div"), { className: "table-frame", tabIndex: 0 });
    const hint = Object.assign(document.createElement("p"), { className: "table-hint", textContent: "More columns →" });
    table.before(hint, frame);
    frame.append(table);
    new ResizeObserver(() => (hint.hidden = frame.scrollWidth <= frame.clientWidth + 1)).observe(frame);
  }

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
