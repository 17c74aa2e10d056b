"""``python -m tests.docs.cli_page`` writes the commands of docs/cli.md from their help."""

import inspect
from dataclasses import fields

import typer

from actionvote.cli.app import app
from actionvote.cli.options import Method, Work
from tests.docs.pages import ROOT, read

PAGE = "docs/cli.md"
MARK = "<!-- Below, `python -m tests.docs.cli_page` writes what the program's help says. -->\n"
GROUPS = {"Method": Method, "Work": Work}


def rewritten():
    """Return the page with its generated part made anew."""
    lines, shared = ["", "## Commands", ""], {}
    for name, command in typer.main.get_command(app).commands.items():
        context = command.context_class(command, info_name=name)
        rows = {param.name: _row(param, context) for param in command.params}
        arguments = [
            _argument(p, context) for p in command.params if p.param_type_name == "argument"
        ]
        takes = []
        for title, group in GROUPS.items():
            names = [field.name for field in fields(group)]
            if rows.keys() >= set(names):
                shared[title] = [rows.pop(name) for name in names]
                takes.append(f"[{title.lower()} options](#{title.lower()}-options)")
        lines += [f"### {name}", "", f"`actionvote {name} {' '.join(arguments)} [OPTIONS]`", ""]
        lines += [inspect.cleandoc(command.help), "", *_table(rows.values())]
        if takes:
            lines += [f"It also takes the {' and the '.join(takes)}.", ""]
    for title, rows in shared.items():
        lines += [f"## {title} options", "", *_table(rows)]
    written, _ = read(PAGE).split(MARK)
    return written + MARK + "\n".join(lines)


def _row(param, context):
    name, meaning = param.get_help_record(context)
    if param.param_type_name == "argument":
        name, meaning = _argument(param, context), param.help or ""
    meaning = " ".join(meaning.replace("[", "(").replace("]", ")").split())
    return "| {} | {} |".format(*(cell.replace("|", r"\|") for cell in (f"`{name}`", meaning)))


def _argument(param, context):
    """Spell it as a usage line does: ``MODEL``, ``[NAME...]`` or ``kth|weizmann``."""
    name, kind = param.get_help_record(context)[0].split()
    name = kind.strip("<>") if "|" in kind else name.strip("[]")
    name += "..." if kind.startswith("<list") else ""
    return name if param.required else f"[{name}]"


def _table(rows):
    return ["| Argument or option | Meaning |", "|---|---|", *rows, ""]


if __name__ == "__main__":
    (ROOT / PAGE).write_text(rewritten(), encoding="utf-8")
