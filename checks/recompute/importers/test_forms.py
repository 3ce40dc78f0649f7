"""Rows in the forms that people publish: each gives its true values, or a message that names the cause."""

import bz2
import gzip
import io
import lzma
import pickle
import unicodedata

import numpy as np
import openpyxl
import pytest

from checks.recompute.support.imports import Folder
from recompute.importers import installing


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


def saved(write, *arrays, **named):
    write(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def workbook(merges=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merges:
        sheet.merge_cells(cells)
    return saved(book.save)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ('#{"start": 1, "env": "x"}\nid,r\na,1\nb,0\n', "--column item=id --column score=r"),
        ("# it's \"open\n\n# run, final\nitem,score\na,1\nb,0\n", ""),
        ("# id,r\na,1\nb,0\n", "--column item=id --column score=r"),
        ("# seed: 1\n#,r\na,1\nb,0\n", "--column 'item=#' --column score=r"),
        ("# seed=1\na,1\nb,0\n", "--no-header --column item=c1 --column score=c2"),
    ],
)
def test_comments_above_a_header_are_skipped_and_a_marked_header_is_not(folder, text, flags):
    folder.write({"a.csv": text}).imports(f"a.csv {flags}")
    assert folder.rows() == ["item,score", "a,1.0", "b,0.0"]


def test_ids_that_all_start_with_a_hash_are_no_comments(folder):
    folder.write({"a.csv": "#,score\n#1,1\n#2,0\n"}).imports("a.csv --column 'item=#'")
    assert folder.rows()[1:] == ["#1,1.0", "#2,0.0"]


def test_arrays_are_columns_and_objects_are_never_unpickled(folder):
    class Trap:
        def __reduce__(self):
            return open, (str(folder.path / "ran"), "w")

    objects = np.array([Trap(), Trap()], dtype=object)
    logits = np.array([[0.1, 0.9], [0.8, 0.2]], dtype=">f4")
    folder.write(
        {"a.npz": saved(np.savez, y=[[1], [1]], logits=logits, ids=objects, n=3), "o.npy": saved(np.save, objects)}
    )
    assert "only unpickling could read" in folder.refuses("o.npy")
    told = folder.imports("a.npz --column item=_row --column gold=y --derive 'prediction=logits[2] > 0.5'")
    assert "the array ids was left out" in told
    assert folder.rows("predictions")[1:] == ["1,true,1", "2,false,1"]
    assert not (folder.path / "ran").exists()


