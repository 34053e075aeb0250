import { fileURLToPath } from "node:url";
import express, { Router } from "express";
import { contentSecurityPolicy } from "helmet";

/** Reached from the package's root, so that it is the built console whether this file runs from src or dist. */
const BUILT = fileURLToPath(new URL("../../../dist/console/", import.meta.url));

const [SELF, NONE] = [["'self'"], ["'none'"]];

/** The page can sign as a supervisor, so it runs its own files alone, and no string can become markup in it. */
const ONLY_OUR_OWN = contentSecurityPolicy({
  useDefaults: false,
  directives: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    fontSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
});

export function consoleRoutes(): Router {
  return Router()
    .get("/", (_request, response) => response.redirect("console/"))
    .use("/console", ONLY_OUR_OWN, express.static(BUILT));
}
