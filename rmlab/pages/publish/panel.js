// A published panel: its controls choose among the states that were worked out ahead, and the address carries them.
async function rmlabPanel(figure, { controls, ...packed }, prefix) {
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
  const move = (index, position) => (positions[index][numberOf(controls[index].owners)] = position);

  // The address has each control's words and not its position, so that a link outlasts a change to the page.
  const inAddress = (option) => option.replace("−", "-");
  function address() {
    const url = new URL(location.href);
    controls.forEach(({ name, options }, index) => url.searchParams.set(prefix + name, inAddress(options[positionOf(index)])));
    url.hash = figure.id;
    return url.href;
  }

  function remember() {
    try {
      history.replaceState(null, "", address());
    } catch {} // A page inside another may not change its address. It works all the same.
  }

  // A link may have been typed by hand, so case and hyphens do not count. A number that the page lacks goes to the nearest stop.
  function followTheAddress() {
    const plain = (text) => inAddress(text).toLowerCase().replace(/(?<=\p{L})[^\p{L}\p{N}]+/gu, "");
    const asked = new Map([...new URL(location.href).searchParams].map(([name, value]) => [name.toLowerCase(), value]));
    const ownersFirst = [...controls.keys()].sort((one, other) => controls[one].owners.length - controls[other].owners.length);
    const lacking = [];
    for (const index of ownersFirst) {
      const { name, label, kind, options } = controls[index];
      const wanted = asked.get((prefix + name).toLowerCase());
      if (wanted === undefined) continue;
      const exactly = options.map(inAddress).indexOf(wanted);
      const position = exactly >= 0 ? exactly : options.map(plain).indexOf(plain(wanted));
      const distances = options.map((option) => Math.abs(parseFloat(inAddress(option)) - parseFloat(inAddress(wanted))));
      const nearest = kind === "slider" ? distances.indexOf(Math.min(...distances)) : -1;
      if (position >= 0 || nearest >= 0) move(index, position >= 0 ? position : nearest);
      if (position < 0) lacking.push(`The link asks for ${label} “${wanted}”, which this page does not have, so it shows ${options[positionOf(index)]}.`);
    }
    notice.textContent = lacking.join(" ");
  }

  function control({ label, kind, options }, index) {
    const row = make(bar, "label");
    make(row, "span", { textContent: label });
    const types = { slider: { type: "range", min: 0, max: options.length - 1 }, switch: { type: "checkbox" } };
    const input = kind === "menu" ? make(row, "select") : make(row, "input", types[kind]);
    if (kind === "menu") options.forEach((option, value) => make(input, "option", { textContent: option, value }));
    const readout = kind === "slider" ? make(row, "output") : {};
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

  async function show() {
    state = stateAt(numberOf([...controls.keys()]));
    const { error, greyed, spec, title, subtitle, findings, signals, rows } = state;
    shown.forEach(({ row, input, readout }, index) => {
      input.value = positionOf(index);
      if (controls[index].kind === "switch") input.checked = positionOf(index) === 1;
      readout.textContent = controls[index].options[positionOf(index)];
      if (controls[index].kind === "slider") input.setAttribute("aria-valuetext", readout.textContent);
      input.disabled = Boolean(greyed?.names.includes(controls[index].name));
      row.classList.toggle("idle", input.disabled);
    });
    greyedNote.textContent = greyed?.why ?? "";
    problem.textContent = error ?? "";
    copied.textContent = "";
    host.style.visibility = error ? "hidden" : "";
    numbersButton.hidden = Boolean(error) || !Object.keys(state.headings).length;
    rulesButton.hidden = Boolean(error) || !state.rules;
    if (error) return;
    told.innerHTML = state.story ?? "";
    await chart.show(spec, { title, subtitle, findings, signals, rows });
  }

  followTheAddress();
  await show();
}
