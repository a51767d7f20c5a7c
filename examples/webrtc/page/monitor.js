import { $, Refusal, Session, setText, sleep } from "./session.js";

const retryMilliseconds = 2000;

// Monitor plays the programme in the page's #programme, and connects again when it is lost.
export class Monitor {
  #session;
  #earlier;

  constructor() {
    const video = $("#programme");
    video.onplaying = () => setText($("#signal"), "");
    $("#listen").onclick = ({ target }) => {
      video.muted = !video.muted;
      target.ariaPressed = !video.muted;
    };
  }

  async start() {
    setText($("#signal"), "Connecting…");
    for (;;) {
      const session = this.#session = new Session();
      const error = await this.#watch(session).catch((error) => error);
      session.close();
      if (session === this.#session) {
        setText($("#signal"), error instanceof Refusal ? error.message : `${error.message} Trying again…`);
        await sleep(retryMilliseconds);
      }
      if (session !== this.#session || error instanceof Refusal) {
        return;
      }
    }
  }

  stop() {
    this.#session?.close();
    this.#session = undefined;
  }

  async #watch(session) {
    const receive = (kind) => session.connection.addTransceiver(kind, { direction: "recvonly" }).receiver.track;
    $("#programme").srcObject = new MediaStream([receive("video"), receive("audio")]);
    await session.open("whep");
    await session.ended;
    throw new Error("The programme was lost.");
  }

  // delays returns the milliseconds that frames have spent on the network and in this browser since the last call, if
  // any have been decoded.
  async delays() {
    const reports = [...(await this.#session?.connection.getStats().catch(() => {}))?.values() ?? []];
    const now = reports.find(({ type, kind }) => type === "inbound-rtp" && kind === "video");
    const path = reports.find(({ type, nominated }) => type === "candidate-pair" && nominated);
    const earlier = this.#earlier;
    this.#earlier = now;
    const mean = (total, count) => 1000 * (now[total] - earlier[total]) / (now[count] - earlier[count]);
    if (now?.framesDecoded > earlier?.framesDecoded) {
      const network = 1000 * path?.currentRoundTripTime / 2;
      const browser = mean("jitterBufferDelay", "jitterBufferEmittedCount") + mean("totalDecodeTime", "framesDecoded");
      return Number.isFinite(network + browser) ? { network, browser } : undefined;
    }
  }
}
