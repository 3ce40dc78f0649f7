"""The methods, by the name that a declaration gives them."""

from recompute.engine.method import Method
from recompute.methods.decisions import Decisions
from recompute.methods.grading import Grading
from recompute.methods.replay import Replay
from recompute.methods.scores import Scores

METHODS: dict[str, Method] = {method.name: method for method in (Replay(), Grading(), Decisions(), Scores())}
