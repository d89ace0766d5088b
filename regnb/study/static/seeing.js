// Sees to it that a participant can see what they answer about: every picture, at any size, and all the new text.
const pictures = [...document.querySelectorAll(".pictures img")];
const [unloaded, dialog, chat, unread, above] = ["#unloaded", "dialog", ".chat", "#unread", ".above"].map((selector) =>
  document.querySelector(selector),
);

const loaded = (picture) => picture.complete && picture.naturalWidth > 0;
unloaded.hidden = !pictures.some((picture) => picture.complete && !loaded(picture));
for (const picture of pictures) {
  picture.addEventListener("error", () => (unloaded.hidden = false));
  picture.addEventListener("load", () => (unloaded.hidden ||= pictures.every(loaded)));
}
document.querySelector("form").addEventListener("submit", (event) => {
  unloaded.hidden = pictures.every(loaded);
  if (!unloaded.hidden) {
    event.preventDefault();
    unloaded.scrollIntoView();
  }
});

for (const link of document.querySelectorAll(".zoom")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    dialog.prepend(Object.assign(new Image(), { src: link.href, alt: "Picture" }));
    dialog.showModal();
  });
}
const shut = () => {
  dialog.querySelector("img")?.remove();
  dialog.close();
};
dialog.addEventListener("click", shut);
dialog.addEventListener("cancel", shut);
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey || event.key.toLowerCase() !== "z") return;
  if (dialog.open) shut();
  else document.querySelector(".pictures > :has(:checked) .zoom")?.click();
});

if (unread) {
  // Once the start of the new text has been in view, the pointer to it stays away.
  const watcher = new IntersectionObserver(
    (entries) => {
      above.hidden = entries.at(-1).isIntersecting;
      if (above.hidden) watcher.disconnect();
    },
    { root: chat },
  );
  watcher.observe(unread);
  above.addEventListener("click", (event) => {
    event.preventDefault();
    unread.scrollIntoView({ block: "nearest" });
  });
}
