import { base64 } from "@scure/base";
import { signCheckpoint } from "../../src/crypto/checkpoint.js";
import { digest } from "../../src/crypto/digest.js";
import { canonicalJson } from "../../src/crypto/json.js";
import { inclusionRanges, leafHash, rootOf } from "../../src/crypto/merkle.js";
import { createProof, withProof } from "../../src/crypto/proof.js";
import { STEPS } from "../../src/evidence/bundle.js";

const ASSERTION = { proofPurpose: "assertionMethod" };

/**
 * What a gate and an agent in league could make: a bundle in which every signature, digest and proof holds, over facts
 * of their choosing. `lies` has members to lay over each entry, the credential, its subject and the status.
 * The bundle has a statement of approval only if a `supervisor` is given to sign it, with `lies.statement` laid over it.
 */
export async function forge(honest, { gate, agent, supervisor }, lies = {}) {
  const { credentialSubject } = honest.credential;
  const draft = {
    ...honest.credential,
    ...lies.credential,
    credentialSubject: { ...credentialSubject, ...lies.subject },
  };
  const credential = {
    ...draft,
    proof: await Promise.all([gate, agent].map((by) => createProof(draft, by, ASSERTION))),
  };
  const credentialId = digest(credential);

  const entry = (step, links) => ({
    ...honest.entries[step].entry,
    index: STEPS.indexOf(step),
    ...links,
    ...lies[step],
  });
  const understanding = entry("understanding");
  const approval = entry("approval", { understanding: digest(understanding) });
  const gates = { understandingChallenge: digest(understanding), supervisorApproval: digest(approval) };
  const written = [entry("application"), understanding, approval, entry("issuance", { credentialId, gates })];

  const leaves = written.toSorted((a, b) => a.index - b.index).map((each) => leafHash(canonicalJson(each)));
  const pathOf = ({ index }) =>
    inclusionRanges(index, [0, 4]).map((range) => base64.encode(rootOf(leaves.slice(...range))));
  const root = rootOf([rootOf(leaves.slice(0, 2)), rootOf(leaves.slice(2))]);
  const checkpoint = await signCheckpoint({ size: 4, root }, gate);
  const covers = { ...honest.status.covers, checkpoint: digest(checkpoint) };
  const { approval: statement, ...status } = honest.status;
  if (supervisor) {
    const terms = { ...statement, understanding: digest(understanding), ...lies.statement };
    status.approval = await withProof(terms, supervisor, ASSERTION);
  }
  return {
    credential,
    policy: honest.policy,
    entries: Object.fromEntries(written.map((each, i) => [STEPS[i], { entry: each, inclusion: pathOf(each) }])),
    checkpoint,
    supervisor: approval.supervisor,
    status: await withProof({ ...status, credentialId, covers, ...lies.status }, gate, ASSERTION),
  };
}
