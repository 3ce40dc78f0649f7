"""The formats of files, by their names: those that are read, and those that are refused."""

from pathlib import Path

from recompute.errors import InputError, reading

JSON_LINES, PARQUET, WORKBOOKS = (".jsonl", ".ndjson"), (".parquet", ".pq"), (".xlsx", ".xlsm")
ARRAYS, CONLL = (".npy", ".npz"), (".conll", ".conllu", ".iob", ".iob2", ".bio")

_SAVE = "Save its rows as CSV or Parquet."
_RUNS_CODE = "Opening one can run any code. If you trust it, load it yourself and save its rows as CSV or Parquet."
# A format's name, its suffixes, the bytes that it starts with, and what to do.
_UNREAD: tuple[tuple[str, str, tuple[bytes, ...], str], ...] = (
    ("a Python pickle", ".pkl .pickle .joblib .dill", (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"), _RUNS_CODE),
    ("a PyTorch file", ".pth .ckpt", (), _RUNS_CODE),
    ("a MATLAB file", "", (b"MATLAB 5.0", b"MATLAB 7.3"), _SAVE),
    ("an HDF5 file", ".h5 .hdf5 .hdf", (b"\x89HDF",), _SAVE),
    ("an R data file", ".rds .rdata .rda", (), _SAVE),
    ("an Arrow file", ".feather .arrow", (b"ARROW1",), _SAVE),
    ("an ORC or Avro file", ".orc .avro", (b"Obj\x01",), _SAVE),
    ("a database", ".sqlite .sqlite3 .duckdb", (b"SQLite format 3",), _SAVE),
    ("a file of Stata, SPSS or SAS", ".dta .sav .sas7bdat .xpt", (), _SAVE),
    ("a file of tensors", ".safetensors .tfrecord", (), _SAVE),
    ("a workbook of another kind than .xlsx", ".xls .xlsb .ods .numbers", (b"\xd0\xcf\x11\xe0",), "Save it as .xlsx."),
    ("a 7z or RAR archive", ".7z .rar", (b"7z\xbc\xaf", b"Rar!\x1a"), "Unpack it."),
    ("a YAML or XML document", ".yaml .yml .xml", (), "Save its rows as JSON or CSV."),
    ("a paper", ".pdf .docx", (b"%PDF-",), "Give it to `recompute audit`."),
    ("a picture", ".png .jpg .jpeg", (b"\x89PNG", b"\xff\xd8\xff"), "Give the rows that it was drawn from."),
)
# Only a suffix has a file unpacked or read as one of these. By the bytes that each starts with, its name and suffixes.
_BY_SUFFIX = {
    b"\x1f\x8b": ("a gzip file", (".gz",)),
    b"BZh91AY": ("a bzip2 file", (".bz2",)),
    b"\xfd7zXZ": ("an xz file", (".xz",)),
    b"\x28\xb5\x2f\xfd": ("a Zstandard file", (".zst",)),
    b"PK\x03\x04": ("a zip archive", (".zip", ".npz", *WORKBOOKS)),
    b"PAR1\x15": ("a Parquet file", PARQUET),
    b"\x93NUMPY": ("a NumPy file", (".npy",)),
}


def refuse_unread(file: Path, path: str) -> None:
    with reading(path), file.open("rb") as stream:
        start, suffix = stream.read(16), file.suffix.lower()
    # Text files have these endings too, such as Portuguese in `.pt`.
    if suffix in (".pt", ".bin") and start.startswith(b"PK\x03\x04"):
        suffix = ".pth"
    for name, ends, starts, advice in _UNREAD:
        if suffix in ends.split() or start.startswith(starts):
            raise InputError(f"{path}: this is {name}, which is not read as rows. {advice}")
    for signature, (name, suffixes) in _BY_SUFFIX.items():
        if start.startswith(signature) and suffix not in suffixes:
            raise InputError(f"{path}: this is {name}, which is read only if its name ends in {suffixes[0]}.")
