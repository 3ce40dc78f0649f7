"""Files as people save them: each number is read as its reader saw it, or not at all."""

import gzip
import io
import json
import tarfile
import zipfile
from fractions import Fraction

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from checks.recompute.document.test_tables import cells, tabular
from recompute import limits
from recompute.document import archive, read_document
from recompute.errors import InputError
from recompute.printed.grammar import holds_only_numbers, read_printed
from recompute.printed.in_prose import NUMERAL
from recompute.tabular.number_formats import as_shown


@pytest.fixture
def read(tmp_path):
    def written(text, suffix=".md"):
        (tmp_path / f"paper{suffix}").write_text(text, encoding="utf-8")
        return read_document(tmp_path / f"paper{suffix}")

    return written


def only_cell(document):
    (cell,) = document.tables[0].numeric_cells
    return cell


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.853, ".000", "0.853"),
        (0.649, "0.0##", "0.649"),
        (0.6, "0.0##", "0.6"),
        (0.853, "#.##", "0.85"),
        (0.8535, "0.0%", "85.4%"),
        (85.35, '0.0"%"', "85.4%"),
        (85.35, r"0.0\%", "85.4%"),
        (1234.5, "#,##0.00", "1,234.50"),
        (1234, '0.0,"k"', "1.2k"),
        (-0.31, "0.0;[Red](0.00)", "−0.31"),
        (0.31, "+0.0;-0.0", "+0.3"),
        (-0.31, "+0.0;-0.0", "−0.3"),
        (0.0004, '[<0.001]"<0.001";0.000', "<0.001"),
        (0.04, '[<0.001]"<0.001";0.000', "0.040"),
        (0.000123, "0.0E+00", "1.2e-04"),
        (3.5, '_("$"* #,##0.00_)', "$3.50"),
        (3.5, "[$€-407]0.00", "€3.50"),
        (0.75, "# ?/?", "0.75"),
        (0.853, '"F1.0: "General', "F1.0: 0.853"),
        (0, '0.0;-0.0;"-"', "0"),
    ],
)
def test_a_workbook_s_number_has_the_digits_that_its_format_shows(value, number_format, shown):
    assert as_shown(value, number_format) == shown


def test_a_workbook_s_raised_mark_is_no_digit(tmp_path):
    book = Workbook()
    book.active.append(["Model", "Mean", "F1"])
    book.active.append(["a", CellRichText("62.0", TextBlock(InlineFont(vertAlign="superscript"), "1")), 0.853])
    book.active["C2"].number_format = ".000"
    book.save(tmp_path / "board.xlsx")
    assert cells(read_document(tmp_path / "board.xlsx")) == [("a", "Mean", "62.0"), ("a", "F1", "0.853")]


def word_file(path, content, wrapper="sdt"):
    def run(text):
        return f"<tc><p><r><t>{text}</t></r></p></tc>"

    rows = f"<tr>{run('Model')}{run('Mean')}</tr><{wrapper}><tr>{run('a')}<tc><p>{content}</p></tc></tr></{wrapper}>"
    styles = (
        '<style styleId="Raised"><rPr><vertAlign val="superscript"/></rPr></style>'
        '<style styleId="Mark"><basedOn val="Raised"/></style>'
    )
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("_rels/.rels", '<R><Relationship Type="x/officeDocument" Target="/word/two.xml"/></R>')
        file.writestr("word/_rels/two.xml.rels", '<R><Relationship Type="x/styles" Target="looks.xml"/></R>')
        file.writestr("word/two.xml", f"<document><body><tbl>{rows}</tbl></body></document>")
        file.writestr("word/looks.xml", f"<styles>{styles}</styles>")
    return read_document(path)


