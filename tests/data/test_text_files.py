import csv
import gzip
import io
import sys

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bayescut import InputError
from bayescut.io.formats import delimited
from bayescut.io.inputs import load_marker, load_points, load_values
from bayescut.io.options import File
from bayescut.io.tables import open_table
from bayescut.io.wide import load_matrix

CLEAN = "id,x,label\n1,-1.5,NR\n2,0.25,NR\n3,1234.5,R\n4,7,R\n"
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ACCENTED = CLEAN.replace("id", "Größe µg ±")

FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned by spaces": CLEAN.replace(",", "   "),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": 'x,label\n"-1,5",NR\n"0,25",NR\n"1234,5",R\n7,R\n',
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": EUROPEAN.replace("1234", "1.234"),
    "thousands spaces": EUROPEAN.replace("1234", "1\u202f234"),
    "thousands apostrophes": CLEAN.replace("1234", "1'234"),
    "byte-order mark": "\ufeffx,label\n-1.5,NR\n0.25,NR\n1234.5,R\n7,R\n",
    "UTF-16": ACCENTED.replace(",", "\t").encode("utf-16"),
    "cp1252": ACCENTED.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("NR\n", "NR\r", 1).replace("R\n", "R\r\n", 1),
    "no last line end": CLEAN.rstrip(),
    "titles": 'Study 7, final\n"Exported\ntoday",by,me,at,noon\nAnalyte,x\n\n' + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "starts at B4": ",,,\n" * 3 + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "empty columns": CLEAN.replace(",", ",,").replace("\n", ",\n"),
    "separator after each row": CLEAN.replace("R\n", "R,\n"),
    "empty rows": CLEAN.replace("\n2,", "\n\n,,\n  \n2,"),
    "empty rows at the end": CLEAN + ",,\n\n  \n",
    "names in another case": CLEAN.replace("x,label", " X ,Label "),
    "labels in another case": CLEAN.replace("7,R", "7, r "),
    "a full stop after a label": CLEAN.replace("7,R", "7,R."),
    "space before quotes": 'x, "a, b", label\n-1.5, "", "NR"\n.25, , NR\n1234.5, , R\n7, , "R"\n',
    "stray quote": CLEAN.replace("\n2,", '\n2" tall,'),
    "line break in a cell": CLEAN.replace("\n2,", '\n"two\nlines",'),
    "R's row names": CLEAN.replace("id,", "").replace(",", "\t"),
    "Unicode minus": CLEAN.replace("-", "\u2212"),
    "full-width digits": CLEAN.replace("7", "\uff17"),
    "percent": "x,label\n-1.5%,NR\n0.25 %,NR\n1234.5%,R\n7%,R\n",
    "exponents": CLEAN.replace("1234.5", "1.2345E+03"),
}


