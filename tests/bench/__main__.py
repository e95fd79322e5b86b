"""`python -m tests.bench [MEASURE...]`: prints a Markdown table. docs/performance.md gives the method."""

import argparse
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.bench import graph, history, large, mail, mcp, pages, records, running, schedules
from tests.bench.cache import peer
from tests.bench.figures import HEADING, LATER, Bench, Figure, hardware
from tests.bench.projects import planned_home, with_mail

MEASURES = {
    "intake": mail.intake,
    "large": large.large,
    "graph": graph.graph,
    "import": mail.import_,
    "read": mail.read,
    "forecast": schedules.critical_path,
    "inspect": schedules.inspect,
    "simulation": schedules.simulation,
    "planning": schedules.planning,
    "reports": schedules.reports,
    "status": records.status,
    "verify": records.verify,
    "evidence": records.evidence,
    "approval": records.approval,
    "pages": pages.pages,
    "mcp": mcp.mcp,
    "daemon": running.daemon,
    "history": history.history,
    "start": running.start,
    "demo": running.demo,
}


def _options(arguments):
    parser = argparse.ArgumentParser(prog="python -m tests.bench")
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=f"any of: {', '.join(MEASURES)}")
    parser.add_argument("--quick", action="store_true", help="a tenth of each size, once")
    parser.add_argument("--scale", type=float, help="this share of each size")
    parser.add_argument("--runs", type=int, help="take the median of this many (default 3)")
    parser.add_argument("--no-peers", action="store_true", help="install and run no peer")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.measures if name not in MEASURES]:
        parser.error(f"there is no measure {unknown[0]}; choose from {', '.join(MEASURES)}")
    return options


def _prepare(bench):
    """The slowest inputs, on two cores, before anything is timed."""
    with ProcessPoolExecutor(1) as pool:
        ages = pool.submit(history.lived, Bench(bench.root, bench.scale))
        for count in bench.tenfold(10_000):
            bench.once(with_mail, count)
        bench.once(planned_home, bench.size(100))
        if bench.with_peers:
            peer("store_mail.py")
        bench.made[history.lived,] = ages.result()


def main(arguments=None):
    """Fails if a measure could not be taken. A missed bar is shown, and is no failure."""
    options = _options(arguments)
    scale, runs = (0.1, 1) if options.quick else (1, 3)
    has_failed, began = False, time.monotonic()
    print(f"{hardware()}\n\n{HEADING}", flush=True)
    with TemporaryDirectory(prefix="groundwork-bench-") as root:
        bench = Bench(Path(root), options.scale or scale, options.runs or runs, not options.no_peers)
        if not options.measures:
            _prepare(bench)
        queue = [(name, MEASURES[name](bench)) for name in options.measures or MEASURES]
        while queue:
            name, figures = queue.pop(0)
            try:
                for figure in figures:
                    if figure is LATER:
                        queue.append((name, figures))
                        break
                    print(bench.row(figure), flush=True)
            except Exception:  # The other measures are still worth their minutes.
                traceback.print_exc()
                print(bench.row(Figure(name, "could not be measured", met=False)), flush=True)
                has_failed = True
        bench.at_the_end.close()
    print(f"\nIt took {time.monotonic() - began:.0f} s.")
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
