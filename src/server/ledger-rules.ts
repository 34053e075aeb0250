import { actionAudits } from "../actions/audit.js";
import { historyProjections } from "../actions/history/projection.js";
import { holdProjections } from "../actions/hold-projection.js";
import { actionProjections } from "../actions/projection.js";
import { applicationProjections } from "../admission/application-projection.js";
import { admissionAudits } from "../admission/audit.js";
import { credentialProjections } from "../admission/credential-projection.js";
import { deadlineProjections } from "../admission/deadline-projection.js";
import { keyAudits, keyProjections } from "../gate/key-projection.js";
import { policyAudits, policyProjections } from "../gate/projection.js";
import { problemWithRole, roleAudits } from "../gate/roles/audit.js";
import { roleProjections } from "../gate/roles/held.js";
import type { LedgerRules } from "../ledger/rules.js";
import { standingAudits } from "../standing/audit.js";
import { standingProjections } from "../standing/projection.js";

export const LEDGER_RULES: LedgerRules = {
  projections: [
    policyProjections,
    keyProjections,
    roleProjections,
    standingProjections,
    applicationProjections,
    credentialProjections,
    deadlineProjections,
    actionProjections,
    holdProjections,
    historyProjections,
  ],
  audits: { ...policyAudits, ...keyAudits, ...roleAudits, ...standingAudits, ...admissionAudits, ...actionAudits },
  problemWithRole,
};
