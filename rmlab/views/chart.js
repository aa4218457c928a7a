// Draws one chart and keeps its Vega view, so that a change of data repaints without a rebuild.
// The title is HTML and not part of the chart, so that it wraps on a narrow screen.
function rmlabChart(host) {
  const add = (parent, style) => {
    const element = parent.appendChild(document.createElement("div"));
    element.style.cssText = style;
    return element;
  };
  const frame = add(host, "background:#fff;padding:8px;font-family:Helvetica,Arial,sans-serif;line-height:1.35");
  const title = add(frame, "font-size:16px;font-weight:bold;color:#22262b");
  const subtitle = add(frame, "font-size:12px;color:#5c6570");
  const plot = add(frame, "overflow-x:auto;overflow-y:hidden");
  frame.className = "rmlab-chart";

  let drawn = null;
  let shown = null;
  let wanted = null;
  let busy = false;
  const width = () => Math.max(Math.min(plot.clientWidth || 720, 900), 300) - 12;

  async function paint({ spec, state }) {
    if (state) {
      title.textContent = state.title;
      subtitle.textContent = state.subtitle;
      plot.setAttribute("role", "img");
      plot.setAttribute("aria-label", `${state.title} ${state.subtitle}`);
    }
    if (spec !== shown?.spec) {
      const parsed = JSON.parse(spec);
      if (state) {
        parsed.width = width();
        parsed.datasets = { ...parsed.datasets, rows: state.rows };
        for (const param of parsed.params ?? []) if (param.name in state.signals) param.value = state.signals[param.name];
      }
      drawn?.finalize();
      const target = document.createElement("div");
      drawn = await vegaEmbed(target, parsed, { actions: false, renderer: "canvas" });
      plot.replaceChildren(target);
    } else if (state) {
      for (const [name, value] of Object.entries(state.signals)) drawn.view.signal(name, value);
      if (state !== shown.state) drawn.view.data("rows", state.rows);
      await drawn.view.width(width()).runAsync();
    }
    shown = { spec, state };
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
      await paint(next).catch((error) => (subtitle.textContent = `This chart cannot be drawn: ${error.message}`));
    }
    busy = false;
  }

  let seen = 0;
  const watcher = new ResizeObserver(async () => {
    if (!plot.clientWidth || seen === width()) return;
    seen = width();
    while (busy) await new Promise(requestAnimationFrame);
    if (shown?.state) show(shown.spec, shown.state);
  });
  watcher.observe(plot);

  return {
    show,
    close() {
      watcher.disconnect();
      drawn?.finalize();
    },
  };
}
