"""Recognise actions in video on a CPU: what happens, when, where and why."""
