"""Measurements as people type them (`waist=85cm`, `5'9"`, `1,75 m`), and as fleshfit shows them.

A number with no unit, or with a separator that could be read two ways, is taken only if just one reading is human.
"""

from __future__ import annotations

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from fleshfit.core.errors import FleshfitError
from fleshfit.core.units import METRES_PER_UNIT
from fleshfit.measure.definitions import Definition, Definitions, load_definitions

_POUND = 0.45359237
UNITS = {"length": METRES_PER_UNIT, "mass": {"kg": 1.0, "lb": _POUND}, "volume": {"l": 0.001}}
SHOWN_UNITS = {"length": "cm", "mass": "kg", "volume": "l"}
_SPELLINGS = {
    "mm": "millimet(?:er|re)s?",
    "cm": "cms|centimet(?:er|re)s?",
    "m": "met(?:er|re)s?",
    "in": "ins|inch|inches|\"|''",
    "kg": "kgs|kilos?|kilograms?",
    "lb": "lbs|pounds?",
    "l": "lit(?:er|re)s?",
}
_ANY_UNIT = "|".join(f"{unit}|{spellings}" for unit, spellings in _SPELLINGS.items())
_TYPOGRAPHY = str.maketrans({"’": "'", "′": "'", "”": '"', "″": '"', "½": ".5", "¼": ".25", "¾": ".75"})
# Adults lie between these multiples of the average body's value.
_HUMAN_RANGE = {"length": (0.6, 1.5), "girth": (0.5, 2.0), "extent": (0.5, 2.2), "volume": (0.4, 3.5)}


def parse_measurements(
    texts: Iterable[str] | None, unit: str | None = None, definitions: Definitions | None = None
) -> dict[str, float]:
    """Values in metres, kilograms and cubic metres for `name=value` texts. `unit` is that of bare lengths."""
    definitions = definitions or load_definitions()
    values: dict[str, float] = {}
    for text in texts or ():
        label, equals, amount = text.partition("=")
        if not equals:
            raise FleshfitError(f"{text!r} is not a measurement; write name=value, such as waist=85cm")
        definition, label_unit = find_measurement(label, definitions)
        if definition is None:
            close = difflib.get_close_matches(label.lower(), definitions.measurements, 1)
            hint = f"did you mean {close[0]}?" if close else f"the choices are {', '.join(definitions.measurements)}"
            raise FleshfitError(f"unknown measurement {label!r}; {hint}")
        if definition.name in values:
            raise FleshfitError(f"{definition.name} is given twice")
        default = label_unit or (unit if definition.quantity == "length" else None)
        values[definition.name] = parse_value(amount, definition, default, definitions)
    return values


def parse_measurement_line(line: str) -> dict[str, float]:
    """From one text field, such as `height=1,70 m, waist=85cm`: each starts at a name that is followed by `=`."""
    return parse_measurements(filter(None, re.split(r"[\s,;]+(?=[A-Za-z]\w*\s*=)", line.strip(" ,;"))))


def find_measurement(label: str, definitions: Definitions) -> tuple[Definition | None, str | None]:
    """The measurement and the unit that a label names: `waist_cm`, `Waist girth (in)`, `weightKg`."""
    match = _label_pattern(definitions).fullmatch(squashed(label.replace('"', "in")))
    if match is None:
        return None, None
    return known_labels(definitions)[match[1]], unit_named(match[2] or "")


def parse_value(text: str, definition: Definition, unit: str | None, definitions: Definitions) -> float:
    """One value. A unit written beside the number overrules `unit`; with neither, the size of the number decides."""
    numbers, written = _split(text, definition)
    units = UNITS[definition.quantity]
    chosen = written or unit
    if chosen is not None and chosen not in units:
        raise FleshfitError(
            f"{definition.name} is a {definition.quantity}: give it in {', '.join(units)}, not {chosen}"
        )
    readings = {
        number * units[each]: f"{number:g} {each}" for number in numbers for each in ([chosen] if chosen else units)
    }
    if chosen and len(readings) == 1:
        return next(iter(readings))
    low, high = human_range(definition, definitions)
    human = sorted(value for value in readings if low <= value <= high)
    if human and math.isclose(human[0], human[-1]):
        return human[0]
    if human:
        options = " or ".join(readings[value] for value in human)
        raise FleshfitError(f"{definition.name} {text.strip()!r} could be {options}; write its unit")
    raise FleshfitError(f"{definition.name} {text.strip()!r} is no adult's in {chosen or 'any of ' + ', '.join(units)}")


def human_units(text: str, definition: Definition, definitions: Definitions) -> list[str]:
    """The units in which a bare number would be an adult's; none if it is not a bare number."""
    try:
        numbers, written = _split(text, definition)
    except FleshfitError:
        return []
    low, high = human_range(definition, definitions)
    units = {} if written else UNITS[definition.quantity]
    return [unit for unit, size in units.items() if any(low <= number * size <= high for number in numbers)]


