chain: [gradual]
