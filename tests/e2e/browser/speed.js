// The parts of the benchmark that must be timed inside the page.
const pause = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

// Resolves when a frame that writes a matching label has been drawn.
const labelled = (matches) =>
  new Promise((drawn) => {
    const pen = CanvasRenderingContext2D.prototype;
    const write = pen.fillText;
    pen.fillText = function (text, ...place) {
      if (matches(text)) (pen.fillText = write), drawn();
      write.call(this, text, ...place);
    };
  });

window.stepTimes = async (steps) => {
  const times = [];
  while (times.length < steps) {
    await pause(500);
    const next = $("tr[aria-current] + tr").dataset.patent;
    const started = performance.now();
    press("j");
    await labelled((text) => text.replace(/US |,/g, "") == next);
    times.push(performance.now() - started);
  }
  return times;
};

// Answers for the next patent with a made-up graph of the given size, then zooms in and out.
window.frameTimes = async (size, links, frames) => {
  const patent = $("tr[aria-current] + tr").dataset.patent;
  const explanation = await (await fetch(`api/v1/patents/${patent}/explanation`)).json();
  const [node, edge] = [explanation.nodes[1], explanation.edges[0]];
  explanation.nodes = Array.from({ length: size }, (_, i) => ({ ...node, patent_id: `${i + 1}`, citations: i % 9 }));
  explanation.edges = Array.from({ length: links }, (_, i) => ({
    ...edge,
    source: i % size,
    target: (i + 1 + 7 * Math.floor(i / size)) % size,
    mask: i % 10 ? 0 : 1,
  }));
  const ask = fetch;
  window.fetch = async (request) =>
    request.url?.includes(`${patent}/explanation`)
      ? Response.json(explanation)
      : ask(request);
  press("j");
  while (!$(".figures").textContent.includes(`of ${links}`) || $("tr[aria-current]").dataset.patent != patent) await pause(100);
  await pause(2000);

  const times = [];
  const askForFrame = requestAnimationFrame;
  while (times.length < frames) {
    await new Promise((drawn) => {
      window.requestAnimationFrame = (draw) =>
        askForFrame(() => {
          const started = performance.now();
          draw();
          drawn(times.push(performance.now() - started));
        });
      press(times.length % 2 ? "-" : "+");
    });
    await pause(size > 1000 ? 1500 : 200);
  }
  window.requestAnimationFrame = askForFrame;
  return times;
};
