chain: [win_stay_lose_shift]
