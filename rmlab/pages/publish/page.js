// Brings a published page's charts, rolls and wide tables to life, from the data that stands in the page.
(async () => {
  // The newest things that the page and Vega call on. Without them, each chart says that the browser is too old.
  if (!window.DecompressionStream || !window.structuredClone) return;
  window.rmlabRuns = true;

  const dataOf = (element) => JSON.parse(element.querySelector("script").textContent);
  const each = (selector, action) => [...document.querySelectorAll(selector)].map(action);

  // A reader draws the rolls like cards from a pack, so he meets every one before any comes again.
  each(".rolls", (box) => {
    const unpacking = rmlabUnzipped(dataOf(box)).json();
    const [[again, back], trace] = [box.querySelectorAll("button"), box.querySelector("div")];
    const example = trace.innerHTML;
    let pack = [];
    again.addEventListener("click", async () => {
      const rolls = await unpacking;
      if (!pack.length) pack = [...rolls];
      trace.innerHTML = pack.splice(Math.floor(Math.random() * pack.length), 1)[0];
      back.disabled = false;
    });
    back.addEventListener("click", () => {
      trace.innerHTML = example;
      again.focus();
      back.disabled = true;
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

  // The footer names the rules that each panel has in view, and then those that the rest of the page used.
  const footer = document.querySelector("footer");
  const inView = [];
  function nameTheRules(place, ruleSets) {
    inView[place] = ruleSets;
    const named = [...new Set([...inView.flat(), ...dataOf(footer)])];
    footer.querySelector("p").textContent = named.length ? `Rules: ${named.join("; ")}.` : "";
  }

  const orSaySo = (figure, drawing) =>
    drawing().catch((error) => {
      figure.classList.add("failed");
      reportError(error);
    });

  // The first chart's controls have their plain names in the address, and the second's start with "2.".
  const drawn = [
    ...each("figure.panel", (figure, place) => {
      figure.id = `chart-${place + 1}`;
      const prefix = place ? `${place + 1}.` : "";
      return orSaySo(figure, () => rmlabPanel(figure, dataOf(figure), prefix, (ruleSets) => nameTheRules(place, ruleSets)));
    }),
    ...each("figure.chart", (figure) =>
      orSaySo(figure, async () => {
        await rmlabChart(figure).show(dataOf(figure), null);
        figure.setAttribute("role", "img");
      }),
    ),
  ];
  // Charts push down what follows them, so the place that a link points to is found only once they are drawn.
  const [visit] = performance.getEntriesByType("navigation");
  const anchor = location.hash.slice(1);
  await Promise.all(drawn);
  if (anchor && visit?.type === "navigate") (document.querySelector(":target") ?? document.getElementById(anchor))?.scrollIntoView();
})();