@pytest.fixture(params=["small", "large"])
def size(request, monkeypatch):
    """A large file takes another route, which every form must survive too."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)


@pytest.mark.usefixtures("size")
@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(read, form):
    marker = read(FORMS[form])
    assert marker.values.tolist() == [-1.5, 0.25, 1234.5, 7]
    assert marker.is_positive.tolist() == [False, False, True, True]
    assert (marker.positive, marker.negative) == ("R", "NR")
    assert (marker.rows.read, marker.rows.used) == (4, 4)


@pytest.mark.usefixtures("size")
@pytest.mark.parametrize("cell", ["", " ", "NA", "n/a", "#N/A", ".", "NaN", "#DIV/0!", "<NA>"])
def test_missing_cells_are_counted(read, cell):
    marker = read(CLEAN + f"5,{cell},R\n6,3,{cell}\n")
    assert marker.values.tolist() == [-1.5, 0.25, 1234.5, 7]
    assert marker.rows.read == 6
    assert marker.rows.dropped == {"missing value": 1, "missing outcome": 1}


@pytest.mark.usefixtures("size")
def test_blank_short_and_annotating_rows_are_counted(read):
    marker = read("x,label\nmg/l,\n1,NR\n\n,\n2\n3,R\nSource: the laboratory\n")
    assert (marker.rows.read, marker.rows.used, marker.values.tolist()) == (5, 2, [1, 3])
    assert marker.notes == ("Empty rows, not counted as read: 2.",)


def test_a_short_row_in_use_is_noted(read):
    [note] = read("label,x,z\nR,1,2\nNR,3\nfootnote\n").notes
    assert "fewer cells than the header: 1, first row 3" in note


REFUSED = {
    "empty": ("", "it is empty"),
    "blank": ("\n \n", "it is empty"),
    "header only": ("x,label\n", "no rows of data"),
    "wrong column": ("y,label\n1,R\n", r"no column 'x'.*'y', 'label'"),
    "third label": (CLEAN + "5,3,maybe\n", r"'R' \(2 rows\), 'maybe'.*row 6.*--ignore maybe"),
    "one class": ("x,label\n1,R\n2,R\n", r"only one class, 'R' \(2 rows\)"),
    "all missing": ("x,label\n,R\n,NR\n", "no row to analyse.*2 left out: missing value"),
    "text": (CLEAN + "5,high,R\n", r"row 6 has 'high'.*--missing high"),
    "a power is not its digits": (CLEAN + "5,10²,R\n", "row 6 has '10²'"),
    "brackets": (CLEAN + "5,(2.5),R\n", r"row 6 has '\(2.5\)'. Write each as a plain"),
    "two numbers": (CLEAN + "5,1 2,R\n", "row 6 has '1 2'"),
    "a date": (EUROPEAN + "5;1.2.2024;R\n", "row 6 has '1.2.2024'"),
    "lone 1,234": ('x,label\n"1,234",R\n5,NR\n', r"row 2 has '1,234'.*--decimal"),
    "lone 1.234": ("x;label\n987;NR\n1.234;R\n", r"row 3 has '1.234'.*--decimal"),
    "950 beside 1.200": ("x\tlabel\n950\tNR\n1.200\tR\n", r"row 3 has '1.200'.*--decimal"),
    "codes with a point": ("x;icd;label\n950;250.1;NR\n>1.200;401.9;R\n", "--decimal"),
    "lists with a comma": ("x;drugs;label\n950;1,2;NR\n1,200;3;R\n", "--decimal"),
    "both marks": ("x;label\n1.25;R\n1,5;NR\n", r"row 2 has '1.25', row 3 has '1,5'.*--decimal"),
    "one slip": ('x,label\n1.234,R\n2.345,R\n"1,5",NR\n', "--decimal"),
    "some percent": ("x,label\n45%,R\n0.5,NR\n", r"row 2 has '45%', row 3 has '0.5'"),
    "one name twice": ("x,x,label\n1,2,R\n3,4,NR\n", r"named 'x' in row 1.*'#1', '#2'"),
    "total as a label": (CLEAN + ",1240.25,Total\n", r"Row 6.*'Total'.*--footer-rows 1"),
    "total with a label": (CLEAN + "Total,1240.25,R\nSD,3,R\n", r"Row 6.*--footer-rows 2"),
    "long row": ("label,x\nR,1\nNR,1,5\n", "Row 3 .* has 3 cells"),
    "all rows long": ("id,x,label\na,1,5,R\nb,2,5,NR\n", "Row 2 .* has 4 cells"),
    "open quote": (CLEAN.replace("\n2,", '\n"2,'), "Row 3 .* quotation mark"),
    "not a table": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "not a table"),
    "cut-off gzip": (gzip.compress(CLEAN.encode())[:30], "damaged"),
}


@pytest.mark.usefixtures("size")
@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_cause_and_the_fix(read, case, refused):
    content, message = REFUSED[case]
    with refused(message):
        read(content)


@pytest.mark.parametrize(
    ("case", "options", "values", "dropped"),
    [
        ("lone 1,234", {"decimal": ","}, [1.234, 5], {}),
        ("lone 1,234", {"decimal": "."}, [1234, 5], {}),
        ("lone 1.234", {"decimal": ","}, [987, 1234], {}),
        ("950 beside 1.200", {"decimal": ","}, [950, 1200], {}),
        ("950 beside 1.200", {"decimal": "."}, [950, 1.2], {}),
        ("both marks", {"decimal": ","}, [1.25, 1.5], {}),
        ("both marks", {"decimal": "."}, [1.25, 1.5], {}),
        ("one name twice", {"x": "#2"}, [2, 4], {}),
        ("third label", {"ignore": "Maybe"}, None, {"ignored label 'Maybe'": 1}),
        ("text", {"missing": ["high"]}, None, {"missing value": 1}),
        ("total as a label", {"footer_rows": 1}, None, {"footer": 1}),
        ("total as a label", {"ignore": ["Total"]}, None, {"ignored label 'Total'": 1}),
        ("total with a label", {"footer_rows": 0}, [-1.5, 0.25, 1234.5, 7, 1240.25, 3], {}),
    ],
)
def test_the_named_option_settles_it(read, case, options, values, dropped):
    marker = read(REFUSED[case][0], **options)
    assert marker.values.tolist() == (values or [-1.5, 0.25, 1234.5, 7])
    assert marker.rows.dropped == dropped
    assert marker.rows.read == marker.rows.used + sum(dropped.values())


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("x,label\n1.234,R\n5,NR\n", [1.234, 5]),
        ("x\tlabel\n1.234\tR\n5\tNR\n", [1.234, 5]),
        ("x;z;label\n1,234;0,5;R\n5;1;NR\n", [1.234, 5]),
        ("x;z;label\n1.234;0.5;R\n5;1;NR\n", [1.234, 5]),
        ("x,label\n1.234,R\n999,NR\n", [1.234, 999]),
        ("x,label\n1.234,R\n950,NR\n0.125,R\n", [1.234, 950, 0.125]),
        ("x,label\n1.234,R\n950,NR\n1000,R\n", [1.234, 950, 1000]),
        ("x,label\n123.456,R\n150,NR\n", [123.456, 150]),
        ("x;label\n1,234;R\n0,125;NR\n", [1.234, 0.125]),
        ('x,label\n"1,234",R\n"1,234,567",NR\n', [1234, 1234567]),
        ("x;z;label\n1,234;0,5;R\n1,234,567;1;NR\n", [1234, 1234567]),
        ('x,label\n"1,234",R\n2.5,NR\n', [1234, 2.5]),
    ],
)
def test_three_digits_after_a_mark_follow_the_evidence(read, content, values):
    assert read(content).values.tolist() == values


def test_a_total_row_is_no_class_and_no_new_value(save, refused):
    path = save("a,b,label\n1,2,u\n3,4,v\n4,6,Total\n")
    with refused("--footer-rows 1", "footer_rows=1)"):
        load_points(["a", "b"], "label", data=path)
    with refused("--footer-rows 1", "footer_rows=1)"):
        load_values("a", data=path)


def test_a_footnote_with_separators(read, refused):
    content = CLEAN + "5,1,R\n6,2,R\nSee Smith, Jones, Lee, and others\n\n"
    with refused(r"Row 8 .* 4 cells.*--footer-rows 1", "footer_rows=1)"):
        read(content)
    assert read(content, footer_rows=1).rows.dropped == {"footer": 1}


def test_total_as_a_category_is_data(read):
    assert read("op,x,label\nTotal,1,R\nPartial,2,NR\nTotal,3,R\n").rows.used == 3


def test_one_column_with_decimal_commas(save):
    values = load_values("x", data=save("x\n1,5\n\n2\n")).values
    np.testing.assert_array_equal(values, [1.5, np.nan, 2])


def test_symbols_in_utf8_are_not_taken_for_cp1252(read):
    assert read("x;label\n0.44;R\n0.68;€\n0.14;€\n0.5;R\n½;\n").negative == "€"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@given(words=st.lists(st.sampled_from(["0.44;", "€ ", "½;", "µg", "± ", "\n", "Größe", ";;;"])))
def test_the_usual_encodings_need_no_option(encoding, words):
    text = "".join(words)
    assert delimited._as_utf8(text.encode(encoding), File("-"))[0] == text.encode()


def test_spss_writes_zero_without_its_digit(read):
    marker = read("x;label\n,5;,00\n1,5;1,00\n", positive=None)
    assert (marker.values.tolist(), marker.negative, marker.positive) == ([0.5, 1.5], 0, 1)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8-sig", "UTF-16LE"])
def test_a_named_encoding(read, encoding):
    assert read(CLEAN.replace("NR", "Да").encode(encoding), encoding=encoding).negative == "Да"


def test_stated_layout(read):
    marker = read(
        "x:label\n9:R\nx:label\n1:R\n-999.0:R\n2:NR\n", separator=":", header_row=3, missing=[-999]
    )
    assert marker.values.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheet": "a"}, "no effect"),
        ({"encoding": "klingon"}, "klingon"),
        ({"decimal": ";"}, "decimal must be"),
        ({"separator": ";;"}, "one character"),
        ({"header_row": 0}, "whole number"),
        ({"header_row": 99}, "Row 99"),
        ({"footer_rows": 99}, "no rows"),
        ({"ignore": ["RR"]}, "No row .* 'RR'"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_no_such_file(tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        open_table(tmp_path / name)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(EUROPEAN.encode("utf-16"))))
    marker = load_marker("x", "label", data="-", positive="R")
    assert (marker.values.tolist(), marker.source) == ([-1.5, 0.25, 1234.5, 7], None)


@pytest.mark.parametrize(
    ("last", "value"),
    [(b"<0.5,R", np.nextafter(0.5, 0)), (b'"1,234.5",R', 1234.5), (b"3,R\n4,\xa0", 3)],
)
def test_a_surprise_at_the_end_of_a_large_file(save, last, value):
    path = save(b"x,label\n" + b"1.5,NR\n" * 110_000 + last, "data [1].csv")
    marker = load_marker("x", "label", data=path, positive="R")
    assert (marker.rows.used, marker.values[0], marker.values[-1]) == (110_001, 1.5, value)


@given(
    rows=st.lists(
        st.tuples(st.floats(allow_nan=False), st.text('ab ,;|\t"\n', max_size=6)), min_size=1
    ),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    large=st.booleans(),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path_factory, rows, separator, mark, large):
    # With two columns, such a note cannot be told from rows between stray quotation marks.
    assume(not any(separator in note and "\n" in note for _, note in rows))
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with path.open("w", newline="") as handle:
        cells = [(note, repr(x).replace(".", mark)) for x, note in rows]
        csv.writer(handle, delimiter=separator).writerows([("note", "x"), *cells])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_LARGE_BYTES", 0 if large else 1 << 30)
        assert load_values("x", data=File(path, decimal=mark)).values.tolist() == [
            x for x, _ in rows
        ]


@pytest.mark.usefixtures("size")
def test_thousands_of_empty_columns_take_no_memory(save):
    rows = "1,NR\n2,R\n" * 5000
    assert open_table(save("x,label" + "," * 16_000 + "\n" + rows), ["x"]).frame.shape == (
        10_000,
        2,
    )
    with pytest.raises(InputError, match=r"16,002 cells.*Delete the columns"):
        open_table(save("x,label" + "," * 16_000 + "note\n" + rows), ["x"])


def test_only_an_assumed_encoding_is_noted(read):
    [note] = read(FORMS["cp1252"]).notes
    assert "read as cp1252" in note
    assert read(FORMS["cp1252"], encoding="cp1252").notes == ()
    assert read(CLEAN).notes == read(ACCENTED).notes == read(FORMS["UTF-16"]).notes == ()


def test_a_matrix_as_r_writes_it(save):
    matrix = load_matrix(save('"s1" "s2"\n"gene a" 1.5 2\n"gene b" 3 4\n'), in_rows=True)
    assert (matrix.names, matrix.samples) == (("gene a", "gene b"), ("s1", "s2"))
    assert matrix.values.tolist() == [[1.5, 3], [2, 4]]


def test_line_ends_are_counted_across_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "IN_CACHE", 1)
    rng = np.random.default_rng(0)
    for size in range(60):
        content = bytes(rng.choice(list(b"\r\na"), size).tolist())
        bare = content.count(b"\r") - content.count(b"\r\n")
        assert delimited._line_ends(content) == (content.count(b"\n"), bare)
