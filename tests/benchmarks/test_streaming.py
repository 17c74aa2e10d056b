"""The streaming benchmark on a tiny part of its data, so that it cannot rot."""

import re

from actionvote import read_examples
from benchmarks.streaming import main
from benchmarks.tables import write_table


def test_both_measures_see_their_events(data, tmp_path, capsys):
    examples = [e for e in read_examples(data / "weizmann") if e.label in ("run", "walk")]
    write_table(tmp_path / "few.csv", [e for e in examples if e.group < "f"])
    main([str(tmp_path / "few.csv"), "--minutes", "0.3", "--clips", "1", "--", "--jobs", "1"])
    memory, live = capsys.readouterr().out.splitlines()
    events, peak = re.match(r"0.3 minutes: (\d+) events, peak (\d+) MB", memory).groups()
    assert int(events) >= 5
    assert 50 < int(peak) < 500
    assert re.match(r"live: [1-9] events for 1 actions", live)
