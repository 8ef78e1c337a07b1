import pytest

from orchestrator.render.terminal.experiment import print_experiment
from orchestrator.render.terminal.page import Page


@pytest.fixture
def on_terminal():
    """Gives what `show` prints on 80 columns, having seen that the report survives as JSON."""

    def show(report):
        page = Page()
        page.console.width = 80
        with page.console.capture() as captured:
            print_experiment(page, report)
        text = captured.get()
        assert type(report).model_validate_json(report.model_dump_json(round_trip=True)) == report
        return text

    return show
