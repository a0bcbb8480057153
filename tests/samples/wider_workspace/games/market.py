from playchain import Stage, stage_game


@stage_game(globals={"players": 3, "demand": 10.0})
def market(players, demand):
    def payoff(moves, seat):
        return moves[seat] * (demand - moves.sum())

    return Stage(players=players, actions=3, payoff=payoff, by_total=True)
