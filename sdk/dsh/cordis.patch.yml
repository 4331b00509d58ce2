- insert:
    - id: vouchgate
      name: dsh-vouchgate
