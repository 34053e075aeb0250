import { digest } from "../../crypto/digest.js";
import { DAY } from "../../crypto/time.js";
import type { ApplicationView } from "../../views/application.js";
import { approvedTermsOf } from "../../views/approved-terms.js";
import { type JsonOption, print, table, UsageError } from "../output.js";
import { inline } from "./phrases.js";

// Each command asks the gate anew, so it could show one thing and have another signed. A digest ties the two together.

/** Prints only what would be signed. The gate's words are quoted, so that they cannot pass for a row. */
export function printTerms(view: ApplicationView, options: JsonOption): void {
  const terms = approvedTermsOf(view);
  if (!terms) throw new UsageError("nothing can be issued for this application, so there are no terms to sign");
  const { credentialLifetime } = view.terms;
  const termsDigest = digest(terms);
  print(options, { ...terms, credentialLifetime, termsDigest }, () => [
    ...table([
      ["Application", inline(terms.applicationId)],
      ["Agent", inline(terms.agent)],
      ["Policy", `${inline(terms.policy)} ${inline(terms.policyVersion)}, digest ${terms.policyDigest}`],
      ["Verdict", inline(terms.verdict)],
      ["Tier", inline(terms.tier)],
      ["Scope", inline(terms.scope)],
      ["Lasts", `at most ${Number((credentialLifetime / DAY).toPrecision(4))} days`],
    ]),
    "",
    `Nothing was signed. To sign exactly this, approve with --terms ${termsDigest}`,
  ]);
}

export function refuseOtherTerms(view: ApplicationView, expected?: string): void {
  if (expected === undefined || expected.trim() === digest(approvedTermsOf(view) ?? null)) return;
  throw new UsageError("the terms that the gate now shows are not those that you gave, so nothing was signed");
}
