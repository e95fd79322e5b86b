"""Which letters are one conversation. Ids decide, never subjects."""

from collections.abc import Sequence


def thread_numbers(ids_of_letters: Sequence[Sequence[str]]) -> list[int]:
    """A number for each letter, from 1, equal for letters that share an id directly or through others."""
    leaders = list(range(len(ids_of_letters)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = index = leaders[leaders[index]]
        return index

    first_with: dict[str, int] = {}
    for index, ids in enumerate(ids_of_letters):
        for each in filter(None, ids):
            leaders[leader(index)] = leader(first_with.setdefault(each, index))
    numbers: dict[int, int] = {}
    return [numbers.setdefault(leader(index), len(numbers) + 1) for index in range(len(leaders))]
