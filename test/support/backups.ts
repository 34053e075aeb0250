import { backOffice } from "./back-office.js";

const BACKUPS = `
delegationDepth: 1
actions:
  metrics.read: { reversible: true }
  backup.delete: { params: { days: number } }
  backup.restore: { params: { size: number } }
  disk.wipe: {}
signals:
  risk: { authority: risk-engine }
history:
  restored: { of: backup.restore, sum: params.size, within: 24h }
rules:
  - { id: recent, action: backup.delete, when: params.days < 7, then: DENY }
  - { id: large, action: backup.restore, when: params.size > 100, then: ESCALATE }
  - { id: daily, action: backup.restore, when: history.restored + params.size > 1500, then: ESCALATE }
  - { id: risky, action: disk.wipe, when: signals.risk > 0.7, then: ESCALATE }
  - { id: young, action: backup.delete, when: params.days < 60, then: DENY, observe: true }
  - { id: never, action: disk.wipe, then: DENY, observe: true }
`;

/** A gate with one admitted agent, "Night janitor". `act` asks for an action that has a target. */
export async function backupDesk(settings) {
  const gate = await backOffice(BACKUPS, settings);
  const janitor = await gate.admit({ answer: () => "ALLOW", submission: { name: "Night janitor" } });
  async function act(operation, target, params, options) {
    const action = { agent: janitor.agent, operation, target, params };
    return { action, ...(await janitor.client.decide(action, options)) };
  }
  return { gate, janitor, act };
}
