// The tests run this before the page's own scripts.

window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(configuration) {
    super({ ...configuration, encodedInsertableStreams: true });
    window.peer = this;
  }

  // Pictures pass through here on their way to the decoder. Set window.damage to spoil the next.
  addTransceiver(...parameters) {
    const transceiver = super.addTransceiver(...parameters);
    const { readable, writable } = transceiver.receiver.createEncodedStreams();
    const transform = (picture, decoder) => {
      if (window.damage) {
        window.damage = false;
        const sliceWithNoHeader = [0, 0, 0, 1, 0x41, 0];
        picture.data = new Uint8Array(sliceWithNoHeader).buffer;
      }
      decoder.enqueue(picture);
    };
    readable.pipeThrough(new TransformStream({ transform })).pipeTo(writable);
    return transceiver;
  }
};

async function received() {
  return [...(await peer.getStats()).values()].find((report) => report.type === "inbound-rtp");
}

// colorAt names what is shown at a point, given in fractions of the picture.
function colorAt(x, y) {
  const video = document.querySelector("video");
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  canvas.drawImage(video, x * video.videoWidth, y * video.videoHeight, 1, 1, 0, 0, 1, 1);
  const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
  const known = { red: [255, 0, 0], blue: [0, 0, 255], green: [0x30, 0xA0, 0x38], black: [0, 0, 0], white: [255, 255, 255] };
  const isNear = ([r, g, b]) => alpha > 0 && Math.hypot(red - r, green - g, blue - b) < 45;
  return Object.keys(known).find((name) => isNear(known[name])) ?? `${[red, green, blue, alpha]}`;
}

function field(name) {
  return document.forms[0].elements[name];
}

function move(name, value) {
  field(name).value = value;
  field(name).dispatchEvent(new Event("input"));
  field(name).dispatchEvent(new Event("change"));
}

function message() {
  return document.querySelector("[role=status]").textContent;
}
