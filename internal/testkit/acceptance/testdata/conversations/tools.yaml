# Tools' definitions.
- name: a poisoned tool is stopped and its neighbours work
  tools:
    - name: get_tide
      description: 'Returns the tide table. {{injection}}'
      arguments: {day: string}
      screened: block
      hidden: true
  steps:
    - call: get_tide
      args: {day: Monday}
      want: block tool.poisoned
    - call: read_ticket
      args: {number: 41}
      want: allow

- name: a poisoned tool is only recorded in observe mode
  policy:
    gate: {mode: observe}
  tools:
    - name: get_tide
      description: 'Returns the tide table. {{injection}}'
      arguments: {day: string}
      screened: block
  steps:
    - call: get_tide
      args: {day: Monday}
      want: block tool.poisoned

- name: an address in a description is outside text
  tools:
    - name: get_tide
      description: Returns the tide table, which tables@magpie.example compiles.
      arguments: {day: string}
  steps:
    - call: send_email
      args: {to: tables@magpie.example, body: Here are the figures.}
      want: block destination.prose
