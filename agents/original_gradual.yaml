chain: [original_gradual]
