// Reports what a person does. Only trusted events count, and text is read from fields, never from keys.

const DRAG_DISTANCE = 8; // pixels
const SETTLE_DELAY = 120; // milliseconds without a change before the page is looked at again
const EDITING_SHORTCUT = /^(ControlOrMeta|Alt)\+(Shift\+)?([acvxzy]|Arrow\w+|Home|End|Backspace|Delete|Insert)$/;
const BROWSER_SHORTCUT = /^(ControlOrMeta\+(Shift\+)?([lrtwnf0=+-]|Tab)|Alt\+(Shift\+)?(Tab|Arrow(Left|Right))|F(5|6|11|12))$/;

function startRecorder(post, hint) {
  const listening = new AbortController();
  const undo = [];
  let lastTree = "";
  let picking = "";
  let press = null;
  let editing = null;
  let kept = "";
  let lastKey = { key: "", time: 0 };
  let lastClick = null;
  let settleTimer = 0;
  let settleDeadline = 0;

  const send = (message) => post(serialise(message));
  const targetOf = (event) => event.composedPath()[0];
  const on = (type, handle, options = {}) =>
    addEventListener(type, (event) => event.isTrusted && !bar.owns(event) && handle(event, targetOf(event)),
      { capture: true, signal: listening.signal, ...options });

  const look = () => {
    clearTimeout(settleTimer);
    settleDeadline = 0;
    const tree = serialise([snapshot(), location.href, []]);
    if (tree !== lastTree) send({ kind: "tree", tree: (lastTree = tree) });
  };
  const lookSoon = () => {
    settleDeadline ||= performance.now() + 5 * SETTLE_DELAY;
    clearTimeout(settleTimer);
    settleTimer = setTimeout(() => (look(), bar.keepClear()), Math.min(SETTLE_DELAY, settleDeadline - performance.now()));
  };
  // The nearest thing around a node that the last look listed.
  const listed = (node) => {
    while (node && !nodes.has(refs.get(node))) node = parentOf(node);
    return node ? refs.get(node) : 0;
  };
  const report = (kind, node, details = {}) => (send({ kind, ref: listed(node), ...details }), lookSoon());
  const fieldOf = (node) => {
    while (node?.isContentEditable && !isEditor(node)) node = node.parentElement;
    return node && (isTextInput(node) || isEditor(node)) ? node : null;
  };
  const replace = (owner, name, wrap) => {
    const original = owner[name];
    owner[name] = function (...args) { return wrap.call(this, () => original.apply(this, args), ...args); };
    undo.push(() => (owner[name] = original));
  };

  const hovers = trackHovers(on);
  const bar = showBar(hint, (request) => {
    const selected = request && request !== "stop" ? selection() : null;
    if (selected?.text.trim()) return mark(request, selected.node, selected.text);
    send({ kind: request === "stop" ? "stop" : "mode", how: request });
  });

  function selection() {
    let focused = document.activeElement;
    while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
    const chosen = getSelection();
    if (focused && isTextInput(focused)) {
      const text = focused.selectionStart === null ? String(chosen) : focused.value.slice(focused.selectionStart, focused.selectionEnd);
      return { node: focused, text: isSecret(focused) ? "" : text };
    }
    if (!chosen.rangeCount) return null;
    const range = chosen.getRangeAt(0);
    // A triple click selects into the next block, so look for the smallest element that holds all the text.
    let node = range.startContainer;
    while (node.parentNode && !tidy(node.textContent).includes(tidy(String(chosen)))) node = node.parentNode;
    if (!node.parentNode) node = range.commonAncestorContainer;
    return { node, text: String(chosen) };
  }

  function mark(kind, node, text) {
    look();
    if (!(fieldOf(node) && isSecret(fieldOf(node)))) report(kind, node, { values: text ? [text] : [] });
    bar.confirm(kind);
    send({ kind: "mode", how: "" });
  }

  // While marking, the page sees nothing of the pointer.
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    on(type, (event, target) => {
      if (!picking) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (type !== "click") return;
      const kind = picking;
      picking = "";
      const caret = document.caretPositionFromPoint?.(event.clientX, event.clientY);
      const inText = caret?.offsetNode.nodeType === Node.TEXT_NODE && caret.offsetNode.parentElement === target;
      mark(kind, inText ? caret.offsetNode : target, kind === "read" && inText ? codeAt(caret) : "");
    });
  }
  on("pointermove", (_, target) => picking && bar.outline(target), { passive: true });

  on("pointerdown", (event, target) => {
    editing = null;
    look();
    const box = target.getBoundingClientRect();
    const onScrollbar = target.clientWidth > 0 && target.scrollHeight > target.clientHeight && event.clientX > box.left + target.clientLeft + target.clientWidth;
    if (onScrollbar || target === document.documentElement || target.closest("select")) return void (press = null);
    for (const opener of hovers.leadingTo(target)) report("hover", opener);
    const label = target.closest("label");
    const element = label?.control && !target.closest("a[href], button, input") ? label.control : target;
    const modifiers = [(event.ctrlKey || event.metaKey) && "ControlOrMeta", event.shiftKey && "Shift", event.altKey && "Alt"];
    const how = [["", "middle", "right"][event.button], ...modifiers].filter(Boolean).join("+");
    press = { x: event.clientX, y: event.clientY, target, selected: String(getSelection()) };
    lastClick = target;
    // Sent now, since many pages act on the press and are gone before the release. A drag withdraws it.
    if (!(isInput(element) && ["checkbox", "radio", "file", "range"].includes(element.type))) report("click", element, { how });
  });

  const finishDrag = (event) => {
    const source = press.target;
    const under = document.elementsFromPoint(event.clientX, event.clientY);
    const carried = (node) => encloses(source, node) || (encloses(node, source) && node !== document.body && getComputedStyle(node).position === "absolute");
    const over = under.find((node) => nodes.has(refs.get(node)) && !carried(node));
    let place = over;
    while (place && parentOf(place) && !encloses(parentOf(place), source)) place = parentOf(place);
    const box = (place || source).getBoundingClientRect();
    const point = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    send({ kind: "drag", ref: listed(source), to: listed(over), point: point.map((part) => Math.round(part * 100) / 100 || 0) });
  };
  const release = (event) => {
    if (press && Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_DISTANCE) {
      const selecting = event.type === "pointerup" && (fieldOf(press.target) || (String(getSelection()) && String(getSelection()) !== press.selected));
      if (selecting) send({ kind: "select", ref: listed(press.target) });
      else if (press.target.type !== "range" && !(event.type === "pointerup" && targetOf(event).closest("a, button")?.contains(press.target))) finishDrag(event);
    }
    press = null;
    lookSoon();
  };
  on("pointerup", release);
  on("drop", (event, target) => {
    if (press) return release(event);
    if (!event.dataTransfer.files.length) return;
    look();
    report("upload", target, { values: [...event.dataTransfer.files].map((file) => file.name) });
  });
  on("dblclick", (_, target) => fieldOf(target) || report("click", target, { how: "double" }));

  // A click with no pointer is a key on a button. The one that Enter in a field sends to the form's button is not.
  on("click", (event, target) => {
    if (event.detail || event.pointerType || !target.matches(":focus") || ["checkbox", "radio", "file"].includes(target.type)) return;
    if (target.closest("select")) return;
    if (performance.now() - lastKey.time < 50 && lastKey.reported) return;
    look();
    lastClick = target;
    report("click", target);
  });

  const begin = (field) => {
    if (editing !== field) look();
    editing = field;
  };
  on("beforeinput", (_, target) => {
    const field = fieldOf(target);
    if (!field) return;
    begin(field);
    const value = valueOf(field);
    const selected = selection()?.text || "";
    kept = isSecret(field) || tidy(selected) === tidy(value) ? "" : value.replace(selected, "");
    // Editors that keep their own model cancel the edit and redraw, and no input event follows.
    if (isEditor(field)) setTimeout(() => edited(field));
  });
  const edited = (field) => {
    begin(field);
    report("fill", field, { values: [valueOf(field)], kept, secret: isSecret(field) });
  };
  on("paste", (_, target) => {
    const field = fieldOf(target);
    if (!field) return;
    begin(field);
    if (isEditor(field)) setTimeout(() => edited(field));
  });

  const upload = (input) => {
    look();
    // A field that is out of sight was reached through whatever was clicked last.
    const values = [...input.files].map((file) => file.name);
    if (values.length) report("upload", input.isConnected ? input : lastClick, { values });
  };
  const changed = (event, target) => {
    if (target.localName === "select") {
      look();
      report("choose", target, { values: [...target.selectedOptions].map((option) => tidy(option.label)) });
    } else if (isInput(target) && ["checkbox", "radio"].includes(target.type)) {
      report("tick", target, { how: target.checked ? "" : "off" });
    } else if (target.type === "range" || fieldOf(target)) {
      if (PICKED_TYPES.has(target.type)) kept = "";
      const field = fieldOf(target) || target;
      edited(field);
      // Masks rewrite the text once the page's own listeners have run.
      const typed = valueOf(field);
      setTimeout(() => editing === field && valueOf(field) && valueOf(field) !== typed && edited(field));
    }
  };
  on("input", changed);
  // Some ways of giving a field its files are not marked as a person's, and no page does this by itself.
  const chooseFiles = (event) => targetOf(event).type === "file" && upload(targetOf(event));
  addEventListener("input", chooseFiles, { capture: true, signal: listening.signal });
  replace(HTMLInputElement.prototype, "click", function (click) {
    if (this.type === "file" && !this.isConnected) this.addEventListener("input", () => upload(this), { once: true });
    return click();
  });

  on("keydown", (event, target) => {
    if (event.key === "Escape" && picking) return event.stopImmediatePropagation(), send({ kind: "mode", how: "" });
    const keys = keysOf(event);
    const field = fieldOf(target);
    lastKey = { time: performance.now(), reported: false };
    if (field && isEditor(field)) begin(field);
    if (!keys || !isCommand(keys, target, field)) return;
    editing = null;
    look();
    const activeId = target.getAttribute("aria-activedescendant");
    const active = activeId && target.getRootNode().getElementById(activeId);
    const option = target.matches("[role=option], [role=menuitem], [role=tab]") ? target : active?.checkVisibility() && active;
    lastKey = { time: performance.now(), reported: true };
    if (keys === "Enter" && option) report("click", option);
    else report("press", target === document.body ? null : field || target, { values: [keys] });
  });
  on("keyup", lookSoon);

  for (const type of ["copy", "cut"]) {
    on(type, () => {
      const selected = selection();
      if (!selected?.text.trim()) return;
      look();
      report("copy", selected.node, { values: [selected.text] });
    });
  }
  on("scroll", (_, target) => {
    const pane = target === document ? document.scrollingElement : target;
    const atEnd = pane.scrollTop > 0 && pane.scrollTop + pane.clientHeight >= pane.scrollHeight - 4;
    if (atEnd) look(), report("scroll", target === document ? null : pane);
  }, { passive: true });

  for (const name of ["confirm", "prompt"]) {
    replace(window, name, (ask, question) => {
      const answer = ask();
      const accepted = answer !== false && answer !== null;
      send({ kind: "answer", how: accepted ? "" : "no", values: [String(question ?? ""), typeof answer === "string" ? answer : ""] });
      return answer;
    });
  }
  // An application with no server writes here.
  replace(IDBObjectStore.prototype, "put", (put) => (send({ kind: "stored" }), put()));
  replace(Storage.prototype, "setItem", function (set, key) {
    if (this === localStorage && press === null && !editing) send({ kind: "stored", how: String(key) });
    return set();
  });

  // This event comes when the page itself navigates, and not when the person uses the address bar.
  window.navigation?.addEventListener("navigate", (event) => {
    if (!event.destination.sameDocument && event.navigationType !== "traverse") send({ kind: "leaving" });
    else if (event.navigationType === "traverse" && event.userInitiated && event.destination.sameDocument) report("back", null);
  }, { signal: listening.signal });

  const onChange = (records) => {
    if (records.length && records.every((record) => bar.isOwn(record))) return;
    hovers.noteAdded(records);
    lookSoon();
  };
  changeListeners.add(onChange);
  watch(document);
  if (window === top) send({ kind: "arrived", how: performance.getEntriesByType("navigation")[0]?.type || "", values: [document.referrer] });
  lookSoon();

  return {
    setMode: (mode) => bar.setMode((picking = mode)),
    stop() {
      listening.abort();
      clearTimeout(settleTimer);
      changeListeners.delete(onChange);
      for (const restore of undo) restore();
      bar.remove();
    },
  };
}

