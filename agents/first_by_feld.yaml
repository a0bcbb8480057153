chain: [first_by_feld]
