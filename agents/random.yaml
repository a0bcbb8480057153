chain: [random]
