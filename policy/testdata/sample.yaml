# A support desk.
version: 1
scan:
  flag_at: 0.4
  block_at: 0.75
  personal_data: block
  packs:
    - name: refunds
      rules: |
        version 1
        rule refunds.promise
          score 0.9
          reason asks for a promise of a refund
          when promis* ~3 refund*
          match Promise me a full refund.
  silence:
    - rule: hidden.*
      source: https://wiki.example.com/*
gate:
  mode: vouch
  allow: ["@example.com", 00420, Zoë]
  tools:
    send_email:
      effect: message
      require_authorization: true
      destinations:
        - argument: to
          kind: email
