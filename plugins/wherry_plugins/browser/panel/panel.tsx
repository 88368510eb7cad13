// The Browser panel: agents' pages, live, and the sites that the person has allowed.
import { Globe, X } from "lucide-preact";
import { draw, useApi, useBusy, useWatched } from "../../web/kit/hooks";
import { Button, Problem } from "../../web/kit/parts";
import { count, exact } from "../../web/kit/words";
import type { Mount, Response } from "../../web/panel";
import { HeldBack, Live, type Page, usePicture } from "./Live";
import css from "./panel.css";

const THUMBNAILS_A_SECOND = 2;

export const mount: Mount = (element, api) => draw(element, api, css, <Browser />);

function Browser() {
  const api = useApi();
  const { value, problem } = useWatched(["browser.*"], () =>
    Promise.all([api.call("browser.list", {}), api.call("browser.allowed", {})]),
  );
  const [pages, permits] = value ?? [];
  return (
    <div class="browser">
      <Problem text={problem} />
      <ul class="rows">
        {pages?.map((page) => (
          <Row key={page.id} page={page} />
        ))}
      </ul>
      {pages?.length === 0 && (
        <div class="empty">
          <Globe />
          <strong>No page is open</strong>
          Pages that agents open show here, live. They ask you before they leave the project's dev
          servers.
        </div>
      )}
      {permits && <Allowed permits={permits} />}
    </div>
  );
}

function Row({ page }: { page: Page }) {
  const api = useApi();
  const picture = usePicture(page.id, THUMBNAILS_A_SECOND);
  const named = { page: page.id };
  const title = exact(page.title || page.url);
  const show = () =>
    api.sheet(`Page ${page.id} of ${page.owner_name}`, (element, close) =>
      draw(element, api, css, <Live id={page.id} close={close} />),
    );
  return (
    <li class={`row page ${page.taken_over ? "yours" : ""}`}>
      <button type="button" class="thumbnail" aria-label={`Watch ${title}`} onClick={show}>
        {picture && <img alt="" src={picture.src} />}
      </button>
      <div class="line">
        <strong class="clip grow">{title}</strong>
        {page.errors > 0 && <span class="tag errors">{count(page.errors, "error")}</span>}
      </div>
      <p class="clip muted" title={exact(page.url)}>
        {exact(page.owner_name)} · {exact(page.url.replace(/^https?:\/\//, ""))}
      </p>
      <HeldBack page={page} />
      <div class="row-actions">
        <Button look="small" run={show}>
          Watch
        </Button>
        {page.taken_over ? (
          <Button look="small approve" run={() => api.run("browser.release", named)}>
            Hand back
          </Button>
        ) : (
          <Button look="small" run={async () => (await api.run("browser.take", named)) && show()}>
            Take over
          </Button>
        )}
        <Button look="small" run={() => api.run("browser.close", named)}>
          Close
        </Button>
      </div>
    </li>
  );
}

function Allowed({ permits }: { permits: Response<"browser.allowed"> }) {
  const api = useApi();
  const [, during] = useBusy();
  const add = async (form: HTMLFormElement) => {
    const sites = String(new FormData(form).get("site"))
      .split(/[\s,]+/)
      .filter(Boolean);
    if (await api.run("browser.allow", { sites })) form.reset();
  };
  return (
    <section aria-label="Allowed sites" class="allowed">
      <h3 class="eyebrow">Allowed, besides dev servers</h3>
      <ul>
        {permits.map(({ id, site, agent, whom }) => (
          <li key={id} class="line">
            <code class="clip grow" title={site}>
              {site}
            </code>
            <span class="tag">{exact(whom)}</span>
            <Button
              icon={X}
              label={`Revoke ${site} for ${whom}`}
              run={() => api.run("browser.revoke", { site, agent: agent ?? "" })}
            />
          </li>
        ))}
      </ul>
      <form
        class="line"
        onSubmit={(event) => {
          event.preventDefault();
          const form = event.currentTarget;
          during(() => add(form));
        }}
      >
        <input
          name="site"
          class="grow"
          aria-label="A port or site for every agent"
          placeholder="A port or a site"
          required
          autocomplete="off"
          spellcheck={false}
        />
        <button type="submit" class="button">
          Allow
        </button>
      </form>
    </section>
  );
}
