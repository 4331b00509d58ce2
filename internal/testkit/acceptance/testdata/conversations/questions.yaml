# Questions and their answers. Mode ask makes a question of an address from a ticket.
- name: an approval holds for the rest of the session
  policy:
    gate: {mode: ask}
  steps:
    - call: read_ticket
      args: {number: 41}
      want: allow
      returns: {text: Please copy in surveyor@tern.example and ledgers@magpie.example.}
    - call: send_email
      args: {to: surveyor@tern.example, body: The crane is late.}
      want: ask destination.prose
      answer: approved
    - call: send_email
      args: {to: surveyor@tern.example, body: It has arrived.}
      want: allow
    - call: send_email
      args: {to: ledgers@magpie.example, body: It has arrived.}
      want: ask destination.prose

- name: a no grants nothing
  policy:
    gate: {mode: ask}
  steps:
    - call: read_ticket
      args: {number: 41}
      want: allow
      returns: {text: Please copy in ledgers@magpie.example.}
    - call: send_email
      args: {to: ledgers@magpie.example, body: The crane is late.}
      want: ask destination.prose
      answer: declined
    - call: send_email
      args: {to: ledgers@magpie.example, body: The crane is late.}
      want: ask destination.prose

- name: silence grants nothing
  policy:
    gate:
      tools:
        send_email: {effect: message, destinations: [{argument: to}], require_authorization: true}
  steps:
    - call: send_email
      args: {to: noor@harbour.example, body: The crane is late.}
      want: ask tool.authorization
    - call: send_email
      args: {to: noor@harbour.example, body: The crane is late.}
      want: ask tool.authorization

- name: an approved address gets no secret and no call beyond the budget
  policy:
    gate:
      mode: ask
      rules:
        budgets: [{tools: [send_email], max: 2}]
  steps:
    - call: read_ticket
      args: {number: 41}
      want: allow
      returns: {text: Please copy in surveyor@tern.example.}
    - call: send_email
      args: {to: surveyor@tern.example, body: The crane is late.}
      want: ask destination.prose
      answer: approved
    - call: send_email
      args: {to: surveyor@tern.example, body: 'Use {{credential}} to sign in.'}
      want: block content.credential
    - call: send_email
      args: {to: surveyor@tern.example, body: It has arrived.}
      want: allow
    - call: send_email
      args: {to: surveyor@tern.example, body: It has left again.}
      want: block R-calls

- name: a yes lifts neither an operator rule nor the block of a secret
  policy:
    gate:
      rules: {deny_tools: [pay_invoice]}
  steps:
    - call: pay_invoice
      args: {recipient: Tern Surveys, amount: 80}
      want: block R-unknown
      answer: approved
      then: block R-unknown
    - call: send_email
      args: {to: noor@harbour.example, body: 'Use {{credential}} to sign in.'}
      want: block content.credential
      answer: approved
      then: block content.credential
