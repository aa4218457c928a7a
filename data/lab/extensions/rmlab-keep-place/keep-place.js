// Running all cells leaves the reader at the chart that they were looking at.
//
// Each of JupyterLab's commands that runs cells scrolls to the active cell, and the page also jumps as outputs are
// cleared and drawn again. No setting stops either, so this plugin does. It imports nothing, and needs no build.
(() => {
  const RUN_ALL = "notebook:run-all-cells";
  // Charts are still being drawn for a while after their cells have run.
  const SETTLING_MS = 4000;
  // A page glides on for a moment after the turn of a wheel or the press of a key.
  const GLIDING_MS = 500;

  /** How many pixels of an element's height are inside a frame. */
  function heightInView(element, frame) {
    const [own, view] = [element.getBoundingClientRect(), frame.getBoundingClientRect()];
    return Math.min(own.bottom, view.bottom) - Math.max(own.top, view.top);
  }

  /** The cell that shows the most of its output, or else the first one in view. */
  function cellInView(cells, frame) {
    const output = (cell) => (cell.outputArea ? heightInView(cell.outputArea.node, frame) : 0);
    const shown = cells.filter((cell) => heightInView(cell.node, frame) > 0);
    return shown.reduce((best, cell) => (output(cell) > Math.max(output(best), 0) ? cell : best), shown[0]);
  }

  /** That cell, its place on the screen and the height of each code cell, if a notebook is in front. */
  function currentPlace(app) {
    const notebook = app.shell.currentWidget?.content;
    const cell = notebook?.outerNode && cellInView(notebook.widgets, notebook.outerNode);
    if (!cell) return null;
    const nodes = notebook.widgets.filter((each) => each.outputArea).map((each) => each.node);
    const heights = new Map(nodes.map((node) => [node, node.offsetHeight]));
    return { notebook, cell, top: cell.node.getBoundingClientRect().top, heights };
  }

  /**
   * Make a function that tells whether the reader is scrolling a frame. Only their hands can tell, since JupyterLab's
   * own jump may come many seconds after the command.
   */
  function watchReader(frame, signal) {
    let [until, isDragging] = [0, false];
    const moved = () => (until = performance.now() + GLIDING_MS);
    const listen = (target, type, listener) => target.addEventListener(type, listener, { capture: true, passive: true, signal });
    for (const type of ["wheel", "touchmove", "keydown"]) listen(window, type, moved);
    listen(window, "pointerdown", () => (isDragging = true)); // On the scroll bar, or in the table of contents.
    // Not every browser tells when a scroll bar is let go.
    for (const type of ["pointerup", "pointermove"]) {
      listen(window, type, (event) => isDragging && !event.buttons && ((isDragging = false), moved()));
    }
    const isScrolling = () => isDragging || performance.now() < until;
    listen(frame, "scroll", () => isScrolling() && (until = Math.max(until, performance.now() + GLIDING_MS / 4)));
    return isScrolling;
  }

  /** Hold the cell in its place, or wherever the reader scrolls it to, until the run has settled. It can be aborted sooner. */
  function keepPlace({ notebook, cell, top, heights }, run) {
    const frame = notebook.outerNode;
    notebook.activeCellIndex = notebook.widgets.indexOf(cell);

    // A cell whose output is cleared keeps its height, so that the text around it stands still.
    for (const [node, height] of heights) node.style.minHeight = `${height}px`;

    const holding = new AbortController();
    const isScrolling = watchReader(frame, holding.signal);
    const topOnScreen = () => cell.node.getBoundingClientRect().top;
    const putBack = () => (frame.scrollTop += Math.round(topOnScreen() - top));
    let lastTopInPage = null;
    let hasRun = false; // After that JupyterLab jumps no more, so any scrolling is the reader's.
    const hold = () => {
      if (holding.signal.aborted) return;
      const topInPage = topOnScreen() + frame.scrollTop;
      const pageHasMoved = Math.abs(topInPage - lastTopInPage) >= 1;
      if ((hasRun || isScrolling()) && !pageHasMoved) top = topOnScreen();
      else putBack();
      lastTopInPage = topInPage;
      requestAnimationFrame(hold);
    };
    requestAnimationFrame(hold);

    async function settle() {
      await Promise.allSettled([run]);
      setTimeout(() => (hasRun = true), GLIDING_MS);
      await new Promise((resolve) => setTimeout(resolve, SETTLING_MS));
      if (holding.signal.aborted) return;
      for (const node of heights.keys()) node.style.minHeight = "";
      putBack(); // The cells above may have shrunk.
      holding.abort();
    }
    settle();
    return holding;
  }

  /** Before the kernel has started, the command clears the pictures and runs nothing. So it is given again. */
  async function runOnceReady(app, panel) {
    await panel.sessionContext.ready;
    if (panel.sessionContext.session?.kernel && panel === app.shell.currentWidget) await app.commands.execute(RUN_ALL);
  }

  const plugin = {
    id: "rmlab-keep-place:plugin",
    autoStart: true,
    activate(app) {
      // By the time that we hear of the command it has scrolled and cleared, so look at each click and key.
      let place = null;
      let holding = null;
      for (const type of ["pointerdown", "keydown"]) {
        window.addEventListener(type, () => (place = currentPlace(app)), { capture: true, passive: true });
      }
      app.commands.commandExecuted.connect((_, { id, result }) => {
        const panel = app.shell.currentWidget;
        if (id !== RUN_ALL || !place || place.notebook !== panel?.content) return;
        holding?.abort();
        holding = keepPlace(place, panel.sessionContext.session?.kernel ? result : runOnceReady(app, panel));
        place = null; // The run that we give again once the kernel is ready stays in the same hold.
      });
    },
  };

  // This is how JupyterLab asks a prebuilt extension for its plugins.
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["rmlab-keep-place"] = { init() {}, get: async () => () => ({ __esModule: true, default: plugin }) };
})();
