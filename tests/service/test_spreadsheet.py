import pytest

from service.spreadsheet import as_text_cell


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@acme hi", "\t=1", "\rx", " \n=1", "＝1"])
def test_what_would_be_a_formula_becomes_text(cell):
    assert as_text_cell(cell) == "'" + cell


@pytest.mark.parametrize("cell", ["", "good = bad", "-1", "+0.5", "2027-01-02"])
def test_other_cells_stay_as_they_are(cell):
    assert as_text_cell(cell) == cell