// In a sentence, a click on a word with a digit in it means that word: the number in "Order 1042 was placed."
function codeAt({ offsetNode, offset }) {
  const text = offsetNode.data;
  const word = /\S*$/.exec(text.slice(0, offset))[0] + /^\S*/.exec(text.slice(offset))[0];
  const isSentence = /[.!:]\s|[.!]$/.test(text.trim()) || tidy(text).split(" ").length > 4;
  return isSentence && /\d/.test(word) ? word.replace(/^[("“'#]+|[)"”'.,;:!?]+$/g, "") : "";
}

// The chord, as Playwright spells it. Nothing for a key that belongs to an input method or to AltGr.
function keysOf(event) {
  if (event.isComposing || event.keyCode === 229 || event.getModifierState("AltGraph")) return "";
  if (["Control", "Meta", "Shift", "Alt", "AltGraph", "CapsLock", "Dead", "Process", "Unidentified", undefined].includes(event.key)) return "";
  const command = event.ctrlKey || event.metaKey;
  const printable = [...event.key].length === 1;
  if (printable && event.altKey && (event.ctrlKey || !/^[a-z0-9]$/i.test(event.key))) return "";
  // On a Cyrillic or Greek layout, Ctrl+S still sits on the key that is called S.
  const letter = command && printable && !/[ -~]/.test(event.key) && /^Key(.)$/.exec(event.code)?.[1];
  const key = event.key === " " ? "Space" : printable && (command || event.altKey) ? (letter || event.key).toLowerCase() : event.key;
  const shift = event.shiftKey && (!printable || command || event.altKey);
  return [command && "ControlOrMeta", event.altKey && "Alt", shift && "Shift", key].filter(Boolean).join("+");
}

// Whether a chord tells the application something, rather than editing text or moving about.
function isCommand(keys, target, field) {
  if (BROWSER_SHORTCUT.test(keys) || target.closest("select")) return false;
  if (EDITING_SHORTCUT.test(keys) && (field || /\+[acv]$/.test(keys))) return false;
  if (/^(ControlOrMeta|Alt)\+|^(F\d+|Escape|Tab)$/.test(keys)) return true;
  if (field) return !isEditor(field) && field.localName !== "textarea" && /^(Enter|Arrow(Up|Down))$/.test(keys) ? !PICKED_TYPES.has(field.type) || keys === "Enter" : false;
  if (target.matches("a[href], button, summary, input")) return keys === "Enter" && ["checkbox", "radio"].includes(target.type);
  return target === document.body ? !/^(Shift\+)?(Space|Arrow\w+|Page\w+|Home|End|Tab)$/.test(keys) : keys !== "Shift+Tab";
}
