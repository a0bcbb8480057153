chain: [win_shift_lose_stay]
