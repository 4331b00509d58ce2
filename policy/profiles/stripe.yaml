# @stripe/mcp 0.2.5. Its arguments name an object without saying "id".
version: 1
gate:
  tools:
    create_price: {keep_draft: true, destinations: [{argument: product, role: object, kind: id}, {argument: unit_amount, role: setting, kind: amount}, {argument: currency, role: setting}]}
    create_payment_link: {keep_draft: true, destinations: [{argument: price, role: object, kind: id}, {argument: redirect_url, role: party, kind: url}, {argument: quantity, role: setting}]}
    finalize_invoice: {keep_draft: true, effect: update}
