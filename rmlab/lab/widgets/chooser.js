// A button that offers files to the kernel, which then asks for them piece by piece.
function render({ model, el }) {
  el.innerHTML = `<input type="file" hidden>
    <button type="button" class="jupyter-widgets jupyter-button widget-button rmlab-button"></button>
    <div role="alert" class="rmlab-problem" style="overflow-wrap: anywhere">
      <span style="white-space: pre-line"></span>
      <button type="button" class="jupyter-widgets jupyter-button widget-button rmlab-button">Dismiss</button>
    </div>`;
  const [input, choose, alert] = el.children;
  const [refusal, dismiss] = alert.children;
  let offer, files;

  input.accept = model.get("suffixes").join();
  input.multiple = model.get("multiple");
  choose.onclick = () => input.click();
  dismiss.onclick = () => model.send({ kind: "dismiss" });
  input.onchange = () => {
    files = [...input.files];
    offer = Math.random();
    input.value = ""; // Or the browser would say nothing when the same file is chosen again.
    if (files.length) model.send({ kind: "offer", offer, files: files.map(({ name, size }) => ({ name, size })) });
  };

  async function sendPiece(asked) {
    if (asked.offer !== offer) return;
    const piece = new Blob(files.filter(({ name }) => asked.names.includes(name))).slice(asked.start, asked.end);
    try {
      model.send({ kind: "piece", offer: asked.offer }, undefined, [await piece.arrayBuffer()]);
    } catch {
      model.send({ kind: "unreadable", offer: asked.offer });
    }
  }

  function show() {
    choose.textContent = model.get("progress") || model.get("label");
    refusal.textContent = model.get("refusal");
    alert.hidden = !model.get("refusal");
  }

  model.on("msg:custom", sendPiece);
  for (const name of ["label", "progress", "refusal"]) model.on(`change:${name}`, show);
  show();
}
