"""The 56 classic strategies, each with its class in the Axelrod library."""

_CLASS_NAMES = {
    "cycler_ccd": "CyclerCCD",
    "cycler_ddc": "CyclerDDC",
    "tit_for_two_tats": "TitFor2Tats",
    "hard_tit_for_two_tats": "HardTitFor2Tats",
    "slow_tit_for_two_tats": "SlowTitForTwoTats2",
    "omega_tit_for_tat": "OmegaTFT",
    "generous_tit_for_tat": "GTFT",
    "stochastic_win_stay_lose_shift": "StochasticWSLS",
    "zd_extort2": "ZDExtort2",
    "zd_extort3": "ZDExtort3",
    "zd_gtft2": "ZDGTFT2",
    "zd_gen2": "ZDGen2",
    "zd_set2": "ZDSet2",
}
_DETERMINISTIC = """
    cooperator defector alternator cycler_ccd cycler_ddc tit_for_tat suspicious_tit_for_tat anti_tit_for_tat bully
    tit_for_two_tats two_tits_for_tat hard_tit_for_tat hard_tit_for_two_tats slow_tit_for_two_tats spiteful_tit_for_tat
    contrite_tit_for_tat adaptive_tit_for_tat omega_tit_for_tat win_stay_lose_shift win_shift_lose_stay grudger
    soft_grudger gradual original_gradual go_by_majority hard_go_by_majority prober prober2 prober3 hard_prober
    detective handshake collective_strategy fortress3 fortress4 easy_go first_by_davis first_by_shubik
    first_by_nydegger first_by_downing first_by_stein_and_rapoport first_by_tideman_and_chieruzzi
"""
_STOCHASTIC = """
    random generous_tit_for_tat firm_but_fair stochastic_win_stay_lose_shift zd_extort2 zd_extort3 zd_gtft2 zd_gen2
    zd_set2 first_by_joss first_by_grofman first_by_feld first_by_tullock first_by_graaskamp
"""
DETERMINISTIC, STOCHASTIC = _DETERMINISTIC.split(), _STOCHASTIC.split()
ALL = DETERMINISTIC + STOCHASTIC


def in_axelrod(name):
    return "axelrod:" + _CLASS_NAMES.get(name, name.title().replace("_", ""))
