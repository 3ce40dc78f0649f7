"""Dates and times as people spell them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import chain

from recompute.errors import InputError, excerpt

DAY_FORMS = ("%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y")
WORD_FORMS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%a %d %b %Y", "%A %B %d %Y")
CLOCK_FORMS = ("", " %H:%M:%S", " %H:%M:%S.%f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", " %H:%M:%S %z")
# Seconds since 1970 lie in this range from 2001 to 2096, and so do milliseconds and the rest once scaled.
EPOCH_SECONDS = (1e9, 4e9)
# A spreadsheet counts days from here.
SPREADSHEET_EPOCH = datetime(1899, 12, 30)

_SLASHED = re.compile(r"(\d\d?)[/-](\d\d?)[/-](\d\d|\d{4})\b")


class MomentParser:
    """Reads one column's moments, in UTC, which is also what a time without a zone is taken to be."""

    def __init__(self, texts: Iterable[str], where: str) -> None:
        order = "%d{0}%m{0}" if _is_day_first(texts, where) else "%m{0}%d{0}"
        self._slashed = [order.format(separator) + year for separator in "/-" for year in ("%Y", "%y")]
        self._last_form: list[str] = []

    def parse(self, text: str) -> datetime | None:
        if re.fullmatch(r"\d{10,19}(\.\d+)?", text):
            return _from_epoch(float(text))
        if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
            return SPREADSHEET_EPOCH + timedelta(milliseconds=round(float(text.replace(",", ".")) * 86_400_000))
        text = re.sub(r" ?(UTC|GMT)$", "", text)
        try:
            moment = _from_iso(text) or self._from_form(text)
            return moment.astimezone(UTC).replace(tzinfo=None) if moment and moment.tzinfo else moment
        except OverflowError:
            return None

    def _from_form(self, text: str) -> datetime | None:
        days = self._slashed if _SLASHED.match(text) else WORD_FORMS if re.search("[A-Za-z]{3}", text) else DAY_FORMS
        plain = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)\b|,", " ", text).split())
        for form in chain(self._last_form, (day + clock for day in days for clock in CLOCK_FORMS)):
            with suppress(ValueError):
                moment = datetime.strptime(plain, form)
                self._last_form = [form]
                return moment
        return None


def spelt_date(text: str) -> str | None:
    """The ISO form of a date, such as `September 22, 2026`."""
    moment = MomentParser([text], "printed").parse(text)
    return moment.date().isoformat() if moment and moment.time() == datetime.min.time() else None


def _is_day_first(texts: Iterable[str], where: str) -> bool:
    """Whether a column's dates such as 03/04/2026 start with the day. One of them must settle it."""
    example = None
    for text in texts:
        if match := _SLASHED.match(text):
            first, second = int(match[1]), int(match[2])
            if max(first, second) > 12:
                return first > 12
            example = text if first != second else example
    if example:
        raise InputError(f"{where}: {excerpt(example)} may have the day or the month first. Write dates as 2026-03-04.")
    return False


def _from_epoch(count: float) -> datetime | None:
    for seconds in (count / 1000**power for power in range(4)):
        if EPOCH_SECONDS[0] <= seconds < EPOCH_SECONDS[1]:
            return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
    return None


def _from_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None
