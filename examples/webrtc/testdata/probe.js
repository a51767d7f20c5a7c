// The tests run this before the page's own scripts.

window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(configuration) {
    super({ ...configuration, encodedInsertableStreams: true });
  }

  // Frames pass through here on their way from an encoder or to a decoder. Set window.damage to "sendonly" or
  // "recvonly" to spoil the next picture that goes that way, and window.codec to a MIME type to send only that.
  addTransceiver(what, options) {
    const transceiver = super.addTransceiver(what, options);
    const sends = options.direction === "sendonly";
    window[sends ? "sending" : "watching"] = this;
    if (what.kind === "video" && window.codec) {
      transceiver.setCodecPreferences(RTCRtpSender.getCapabilities("video").codecs.filter(({ mimeType }) => mimeType === codec));
    }
    const { readable, writable } = (sends ? transceiver.sender : transceiver.receiver).createEncodedStreams();
    const transform = (picture, onward) => {
      if ((what.kind ?? what) === "video" && window.damage === options.direction) {
        window.damage = false;
        const sliceWithNoHeader = [0, 0, 0, 1, 0x41, 0];
        picture.data = new Uint8Array(sliceWithNoHeader).buffer;
      }
      onward.enqueue(picture);
    };
    readable.pipeThrough(new TransformStream({ transform })).pipeTo(writable);
    return transceiver;
  }
};

async function received(kind = "video") {
  return [...(await watching.getStats()).values()].find((report) => report.type === "inbound-rtp" && report.kind === kind);
}

async function sent() {
  const reports = await sending.getStats();
  const video = [...reports.values()].find(({ type, kind }) => type === "outbound-rtp" && kind === "video");
  return { ...video, codec: reports.get(video.codecId).mimeType };
}

// colorAt names what the programme shows at a point, given in fractions of the picture.
function colorAt(x, y) {
  const video = find("#programme");
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(video, x * video.videoWidth, y * video.videoHeight, 1, 1, 0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  const known = {
    red: [255, 0, 0], blue: [0, 0, 255], green: [0x30, 0xA0, 0x38], magenta: [255, 0, 255], black: [0, 0, 0], white: [255, 255, 255],
  };
  const isNear = ([r, g, b]) => alpha > 0 && Math.hypot(red - r, green - g, blue - b) < 55;
  return Object.keys(known).find((name) => isNear(known[name])) ?? `${[red, green, blue, alpha]}`;
}

function find(selector) {
  return document.querySelector(selector);
}

function text(selector) {
  return find(selector).textContent;
}

// control finds one of the last source on the stage.
function control(name) {
  return find(`.source:last-child [name=${name}]`);
}

function enter(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input"));
  field.dispatchEvent(new Event("change"));
}

// join waits for the page's script, which has started once it has asked for the camera.
async function join(name) {
  while (!find("#preview")?.srcObject || find("#join").disabled) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  enter(find("#name"), name);
  find("#join").click();
}

// unlabelled lists the controls that a screen reader could not name.
function unlabelled() {
  const controls = [...document.querySelectorAll("input, select, meter, button, a")];
  return controls.filter((each) => !each.labels?.length && !(each.matches("button, a") && each.textContent)).map((each) => each.outerHTML);
}
