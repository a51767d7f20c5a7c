import { Monitor } from "./monitor.js";
import { $, Session, setText } from "./session.js";

const monitor = new Monitor();

const cameraProblems = {
  NotAllowedError: "The camera is blocked. Allow it in the browser's settings for this page, and join again.",
  NotFoundError: "No camera or no microphone was found.",
  NotReadableError: "The camera cannot be started. Another program may be using it.",
};

// openCamera returns nothing if it fails, and the preview then says why.
async function openCamera() {
  const preview = $("#preview");
  try {
    if (!navigator.mediaDevices) {
      throw new Error("Browsers allow a camera only over HTTPS, or on the machine that runs the studio.");
    }
    preview.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 1280, height: 720, frameRate: 30 }, audio: true });
    setText($("#camera"), "");
    return preview.srcObject;
  } catch (error) {
    setText($("#camera"), cameraProblems[error.name] ?? error.message);
  }
}

function showOnAir(isOnAir) {
  setText($("#air"), isOnAir ? "On air" : "Not on air");
  setText($("#heading"), isOnAir ? `You are on air, ${$("#name").value.trim() || "Guest"}` : "Ready to join?");
  $("#air").classList.toggle("live", isOnAir);
  $("#on-air").hidden = !isOnAir;
  $("#joining").hidden = $("#advice").hidden = isOnAir;
  $(isOnAir ? "#leave" : "#join").focus();
}

// appear returns when the guest has left, and throws if anything else has ended the session.
async function appear(session, stream) {
  for (const track of stream.getTracks()) {
    session.connection.addTransceiver(track, { direction: "sendonly", streams: [stream] });
  }
  await session.open(`whip?${new URLSearchParams({ name: $("#name").value })}`);
  showOnAir(true);
  monitor.start();
  const left = new Promise((resolve) => $("#leave").onclick = () => resolve(true));
  if (!await Promise.race([left, session.ended])) {
    throw new Error("You are no longer on air. The studio has removed you, or the connection was lost.");
  }
}

let camera = openCamera();

$("#joining").onsubmit = async (event) => {
  event.preventDefault();
  $("#join").disabled = true;
  setText($("#alert"), "");
  if (!(await camera)?.getTracks().every(({ readyState }) => readyState === "live")) {
    (await camera)?.getTracks().forEach((track) => track.stop());
    camera = openCamera();
  }
  const stream = await camera;
  if (stream) {
    const session = new Session();
    await appear(session, stream).catch((error) => setText($("#alert"), error.message));
    session.close();
    monitor.stop();
  }
  $("#join").disabled = false;
  showOnAir(false);
};
