import { Monitor } from "./monitor.js";
import { $, Refusal, request, setText, sleep } from "./session.js";
import { showSources } from "./sources.js";

const pollMilliseconds = 250;
const monitor = new Monitor();
let state;

// Requests go one at a time, so that no answer is older than the one before it.
let queue = Promise.resolve();
let waiting = 0;

function ask(method, path, patch) {
  waiting++;
  const answer = queue.then(async () => (await request(method, path, JSON.stringify(patch))).json()).finally(() => waiting--);
  queue = answer.catch(() => {});
  return answer.then((next) => waiting === 0 && show(next));
}

function command(method, path, patch) {
  setText($("#alert"), "");
  return ask(method, path, patch).catch((error) => setText($("#alert"), error.message));
}

function show(next) {
  if (next.caption !== state?.caption) {
    $("#caption").value = next.caption;
  }
  if (next.recording.error && next.recording.error !== state?.recording.error) {
    setText($("#alert"), `The recording has failed: ${next.recording.error}`);
  }
  state = next;
  $(`[name=layout][value=${state.layout}]`).checked = true;
  $(`[name=transition][value=${state.transition}]`).checked = true;
  setText($("#format"), `${state.width}×${state.height}, ${state.viewers} watching`);
  $("#guest-link").href = `guest.html#${state.guestSecret}`;
  $("#viewer-link").href = `watch.html#${state.viewerSecret}`;
  showRecording(state.recording);
  showSources(state, command);
}

function showRecording({ active, file, seconds, error }) {
  const time = new Date(seconds * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);
  setText($("#record"), active ? "Stop recording" : "Start recording");
  $("#record").classList.toggle("danger", active);
  setText($("#recorded"), active ? `${time} in ${file}` : file && !error ? `Saved ${file}` : "");
}

function showConnected(isConnected) {
  setText($("#air"), isConnected ? "Live" : "Offline");
  $("#air").classList.toggle("live", isConnected);
  $("main").inert = $("#record").disabled = !isConnected;
  if (!isConnected) {
    showRecording({ active: false, seconds: 0 });
    showFigures();
  }
}

async function showFigures() {
  const isLive = state && !$("main").inert;
  const delays = isLive && await monitor.delays();
  const [studio, network, browser] = [state?.delay, delays?.network, delays?.browser].map(Math.round);
  setText($("#frame-rate"), isLive ? Math.round(state.frameRate) : "–");
  setText($("#bit-rate"), isLive ? Math.round(state.bitRate / 1000) : "–");
  setText($("#latency"), delays ? studio + network + browser : "–");
  setText($("#latency-parts"), delays
    ? `Latency runs from the mixer to this page: ${studio} ms to compose and encode, ${network} ms on the network, ${browser} ms to buffer and decode.`
    : "Latency is measured once the programme plays here.");
}

async function copy(button) {
  const { href } = $("a", button.parentElement);
  try {
    await navigator.clipboard.writeText(href);
    setText(button, "Copied");
    setTimeout(setText, 1500, button, "Copy");
  } catch {
    prompt("Copy this link", href); // a page on plain HTTP has no clipboard
  }
}

$("#switcher").onchange = ({ target }) => target.type === "radio" && command("PATCH", "api/studio", { [target.name]: target.value });
$("#captioning").onsubmit = (event) => {
  event.preventDefault();
  command("PATCH", "api/studio", { caption: $("#caption").value });
};
$("#clear").onclick = () => command("PATCH", "api/studio", { caption: $("#caption").value = "" });
$("#record").onclick = () => command(state.recording.active ? "DELETE" : "PUT", "api/recording");
for (const button of document.querySelectorAll(".links button")) {
  button.onclick = () => copy(button);
}

monitor.start();
setInterval(showFigures, 1000);
for (let failure; !(failure instanceof Refusal); await sleep(failure ? 2000 : pollMilliseconds)) {
  const earlier = failure;
  failure = await ask("GET", "api/studio").then(() => undefined, (error) => error);
  if (failure || earlier) {
    setText($("#alert"), failure?.message ?? "");
  }
  showConnected(!failure);
}
