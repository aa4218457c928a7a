export default {
  render({ model, el }) {
    const chart = rmlabChart(el);
    const show = () => chart.show(model.get("spec"), JSON.parse(model.get("state")));
    model.on("change:spec", show);
    model.on("change:state", show);
    show();
    return chart.close;
  },
};
