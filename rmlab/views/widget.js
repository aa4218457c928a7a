export default {
  render({ model, el }) {
    const chart = rmlabChart(el);
    const show = () => model.get("spec") !== "{}" && chart.show(model.get("spec"), JSON.parse(model.get("state")));
    // The code is also shown in the panel, for a browser that refuses the clipboard.
    model.on("msg:custom", ({ copy }) => navigator.clipboard?.writeText(copy).catch(() => {}));
    model.on("change:spec", show);
    model.on("change:state", show);
    show();
    return chart.close;
  },
};
