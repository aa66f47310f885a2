// Pasting, and loads that last long enough to act during them.

/** Puts the text on the clipboard, and presses Ctrl-V wherever the focus is. */
export async function paste(page, text) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press("Control+v");
}

/** Drops `long.log`, of 6.5 MB for each part. One small part many times over costs no memory. */
export function dropLong(page, parts, { shiftKey = false } = {}) {
  const send = ({ parts, shiftKey }) => {
    const part = new Blob(["2021-03-04T10:00:00Z I0304 10:00:00.000000 1 a.go:1] all is well\n".repeat(100_000)]);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(Array(parts).fill(part), "long.log"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, shiftKey, bubbles: true, cancelable: true }));
  };
  return page.evaluate(send, { parts, shiftKey });
}
