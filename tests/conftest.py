from hypothesis import HealthCheck, settings

# Seeded and untimed, so a failure repeats and a busy machine causes none.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
