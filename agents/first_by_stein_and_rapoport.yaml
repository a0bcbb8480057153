chain: [first_by_stein_and_rapoport]
