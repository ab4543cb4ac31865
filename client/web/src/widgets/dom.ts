// Text only ever goes into text nodes and attributes, so a name from a file cannot become markup.

export type Child = Node | string | false | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

export function setAttributes(element: Element, attributes: Attributes): void {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

export function fill<E extends Element>(element: E, ...children: (Child | Child[])[]): E {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat()) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  return fill(element, ...children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Child | Child[])[]
): SVGElementTagNameMap[Tag] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  return fill(element, ...children);
}

export const div = (style: string, ...children: (Child | Child[])[]) => html("div", { class: style }, ...children);
export const span = (style: string, ...children: Child[]) => html("span", { class: style }, ...children);

export function button(label: string, act: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, label);
  element.onclick = act;
  return element;
}

export function toggle(label: string, isOn: boolean, change: (isOn: boolean) => void): HTMLLabelElement {
  const box = html("input", { type: "checkbox", checked: isOn });
  box.onchange = () => change(box.checked);
  return html("label", { class: "toggle" }, box, label);
}

export function notice(title: string, ...more: Child[]): HTMLElement {
  return html("div", { class: "notice", role: "status" }, html("h2", {}, title), html("p", {}, ...more));
}

export function table(headings: string[], rows: Child[][]): HTMLElement {
  const line = (tag: "th" | "td", cells: Child[]) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  return html(
    "table",
    {},
    line("th", headings),
    rows.map((row) => line("td", row)),
  );
}

/** Writing the same text again would make the browser lay the page out on every frame. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Keys that are pressed in `element` or below it, unless a control there has a use for them. */
export function onKeys(
  element: HTMLElement | SVGElement,
  actions: Record<string, (event: KeyboardEvent) => void>,
): void {
  (element as HTMLElement).addEventListener("keydown", (event) => {
    const act = actions[event.key];
    const isInControl = event.target !== element && (event.target as Element).matches("input, select, button, a");
    if (!act || isInControl || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(event);
  });
}

interface Gestures {
  /** In pixels since the last call. It is also called, with no distance, when the pointer goes down. */
  drag(dx: number, dy: number, event: PointerEvent): void;
  zoom(factor: number, event: WheelEvent): void;
  click?(event: PointerEvent): void;
}

export function onGestures(element: HTMLElement, gestures: Gestures): void {
  element.onpointerdown = (down) => {
    let last = down;
    element.setPointerCapture(down.pointerId);
    gestures.drag(0, 0, down);
    element.onpointermove = (move) => {
      gestures.drag(move.clientX - last.clientX, move.clientY - last.clientY, move);
      last = move;
    };
    element.onlostpointercapture = () => {
      element.onpointermove = null;
      if (Math.hypot(last.clientX - down.clientX, last.clientY - down.clientY) < 4) gestures.click?.(down);
    };
  };
  element.onwheel = (event) => {
    event.preventDefault();
    gestures.zoom(Math.exp(-(event.deltaMode === 0 ? event.deltaY : 30 * event.deltaY) / 500), event);
  };
}

/** Calls `work` once before the next paint, however often it is asked. */
export function oncePerFrame(work: () => void): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      work();
    });
  };
}

export const wantsMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;
