"""Pieces of pages that many tests need."""

NAME = "<p><label>Name <input name=name></label>"
SAVE = "#save"

# `save(data)` posts JSON and reports success, as a single-page application does.
SAVING = """<p role=status id=status></p><script>
const save = async (data) => {
  await fetch("/save", { method: "POST", body: JSON.stringify(data) });
  document.getElementById("status").textContent = "Your changes were saved.";
};
</script>"""


def form(fields, attributes=""):
    return f"<form method=post action=/save {attributes}>{fields}<p><button id=save>Save</button></form>"


def verbs(skill):
    return [step.do for step in skill.steps]
