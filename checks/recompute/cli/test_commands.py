import typer

from recompute.cli import COMMANDS, app_for


def test_each_command_is_built_with_its_own_module_alone():
    built = {
        name: tuple(typer.main.get_command(app_for(name)).commands)
        for name in typer.main.get_command(app_for()).commands
    }
    assert built == {name: own for own in COMMANDS.values() for name in own}
