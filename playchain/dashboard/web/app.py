"""The Solara application: one component, which gives each browser tab a Tab for as long as it is open."""

from collections.abc import Callable
from typing import Any

import solara

from playchain.dashboard.pages import PAGES
from playchain.dashboard.tab import Tab
from playchain.dashboard.web import server


@solara.component_vue("link.vue", vuetify=False)
def Link(site: dict[str, Any], event_act: Callable[[Any], None], frame: str = "", download: str = "") -> None:
    """Frames go down as JSON text, which neither ipywidgets nor Vue then has to walk."""


@solara.component
def Page() -> Any:
    tab: Any = solara.use_ref(None)
    options = server.options

    def act(message: Any) -> None:
        match tab.current, message:
            case Tab() as current, [int(number), str(name), dict(arguments)]:
                current.receive(number, name, arguments)
            case Tab() as current, "drawn":
                current.drawn()

    def open_tab() -> Callable[[], None]:
        widget = solara.get_widget(link)
        tab.current = Tab(options.root, widget.set_trait, read_only=options.read_only)
        # Solara goes on to strike the tab's threads off a list, and fails if one leaves it at that moment.
        return lambda: tab.current.close(wait=1.0)

    pages = [{"path": page.path, "title": page.title, "icon": page.icon, "within": page.within} for page in PAGES]
    link = Link(site={"pages": pages, "workspace": options.root.name, "readOnly": options.read_only}, event_act=act)
    solara.use_effect(open_tab, [])
    return link


@solara.component
def Layout(children: list[Any]) -> Any:
    """In place of Solara's own bar and drawer."""
    return solara.Div(children=children)
