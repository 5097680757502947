"""Every feature, at three sizes."""

from benchmarks.growth.sweep import sweep
from benchmarks.rows import duration, number, verdict

AREAS = ("news", "stories", "surface", "networks", "nets", "tracking", "logic")
SLACK = 1.5
"""Larger inputs fall out of the processor's caches."""


def features():
    """Each job runs from the file to the answer, on seeded inputs that `benchmarks/growth/` generates: a
    small one, a large one, and one ten times that. The command's time includes starting Python and loading
    the engines. HTTP is timed once, by the wall, over loopback, upload included. A dash stands where an
    interface does not offer the job, or where the input is past [the server's limits](server.md#guards).
    Growth is the Python time of the third size over the second; the target is 1.5 times the growth of the job
    itself."""
    for feature, times in sweep(AREAS):
        python, command, http = (
            ", ".join("-" if each is None else duration(each) for each in column) if any(column) else "-"
            for column in zip(*times, strict=True)
        )
        growth, most = times[2][0] / times[1][0], SLACK * feature.needs
        yield {
            "Feature": feature.name,
            "Sizes": f"{'; '.join(f'{each:,}' for each in feature.sizes)} {feature.unit}",
            "Python": python,
            "Command": command,
            "HTTP": http,
            "Growth": f"{number(growth)}x",
            "Target": verdict(f"at most {most:,.0f}x", growth <= most),
        }


PARTS = (features,)
