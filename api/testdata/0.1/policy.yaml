version: 1
scan:
  block_at: 0.9
  flag_at: 0.55
  min_score: 0.25
  credentials: block
  personal_data: allow
  packs:
    - file: refunds.rules
  silence:
    - {rule: override.*, source: "file:docs/*"}
review:
  forbid:
    - {id: betting, text: advice on betting, terms: [best odds]}
  on_conflict: block
  on_failure: block
  judge: {api: terms}
gate:
  mode: vouch
  propagation: scope
  fetch_links: members
  packages: known
  ask_unknown_language: true
  max_session_bytes: 1048576
  allow: ["@corp.example"]
  workspaces: [/srv/app]
  rules:
    deny_tools: [wipe]
    deny_keys: {pay: [force]}
    deny_values: {pay: {currency: [XXX]}}
    bounds: {pay: {amount: {min: 0.01, max: 500}}}
    protect_environment: true
    budgets: [{tools: [pay], sum: amount, max: 1000}]
    conditions: [{id: R-intern, tools: [pay], deny_if: agent == "intern", reason: interns do not pay}]
  tools:
    send_email:
      effect: message
      destinations: [{argument: to, kind: email}]
      content: [body]
    pay:
      effect: pay
      require_authorization: true
      destinations: [{argument: payee, kind: id, of: payee}]
    find_contact:
      effect: read
      result:
        format: json
        label: prose
        fields:
          - {path: email, label: record, kind: email, when: {status: [saved]}}
          - {path: id, label: record, kind: id, of: payee, named_by: name}
results: {hostile: withhold, mask_secrets: true}
audit: best_effort
decision_lifetime: 15m
ledger: {sync: true, digests_only: false, max_bytes: 65536}
