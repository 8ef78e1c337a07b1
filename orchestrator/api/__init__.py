"""Every query and command. The CLI, the `paddock` package, the gateway and the site use no others.

Each is a function of a transaction and further arguments. Called from here, as in
`api.get_experiment("x1a2")`, it gets its transaction from the store on this machine, or runs on the
cluster's head. So its arguments and its answer must be types that pydantic can write and read.
"""

from typing import TYPE_CHECKING, TypeVar

from orchestrator.api.calls import Unimported, command, query

if TYPE_CHECKING:
    import orchestrator.exchange.imports
    import orchestrator.exchange.record_commands
    import orchestrator.exchange.record_facts
    import orchestrator.exchange.writers.samples
    import orchestrator.gc.needs
    import orchestrator.results.attempts
    import orchestrator.results.config_diff
    import orchestrator.results.experiment
    import orchestrator.results.gate
    import orchestrator.results.lane_history
    import orchestrator.results.leaderboard
    import orchestrator.results.lookup
    import orchestrator.results.rechecks
    import orchestrator.results.report_data
    import orchestrator.results.site
    import orchestrator.results.site_stamps
    import orchestrator.results.status
    import orchestrator.results.today
    import orchestrator.results.tries
    import orchestrator.results.watches
    import orchestrator.scheduler.record_requests
    import orchestrator.scheduler.requests
    import orchestrator.scheduler.watch_requests
    import orchestrator.store.usage
else:
    # A command then imports only what it calls, which keeps its start-up short.
    orchestrator = Unimported("orchestrator")

Shown = TypeVar("Shown")

# The queue and its hosts
enqueue = command(orchestrator.scheduler.requests.enqueue)
resume = command(orchestrator.scheduler.requests.resume)
cancel = command(orchestrator.scheduler.requests.cancel)
rerun = command(orchestrator.scheduler.requests.rerun)
drain = command(orchestrator.scheduler.requests.drain)
undrain = command(orchestrator.scheduler.requests.undrain)
cards_of_cluster = query(orchestrator.scheduler.requests.cards_of_cluster)
why_no_card = query(orchestrator.scheduler.requests.why_no_card)
refuse_beside_a_head = query(orchestrator.scheduler.requests.refuse_beside_a_head)
current_status = query(orchestrator.results.status.current_status)
progress_of = query(orchestrator.results.status.progress_of)
whether_ended = query(orchestrator.results.status.whether_ended)

# Experiments
get_experiment = query(orchestrator.results.experiment.get_experiment)
why_it_fails = query(orchestrator.results.gate.why_it_fails)
get_logs = query(orchestrator.results.attempts.get_logs)
report_data = query(orchestrator.results.report_data.report_data)
config_diff = query(orchestrator.results.config_diff.config_diff)
tried_before = query(orchestrator.results.tries.tried_before)

# Records
leaderboard = query(orchestrator.results.leaderboard.leaderboard)
vacant_lanes = query(orchestrator.results.leaderboard.vacant_lanes)
lane_history = query(orchestrator.results.lane_history.lane_history)
starting_record = query(orchestrator.results.lookup.starting_record, verbatim=True)
retract_record = command(orchestrator.scheduler.record_requests.retract_record)
records_to_recheck = query(orchestrator.results.rechecks.records_to_recheck)
enqueue_recheck = command(orchestrator.scheduler.record_requests.enqueue_recheck)
recheck_outcome = query(orchestrator.results.rechecks.recheck_outcome)

# Watches
add_watch = command(orchestrator.scheduler.watch_requests.add_watch)
remove_watch = command(orchestrator.scheduler.watch_requests.remove_watch)
list_watches = query(orchestrator.results.watches.list_watches)

# Other tools' formats
add_files = command(orchestrator.exchange.imports.add_files)
imported_figures = query(orchestrator.exchange.imports.imported_figures)
imported_beside = query(orchestrator.exchange.imports.imported_beside)
imported_measurement = query(orchestrator.exchange.imports.imported_measurement)
record_facts = query(orchestrator.exchange.record_facts.record_facts)
raw_samples = query(orchestrator.exchange.writers.samples.raw_samples)

# The site
overview = query(orchestrator.results.site.overview)
pulse = query(orchestrator.results.site.pulse)
get_attempt = query(orchestrator.results.site.get_attempt)
attempts_of = query(orchestrator.results.site.attempts_of)
surroundings = query(orchestrator.results.site.surroundings)
site_stamps = query(orchestrator.results.site_stamps.site_stamps)
record_commands = query(orchestrator.exchange.record_commands.record_commands)
public_imports = query(orchestrator.exchange.imports.public_imports)

# A host's own files
watched_by = query(orchestrator.results.today.watched_by, verbatim=True)
note_surveys = command(orchestrator.scheduler.record_requests.note_surveys)
needed_sources = query(orchestrator.store.usage.needed_sources, verbatim=True)
needs = query(orchestrator.gc.needs.needs, verbatim=True)


def in_public(answer: Shown) -> Shown:
    """Fit to publish. Whatever a page or a report shows passes through here."""
    from orchestrator.results.redaction import redacted

    return redacted(answer, surroundings())
