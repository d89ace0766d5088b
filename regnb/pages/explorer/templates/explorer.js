(() => {
  // No ids, so that one output can be shown twice on a page.
  const root = document.currentScript.parentElement;
  const data = JSON.parse(root.querySelector("script[type='application/json']").textContent);
  const form = root.querySelector("form");
  const controls = form.elements;
  const stage = root.querySelector(".rx-card");
  const pictures = new Map(data.pictures);
  // The tab's history keeps the place and the controls through a reload.
  const key = `regnb-explorer-${[...document.querySelectorAll(".regnb-explorer")].indexOf(root)}`;
  const kept = history.state?.[key];
  let current = data.cards[kept?.place] ?? data.cards[0];
  for (const menu of [controls.system, controls.other]) {
    if ([...menu.options].some((option) => option.value === kept?.[menu.name])) menu.value = kept[menu.name];
  }
  let matches = data.cards;
  for (const name of kept?.active ?? []) controls[name].checked = true;
  if (kept) controls.weight.value = data.weight = kept.weight;

  // Mirrors pooled_scores and select; a test compares the two.
  function rerank(card, weight) {
    const beam = card.rows.filter((row) => row.in_beam);
    for (const row of beam) {
      row.pooled = weight * Math.log(row.tim + data.epsilon) + (1 - weight) * Math.log(row.itm + data.epsilon);
      row.systems = row.systems.filter((system) => system !== "rerank");
    }
    beam.sort((a, b) => b.eligible - a.eligible || b.pooled - a.pooled || b.logprob - a.logprob);
    beam[0]?.systems.push("rerank");
  }

  const choiceOf = (card, menu) => card.rows.find((row) => row.systems.includes(menu.value));
  const choice = (card) => choiceOf(card, controls.system);
  const disagrees = (card) => choiceOf(card, controls.other)?.expression !== choice(card)?.expression;
  const filters = {
    errors: (card) => choice(card)?.right === false,
    pronouns: (card) => choice(card)?.pronoun,
  };

  const active = () => Object.keys(filters).filter((name) => controls[name].checked);

  // Browsers allow only so many changes of history, so the slider keeps its weight only once it is let go.
  function keep() {
    const menus = { system: controls.system.value, other: controls.other.value };
    const now = { place: data.cards.indexOf(current), weight: data.weight, active: active(), ...menus };
    history.replaceState({ ...history.state, [key]: now }, "");
  }

  function draw(stay) {
    const place = matches.indexOf(current) + 1;
    controls.place.value = place || !stay ? `${place} of ${matches.length}` : "This one no longer passes the filters";
    if (!place && !stay) {
      stage.textContent = "No mention passes these filters.";
      return;
    }
    stage.innerHTML = current.html; // escaped by the template that wrote it
    for (const image of stage.querySelectorAll("img")) image.src = pictures.get(image.dataset.picture);
    const chosen = choice(current);
    stage.querySelector("mark").textContent = chosen?.expression || "…";
    stage.querySelectorAll("tbody tr").forEach((line, place) => {
      const row = current.rows[place];
      line.classList.toggle("rx-chosen", row === chosen);
      line.querySelector(".rx-systems").textContent = row.systems.join(", ");
      if (row.in_beam) line.querySelector(".rx-pooled").textContent = row.pooled.toFixed(2);
    });
  }

  function update(stay) {
    for (const card of data.cards) rerank(card, data.weight);
    if (controls.other.value === controls.system.value) controls.other.value = "";
    matches = data.cards.filter((card) => active().every((name) => filters[name](card)));
    if (controls.other.value) matches = matches.filter(disagrees);
    for (const option of controls.other.options) option.disabled = option.value === controls.system.value;
    controls.weight.disabled = controls.system.value !== "rerank";
    if (!stay && !matches.includes(current)) current = matches[0] ?? current;
    const judged = data.cards.map(choice).filter((row) => row && row.right !== null);
    controls.tally.value = `The ${data.grader} finds ${judged.filter((row) => row.right).length} of ${judged.length} targets.`;
    controls.shown.value = data.weight.toFixed(2);
    draw(stay);
  }

  function move(steps) {
    const place = data.cards.indexOf(current);
    const ahead = matches.filter((card) => (data.cards.indexOf(card) - place) * steps > 0);
    current = (ahead.length ? ahead : matches).at(steps > 0 ? 0 : -1) ?? current;
    draw();
    keep();
  }

  form.addEventListener("input", (event) => {
    // The slider cannot stand at exactly 2/3, so it counts only once it is moved.
    if (event.target === controls.weight) data.weight = controls.weight.valueAsNumber;
    // Moving it shows what becomes of this mention, even if that then fails a filter.
    update(event.target === controls.weight && stage.childElementCount > 0);
  });
  form.addEventListener("change", keep);
  addEventListener("hashchange", keep); // a link within the page starts a new entry of history
  form.addEventListener("submit", (event) => event.preventDefault());
  controls.previous.addEventListener("click", () => move(-1));
  controls.next.addEventListener("click", () => move(1));
  root.addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!steps) return;
    event.stopPropagation(); // or the book would turn its page
    if (event.target.matches("button, [type=checkbox]")) move(steps);
  });
  root.querySelector(".rx-inert").remove();
  form.hidden = false;
  update();
})();
