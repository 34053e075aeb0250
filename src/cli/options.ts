import { InvalidArgumentError, Option } from "commander";
import type { JsonOption } from "./output.js";

export const DEFAULT_PORT = 8080;

export interface HomeOption extends JsonOption {
  home: string;
}

export const jsonOption = (): Option => new Option("--json", "print JSON");

export const homeOption = (): Option =>
  new Option("--home <dir>", "the gate's home folder").default(".", "the current folder");

export const freePortOption = (): Option =>
  new Option("--port <number>", "the port to serve on; 0 takes a free one").default(0).argParser(portNumber);

export const portOption = (): Option => freePortOption().env("PORT").default(DEFAULT_PORT);

export function portNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) < 65536) return Number(text);
  throw new InvalidArgumentError("It must be a number from 0 to 65535.");
}

export function positiveArgument(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above 0.");
}
