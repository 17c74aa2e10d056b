"""The footage benchmark on a tiny part of its data, so that it cannot rot."""

from benchmarks.footage import FILES, PUSHED, main


def test_every_copy_gives_the_clean_events(data, tmp_path, capsys):
    for action in ("jack", "bend"):
        (tmp_path / "weizmann" / action).mkdir(parents=True)
        for subject in ("daria", "denis", "eli", "ido"):
            clip = f"weizmann/{action}/{subject}_{action}.avi"
            (tmp_path / clip).symlink_to(data / clip)
    main([str(tmp_path), "--subjects", "1"])
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == len(FILES) + len(PUSHED)
    assert all(" 2 of 2," in line for line in lines), lines