@pytest.mark.parametrize(
    ("content", "reading"),
    [
        ("<oMath><r><t>62</t></r><d><e><r><t>5</t></r></e></d></oMath>", "62(5)"),
        ('<d><dPr><begChr val="["/><sepChr val=","/><endChr val="]"/></dPr>'
         "<e><r><t>1.5</t></r></e><e><r><t>2.5</t></r></e></d>", "[1.5,2.5]"),
        ("<f><num><r><t>3</t></r></num><den><r><t>4</t></r></den></f>", "3⁄4"),
        ("<r><t>¾</t></r>", "3⁄4"),
        ('<r><t>62.0</t></r><r><rPr><rStyle val="Mark"/></rPr><t>1</t></r>', "62.0"),
        ('<r><t>62.0</t></r><r><rPr><position val="6"/></rPr><t>1</t></r>', "62.0"),
        ('<r><sym font="Symbol" char="f02d"/><t>0.31</t></r>', "−0.31"),
        ('<r><sym font="Symbol" char="F03C"/><t>0.001</t></r>', "<0.001"),
        ('<r><rPr><rFonts ascii="Symbol"/></rPr><t>£0.05</t></r>', "≤0.05"),
        ("<r><t>1.5 \uf0b1 0.2</t></r>", "1.5 ± 0.2"),
        ("<r><rPr><strike/></rPr><t>7</t></r><r><t>62.0</t></r>", "62.0"),
        ("<r><ruby><rt><r><t>1</t></r></rt><rubyBase><r><t>62.0</t></r></rubyBase></ruby></r>", "62.0"),
        ("<r><t>62.0</t><ptab/><t>(5)</t></r>", "62.0 (5)"),
        ("<pPr><rPr><del/></rPr></pPr><r><t>62</t></r></p><p><r><t>.0</t></r>", "62.0"),
        ("<r><t>62</t><txbxContent><p><r><t>best</t></r></p></txbxContent><t>.0</t></r>", "62.0"),
        ("</p><tbl><tr><tc><p><r><t>1.5</t></r></p></tc><tc><p><r><t>± 0.2</t></r></p></tc></tr></tbl><p>",
         "1.5 ± 0.2"),
    ],
)  # fmt: skip
def test_a_word_cell(tmp_path, content, reading):
    cell = only_cell(word_file(tmp_path / "paper.docx", content, "customXml"))
    assert (cell.reading, cell.doubt) == (reading, "")


def test_word_tables_in_a_frame_or_a_text_box_keep_their_captions_and_columns(tmp_path):
    def words(text):
        return f"<p><r><t>{text}</t></r></p>"

    def captioned(number):
        header = f"<tc>{words('Model')}</tc><tc><tcPr><cellDel/></tcPr></tc><tc>{words('Mean')}</tc>"
        row = f"<tc>{words('a')}</tc><tc>{words(f'0.{number}')}</tc>"
        return f"{words(f'Table {number}. Results')}<tbl><tr>{header}</tr><tr>{row}</tr></tbl>"

    frame = f"<tbl><tr><tc>{captioned(4)}</tc><tc>{captioned(5)}</tc></tr></tbl>"
    anchor = f"<p><r><t>We reach 8</t><txbxContent>{captioned(6)}</txbxContent><t>5.3%.</t></r></p>"
    with zipfile.ZipFile(tmp_path / "paper.DOCX", "w") as file:
        file.writestr("word/document.xml", f"<document><body>{frame}{anchor}</body></document>")
    document = read_document(tmp_path / "paper.DOCX")
    cells = [(table.number, cell.column, cell.text) for table in document.tables for cell in table.numeric_cells]
    assert cells == [(4, ("Mean",), "0.4"), (5, ("Mean",), "0.5"), (6, ("Mean",), "0.6")]
    assert document.blocks[4].text == "We reach 85.3%."


