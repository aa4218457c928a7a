// Puts a ChartWidget on the page. Vega and our chart code are the state of another widget, which all charts share.
async function loadScript(holder) {
  const address = URL.createObjectURL(new Blob([holder.get("value"), "\nexport { rmlabChart };"], { type: "text/javascript" }));
  try {
    return await import(address);
  } finally {
    URL.revokeObjectURL(address);
  }
}

async function render({ model, el }) {
  const note = el.appendChild(Object.assign(document.createElement("div"), { textContent: "Loading the chart…" }));
  note.style.cssText = "padding: 8px; font-size: 14px; color: var(--jp-ui-font-color1)";
  let script;
  try {
    script = await (window.rmlabScript ??= model.widget_manager.get_model(model.get("script_id")).then(loadScript));
  } catch (error) {
    console.error(error);
    window.rmlabScript = null;
    note.textContent = "The chart could not be loaded. Reload the page. If that does not help, restart the kernel and run the cell again.";
    return;
  }
  note.remove();
  const chart = script.rmlabChart(el);
  let shown = [];
  function show() {
    const [spec, state] = [model.get("spec"), model.get("state")];
    if (spec === "{}" || (spec === shown[0] && state === shown[1])) return;
    shown = [spec, state];
    chart.show(spec, JSON.parse(state));
  }
  model.on("change", show);
  show();
  return () => chart.close();
}
