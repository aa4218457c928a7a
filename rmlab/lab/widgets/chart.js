// Draws one chart and keeps its Vega view, so that a change of data repaints without a rebuild.
// Its words are HTML and not part of the chart, so that they wrap on a narrow screen.
// `rmlabLook` comes from theme.py, and `rmlabLineTips` from line_tips.js.
function rmlabChart(host) {
  const add = (parent, className) => parent.appendChild(Object.assign(document.createElement("div"), { className }));
  if (!document.getElementById("rmlab-chart-style")) {
    document.head.append(Object.assign(document.createElement("style"), { id: "rmlab-chart-style", textContent: rmlabLook.css }));
  }
  const frame = add(host, "rmlab-chart");
  const [title, subtitle, plot, findings, note, failure] = ["title", "subtitle", "plot", "findings", "note", "failure"].map((part) =>
    add(frame, `rmlab-chart-${part}`),
  );

  let drawn = null;
  let shown = null;
  let wanted = null;
  let busy = false;
  let sliding = false;
  // A hidden chart has no width, so it keeps the last that it had. JupyterLab hides all while it changes theme.
  let space = 720;
  const width = () => Math.max(Math.min((space = plot.clientWidth || space), 900), 300) - 12;
  const isDark = () => document.body.dataset.jpThemeLight === "false";
  const inTheDark = (spec) => spec.replace(/"#[0-9a-f]{6}"|'#[0-9a-f]{6}'|"yellowgreenblue"/g, (quoted) => {
    const light = quoted.slice(1, -1);
    return quoted.replace(light, rmlabLook.dark[light] ?? light);
  });

  // While a slider moves the axes stay as they are. If the data would leave the plot they grow, by half as much again.
  function heldStill({ signals, rows }, before) {
    const held = { ...signals };
    for (const name of Object.keys(signals).filter((each) => each.endsWith("_low") && each in before)) {
      const column = name.slice(0, -"_low".length);
      const [fitLow, fitHigh] = [signals[name], signals[`${column}_high`]];
      let [low, high] = [before[name], before[`${column}_high`]];
      const values = rows.map((row) => row[column]).filter((value) => value !== null);
      const spare = (Math.max(high, fitHigh) - Math.min(low, fitLow)) / 2;
      // They do not grow past 0, nor a chance past 100%, unless the data does.
      if (fitLow < low && values.some((value) => value < low)) low = Math.max(fitLow - spare, fitLow >= 0 ? 0 : -Infinity);
      if (fitHigh > high && values.some((value) => value > high)) {
        high = Math.min(fitHigh + spare, fitHigh <= 0 ? 0 : fitHigh <= 1 ? 1 : Infinity);
      }
      Object.assign(held, { [name]: low, [`${column}_high`]: high });
    }
    return held;
  }

  function write(state) {
    title.textContent = state.title;
    subtitle.textContent = state.subtitle;
    findings.textContent = (state.findings ?? []).join("\n");
    note.textContent = state.note ?? "";
    plot.setAttribute("role", "img");
    plot.setAttribute("aria-label", `${state.title} ${state.subtitle}`);
  }

  async function build(spec, state, signals, dark) {
    const parsed = JSON.parse(dark ? inTheDark(spec) : spec);
    if (state) {
      parsed.width = signals.room;
      parsed.datasets = { ...parsed.datasets, rows: state.rows };
      for (const param of parsed.params ?? []) if (param.name in signals) param.value = signals[param.name];
    }
    // Vega would measure the container itself, but a chart is built before it has one.
    if (parsed.width === "container") Object.assign(parsed, { width: width(), autosize: { type: "fit-x", contains: "padding" } });
    const target = document.createElement("div");
    const built = await vegaEmbed(target, parsed, { actions: false, renderer: "canvas" });
    drawn?.finalize();
    drawn = built;
    rmlabLineTips(drawn.view, target);
    plot.replaceChildren(target);
  }

  // Vega lays a legend out only once, so a chart is built again if its legends may change. The ends of axes are numbers.
  const fillsTheWidth = (spec, state) => Boolean(state) || /"width": ?"container"/.test(spec);
  const layoutOf = (spec, state, dark) =>
    JSON.stringify([dark, fillsTheWidth(spec, state) && width(), Object.values(state?.signals ?? {}).filter((value) => typeof value !== "number")]);

  async function paint({ spec, state }) {
    const dark = isDark();
    const [layout, isSameChart] = [layoutOf(spec, state, dark), spec === shown?.spec];
    const signals = state && { ...(sliding && isSameChart ? heldStill(state, shown.signals) : state.signals), room: width() };
    if (state) write(state);
    if (!isSameChart || layout !== shown.layout) await build(spec, state, signals, dark);
    else if (state) {
      for (const [name, value] of Object.entries(signals)) if (typeof value === "number") drawn.view.signal(name, value);
      if (state !== shown.state) drawn.view.data("rows", state.rows);
      await drawn.view.width(signals.room).resize().runAsync();
    }
    shown = { spec, state, signals, layout };
    failure.textContent = "";
    frame.dataset.paints = Number(frame.dataset.paints ?? 0) + 1;
  }

  // While one picture is being painted, only the newest of those that arrive is kept.
  async function show(spec, state) {
    wanted = { spec, state };
    if (busy) return;
    busy = true;
    while (wanted) {
      const next = wanted;
      wanted = null;
      await paint(next).catch((error) => {
        shown = null;
        failure.textContent = `This chart cannot be drawn: ${error.message}`;
      });
    }
    busy = false;
  }

  async function repaintIf(isStale) {
    while (busy) await new Promise(requestAnimationFrame);
    if (shown && isStale()) show(shown.spec, shown.state);
  }

  const followThePage = () => repaintIf(() => shown.layout !== layoutOf(shown.spec, shown.state, isDark()));
  const [sizes, themes] = [new ResizeObserver(followThePage), new MutationObserver(followThePage)];
  sizes.observe(plot);
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });

  const listening = new AbortController();
  const listen = (type, listener) => window.addEventListener(type, listener, { capture: true, signal: listening.signal });
  const isOnASlider = (event) => Boolean(event.target.closest?.(".noUi-target, input[type=range]"));
  const isHeld = () => Object.entries(shown.state?.signals ?? {}).some(([name, end]) => typeof end === "number" && end !== shown.signals[name]);
  function letGo() {
    if (!sliding) return;
    sliding = false;
    repaintIf(isHeld);
  }
  listen("pointerdown", (event) => (sliding = isOnASlider(event)));
  listen("keydown", (event) => (sliding ||= event.repeat && isOnASlider(event)));
  for (const type of ["pointerup", "pointercancel", "keyup"]) listen(type, letGo);
  listen("blur", (event) => event.target === window && letGo());

  return {
    show,
    close() {
      sizes.disconnect();
      themes.disconnect();
      listening.abort();
      drawn?.finalize();
    },
  };
}