@pytest.mark.parametrize(
    "merged",
    [
        '<tc><tcPr><gridSpan val="2"/></tcPr>{}</tc>',
        '<tc><tcPr><hMerge val="restart"/></tcPr>{}</tc><tc><tcPr><hMerge/></tcPr><p/></tc>',
    ],
)
def test_a_word_heading_covers_its_columns_however_they_were_merged(tmp_path, merged):
    def cells(*texts):
        return "".join(f"<tc><p><r><t>{text}</t></r></p></tc>" for text in texts)

    top = cells("") + merged.format("<p><r><t>Test</t></r></p>") + cells("Dev")
    rows = "".join(f"<tr>{row}</tr>" for row in (top, cells("Model", "P", "R", "F"), cells("a", "0.1", "0.2", "0.3")))
    with zipfile.ZipFile(tmp_path / "paper.docx", "w") as file:
        file.writestr("word/document.xml", f"<document><body><tbl>{rows}</tbl></body></document>")
    (table,) = read_document(tmp_path / "paper.docx").tables
    assert [cell.column for cell in table.numeric_cells] == [("Test", "P"), ("Test", "R"), ("Dev", "F")]


def test_a_word_paragraph_whose_mark_was_deleted_takes_the_next_one_s_style(tmp_path):
    gone = '<p><pPr><pStyle val="Heading1"/><rPr><del/></rPr></pPr><r><t>It is 8</t></r></p>'
    with zipfile.ZipFile(tmp_path / "paper.docx", "w") as file:
        file.writestr("word/document.xml", f"<document><body>{gone}<p><r><t>5.3%.</t></r></p></body></document>")
    assert [(block.text, block.level) for block in read_document(tmp_path / "paper.docx").blocks] == [
        ("It is 85.3%.", 0)
    ]


def test_a_sign_that_is_not_known_makes_its_cell_doubtful(tmp_path):
    document = word_file(tmp_path / "paper.docx", '<r><sym font="Webdings" char="F036"/><t>0.31</t></r>')
    assert "font" in only_cell(document).doubt


@pytest.mark.parametrize(
    ("content", "reading"),
    [
        ('62.0<span style="vertical-align: super">1</span>', "62.0"),
        ('62.0<span class="c5">1</span>', "62.0"),
        (r"\(55.0 \pm 5.0\)", "55.0 ± 5.0"),
        (r"\(&lt; 0.05\)", "< 0.05"),
        (r"$55.0 \pm 5.0$", "55.0 ± 5.0"),
        ("$5.0 ($1.0)", "$5.0 ($1.0)"),
        ("<math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", "3⁄4"),
        ("<math><mn>62</mn><mfenced><mn>5</mn></mfenced></math>", "62(5)"),
    ],
)
def test_an_html_cell(read, content, reading):
    page = f"<style>.c5{{vertical-align:super}}</style><table><tr><th>Model<th>Mean<tr><td>a<td>{content}</table>"
    assert only_cell(read(page, ".html")).reading == reading


@pytest.mark.parametrize("span", [0, 2, 9])
def test_a_rowspan_ends_with_its_group_of_rows(read, span):
    page = (
        f"<table><thead><tr><th>Size<th>Model<th>EM<tbody><tr><td rowspan={span}>S<td>a<td>1.5<tr><td>b<td>2.5"
        "<tbody><tr><td>L<td>c<td>3.5</table>"
    )
    assert cells(read(page, ".html")) == [("S", "a", "EM", "1.5"), ("S", "b", "EM", "2.5"), ("L", "c", "EM", "3.5")]


@pytest.mark.parametrize(
    ("columns", "source", "reading"),
    [
        ("lS[table-format=2.1(2)]", "62.0(49)", "62.0 ± 4.9"),
        ("lc", r"\num{0.620(4)}", "0.620 ± 0.004"),
        ("lS", "62(5)", "62(5)"),
        ("lc", "62.0(49)", "62.0(49)"),
        ("lc", r"\ding{51} 62.0", "62.0"),
    ],
)
def test_a_latex_number_means_what_its_package_prints(read, columns, source, reading):
    assert only_cell(read(tabular(rf"Model & {{Mean}}\\ a & {source}", columns), ".tex")).reading == reading


