"""Dutch, as translated from en.py by a language model."""

_BY_DVC = "volgens de DVC-pipeline (Data Version Control)"
_BREAK = "De herkomstketen is onderbroken: "
_STEPS = "de {subjects:stap|stappen} {subjects}"
_MADE = "{title} is " + _BY_DVC + " gemaakt in {steps:# stap|# stappen}"

SENTENCES = {
    "statement.made": _MADE + " uit ten minste {sources:# bron|# bronnen}",
    "statement.made.unrecorded": _MADE + ", zonder vastgelegde bron",
    "statement.made.nothing": "{title} heeft " + _BY_DVC + " nog geen uitgevoerde stap",
    "statement.results": "{results:Het resultaat is|De resultaten zijn} {results}",
    "statement.sources": "{sources:De bron is|De bronnen zijn} {sources}",
    "statement.observed.all": (
        "Elk bestand dat de stappen in het project openden is waargenomen, maar gegevens van "
        "elders kunnen in de bronnen ontbreken"
    ),
    "statement.observed.some": (
        "Er kunnen bronnen ontbreken, omdat {count:# stap|# stappen} niet volledig "
        "{count:is|zijn} waargenomen"
    ),
    "statement.steps": "{count:De stap is|De stappen zijn achtereenvolgens} {steps}",
    "statement.upstream": (
        "Het spoor loopt door via {count:# eerdere stap|# eerdere stappen} in de "
        "{places:repository|repository's} {places}"
    ),
    "statement.events": (
        "Het spoor loopt door via {count:# eerdere stap|# eerdere stappen} die andere systemen in "
        "OpenLineage-gebeurtenissen hebben gemeld; daar is een koppeling alleen opgegeven, tenzij "
        "de controlesommen overeenkomen"
    ),
    "statement.links.confirmed": (
        "Elke koppeling tussen de stappen is bevestigd door gelijke controlesommen"
    ),
    "statement.links.broken": "De enige koppeling tussen de stappen is verbroken",
    "statement.links.not comparable": "De enige koppeling tussen de stappen is niet te controleren",
    "statement.links.declared": "De enige koppeling tussen de stappen is alleen opgegeven",
    "statement.links": (
        "Tussen de stappen {total:is er # koppeling|zijn er # koppelingen}: {counts}"
    ),
    "statement.undeclared": (
        "De {steps:stap|stappen} {steps} {steps:vermeldt|vermelden} geen invoer, dus de herkomst "
        "van eventueel opgehaalde gegevens is niet vastgelegd"
    ),
    "statement.runs.measured": "Alle stappen zijn {when} tijdens de uitvoering geregistreerd",
    "statement.runs.locked": "Alle stappen zijn {when} vastgelegd zonder te zijn uitgevoerd",
    "statement.runs.observed": (
        "Geen enkele stap is tijdens de uitvoering waargenomen, en de resultaten zijn {when} voor"
        " het eerst opgemerkt"
    ),
    "statement.runs.committed": (
        "Geen enkele stap heeft een vastgelegd tijdstip van uitvoering, en de resultaten zijn "
        "{when} opgeslagen"
    ),
    "statement.runs.unknown": "Geen enkele stap heeft een vastgelegd tijdstip",
    "statement.runs": "Er {total:is # stap|zijn # stappen} vastgelegd: {clauses}",
    "statement.of.stale-input": (
        _BREAK + _STEPS + " {subjects:gebruikte|gebruikten} een andere versie van {paths} dan nu "
        "is vastgelegd"
    ),
    "statement.of.unrecorded-change.locked": (
        _BREAK + _STEPS + " {subjects:is|zijn} niet opnieuw uitgevoerd na de wijziging van {paths}"
    ),
    "statement.of.unrecorded-change.locked_output": (
        _BREAK + "de huidige versie van {paths} komt niet uit een uitvoering van " + _STEPS
    ),
    "statement.of.unrecorded-change.during": (
        _BREAK + "{paths} {paths:is|zijn} gewijzigd tijdens de uitvoering van " + _STEPS + ", dus "
        "het is onbekend wat er is gelezen"
    ),
    "statement.of.unrecorded-change.persist": (
        _BREAK + "{paths} {paths:is|zijn} gewijzigd tussen twee uitvoeringen van " + _STEPS
    ),
    "statement.of.unrecorded-change": (
        _BREAK + "geen vastgelegde uitvoering van " + _STEPS + " verklaart de huidige versie van "
        "{paths}"
    ),
    "statement.of.orphan-output": _BREAK + "geen enkele stap heeft {subjects} gemaakt",
    "statement.of.import-mismatch": (
        _BREAK + "wat van {subjects} is geïmporteerd, wijkt af van wat de oorspronkelijke "
        "repository heeft vastgelegd"
    ),
    "statement.of.unrecorded-change.locked_code": (
        "De code of de bestandsnamen van " + _STEPS + " zijn na de laatste uitvoering gewijzigd"
    ),
    "statement.of.unrecorded-change.during_code": (
        "De code van " + _STEPS + " is tijdens de uitvoering gewijzigd"
    ),
    "statement.of.unwitnessed": (
        "Voor de huidige resultaten is geen uitvoering van " + _STEPS + " waargenomen"
    ),
    "statement.of.undeclared-input": (
        "Zonder vermelding in de pipeline {subjects:las|lazen} " + _STEPS + " {paths}"
    ),
    "statement.of.undeclared-input.inferred": (
        "Zonder vermelding in de pipeline {subjects:las|lazen} "
        + _STEPS
        + " waarschijnlijk {paths}"
    ),
    "statement.of.definition-changed": (
        "De instructies voor " + _STEPS + " zijn gewijzigd sinds de resultaten zijn gemaakt"
    ),
    "statement.of.never-run": (
        "De pipeline definieert ook " + _STEPS + ", zonder vastgelegde uitvoering"
    ),
    "statement.of.path-collision": "De stappen gebruikten meer dan één versie van {subjects}",
    "statement.of.unpinned": (
        "Niet alle invoer, waarden en hulpmiddelen van " + _STEPS + " hebben een vaste versie"
    ),
    "statement.of.unsure-origin": (
        "Het spoor in de OpenLineage-gebeurtenissen is mogelijk onvolledig bij {subjects}"
    ),
    "statement.disclosure": "De makers meldden op {date} over '{subject}': {reason}",
    "statement.disclosure.unnamed": "De makers meldden op {date} over een vroegere stap: {reason}",
    "statement.details": "De afzonderlijke stappen en bronnen zijn in het Engels beschreven",
    "list.more": "nog {count}",
    "list.clauses": "; ",
    "title.named": "De dataset '{title}'",
    "title.default": "Deze dataset",
    "title.part": "Dit deel van '{title}'",
    "source.imported": "{title} (geïmporteerd uit {location})",
    "step.repeated": "{name} ({count} varianten)",
    "step.purpose": "{name} ({purpose})",
    "variable": "de waarde van {name}",
    "results.in": "{count} resultaten in {folder}/",
    "results.rest": "{count} andere resultaten",
    "runs.measured": "{count:# is|# zijn} {when} tijdens de uitvoering geregistreerd",
    "runs.locked": "{count:# is|# zijn} {when} vastgelegd zonder te zijn uitgevoerd",
    "runs.observed": (
        "{count:# is|# zijn} niet tijdens de uitvoering waargenomen en {when} voor het eerst "
        "opgemerkt"
    ),
    "runs.committed": (
        "{count:# heeft|# hebben} geen vastgelegd tijdstip van uitvoering en {count:is|zijn} "
        "{when} opgenomen"
    ),
    "runs.reported": "{count:# is|# zijn} door andere systemen gemeld, {when}",
    "runs.unknown": "{count:# heeft|# hebben} geen vastgelegd tijdstip",
    "runs.reproduced": "{count:# is|# zijn} later, {when}, byte voor byte gereproduceerd",
    "links.confirmed": "{count:# is|# zijn} bevestigd door gelijke controlesommen",
    "links.broken": "{count:# is|# zijn} verbroken",
    "links.not comparable": "{count:# was|# waren} niet te controleren",
    "links.declared": "{count:# is|# zijn} alleen opgegeven",
    "when.day": "op {first}",
    "when.days": "tussen {first} en {last}",
    "telltale.sign": _BY_DVC,
    "derived.title": "{names}, uit de pipeline van {title}",
    "derived.abstract": (
        "Deze metadata beschrijven {names}, gemaakt door de datapipeline van {title}. "
        "Er is geen eigen samenvatting. De herkomst noemt de stappen en de bronnen."
    ),
    "terms.noLimitations": "Geen beperkingen voor publieke toegang",
    "terms.article_13": (
        "De publieke toegang is beperkt op grond van artikel 13, lid 1, onder {letter}), van de "
        "INSPIRE-richtlijn"
    ),
    "terms.noConditionsApply": "Er gelden geen voorwaarden voor toegang en gebruik",
    "terms.conditionsUnknown": "De voorwaarden voor toegang en gebruik zijn onbekend",
}

# Merged records still hold these.
FORMER = {
    "statement.former.made": _MADE + " uit {sources:# bron|# bronnen}",
}
