chain: [handshake]
