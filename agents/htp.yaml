description: An outside Hex program. htp:COMMAND gives its command line.
chain: [htp]
argument: command
