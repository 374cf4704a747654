"""Files as people save them give the posts of a clean file, or a message that names the cause."""

import gzip
import json
import os
import random
import tracemalloc
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest

from consumers.files import reader
from consumers.files.options import DateOrder, FileOptions
from consumers.files.reader import read_batches
from consumers.formats.decoder import Decoder
from consumers.formats.fields import Fields
from models.errors import MoodwireError

TEN = 1_798_884_000_000  # 2027-01-02 10:00 UTC
ISO = "2027-01-02T10:00:00Z"
CLEAN = f'id,text,created_at\n1,"café, ""good""\nday",{ISO}\n2,bad,{ISO}\n'
OBJECTS = [
    {"id": 1, "text": 'café, "good"\nday', "created_at": ISO},
    {"id": 2, "text": "bad", "created_at": ISO},
]
LINES = "".join(json.dumps(post, ensure_ascii=False) + "\n" for post in OBJECTS)
POSTS = [(str(post["id"]), post["text"], TEN) for post in OBJECTS]


@pytest.fixture(params=[7, 1 << 18], ids=["tiny pieces", "one piece"])
def read(request, tmp_path, monkeypatch):
    """Gives (id, text, time) for each post and {line: reason}, as a consumer with no settings reads them."""
    monkeypatch.setattr(reader, "SMALLEST_PIECE", request.param)
    monkeypatch.setattr(reader, "LARGEST_PIECE", request.param)

    def read(name, content=None, **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        found, faults, read.topics = [], {}, []
        for batch in read_batches(path, FileOptions(**options), 3):
            assert 0 < len(batch.records) == len(batch.lines) <= 3
            decoded = Decoder(options.get("fields", Fields())).decode(batch.records)
            posts, direct = decoded.posts, batch.decode().posts
            assert (direct.ids, direct.texts, direct.topics) == (posts.ids, posts.texts, posts.topics)
            assert direct.times.tolist() == posts.times.tolist()
            found += zip(posts.ids, posts.texts, posts.times.tolist(), strict=True)
            faults |= {batch.lines[record]: reason for record, reason in decoded.rejected}
            read.topics += posts.topics
        return found, faults

    return read


SAVED = {
    "clean.csv": CLEAN,
    "bom.CSV": "\ufeff" + CLEAN,
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "unended.csv": CLEAN.rstrip(),
    "semicolons.csv": "sep=;\n" + CLEAN.replace(",", ";").replace("é;", "é,"),
    "tabs.tsv": CLEAN.replace(",", "\t").replace("é\t", "é,"),
    "title.csv": 'Mentions, "March",,\nExported by: ann\n\n' + CLEAN,
    "title_like_a_column.csv": "Tweet,,\n" + CLEAN,
    "empty_rows.csv": CLEAN.replace("\n2", "\n\n,,\n  \n2") + ",,\n\n",
    "names.csv": CLEAN.replace("id,text,created_at", "Tweet ID, Full Text ,TIMESTAMP"),
    "joined.csv": CLEAN.replace("\n2", "\n\ufeffid,text,created_at\n2"),
    "float_ids.csv": CLEAN.replace("\n1,", "\n1.0,"),
    "no_suffix": CLEAN,
    "table.txt": CLEAN,
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "clean.jsonl": LINES,
    "windows.jsonl": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "names.jsonl": LINES.replace('"text"', '"Message"').replace("created_at", "Date"),
    "like_x.jsonl": LINES.replace('"text"', '"full_text"').replace("created_at", "date"),
    "packed": gzip.compress(LINES.encode()),
    "array.json": json.dumps(OBJECTS),
    "indented.json": "\ufeff" + json.dumps(OBJECTS, indent=2, ensure_ascii=False),
    "objects.json": "\n".join(json.dumps(post, indent=2) for post in OBJECTS),
    "page.json": json.dumps({"data": OBJECTS}, indent=1),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(read, name):
    assert read(name, SAVED[name]) == (POSTS, {})


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.json", "a.txt"])
def test_an_empty_file_has_no_posts(read, name):
    assert read(name, "") == read(name, "\n\n") == ([], {})


def test_each_line_of_plain_text_is_a_post(read):
    lines = ["[1] hello, message, there", "{sigh} no", '"quoted"', "null"]
    assert [text for _, text, _ in read("a.txt", "\r\n\r\n".join(lines))[0]] == lines


def test_prose_that_resembles_a_header_is_still_prose(tmp_path):
    lines = ["good day", "Time, content, love", "bad day", "so so"]
    (batch,) = batches_of(tmp_path, "a.txt", "\n".join(lines) + "\n")
    assert batch.decode().posts.texts == lines


@pytest.mark.parametrize("first", ["{broken", "[" * 50_000], ids=["broken", "deep"])
def test_json_lines_with_no_suffix_and_a_bad_first_line_lose_only_that_line(tmp_path, first):
    (batch,) = batches_of(tmp_path, "posts", f"{first}\n{LINES}")
    assert (len(batch.decode().posts), len(batch.decode().rejected)) == (2, 1)


def test_a_single_column_keeps_its_commas(read):
    assert [text for _, text, _ in read("a.csv", 'Text\ngood, really\n"a ""b"""\n')[0]] == [
        "good, really",
        'a "b"',
    ]


def test_named_columns_and_paths(read):
    options = {"text_column": "said", "id_column": "Key", "time_column": "at", "topic_column": "brand"}
    assert read("a.csv", f"text,Said,key,at,brand\nno,hi,7,{ISO}, Acme\n", **options) == (
        [("7", "hi", TEN)],
        {},
    )
    assert read.topics == ["Acme"]
    document = {"text": "no", "m": {"said": "hi"}, "key": 7, "at": TEN, "brand": ["a", "b"]}
    assert read("a.jsonl", json.dumps(document), **options | {"text_column": "m.said"}) == (
        [("7", "hi", TEN)],
        {},
    )
    assert read.topics == ["a;b"]
    assert read("a.tsv", "7\thi\n", header="id,text") == ([("7", "hi", -1)], {})
    assert read("a.jsonl", json.dumps(document), fields=Fields(text="m.said", time="at"))[0] == [
        ("", "hi", TEN)
    ]


def test_a_topic_key_counts_only_when_asked_for(read):
    content = '{"text": "a", "topic": "acme"}\n{"id_str": "1", "full_text": "b", "topic": "globex"}\n'
    read("a.jsonl", content)
    assert read.topics == ["", ""]
    read("a.jsonl", content, topic_column="topic")
    assert read.topics == ["acme", "globex"]


@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("Sat Jan 02 10:00:00 +0000 2027", {}),
        (TEN, {}),
        (TEN // 1000, {}),
        ("2027-01-02 02:00:00 -0800", {"timezone": "Asia/Tokyo"}),
        ("2027-01-02 11:00", {"timezone": "Europe/Paris"}),
        ("2027-01-02T11:00:00", {"timezone": "Europe/Paris"}),
        ("02/01/2027 10:00", {"date_order": DateOrder.DAY_FIRST}),
        ("1/2/27 10:00 AM", {"date_order": DateOrder.MONTH_FIRST}),
        ("2027/01/02 10:00", {}),
        ("Jan 2, 2027, 10:00 AM", {}),
        ("Sat, 02 Jan 2027 12:00:00 GMT+0200", {}),
        ("Sat Jan 02 02:00:00 PST 2027", {"timezone": "America/Los_Angeles"}),
        ("2027-01-02 10:00:00 +0000 UTC", {}),
        ("2027-01-02 11:00:00 +0100 CET", {}),
        ("46389.4166666667", {}),
    ],
)
def test_times(read, written, options):
    assert read("a.csv", f'text,date\nhi,"{written}"\n', **options) == ([("", "hi", TEN)], {})
    lines = (
        json.dumps({"text": "hi", "created_at": ISO})
        + "\n"
        + json.dumps({"text": "hi", "created_at": written})
    )
    assert read("a.jsonl", lines, **options) == ([("", "hi", TEN)] * 2, {})


def test_date_and_time_in_two_columns_are_one_time(read):
    assert read("a.csv", "date,time,tweet\n2027-01-02,10:00:00,hi\n")[0] == [("", "hi", TEN)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,date\na,13/01/2027\nb,01/02/2027\n", "a.csv, line 3: '01/02/2027'.*--date-order"),
        ("a.jsonl", LINES + '{"text": "b", "created_at": "1.2.27"}', "line 3.*--date-order"),
        ("a.csv", "text,date\na,2 Jan 2027 10:00 IST\n", "line 2.*--timezone"),
        ("a.csv", CLEAN.encode("cp1252"), "line 2: not UTF-8.*--encoding"),
        ("a.txt", "good\ncafé".encode("cp1252"), "line 2: not UTF-8.*--encoding"),
        ("a.jsonl", LINES.encode("utf-16"), "not UTF-8.*--encoding"),
        ("a.csv", "key,type,said\n1,tweet,hi\n2,reply,ho\n", "'key', 'type', 'said'.*--text-column"),
        ("a.csv", "key;said\n1;hi\n", "'key', 'said'.*--text-column"),
        ("a.json", '[{"text": "a"},\n{"text": b}]', "line 2: broken JSON"),
        ("a.json", '[{"text": "a"},', "never closed"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-9], "gzip data is damaged"),
        ("a.xlsx", b"PK\x03\x04 and no more", "not an xlsx workbook"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "old or password-protected Excel"),
        ("missing.csv", None, "missing.csv: No such file"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_concerns_the_whole_file_stops_it_with_cause_and_remedy(read, name, content, message):
    with pytest.raises(MoodwireError, match=message):
        read(name, content)


def test_an_array_that_outgrows_the_stack_stops_the_file(tmp_path):
    (path := tmp_path / "a.json").write_text('[{"a":' + "[" * 20_000_000)
    with pytest.raises(MoodwireError, match="line 1: broken JSON: nested too deeply"):
        list(read_batches(path, FileOptions(), 3))


@pytest.mark.parametrize(
    "shape",
    [
        lambda post: {"data": [post]},
        lambda post: {"data": post},
        lambda post: {"statuses": [post]},
        lambda post: post | {"user": {"screen_name": "ann"}},
        lambda post: post,
    ],
    ids=["page", "frame", "statuses", "v1.1", "plain"],
)
@pytest.mark.parametrize(
    ("written", "options"),
    [
        ("2027-01-02 11:00", {"timezone": "Europe/Paris"}),
        ("2027-01-02 10:00", {"timezone": "UTC", "fields": Fields(timezone="Europe/Paris")}),
        ("02/01/2027 10:00", {"date_order": DateOrder.DAY_FIRST}),
        (ISO, {"timezone": "Europe/Paris"}),
    ],
)
def test_options_for_times_apply_inside_any_payload(read, shape, written, options):
    text = 'it says "created_at": "2027-01-02 11:00"'
    line = json.dumps(shape({"id": "1", "text": text, "created_at": written}))
    assert read("a.jsonl", line, **options) == ([("1", text, TEN)], {})


def test_a_record_with_none_of_the_paths_in_fields_is_read_by_the_usual_names(read):
    line = json.dumps({"Tweet ID": "1", "Tweet": "good", "Date": ISO})
    assert read("a.jsonl", line, fields=Fields(text="m.said", id="m.key")) == ([("1", "good", TEN)], {})


@pytest.mark.parametrize("option", ["timezone", "encoding", "text_column", "time_column", "topic_column"])
@pytest.mark.parametrize("name", ["clean.csv", "clean.jsonl"])
def test_a_wrong_option_is_named(read, name, option):
    with pytest.raises(MoodwireError, match=f"--{option.replace('_', '-')}"):
        read(name, SAVED[name], **{option: "wrong"})


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_read(read, encoding):
    assert read("a.csv", CLEAN.encode(encoding), encoding=encoding) == (POSTS, {})


def test_a_bad_row_has_its_line_and_spoils_no_other(read):
    rows = [
        "1,one,",
        "2,a,b,c",
        '3,"open,',
        "4,two,",
        '5,"th\nree",',
        "6,x,May",
        '7,"Four" he said,',
        "8",
        '9,"cut',
    ]
    posts, faults = read("a.csv", "id,text,date\n" + "\n".join(rows))
    assert [text for _, text, _ in posts] == ["one", "two", "th\nree", '"Four" he said']
    assert list(faults) == [3, 4, 8, 10, 11]
    assert "quote" in faults[4] and "'May' is not a date" in faults[8]


def test_quotes_in_tsv_that_was_never_quoted_are_text(read):
    texts = ['"never closed', "plain", '"Good" she said']
    assert [
        text for _, text, _ in read("a.tsv", "id\ttext\n" + "".join(f"1\t{t}\n" for t in texts))[0]
    ] == texts


def test_a_bad_json_line_has_its_line_and_spoils_no_other(read):
    posts, faults = read(
        "a.jsonl", b'{"cut\n\n{"text": "caf\xe9"}\n{"text": "a", "created_at": "May"}\n' + LINES.encode()
    )
    assert (posts, list(faults)) == (POSTS, [1, 3, 4])
    assert "--encoding" in faults[3]


def test_two_stray_quotes_in_tsv_swallow_no_rows(read):
    posts, faults = read("a.tsv", 'id\ttext\n1\t"I said\n\n2\tplain\n3\t6 ft 2"\n4\t"two\nlines"\n')
    assert ([text for _, text, _ in posts], faults) == (['"I said', "plain", '6 ft 2"', "two\nlines"], {})


@pytest.mark.parametrize(
    "lost", ["5.7e17", "570,306,133,677,761,000", "570306133677761000.00", "####", "#REF!"]
)
def test_what_a_sheet_shows_in_place_of_an_id_makes_no_duplicates(read, lost):
    first, second = (post_id for post_id, _, _ in read("a.csv", f"id;text\n{lost};a\n{lost};b\n")[0])
    assert first != second or first == ""


@pytest.mark.parametrize("rounded", ["5.7E+17", "5,70306E+17", "570306133677761000", "570306133677761024.0"])
def test_rounded_ids_never_make_different_posts_duplicates(read, rounded):
    lines = "".join(json.dumps({"id": rounded, "text": text}) + "\n" for text in "ab")
    for posts, _ in (read("a.csv", f"id;text\n{rounded};a\n{rounded};b\n"), read("a.jsonl", lines)):
        first, second = (post_id for post_id, _, _ in posts)
        assert first != second or first == ""


def test_a_repeat_whose_real_id_ends_in_zeros_is_still_a_repeat(read):
    first, second = read("a.csv", "id,text\n" + "570306133677761000,a\n" * 2)[0]
    assert first == second and first[0]


def test_a_json_id_that_ends_in_zeros_among_exact_ones_stays_exact(read):
    ids = ["570306133677760513", "570306133677761000"]
    posts, _ = read("a.jsonl", "".join(json.dumps({"id": each, "text": "a"}) + "\n" for each in ids))
    assert [post_id for post_id, _, _ in posts] == ids


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_workbook_is_read_from_the_sheet_that_has_posts(read, tmp_path):
    ten = datetime(2027, 1, 2, 10)
    rows = [
        ["Export"],
        [],
        ["ID", "Tweet", "Date"],
        [1, POSTS[0][1], ten],
        [],
        [2.0, "bad", ten],
        [5.7e17, 42],
    ]
    save_workbook(tmp_path / "a.xlsx", Notes=[["nothing"]], March=rows)
    assert read("a.xlsx") == ([*POSTS, ("", "42", -1)], {})


def test_a_workbook_with_two_sheets_of_posts_asks_which(read, tmp_path):
    save_workbook(tmp_path / "a.xlsx", March=[["text"], ["a"]], April=[["text"], ["b"]])
    with pytest.raises(MoodwireError, match=r"'March', 'April'.*--sheet"):
        read("a.xlsx")
    assert read("a.xlsx", sheet="april")[0] == [("", "b", -1)]


def batches_of(tmp_path, name, content, size=1000):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_batches(tmp_path / name, FileOptions(), size)


@pytest.mark.parametrize("length", [100_001, 2 << 20, 20 << 20])
@pytest.mark.parametrize(
    ("name", "head", "row"),
    [("a.csv", "id,text\n", "1,%s\n"), ("a.jsonl", "", '{"text":"%s"}\n'), ("a.txt", "", "%s\n")],
)
def test_a_row_past_a_limit_is_rejected_and_the_next_is_read(tmp_path, name, head, row, length):
    batches = list(batches_of(tmp_path, name, head + row % "a" + row % ("x" * length) + row % "b"))
    assert [text for batch in batches for text in batch.decode().posts.texts] == ["a", "b"]
    (reason,) = [rejected.reason for batch in batches for rejected in batch.decode().rejected]
    assert "limit" in reason


def test_a_page_larger_than_a_record_is_split(tmp_path):
    page = {"data": [{"id": str(number), "text": "x" * 3000} for number in range(500)]}
    assert (
        sum(len(batch.decode().posts) for batch in batches_of(tmp_path, "a.jsonl", json.dumps(page))) == 500
    )


def test_json_lines_are_records_as_they_are_and_progress_ends_at_one(tmp_path):
    (batch,) = batches_of(tmp_path, "a.jsonl", LINES)
    assert (batch.records, batch.progress) == (LINES.encode().splitlines(), 1)


@pytest.mark.parametrize(
    ("name", "head", "row", "end"),
    [
        ("a.csv", "id,text\n", "1,%s\n", ""),
        ("a.jsonl", "", '{"text":"%s"}\n', ""),
        ("a.json", "[", '{"text":"%s"},', "]"),
    ],
)
def test_ten_times_the_rows_take_no_more_memory(tmp_path, name, head, row, end):
    peaks = []
    for rows in (1000, 10_000):
        batches = batches_of(tmp_path, name, head + row % ("x" * 1000) * rows + end)
        tracemalloc.start()
        assert sum(map(len, batches)) == rows
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.timeout(20)
@pytest.mark.parametrize(("head", "row"), [("", "%s\n"), ("", '{"text": "%s"}\n'), ("id,text\n", "1,%s\n")])
def test_a_slow_pipe_gives_each_row_as_it_arrives(monkeypatch, head, row):
    reading_end, writing_end = os.pipe()
    with os.fdopen(reading_end) as stdin, os.fdopen(writing_end, "w", buffering=1) as pipe:
        monkeypatch.setattr("sys.stdin", stdin)
        batches = read_batches(Path("-"), FileOptions(), 1000)
        pipe.write(head)
        for text in ("one", "two"):
            pipe.write(row % text)
            assert next(batches).decode().posts.texts == [text]


def test_damaged_files_give_posts_or_a_message_and_never_crash(read):
    dice = random.Random(6)
    splinters = [
        b'"',
        b",",
        b"\n",
        b"\r",
        b"\x00",
        b"\xff",
        b"[",
        b"{",
        b"]",
        b"\\",
        b"\t",
        b"\\ud83d",
        b"9" * 30,
    ]
    outcomes = set()
    for _ in range(500):
        name = dice.choice(list(SAVED))
        content = SAVED[name] if isinstance(SAVED[name], bytes) else SAVED[name].encode()
        for _ in range(dice.randint(1, 4)):
            at = dice.randrange(len(content) + 1)
            content = content[:at] + dice.choice(splinters) + content[at + dice.choice((0, 1, 5)) :]
        try:
            outcomes.add("bad rows" if read(name, content)[1] else "posts")
        except MoodwireError:
            outcomes.add("message")
    assert outcomes == {"posts", "bad rows", "message"}
