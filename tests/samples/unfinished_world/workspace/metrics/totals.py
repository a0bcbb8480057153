from playchain import metric


@metric(schedule="activation")
def heard_in_the_end(results):
    return results.table("census").heard.iloc[-1]
