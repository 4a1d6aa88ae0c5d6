"""Lists of cells, as short as they can be said."""

from collections.abc import Iterable

from ..syntax.address import Place


def joined(places: Iterable[Place]) -> list[Place]:
    """Neighbours that make a rectangle as one, in the order of the first of each."""
    result: list[Place] = []
    for place in dict.fromkeys(places):
        for index, other in list(enumerate(result))[-8:]:
            hull, shared = other.rect.hull(place.rect), other.rect.overlap(place.rect)
            if other.sheet == place.sheet and hull.size == other.rect.size + place.rect.size - (
                shared.size if shared else 0
            ):
                result[index] = Place(place.sheet, hull)
                break
        else:
            result.append(place)
    return result


def listed(places: Iterable[Place], home: str, most: int = 3) -> str:
    names = [place.seen_from(home) for place in joined(places)]
    if len(names) > most:
        return f"{', '.join(names[:most])} and {len(names) - most} more"
    return " and ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else "".join(names)
