"""PROV, as the `prov` library reads it back."""

from datetime import UTC, datetime
from types import SimpleNamespace

from exports import synthetic
from exports.reading import provenance
from msgspec import structs
from prov import model

from dvc_iso_lineage import api
from dvc_iso_lineage.exports import w3c_prov
from dvc_iso_lineage.model.receipt import Basis, Receipt


def values(record, name):
    return {str(each) for each in record.get_attribute(name)}


def activities(document):
    return {str(record.label): record for record in document.get_records(model.ProvActivity)}


def relations(document, kind):
    """Give the two ends of each relation of a kind, as records."""
    return [
        (*(document.get_record(id)[0] for id in record.args[:2]), record)
        for record in document.get_records(kind)
    ]


def labels(document, kind):
    return {(str(one.label), str(other.label)) for one, other, _ in relations(document, kind)}


def test_both_forms_hold_the_same_document(storied, hostile):
    for project in (storied, hostile):
        assert provenance(project, "prov-n") == provenance(project, "prov-json")


def test_the_relations_follow_the_pipeline(storied):
    document = provenance(storied)
    assert activities(document).keys() == {"clean", "scale", "report"}
    assert labels(document, model.ProvGeneration) == {
        ("clean.txt", "clean"),
        ("scaled.txt", "scale"),
        ("report.json", "report"),
    }
    assert {("scale", "clean.txt"), ("scale", "scale.sh")} < labels(document, model.ProvUsage)
    assert ("clean.txt", "raw.txt") in labels(document, model.ProvDerivation)
    assert ("report.json", "Survey") in labels(document, model.ProvAttribution)


def test_only_a_measured_run_has_times_and_tools(storied):
    document = provenance(storied)
    scale, clean = (activities(document)[name] for name in ("scale", "clean"))
    last = storied.receipts()[-1]
    assert scale.args == tuple(datetime.fromisoformat(last[key]) for key in ("started", "time"))
    assert values(scale, "lineage:runId") == {last["id"]}
    assert clean.args == (None, None)
    assert values(clean, "lineage:basis") == {"observed"}
    associated = labels(document, model.ProvAssociation)
    assert {agent for step, agent in associated if step == "clean"} == {"DVC", "Survey"}
    assert ("scale", f"DVC {last['tools']['DVC']}") in associated


def test_a_reproduction_says_nothing_of_the_run(ran):
    ran.tool("backfill", "clean")
    document = provenance(ran)
    clean = activities(document)["clean"]
    assert clean.args == (None, None)
    assert values(clean, "lineage:reproducedAt")
    assert not values(clean, "lineage:basis")
    assert {agent for _, agent in labels(document, model.ProvAssociation)} == {"DVC"}


def test_a_broken_link_uses_the_earlier_version(storied):
    document = provenance(storied)
    (made,) = (e for e, a, _ in relations(document, model.ProvGeneration) if a.label == "scale")
    uses = [
        (e, use) for _, e, use in relations(document, model.ProvUsage) if e.label == "scaled.txt"
    ]
    ((used, use),) = uses
    assert values(used, "lineage:hash") != values(made, "lineage:hash")
    assert values(use, "lineage:link") == {"broken"}
    derivations = relations(document, model.ProvDerivation)
    assert [(new, old) for new, old, r in derivations if r.get_asserted_types()] == [(made, used)]
    assert made not in [old for _, old, _ in derivations]
    assert not relations(document, model.ProvInfluence)


def test_a_file_in_an_output_directory_is_joined_without_claiming_more(folder):
    project = synthetic.write(folder, {"a": [], "b": ["tiles/1.tif"]}, {"a": "tiles"})
    document = provenance(project)
    ((used, made, link),) = relations(document, model.ProvInfluence)
    assert (used.label, made.label) == ("tiles/1.tif", "tiles")
    assert values(link, "lineage:link") == {"not comparable"}
    assert labels(document, model.ProvUsage) == {("b", "tiles/1.tif")}


def used_by(document, step, label):
    uses = relations(document, model.ProvUsage)
    (used,) = (entity for user, entity, _ in uses if (user.label, entity.label) == (step, label))
    return used


def test_what_a_rerun_wrote_was_not_read_before_it(wired):
    assert not relations(provenance(wired), model.ProvAlternate)
    wired.write({"scale.sh": f"{wired.read('scale.sh')}# The same bytes.\n"}).dvc("repro")
    document = provenance(wired)
    (made,) = (e for e, a, _ in relations(document, model.ProvGeneration) if a.label == "scale")
    used = used_by(document, "report", "scaled.txt")
    assert [ends[:2] for ends in relations(document, model.ProvAlternate)] == [(used, made)]
    assert values(used, "lineage:hash") == values(made, "lineage:hash")
    assert made not in [old for _, old, _ in relations(document, model.ProvDerivation)]
    assert provenance(wired, "prov-n") == document


def test_the_order_holds_through_a_directory_and_a_step_with_no_times(folder):
    uses = {"a": [], "b": ["tiles/1.tif"], "c": ["b.out"], "d": ["tiles/1.tif"]}
    lineage = api.load(folder=synthetic.write(folder, uses, {"a": "tiles"}).root)

    def ran_on(step, day):
        time = datetime(2025, 1, day, tzinfo=UTC)
        run = Receipt(id="", basis=Basis.MEASURED, stage="", signature="", time=time, started=time)
        return structs.replace(step, receipt=run)

    days = {"a": 3, "c": 1, "d": 2}
    steps = [ran_on(step, days[step.id]) if step.id in days else step for step in lineage.steps]
    subject = SimpleNamespace(
        releases=[], lineage=structs.replace(lineage, steps=steps), namespace="n", receipts=[]
    )
    document = model.ProvDocument.deserialize(content=w3c_prov.as_json(subject))
    assert labels(document, model.ProvAlternate) == {("tiles", "tiles"), ("b.out", "b.out")}
    assert values(used_by(document, "c", "b.out"), "lineage:earlierCopy")
    is_earlier = {
        tuple(bool(values(end, "lineage:earlierCopy")) for end in ends[:2])
        for ends in relations(document, model.ProvInfluence)
    }
    assert is_earlier == {(True, True), (False, False)}
