"""P6's scheduling options and constraints in the engine's terms."""

from collections.abc import Iterator

from bot.model.schedule import Constraint, ConstraintType, FloatType, OutOfSequence, Rules, Tool
from bot.sites.p6.tables import Row

_CONSTRAINTS = {
    "CS_MSO": (ConstraintType.START_NO_EARLIER, ConstraintType.START_NO_LATER),  # Start On yields to links.
    "CS_MSOA": (ConstraintType.START_NO_EARLIER,),
    "CS_MSOB": (ConstraintType.START_NO_LATER,),
    "CS_MEO": (ConstraintType.FINISH_NO_EARLIER, ConstraintType.FINISH_NO_LATER),
    "CS_MEOA": (ConstraintType.FINISH_NO_EARLIER,),
    "CS_MEOB": (ConstraintType.FINISH_NO_LATER,),
    "CS_MANDSTART": (ConstraintType.MUST_START,),
    "CS_MANDFIN": (ConstraintType.MUST_FINISH,),
}
_FLOAT_TYPES = {"FT_SS": FloatType.START, "FT_Min": FloatType.SMALLEST}


def rules_of(options: Row) -> Rules:
    overrides = options["sched_progress_override"] == "Y"
    return Rules(
        tool=Tool.P6,
        out_of_sequence=OutOfSequence.PROGRESS_OVERRIDE if overrides else OutOfSequence.RETAINED_LOGIC,
        actual_dates=not overrides and options["sched_retained_logic"] == "N",
        float_type=_FLOAT_TYPES.get(options["sched_float_type"], FloatType.FINISH),
        open_ends_critical=options["sched_open_critical_flag"] == "Y",
        lag_from_actual_start=options["sched_lag_early_start_flag"] == "N",
    )


def constraints_of(task: Row, looks_outside: bool) -> Iterator[Constraint]:
    for kind_column, date_column in (("cstr_type", "cstr_date"), ("cstr_type2", "cstr_date2")):
        if (kinds := _CONSTRAINTS.get(task[kind_column])) and (at := task.time(date_column)):
            yield from (Constraint(kind, at) for kind in kinds)
    if looks_outside and (at := task.time("external_early_start_date")):
        yield Constraint(ConstraintType.START_NO_EARLIER, at)
    if looks_outside and (at := task.time("external_late_end_date")):
        yield Constraint(ConstraintType.DEADLINE, at)
