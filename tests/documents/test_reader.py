import io
from contextlib import closing

import pypdfium2
import pytest
from PIL import Image

import taskorder
from taskorder.documents import formats, reader
from taskorder.documents.formats import Source
from taskorder.documents.reader import Reader
from taskorder.documents.transcript import GRID
from taskorder.errors import InputError
from tests.support import papers

BILL = papers.pdf("Alder Tools", [(56, "Date"), (300, "Total")], [(56, "03/04/2026"), (300, "1234.50")])
TURN_CLOCKWISE = 6  # in EXIF


@pytest.fixture(scope="module")
def shared():
    with closing(Reader()) as own:
        yield own


@pytest.fixture
def read(shared):
    return lambda content, name="a.pdf": shared.read(Source.of(content, name))


def test_words_that_stand_above_each_other_do_so_in_the_text(read):
    _, labels, values, *_ = read(BILL).text.splitlines()
    assert labels.index("Total") == values.index("1234.50") > 20


def test_each_word_has_its_place_in_the_text_and_on_the_page(read):
    transcript = read(BILL)
    words = {transcript.text[word.start : word.end]: word for word in transcript.pages[0].words}
    assert words["1234.50"].left / GRID == pytest.approx(300 / 595, abs=0.005)
    assert words["1234.50"].top / GRID < 128 / 842 < words["1234.50"].bottom / GRID


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_page_on_its_side_is_read_and_drawn_upright(read, shared, degrees):
    document = pypdfium2.PdfDocument(BILL)
    document[0].set_rotation(degrees)
    content = papers.saved(document)
    turned, upright = read(content), read(BILL)
    assert (turned.text, turned.pages[0].words) == (upright.text, upright.pages[0].words)
    drawn = Image.open(io.BytesIO(shared.draw(Source.of(content, "a.pdf"), 0, turned.pages[0].quarter_turns)))
    assert drawn.height > drawn.width
    assert drawn.convert("L").crop((0, 0, drawn.width, drawn.height // 8)).getextrema()[0] < 100


def test_a_photo_is_read_the_way_up_that_its_camera_says(read):
    exif = Image.Exif()
    exif[274] = TURN_CLOCKWISE
    transcript = read(papers.picture_of(BILL, "JPEG", turn=90, exif=exif), "a.jpg")
    assert transcript.text.split() == ["Alder", "Tools", "Date", "Total", "03/04/2026", "1234.50"]
    assert transcript.pages[0].quarter_turns == 0


def test_ocr_reads_just_the_pages_without_text_of_their_own(read, shared):
    document = pypdfium2.PdfDocument(papers.pdf("Cover letter"))
    document.import_pages(pypdfium2.PdfDocument(papers.picture_of(BILL, "PDF")))
    content = papers.saved(document)
    assert shared.read_without_ocr(Source.of(content, "a.pdf")) is None
    transcript = read(content)
    first, second = ([transcript.text[word.start : word.end] for word in page.words] for page in transcript.pages)
    assert (first[:2], second[-1]) == (["Cover", "letter"], "1234.50")


def test_every_page_of_a_tiff_can_be_drawn(shared):
    pages = [Image.new("I;16", (40, 30), level) for level in (0, 30_000)]
    content = papers.encoded(pages[0], "TIFF", save_all=True, append_images=pages[1:])
    drawn = Image.open(io.BytesIO(shared.draw(Source.of(content, "a.tif"), 1, 0)))
    assert drawn.convert("L").getpixel((5, 5)) == pytest.approx(117, abs=2)


def test_a_text_file_may_be_in_any_usual_encoding(read):
    assert read("Müller\r\n12 €".encode("utf-16"), "a.txt").text == "Müller\n12 €"


@pytest.mark.parametrize(
    ("content", "name", "said"),
    [
        (papers.LOCKED, "a.pdf", "a.pdf is locked with a password"),
        (papers.DAMAGED, "a.pdf", "a.pdf is damaged"),
        (papers.picture_of(BILL)[:200], "a.png", "a.png is damaged"),
        (b"<html>Sign in</html>", "a.pdf", "a.pdf is damaged, or is not what its name says"),
        (papers.blank_pdf(), "a.pdf", "a.pdf is blank"),
        (papers.white_picture(300, 300), "a.png", "a.png is blank"),
        (b" \n", "a.txt", "a.txt is blank"),
        (b"", "a.pdf", "a.pdf is empty"),
        (papers.blank_pdf(201), "a.pdf", "more than 200 pages"),
        (papers.white_picture(11_000, 11_000), "a.png", "more than 120 million pixels"),
        (b"x " * 500_001, "a.txt", "more than 1,000,000 characters"),
        (b"PK\x03\x04", "a.docx", "a.docx is not a PDF, JPEG, PNG, TIFF or text file"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_a_file_that_cannot_be_read_is_told_why_and_harms_no_other(read, content, name, said):
    with pytest.raises(InputError, match=said):
        read(content, name)
    assert "Alder Tools" in read(BILL).text


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "a.pdf").open("wb") as file:
        file.truncate(formats.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than 50 MB"):
        Source.at(path)


def test_a_page_that_takes_too_long_ends_only_its_own_reading(monkeypatch):
    with closing(Reader()) as own:
        with monkeypatch.context() as patch, pytest.raises(InputError, match="too much time or memory"):
            patch.setattr(reader, "SECONDS_A_PAGE", 0.001)
            own.read(Source.of(BILL, "a.pdf"))
        assert "Alder Tools" in own.read(Source.of(BILL, "a.pdf")).text


def test_a_file_is_never_named_as_a_program():
    assert Source.of(BILL, "bill.bat").name == "bill.bat.pdf"


def test_a_table_names_documents_from_its_own_folder_and_a_bad_one_gets_a_note(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans/a.pdf").write_bytes(BILL)
    (tmp_path / "locked.pdf").write_bytes(papers.LOCKED)
    (tmp_path / "bills.csv").write_text("file,total\nscans\\a.pdf,1.50\nlocked.pdf,2.50\ngone.pdf,3.50\n,4.50\n")
    records = taskorder.read_records(tmp_path / "bills.csv", documents=["file"], numbers=["total"])
    assert ["Alder Tools" in text for text in records.texts()] == [True, False, False, False]
    assert ["locked.pdf is locked" in records.notes[0], "gone.pdf" in records.notes[1]] == [True, True]


@pytest.mark.parametrize(("content", "called"), [(BILL, "a PDF"), (papers.picture_of(BILL), "a picture")])
def test_a_document_that_is_given_as_a_table_is_called_what_it_is(tmp_path, content, called):
    (tmp_path / "bills.csv").write_bytes(content)
    with pytest.raises(InputError, match=f"bills.csv is {called}, not a table"):
        taskorder.read_records(tmp_path / "bills.csv")
