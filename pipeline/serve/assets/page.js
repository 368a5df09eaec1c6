// Makes the pages answer in place. Every page is whole without this script:
// the server selects, fits and draws, and the script only fetches and shows.

/** @type {AbortController | undefined} The request under way. */
let pending;

/** @type {EventTarget | null} A field that was typed in since that request began. */
let edited = null;
document.addEventListener("input", (event) => (edited = event.target));

/** @returns {HTMLElement} */
const main = () => /** @type {HTMLElement} */ (document.querySelector("main"));

/**
 * Tells what is going on, to the eye and to screen readers.
 * @param {string} text
 * @param {boolean} [failed]
 */
function announce(text, failed = false) {
  const status = /** @type {HTMLElement} */ (document.getElementById("status"));
  status.textContent = text;
  status.classList.toggle("failed", failed);
}

/**
 * Makes a node like its fresh copy. Nodes are kept where they can be, and with
 * them the focus, the scroll positions and whatever is being typed.
 * @param {ChildNode} node
 * @param {ChildNode} fresh
 */
function morph(node, fresh) {
  if (!(node instanceof HTMLElement && fresh instanceof HTMLElement) || node.tagName !== fresh.tagName || node.id !== fresh.id) {
    if (!node.isEqualNode(fresh)) node.replaceWith(fresh);
    return;
  }
  if (node.matches("form:not(.live)")) return;
  if (node instanceof HTMLDetailsElement) fresh.toggleAttribute("open", node.open);
  if (node instanceof HTMLInputElement && fresh instanceof HTMLInputElement) {
    node.checked = fresh.checked;
    if (node !== edited) node.value = fresh.value;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) node.setAttribute(name, value);

  const chosen = fresh instanceof HTMLSelectElement ? fresh.value : "";
  const children = [...node.childNodes];
  const freshChildren = [...fresh.childNodes];
  freshChildren.forEach((child, i) => {
    const old = children[i];
    if (old) morph(old, child);
    else node.append(child);
  });
  children.slice(freshChildren.length).forEach((child) => child.remove());
  if (node instanceof HTMLSelectElement) node.value = chosen;
}

/** @returns {boolean} Whether figures should be laid out for a phone. */
const narrow = () => main().clientWidth < 560;

/**
 * Shows another state of this page, and gives up on any earlier request.
 * @param {string} url
 * @param {"pushState" | "replaceState"} step What it does to the history.
 */
async function show(url, step) {
  pending?.abort();
  edited = null;
  const request = (pending = new AbortController());
  main().setAttribute("aria-busy", "true");
  try {
    const response = await fetch(url, { signal: request.signal, headers: narrow() ? { "X-Narrow": "1" } : {} });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.querySelector("main");
    if (!response.ok || !fresh) {
      announce(page.querySelector(".warning")?.textContent ?? response.statusText, true);
      return;
    }
    morph(main(), fresh);
    if (response.url !== location.href) history[step](null, "", response.url);
    announce(main().dataset.status ?? "");
  } catch {
    if (!request.signal.aborted) announce("The server doesn't answer.", true);
  } finally {
    if (pending === request) main().removeAttribute("aria-busy");
  }
}

/** @param {HTMLFormElement} form */
function submit(form) {
  const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  void show(`${form.action}?${query}`, "pushState");
}

for (const type of ["change", "submit"]) {
  document.addEventListener(type, (event) => {
    const form = event.target instanceof Element ? event.target.closest("form.live") : null;
    if (form instanceof HTMLFormElement) {
      event.preventDefault();
      submit(form);
    }
  });
}

document.addEventListener("click", (event) => {
  if (event.target instanceof HTMLAnchorElement && event.target.matches(".live") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    void show(event.target.href, "pushState");
  }
});

addEventListener("popstate", () => void show(location.href, "replaceState"));

/** @typedef {{x: number, y: number, note: string, path: SVGPathElement}} Mark A point of a figure, in the figure's units. */

/** @type {WeakMap<SVGSVGElement, Mark[]>} */
const marks = new WeakMap();

/**
 * Takes the notes out of a figure, so that the browser's slow tooltips don't repeat ours.
 * @param {SVGSVGElement} svg
 * @returns {Mark[]}
 */
function marksOf(svg) {
  let found = marks.get(svg);
  if (!found) {
    const titles = [...svg.querySelectorAll("path > title")];
    found = titles.map((title) => {
      const path = /** @type {SVGPathElement} */ (title.parentNode);
      const box = path.getBBox();
      return { x: box.x + box.width / 2, y: box.y + box.height / 2, note: title.textContent, path };
    });
    titles.forEach((title) => title.remove());
    marks.set(svg, found);
  }
  return found;
}

