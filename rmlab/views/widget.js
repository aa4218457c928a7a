// Puts a ChartWidget on the page. Its chart and its script are other widgets' state: see display.py for why.
async function loadScript(holder) {
  const address = URL.createObjectURL(new Blob([holder.get("value"), "\nexport { rmlabChart };"], { type: "text/javascript" }));
  try {
    return await import(address);
  } finally {
    URL.revokeObjectURL(address);
  }
}

export default {
  async render({ model, el }) {
    const note = el.appendChild(Object.assign(document.createElement("div"), { textContent: "Loading the chart…" }));
    note.style.cssText = "padding: 8px; font-size: 14px; color: var(--jp-ui-font-color1)";
    const find = (name) => model.widget_manager.get_model(model.get(name));
    let owner, script;
    try {
      owner = await find("owner_id");
      script = await (window.rmlabScript ??= find("script_id").then(loadScript));
    } catch (error) {
      console.error(error);
      window.rmlabScript = null;
      note.textContent = "The chart could not be loaded. Reload the page. If that does not help, restart the kernel and run the cell again.";
      return;
    }
    note.remove();
    const chart = script.rmlabChart(el);
    const show = () => owner.get("spec") !== "{}" && chart.show(owner.get("spec"), JSON.parse(owner.get("state")));
    const follow = () => (owner.hasChanged("spec") || owner.hasChanged("state")) && show();
    owner.on("change", follow);
    show();
    return () => {
      owner.off("change", follow);
      chart.close();
    };
  },
};
