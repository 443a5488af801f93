/** Users' text with its control characters spelled out, so that it can't drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** A line of progress or advice, on standard error. */
export function printMessage(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}
