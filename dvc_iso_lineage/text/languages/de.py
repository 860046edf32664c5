"""German, as translated from en.py by a language model."""

_BY_DVC = "laut seiner DVC-Pipeline (Data Version Control)"
_BREAK = "Die Nachweiskette ist unterbrochen: "
_STEPS = "{subjects:der Schritt|die Schritte} {subjects}"
_OF_STEPS = "{subjects:des Schritts|der Schritte} {subjects}"
_MADE = "{title} entstand " + _BY_DVC + " in {steps:einem Schritt|# Schritten}"

SENTENCES = {
    "statement.made": _MADE + " aus mindestens {sources:einer Quelle|# Quellen}",
    "statement.made.unrecorded": _MADE + ", ohne aufgezeichnete Quelle",
    "statement.made.nothing": "{title} hat " + _BY_DVC + " noch keinen ausgeführten Schritt",
    "statement.results": "{results:Das Ergebnis ist|Die Ergebnisse sind} {results}",
    "statement.sources": "{sources:Die Quelle ist|Die Quellen sind} {sources}",
    "statement.observed.all": (
        "Jede Datei, die die Schritte im Projekt öffneten, wurde beobachtet, doch Daten anderer "
        "Herkunft können in den Quellen fehlen"
    ),
    "statement.observed.some": (
        "Es können Quellen fehlen, da {count:ein Schritt|# Schritte} nicht vollständig beobachtet"
        " {count:wurde|wurden}"
    ),
    "statement.steps": "{count:Der Schritt ist|Die Schritte sind der Reihe nach} {steps}",
    "statement.upstream": (
        "Die Herkunft lässt sich über {count:# früheren Schritt|# frühere Schritte} "
        "{places:im Repository|in den Repositorys} {places} weiterverfolgen"
    ),
    "statement.events": (
        "Die Herkunft lässt sich über {count:# früheren Schritt|# frühere Schritte} "
        "weiterverfolgen, {count:den|die} andere Systeme in OpenLineage-Ereignissen gemeldet "
        "haben; dort ist eine Verbindung nur angegeben, sofern keine Prüfsummen übereinstimmen"
    ),
    "statement.links.confirmed": (
        "Jede Verbindung zwischen den Schritten ist durch übereinstimmende Prüfsummen bestätigt"
    ),
    "statement.links.broken": "Die einzige Verbindung zwischen den Schritten ist unterbrochen",
    "statement.links.not comparable": (
        "Die einzige Verbindung zwischen den Schritten lässt sich nicht prüfen"
    ),
    "statement.links.declared": "Die einzige Verbindung zwischen den Schritten ist nur angegeben",
    "statement.links": (
        "Zwischen den Schritten gibt es {total:# Verbindung|# Verbindungen}: {counts}"
    ),
    "statement.undeclared": (
        "{steps:Der Schritt|Die Schritte} {steps} {steps:nennt|nennen} keine Eingabe, daher ist "
        "die Herkunft etwaiger dort abgerufener Daten nicht aufgezeichnet"
    ),
    "statement.runs.measured": "Alle Schritte wurden {when} während der Ausführung erfasst",
    "statement.runs.locked": "Alle Schritte wurden {when} ohne Ausführung eingetragen",
    "statement.runs.observed": (
        "Kein Schritt wurde bei der Ausführung beobachtet, und die Ergebnisse wurden erstmals "
        "{when} bemerkt"
    ),
    "statement.runs.committed": (
        "Kein Schritt hat einen aufgezeichneten Ausführungszeitpunkt, und die Ergebnisse wurden "
        "{when} festgeschrieben"
    ),
    "statement.runs.unknown": "Kein Schritt hat einen aufgezeichneten Zeitpunkt",
    "statement.runs": "Aufgezeichnet {total:ist # Schritt|sind # Schritte}: {clauses}",
    "statement.of.stale-input": (
        _BREAK + "Von {paths} {subjects:verwendete|verwendeten} " + _STEPS + " eine andere Version "
        "als die jetzt aufgezeichnete"
    ),
    "statement.of.unrecorded-change.locked": (
        _BREAK + "Nach der Änderung von {paths} {subjects:lief|liefen} " + _STEPS + " nicht erneut"
    ),
    "statement.of.unrecorded-change.locked_output": (
        _BREAK + "Die jetzige Version von {paths} stammt aus keinem Lauf " + _OF_STEPS
    ),
    "statement.of.unrecorded-change.during": (
        _BREAK + "{paths} {paths:wurde|wurden} während des Laufs " + _OF_STEPS + " geändert, "
        "daher ist unbekannt, was gelesen wurde"
    ),
    "statement.of.unrecorded-change.persist": (
        _BREAK + "{paths} {paths:wurde|wurden} zwischen zwei Läufen " + _OF_STEPS + " geändert"
    ),
    "statement.of.unrecorded-change": (
        _BREAK + "Kein aufgezeichneter Lauf " + _OF_STEPS + " erklärt die jetzige Version von "
        "{paths}"
    ),
    "statement.of.orphan-output": _BREAK + "Kein Schritt hat {subjects} erzeugt",
    "statement.of.import-mismatch": (
        _BREAK + "Was von {subjects} importiert wurde, weicht von der Aufzeichnung im "
        "ursprünglichen Repository ab"
    ),
    "statement.of.unrecorded-change.locked_code": (
        "Der Code oder die Dateinamen " + _OF_STEPS + " wurden nach dem letzten Lauf geändert"
    ),
    "statement.of.unrecorded-change.during_code": (
        "Der Code " + _OF_STEPS + " wurde während des Laufs geändert"
    ),
    "statement.of.unwitnessed": (
        "Für die jetzigen Ergebnisse wurde kein Lauf " + _OF_STEPS + " beobachtet"
    ),
    "statement.of.undeclared-input": (
        "Ohne Angabe in der Pipeline {subjects:las|lasen} " + _STEPS + " {paths}"
    ),
    "statement.of.undeclared-input.inferred": (
        "Ohne Angabe in der Pipeline {subjects:las|lasen} " + _STEPS + " wahrscheinlich {paths}"
    ),
    "statement.of.definition-changed": (
        "Die Anweisungen " + _OF_STEPS + " wurden geändert, seit die Ergebnisse entstanden sind"
    ),
    "statement.of.never-run": (
        "Die Pipeline definiert außerdem {subjects:den Schritt|die Schritte} {subjects}, "
        "ohne aufgezeichneten Lauf"
    ),
    "statement.of.path-collision": "Die Schritte verwendeten mehr als eine Version von {subjects}",
    "statement.of.unpinned": (
        "Nicht alle Eingaben, Werte und Werkzeuge " + _OF_STEPS + " haben eine feste Version"
    ),
    "statement.of.unsure-origin": (
        "Die Herkunft in den OpenLineage-Ereignissen ist bei {subjects} womöglich lückenhaft"
    ),
    "statement.disclosure": "Die Ersteller erklärten am {date} zu „{subject}“: {reason}",
    "statement.disclosure.unnamed": (
        "Die Ersteller erklärten am {date} zu einem früheren Schritt: {reason}"
    ),
    "statement.details": "Die einzelnen Schritte und Quellen sind auf Englisch beschrieben",
    "list.more": "{count:# weiteres|# weitere}",
    "list.clauses": "; ",
    "title.named": "Der Datensatz „{title}“",
    "title.default": "Dieser Datensatz",
    "title.part": "Dieser Teil von „{title}“",
    "source.imported": "{title} (importiert aus {location})",
    "step.repeated": "{name} ({count} Varianten)",
    "step.purpose": "{name} ({purpose})",
    "variable": "Wert {name}",
    "results.in": "{count} Ausgaben in {folder}/",
    "results.rest": "{count} weitere Ausgaben",
    "runs.measured": "{count:# wurde|# wurden} {when} während der Ausführung erfasst",
    "runs.locked": "{count:# wurde|# wurden} {when} ohne Ausführung eingetragen",
    "runs.observed": (
        "{count:# wurde|# wurden} nicht bei der Ausführung beobachtet und erstmals {when} bemerkt"
    ),
    "runs.committed": (
        "{count:# hat|# haben} keinen aufgezeichneten Ausführungszeitpunkt und "
        "{count:wurde|wurden} {when} festgeschrieben"
    ),
    "runs.reported": "{count:# wurde|# wurden} von anderen Systemen gemeldet, {when}",
    "runs.unknown": "{count:# hat|# haben} keinen aufgezeichneten Zeitpunkt",
    "runs.reproduced": "{count:# wurde|# wurden} später, {when}, bytegenau reproduziert",
    "links.confirmed": "{count:# ist|# sind} durch übereinstimmende Prüfsummen bestätigt",
    "links.broken": "{count:# ist|# sind} unterbrochen",
    "links.not comparable": "{count:# ließ|# ließen} sich nicht prüfen",
    "links.declared": "{count:# ist|# sind} nur angegeben",
    "when.day": "am {first}",
    "when.days": "zwischen dem {first} und dem {last}",
    "telltale.sign": _BY_DVC,
    "derived.title": "{names}, aus der Pipeline von {title}",
    "derived.abstract": (
        "Diese Metadaten beschreiben {names}, erzeugt von der Datenpipeline von {title}. Eine "
        "eigene Zusammenfassung gibt es nicht. Die Herkunftsangaben nennen Schritte und Quellen."
    ),
    "terms.noLimitations": "Keine Beschränkungen des öffentlichen Zugangs",
    "terms.article_13": (
        "Der öffentliche Zugang ist nach Artikel 13 Absatz 1 Buchstabe {letter} der "
        "INSPIRE-Richtlinie beschränkt"
    ),
    "terms.noConditionsApply": "Für Zugang und Nutzung gelten keine Bedingungen",
    "terms.conditionsUnknown": "Die Bedingungen für Zugang und Nutzung sind unbekannt",
}

# Merged records still hold these.
FORMER = {
    "statement.former.made": _MADE + " aus {sources:einer Quelle|# Quellen}",
}
