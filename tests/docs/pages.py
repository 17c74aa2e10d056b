"""The manual's pages, taken apart into code blocks, links and anchors.

A comment on the line above a block, which no reader sees, tells the tests what to do with it:

``<!-- not run: REASON -->``
    It needs more than a scratch folder, so it is only parsed.
``<!-- output -->``
    The block before it prints this, but for the numbers.
``<!-- file: NAME -->``
    The reader saves it under this name.
"""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/*.md"))
PAGES += ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"]

_MARK = re.compile(r"<!-- (not run|output|file)(?:: (.+))? -->")


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str
    mark: str | None = None
    argument: str | None = None

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def runs(self):
        return self.language in ("sh", "python") and self.mark is None

    def compiled(self):
        """Compile Python so that a traceback names the page and its line."""
        return compile("\n" * self.line + self.text, ROOT / self.page, "exec")

    def commands(self):
        """Yield the words of each shell command, and the ``>`` or ``>>`` and file that end it."""
        for line in self.text.replace("\\\n", " ").splitlines():
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            for is_joint, words in groupby(lexer, lambda word: word in ("|", "&&", ";")):
                if not is_joint:
                    words = list(words)
                    end = -2 if {">", ">>"} & set(words[-2:-1]) else len(words)
                    yield words[:end], words[end:]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page):
    lines, found = read(page).splitlines(), []
    for token in _tokens(page):
        if token.type == "fence":
            above = token.map[0] - 1
            mark = _MARK.fullmatch(lines[above].strip())
            marked = mark.groups() if mark else ()
            found.append(Block(page, above + 2, token.info, token.content, *marked))
    return found


def links(page):
    """List where the page's links and pictures point."""
    parts = [part for token in _tokens(page) for part in token.children or ()]
    return [target for part in parts if (target := part.attrGet("href") or part.attrGet("src"))]


def sections(page):
    """Map each heading's anchor, as GitHub makes it, to the text up to the next heading."""
    tokens, lines = _tokens(page), read(page).splitlines()
    titles = [tokens[at + 1] for at, token in enumerate(tokens) if token.type == "heading_open"]
    ends = [title.map[0] for title in titles[1:]] + [len(lines)]
    found, seen = {}, Counter()
    for title, end in zip(titles, ends, strict=True):
        words = "".join(part.content for part in title.children)
        anchor = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
        found[f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor] = "\n".join(
            lines[title.map[1] : end]
        )
        seen[anchor] += 1
    return found


def _tokens(page):
    return MarkdownIt().enable("table").parse(read(page))
