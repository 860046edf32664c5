"""Wrap the functions of DVC that order, run and lock stages.

Each wrapper calls DVC's function exactly once, and passes on its result or its exception. Our own
part goes through `Watch.guard`, so no fault of ours can stop DVC.
"""

import inspect
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache, partial, wraps
from importlib import import_module
from typing import Any

from dvc_iso_lineage.model import layout
from dvc_iso_lineage.plugin import neighbours, ordering
from dvc_iso_lineage.plugin.watch import Watch, is_ours

# A wrapper takes DVC's function, and then the arguments that DVC passed to it.
Wrapper = Callable[..., Any]


@cache
def wrap(repo_class: Any) -> None:
    try:
        found = [(*_find(module, names, uses), wrapper) for module, names, uses, wrapper in _PLACES]
    except (ImportError, AttributeError, TypeError) as error:
        # With some wrappers missing, a real run could be taken for an entry locked without one.
        found, Watch.incompatibility = [], f"this release of DVC is not supported ({error})"
    for name in ("reproduce", "commit"):
        if hasattr(repo_class, name):
            found.append((repo_class, name, partial(_command, name)))
    for owner, name, wrapper in found:
        setattr(owner, name, _wrapped(getattr(owner, name), wrapper))


def _find(module: str, names: tuple[str, ...], parameters: tuple[str, ...]) -> tuple[Any, str]:
    """Find the first of the names that this DVC has, and make sure that it takes what we read."""
    for dotted in names:
        holder, _, name = dotted.rpartition(".")
        owner = getattr(import_module(module), holder) if holder else import_module(module)
        if name in vars(owner):
            if not inspect.signature(getattr(owner, name)).parameters.keys() >= {*parameters}:
                raise TypeError(f"{module}.{dotted} takes other arguments")
            return owner, name
    raise AttributeError(f"{module} has no {names[0]}")


def _wrapped(function: Callable[..., Any], wrapper: Wrapper) -> Callable[..., Any]:
    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return wrapper(function, *args, **kwargs)

    return call


def _command(name: str, command: Wrapper, repo: Any, /, *args: Any, **kwargs: Any) -> Any:
    with Watch.during(repo, name, kwargs.get("run_env")):
        return command(repo, *args, **kwargs)


def _plan(plan_repro: Wrapper, graph: Any, /, *args: Any, **kwargs: Any) -> Any:
    plan = plan_repro(graph, *args, **kwargs)
    if plan and (watch := Watch.of(plan[0].repo)):
        with watch.guard("the lineage may not have been written last"):
            watch.stages = [*graph]
            again = partial(plan_repro, graph, *args, **kwargs)
            plan = ordering.with_ours_last(graph, plan, again, kwargs.get("pipeline", False))
    return plan


def _run_plan(run_plan: Wrapper, plan: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Settle before DVC says what to `git add`, also if our stage was not in the plan."""
    result = run_plan(plan, *args, **kwargs)
    if plan and (watch := Watch.of(plan[0].repo)):
        watch.settle()
    return result


def _reproduce(reproduce: Wrapper, stage: Any, /, *args: Any, **kwargs: Any) -> Any:
    if is_ours(stage):
        neighbours.wait_for(stage)
        if stage.cmd == layout.ECHO:  # To force it would only make DVC write the user's lock again.
            kwargs["force"] = False
    watch = layout.AS_STAGE in str(stage.cmd) and not kwargs.get("dry") and Watch.of(stage.repo)
    with watch.around_our_stage() if watch else nullcontext():
        result = reproduce(stage, *args, **kwargs)
        if watch and result:
            watch.track(stage)
        return result


def _collect(collect: Wrapper, loader: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Keep `dvc commit` from asking about our stage, and from locking it with an old XML."""
    found = collect(loader, *args, **kwargs)
    if not Watch.is_committing(loader.repo):
        return found
    return [e for e in found if layout.AS_STAGE not in str(e.stage.cmd)] or found


def _restore(restore: Wrapper, cache: Any, stage: Any, /, *args: Any, **kwargs: Any) -> Any:
    if not (watch := Watch.of(stage.repo)):
        return restore(cache, stage, *args, **kwargs)
    watch.hashed.add(stage)  # If the run cache has nothing, DVC hashes the dependencies next.
    result = restore(cache, stage, *args, **kwargs)
    watch.restored.add(stage)
    return result


def _cache(save: Wrapper, cache: Any, stage: Any, /, *args: Any, **kwargs: Any) -> Any:
    if watch := Watch.of(stage.repo):
        watch.caching(stage)
    return save(cache, stage, *args, **kwargs)


def _run(cmd_run: Wrapper, stage: Any, /, *args: Any, **kwargs: Any) -> Any:
    watch = Watch.of(stage.repo)
    if not watch or args or kwargs.get("dry"):
        return cmd_run(stage, *args, **kwargs)
    given = kwargs.get("run_env") or {}
    if is_ours(stage):
        writes_xml = layout.AS_STAGE in str(stage.cmd)
        with watch.around_our_command(stage) if writes_xml else nullcontext():
            return cmd_run(stage, **kwargs | {"run_env": {**given, **_path_to_us()}})
    added = watch.start(stage, {**os.environ, **given})
    try:
        result = cmd_run(stage, **kwargs | {"run_env": {**given, **added}})
    except BaseException as error:
        watch.end(stage, error)
        raise
    watch.end(stage, None)
    return result


def _path_to_us() -> dict[str, str]:
    """pipx and `uv tool` put DVC's program on the PATH, but not ours, which lies beside it."""
    if shutil.which("dvc-iso-lineage"):
        return {}
    return {"PATH": os.pathsep.join([*os.get_exec_path(), os.path.dirname(sys.executable)])}


def _lock(dump: Wrapper, lockfile: Any, given: Any, /, *args: Any, **kwargs: Any) -> Any:
    stages = given if isinstance(given, list) else [given]
    if not (watch := Watch.of(lockfile.repo)):
        return dump(lockfile, given, *args, **kwargs)
    with watch.locking([stage for stage in stages if not is_ours(stage)]):
        return dump(lockfile, given, *args, **kwargs)


# The module, the function's name in each release that we allow, and the parameters we rely on.
_PLACES: list[tuple[str, tuple[str, ...], tuple[str, ...], Wrapper]] = [
    ("dvc.repo.reproduce", ("plan_repro",), ("graph", "pipeline"), _plan),
    ("dvc.repo.reproduce", ("_reproduce",), ("stages",), _run_plan),
    ("dvc.stage", ("Stage.reproduce",), (), _reproduce),
    ("dvc.repo.stage", ("StageLoad.collect_granular",), (), _collect),
    ("dvc.stage.cache", ("StageCache.restore",), ("stage",), _restore),
    ("dvc.stage.cache", ("StageCache.save",), ("stage",), _cache),
    ("dvc.stage.run", ("cmd_run",), ("stage", "dry", "run_env"), _run),
    ("dvc.dvcfile", ("Lockfile.dump_stages", "Lockfile.dump"), (), _lock),
]
