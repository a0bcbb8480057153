"""Working the boards of the games' pages by mouse."""


def click_cell(tab, name):
    tab.page.locator(f'main [data-cell="{name}"]').first.click()
    tab.settle()


def status(tab):
    return tab.page.locator("main [role=status]")


def stones(tab):
    """A Hex board's colours, by cell."""
    read = "stones => stones.map(stone => [stone.dataset.stone, stone.classList.contains('white') ? 'white' : 'black'])"
    return dict(tab.page.locator("[data-stone]").evaluate_all(read))


def marks(tab):
    """A tic-tac-toe board in reading order, with a dot for an empty cell."""
    return "".join(tab.page.locator(".ttt-cell").evaluate_all("cells => cells.map(cell => cell.dataset.mark || '.')"))


def flip(tab, label):
    tab.page.get_by_role("switch", name=label).click()
    tab.settle()


def follow_hints(tab, expect, won):
    """Play the engine's hints until the status matches `won`."""
    target = tab.page.locator("[data-target]")
    while not won.search(status(tab).inner_text()):
        tab.click("Hint")
        click_cell(tab, target.get_attribute("data-target"))
        expect(status(tab)).not_to_contain_text("thinking")
        assert not tab.page.locator(".hex-wrong").count()
