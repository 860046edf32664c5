"""Spanish, as translated from en.py by a language model."""

_BY_DVC = "según su flujo de trabajo de Data Version Control (DVC)"
_BREAK = "Hay una ruptura en el historial: "
_STEPS = "{subjects:el paso|los pasos} {subjects}"
_OF_STEPS = "{subjects:del paso|de los pasos} {subjects}"
_MADE = "{title} se elaboró, " + _BY_DVC + ", en {steps:un paso|# pasos}"

SENTENCES = {
    "statement.made": _MADE + " a partir de al menos {sources:una fuente|# fuentes}",
    "statement.made.unrecorded": _MADE + ", sin ninguna fuente registrada",
    "statement.made.nothing": "{title} aún no tiene ningún paso ejecutado, " + _BY_DVC,
    "statement.results": "{results:El resultado es|Los resultados son} {results}",
    "statement.sources": "{sources:La fuente es|Las fuentes son} {sources}",
    "statement.observed.all": (
        "Se observaron todos los archivos que los pasos abrieron en el proyecto, pero entre las "
        "fuentes pueden faltar datos de otra procedencia"
    ),
    "statement.observed.some": (
        "Pueden faltar fuentes, ya que {count:un paso no se observó|# pasos no se observaron} por"
        " completo"
    ),
    "statement.steps": "{count:El paso es|Los pasos son, por orden,} {steps}",
    "statement.upstream": (
        "El historial continúa con {count:# paso anterior|# pasos anteriores} en "
        "{places:el repositorio|los repositorios} {places}"
    ),
    "statement.events": (
        "El historial continúa con {count:# paso anterior|# pasos anteriores} que otros sistemas "
        "notificaron en eventos de OpenLineage, donde un enlace solo está declarado, salvo que "
        "coincidan las sumas de verificación"
    ),
    "statement.links.confirmed": (
        "Cada enlace entre pasos está confirmado por sumas de verificación coincidentes"
    ),
    "statement.links.broken": "El único enlace entre pasos está roto",
    "statement.links.not comparable": "El único enlace entre pasos no se puede comprobar",
    "statement.links.declared": "El único enlace entre pasos solo está declarado",
    "statement.links": "De {total:# enlace|# enlaces} entre pasos, {counts}",
    "statement.undeclared": (
        "{steps:El paso|Los pasos} {steps} no {steps:declara|declaran} ninguna entrada, por lo "
        "que no consta el origen de los datos que {steps:haya|hayan} podido obtener"
    ),
    "statement.runs.measured": "Todos los pasos se observaron durante su ejecución, {when}",
    "statement.runs.locked": "Todos los pasos se anotaron sin ejecutarse, {when}",
    "statement.runs.observed": (
        "Ningún paso se observó en ejecución, y los resultados se detectaron por primera vez {when}"
    ),
    "statement.runs.committed": (
        "Ningún paso tiene fecha de ejecución registrada, y los resultados se consignaron {when}"
    ),
    "statement.runs.unknown": "Ningún paso tiene fecha registrada",
    "statement.runs": "De {total:# paso registrado|# pasos registrados}, {clauses}",
    "statement.of.stale-input": (
        _BREAK + _STEPS + " {subjects:usó|usaron} una versión de {paths} distinta de la que "
        "consta ahora"
    ),
    "statement.of.unrecorded-change.locked": (
        _BREAK + _STEPS + " no se {subjects:volvió|volvieron} a ejecutar tras el cambio de {paths}"
    ),
    "statement.of.unrecorded-change.locked_output": (
        _BREAK + "la versión actual de {paths} no procede de una ejecución " + _OF_STEPS
    ),
    "statement.of.unrecorded-change.during": (
        _BREAK + "{paths} {paths:cambió|cambiaron} durante la ejecución " + _OF_STEPS + ", por lo "
        "que no se sabe qué se leyó"
    ),
    "statement.of.unrecorded-change.persist": (
        _BREAK + "{paths} {paths:cambió|cambiaron} entre dos ejecuciones " + _OF_STEPS
    ),
    "statement.of.unrecorded-change": (
        _BREAK + "ninguna ejecución registrada " + _OF_STEPS + " explica la versión actual de "
        "{paths}"
    ),
    "statement.of.orphan-output": _BREAK + "ningún paso produjo {subjects}",
    "statement.of.import-mismatch": (
        _BREAK + "lo que se importó de {subjects} difiere de lo que registró el repositorio de "
        "origen"
    ),
    "statement.of.unrecorded-change.locked_code": (
        "El código o los nombres de archivo " + _OF_STEPS + " cambiaron tras la última ejecución"
    ),
    "statement.of.unrecorded-change.during_code": (
        "El código " + _OF_STEPS + " cambió durante la ejecución"
    ),
    "statement.of.unwitnessed": (
        "No se observó ninguna ejecución " + _OF_STEPS + " para los resultados actuales"
    ),
    "statement.of.undeclared-input": (
        "Sin que conste en el flujo de trabajo, " + _STEPS + " {subjects:leyó|leyeron} {paths}"
    ),
    "statement.of.undeclared-input.inferred": (
        "Sin que conste en el flujo de trabajo, "
        + _STEPS
        + " probablemente {subjects:leyó|leyeron} {paths}"
    ),
    "statement.of.definition-changed": (
        "Las instrucciones " + _OF_STEPS + " han cambiado desde que se obtuvieron los resultados"
    ),
    "statement.of.never-run": (
        "El flujo de trabajo define además " + _STEPS + ", sin ninguna ejecución registrada"
    ),
    "statement.of.path-collision": "Los pasos usaron más de una versión de {subjects}",
    "statement.of.unpinned": (
        "No todas las entradas, valores y herramientas " + _OF_STEPS + " tienen una versión fija"
    ),
    "statement.of.unsure-origin": (
        "El historial de los eventos de OpenLineage puede estar incompleto en {subjects}"
    ),
    "statement.disclosure": "Los productores declararon el {date}, sobre «{subject}»: {reason}",
    "statement.disclosure.unnamed": (
        "Los productores declararon el {date}, sobre un antiguo paso: {reason}"
    ),
    "statement.details": "El detalle de los pasos y de las fuentes está en inglés",
    "list.more": "{count} más",
    "list.clauses": "; ",
    "title.named": "El conjunto de datos «{title}»",
    "title.default": "Este conjunto de datos",
    "title.part": "Esta parte de «{title}»",
    "source.imported": "{title} (importado de {location})",
    "step.repeated": "{name} ({count} variantes)",
    "step.purpose": "{name} ({purpose})",
    "variable": "su valor {name}",
    "results.in": "{count} salidas en {folder}/",
    "results.rest": "otras {count} salidas",
    "runs.measured": "{count:# se observó|# se observaron} durante su ejecución, {when}",
    "runs.locked": "{count:# se anotó|# se anotaron} sin ejecutarse, {when}",
    "runs.observed": (
        "{count:# no se observó|# no se observaron} en ejecución, y "
        "{count:se detectó|se detectaron} por primera vez {when}"
    ),
    "runs.committed": (
        "{count:# no tiene|# no tienen} fecha de ejecución registrada, y "
        "{count:se consignó|se consignaron} {when}"
    ),
    "runs.reported": "{count:# fue notificado|# fueron notificados} por otros sistemas, {when}",
    "runs.unknown": "{count:# no tiene|# no tienen} fecha registrada",
    "runs.reproduced": "{count:# se reprodujo|# se reprodujeron} después byte a byte, {when}",
    "links.confirmed": (
        "{count:# está confirmado|# están confirmados} por sumas de verificación coincidentes"
    ),
    "links.broken": "{count:# está roto|# están rotos}",
    "links.not comparable": "{count:# no se pudo|# no se pudieron} comprobar",
    "links.declared": "{count:# solo está declarado|# solo están declarados}",
    "when.day": "el {first}",
    "when.days": "entre el {first} y el {last}",
    "telltale.sign": _BY_DVC,
    "derived.title": "{names}, del flujo de trabajo de {title}",
    "derived.abstract": (
        "Este registro describe {names}, resultado del flujo de trabajo de {title}. "
        "No tiene un resumen propio. Su linaje indica los pasos y las fuentes."
    ),
    "terms.noLimitations": "Sin limitaciones de acceso público",
    "terms.article_13": (
        "El acceso público está limitado en virtud del artículo 13, apartado 1, letra {letter}), "
        "de la Directiva INSPIRE"
    ),
    "terms.noConditionsApply": "No se aplican condiciones de acceso ni de uso",
    "terms.conditionsUnknown": "Se desconocen las condiciones de acceso y de uso",
}

# Merged records still hold these.
FORMER = {
    "statement.former.made": _MADE + " a partir de {sources:una fuente|# fuentes}",
}
