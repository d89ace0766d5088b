// The form works without this script, which adds ways to answer without tabbing.
const choices = document.querySelectorAll("input[name=picture]");
const wordings = [...document.querySelectorAll("input[name=wording]")];

document.addEventListener("keydown", (event) => {
  // An enlarged picture hides the form, and nothing may be chosen unseen.
  if (event.ctrlKey || event.altKey || event.metaKey || document.querySelector("dialog[open]")) return;
  const arrow = event.key.startsWith("Arrow") && event.target === document.body;
  const rating = wordings.find((wording) => wording.value[0] === event.key.toLowerCase());
  const choice = choices[typedNumber(event, choices.length) - 1] ?? (arrow ? choices[0] : rating);
  if (choice) {
    event.preventDefault();
    choice.checked = true;
    choice.focus();
  }
});
