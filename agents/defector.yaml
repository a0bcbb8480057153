chain: [defector]
