from mtwhy.report.terminal import table


def test_columns_line_up_where_characters_are_two_cells_wide():
    assert table(["System", "BLEU"], [["系统一二三", "7.0"], ["b", "31.5"]]).splitlines() == [
        "System        BLEU",
        "----------  ------",
        "系统一二三     7.0",
        "b             31.5",
    ]


def test_a_table_without_rows_keeps_its_header():
    assert table(["A", "B"], []) == "A      B\n---  ---"
