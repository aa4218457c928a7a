// Brings a published page's charts, rolls and wide tables to life, from the data that stands in the page.
(async () => {
  const dataOf = (element) => JSON.parse(element.querySelector("script").textContent);
  const each = (selector, action) => [...document.querySelectorAll(selector)].map(action);

  // A reader draws the rolls like cards from a pack, so he meets every one before any comes again.
  each(".rolls", (box) => {
    const unpacking = rmlabUnzipped(dataOf(box)).json();
    let pack = [];
    box.querySelector("button").addEventListener("click", async () => {
      const rolls = await unpacking;
      if (!pack.length) pack = [...rolls];
      box.querySelector("div").innerHTML = pack.splice(Math.floor(Math.random() * pack.length), 1)[0];
    });
  });

  each("main > table, figure.table, .result", (box) => {
    const hint = Object.assign(document.createElement("p"), { className: "scroll-hint", textContent: "Scroll sideways for more →" });
    box.before(hint);
    new ResizeObserver(() => {
      hint.hidden = box.scrollWidth <= box.clientWidth + 1;
      box.tabIndex = hint.hidden ? -1 : 0;
    }).observe(box);
  });

  // The first chart's controls have their plain names in the address, and the second's start with "2.".
  const drawn = [
    ...each("figure.panel", (figure, place) => {
      figure.id = `chart-${place + 1}`;
      return rmlabPanel(figure, dataOf(figure), place ? `${place + 1}.` : "");
    }),
    ...each("figure.chart", (figure) => rmlabChart(figure).show(dataOf(figure), null)),
  ];
  // Charts push down what follows them, so the place that a link points to is found only once they are drawn.
  const [visit] = performance.getEntriesByType("navigation");
  const anchor = location.hash.slice(1);
  await Promise.all(drawn);
  if (anchor && visit?.type === "navigate") (document.querySelector(":target") ?? document.getElementById(anchor))?.scrollIntoView();
})();