@pytest.mark.parametrize(
    ("text", "value", "step"),
    [
        ("68.60000000000001", "68.6", "0.1"),
        ("0.29999999999999993", "0.3", "0.1"),
        ("0.8560000061988831", "0.856", "0.001"),
        ("0.500000000000000", "0.5", "1e-15"),
        ("0.629058837890625", "0.629058837890625", "1e-15"),
        ("1.2k", "1200", "100"),
        ("491 MB", "491", "1"),
        ("68,4 (7,1)", "68.4", "0.1"),
        ("1 3⁄4", "1.75", "0"),
    ],
)
def test_a_number_s_value_and_last_digit(text, value, step):
    number = read_printed(text).numbers[0]
    assert (holds_only_numbers(text), number.value, number.step) == (True, Fraction(value), Fraction(step))


def test_two_results_in_a_cell_are_numbers_and_neither_stands_for_it():
    for text in ("69.0% → 43.5%", "1.58|2.84"):
        assert (holds_only_numbers(text), len(read_printed(text).numbers), read_printed(text).is_plain) == (
            True,
            2,
            False,
        )
    assert not any(map(holds_only_numbers, ["P4", "SD3", "SE-50"]))


def test_a_sentence_has_the_same_numbers_as_a_cell():
    found = NUMERAL.finditer("It is 71,2 of 1.2k, in layers 1,2,3.")
    assert [match[0] for match in found] == ["71,2", "1.2k", "1", "2", "3"]


def test_a_report_below_a_line_of_text_keeps_its_header(read):
    report = "       precision  recall\n\n  cat       1.00    0.50\n  dog       0.67    1.00\n"
    text = f"loss = 0.2\nreport = {report}"
    assert cells(read(text, ".txt"))[:2] == [("cat", "precision", "1.00"), ("cat", "recall", "0.50")]


def test_an_increment_sign_is_a_delta(read):
    assert cells(read("| Pair | \u2206 |\n|-|-|\n| a vs b | +2.5 |")) == [("a vs b", "Δ", "+2.5")]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (r"L & H & A\\\hline 6 & 64 & 1.5\\ 6 & 128 & 2.5", [("6", "64", "A"), ("6", "128", "A")]),
        (r"\multicolumn{2}{c}{Rates} & \\ x & y & A\\\hline 80\% & 20\% & 1.5\\ 0\% & 5\% & 2.5",
         [("80%", "20%", "A"), ("0%", "5%", "A")]),
        (r"M & A\\\hline a & 1.5\\ (large) & \\ b & 2.5", [("a (large)", "A"), ("b", "A")]),
        (r"K & Value & K & Value\\\hline a & 1.5 & b & 2.5", [("a", "Value"), ("b", "Value")]),
        (r"M & P & R\\\hline a & 1.5 & \\\hline M & EM & F1\\\hline a & & 2.5", [("a", "P"), ("a", "F1")]),
        (r"M & K & A & B\\\hline a & x & \multirow{2}{*}{1.5} & \\ a & y & & 2.5", [("a", "A"), ("a", "y", "B")]),
    ],
)  # fmt: skip
def test_a_cell_has_its_settings_and_the_labels_of_its_own_panel(read, rows, expected):
    assert cells(read(tabular(rows), ".tex")) == [(*expected[0], "1.5"), (*expected[1], "2.5")]


def test_a_heading_with_a_number_of_its_own_labels_the_rows_indented_under_it(read):
    rows = ["| | n | % | p |", "|-|-|-|-|", "| Sex | | | 0.3 |", "| &emsp;Male | 16 | | |", "| Smokers | 7 | | |"]
    assert cells(read("\n".join(rows))) == [("Sex", "p", "0.3"), ("Sex", "Male", "n", "16"), ("Smokers", "n", "7")]


