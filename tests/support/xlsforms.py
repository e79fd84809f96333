"""Small XLSForms, written as text with a bar between cells."""

import io

import xlsxwriter

HOUSEHOLD = """
type | name | label::English (en) | label::Arabic (ar) | required | relevant | constraint | constraint_message | choice_filter | calculation | default | remark
start | start
select_one region | region | Region | المنطقة | yes
select_one town | town | Town in ${region} | البلدة | | | | | region=${region}
begin_group | home | Home | المنزل
integer | age | Age | العمر | yes | | . > 17 and . < 120 | Adults only.
calculate | senior | | | | | | | | if(${age} >= 65, 1, 0)
select_one yn | pension | Pension? | معاش؟ | yes | ${senior} = 1
select_one yn | tank | Water tank? | خزان؟ | yes | | | | | | no | ours
note | tip | Look at the tank's label. | انظر | | ${tank} = 'yes'
integer | litres | Litres | لتر | yes | ${tank} = 'yes'
end_group
begin_group | water | Water | الماء | | ${tank} = 'yes'
select_multiple source | sources | Sources | المصادر | yes | | not(selected(., 'unknown') and count-selected(.) > 1) | Not with others.
end_group
geopoint | place | Place | المكان | yes
begin_repeat | child | Child | طفل
text | child_name | Name | الاسم
end_repeat
select_one yn | again | Visit again? | زيارة؟ | | pulldata('a', 'b', 'c', ${town}) = 'x'
"""  # noqa: E501
CHOICES = """
list_name | name | label::English (en) | label::Arabic (ar) | region
yn | yes | Yes | نعم
yn | no | No | لا
region | n | North | شمال
region | s | South | جنوب
town | ash | Ash | آش | n
town | elm | Elm | إلم | s
source | piped | Piped water | أنابيب
source | well | Dug well, open | بئر
source | unknown | Does not know | لا أعرف
"""


def write(path, survey=HOUSEHOLD, choices=CHOICES):
    with xlsxwriter.Workbook(path) as book:
        for title, text in {"survey": survey, "choices": choices}.items():
            sheet = book.add_worksheet(title)
            for number, line in enumerate(text.strip().splitlines()):
                sheet.write_row(number, 0, [cell.strip() for cell in line.split("|")])
    return path


def as_bytes(**sheets):
    """Write sheets whose rows are dictionaries."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "strings_to_formulas": False}) as book:
        for title, rows in sheets.items():
            header = list(dict.fromkeys(key for row in rows for key in row))
            sheet = book.add_worksheet(title)
            for number, cells in enumerate([header, *([row.get(key, "") for key in header] for row in rows)]):
                sheet.write_row(number, 0, cells)
    return content.getvalue()


def as_rows(text):
    header, *rows = ([cell.strip() for cell in line.split("|")] for line in text.strip().splitlines())
    return [dict(zip(header, row, strict=False)) for row in rows]
