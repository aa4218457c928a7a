// Hands a file from the kernel to the browser. This runs once for each widget, however often it is shown.
export default {
  initialize({ model }) {
    model.on("msg:custom", ({ name }, buffers) => {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob(buffers, { type: "application/octet-stream" }));
      link.download = name;
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    });
  },
  render() {},
};
