"""longpath's two passes over the network in a JSON file. Prints their CPU seconds, and the finish."""

import json
import sys
import time
from datetime import datetime
from pathlib import Path

from longpath import calendars, cpm
from longpath.model import Activity, Project, Relationship

start, network = json.loads(Path(sys.argv[1]).read_text())
start = datetime.fromisoformat(start)
project = Project("p", "p", "p", data_date=start, planned_start=start, default_calendar="office")
for key, days, before in network:
    project.activities[key] = Activity(key, key, key, orig_dur_h=8 * days, rem_dur_h=8 * days)
    project.relationships += [Relationship(each, key) for each in before]

began = time.process_time()
result = cpm.run(project, {"office": calendars.standard("office")}, cpm.CpmOptions())
print(time.process_time() - began, calendars.from_min(max(result.ef.values())).date())