def test_two_arrays_join_by_place_and_a_cut_one_is_refused(folder):
    whole = saved(np.save, np.array([b"cat", b"dog"]))
    folder.write({"p.npy": whole, "cut.npy": whole[:-2], "g.npz": saved(np.savez, x=[1], y=["cat", "cat"])})
    assert "cut.npy: not a readable NumPy file" in folder.refuses("cut.npy")
    told = folder.imports(
        "p.npy --join g.npz#y --column item=_row --column prediction=value --column gold=joined.value"
    )
    assert "by their places" in told
    assert folder.rows("predictions")[1:] == ["1,cat,cat", "2,dog,cat"]


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("a.pkl", b"(lp0\n.", "a Python pickle"),
        ("a.dat", pickle.dumps([1]), "a Python pickle"),
        ("a.pt", b"PK\x03\x04\xff", "a PyTorch file"),
        ("a.csv", b"\x89HDF\r\n", "an HDF5 file"),
        ("a.rds", b"\x1f\x8b", "an R data file"),
        ("rows", gzip.compress(b"item,score\nq,1\n"), "a gzip file, which is read only if its name ends in .gz."),
        ("a.jsonl", gzip.compress(b"{}"), "a gzip file"),
        ("a.csv", bz2.compress(b"item,score\n"), "a bzip2 file"),
        ("a.1", lzma.compress(b"item,score\n"), "an xz file"),
        ("a.dat", b"PK\x03\x04\xff", "a zip archive"),
        ("a.out", saved(np.save, [1]), "a NumPy file"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_its_name(folder, name, content, called):
    message = folder.write({name: content}).refuses(name)
    assert f"{name}: this is {called}" in message
    assert "encoding" not in message


def test_conll_gives_a_row_for_each_sentence(folder):
    text = "-DOCSTART- -X- O\n\n# id = 1\nAda B-PER B-PER\n#a: O B-PER\n\n\nran O O"
    assert "bad.conll, line 10: 2 cells" in folder.write({"bad.conll": text + "\n\nend O\n"}).refuses("bad.conll")
    folder.write({"a.txt": text}).imports("a.txt --conll")
    assert [row.replace('"', "") for row in folder.rows("predictions")[1:]] == [
        "1,[B-PER,B-PER],[B-PER,O]",
        "2,[O],[O]",
    ]


def test_chunks_before_entities_are_no_gold(folder):
    folder.write({"a.conll": "EU NNP B-NP B-ORG\nrejects VBZ B-VP O\n"})
    assert "token, c2, c3, tag" in folder.refuses("a.conll")


def test_a_file_for_each_item_is_one_value(folder):
    folder.write({"m/q1.txt": 'a, "b"\nc\n', "m/q2.txt": "", "gold.csv": "id,answer\nq2,y\nq1,x\n"})
    folder.imports("'{system}/{item}.txt' --join gold.csv --column prediction=value --column gold=joined.answer")
    assert folder.rows("predictions")[1:] == ['m,q1,a, "b"\nc,x', "m,q2,,y"]


def test_sheets_are_named_after_a_hash(folder):
    sheets = {"m1": [["id", "prediction"], [1, "a"], [2, "b"]], "gold": [["id", "label"], [2, "a"], [1, "a"]]}
    folder.write({"b.xlsx": workbook(**sheets)})
    assert "Its worksheets are m1, gold" in folder.refuses("b.xlsx#other")
    folder.imports("'b.xlsx#{system}' --join b.xlsx#gold --column item=id --column gold=joined.label")
    assert folder.rows("predictions")[1:] == ["m1,1,a,a", "m1,2,b,a"]


def test_merged_cells_hold_for_all_that_they_cover(folder):
    rows = [["Results"], ["item", "gold", "A", None], [None, None, "said", "p"], [1, "x", "x", 1], [2, None, "y", 1]]
    folder.write({"b.xlsx": workbook(["A1:D1", "A2:A3", "B2:B3", "C2:D2", "B4:B5"], s=rows)})
    folder.imports("b.xlsx --column prediction=A.said")
    assert folder.rows("predictions")[1:] == ["1,x,x", "2,y,x"]


def test_each_source_has_its_own_encoding(folder):
    folder.write({"p.csv": "item,prediction\n1,é\n", "g.csv": "item,gold\n1,é\n".encode("cp1252")})
    assert "--join-encoding cp1252" in folder.refuses("p.csv --join g.csv --encoding cp1252")
    folder.imports("p.csv --join g.csv --join-encoding cp1252")
    assert folder.rows("predictions")[1:] == ["1,é,é"]


@pytest.mark.parametrize(
    ("name", "pairs", "flags", "rows"),
    [
        ("a.csv", [("1", "1"), ("n/a", "0"), ("-", "null")], "", ["1,1", ",0", ","]),
        ("a.csv", [("cat", "none"), ("NA", "NA")], "", ["cat,none", ","]),
        ("a.csv", [("EU", "NA")], "--derive \"gold=gold || ''\"", ["EU,NA"]),
        ("a.jsonl", [("NA", "NA"), ("", ""), ("", "x"), ("x", None)], "", ["NA,NA", "∅,∅", ",x", "x,"]),
        ("a.jsonl", [(unicodedata.normalize("NFD", "é"), "é")], "", ["é,é"]),
    ],
)
def test_labels_that_are_no_value_or_one_value(folder, name, pairs, flags, rows):
    records = [{"item": str(n), "prediction": said, "gold": gold} for n, (said, gold) in enumerate(pairs)]
    text = "item,prediction,gold\n" + "".join(",".join(map(str, record.values())) + "\n" for record in records)
    folder.write({name: text if name.endswith(".csv") else records}).imports(f"{name} {flags}")
    assert [row.partition(",")[2] for row in folder.rows("predictions")[1:]] == rows


def test_ids_under_other_names_pair_the_rows_and_a_class_id_does_not(folder):
    folder.write({"p.csv": "class_id,qid,prediction\n1,1,a\n1,2,b\n", "g.csv": "id,gold\n2,b\n1,a\n"})
    assert "as --on qid=id does" in folder.imports("p.csv --join g.csv --column item=_row")
    assert folder.rows("predictions")[1:] == ["1,a,a", "2,b,b"]


def test_a_label_among_the_items_is_no_item_and_a_failed_item_is_one(folder):
    folder.write({"a.json": {"type": "GEN", "0": {"score": 1}, "1": {"score": 0}, "2": "timeout"}})
    assert "passed over type" in folder.imports("a.json --rows '{item}'")
    assert folder.rows()[1:] == ["0,1.0", "1,0.0", "2,"]


def test_a_case_with_no_else_may_not_drop_a_value(folder):
    folder.write({"a.csv": "item,v\na,won\nb,\nc,tie (bad)\n"})
    derive = "a.csv --derive \"score=case v when 'won' then 1 {}end\""
    assert "a.csv, line 4: v is 'tie (bad)'" in folder.refuses(derive.format(""))
    folder.imports(derive.format("else null "))


def test_columns_may_be_called_before_and_after_and_a_marker_is_kept(folder):
    folder.write({"a.csv": "item,before,after,is_control,all\na,1,3,True,true\nb,2,1,False,true\n"})
    folder.imports("a.csv --derive 'score=after - before'")
    assert folder.rows() == ["item,score,is_control", "a,2.0,True", "b,-1.0,False"]


def test_a_frame_saved_as_columns_and_data(folder):
    folder.write({"a.json": {"columns": ["score", "x"], "index": ["a", "b"], "data": [[1, 2], [0, 3]]}}).imports(
        "a.json"
    )
    assert folder.rows()[1:] == ["a,1.0", "b,0.0"]


def test_wide_files_may_order_their_columns_differently(folder):
    titles = [f"x{n}" for n in range(100)]
    first, second = ["item", *titles], [*reversed(titles), "item"]
    cells = {title: title[1:] for title in titles} | {"item": " q ", "x5": '"a,\x1f"'}
    folder.write(
        {
            f"{name}.csv": ",".join(header) + "\n" + ",".join(map(cells.get, header))
            for name, header in (("a", first), ("b", second))
        }
    )
    folder.imports("'{system}.csv' --derive 'score=x99 - x6'")
    assert folder.rows()[1:] == ["a,q,93.0", "b,q,93.0"]


@pytest.mark.parametrize("judgements", ["query-id\tcorpus-id\tscore\nq\td\t2\n", "# note\n q  0\td 2\r\n\n"])
def test_judgements_with_a_header_or_uneven_spaces(folder, judgements):
    folder.write({"a.run": "q Q0 d 1 0.5 m\n", "a.tsv": judgements}).imports("--from trec a.run --join a.tsv")
    assert folder.rows("judgements")[1:] == ["q,d,2"]


def test_a_seal_after_a_killed_import_stays(folder, monkeypatch):
    folder.write({"a.csv": "item,score\na,1\nb,0\n", "b.csv": "item,score\na,1\nb,1\nc,0\n"}).imports("a.csv")
    with monkeypatch.context() as patch:
        # The files have moved, the descriptor has not, and nothing tidies up.
        patch.setattr(installing, "_clear", lambda *_: None)
        former = (descriptor := folder.package / "datapackage.json").read_bytes()
        folder.imports("b.csv --replace")
        [draft] = folder.package.glob(".importing-*")
        descriptor.replace(draft / installing.NEXT)
        descriptor.write_bytes(former)
    assert folder.run("seal p").code == 0
    sealed = folder.rows()
    assert folder.run("import a.csv --study other --into p").code == 0
    assert folder.rows() == sealed
    assert folder.check("mean", "66.7%" if len(sealed) == 4 else "50%")["verdict"] == "confirmed"


def test_claims_in_json_are_refused_by_that_name(folder):
    folder.write({"rows.csv": "item,score\nq,1\n", "claims.json": [{"figure": "s.mean", "printed": "1"}]})
    folder.imports("rows.csv")
    assert "claims.json: claims and labels are not read from JSON" in folder.run("audit p --claims claims.json").err