CARD = """---
license: mit
model-index:
- name: tiny
  results:
  - dataset: {name: quiz, type: acme/quiz, config: default, split: test}
    metrics:
    - {type: accuracy, value: 0.950}
    - {type: f1, name: Macro F1, value: '0.5'}
---
| Model | Accuracy |
|---|---|
| tiny | 0.75 |
"""


def test_a_model_card_s_results_follow_its_own_tables_and_know_their_places(read):
    document = read(CARD)
    assert cells(document) == [
        ("tiny", "Accuracy", "0.75"),
        ("tiny", "quiz", "test", "accuracy", "0.950"),
        ("tiny", "quiz", "test", "Macro F1", "0.5"),
    ]
    assert [CARD[slice(*cell.place.span)] for cell in document.tables[1].numeric_cells] == ["0.950", "0.5"]
    assert cells(read(CARD.replace("\n", "  \n"))) == cells(document)
    assert "front matter" in read(CARD.replace("{type: f1", "{{[type")).unread[0].reason


def test_results_in_yaml_or_under_a_key_of_json_are_a_table(read):
    assert cells(read("- dataset: {id: quiz}\n  value: 0.950\n", ".yaml")) == [("quiz", "value", "0.950")]
    results = {"config": {"seeds": 1}, "results": {"quiz|0": {"acc": 0.3}}}
    assert cells(read(json.dumps(results), ".json")) == [("quiz", "0", "acc", "0.3"), ("config", "seeds", "1")]


def test_a_notebook_s_text_and_stored_outputs_are_read_and_its_code_is_not(read):
    frame = "<table><thead><tr><th><th>model<th>acc<tbody><tr><th>0<td>b<td>2.5</table>"
    outputs = [
        {"name": "stdout", "text": ["10%\r100%\r\n\n", "model  acc\nc      3.5\n"]},
        {"name": "stdout", "text": "d      4.5\n"},
        {"name": "stderr", "text": "model  acc\ne      9.5\nf      9.5\n"},
        {"data": {"text/html": [frame], "text/plain": "  model  acc\n0     b  2.5", "image/png": "AAAA"}},
    ]
    notebook = [
        {"cell_type": "markdown", "source": ["| model | acc |\n", "|-|-|\n", "| a | $1.5$ |"]},
        {"cell_type": "code", "source": "x  y\nz  9.5\nw  9.5", "outputs": outputs},
    ]
    document = read(json.dumps({"cells": notebook}), ".ipynb")
    assert sorted(cells(document)) == [(name, "acc", f"{at}.5") for at, name in enumerate("abcd", 1)]
    place = document.tables[-1].numeric_cells[0].place
    assert (str(place), place.span) == (f"{document.path}, cell 2", None)


JATS = r"""<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "JATS.dtd"><article><front>
<title-group><article-title>A <italic>small</italic> study</article-title></title-group><volume>12</volume></front>
<body><sec><label>2</label><title>Results</title><table-wrap><object-id>10.1/x</object-id><label>Table 3</label>
<caption><title>Scores.</title><p>Mean (SD).</p></caption><table><thead><tr><th>Model</th><th/><th>F1</th></tr></thead>
<tbody><tr><td>a</td><td/><td>62.0<xref ref-type="table-fn" rid="n">1</xref></td></tr>
<tr><td>b</td><td/><td><inline-formula><alternatives><tex-math>5.5</tex-math><mml:math><mml:mn>5.5</mml:mn></mml:math>
</alternatives></inline-formula></td></tr><tr><td>c</td><td/>
<td><inline-formula><tex-math><![CDATA[$7.5 \pm 1.0$]]></tex-math>
</inline-formula></td></tr></tbody></table><table-wrap-foot><fn><label>*</label><p>Quoted.</p></fn></table-wrap-foot>
</table-wrap><table-wrap><label>Table 4</label><graphic/></table-wrap></sec></body></article>"""


