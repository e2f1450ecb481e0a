// Clicks, drags and scrolling.

const DRAG_DISTANCE = 8; // pixels
const SLIP_DISTANCE = 24; // pixels that a click may slide while it stays on its element
const SCROLL_SLACK = 4; // pixels short of a pane's end that count as its end
const SELF_REPORTING = new Set(["checkbox", "radio", "file", "range"]); // fields.js reports what these come to hold

const reportsItself = (element) => Boolean(element.closest("select")) || SELF_REPORTING.has(element.type);
const isWithin = (box, x, y) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

function isOnScrollbar(event, target) {
  if (target === document.documentElement) return true;
  const scrolls = target.clientWidth > 0 && target.scrollHeight > target.clientHeight;
  return scrolls && event.clientX > target.getBoundingClientRect().left + target.clientLeft + target.clientWidth;
}

function clickManner(event) {
  const button = ["", "middle", "right"][event.button];
  const command = (event.ctrlKey || event.metaKey) && "ControlOrMeta";
  return [button, command, event.shiftKey && "Shift", event.altKey && "Alt"].filter(Boolean).join("+");
}

// A click on a label is meant for its field.
function meantBy(target) {
  return (!target.closest("a[href], button, input") && target.closest("label")?.control) || target;
}

// How things stand as the pointer goes down. Many pages move what is dragged, and its neighbours, on the way.
function pressOn(target, event) {
  const lineage = new Set();
  for (let node = target; node; node = parentOf(node)) lineage.add(node);
  const control = target.closest("a, button");
  return {
    target,
    lineage,
    known: nodes,
    x: event.clientX,
    y: event.clientY,
    box: (control || target).getBoundingClientRect(),
    isOnControl: Boolean(control),
    selected: String(getSelection()),
  };
}

function hasTravelled(press, { clientX: x, clientY: y }) {
  const distance = Math.hypot(x - press.x, y - press.y);
  const slipped = isWithin(press.box, x, y) && (press.isOnControl || distance < SLIP_DISTANCE);
  return distance > DRAG_DISTANCE && !slipped;
}

function hasSelected(press) {
  const selected = String(getSelection());
  return Boolean(fieldOf(press.target)) || (selected !== "" && selected !== press.selected);
}

// What lies under the pointer, and the point within the column or row around that, as Screen.dropping_place finds it.
function dropOf(press, { clientX: x, clientY: y }) {
  const under = press.target.getRootNode().elementsFromPoint?.(x, y) || document.elementsFromPoint(x, y);
  const candidates = under.filter((node) => press.known.has(refs.get(node)) && !encloses(press.target, node));
  // What floats around the pressed element travels with the pointer, and is no place to drop it.
  const carrier = [...press.lineage].find(floats);
  const isBeneath = (node) => !press.lineage.has(node) && !encloses(carrier, node);
  const over = candidates.find(isBeneath) || candidates.find((node) => !press.lineage.has(node)) || candidates[0];
  let place = over || press.target;
  while (!press.lineage.has(place) && parentOf(place) && !press.lineage.has(parentOf(place))) place = parentOf(place);
  const box = place.getBoundingClientRect();
  const point = [(x - box.left) / box.width, (y - box.top) / box.height];
  return {
    to: listed(over, press.known),
    point: point.map((part) => (Number.isFinite(part) ? Math.round(part * 100) / 100 : 0.5)),
  };
}

function recordPointer(recorder) {
  recorder.on("pointerdown", (event, target) => {
    recorder.begin();
    recorder.press = null;
    if (isOnScrollbar(event, target)) return;
    for (const opener of recorder.hovers.leadingTo(target)) recorder.report("hover", opener);
    const element = meantBy(target);
    recorder.lastClicked = target;
    if (reportsItself(element)) return;
    recorder.press = pressOn(target, event);
    // Sent now, since many pages act on the press and are gone before the release. A drag withdraws it.
    recorder.report("click", element, { how: clickManner(event) });
  });

  function release(event) {
    const press = recorder.press;
    recorder.press = null;
    recorder.lookSoon();
    if (!press || !hasTravelled(press, event)) return;
    const ref = listed(press.target, press.known);
    if (event.type === "pointerup" && hasSelected(press)) recorder.send({ kind: "select", ref });
    else recorder.send({ kind: "drag", ref, ...dropOf(press, event) });
  }
  for (const type of ["pointerup", "drop", "dragend"]) recorder.on(type, release);

  recorder.on("dblclick", (_, target) => {
    if (!fieldOf(target) && !reportsItself(meantBy(target))) recorder.report("click", target, { how: "double" });
  });

  recorder.on("scroll", (_, target) => {
    const pane = target === document ? document.scrollingElement : target;
    const isAtEnd = pane.scrollTop > 0 && pane.scrollTop + pane.clientHeight >= pane.scrollHeight - SCROLL_SLACK;
    // A field scrolls by itself as it is typed in.
    if (!isAtEnd || recorder.editing === pane) return;
    recorder.look();
    recorder.report("scroll", target === document ? null : pane);
  });
}
