format: 1
description: Always the second action.
agent: defector
