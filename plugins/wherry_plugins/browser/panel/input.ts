// The person's mouse and keys, on their way to a page that they have taken over.
import type { Api, Request } from "../../web/panel";

type Input = Omit<Request<"browser.input">, "page">;
export type Send = (input: Input) => void;

const BUTTONS = ["left", "middle", "right"];
const NAMED = /^(.|Backspace|Tab|Enter|Escape|Page\w+|End|Home|Arrow\w+|Insert|Delete)$/u;
const MOST_WAITING = 500;

/** One at a time, since calls can overtake each other. Moves that pile up become one. */
export function sender(api: Api, page: string): Send {
  const waiting: Input[] = [];
  let isSending = false;
  return async (input) => {
    const last = waiting.at(-1);
    if (last?.gesture === "mouseMoved" && input.gesture === last.gesture) waiting.pop();
    if (waiting.length < MOST_WAITING) waiting.push(input);
    if (isSending) return;
    isSending = true;
    for (let next = waiting.shift(); next; next = waiting.shift()) {
      if ((await api.run("browser.input", { ...next, page })) === undefined) waiting.length = 0;
    }
    isSending = false;
  };
}

/** For the element that shows a page which is `width` pixels wide. */
export function handlers(send: Send, width: number) {
  const at = (event: MouseEvent) => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const scale = width / box.width;
    const { altKey, ctrlKey, metaKey, shiftKey } = event;
    return {
      x: (event.clientX - box.left) * scale,
      y: (event.clientY - box.top) * scale,
      modifiers: +altKey + 2 * +ctrlKey + 4 * +metaKey + 8 * +shiftKey,
    };
  };
  const button = (gesture: Input["gesture"]) => (event: MouseEvent) =>
    send({ gesture, ...at(event), button: BUTTONS[event.button] ?? "none", clicks: event.detail });
  return {
    // So that a drag which ends outside the picture still ends.
    onPointerDown: (event: PointerEvent) =>
      (event.currentTarget as Element).setPointerCapture(event.pointerId),
    onMouseDown: button("mousePressed"),
    onMouseUp: button("mouseReleased"),
    onMouseMove: (event: MouseEvent) =>
      send({ gesture: "mouseMoved", ...at(event), button: event.buttons & 1 ? "left" : "none" }),
    onContextMenu: (event: Event) => event.preventDefault(),
    onWheel(event: WheelEvent) {
      event.preventDefault();
      send({ gesture: "mouseWheel", ...at(event), right: event.deltaX, down: event.deltaY });
    },
    onKeyDown(event: KeyboardEvent) {
      const { key, ctrlKey, metaKey, altKey, shiftKey } = event;
      const isPaste = (ctrlKey || metaKey) && key.toLowerCase() === "v";
      if (isPaste || !NAMED.test(key)) return;
      event.preventDefault();
      // AltGr, and Option on a Mac, are how a character is typed, and no shortcut.
      const isTyped = key.length === 1 && altKey && !/[a-z\d]/i.test(key);
      const held = { Control: ctrlKey, Meta: metaKey, Alt: altKey, Shift: shiftKey };
      const names = Object.entries(held).flatMap(([name, is]) => (is && !isTyped ? [name] : []));
      send({ gesture: "key", text: [...names, key].join("+") });
    },
    onPaste(event: ClipboardEvent) {
      event.preventDefault();
      send({ gesture: "text", text: event.clipboardData?.getData("text/plain") ?? "" });
    },
  };
}
