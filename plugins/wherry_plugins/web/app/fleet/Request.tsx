// What an agent asks for, exactly, and the person's answer.
import { Maximize2, MessageSquareX } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { attempt, run } from "../calls";
import { type Approval, approvals, nameOf } from "../state/fleet";
import { backToPanes } from "../state/place";
import { Exact, prompt, showText } from "../ui/dialogs";
import { IconButton } from "../ui/parts";
import { count, exact, sentence, shortPath } from "../words";
import { Answer } from "./Answer";

/** A click that was meant for whatever stood here a moment ago must not approve this. */
const ARMING_MS = 400;
const YES: Record<string, string> = { step: "I have done it", arming: "Arm it" };

export function Request({ approval }: { approval: Approval }) {
  const { id, summary, detail, dir } = approval;
  const isStep = approval.kind === "step";
  const isQuestion = approval.kind === "question";
  const own = useRef<HTMLFieldSetElement>(null);
  const [isBusy, setBusy] = useState(false);
  const [isArmed, setArmed] = useState(false);
  const [isCut, setCut] = useState(false);
  useLayoutEffect(() => {
    const box = own.current?.querySelector(".exact");
    setCut(Boolean(box && box.scrollHeight > box.clientHeight + 1));
  }, [detail]);
  const others = approvals.value.map((each) => each.id).join();
  useEffect(() => {
    setArmed(!others);
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, [others]);
  const answer = async (operation: "approval.approve" | "approval.reject") => {
    if (isBusy || !isArmed) return;
    setBusy(true);
    const hadKeyboard = own.current?.matches(":has(:focus-visible)");
    const card = own.current?.closest(".card")?.querySelector<HTMLElement>(".card-main");
    if (hadKeyboard) card?.focus();
    if (!(await run(operation, { id }))) setBusy(false);
    else if (!hadKeyboard && own.current?.contains(document.activeElement)) backToPanes();
  };
  const explain = () =>
    prompt({
      title: "Reject with a reason",
      label: `What to tell ${nameOf(approval.pane)}`,
      accept: "Reject",
      isLong: true,
      submit: (reason) => attempt("approval.reject", { id, reason }),
    });
  const isWaiting = isBusy || !isArmed;
  return (
    <fieldset
      ref={own}
      class="request"
      tabIndex={-1}
      data-approval={id}
      aria-label={`Request of ${nameOf(approval.pane)}`}
    >
      <p class="card-activity">{isStep ? "A step for you" : exact(sentence(summary))}</p>
      {!(isQuestion && detail === summary) && (
        <Exact text={detail} label={`The exact request ${id}`} />
      )}
      {isCut && (
        <button type="button" class="more" onClick={() => showText(sentence(summary), detail)}>
          There is more: read all {count(detail.trimEnd().split("\n").length, "line")}
        </button>
      )}
      <div class="card-line facts">
        <span class="grow clip" title={dir ?? ""}>
          {dir && `In ${exact(shortPath(dir).replace(/^.{10,}(\/[^/]+)$/, "…$1"))}`}
        </span>
        <IconButton
          icon={Maximize2}
          label="Show all of it"
          onClick={() => showText(sentence(summary), detail)}
        />
      </div>
      {isQuestion && <Answer approval={approval} isWaiting={isWaiting} />}
      <div class="card-line">
        {!isQuestion && (
          <button
            type="button"
            class="button small approve grow"
            aria-disabled={isWaiting}
            onClick={() => answer("approval.approve")}
          >
            {YES[approval.kind] ?? "Approve once"}
          </button>
        )}
        <button
          type="button"
          class="button small"
          aria-disabled={isWaiting}
          onClick={() => answer("approval.reject")}
        >
          {approval.kind === "request" ? "Reject" : "Decline"}
        </button>
        <IconButton icon={MessageSquareX} label="Give a reason for rejecting" onClick={explain} />
      </div>
    </fieldset>
  );
}
