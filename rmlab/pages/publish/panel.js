// A published panel: its controls choose among the states that were worked out ahead, and the address carries them.
// `tellRules` hears of the rule sets in view.
async function rmlabPanel(figure, { controls, pair, ...packed }, prefix, tellRules) {
  // A slider with more stops than this is hard to set by hand, so it gets a box to type in.
  const MOST_STOPS_TO_HIT = 40;
  const make = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const stateAt = await rmlabStates(packed);
  const bar = make(figure, "div", { className: "controls" });
  const notice = make(figure, "p", { className: "problem notice", role: "alert" });
  const greyedNote = make(figure, "p", { className: "greyed" });
  const problem = make(figure, "p", { className: "problem", role: "alert" });
  const host = make(figure, "div");
  const chart = rmlabChart(host);
  const told = make(host, "div", { className: "rmlab-told" });
  const takeaways = make(figure, "p", { className: "takeaways" });
  let state = null;

  // As in the notebook, a setting has a position of its own for each rule set, which is its owner.
  const positions = controls.map((control) => [...control.starts]);
  const numberOf = (some) => some.reduce((number, index) => number * controls[index].options.length + positionOf(index), 0);
  const positionOf = (index) => positions[index][numberOf(controls[index].owners)];

  // An OB or a DB of a pair may have a number that is none of its stops. Its slider then stands at the nearest.
  const paired = pair && rmlabPair(pair);
  const offTheStops = new Map();
  const takes = (index, number) => Boolean(pair?.places.includes(index)) && paired.takes(number);
  const wordsOf = (index) => offTheStops.get(index) ?? controls[index].options[positionOf(index)];
  const inAddress = (option) => option.replace("−", "-");

  function move(index, position) {
    positions[index][numberOf(controls[index].owners)] = position;
    offTheStops.delete(index);
  }

  function stateInView() {
    if (!pair) return stateAt(numberOf([...controls.keys()]));
    const [ob, db] = pair.places;
    const numberAt = (difference) =>
      controls.reduce((number, { options }, index) => {
        if (index === ob) return number * pair.differences.length + difference;
        return index === db ? number : number * options.length + positionOf(index);
      }, 0);
    return paired.state(...pair.places.map((index) => Number(inAddress(wordsOf(index)))), (place) => stateAt(numberAt(place)));
  }

  // Moves a control to what was typed, whatever its case and hyphens, or else as near as it goes. Tells whether it has that.
  function moveTo(index, wanted) {
    const { kind, options } = controls[index];
    const plain = (text) => inAddress(text).toLowerCase().replace(/(?<=\p{L})[^\p{L}\p{N}]+/gu, "");
    const exactly = options.map(inAddress).indexOf(wanted);
    const position = exactly >= 0 ? exactly : options.map(plain).indexOf(plain(wanted));
    if (position >= 0) move(index, position);
    const number = parseFloat(inAddress(wanted));
    if (position >= 0 || kind !== "slider" || !Number.isFinite(number)) return position >= 0;
    // Of two stops that are as near, the higher is taken, as the game rounds.
    const distances = options.map((option) => Math.abs(parseFloat(inAddress(option)) - number));
    move(index, Math.max(distances.lastIndexOf(Math.min(...distances.filter(Number.isFinite))), 0));
    if (takes(index, Math.round(number))) offTheStops.set(index, String(Math.round(number)).replace("-", "−"));
    return Number(inAddress(wanted).replace(/%$/, "")) === parseFloat(inAddress(wordsOf(index)));
  }

  // The address has each control's words and not its position, so that a link outlasts a change to the page.
  function address() {
    const url = new URL(location.href);
    controls.forEach(({ name }, index) => url.searchParams.set(prefix + name, inAddress(wordsOf(index))));
    url.hash = figure.id;
    return url.href;
  }

  function remember() {
    try {
      history.replaceState(null, "", address());
    } catch {} // A page inside another may not change its address. It works all the same.
  }

  function followTheAddress() {
    const asked = new Map([...new URL(location.href).searchParams].map(([name, value]) => [name.toLowerCase(), value]));
    const ownersFirst = [...controls.keys()].sort((one, other) => controls[one].owners.length - controls[other].owners.length);
    const lacking = [];
    for (const index of ownersFirst) {
      const { name, label } = controls[index];
      const wanted = asked.get((prefix + name).toLowerCase());
      if (wanted === undefined || moveTo(index, wanted)) continue;
      lacking.push(`The link asks for ${label} “${wanted}”, which this page does not have, so it shows ${wordsOf(index)}.`);
    }
    notice.textContent = lacking.join(" ");
  }

  // It follows each key while that gives a number that the page has, and says what is wrong only once the reader has done.
  function box(row, index) {
    const { label, options } = controls[index];
    const typed = make(row, "input", { type: "number", step: "any" });
    typed.setAttribute("aria-label", `${label}, typed`);
    const [first, second] = options.map((option) => Number(inAddress(option)));
    if (takes(index, first) || second - first === 1) typed.step = 1;
    else Object.assign(typed, { min: first, step: Number((second - first).toPrecision(12)) });
    typed.addEventListener("input", () => {
      if (!typed.value || !(options.map(inAddress).includes(typed.value) || takes(index, Number(typed.value)))) return;
      moveTo(index, typed.value);
      notice.textContent = "";
      show(typed);
    });
    typed.addEventListener("change", () => {
      const lacking = typed.value ? `This page does not have ${label} “${typed.value}”` : `${label} must be a number`;
      notice.textContent = moveTo(index, typed.value) ? "" : `${lacking}, so it shows ${wordsOf(index)}.`;
      show();
      remember();
    });
    return typed;
  }

  function control({ label, kind, options }, index) {
    const row = make(bar, "label");
    make(row, "span", { textContent: label });
    const types = { slider: { type: "range", min: 0, max: options.length - 1 }, switch: { type: "checkbox" } };
    const input = kind === "menu" ? make(row, "select") : make(row, "input", types[kind]);
    if (kind === "menu") options.forEach((option, value) => make(input, "option", { textContent: option, value }));
    const arePlain = options.every((option) => option && Number.isFinite(Number(inAddress(option))));
    const isTyped = kind === "slider" && arePlain && (options.length > MOST_STOPS_TO_HIT || takes(index, 0));
    const readout = isTyped ? box(row, index) : kind === "slider" ? make(row, "output") : {};
    if (kind === "slider") input.setAttribute("aria-label", label);
    input.addEventListener("input", () => {
      move(index, Number(kind === "switch" ? input.checked : input.value));
      notice.textContent = "";
      show();
      // Browsers limit how often an address may change, so one that is being dragged waits until it is let go.
      if (!input.matches(":active")) remember();
    });
    input.addEventListener("change", remember);
    return { row, input, readout };
  }

  function takeaway(words, action) {
    const button = make(takeaways, "button", { type: "button", textContent: words });
    button.addEventListener("click", action);
    return button;
  }

  async function copyLink() {
    remember();
    try {
      await navigator.clipboard.writeText(address());
      copied.textContent = "Copied.";
    } catch {
      copied.textContent = "Copy it from your browser's address bar.";
    }
  }

  const shown = controls.map(control);
  takeaway("Copy a link to this", copyLink);
  const numbersButton = takeaway("Download the numbers", () => rmlabDownloads.numbers(state));
  const rulesButton = takeaway("Download the rule file", () => rmlabDownloads.rules(state));
  const copied = make(takeaways, "span", { role: "status" });

  // A box that is `beingTyped` keeps its text.
  async function show(beingTyped) {
    state = stateInView();
    const { error, greyed, footer, spec, title, subtitle, note, findings, signals, rows } = state;
    shown.forEach(({ row, input, readout }, index) => {
      input.value = positionOf(index);
      if (controls[index].kind === "switch") input.checked = positionOf(index) === 1;
      if (readout !== beingTyped) readout.value = readout.type === "number" ? inAddress(wordsOf(index)) : wordsOf(index);
      if (controls[index].kind === "slider") input.setAttribute("aria-valuetext", wordsOf(index));
      readout.disabled = input.disabled = Boolean(greyed?.names.includes(controls[index].name));
      row.classList.toggle("idle", input.disabled);
    });
    greyedNote.textContent = greyed?.why ?? "";
    problem.textContent = error ?? "";
    copied.textContent = "";
    host.style.visibility = error ? "hidden" : "";
    numbersButton.hidden = Boolean(error) || !Object.keys(state.headings).length;
    rulesButton.hidden = Boolean(error) || !state.rules;
    tellRules(error ? [] : footer);
    if (error) return;
    told.innerHTML = state.story ?? "";
    await chart.show(spec, { title, subtitle, note, findings, signals, rows });
  }

  followTheAddress();
  await show();
}
