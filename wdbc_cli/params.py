"""Every parameter, with its type, default and meaning. `params.yaml` and its manual page are written from this."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _listed(value: Any) -> Any:
    """Let one value stand for a list of one."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


def _markers(value: Any) -> Any:
    """Let a plain list stand for the markers of every column."""
    return value if isinstance(value, dict) else {"*": value} if _listed(value) else {}


Words = Annotated[list[str], BeforeValidator(_listed)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class MeasurementParams(Section):
    columns: Words = Field(min_length=1)
    cost: float = Field(1.0, ge=0)


class DataParams(Section):
    """The table, and what its columns are."""

    path: str | None = Field(None, description="CSV, TSV, xlsx or ARFF file, relative to this file; null is WDBC")
    sheet: str | None = Field(None, description="The sheet of a workbook that holds several tables")
    columns: Words = Field([], description="Column names, for a file with no header")
    target: str | None = Field(None, description="The column that holds the diagnosis")
    positive: Words = Field([], description="The value or values of the target that mean the disease")
    id: str | None = Field(None, description="The column that names each row; rows with one id share a fold")
    group: str | None = Field(None, description="A column whose equal values share a fold, such as the patient")
    drop: Words = Field([], description="Columns to leave out")
    categorical: Words = Field([], description="Columns whose values are codes, not amounts")
    missing: Annotated[dict[str, Words], BeforeValidator(_markers)] = Field(
        {}, description='More markers of a missing cell, by column: {glucose: [0], "*": [-9]}'
    )
    complete_cases: bool = Field(False, description="Leave out rows with a missing cell, in place of imputing")
    cheap: Words = Field([], description="Columns or measurements that are always taken; WDBC: radius and area")
    measurements: dict[str, MeasurementParams] = Field(
        {}, description="Columns paid for together: {blood: {columns: [a, b], cost: 9}}; any other column costs 1"
    )
