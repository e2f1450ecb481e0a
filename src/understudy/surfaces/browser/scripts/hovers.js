// Which element's hovering brought another into view, so that a menu can be opened again the same way.

const AFTER_PRESS = 300; // milliseconds in which a late change is put down to the press and not to the pointer
const MENU_GAP = 48; // pixels between a menu and what opens it
const MOST_HIDDEN = 2000; // elements to check each time the pointer enters something
const MOST_RECORDS = 50;
const MOST_LEVELS = 4; // of menus within menus
const ROWS = "tr, li, article, [role=row], [role=listitem]";

const floats = (element) => ["absolute", "fixed"].includes(getComputedStyle(element).position);

function isBeside(one, other) {
  const [a, b] = [one, other].map((element) => element.getBoundingClientRect());
  return Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) < MENU_GAP;
}

// Whether an element lies where a menu or a row's actions would, for what is under the pointer.
function belongsTo(element, hovered) {
  if (encloses(element, hovered)) return false;
  const row = hovered.closest(ROWS) || parentOf(hovered);
  const isInRow = row && row !== document.body && encloses(row, element) && row.matches(":hover");
  return isInRow || (floats(element) && isBeside(element, hovered));
}

function trackHovers(recorder) {
  const openers = new WeakMap(); // null for what a press brought up
  let hovered = null; // null from a press until the pointer enters something else
  let isEntering = false;
  let pressedAt = -Infinity;

  function credit(element, opener) {
    if (!element.checkVisibility({ visibilityProperty: true })) openers.delete(element);
    else if (openers.has(element)) return;
    else if (!opener) openers.set(element, null);
    else if (opener.isConnected && belongsTo(element, opener)) openers.set(element, opener);
  }
  function creditHidden(opener) {
    for (const element of hidden.slice(0, MOST_HIDDEN)) credit(element, opener);
  }

  recorder.on("pointerover", (_, target) => {
    hovered = target;
    isEntering = true;
    setTimeout(() => (isEntering = false));
    creditHidden(hovered);
    // What is hidden within a menu is known only from a look at that menu while it is open.
    const opensMenu = hidden.some((element) => openers.get(element) === target && floats(element));
    if (opensMenu) recorder.look();
  });
  for (const type of ["pointerdown", "keydown"]) {
    recorder.on(type, () => {
      hovered = null;
      pressedAt = performance.now();
    });
  }
  // Styles open a menu with no change to the document when something takes the focus.
  recorder.on("click", () => creditHidden(null));

  return {
    noteChange(records) {
      const isOwedToPress = !isEntering && performance.now() - pressedAt < AFTER_PRESS;
      const opener = isOwedToPress ? null : hovered;
      creditHidden(opener);
      for (const record of records.slice(0, MOST_RECORDS)) {
        for (const node of record.addedNodes) if (node.nodeType === Node.ELEMENT_NODE) credit(node, opener);
      }
    },
    // The elements to hover over, outermost first, for a target to show.
    leadingTo(target) {
      const chain = [];
      let node = target;
      while (node && chain.length < MOST_LEVELS) {
        const opener = openers.get(node);
        const isNext = opener?.isConnected && !chain.includes(opener);
        if (isNext) chain.unshift(opener);
        node = isNext ? opener : parentOf(node);
      }
      return chain;
    },
  };
}