def human_range(definition: Definition, definitions: Definitions) -> tuple[float, float]:
    """Generous bounds, good for telling units apart and for nothing finer."""
    low, high = _HUMAN_RANGE[definition.kind]
    typical = _typical_values(definitions)[definition.name]
    return low * typical, high * typical


def unit_named(text: str) -> str | None:
    return next((unit for unit, spellings in _SPELLINGS.items() if re.fullmatch(f"{unit}|{spellings}", text)), None)


def squashed(label: str) -> str:
    """A label without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", label).lower())


def column_name(definition: Definition) -> str:
    return f"{definition.name}_{SHOWN_UNITS[definition.quantity]}"


def in_shown_unit(value: float, quantity: str) -> float:
    return value / UNITS[quantity][SHOWN_UNITS[quantity]]


def shown(value: float, quantity: str) -> str:
    return f"{in_shown_unit(value, quantity):.{'1f' if value < 1e4 else '3g'}} {SHOWN_UNITS[quantity]}"


def listed(values: Mapping[str, float], definitions: Definitions, given: Iterable[str] = ()) -> str:
    """A line for each measurement, for people to read."""
    lines = []
    for name, value in values.items():
        number, unit = shown(value, definitions.measurements[name].quantity).split()
        lines.append(f"  {name:<18}{number:>7} {unit}{'  (given)' if name in given else ''}")
    return "\n".join(lines)


def column_values(values: Mapping[str, float], definitions: Definitions | None = None) -> dict[str, float]:
    """Values as measurements.csv has them: `{"waist": 0.85}` gives `{"waist_cm": 85.0}`."""
    known = (definitions or load_definitions()).measurements
    return {
        column_name(known[name]): round(in_shown_unit(value, known[name].quantity), 3) for name, value in values.items()
    }


def _split(text: str, definition: Definition) -> tuple[list[float], str | None]:
    """The ways to read the number, and the unit beside it."""
    plain = unicodedata.normalize("NFKC", text[:100].translate(_TYPOGRAPHY)).strip().lower()
    unit: str | None
    if feet := re.fullmatch(r"(\d) ?(?:'|ft|feet|foot)(?:[ -]*(1[01]|\d)([.,]\d+)? ?(?:\"|''|in|inches)?)?", plain):
        numbers, unit = [12 * int(feet[1]) + float((feet[2] or "0") + (feet[3] or "").replace(",", "."))], "in"
    elif stones := re.fullmatch(r"(\d\d?) ?(?:st|stone)(?: ?(1[0-3]|\d) ?(?:lbs?)?)?", plain):
        numbers, unit = [14 * int(stones[1]) + int(stones[2] or 0)], "lb"
    elif match := re.fullmatch(rf"\+?([\d.,' ]*\d(?:e[+-]?\d{{1,2}})?)\.? ?({_ANY_UNIT})?\.?", plain):
        numbers, unit = _numbers(match[1]), unit_named(match[2] or "")
    else:
        numbers, unit = [], None
    if not numbers or min(numbers) <= 0 or len(text) > 100:
        units = ", ".join(UNITS[definition.quantity])
        raise FleshfitError(f"{definition.name} {text.strip()[:40]!r} is not a positive number in {units}")
    return numbers, unit


def _numbers(digits: str) -> list[float]:
    """`1,5` is one and a half and `1.234,5` is plain enough, but `1,750` has two readings."""
    numbers = []
    if re.fullmatch(r"\d*[.,]?\d+(e.+)?", digits):
        numbers.append(float(digits.replace(",", ".")))
    if grouped := re.fullmatch(r"([1-9]\d?)([.,' ])(\d{3})(?:(?!\2)[.,](\d+))?", digits):
        numbers.append(float(f"{grouped[1]}{grouped[3]}.{grouped[4] or 0}"))
    return numbers


@lru_cache(maxsize=8)
def known_labels(definitions: Definitions) -> dict[str, Definition]:
    """Every name and alias, squashed."""
    return {squashed(word): each for each in definitions.measurements.values() for word in (each.name, *each.aliases)}


@lru_cache(maxsize=8)
def _label_pattern(definitions: Definitions) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(known_labels(definitions), key=len, reverse=True)))
    return re.compile(f"({names})(?:girth|circumference|circ)?(?:in(?=..))?({_ANY_UNIT})?")


@lru_cache(maxsize=8)
def _typical_values(definitions: Definitions) -> dict[str, float]:
    from fleshfit.body.loading import load_model
    from fleshfit.measure.tape import Tape

    return Tape(load_model(), definitions).measure(load_model().template)
