"""How every kind of result is kept: a record, tidy tables, and the folder that holds them."""

RUN_FILE, PAGE_FILE = "run.json", "report.html"
