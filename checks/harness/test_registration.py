"""Pre-registration is enforced, and a change is a dated addendum."""

import hashlib
import json

import pytest

from checks.harness.support import assert_valid, edit, files, harness, replay_study, resource, rows, statuses
from checks.support import descriptor_of

SENDERS = ("check", "calibrate", "run")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("command", SENDERS)
def test_nothing_is_sent_for_an_unfrozen_study(tmp_path, mock, command):
    root = replay_study(tmp_path, mock.url, freeze=False)
    assert "not frozen" in harness(command, root, expect=2).err
    assert not mock.seen


@pytest.mark.parametrize("name", ["study.toml", "items.csv", "sources/mine.csv"])
def test_nothing_is_sent_for_an_edited_study(tmp_path, mock, name):
    root = replay_study(tmp_path, mock.url)
    with (root / "corpus/trial" / name).open("a") as file:
        file.write("\n")
    for command in (*SENDERS, "freeze"):
        assert f"{name}: edited since the study was frozen" in harness(command, root, expect=2).err
    assert "edited since" in harness("status", root).out
    assert not mock.seen


def test_the_digests_are_those_of_the_package_format(tmp_path, mock):
    root = replay_study(tmp_path, mock.url)
    resources = json.loads((root / "datapackage.json").read_text())["resources"]
    registered = sorted((each["name"], sha256(root / each["path"])) for each in resources if each.get("registered"))
    corpus = hashlib.sha256("".join(f"{digest}\n" for _, digest in registered).encode()).hexdigest()
    declaration = sha256(root / "corpus/trial/study.toml")

    assert [name for name, _ in registered] == ["trial.items", "trial.pool", "trial.prompt", "trial.source_1"]
    assert [(row["event"], row["declaration_digest"], row["corpus_digest"]) for row in rows(root, "registrations")] == [
        ("freeze", declaration, None),
        ("seal", declaration, corpus),
    ]


def test_rows_carry_the_digests_in_force_when_they_were_sent(tmp_path, mock):
    root = replay_study(tmp_path, mock.url)
    original = (root / "corpus/trial/study.toml").read_bytes()
    harness("run", root)
    edit(root, "sweeps = 1", "sweeps = 2")
    harness("amend", root, "--note", "A second sweep")
    harness("run", root)

    _, sealed, addendum = rows(root, "registrations")
    assert (addendum["event"], addendum["note"]) == ("addendum", "A second sweep")
    assert {(call["sweep"], call["declaration_digest"]) for call in rows(root, "calls")} == {
        (1, sealed["declaration_digest"]),
        (2, addendum["declaration_digest"]),
    }
    assert (root / resource(root, "step_1")["path"]).read_bytes() == original
    assert len(mock.seen) == 12
    assert_valid(root)


def test_before_the_first_call_an_addendum_may_change_the_model(tmp_path, mock):
    root = replay_study(tmp_path, mock.url)
    edit(root, 'model = "m-1"', 'model = "m-2"')
    harness("amend", root, "--note", "Wrong pin")
    harness("run", root)
    assert {seen.body["model"] for seen in mock.seen} == {"m-2"}
    assert statuses(root) == {"ok": 6}


@pytest.mark.parametrize(
    ("old", "new"),
    [('model = "m-1"', 'model = "m-2"'), ("arms = 3", "arms = 2"), ("min_characters = 20", "min_characters = 32")],
)
def test_an_addendum_cannot_drop_or_alter_sent_calls(tmp_path, mock, old, new):
    root = replay_study(tmp_path, mock.url, items=11, edits=[("arms = 2", "arms = 3")])
    harness("run", root)
    edit(root, old, new)
    before = files(root)
    assert "of the calls already sent" in harness("amend", root, "--note", "Tidy", expect=2).err
    assert files(root) == before


def test_an_addendum_needs_a_change_and_a_note(tmp_path, mock):
    root = replay_study(tmp_path, mock.url)
    assert "Nothing in" in harness("amend", root, "--note", "Why not", expect=2).err
    edit(root, "floor = 0.01", "floor = 0.02")
    assert "--note must say" in harness("amend", root, "--note", " ", expect=2).err


def test_an_amended_title_and_licence_reach_the_descriptor_unless_the_user_set_them_there(tmp_path, mock):
    root = replay_study(tmp_path, mock.url)
    edit(root, "Does m-1", "Will m-1")
    edit(root, "[provider]", '[package]\nlicense = "MIT"\n[provider]')
    harness("amend", root, "--note", "Title and licence")
    with descriptor_of(root) as descriptor:
        assert (descriptor["title"][:4], descriptor["licenses"]) == ("Will", [{"name": "MIT"}])
        descriptor["title"] = "Mine"
    harness("run", root)
    assert json.loads((root / "datapackage.json").read_text())["title"] == "Mine"


def test_a_note_that_is_not_utf8_is_refused_before_it_reaches_the_journal(tmp_path, mock):
    root = replay_study(tmp_path, mock.url)
    edit(root, "sweeps = 1", "sweeps = 2")
    before = files(root)
    assert "not UTF-8" in harness("amend", root, "--note", "caf\udce9", expect=2).err
    assert files(root) == before


def test_sealed_files_are_protected_in_a_folder_that_converts_line_endings(tmp_path):
    (tmp_path / ".gitattributes").write_text("* text=auto")
    harness("init", "replay", tmp_path)
    assert (tmp_path / ".gitattributes").read_text() == "* text=auto\ncorpus/** -text\nresponses/** -text\n"
