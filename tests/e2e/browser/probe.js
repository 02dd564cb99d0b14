// Runs before each page under test: records its faults, frames and requests, and can cut its connection.
window.$ = (selector) => document.querySelector(selector);
window.$$ = (selector) => [...document.querySelectorAll(selector)];

window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(`CSP: ${event.violatedDirective}`));
console.error = (...parts) => faults.push(parts.join(" "));

window.framesAsked = 0;
const askForFrame = requestAnimationFrame;
window.requestAnimationFrame = (callback) => (framesAsked++, askForFrame(callback));

window.requests = 0;
const realFetch = fetch;
window.fetch = (request, ...rest) => {
  requests++;
  const cut = sessionStorage.cut === "all" || (sessionStorage.cut && sessionStorage.cut === request.method);
  return cut ? Promise.reject(new TypeError("Failed to fetch")) : realFetch(request, ...rest);
};

new MutationObserver((_, observer) => {
  if ($("[data-patent]")) (window.firstRowAt = performance.now()), observer.disconnect();
}).observe(document, { childList: true, subtree: true });
