import statistics
import time


def seconds(work, repeats=9):
    """The median time of some work, after one run to warm up. `work` gets the number of the run."""
    times = []
    for run in range(repeats + 1):
        start = time.perf_counter()
        work(run)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def report(what, figure, *, at_least=None, at_most=None):
    held = (at_least is None or figure >= at_least) and (at_most is None or figure <= at_most)
    target = f"at least {at_least:,}" if at_least else f"at most {at_most:,}" if at_most else ""
    print(f"{what}: {figure:,.2f}" + (f" ({target}: {'holds' if held else 'MISSED'})" if target else ""), flush=True)
    return held
