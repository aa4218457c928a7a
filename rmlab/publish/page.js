// Brings a published page's charts and rolls to life, from the data that stands in the page.
(() => {
  const dataOf = (element) => JSON.parse(element.querySelector("script").textContent);
  const make = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));

  async function unpack(text) {
    const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  function control(bar, { label, slides, start, options }, changed) {
    const row = make(bar, "label");
    make(row, "span", { textContent: label });
    const input = slides ? make(row, "input", { type: "range", min: 0, max: options.length - 1 }) : make(row, "select");
    if (!slides) options.forEach((option, value) => make(input, "option", { textContent: option, value }));
    const readout = slides ? make(row, "output") : {};
    const read = () => {
      readout.textContent = options[input.value];
      input.setAttribute("aria-valuetext", options[input.value]);
    };
    input.value = start;
    read();
    input.addEventListener("input", () => (read(), changed()));
    return input;
  }

  async function panel(figure) {
    const { controls, data } = dataOf(figure);
    const { pool, states } = await unpack(data);
    const bar = make(figure, "div", { className: "controls" });
    const inputs = controls.map((each) => control(bar, each, show));
    const problem = make(figure, "p", { className: "problem", role: "alert" });
    const host = make(figure, "div");
    const chart = rmlabChart(host);
    const told = make(host, "div", { className: "rmlab-told" });

    function show() {
      const state = states[inputs.reduce((place, input, n) => place * controls[n].options.length + Number(input.value), 0)];
      problem.textContent = state.error ?? "";
      host.style.visibility = state.error ? "hidden" : "";
      if (state.error) return;
      const columns = Object.entries(state.columns).map(([name, place]) => [name, pool[place]]);
      const rows = columns[0][1].map((_, row) => Object.fromEntries(columns.map(([name, values]) => [name, values[row]])));
      const [title, subtitle, findings, story, signals] = ["title", "subtitle", "findings", "story", "signals"].map((part) => pool[state[part]]);
      chart.show(pool[state.spec], { title, subtitle, findings, signals, rows });
      told.innerHTML = story;
    }
    show();
  }

  document.querySelectorAll("figure.panel").forEach(panel);
  document.querySelectorAll("figure.chart").forEach((figure) => rmlabChart(figure).show(dataOf(figure), null));
  document.querySelectorAll(".rolls").forEach((box) => {
    const rolls = dataOf(box);
    let shown = 0;
    box.querySelector("button").addEventListener("click", () => (box.querySelector("div").innerHTML = rolls[++shown % rolls.length]));
  });
})();
