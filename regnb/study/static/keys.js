// The form works without this script, which adds two ways to choose a picture without tabbing to it.
const choices = document.querySelectorAll("input[name=picture]");

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const arrow = event.key.startsWith("Arrow") && event.target === document.body;
  const choice = arrow ? choices[0] : /^[1-9]$/.test(event.key) && choices[event.key - 1];
  if (choice) {
    event.preventDefault();
    choice.checked = true;
    choice.focus();
  }
});
