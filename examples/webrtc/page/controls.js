const form = document.querySelector("form");
form.onsubmit = (event) => event.preventDefault();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function newField({ name, min, max, step, choices }) {
  if (choices) {
    return element("select", { name }, ...choices.map((choice) => new Option(choice)));
  }
  if (min < max) {
    return element("input", { name, type: "range", min, max, step });
  }
  return element("input", { name, spellcheck: false });
}

function addField(control) {
  const field = newField(control);
  form.append(element("label", { title: control.help }, control.name, element("output"), field));
  return field;
}

// showControls makes the fields match the controls, and calls change(name, value) when one is moved.
export function showControls(controls, change) {
  for (const control of controls) {
    const field = form.elements[control.name] ?? addField(control);
    const slides = field.type === "range";
    const showNumber = (text) => field.previousSibling.value = slides ? text : "";
    field.value = control.value;
    showNumber(control.value);
    // Text is sent when it is whole, and a slider as it moves.
    field[slides ? "oninput" : "onchange"] = () => {
      showNumber(field.value);
      change(control.name, field.value);
    };
  }
}
