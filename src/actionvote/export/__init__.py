"""Results out: tables, subtitles, pictures and drawn video."""
