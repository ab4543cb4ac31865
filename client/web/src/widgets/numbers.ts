export const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

export const brief = (value: number, digits = 3) => String(Number(value.toFixed(digits)));

export const count = (number: number, noun: string) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function bytes(size: bigint): string {
  const power = clamp(Math.floor(Math.log2(Number(size)) / 10), 0, 3);
  return `${brief(Number(size) / 1024 ** power, 1)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** The first of 1, 2, 5, 10 and so on that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
}
