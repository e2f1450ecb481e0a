// Keys that tell the application something. Those that only edit text or move about are left to fields.js.

const EDITING_CHORD = /^(ControlOrMeta|Alt)\+(Shift\+)?([acvxzy]|Arrow\w+|Home|End|Backspace|Delete|Insert)$/;
const CLIPBOARD_CHORD = /^ControlOrMeta\+(Shift\+)?[acv]$/;
const BROWSER_CHORDS = [
  /^ControlOrMeta\+(Shift\+)?([lrtwnf0=+-]|Tab)$/,
  /^Alt\+(Shift\+)?(Tab|ArrowLeft|ArrowRight)$/,
  /^F(5|6|11|12)$/,
];
const COMMAND_ANYWHERE = /^(ControlOrMeta|Alt)\+|^(F\d+|Escape|Tab)$/;
const MOVING_KEY = /^(Shift\+)?(Space|Arrow\w+|Page\w+|Home|End|Tab)$/;
const NO_KEY = /^(Control|Meta|Shift|Alt|AltGraph|CapsLock|Dead|Process|Unidentified|)$/;
const COMPOSING = 229; // the key code of every key that an input method takes

// The chord, as Playwright spells it. Nothing for a key that belongs to an input method or to AltGr.
function chordOf(event) {
  if (event.isComposing || event.keyCode === COMPOSING || NO_KEY.test(event.key ?? "")) return "";
  const command = event.ctrlKey || event.metaKey;
  const printable = [...event.key].length === 1;
  // Windows reports AltGr as Control with Alt, and macOS makes symbols with Alt alone.
  const makesSymbol = printable && event.altKey && (event.ctrlKey || !/^[a-z0-9]$/i.test(event.key));
  if (makesSymbol || event.getModifierState("AltGraph")) return "";
  let key = event.key === " " ? "Space" : event.key;
  const isShortcut = command || event.altKey;
  if (printable && isShortcut && key !== "Space") {
    // On a Cyrillic or Greek layout, Ctrl+S still sits on the key that is called S.
    const latin = /[ -~]/.test(key) ? key : /^Key(.)$/.exec(event.code)?.[1];
    key = (latin || key).toLowerCase();
  }
  const shift = event.shiftKey && (!printable || isShortcut);
  return [command && "ControlOrMeta", event.altKey && "Alt", shift && "Shift", key].filter(Boolean).join("+");
}

function isCommandIn(field, chord) {
  if (isEditor(field) || field.localName === "textarea") return false;
  const walksSuggestions = /^Arrow(Up|Down)$/.test(chord) && !PICKED_TYPES.has(field.type) && field.type !== "number";
  return chord === "Enter" || walksSuggestions;
}

function isCommand(chord, target, field) {
  if (!chord || BROWSER_CHORDS.some((pattern) => pattern.test(chord)) || target.closest("select")) return false;
  if ((field ? EDITING_CHORD : CLIPBOARD_CHORD).test(chord)) return false;
  if (COMMAND_ANYWHERE.test(chord)) return true;
  if (field) return isCommandIn(field, chord);
  if (isTick(target)) return chord === "Enter";
  // The browser turns these controls' keys into a click.
  if (target.matches("a[href], button, summary, input")) return false;
  return target === document.body ? !MOVING_KEY.test(chord) : chord !== "Shift+Tab";
}

// The entry of a list or menu that Enter would take.
function activeEntry(target) {
  if (target.matches("[role=option], [role=menuitem], [role=tab]")) return target;
  const entry = target.getRootNode().getElementById(target.getAttribute("aria-activedescendant"));
  return entry?.checkVisibility() ? entry : null;
}

function recordKeys(recorder) {
  let isReported = false; // The last key is a gesture already, so the click that it leads to is not another.

  recorder.on("keydown", (event, target) => {
    const chord = chordOf(event);
    const field = fieldOf(target);
    isReported = isCommand(chord, target, field);
    if (!isReported) return field && recorder.fields.expectEdit(field, event.key);
    recorder.begin();
    const entry = chord === "Enter" && activeEntry(target);
    if (entry) recorder.report("click", entry);
    else recorder.report("press", field || (target === document.body ? null : target), { values: [chord] });
  });
  recorder.on("keyup", () => recorder.lookSoon());

  recorder.on("click", (event, target) => {
    const isByKey = !event.detail && !event.pointerType && target.matches(":focus");
    if (!isByKey || isReported) return;
    recorder.lastClicked = target;
    if (reportsItself(target)) return;
    recorder.begin();
    recorder.report("click", target);
  });
}
