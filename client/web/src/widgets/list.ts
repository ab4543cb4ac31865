import { type Child, div, fill, html, onKeys, setAttributes } from "./dom";
import { clamp } from "./numbers";

let lists = 0;

interface ListSettings<Item> {
  label: string;
  rowHeight: number;
  draw(item: Item): Child[];
  choose(item: Item): void;
  /** A double click, or Enter. */
  open?(item: Item): void;
}

/** A list box that makes only the rows in view. */
export class List<Item> {
  readonly element: HTMLElement;
  items: readonly Item[] = [];
  chosen: Item | undefined;
  private readonly rows = div("rows");
  private readonly id = `list${lists++}`;

  constructor(private readonly settings: ListSettings<Item>) {
    this.element = html(
      "div",
      { class: "list", role: "listbox", tabindex: 0, "aria-label": settings.label },
      this.rows,
    );
    this.element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.element);
    const open = () => this.chosen !== undefined && settings.open?.(this.chosen);
    // Rows are replaced as they change, so the list itself takes the press.
    this.rows.onmousedown = (event) => {
      this.moveTo(Math.floor((event.clientY - this.rows.getBoundingClientRect().top) / settings.rowHeight));
      if (event.detail === 2) open();
      event.preventDefault();
      this.element.focus();
    };
    const move = (rows: number) => () => this.moveTo(this.position + rows);
    onKeys(this.element, {
      ArrowUp: move(-1),
      ArrowDown: move(1),
      PageUp: move(-10),
      PageDown: move(10),
      Home: move(-Infinity),
      End: move(Infinity),
      Enter: open,
    });
  }

  show(items: readonly Item[], chosen = this.chosen): void {
    this.items = items;
    this.chosen = chosen;
    this.rows.style.height = `${items.length * this.settings.rowHeight}px`;
    this.draw();
  }

  moveTo(position: number): void {
    const index = clamp(position, 0, this.items.length - 1);
    const item = this.items[index];
    if (item === undefined) return;
    const { rowHeight } = this.settings;
    const top = index * rowHeight;
    this.element.scrollTop = clamp(this.element.scrollTop, top + rowHeight - this.element.clientHeight, top);
    this.show(this.items, item);
    this.settings.choose(item);
  }

  private get position(): number {
    return this.chosen === undefined ? -1 : this.items.indexOf(this.chosen);
  }

  private draw(): void {
    const { rowHeight } = this.settings;
    const first = Math.floor(this.element.scrollTop / rowHeight);
    const visible = this.items.slice(first, first + Math.ceil(this.element.clientHeight / rowHeight) + 1);
    fill(
      this.rows,
      visible.map((item, i) => {
        const row = html(
          "div",
          {
            class: "row",
            role: "option",
            id: `${this.id}-${first + i}`,
            "aria-selected": item === this.chosen,
            "aria-posinset": first + i + 1,
            "aria-setsize": this.items.length,
          },
          this.settings.draw(item),
        );
        Object.assign(row.style, { top: `${(first + i) * rowHeight}px`, height: `${rowHeight}px` });
        return row;
      }),
    );
    setAttributes(this.element, {
      "aria-activedescendant": this.position < 0 ? undefined : `${this.id}-${this.position}`,
    });
  }
}