/**
 * @param {SVGSVGElement} svg
 * @param {MouseEvent} event
 * @returns {DOMPoint} The pointer's place, in the figure's units.
 */
const placeIn = (svg, event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());

/**
 * Names the point nearest to the pointer.
 * @param {PointerEvent} event
 */
function hover(event) {
  const tip = /** @type {HTMLElement} */ (document.getElementById("tip"));
  const svg = event.target instanceof Element ? event.target.closest("svg") : null;
  let note = "";
  if (svg && !drag) {
    const at = placeIn(svg, event);
    let nearest = 8;
    for (const mark of marksOf(svg)) {
      const distance = Math.hypot(mark.x - at.x, mark.y - at.y);
      if (distance <= nearest) [nearest, note] = [distance, mark.note];
    }
  }
  tip.textContent = note;
  tip.hidden = !note;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, document.documentElement.clientWidth - tip.offsetWidth - 4))}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

/**
 * Makes the points of the dataset under the pointer, or in focus, stand out in the figure.
 * @param {Event} event
 */
function singleOut(event) {
  const svg = document.querySelector("#curve svg");
  if (!(svg instanceof SVGSVGElement && event.target instanceof Element)) return;
  const id = event.target.closest(".datasets tbody")?.querySelector("input")?.value;
  for (const { note, path } of marksOf(svg)) {
    path.classList.toggle("singled", id !== undefined && note.split(/, |: /).includes(id));
  }
}

document.addEventListener("pointerover", singleOut);
document.addEventListener("focusin", singleOut);

/**
 * @typedef {{Min: number, Max: number, Log: boolean}} Axis
 * @typedef {{Min: {X: number, Y: number}, Max: {X: number, Y: number}, X: Axis, Y: Axis}} Frame As the server's report.Frame.
 */

/** @type {{svg: SVGSVGElement, frame: Frame, start: DOMPoint, box: SVGRectElement} | undefined} The zoom being drawn. */
let drag;

/**
 * @param {Axis} axis
 * @param {number} fraction Of the way along it.
 * @returns {string}
 */
function valueAt(axis, fraction) {
  const f = Math.min(Math.max(fraction, 0), 1);
  const value = axis.Log ? axis.Min * (axis.Max / axis.Min) ** f : axis.Min + f * (axis.Max - axis.Min);
  const digits = 3 + Math.max(0, Math.ceil(Math.log10(axis.Max / (axis.Max - axis.Min))));
  return value > 0 ? String(Number(value.toPrecision(digits))) : "";
}

document.addEventListener("pointerdown", (event) => {
  hover(event);
  const svg = event.target instanceof Element ? event.target.closest("[data-frame] > svg") : null;
  if (!(svg instanceof SVGSVGElement) || event.button !== 0 || event.pointerType === "touch") return;
  const frame = /** @type {Frame} */ (JSON.parse(svg.parentElement?.dataset.frame ?? ""));
  const start = placeIn(svg, event);
  if (start.y > frame.Max.Y) return;
  const box = svg.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "rect"));
  box.classList.add("zoom");
  drag = { svg, frame, start, box };
});

document.addEventListener("pointermove", (event) => {
  hover(event);
  if (!drag) return;
  const { start, box } = drag;
  const end = placeIn(drag.svg, event);
  box.x.baseVal.value = Math.min(start.x, end.x);
  box.y.baseVal.value = Math.min(start.y, end.y);
  box.width.baseVal.value = Math.abs(end.x - start.x);
  box.height.baseVal.value = Math.abs(end.y - start.y);
});

document.addEventListener("pointerup", () => {
  if (!drag) return;
  const { svg, frame, box } = drag;
  const { x, y, width, height } = box.getBBox();
  box.remove();
  drag = undefined;
  const form = svg.closest("form");
  if (!form || width < 6) return;
  const across = (/** @type {number} */ at) => valueAt(frame.X, (at - frame.Min.X) / (frame.Max.X - frame.Min.X));
  // A flat drag zooms in energy alone.
  const up = (/** @type {number} */ at) => (height < 6 ? "" : valueAt(frame.Y, (frame.Max.Y - at) / (frame.Max.Y - frame.Min.Y)));
  for (const [name, value] of Object.entries({ left: across(x), right: across(x + width), bottom: up(y + height), top: up(y) })) {
    /** @type {HTMLInputElement} */ (form.elements.namedItem(name)).value = value;
  }
  submit(form);
});

document.documentElement.classList.add("scripted");
const next = document.getElementById("next");
if (next instanceof HTMLAnchorElement) void show(next.href, "replaceState");
else if (narrow() && document.querySelector("figure")) void show(location.href, "replaceState");
