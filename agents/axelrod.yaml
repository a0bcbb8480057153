description: axelrod:Name is that strategy of the Axelrod library. It needs the axelrod extra.
chain: [axelrod_guest]
argument: axelrod_strategy
