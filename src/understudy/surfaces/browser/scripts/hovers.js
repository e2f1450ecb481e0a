// Which element's hovering brought another into view, so that a menu can be opened again the same way.

const AFTER_PRESS = 300; // milliseconds in which a change is put down to the press and not to the pointer
const MENU_GAP = 48; // pixels between a menu and what opens it

function trackHovers(on) {
  const openers = new WeakMap();
  let hovered = null;
  let pressedAt = -Infinity;

  const isBeside = (one, other) => {
    const [a, b] = [one, other].map((element) => element.getBoundingClientRect());
    return Math.max(a.left - b.right, b.left - a.right, a.top - b.bottom, b.top - a.bottom) < MENU_GAP;
  };
  const credit = (element) => {
    if (!hovered?.isConnected || openers.has(element) || performance.now() - pressedAt < AFTER_PRESS) return;
    if (encloses(element, hovered) || !element.checkVisibility({ visibilityProperty: true })) return;
    const floats = ["absolute", "fixed"].includes(getComputedStyle(element).position);
    const row = hovered.closest("tr, li, article, [role=row], [role=listitem]") || parentOf(hovered);
    if ((floats && isBeside(element, hovered)) || (row !== document.body && encloses(row, element) && row.matches(":hover"))) {
      openers.set(element, hovered);
    }
  };
  const creditHidden = () => hidden.slice(0, 2000).forEach(credit);

  on("pointerover", (_, target) => {
    hovered = target;
    creditHidden();
  }, { passive: true });
  for (const type of ["pointerdown", "keydown"]) {
    on(type, () => {
      // What appears from here on is the press's doing, until the pointer enters something else.
      setTimeout(() => ((hovered = null), (pressedAt = performance.now())));
    });
  }

  return {
    noteAdded(records) {
      if (!hovered) return;
      creditHidden();
      for (const record of records.slice(0, 50)) for (const node of record.addedNodes) if (node.nodeType === Node.ELEMENT_NODE) credit(node);
    },
    // The elements to hover over, outermost first, for a target to show.
    leadingTo(target) {
      const chain = [];
      for (let node = target; node && chain.length < 4; ) {
        const opener = openers.get(node);
        if (opener?.isConnected && !chain.includes(opener)) chain.unshift((node = opener));
        else node = parentOf(node);
      }
      return chain;
    },
  };
}
