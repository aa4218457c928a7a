// Offers a page that the kernel holds: to read in a new tab, and to download. A browser opens no data: address in a tab.
function render({ model, el }) {
  let address = null;
  function show() {
    const page = model.get("page");
    if (address) URL.revokeObjectURL(address);
    address = page.data && URL.createObjectURL(new Blob([page.data], { type: "text/html" }));
    const link = (textContent, more) => Object.assign(document.createElement("a"), { className: "rmlab-download", href: address, textContent, ...more });
    el.replaceChildren(...(address ? [link("Open the report", { target: "_blank" }), " ", link("Download", { download: page.name })] : []));
  }
  model.on("change:page", show);
  show();
}
