/** One way of looking at a source. */
export interface View {
  readonly element: HTMLElement;
  /** Something in the project has been built. */
  refresh(hasSourceChanged: boolean): void;
  close(): void;
}
