"""Italian, as translated from en.py by a language model."""

_BY_DVC = "secondo la sua pipeline di Data Version Control (DVC)"
_BREAK = "C'è un'interruzione nella tracciabilità: "
_STEPS = "{subjects:la fase|le fasi} {subjects}"
_OF_STEPS = "{subjects:della fase|delle fasi} {subjects}"
_MADE = "{title} è stato prodotto, " + _BY_DVC + ", in {steps:una fase|# fasi}"

SENTENCES = {
    "statement.made": _MADE + " a partire da almeno {sources:una fonte|# fonti}",
    "statement.made.unrecorded": _MADE + ", senza alcuna fonte registrata",
    "statement.made.nothing": "{title} non ha ancora alcuna fase eseguita, " + _BY_DVC,
    "statement.results": "{results:Il risultato è|I risultati sono} {results}",
    "statement.sources": "{sources:La fonte è|Le fonti sono} {sources}",
    "statement.observed.all": (
        "Ogni file aperto dalle fasi nel progetto è stato osservato, ma tra le fonti possono "
        "mancare dati di altra provenienza"
    ),
    "statement.observed.some": (
        "Possono mancare delle fonti, poiché {count:una fase non è stata osservata|# fasi non "
        "sono state osservate} per intero"
    ),
    "statement.steps": "{count:La fase è|Le fasi sono, nell'ordine,} {steps}",
    "statement.upstream": (
        "La cronologia prosegue con {count:# fase precedente|# fasi precedenti} "
        "{places:nel repository|nei repository} {places}"
    ),
    "statement.events": (
        "La cronologia prosegue con "
        "{count:# fase precedente segnalata|# fasi precedenti segnalate} da altri sistemi in "
        "eventi OpenLineage, dove un collegamento è solo dichiarato, a meno che le impronte "
        "coincidano"
    ),
    "statement.links.confirmed": "Ogni collegamento tra le fasi è confermato da impronte identiche",
    "statement.links.broken": "L'unico collegamento tra le fasi è interrotto",
    "statement.links.not comparable": "L'unico collegamento tra le fasi non è verificabile",
    "statement.links.declared": "L'unico collegamento tra le fasi è solo dichiarato",
    "statement.links": "Su {total:# collegamento|# collegamenti} tra le fasi, {counts}",
    "statement.undeclared": (
        "{steps:La fase|Le fasi} {steps} non {steps:dichiara|dichiarano} alcun input, quindi "
        "l'origine dei dati eventualmente acquisiti non è registrata"
    ),
    "statement.runs.measured": "Tutte le fasi sono state rilevate durante l'esecuzione, {when}",
    "statement.runs.locked": "Tutte le fasi sono state annotate senza esecuzione, {when}",
    "statement.runs.observed": (
        "Nessuna fase è stata osservata in esecuzione, e i risultati compaiono per la prima volta"
        " {when}"
    ),
    "statement.runs.committed": (
        "Nessuna fase ha una data di esecuzione registrata, e i risultati sono stati archiviati "
        "{when}"
    ),
    "statement.runs.unknown": "Nessuna fase ha una data registrata",
    "statement.runs": "Su {total:# fase registrata|# fasi registrate}, {clauses}",
    "statement.of.stale-input": (
        _BREAK + _STEPS + " {subjects:ha|hanno} usato una versione di {paths} diversa da quella "
        "ora registrata"
    ),
    "statement.of.unrecorded-change.locked": (
        _BREAK + _STEPS + " non {subjects:è stata rieseguita|sono state rieseguite} dopo la "
        "modifica di {paths}"
    ),
    "statement.of.unrecorded-change.locked_output": (
        _BREAK + "la versione attuale di {paths} non proviene da un'esecuzione " + _OF_STEPS
    ),
    "statement.of.unrecorded-change.during": (
        _BREAK
        + "{paths} {paths:ha|hanno} subito modifiche durante l'esecuzione "
        + _OF_STEPS
        + ", quindi non si sa che cosa sia stato letto"
    ),
    "statement.of.unrecorded-change.persist": (
        _BREAK + "{paths} {paths:ha|hanno} subito modifiche tra due esecuzioni " + _OF_STEPS
    ),
    "statement.of.unrecorded-change": (
        _BREAK + "nessuna esecuzione registrata " + _OF_STEPS + " spiega la versione attuale di "
        "{paths}"
    ),
    "statement.of.orphan-output": _BREAK + "nessuna fase ha prodotto {subjects}",
    "statement.of.import-mismatch": (
        _BREAK + "ciò che è stato importato di {subjects} differisce da quanto registrato nel "
        "repository di origine"
    ),
    "statement.of.unrecorded-change.locked_code": (
        "Il codice o i nomi dei file " + _OF_STEPS + " sono cambiati dopo l'ultima esecuzione"
    ),
    "statement.of.unrecorded-change.during_code": (
        "Il codice " + _OF_STEPS + " è cambiato durante l'esecuzione"
    ),
    "statement.of.unwitnessed": (
        "Per i risultati attuali non è stata osservata alcuna esecuzione " + _OF_STEPS
    ),
    "statement.of.undeclared-input": (
        "Senza che la pipeline lo dichiari, " + _STEPS + " {subjects:ha|hanno} letto {paths}"
    ),
    "statement.of.undeclared-input.inferred": (
        "Senza che la pipeline lo dichiari, "
        + _STEPS
        + " {subjects:ha|hanno} probabilmente letto {paths}"
    ),
    "statement.of.definition-changed": (
        "Le istruzioni " + _OF_STEPS + " sono cambiate dopo la produzione dei risultati"
    ),
    "statement.of.never-run": (
        "La pipeline definisce anche " + _STEPS + ", senza alcuna esecuzione registrata"
    ),
    "statement.of.path-collision": "Le fasi hanno usato più di una versione di {subjects}",
    "statement.of.unpinned": (
        "Non tutti gli input, i valori e gli strumenti " + _OF_STEPS + " hanno una versione fissa"
    ),
    "statement.of.unsure-origin": (
        "La cronologia negli eventi OpenLineage può essere incompleta presso {subjects}"
    ),
    "statement.disclosure": (
        "I produttori hanno dichiarato in data {date}, riguardo a «{subject}»: {reason}"
    ),
    "statement.disclosure.unnamed": (
        "I produttori hanno dichiarato in data {date}, riguardo a una fase rimossa: {reason}"
    ),
    "statement.details": "I dettagli delle fasi e delle fonti sono in inglese",
    "list.more": "altri {count} elementi",
    "list.clauses": "; ",
    "title.named": "Il dataset «{title}»",
    "title.default": "Questo dataset",
    "title.part": "Questo estratto di «{title}»",
    "source.imported": "{title} (importato da {location})",
    "step.repeated": "{name} ({count} varianti)",
    "step.purpose": "{name} ({purpose})",
    "variable": "un valore ({name})",
    "results.in": "{count} output in {folder}/",
    "results.rest": "altri {count} output",
    "runs.measured": (
        "{count:# è stata rilevata|# sono state rilevate} durante l'esecuzione, {when}"
    ),
    "runs.locked": "{count:# è stata annotata|# sono state annotate} senza esecuzione, {when}",
    "runs.observed": (
        "{count:# non è stata osservata|# non sono state osservate} in esecuzione, e "
        "{count:risulta|risultano} per la prima volta {when}"
    ),
    "runs.committed": (
        "{count:# non ha|# non hanno} una data di esecuzione registrata, e "
        "{count:risulta archiviata|risultano archiviate} {when}"
    ),
    "runs.reported": "{count:# è stata segnalata|# sono state segnalate} da altri sistemi, {when}",
    "runs.unknown": "{count:# non ha|# non hanno} una data registrata",
    "runs.reproduced": (
        "{count:# è stata poi riprodotta|# sono state poi riprodotte} byte per byte, {when}"
    ),
    "links.confirmed": "{count:# è confermato|# sono confermati} da impronte identiche",
    "links.broken": "{count:# è interrotto|# sono interrotti}",
    "links.not comparable": "{count:# non è verificabile|# non sono verificabili}",
    "links.declared": "{count:# è solo dichiarato|# sono solo dichiarati}",
    # These need no article, which would have to change before 8 and 11.
    "when.day": "in data {first}",
    "when.days": "nel periodo {first} - {last}",
    "telltale.sign": _BY_DVC,
    "derived.title": "{names}, dalla pipeline di {title}",
    "derived.abstract": (
        "Questa scheda descrive {names}, risultato della pipeline di dati di {title}. "
        "Non ha una descrizione propria. La sua genealogia indica le fasi e le fonti."
    ),
    "terms.noLimitations": "Nessuna limitazione all'accesso pubblico",
    "terms.article_13": (
        "L'accesso pubblico è limitato ai sensi dell'articolo 13, paragrafo 1, lettera {letter}), "
        "della direttiva INSPIRE"
    ),
    "terms.noConditionsApply": "Nessuna condizione si applica all'accesso e all'uso",
    "terms.conditionsUnknown": "Le condizioni di accesso e di uso non sono note",
}

# Merged records still hold these.
FORMER = {
    "statement.former.made": _MADE + " a partire da {sources:una fonte|# fonti}",
}
