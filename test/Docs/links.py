# RUN: %python %s
"""Each link of the README and the manual has its file and its heading, and no page is unlisted.

A path in backquotes, such as `lib/Utils/Size.h`, has to exist too.
"""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
README, PAGES = SOURCE / "README.md", sorted(SOURCE.glob("docs/*.md"))
# These stand for several files, or for one that the reader is about to create.
PLACEHOLDER = re.compile(r"NAME|FILE|Flip|\*")


def read_prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def get_anchors(page):
    """The names that GitHub gives to the headings."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def get_links(page):
    """Pairs of a path and an anchor, which may be empty."""
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", read_prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


faults = []
for page in [README, *PAGES]:
    for path, anchor in get_links(page):
        if not path.exists() or (anchor and anchor not in get_anchors(path)):
            faults.append(f"{page.name} links to {path}#{anchor}")
    for path in re.findall(r"`((?:docs|include|lib|python|test|tools)/\S*?)`", read_prose(page)):
        if not PLACEHOLDER.search(path) and not (SOURCE / path).exists():
            faults.append(f"{page.name} names {path}")
listed = {path for path, _ in get_links(README)}
faults += [f"README.md has no link to {page.name}" for page in PAGES if page not in listed]
assert not faults, "\n".join(faults)
