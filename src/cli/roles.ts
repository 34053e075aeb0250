/**
 * Every command and its line in `--help`, grouped by who uses it.
 * To add one, list it here and export `register(program)` from `commands/<name>.ts`.
 */
export const COMMANDS_BY_ROLE: Record<string, Record<string, string>> = {
  Operator: {
    start: "set up a home if need be, serve it, and say what to do next",
    demo: "watch scripted agents go through a real gate",
    init: "set up a home folder",
    serve: "serve the gate",
    doctor: "find what would stop or weaken a gate",
    supervisor: "add, remove and list supervisors",
    key: "replace the gate's key, or commit to the next",
    backup: "copy the ledger, settings and policies",
    restore: "restore a backup",
    migrate: "move a SQLite home to PostgreSQL",
  },
  "Policy author": {
    policy: "write, check and preview a policy",
    grade: "grade answers to open questions, or measure a grader",
  },
  Agent: {
    keygen: "make a key, for any role, and print its DID",
    attest: "sign a statement that you are accountable for an agent",
    apply: "apply for admission, and write the exam to a file",
    trial: "work through an exam's trial, one step at a time",
    respond: "send the answers in an exam file",
    collect: "check the offer, counter-sign it and save the credential",
    renew: "sit the exam again before your credential ends",
    decide: "ask whether you may take an action",
    sit: "have a language model take the exam, or rehearse a policy with one",
    token: "sign a token for a shared MCP proxy",
    mcp: "give a language-model agent the gate's tools, over MCP",
  },
  Supervisor: {
    list: "list what waits for a supervisor",
    show: "show an application or an escalation in full",
    activity: "list what agents did, and with what result",
    approve: "approve an application",
    deny: "deny an application",
    review: "approve or deny an escalated action",
    suspend: "stop an agent, or all agents, at once",
    resume: "lift a suspension",
    revoke: "revoke a credential for good",
  },
  "Relying party": {
    status: "show an agent's standing",
    evidence: "fetch a credential's evidence bundle to a file",
    verify: "verify an evidence bundle, with no network",
    proxy: "put the gate in front of an MCP server",
    hook: "put the gate in front of the tools of Claude Code",
  },
  Auditor: {
    audit: "verify the whole ledger",
    explain: "show every record behind an id",
    replay: "repeat an application's draw and scoring",
    ledger: "save a checkpoint, export the ledger, or verify an export",
    monitor: "follow a gate's ledger from outside",
  },
};
