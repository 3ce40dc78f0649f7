"""Dates and times as people spell them."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from recompute.errors import InputError, excerpt

DAY_FORMS = ("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y")
WORD_FORMS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%a %d %b %Y", "%A %B %d %Y")
CLOCK_FORMS = ("", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S %z")
# Seconds since 1970 lie in this range from 2001 to 2096, and so do milliseconds and the rest once scaled.
EPOCH_SECONDS = (1e9, 4e9)

_SLASHED = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d\d|\d{4})\b")


def spelt_date(text: str) -> str | None:
    """The ISO form of a date, such as `September 22, 2026`."""
    moment = parse_moment(text, day_first([text], "printed") if _SLASHED.match(text) else None)
    return moment.date().isoformat() if moment and moment.time() == datetime.min.time() else None


def day_first(texts: Iterable[str], where: str) -> bool | None:
    """Whether a column's dates such as 03/04/2026 start with the day. One of them must settle it."""
    example = None
    for text in texts:
        if match := _SLASHED.match(text):
            if max(int(match[1]), int(match[2])) > 12:
                return int(match[1]) > 12
            example = text if match[1].lstrip("0") != match[2].lstrip("0") else example
    if example:
        raise InputError(f"{where}: {excerpt(example)} may have the day or the month first. Write dates as 2026-03-04.")
    return None


def parse_moment(text: str, is_day_first: bool | None = None) -> datetime | None:
    """The moment in UTC, which is also what a time without a zone is taken to be."""
    if re.fullmatch(r"\d{10,19}(\.\d+)?", text):
        seconds = next(
            (s for s in (float(text) / 1000**n for n in range(4)) if EPOCH_SECONDS[0] <= s < EPOCH_SECONDS[1]), None
        )
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
    text = re.sub(r" ?(UTC|GMT)$", "", text)
    try:
        moment = _iso(text) or _by_form(text, is_day_first)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
    except OverflowError:
        return None


def _iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _by_form(text: str, is_day_first: bool | None) -> datetime | None:
    order = "%d{0}%m{0}" if is_day_first else "%m{0}%d{0}"
    slashed = [order.format(separator) + year for separator in "/-" for year in ("%Y", "%y")]
    forms = slashed if _SLASHED.match(text) else WORD_FORMS if re.search("[A-Za-z]{3}", text) else DAY_FORMS
    plain = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", " ", text).split())
    for day in forms:
        for clock in CLOCK_FORMS:
            try:
                return datetime.strptime(plain, day + clock)
            except ValueError:
                continue
    return None
