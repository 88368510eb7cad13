// A page as rows of roles, names and text, for reader.js. The browser's own accessibility tree
// is one message of megabytes for a long page, and lacks what is only clickable.
globalThis.outline ??= (() => {
  const MOST_ROWS = 30000;
  const LONGEST = 600;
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

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  // biome-ignore lint/performance/useDomNodeTextContent: only what is drawn is wanted
  const shownText = (element) => element.innerText ?? element.textContent;
  const isAria = (name) => name.startsWith("aria-");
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
    const text = tidy(element.firstElementChild ? shownText(element) : element.textContent);
    return text || (inner() && (inner().ariaLabel ?? inner().alt ?? inner().textContent));
  }

  function ownText(label) {
    const parts = [...label.childNodes].filter((node) => !LEAVES.has(node.localName));
    return parts.map((node) => node.textContent).join(" ");
  }

  function nameOf(element, role, byContent) {
    const labels =
      (element.hasAttribute("aria-labelledby") && element.ariaLabelledByElements) || [];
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
    for (const flag of element.getAttributeNames().some(isAria) ? FLAGS : []) {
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
      if (!text) return;
      for (const part of tidy(text).match(/\S.{0,499}(?= |$)|\S{1,500}/g) ?? []) {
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
      const isWhole =
        NAMED_BY_CONTENT.has(role) && !(element.firstElementChild && element.querySelector(INNER));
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

  return { CONTROLS, allRows, isDisabled, shownText, tidy };
})();
