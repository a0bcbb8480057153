"""What joins the pages to a browser: the server, its guard and the Solara application."""
