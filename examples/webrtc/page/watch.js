import { showControls } from "./controls.js";

const retryMilliseconds = 2000;
const video = document.querySelector("video");
const status = document.querySelector("[role=status]");

// A refusal is a failure that trying again cannot cure.
class Refusal extends Error {}

async function negotiate(connection) {
  await connection.setLocalDescription();
  // The server learns our address from our first packet, so the offer needs no candidates.
  const response = await fetch("watch", {
    method: "POST",
    headers: { "Authorization": `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/sdp" },
    body: connection.localDescription.sdp,
  });
  const text = await response.text();
  if (!response.ok) {
    throw response.status < 500 ? new Refusal(text) : new Error(text);
  }
  await connection.setRemoteDescription({ type: "answer", sdp: text });
}

// watch shows the broadcast until the connection is lost, and then throws.
async function watch(connection) {
  const { receiver } = connection.addTransceiver("video", { direction: "recvonly" });
  video.srcObject = new MediaStream([receiver.track]);

  const channel = connection.createDataChannel("controls", { negotiated: true, id: 0 });
  const change = (name, value) => {
    if (channel.readyState === "open") {
      status.textContent = "";
      channel.send(JSON.stringify({ name, value }));
    }
  };
  channel.onmessage = ({ data }) => {
    const { controls, error } = JSON.parse(data);
    status.textContent = error;
    showControls(controls ?? [], change);
  };
  const lost = new Promise((resolve) => {
    channel.onclose = resolve;
    connection.onconnectionstatechange = () => connection.connectionState === "failed" && resolve();
  });
  await negotiate(connection);
  await lost;
  throw new Error("The connection was lost.");
}

let connection;
addEventListener("pagehide", () => connection.close());
addEventListener("hashchange", () => location.reload());

status.textContent = "Connecting…";
for (;;) {
  connection = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  const error = await watch(connection).catch((error) => error);
  connection.close();
  status.textContent = error.message;
  if (error instanceof Refusal) {
    break;
  }
  await new Promise((resolve) => setTimeout(resolve, retryMilliseconds));
}
