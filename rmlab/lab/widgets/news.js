// Asks the kernel to look at the lab's files again whenever they may have changed, puts code on the clipboard, makes
// a double click safe, and lets finder.js open the screen's menus.
function render({ model, el }) {
  // Every screen of a notebook passes the same news on, and one look is enough.
  let soon;
  const lookAfter = (pause) => (clearTimeout(soon), (soon = setTimeout(() => model.send({}), pause)));
  const lookAgain = () => lookAfter(30);
  const others = new BroadcastChannel("rmlab");
  others.onmessage = () => screen?.checkVisibility() && lookAgain();
  model.on("msg:custom", ({ saved }) => (saved ? (others.postMessage("saved"), others.onmessage()) : lookAfter(400)));

  const screenOf = () => el.parentElement?.parentElement;
  async function copy() {
    const text = model.get("to_copy");
    if (!text) return;
    model.set("to_copy", ""), model.save_changes();
    try {
      await navigator.clipboard.writeText(text);
      model.send({ copied: true });
    } catch {
      model.send({ copied: false });
      const code = screenOf()?.querySelector(".rmlab-cell textarea");
      code?.focus(), code?.select();
      code?.scrollIntoView({ block: "center" });
    }
  }
  // Later, since a change that is made while the kernel's is being applied does not go back to it.
  model.on("change:to_copy", () => queueMicrotask(copy));
  copy();

  // A double click is one press, unless the button is for pressing again and again. Its second half would save twice,
  // or hit whatever the first has moved under the pointer.
  let pressed = null;
  const listening = new AbortController();
  function guard(event) {
    const button = event.target.closest?.(".rmlab-button");
    if (event.detail < 2) pressed = screenOf()?.contains(button) ? button : event.target.closest?.(".rmlab-finder [role=option]");
    else if (pressed && !(button === pressed && pressed.matches(".rmlab-repeats"))) event.preventDefault(), event.stopPropagation();
  }
  for (const kind of ["mousedown", "click", "dblclick"]) {
    window.addEventListener(kind, guard, { capture: true, signal: listening.signal });
  }
  findInMenus(screenOf, listening.signal);

  // The widget is put in the page after it is rendered, so its screen is found when it is first seen.
  let screen = null;
  const watcher = new IntersectionObserver((entries) => {
    if (!screen && screenOf()) {
      screen = screenOf();
      screen.addEventListener("pointerenter", lookAgain);
      watcher.observe(screen);
    }
    if (entries.some((entry) => entry.isIntersecting && entry.target === screen)) lookAgain();
  });
  watcher.observe(el);
  return () => (watcher.disconnect(), others.close(), listening.abort());
}
