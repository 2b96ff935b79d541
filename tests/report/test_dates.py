from datetime import date, datetime

import pytest

from targetscope import TargetscopeError
from targetscope.report.dates import parse_dates, without_clock


def parsed(*values, order=None):
    spellings = list(map(without_clock, values))
    return list(map(parse_dates(spellings, order, "when").get, spellings))


@pytest.mark.parametrize(
    "spelling",
    [
        "2018-07-31",
        "2018/7/31",
        "2018-07-31T23:59:01.123Z",
        "2018-07-31 23:35:52 -0800",
        "31-Jul-18",
        "31 JULY 2018",
        "July 31st, 2018 at 9:05 pm",
        "Tue Jul 31 20:19:24 +0000 2018",
        "Tue, 31 Jul 2018 20:19:24 GMT",
        "31.07.2018",
        "31/7/18",
        "7/31/18 9:05 PM",
        "2018年7月31日",
        "20180731",
        43312.5,
        1533038400,
        1533038400000,
        datetime(2018, 7, 31, 23),
    ],
)
def test_one_day_as_people_spell_it(spelling):
    assert parsed(spelling) == [date(2018, 7, 31)]


def test_a_month_is_its_first_day():
    assert set(parsed("2018-07", "July 2018", "07/2018", "Jul-2018")) == {date(2018, 7, 1)}


def test_one_clear_date_settles_the_order_of_the_column():
    assert parsed("01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert parsed("01/02/2024", "02/13/2024")[0] == date(2024, 1, 2)


def test_an_ambiguous_column_is_asked_about():
    with pytest.raises(TargetscopeError, match=r"--date-order dmy \(2024-02-01\) or mdy \(2024-01-02\)"):
        parsed("03/03/2024", "01/02/2024")
    with pytest.raises(TargetscopeError, match="mixes"):
        parsed("13/02/2024", "02/13/2024")
    assert parsed("01/02/2024", order="mdy") == [date(2024, 1, 2)]


def test_nothing_is_filled_in():
    assert set(parsed("", "n/a", "5", "May", "31 July", "Jul-18", "Monday", "31/31/2018", "12:30")) == {None}
