from playchain.dashboard.page import Page
from playchain.dashboard import charts


class Analysis(Page):
    def view(self):
        return {"c": charts.chart("Episode", "Reward", [charts.line("a", [0, 5, 10], [1, 4, 3])])}
