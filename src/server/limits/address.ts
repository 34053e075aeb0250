import type { IncomingMessage } from "node:http";
import { isIP, isIPv4 } from "node:net";
import ipaddr from "ipaddr.js";
import proxyAddress from "proxy-addr";

export type AddressOf = (request: IncomingMessage) => string;

/** Some proxies write a port after the client's address. */
const WITH_PORT = /^(?:([\d.]+)|\[(.+)\])(?::\d+)?$/;

/** Where a request comes from: the nearest address, going back through X-Forwarded-For, that is not a trusted proxy. */
export function addressBehind(proxies: string[]): AddressOf {
  const peerOf: AddressOf = ({ socket }) => subnetOf(socket.remoteAddress ?? "0.0.0.0");
  if (proxies.length === 0) return peerOf;
  const trusted = proxyAddress.compile(proxies);
  return (request) => {
    const client = proxyAddress(request, trusted)?.replace(WITH_PORT, "$1$2");
    return isIP(client) && ipaddr.isValid(client) ? subnetOf(client) : peerOf(request);
  };
}

/** One IPv6 customer commonly holds a /56, and can send from any address in it. */
function subnetOf(address: string): string {
  if (isIPv4(address)) return address;
  const parsed = ipaddr.process(address.replace(/%.*/, ""));
  return parsed.kind() === "ipv4" ? parsed.toString() : parsed.toByteArray().slice(0, 7).join(":");
}
