// The list of suppliers, which the page draws itself.

for (const picker of document.querySelectorAll(".picker")) {
  const [box, list, input] = ["[role=combobox]", "[role=listbox]", "input"].map((part) => picker.querySelector(part));
  const options = [...list.children];
  let active = -1;

  const show = (open) => {
    list.hidden = !open;
    box.ariaExpanded = String(open);
  };
  const point = (index) => {
    active = Math.max(0, Math.min(index, options.length - 1));
    options.forEach((option, at) => (option.ariaSelected = String(at === active)));
    box.setAttribute("aria-activedescendant", options[active].id);
  };
  const choose = (index) => {
    point(index);
    box.textContent = input.value = options[active].textContent;
    show(false);
  };

  box.addEventListener("click", () => show(list.hidden));
  box.addEventListener("blur", () => show(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
  options.forEach((option, index) => option.addEventListener("click", () => choose(index)));
  box.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      show(true);
      point(active + (event.key === "ArrowDown" ? 1 : -1));
    } else if (event.key === "Enter" || event.key === " ") {
      if (list.hidden) show(true);
      else choose(active);
    } else if (event.key === "Escape") show(false);
    else return;
    event.preventDefault();
  });
}
