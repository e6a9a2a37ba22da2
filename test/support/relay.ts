import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/**
 * Stands between a client and a test's own server on 127.0.0.1, to break connections at chosen moments. Gives
 * `{url, onRequest, cutAll(), silenceAll()}`. `onRequest(text)` may return "cut before" or "cut after", which ends that
 * connection before the server has the request, or before the client has the answer.
 */
export async function startRelay(serverUrl) {
  const url = new URL(serverUrl);
  const serverPort = Number(url.port);
  const pairs = new Set();
  const relay = {
    onRequest: (_text) => undefined,
    cutAll() {
      for (const { cut } of pairs) cut();
    },
    /** What is open stays open and carries nothing more, as when a machine vanishes. */
    silenceAll() {
      for (const pair of pairs) pair.isSilent = true;
    },
  };
  const listener = createServer((client) => {
    const server = connect(serverPort, "127.0.0.1");
    const cut = () => {
      pairs.delete(pair);
      for (const socket of [client, server]) socket.destroy();
    };
    const pair = { cut };
    pairs.add(pair);
    for (const socket of [client, server]) socket.setNoDelay().on("error", cut).on("close", cut);
    client.on("data", (bytes) => {
      if (pair.isSilent) return;
      pair.fate = relay.onRequest(bytes.toString("latin1"));
      if (pair.fate === "cut before") cut();
      else server.write(bytes);
    });
    server.on("data", (bytes) => {
      if (pair.fate === "cut after") cut();
      else if (!pair.isSilent) client.write(bytes);
    });
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  onTestFinished(() => {
    listener.close();
    relay.cutAll();
  });
  url.port = listener.address().port;
  return Object.assign(relay, { url: url.href });
}
