// What a served lesson does beside Voila: it finds a link's heading, prints its answers, and minds its kernel.
(() => {
  const lesson = document.getElementById("rendered_cells");
  const make = (parent, tag, properties) => parent.appendChild(Object.assign(document.createElement(tag), properties));
  const settings = () => JSON.parse(document.getElementById("jupyter-config-data")?.textContent ?? "{}");

  document.getElementById("loading_text").textContent = "Waiting for your turn…";
  window.voila_process = (cell, cells) => {
    document.getElementById("loading_text").textContent = `Getting the lesson ready: ${cell} of ${cells}`;
  };

  // The lesson is hidden while it loads and grows as its charts are drawn, so the browser alone would miss the heading.
  // A link may spell the heading as Jupyter does (#The-rule) or in small letters (#the-rule).
  const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  function goToTheHeading() {
    const name = decodeURIComponent(location.hash.slice(1));
    if (!name) return;
    const headings = [...lesson.querySelectorAll("h1, h2, h3, h4, h5, h6")];
    (document.getElementById(name) ?? headings.find((each) => letters(each.textContent) === letters(name)))?.scrollIntoView();
  }
  const growth = new ResizeObserver(goToTheHeading);
  for (const box of [lesson, lesson.firstElementChild]) growth.observe(box);
  for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => growth.disconnect(), { capture: true });
  addEventListener("hashchange", goToTheHeading);

  // Voila moves the lesson into a box that scrolls, and the keys scroll only a box that has the focus.
  lesson.tabIndex = -1;
  addEventListener("keydown", () => document.activeElement === document.body && lesson.focus(), { capture: true });

  // In print the answers have a page of their own.
  addEventListener("beforeprint", () => {
    lesson.querySelector(".rmlab-answers")?.remove();
    const answers = lesson.querySelectorAll(".rmlab-exercise details");
    if (!answers.length) return;
    const section = make(lesson, "section", { className: "rmlab-answers jp-RenderedHTMLCommon" });
    make(section, "h2", { textContent: "Answers" });
    const list = make(section, "ol");
    for (const answer of answers) {
      make(list, "li").append(...[...answer.querySelectorAll(":scope > :not(summary)")].map((part) => part.cloneNode(true)));
    }
  });

  // Voila says that the pupil is leaving only once its widgets have loaded, and only on an event that phones leave out.
  addEventListener("pagehide", () => {
    const { baseUrl, kernelId } = settings();
    const form = new FormData();
    form.append("_xsrf", document.cookie.match(/\b_xsrf=([^;]*)/)?.[1] ?? "");
    if (kernelId) navigator.sendBeacon(`${baseUrl}voila/api/shutdown/${kernelId}`, form);
  });
  // The Back button may bring the page back as it was left, but its kernel has ended.
  addEventListener("pageshow", (event) => event.persisted && settings().kernelId && location.reload());

  // Controls whose kernel has gone would otherwise just do nothing.
  let notice = null;
  const asking = setInterval(async () => {
    const { baseUrl, kernelId } = settings();
    if (!kernelId) return;
    const answer = await fetch(`${baseUrl}voila/api/seat/${kernelId}`, { cache: "no-store" })
      .then((response) => response.json())
      .catch(() => null);
    notice?.remove();
    if (answer?.seated) return;
    notice = make(document.body, "p", { className: "rmlab-stopped", role: "alert" });
    if (answer) {
      clearInterval(asking);
      notice.append("The controls of this page have stopped. ");
      make(notice, "a", { href: "", textContent: "Load the lesson again", onclick: () => (location.reload(), false) });
    } else notice.append("Your teacher's computer cannot be reached, so the controls do nothing for the moment.");
  }, 3000);
})();
