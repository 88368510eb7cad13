import "@xterm/xterm/css/xterm.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/overlays.css";
import "./styles/frame.css";
import "./styles/stage.css";
import "./styles/fleet.css";
import "./styles/settings.css";
import { effect } from "@preact/signals";
import { render } from "preact";
import { act } from "./actions";
import { epoch } from "./calls";
import { follow, status } from "./events";
import { App } from "./frame/App";
import { followKeys } from "./keys";
import { hasToken, isFresh, origin } from "./link";
import { followWaiting, onCardChange } from "./notices";
import { followPresence } from "./presence";
import { followFleet, hasCards } from "./state/fleet";
import { followOffers } from "./state/offered";
import * as place from "./state/place";
import { followSettings } from "./state/settings";
import { tellColours } from "./terminal/looks";
import { followTheme } from "./themes";

const until = (isSo: () => unknown) =>
  new Promise<void>((resolve) => {
    const stop = effect(() => {
      if (!isSo()) return;
      queueMicrotask(() => stop());
      resolve();
    });
  });

/** A page that `wherry web` has just opened turns to the project that it was run in. */
async function arrive(): Promise<void> {
  await until(() => epoch.value);
  const here = isFresh && origin.value.cwd;
  const opened = here && (await place.openWorkspace(here, true));
  await until(() => hasCards.value && place.workspaces.value);
  place.backToPanes();
  setTimeout(followPresence);
  setTimeout(followOffers); // after the panes, which come first
  if (opened) await place.offerLostAgents();
}

followTheme();
tellColours();
followSettings();
place.followWorkspaces();
followFleet(onCardChange);
followWaiting();
followKeys(act);
render(<App />, document.body);
arrive();
if (hasToken) follow();
else status.value = "lost";
