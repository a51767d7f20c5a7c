// What all pages share: requests with the link's secret, and sessions of WHIP or WHEP.

export const $ = (selector, within = document) => within.querySelector(selector);
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A refusal is a failure that trying again cannot cure.
export class Refusal extends Error {}

addEventListener("hashchange", () => location.reload());

// setText leaves alone what has not changed, so that a screen reader does not say it again.
export function setText(element, text) {
  if (element.textContent !== `${text}`) {
    element.textContent = text;
  }
}

export async function request(method, path, body, type = "application/json") {
  const headers = { "Authorization": `Bearer ${location.hash.slice(1)}`, "Content-Type": type };
  const response = await fetch(path, { method, headers, body, keepalive: method === "DELETE" }).catch(() => {
    throw new Error("The studio cannot be reached.");
  });
  if (!response.ok) {
    const text = (await response.text()).trim();
    throw response.status < 500 ? new Refusal(text) : new Error(text);
  }
  return response;
}

export class Session {
  connection = new RTCPeerConnection({ bundlePolicy: "max-bundle" });
  #location;
  #end;
  // ended is resolved when either side has closed the session, or the connection is lost.
  ended = new Promise((resolve) => this.#end = resolve);

  // open offers the connection's transceivers, and returns when they are connected.
  async open(path) {
    const { connection } = this;
    addEventListener("pagehide", this.close);
    await connection.setLocalDescription();
    // The server learns our address from our first packet, so the offer needs no candidates.
    const response = await request("POST", path, connection.localDescription.sdp, "application/sdp");
    this.#location = response.headers.get("Location");
    await connection.setRemoteDescription({ type: "answer", sdp: await response.text() });

    const { transport } = connection.getReceivers()[0];
    transport.onstatechange = () => transport.state === "closed" && this.#end();
    await new Promise((resolve, reject) => {
      connection.onconnectionstatechange = () => {
        if (connection.connectionState === "connected") {
          resolve();
        } else if (connection.connectionState === "failed") {
          this.#end();
        }
      };
      this.ended.then(() => reject(new Error("The studio cannot be reached by UDP.")));
    });
  }

  close = () => {
    removeEventListener("pagehide", this.close);
    if (this.#location) {
      request("DELETE", this.#location).catch(() => {}); // the server may have ended it first
      this.#location = undefined;
    }
    this.connection.close();
    this.#end();
  };
}
