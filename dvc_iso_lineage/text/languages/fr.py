"""French, as translated from en.py by a language model."""

_BY_DVC = "selon sa chaîne de traitement Data Version Control (DVC)"
_BREAK = "La généalogie présente une rupture : "
_STEPS = "{subjects:l'étape|les étapes} {subjects}"
_OF_STEPS = "{subjects:de l'étape|des étapes} {subjects}"
_MADE = "{title} résulte, " + _BY_DVC + ", {steps:d'une étape|de # étapes}"

SENTENCES = {
    "statement.made": _MADE + " à partir d'au moins {sources:une source|# sources}",
    "statement.made.unrecorded": _MADE + ", sans source enregistrée",
    "statement.made.nothing": "{title} n'a encore aucune étape exécutée, " + _BY_DVC,
    "statement.results": "{results:Le résultat est|Les résultats sont} {results}",
    "statement.sources": "{sources:La source est|Les sources sont} {sources}",
    "statement.observed.all": (
        "Chaque fichier ouvert par les étapes dans le projet a été observé, mais des données "
        "d'une autre provenance peuvent manquer parmi les sources"
    ),
    "statement.observed.some": (
        "Des sources peuvent manquer, car {count:une étape n'a pas été entièrement observée|# "
        "étapes n'ont pas été entièrement observées}"
    ),
    "statement.steps": "{count:L'étape est|Les étapes sont, dans l'ordre,} {steps}",
    "statement.upstream": (
        "La généalogie se poursuit par {count:# étape antérieure|# étapes antérieures} dans "
        "{places:le dépôt|les dépôts} {places}"
    ),
    "statement.events": (
        "La généalogie se poursuit par "
        "{count:# étape antérieure signalée|# étapes antérieures signalées} par d'autres systèmes "
        "dans des événements OpenLineage, où un lien est seulement déclaré, sauf si les empreintes "
        "concordent"
    ),
    "statement.links.confirmed": (
        "Chaque lien entre les étapes est confirmé par des empreintes identiques"
    ),
    "statement.links.broken": "Le seul lien entre les étapes est rompu",
    "statement.links.not comparable": "Le seul lien entre les étapes ne peut pas être vérifié",
    "statement.links.declared": "Le seul lien entre les étapes est seulement déclaré",
    "statement.links": "Sur {total:# lien|# liens} entre les étapes, {counts}",
    "statement.undeclared": (
        "{steps:L'étape|Les étapes} {steps} ne {steps:déclare|déclarent} aucune entrée, de sorte "
        "que l'origine des données éventuellement récupérées n'est pas enregistrée"
    ),
    "statement.runs.measured": "Toutes les étapes ont été observées lors de leur exécution, {when}",
    "statement.runs.locked": "Toutes les étapes ont été inscrites sans exécution, {when}",
    "statement.runs.observed": (
        "Aucune étape n'a été observée pendant l'exécution, et les résultats ont été constatés "
        "pour la première fois {when}"
    ),
    "statement.runs.committed": (
        "Aucune étape n'a de date d'exécution enregistrée, et les résultats ont été consignés "
        "{when}"
    ),
    "statement.runs.unknown": "Aucune étape n'a de date enregistrée",
    "statement.runs": "Sur {total:# étape enregistrée|# étapes enregistrées}, {clauses}",
    "statement.of.stale-input": (
        _BREAK + _STEPS + " {subjects:a|ont} utilisé une autre version de {paths} que celle qui "
        "est actuellement enregistrée"
    ),
    "statement.of.unrecorded-change.locked": (
        _BREAK + _STEPS + " {subjects:n'a pas été relancée|n'ont pas été relancées} après la "
        "modification de {paths}"
    ),
    "statement.of.unrecorded-change.locked_output": (
        _BREAK + "la version actuelle de {paths} ne provient pas d'une exécution " + _OF_STEPS
    ),
    "statement.of.unrecorded-change.during": (
        _BREAK + "{paths} {paths:a|ont} changé pendant l'exécution " + _OF_STEPS + ", de sorte "
        "que l'on ignore ce qui a été lu"
    ),
    "statement.of.unrecorded-change.persist": (
        _BREAK + "{paths} {paths:a|ont} changé entre deux exécutions " + _OF_STEPS
    ),
    "statement.of.unrecorded-change": (
        _BREAK + "aucune exécution enregistrée " + _OF_STEPS + " n'explique la version actuelle "
        "de {paths}"
    ),
    "statement.of.orphan-output": _BREAK + "aucune étape n'a produit {subjects}",
    "statement.of.import-mismatch": (
        _BREAK + "ce qui a été importé de {subjects} diffère de ce que le dépôt d'origine a "
        "enregistré"
    ),
    "statement.of.unrecorded-change.locked_code": (
        "Le code ou les noms de fichiers " + _OF_STEPS + " ont changé après la dernière exécution"
    ),
    "statement.of.unrecorded-change.during_code": (
        "Le code " + _OF_STEPS + " a changé pendant l'exécution"
    ),
    "statement.of.unwitnessed": (
        "Aucune exécution " + _OF_STEPS + " n'a été observée pour les résultats actuels"
    ),
    "statement.of.undeclared-input": (
        "Sans que la chaîne de traitement le déclare, " + _STEPS + " {subjects:a|ont} lu {paths}"
    ),
    "statement.of.undeclared-input.inferred": (
        "Sans que la chaîne de traitement le déclare, "
        + _STEPS
        + " {subjects:a|ont} probablement lu {paths}"
    ),
    "statement.of.definition-changed": (
        "Les instructions " + _OF_STEPS + " ont changé depuis la production des résultats"
    ),
    "statement.of.never-run": (
        "La chaîne de traitement définit aussi " + _STEPS + ", sans exécution enregistrée"
    ),
    "statement.of.path-collision": "Les étapes ont utilisé plusieurs versions de {subjects}",
    "statement.of.unpinned": (
        "Les entrées, valeurs et outils " + _OF_STEPS + " n'ont pas tous une version fixe"
    ),
    "statement.of.unsure-origin": (
        "La généalogie des événements OpenLineage peut être incomplète au niveau de {subjects}"
    ),
    "statement.disclosure": (
        "Les producteurs ont déclaré le {date}, au sujet de « {subject} » : {reason}"
    ),
    "statement.disclosure.unnamed": (
        "Les producteurs ont déclaré le {date}, au sujet d'une ancienne étape : {reason}"
    ),
    "statement.details": "Le détail des étapes et des sources est en anglais",
    "list.more": "{count:# autre|# autres}",
    "list.clauses": " ; ",
    "title.named": "Le jeu de données « {title} »",
    "title.default": "Ce jeu de données",
    "title.part": "Cette partie de « {title} »",
    "source.imported": "{title} (importé depuis {location})",
    "step.repeated": "{name} ({count} variantes)",
    "step.purpose": "{name} ({purpose})",
    "variable": "la valeur de {name}",
    "results.in": "{count} sorties dans {folder}/",
    "results.rest": "{count} autres sorties",
    "runs.measured": "{count:# a été observée|# ont été observées} pendant l'exécution, {when}",
    "runs.locked": "{count:# a été inscrite|# ont été inscrites} sans exécution, {when}",
    "runs.observed": (
        "{count:# n'a pas été observée|# n'ont pas été observées} pendant l'exécution, et "
        "{count:a été constatée|ont été constatées} pour la première fois {when}"
    ),
    "runs.committed": (
        "{count:# n'a|# n'ont} pas de date d'exécution enregistrée, et "
        "{count:a été consignée|ont été consignées} {when}"
    ),
    "runs.reported": "{count:# a été signalée|# ont été signalées} par d'autres systèmes, {when}",
    "runs.unknown": "{count:# n'a|# n'ont} pas de date enregistrée",
    "runs.reproduced": (
        "{count:# a ensuite été reproduite|# ont ensuite été reproduites} à l'octet près, {when}"
    ),
    "links.confirmed": "{count:# est confirmé|# sont confirmés} par des empreintes identiques",
    "links.broken": "{count:# est rompu|# sont rompus}",
    "links.not comparable": "{count:# n'a pas pu être vérifié|# n'ont pas pu être vérifiés}",
    "links.declared": "{count:# est seulement déclaré|# sont seulement déclarés}",
    "when.day": "le {first}",
    "when.days": "entre le {first} et le {last}",
    "telltale.sign": _BY_DVC,
    "derived.title": "{names}, de la chaîne de traitement de {title}",
    "derived.abstract": (
        "Cette fiche décrit {names}, en sortie de la chaîne de traitement de {title}. "
        "Elle n'a pas de résumé propre. Sa généalogie donne les étapes et les sources."
    ),
    "terms.noLimitations": "Aucune restriction d'accès public",
    "terms.article_13": (
        "L'accès public est restreint en vertu de l'article 13, paragraphe 1, point {letter}), de "
        "la directive INSPIRE"
    ),
    "terms.noConditionsApply": "Aucune condition ne s'applique à l'accès et à l'utilisation",
    "terms.conditionsUnknown": "Les conditions d'accès et d'utilisation sont inconnues",
}

# Merged records of earlier releases have another word for the lineage, and are still ours.
FORMER = {
    key.replace(".", ".former.", 1): sentence.replace("La généalogie", "L'historique")
    for key, sentence in SENTENCES.items()
    if sentence.startswith("La généalogie")
}
FORMER |= {
    "statement.former.made": _MADE + " à partir {sources:d'une source|de # sources}",
}
