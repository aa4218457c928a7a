// Asks the kernel to look at the lab's files again whenever they may have changed.
export default {
  render({ model, el }) {
    // Every screen of a notebook passes the same news on, and one look is enough.
    let soon;
    const lookAgain = () => (clearTimeout(soon), (soon = setTimeout(() => model.send({}), 30)));
    const others = new BroadcastChannel("rmlab");
    others.onmessage = () => screen?.checkVisibility() && lookAgain();
    model.on("msg:custom", ({ saved, copy }) => {
      if (saved) others.postMessage("saved"), others.onmessage();
      if (copy) navigator.clipboard?.writeText(copy).catch(() => {});
    });

    // The widget is put in the page after it is rendered, so its screen is found when it is first seen.
    let screen = null;
    const watcher = new IntersectionObserver((entries) => {
      if (!screen && el.parentElement) {
        screen = el.parentElement;
        screen.addEventListener("pointerenter", lookAgain);
        watcher.observe(screen);
      }
      if (entries.some((entry) => entry.isIntersecting && entry.target === screen)) lookAgain();
    });
    watcher.observe(el);
    return () => (watcher.disconnect(), others.close());
  },
};
