"""The daemon's ports: the pages with /healthz, and apart from them the metrics."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from prometheus_client import CollectorRegistry, ProcessCollector, make_asgi_app
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from bot.daemon.vitals import Vitals
from bot.store.database import UNAVAILABLE
from bot.web import serving, site
from bot.workflow.home import health
from bot.workflow.home.app import App
from bot.workflow.home.settings import WebSettings


@contextmanager
def listening(app: App, web: WebSettings, vitals: Vitals, wake: Callable[[], None]) -> Iterator[None]:
    async def healthz(_: Request) -> JSONResponse:
        if faults := vitals.faults:
            return JSONResponse({"status": "failing", "stalled": faults}, 503)
        return JSONResponse({"status": "ok"})

    with ExitStack() as stack:
        stack.enter_context(serving(site(app, wake, [Route("/healthz", healthz)]), web.host, web.port))
        if web.metrics_port:
            registry = CollectorRegistry()
            registry.register(_Metrics(app, vitals))
            ProcessCollector(registry=registry)
            metrics, names = make_asgi_app(registry), ("metrics_host", "metrics_port")
            stack.enter_context(serving(metrics, web.metrics_host, web.metrics_port, names))
        yield


class _Metrics(Collector):
    def __init__(self, app: App, vitals: Vitals) -> None:
        self._app, self._vitals = app, vitals

    def collect(self) -> Iterator[GaugeMetricFamily]:
        figures: dict[str, float] = {"healthy": not self._vitals.faults, "standby": self._vitals.is_standby}
        by_state: dict[str, dict[str, int]] = {}
        with suppress(*UNAVAILABLE), self._app.store.read() as tx:
            figures |= health.figures(tx)
            by_state = health.counts_by_state(tx)
        for name, value in figures.items():
            yield GaugeMetricFamily(f"groundwork_{name}", name.replace("_", " "), float(value))
        for name, counts in by_state.items():
            family = GaugeMetricFamily(f"groundwork_{name}", f"{name} by state", labels=["state"])
            for state, count in counts.items():
                family.add_metric([state], count)
            yield family
