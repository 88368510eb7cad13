// Tells the engine that the person is here, and shows them what ran while they were not.
import { call, quietly } from "./calls";
import { status } from "./events";
import { showPanel } from "./rail/Rail";
import { toast } from "./ui/toasts";

const EVERY_MS = 15000;
let toldAt = 0;

/** By the time of day, so that the first input after the machine has slept always counts. */
function note(): void {
  if (Math.abs(Date.now() - toldAt) < EVERY_MS || status.peek() !== "up") return;
  toldAt = Date.now();
  const action = { label: "Show", run: () => showPanel("automations") };
  call("automation.seen", {}).then(
    (text) => text && toast({ title: "While you were away", text, tone: "waiting", action }),
    quietly,
  );
}

export function followPresence(): void {
  for (const kind of ["keydown", "pointerdown", "pointermove", "wheel"]) {
    addEventListener(kind, note, { capture: true, passive: true });
  }
  note();
}
