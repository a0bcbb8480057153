chain: [first_by_nydegger]
