// Runs in a world of its own inside each page: it shares the DOM, but no script, with the page.
// It is sent with every call, and set up by the first.
globalThis.reader ??= (() => {
  const MOST_ROWS = 30000;
  const LONGEST = 600;
  const QUIET_MS = 30;
  const set = (words) => new Set(words.split(" "));
  const pairs = (words) => new Map(words.split(" ").map((each) => each.split("=")));
  const TAGS = pairs(
    "button=button summary=button select=combobox textarea=textbox img=img svg=img canvas=canvas " +
      "video=video audio=audio iframe=iframe nav=navigation main=main aside=complementary " +
      "form=form dialog=dialog fieldset=group table=table tr=row ul=list ol=list " +
      "progress=progressbar meter=meter h1=heading h2=heading h3=heading h4=heading " +
      "h5=heading h6=heading",
  );
  const INPUTS = pairs(
    "checkbox=checkbox radio=radio range=slider number=spinbutton search=searchbox " +
      "button=button submit=button reset=button image=button file=button",
  );
  const CONTROLS = set(
    "link button checkbox radio switch slider spinbutton textbox searchbox combobox option tab " +
      "menuitem menuitemcheckbox menuitemradio treeitem clickable canvas video audio iframe",
  );
  const NAMED_BY_CONTENT = set(
    "link button checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio " +
      "heading clickable",
  );
  const GROUPS = set(
    "navigation main complementary form search dialog alertdialog alert status group table grid " +
      "row list listbox menu menubar tablist tabpanel toolbar tree radiogroup region tooltip " +
      "heading img progressbar meter",
  );
  const LEAVES = set("svg select textarea input canvas video audio img progress meter");
  const UNSEEN = set("script style noscript template head");
  const INNER = "a[href],button,input,select,textarea,[role],[onclick]";
  const FLAGS = ["checked", "pressed", "expanded", "selected", "invalid", "current"];

  const refs = new WeakMap();
  const elements = new Map();
  let before;

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  // biome-ignore lint/performance/useDomNodeTextContent: only what is drawn is wanted
  const shownText = (element) => element.innerText ?? element.textContent;
  const problem = (text, ...words) => ({ problem: text, words });
  const isDisabled = (e) => e.matches(":disabled") || e.ariaDisabled === "true";

  function roleOf(element, style, parentCursor) {
    const tag = element.localName;
    const given = element.getAttribute("role")?.split(" ")[0];
    if (CONTROLS.has(given) || GROUPS.has(given)) return given;
    if (tag === "input") return INPUTS.get(element.type) ?? "textbox";
    if (tag === "a" && element.hasAttribute("href")) return "link";
    if (element.isContentEditable && !element.parentElement?.isContentEditable) return "textbox";
    const role = TAGS.get(tag);
    if (CONTROLS.has(role) || tag === "label") return role;
    const invites = style.cursor === "pointer" && parentCursor !== "pointer";
    return invites || element.hasAttribute("onclick") || element.tabIndex >= 0 ? "clickable" : role;
  }

  function contentOf(element) {
    const inner = () => element.querySelector("[aria-label],[alt],title");
    const text = tidy(shownText(element));
    return text || (inner() && (inner().ariaLabel ?? inner().alt ?? inner().textContent));
  }

  function ownText(label) {
    const parts = [...label.childNodes].filter((node) => !LEAVES.has(node.localName));
    return parts.map((node) => node.textContent).join(" ");
  }

  function nameOf(element, role, byContent) {
    const labels = element.ariaLabelledByElements ?? [];
    const caption = role === "group" ? element.querySelector("legend") : element.caption;
    const isButton = role === "button" && element.localName === "input";
    return tidy(
      labels.map((each) => each.textContent).join(" ") ||
        element.ariaLabel ||
        [...(element.labels ?? [])].map(ownText).join(" ") ||
        element.getAttribute("alt") ||
        (isButton && (element.type === "file" ? "Choose a file" : element.value || element.type)) ||
        caption?.textContent ||
        (byContent && contentOf(element)) ||
        element.getAttribute("title") ||
        element.getAttribute("placeholder"),
    );
  }

  /** Pairs of a word of ours and, perhaps, words of the page's. */
  function factsOf(element, role) {
    const facts = [];
    const has = (word, text) => facts.push(text ? [word, tidy(text).slice(0, LONGEST)] : [word]);
    if (role === "link") has("to", element.getAttribute("href"));
    else if (role === "iframe") has("of", element.src);
    else if (element.localName === "select") {
      has("value", [...element.selectedOptions].map((each) => each.label).join(", "));
      has("options", [...element.options].map((each) => each.label).join(" | "));
    } else if (element.type === "password") has(element.value ? "filled password" : "password");
    else if (!NAMED_BY_CONTENT.has(role)) {
      const value = element.isContentEditable ? shownText(element) : element.value;
      if (value || element.ariaValueNow) has("value", String(value || element.ariaValueNow));
    }
    for (const flag of FLAGS) {
      const value = element.getAttribute(`aria-${flag}`);
      if (value && value !== "false") has(value === "mixed" ? `partly ${flag}` : flag);
    }
    if (element.checked === true && !element.ariaChecked) has("checked");
    if (element.localName === "summary" && element.parentElement?.open) has("expanded");
    if (CONTROLS.has(role) && isDisabled(element)) has("disabled");
    else if (element.validationMessage && element.matches(":user-invalid")) {
      has("invalid", element.validationMessage);
    }
    return facts;
  }

  function childrenOf(node) {
    if (node.localName === "iframe") return node.contentDocument?.body?.childNodes ?? [];
    if (node.localName === "details" && !node.open) return node.querySelectorAll(":scope>summary");
    const slotted = node.localName === "slot" ? node.assignedNodes() : [];
    return slotted.length ? slotted : (node.shadowRoot ?? node).childNodes;
  }

  function allRows() {
    const rows = [];
    let text = "";
    const flush = (depth) => {
      const whole = tidy(text);
      for (const part of whole.match(/\S.{0,499}(?= |$)|\S{1,500}/g) ?? []) {
        if (rows.length < MOST_ROWS) rows.push({ depth, role: "", name: part, facts: [] });
      }
      text = "";
    };
    const visitAll = (node, depth, style) => {
      for (const child of childrenOf(node)) {
        if (rows.length >= MOST_ROWS) return;
        if (child.nodeType === Node.ELEMENT_NODE) visit(child, depth, style);
        else if (child.nodeType === Node.TEXT_NODE && style.visibility === "visible") {
          if (!(node.localName === "label" && node.control?.checkVisibility())) text += child.data;
        }
      }
    };
    const visit = (element, depth, outer) => {
      const tag = element.localName;
      if (UNSEEN.has(tag) || element.ariaHidden === "true" || element.inert) return;
      const { display, visibility, cursor } = getComputedStyle(element);
      if (display === "none") return;
      const style = { visibility, cursor };
      const standsIn = tag === "label" && element.control?.checkVisibility() === false;
      const role =
        visibility === "visible" && (standsIn ? "clickable" : roleOf(element, style, outer.cursor));
      if (!role) {
        const isCell = display === "table-cell";
        const isBlock = !isCell && (tag === "br" || !/^(inline|contents)/.test(display));
        if (isBlock) flush(depth);
        else if (isCell && tidy(text)) text += " | ";
        if (!LEAVES.has(tag)) visitAll(element, depth, style);
        if (isBlock) flush(depth);
        return;
      }
      const isWhole = NAMED_BY_CONTENT.has(role) && !element.querySelector(INNER);
      const name = nameOf(element, role, isWhole || tag === "svg").slice(0, LONGEST);
      if (role === "img" && !name) return;
      flush(depth);
      const row = { depth, role, name, facts: factsOf(element, role), element };
      const at = rows.push(row);
      if (isWhole || LEAVES.has(tag) || role === "textbox") return;
      visitAll(element, depth + 1, style);
      flush(depth + 1);
      if (CONTROLS.has(role) || name) return;
      if (rows.length === at) rows.pop();
      else if (rows.length === at + 1 && !rows[at].role) row.name = rows.pop().name;
    };
    // Nothing behind a modal dialog can be used.
    const top = [...document.querySelectorAll("dialog:modal")].at(-1) ?? document.documentElement;
    if (top) visit(top, 0, { cursor: "auto" });
    flush(0);
    for (const row of rows) row.key = `${row.role} ${row.name} ${row.facts.join(" ")}`;
    return rows;
  }

  /** Those of `rows` that `others` lacks. A control that was drawn anew needs its new ref. */
  function without(rows, others, sign) {
    const counts = new Map();
    const kept = new Set(others.map((row) => row.element));
    for (const { key } of others) counts.set(key, (counts.get(key) ?? 0) + 1);
    const lacking = rows.filter(({ key, role, element }) => {
      const left = counts.get(key) ?? 0;
      counts.set(key, left - 1);
      return left < 1 || (sign === "+" && CONTROLS.has(role) && !kept.has(element));
    });
    return lacking.map((row) => ({ ...row, depth: 0, sign }));
  }

  function snapshot({ budget, start, find, change, given }) {
    const all = allRows();
    let rows = all;
    const came = change && before ? without(all, before, "+") : undefined;
    const isChange = came !== undefined && (came.length < all.length * 0.8 || all.length < 2);
    if (isChange) {
      const changed = new Set(came.map((row) => row.element));
      const went = without(before, all, "-").filter((r) => !(r.element && changed.has(r.element)));
      rows = [...came, ...went.slice(0, 20)];
    } else if (find) rows = all.filter((row) => row.key.toLowerCase().includes(find.toLowerCase()));
    before = all;
    for (const [ref, element] of elements) if (!element.deref()) elements.delete(ref);
    const shown = [];
    let room = budget;
    let count = given;
    for (const { depth, role, name, facts, element, sign, key } of rows.slice(start)) {
      room -= key.length + depth + 12;
      if (room < 0) break;
      if (CONTROLS.has(role) && sign !== "-" && !refs.has(element)) {
        refs.set(element, ++count);
        elements.set(count, new WeakRef(element));
      }
      const ref = CONTROLS.has(role) && sign !== "-" ? refs.get(element) : 0;
      shown.push([sign ?? "", find ? 0 : depth, role, name, ref, facts]);
    }
    return { rows: shown, total: rows.length, isChange, given: count, title: document.title };
  }

  function has(text) {
    const wanted = tidy(text).toLowerCase();
    return allRows().some((row) => row.key.toLowerCase().includes(wanted));
  }

  /** Resolves when the DOM has stood still for a moment, or will not. */
  function quiet() {
    return new Promise((resolve) => {
      const end = () => resolve(observer.disconnect());
      const observer = new MutationObserver(() => {
        clearTimeout(timer);
        timer = setTimeout(end, QUIET_MS);
      });
      let timer = setTimeout(end, QUIET_MS);
      setTimeout(end, 10 * QUIET_MS);
      observer.observe(document, { subtree: true, childList: true, characterData: true });
    });
  }

  const withRef =
    (act) =>
    (ref, ...rest) => {
      const element = elements.get(ref)?.deref();
      if (element?.isConnected && element.ownerDocument.defaultView) return act(element, ...rest);
      return problem(`e${ref} is not on the page now. Take a snapshot for new refs.`);
    };

  /** Where to point to hit it, in the page's own window. */
  const locate = withRef((element, mustWork) => {
    if (mustWork && isDisabled(element)) return problem("that control is disabled.");
    element.scrollIntoViewIfNeeded(true);
    const label = element.labels?.[0];
    const boxes = [element, label].flatMap((each) => [...(each?.getClientRects() ?? [])]);
    const view = element.ownerDocument.defaultView;
    let cover;
    for (const box of boxes.filter(({ width, height }) => width && height)) {
      let x = (Math.max(box.left, 0) + Math.min(box.right, view.innerWidth)) / 2;
      let y = (Math.max(box.top, 0) + Math.min(box.bottom, view.innerHeight)) / 2;
      cover = element.getRootNode().elementFromPoint(x, y);
      const isSlotted = cover && element.getRootNode().host?.contains(cover);
      if (mustWork && !(element.contains(cover) || label?.contains(cover) || isSlotted)) continue;
      for (
        let frame = view.frameElement;
        frame;
        frame = frame.ownerDocument.defaultView.frameElement
      ) {
        const outer = frame.getBoundingClientRect();
        x += outer.left + frame.clientLeft;
        y += outer.top + frame.clientTop;
      }
      return { x, y };
    }
    if (!cover) return problem("that control cannot be seen, so it cannot be clicked.");
    return problem("that control is covered by {}.", `<${cover.localName}> ${shownText(cover)}`);
  });

  function changed(element) {
    for (const kind of ["input", "change"])
      element.dispatchEvent(new Event(kind, { bubbles: true }));
  }

  /** Ready a field for `text`. True if that has still to be typed. */
  const fill = withRef((element, text) => {
    if (isDisabled(element) || element.readOnly) return problem("that field cannot be changed.");
    element.focus();
    if (text === null) return false;
    if (element.localName === "select") {
      const options = [...element.options].filter((each) => !each.disabled);
      const chosen = options.find((each) => [tidy(each.label), each.value].includes(text));
      const labels = options.slice(0, 30).map((each) => each.label);
      if (!chosen) return problem("there is no such option, only {}.", ...labels);
      chosen.selected = true;
    } else if (/^(date|time|month|week|color|range)/.test(element.type)) {
      const old = element.value;
      element.value = text;
      if (element.value !== text.toLowerCase() && element.value !== text) {
        element.value = old;
        return problem("that is no value for a field of type {}.", element.type);
      }
    } else if (!element.matches(":read-write")) return problem("that is no field. Click it.");
    else if (!element.matches(":focus")) return problem("that field does not take the keyboard.");
    else {
      if (element.select) element.select();
      else element.ownerDocument.getSelection().selectAllChildren(element);
      return true;
    }
    changed(element);
    return false;
  });

  return { snapshot, has, quiet, locate, fill };
})();
