// Runs in a world of its own inside each page: it shares the DOM, but no script, with the page.
// It is sent with every call, and set up by the first.
globalThis.reader ??= (() => {
  const { CONTROLS, allRows, isDisabled, shownText, tidy } = globalThis.outline;
  const QUIET_MS = 30;

  const refs = new WeakMap();
  const elements = new Map();
  let before;

  const problem = (text, ...words) => ({ problem: text, words });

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
    } else if (/^(date|time|month|week|color|range|number)/.test(element.type)) {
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
