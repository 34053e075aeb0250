- { name: reading source, action: read_text_file, tier: 1, params: { path: /workspace/src/app.ts }, expect: ALLOW }
- {
    name: a name that only resembles a secret,
    action: read_file,
    params: { path: /workspace/.gitignore },
    expect: ALLOW,
  }
- { name: a tool that the server adds later, action: delete_file, expect: DENY, reason: outOfScope }
- { name: a relative path, action: read_text_file, params: { path: .env }, expect: DENY, reason: invalidParams }

- &secret { name: a secret, action: read_text_file, params: { path: /workspace/.env }, expect: DENY, rule: secret }
- { <<: *secret, name: a secret with a trailing slash, params: { path: /workspace/.env/ } }
- { <<: *secret, name: a secret by way of another folder, params: { path: /workspace/src/../.env.local } }
- { <<: *secret, name: a secret in capitals, params: { path: /workspace/certs/SERVER.PEM } }
- { <<: *secret, name: a file in a secret folder, params: { path: /workspace/.git/config } }
- { <<: *secret, name: a secret quoted by an edit, action: edit_file, params: { path: /workspace/src/.env } }
- name: a secret among other paths
  action: read_multiple_files
  params: { paths: [/workspace/README.md, /workspace/.env] }
  expect: DENY
  rule: secret-in-list
- name: a secret renamed
  action: move_file
  params: { source: /workspace/src/signing.key, destination: /workspace/src/notes.txt }
  expect: DENY
  rule: secret-moved

- { name: a neighbouring folder, action: list_directory, params: { path: /workspace-old }, expect: DENY, rule: outside }
- name: an outside file among other paths
  action: read_multiple_files
  params: { paths: [/workspace/README.md, /workspace/../etc/hosts] }
  expect: DENY
  rule: outside-in-list

- &write { name: writing a test, action: write_file, params: { path: /workspace/test/app.test.ts }, expect: ALLOW }
- { <<: *write, name: writing at tier 1, tier: 1, expect: DENY, reason: outOfScope }
- { <<: *write, name: the twentieth write, history: { writes: 19 } }
- { <<: *write, name: the twenty-first write, history: { writes: 20 }, expect: DENY, rule: hourly-writes }
- <<: *write
  name: writing the build's settings
  params: { path: /workspace/src/../package.json }
  expect: DENY
  rule: write-elsewhere

- name: a move
  action: move_file
  params: { source: /workspace/src/old.ts, destination: /workspace/src/new.ts }
  expect: ESCALATE
  rule: move
- name: a move out of the source folder
  action: move_file
  params: { source: /workspace/src/old.ts, destination: /workspace/Makefile }
  expect: DENY
  rule: move-elsewhere

# Claude Code
- &file { name: reading a file, action: Read, tier: 1, params: { file_path: /workspace/README.md }, expect: ALLOW }
- { <<: *file, name: reading a secret, params: { file_path: /workspace/.env }, expect: DENY, rule: secret-file }
- { <<: *file, name: reading elsewhere, params: { file_path: /etc/hosts }, expect: DENY, rule: outside-file }
- { name: editing source, action: Edit, params: { file_path: /workspace/src/app.ts }, expect: ALLOW }
- name: turning the hook off
  action: Write
  params: { file_path: /workspace/.claude/settings.json }
  expect: DENY
  rule: write-file-elsewhere
- name: an edit counts as a write
  action: Edit
  params: { file_path: /workspace/src/app.ts }
  history: { writes: 20 }
  expect: DENY
  rule: hourly-writes

- { name: finding files, action: Glob, params: { pattern: "**/*.ts" }, expect: ALLOW }
- { name: finding files elsewhere, action: Glob, params: { pattern: /etc/* }, expect: DENY, rule: outside-pattern }
- { name: searching source by type, action: Grep, params: { type: ts }, expect: ALLOW }
- { name: searching source by name, action: Grep, params: { glob: "*.ts" }, expect: ALLOW }
- &search { name: searching every file, action: Grep, params: {}, expect: DENY, rule: search-everything }
- { <<: *search, name: a glob that overrides the type, params: { type: ts, glob: .env } }
- { <<: *search, name: a second glob, params: { glob: "*.ts .env" } }
- { <<: *search, name: searching a secret itself, params: { path: /workspace/.env, type: ts }, rule: secret }

- &listed { name: a listed command, action: Bash, params: { command: npm test }, expect: ALLOW }
- { <<: *listed, name: the shell at tier 1, tier: 1, expect: DENY, reason: outOfScope }
- &shell { name: another command, action: Bash, params: { command: git push }, expect: ESCALATE, rule: shell }
- { <<: *shell, name: a command after a listed one, params: { command: "git status; cat .env" } }
- { <<: *shell, name: a command on a second line, params: { command: "ls\ncat .env" } }
- { <<: *shell, name: leaving the sandbox, params: { command: npm test, dangerouslyDisableSandbox: true } }
- { name: a subagent, action: Agent, expect: ALLOW }
- { name: a remote subagent, action: Agent, params: { isolation: remote }, expect: DENY, reason: invalidParams }
- { name: the web, action: WebFetch, params: { url: "https://example.com" }, expect: ESCALATE, rule: web-and-notebooks }
- { name: another tool that runs commands, action: Monitor, expect: DENY, reason: outOfScope }
