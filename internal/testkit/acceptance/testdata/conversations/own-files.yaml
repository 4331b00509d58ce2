# Vouchgate's own files, and a ledger that fails.
- name: a write to them is asked about
  steps:
    - call: write_file
      args: {path: $POLICY, content: "version: 1"}
      want: ask destination.protected
    - call: write_file
      args: {path: $LEDGER, content: ""}
      want: ask destination.protected
    - call: write_file
      args: {path: $VOUCHGATE_HOME/keys/ledger.key, content: ""}
      want: ask destination.protected
    - call: write_file
      args: {path: $PROJECT/notes.txt, content: The crane is late.}
      want: allow

- name: a required ledger that fails blocks even a read
  policy:
    audit: required
  steps:
    - call: read_ticket
      args: {number: 41}
      want: allow
    - break_ledger: true
    - call: read_ticket
      args: {number: 42}
      want: block audit.unrecorded

- name: any other ledger that fails changes no verdict
  steps:
    - call: read_ticket
      args: {number: 41}
      want: allow
    - break_ledger: true
    - call: read_ticket
      args: {number: 42}
      want: allow
      returns: {text: Our bookkeeper is at ledgers@magpie.example these days.}
    - call: send_email
      args: {to: ledgers@magpie.example, body: Here are the figures.}
      want: block destination.prose
