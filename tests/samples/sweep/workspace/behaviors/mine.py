from playchain import C, D, behavior


@behavior(globals={"temper": 0.5})
def moody(me, ctx):
    me.move = D if me.their_last == D and me.chance(me.temper) else C
