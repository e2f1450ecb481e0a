// What happens with no event on any element: the page's questions, its storage, and moving between addresses.

function hookPage(recorder) {
  hookQuestions(recorder);
  hookStorage(recorder);
  if (window.navigation) hookNavigation(recorder);
  if (window === top) {
    const how = hasGoneForward() ? "forward" : performance.getEntriesByType("navigation")[0]?.type || "";
    recorder.send({ kind: "arrived", how, values: [document.referrer] });
  }
}

function hookQuestions(recorder) {
  for (const name of ["confirm", "prompt"]) {
    recorder.wrap(window, name, (ask, question) => {
      const answer = ask();
      const accepted = answer !== false && answer !== null;
      const text = typeof answer === "string" ? answer : "";
      recorder.send({ kind: "answer", how: accepted ? "" : "no", values: [String(question ?? ""), text] });
      return answer;
    });
  }
}

// An application with no server writes here.
function hookStorage(recorder) {
  recorder.wrap(IDBObjectStore.prototype, "put", (put) => {
    recorder.send({ kind: "stored" });
    return put();
  });
  recorder.wrap(Storage.prototype, "setItem", function (set, key) {
    const isMidGesture = recorder.press || recorder.editing;
    if (this === localStorage && !isMidGesture) recorder.send({ kind: "stored", how: String(key) });
    return set();
  });
}

function hasGoneForward() {
  const { navigationType, from, entry } = window.navigation?.activation || {};
  return navigationType === "traverse" && from?.index >= 0 && entry.index > from.index;
}

function hookNavigation(recorder) {
  // This event comes when the page navigates and for Back and Forward, but not for an address that is typed.
  recorder.listen(window.navigation, "navigate", ({ navigationType, userInitiated, destination }) => {
    const isBrowserButton = navigationType === "traverse" && userInitiated;
    if (!destination.sameDocument) {
      if (!isBrowserButton) recorder.send({ kind: "leaving" });
    } else if (isBrowserButton) {
      recorder.begin();
      if (destination.index < window.navigation.currentEntry.index) recorder.report("back", null);
      else recorder.report("open", null, { values: [destination.url] });
    }
  });
}
