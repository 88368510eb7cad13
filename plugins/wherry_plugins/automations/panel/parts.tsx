// What the panel and its sheets share.
import type { ComponentChildren } from "preact";
import { draw } from "../../web/kit/hooks";
import type { Api, Response, Stop } from "../../web/panel";
import css from "./panel.css";

export type Automation = Response<"automation.arm">;
export type Run = Response<"automation.result">;

export const EVENTS = ["automation.*"];

export function openSheet(api: Api, title: string, view: (close: Stop) => ComponentChildren): void {
  api.sheet(title, (element, close) => draw(element, api, css, view(close)));
}

/** An ISO time as the clocks of its own zone show it. */
export function wallTime(iso: string): string {
  const day = { weekday: "short", month: "short", day: "numeric" } as const;
  const time = { hour: "numeric", minute: "2-digit", timeZone: "UTC" } as const;
  return new Date(`${iso.slice(0, 19)}Z`).toLocaleString([], { ...day, ...time });
}

export function Dot({ state }: { state: string }) {
  return <span class={`automation-dot ${state}`} aria-hidden="true" />;
}

export function Lines({ run }: { run: Run }) {
  return run.files.length ? (
    <span class="lines">
      <span class="added">+{run.added}</span> <span class="removed">−{run.removed}</span>
    </span>
  ) : null;
}
