from playchain import Field, behavior


@behavior(on=("birth", "step"), fields={"heard": Field(0.0, public=True)}, layers={"visits": 0})
def relay(me, ctx):
    if ctx.stepping:
        me.heard += sum(message.value for message in ctx.inbox)
        me.send(ctx.find((me.id + 1) % 3), ctx.step)
        me.go_by(me.pick(3) - 1, me.pick(3) - 1)
        ctx.visits[me.place] += 1
