import re

import pytest

from checks import dictionary
from checks.support import ROOT, replay_package, run
from recompute.methods import METHODS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def test_the_data_dictionary_is_that_of_the_schemas():
    assert text_of("dictionary.md") == dictionary.page(), "run python -m checks.dictionary"


def test_every_link_leads_to_a_page_and_a_heading():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            headings = (
                re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor and target.exists() else []
            )
            anchors = ["", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)]
            if not target.exists() or anchor not in anchors:
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("method", METHODS)
def test_every_setting_is_on_its_method_s_page(method):
    assert [name for name in METHODS[method].settings if name not in text_of(f"{method}.md")] == []


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", text_of("commands.md"), re.S)[1], {})
    assert "\nconfirmed\n" in capsys.readouterr().out


def test_the_example_of_an_own_figure_runs(tmp_path):
    sql = re.search(r"```sql\n(.*?)```", text_of("figures.md"), re.S)[1]
    replay_package(tmp_path, "item,arm,probability\na,1,0.99\nb,1,0.5\nc,1,\n", files={"figures/sure.sql": sql})
    assert run("check", "s.sure", "1 of 2", tmp_path).code == 0
