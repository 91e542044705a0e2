"""How large a table may be. Each limit is far above a real study, and stops a wrong file before it fills memory."""

from wdbc_cli.errors import InputError

LIMITS = {
    "rows": 2_000_000,
    "columns": 60_000,
    "cells": 100_000_000,
    "characters in a line": 5_000_000,
    "megabytes": 1_000,
    "megabytes of workbook or ARFF data": 200,
}


def check_limit(source: str, amount: float, unit: str) -> None:
    if amount > LIMITS[unit]:
        raise InputError(f"{source} has more than {LIMITS[unit]:,} {unit}, which is the limit. Use a part of it.")


def check_shape(source: str, rows: int, columns: int) -> None:
    check_limit(source, rows, "rows")
    check_limit(source, columns, "columns")
    check_limit(source, rows * columns, "cells")