def test_a_jats_article_has_its_tables_with_their_captions_and_notes(read):
    document = read(JATS, ".xml")
    (table,) = document.tables
    assert cells(document) == [("a", "F1", "62.0"), ("b", "F1", "5.5"), ("c", "F1", "7.5 ± 1.0")]
    assert (document.title, table.number, table.caption) == ("A small study", 3, "Scores. Mean (SD).")
    assert (table.sections, table.footnotes) == (("Results",), "* Quoted.")
    assert [unread.reason for unread in document.unread] == ["Table 4 has no rows that can be read"]


TABLE = tabular(r"Model & F1\\ a & 1.5")
SOURCES = {
    "./main.tex": "\\documentclass{article}\\begin{document}Text.\n\n\\input{parts/table}\\input{../up}\\end{document}",
    "parts/table.tex": f"\n{TABLE}",
    "../up.tex": TABLE,
    "plot.tex": "\\documentclass[tikz]{standalone}",
    "letter.tex": "\\documentclass{letter}",
}


def packed(path, sources=SOURCES):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as file:
            for name, text in sources.items():
                file.writestr(name, text)
        return path
    with tarfile.open(path, "w:gz") as tar:
        for name, text in sources.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("name", ["source.tar.gz", "source.zip"])
def test_an_archive_is_read_from_its_main_file_and_nothing_outside_it(tmp_path, name):
    document = read_document(packed(tmp_path / name))
    assert cells(document) == [("a", "F1", "1.5")]
    assert str(only_cell(document).place) == f"{tmp_path / name}, parts/table.tex, line 3"
    assert [unread.place.part for unread in document.unread] == ["main.tex", "letter.tex"]


def test_a_paper_of_one_file_is_compressed_alone(tmp_path):
    (tmp_path / "paper.gz").write_bytes(gzip.compress(f"\\documentclass{{a}}\\begin{{document}}{TABLE}".encode()))
    assert cells(read_document(tmp_path / "paper.gz")) == [("a", "F1", "1.5")]


def test_a_zip_that_windows_packed_with_backslashes_finds_its_included_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "paper.zip", "w") as archive:
        archive.writestr(r"paper\main.tex", r"\documentclass{article}\begin{document}\input{parts/one}\end{document}")
        archive.writestr(r"paper\parts\one.tex", TABLE)
    assert cells(read_document(tmp_path / "paper.zip")) == [("a", "F1", "1.5")]


def test_an_archive_past_a_limit_or_with_a_broken_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"a\.tgz, main\.tex: a brace"):
        read_document(packed(tmp_path / "a.tgz", {"main.tex": "\\documentclass{a}\\textbf{"}))
    monkeypatch.setattr(archive, "MOST_MEMBERS", 2)
    with pytest.raises(InputError, match="limit of 2 files"):
        read_document(packed(tmp_path / "a.tgz"))
    monkeypatch.setattr(limits, "PAPER_BYTES", 1000)
    with pytest.raises(InputError, match="expands past"):
        read_document(packed(tmp_path / "a.tgz", {"main.tex": "x" * 2000}))


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        (".tgz", "text", "not a readable archive"),
        (".xml", "<testsuite/>", "no JATS article"),
        (".ipynb", '{"worksheets": []}', "not a notebook of format 4"),
        (".yaml", "a: [1\nb: 2", "line 2: not valid YAML"),
        (".yaml", "a: &x [1]\nb: *x", "line 2: aliases"),
    ],
)
def test_a_file_of_another_kind_is_refused_with_its_cause(read, suffix, text, message):
    with pytest.raises(InputError, match=message):
        read(text, suffix)


def test_a_ten_with_a_raised_number_is_doubtful(read):
    assert "power" in only_cell(read("| Model | Steps |\n|-|-|\n| a | >10<sup>3</sup> |")).doubt


@pytest.mark.parametrize("value", ["inf", "#DIV/0!", "#N/A"])
def test_a_value_that_failed_is_neither_a_number_nor_a_title(read, value):
    assert cells(read(f"Model,Mean\na,{value}\nb,2.5\n", ".csv")) == [("b", "Mean", "2.5")]
