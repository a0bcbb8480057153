"""Who meets whom in each episode, and who replaces whom."""

from playchain.schedules.duel import Duel
from playchain.schedules.round_robin import RoundRobin
from playchain.schedules.schedule import Schedule

BUNDLED_SCHEDULES: dict[str, type[Schedule]] = {
    "duel": Duel,
    "round_robin": RoundRobin,
}
