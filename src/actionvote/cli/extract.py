"""``actionvote extract``."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from typer import Exit, Option

from actionvote.cli.console import Failures, counted, progress_bar, say, tell
from actionvote.cli.options import Features, Hog3d, Region, Size, Videos, Work, parse_region
from actionvote.model.settings import Preset, choose_settings
from actionvote.runtime.progress import Progress


def extract(
    videos: Videos,
    *,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="OUT", readable=False, help="The one file to write."),
    ],
    preset: Annotated[Preset | None, Option(help="The method that the features are for.")] = None,
    features: Features = None,
    file_format: Annotated[
        Literal["npz", "stip"] | None,
        Option("--format", help="NumPy arrays, or stipdet 2.0's text (chosen by .txt or .stip)."),
    ] = None,
    size: Size = None,
    hog3d: Hog3d = None,
    region: Region = None,
    work: Work,
) -> None:
    """Write the points and descriptors of videos to a file.

    The features are motion for npz and hoghof for stip, unless the options say otherwise.
    """
    from actionvote.cli.inputs import expand_folders
    from actionvote.cli.outputs import OutputFile, keep_if_incomplete
    from actionvote.datasets.feature_files import is_feature_file
    from actionvote.features.extraction import Extraction
    from actionvote.features.files import FeatureRecord, write_features
    from actionvote.recognizer.feature_records import extract_records

    as_text = output.suffix.lower() in (".txt", ".stip")
    file_format = file_format or ("stip" if as_text else "npz")
    preset = preset or ("paper" if file_format == "stip" else "default")
    settings = choose_settings(preset=preset, features=features, size=size, hog3d=hog3d).features
    crop, failures = parse_region(region), Failures()
    videos = expand_folders(videos, failures)
    target = OutputFile(output, "feature file", inputs=videos)
    sizes: list[int] = []

    def records(progress: Progress) -> Iterator[FeatureRecord]:
        extraction = Extraction(settings, **vars(work))
        for record in extract_records(
            videos, extraction, region=crop, progress=progress, on_error=failures
        ):
            sizes.append(len(record.features))
            yield record
        # Raised from here, these stop the writer before its file takes the output's place.
        if not sizes:
            raise Exit(1)
        keep_if_incomplete(output, failures)

    with progress_bar("Extracting") as progress, target.saving() as scratch:
        write_features(scratch, records(progress), format=file_format)
    points = counted(sum(sizes), f"{settings.kind} point")
    say(f"Wrote {output}: {points} of {counted(len(sizes), 'video')}.")
    if not is_feature_file(output) or (file_format == "stip") != as_text:
        tell(f"warning: {output}: actionvote reads it back only as .npz for npz, or .txt for stip")
    failures.exit_if_any()
