// Starts the app: from the server's files, or from the gzipped, base64 elements of an offline bundle.
(async () => {
  const root = Object.assign(document.createElement("div"), { id: "app" });
  const status = Object.assign(document.createElement("p"), { className: "state loading", textContent: "Loading…" });
  root.append(status);
  document.body.append(root);

  const embedded = (id, type) => {
    const element = document.getElementById(id);
    if (!element) return undefined;
    const text = atob(element.textContent);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Response(stream, { headers: { "Content-Type": type } });
  };

  try {
    const [bundle] = await Promise.all([
      embedded("citecast-bundle", "application/json")?.text(),
      wasm_bindgen({ module_or_path: embedded("citecast-wasm", "application/wasm") ?? "citecast-app_bg.wasm" }),
    ]);
    wasm_bindgen.start(root, bundle);
  } catch (error) {
    status.textContent = `citecast could not start: ${error.message}`;
  }
})();
