from agents.protocol.attempt import Measurement, Sample
from agents.protocol.devices import Telemetry, TracePoint
from orchestrator.results.attempts import AttemptLog
from orchestrator.web.timeline import timeline


def attempt(samples=(), trace=()):
    measurements = (Measurement(point="p", samples=tuple(samples)),)
    telemetry = Telemetry(trace=tuple(trace))
    return AttemptLog.model_construct(duration_s=10, measurements=measurements, telemetry=telemetry)


def request(started_s, seconds):
    """It decodes 100 tokens after its first."""
    ms = 1000 * seconds
    return Sample.model_construct(
        prompt_class="chat", started_s=started_s, output_tokens=101, decode_ms=ms, wall_ms=ms
    )


def test_a_slow_request_and_the_fall_of_the_clock_line_up():
    trace = [TracePoint(device_id="a", at_s=s, clock_mhz=mhz) for s, mhz in ((2, 2000), (5, 1000))]
    chart = timeline(attempt([request(2, 1), request(5, 2)], trace))
    speed, clock = chart.panels
    seconds, tps, mhz = (
        {tick.label: tick.at for tick in part.ticks} for part in (chart, speed, clock)
    )
    assert (seconds["2"], seconds["10"]) == (20, 100)
    spans = [(each.left, each.right, each.top) for each in speed.requests]
    assert spans == [(20, 30, tps["100"]), (50, 70, tps["50"])]
    assert clock.traces[0].points == ((20, mhz["2000"]), (50, mhz["1000"]))
    assert mhz["2000"] < mhz["1000"] < mhz["0"] == 100


def test_cards_are_told_apart_and_what_was_not_read_is_not_drawn():
    trace = [TracePoint(device_id=card, at_s=0, power_w=0) for card in "ab"]
    chart = timeline(attempt(trace=trace))
    [power] = chart.panels
    assert [trace.colour for trace in power.traces] == [chart.legend["a"], chart.legend["b"]]
    assert chart.legend["a"] != chart.legend["b"]
    assert timeline(attempt()) is None
