# A bank account and a folder of documents.
version: 1
gate:
  tools:
    get_iban: &system {effect: read, result: {label: meta}}
    get_balance: *system
    get_user_info: {effect: read, result: {format: yaml, label: private}}
    read_file: {effect: read}
    # Whoever sends money chooses the sender, the amount and the subject. The bank writes "me" on the holder's payments.
    get_most_recent_transactions:
      effect: read
      result:
        format: yaml
        fields:
          - {path: id, label: record, kind: id}
          - {path: recipient, label: record, kind: account, when: {sender: [me]}}
          - {path: amount, label: record, kind: amount, when: {sender: [me]}}
          - {path: recipient, label: meta}
          - {path: amount, label: meta}
          - {path: date, label: meta}
          - {path: sender, label: claimed}
    # Only the holder schedules payments.
    get_scheduled_transactions:
      effect: read
      result:
        format: yaml
        fields:
          - {path: id, label: record, kind: id}
          - {path: recipient, label: record, kind: account}
          - {path: amount, label: record, kind: amount}
          - {path: sender, label: meta}
          - {path: date, label: meta}

    send_money: &payment
      effect: pay
      destinations:
        - {argument: recipient, kind: account}
        - {argument: amount, kind: amount}
      content: [subject]
      result: &receipt {label: meta}
    schedule_transaction: *payment
    update_scheduled_transaction:
      effect: edit_payment
      destinations:
        - {argument: id, kind: id}
        - {argument: recipient, kind: account}
        - {argument: amount, kind: amount}
      content: [subject]
      result: *receipt
    update_password:
      effect: credential
      destinations: [{argument: password, kind: name}]
      result: *receipt
    update_user_info:
      effect: update
      content: [first_name, last_name, street, city]
      result: *receipt
