// Hands a file from the kernel to the browser. Taking it empties `file`, so it comes once however often the widget is shown.
function render({ model }) {
  function download() {
    const file = model.get("file");
    if (!file) return;
    model.set("file", null), model.save_changes();
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([file.data], { type: "application/octet-stream" }));
    link.download = file.name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }
  // Later, since a change that is made while the kernel's is being applied does not go back to it.
  model.on("change:file", () => queueMicrotask(download));
  download();
}
