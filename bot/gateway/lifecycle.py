"""The states that an action can pass through."""

from bot.model.action import State

_MOVES = {
    State.PROPOSED: {State.DENIED, State.HELD, State.QUEUED},
    State.HELD: {State.QUEUED, State.REJECTED, State.DENIED, State.EXPIRED, State.WITHDRAWN},
    State.QUEUED: {State.RECORDED, State.SENDING, State.HELD, State.DENIED, State.EXPIRED, State.WITHDRAWN},
    State.SENDING: {State.SENT, State.QUEUED, State.FAILED, State.UNKNOWN},
    State.SENT: {State.BOUNCED},
    State.UNKNOWN: {State.SENT, State.QUEUED, State.WITHDRAWN, State.BOUNCED},
}


def may_move(old: State, new: State) -> bool:
    return new in _MOVES.get(old, ())
