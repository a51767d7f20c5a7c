// The list of those who are on stage, with the controls of each.
import { $, setText } from "./session.js";

const rows = new Map();
const decibels = (factor) => 20 * Math.log10(factor);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// setValue leaves a field alone while someone is changing it.
function setValue(field, value) {
  if (!field.dataset.editing) {
    field.value = value;
  }
}

// onEdit sends text when it is whole, and a slider as it moves.
function onEdit(field, send) {
  field.oninput = () => {
    field.dataset.editing = true;
    if (field.type === "range") {
      send(field.value);
    }
  };
  field.onchange = field.onblur = () => {
    if (field.dataset.editing) {
      delete field.dataset.editing;
      send(field.value);
    }
  };
}

function keyField({ name, min, max, step, choices }) {
  if (choices) {
    return element("select", { name }, ...choices.map((choice) => new Option(choice)));
  }
  return element("input", min < max ? { name, type: "range", min, max, step } : { name, spellcheck: false });
}

function newRow({ id, name, isGuest }, keyControls, command) {
  const row = $("#source").content.firstElementChild.cloneNode(true);
  const treat = (patch) => command("PATCH", `api/sources/${id}`, patch);
  row.ariaLabel = $("h3", row).textContent = name;
  $(".avatar", row).textContent = [...name][0].toUpperCase();
  $("[name=remove]", row).hidden = !isGuest;
  $("[name=remove]", row).onclick = () => command("DELETE", `api/sources/${id}`);
  $("[name=featured]", row).onclick = () => command("PATCH", "api/studio", { featured: id });
  for (const toggle of ["keyed", "muted"]) {
    $(`[name=${toggle}]`, row).onclick = ({ target }) => treat({ [toggle]: target.ariaPressed !== "true" });
  }
  onEdit($("[name=gain]", row), (value) => treat({ gain: 10 ** (value / 20) }));
  for (const control of keyControls) {
    const field = keyField(control);
    onEdit(field, (value) => treat({ key: { [control.name]: value } }));
    $(".key", row).append(element("label", { className: "slider", title: control.help }, control.name, field, element("output", { ariaLive: "off" })));
  }
  return row;
}

function updateRow(row, source, { featured, keyControls }) {
  const picture = source.hasPicture ? `buffered ${source.buffer} ms` : "no picture";
  setText($(".note", row), source.isGuest ? `Guest, ${picture}` : `On this server${source.hasPicture ? "" : ", no picture"}`);
  $("[name=featured]", row).ariaPressed = source.id === featured;
  $("[name=keyed]", row).ariaPressed = source.keyed;
  $("[name=muted]", row).ariaPressed = source.muted;
  const gain = Math.round(Math.max(decibels(source.gain), -99));
  setValue($("[name=gain]", row), gain);
  setText($("[name=gain] + output", row), `${gain > 0 ? "+" : ""}${gain} dB`);
  $("meter", row).value = Math.max(decibels(source.muted ? 0 : source.level * source.gain), -60);
  $("details", row).hidden = !source.keyed;
  for (const control of keyControls) {
    const field = $(`.key [name=${control.name}]`, row);
    const value = source.key?.[control.name] ?? control.default;
    setValue(field, value);
    setText(field.nextSibling, field.type === "range" ? value : "");
  }
}

// showSources keeps the rows that are there, and so the focus.
export function showSources(state, command) {
  for (const [id, row] of rows) {
    if (!state.sources.some((source) => source.id === id)) {
      row.remove();
      rows.delete(id);
    }
  }
  for (const source of state.sources) {
    if (!rows.has(source.id)) {
      rows.set(source.id, $("#sources").appendChild(newRow(source, state.keyControls, command)));
    }
    updateRow(rows.get(source.id), source, state);
  }
  const guests = state.sources.filter(({ isGuest }) => isGuest).length;
  setText($("#guests"), `${guests} of ${state.mostGuests} guests`);
  $("#nobody").hidden = guests > 0;
}
