def test_the_latest_records_are_held_out(read):
    records = read("day,site\n13/01/2026,c\n25/12/2025,a\n02/02/2026,d\n01/01/2026,b\n")
    earlier, latest = records.split(2, seed=0)
    assert [row["site"] for row in earlier.answers()] == [["a"], ["b"]]
    assert [row["site"] for row in latest.answers()] == [["c"], ["d"]]


def test_without_a_date_the_split_is_seeded(read):
    records = read([{"report": f"report number {n}", "site": "a"} for n in range(50)])
    earlier, held_out = records.split(10, seed=1)
    assert sorted(earlier.texts() + held_out.texts()) == sorted(records.texts())
    assert held_out.texts() == records.split(10, seed=1)[1].texts() != records.split(10, seed=2)[1].texts()
