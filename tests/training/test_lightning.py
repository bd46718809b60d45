"""A fit with a user's callbacks, logger, options or Trainer."""

import csv
from pathlib import Path

import pytest
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import (
    EarlyStopping,
    LambdaCallback,
    LearningRateMonitor,
    ModelCheckpoint,
    TQDMProgressBar,
)
from pytorch_lightning.loggers import CSVLogger
from tiny import NEURAL, REAL, is_same_fit, plain, tiny

import tggbench
from tggbench.analyses.fitting import Fit
from tggbench.results import steps_of
from tggbench.training.listening import watching

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")
EVERY = [*NEURAL, "dymond", "etn-gen", "likeness"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(name, **options):
    return tiny(name).fit(REAL, device="cpu", **options)


def points(curves):
    return {
        (name, step, value)
        for name, steps in steps_of(curves).items()
        for step, value in zip(steps, curves[name], strict=True)
    }


def logged(logger):
    rows = csv.DictReader(Path(logger.log_dir, "metrics.csv").read_text().splitlines())
    return {
        (name, int(row["step"]), float(value))
        for row in rows
        for name, value in row.items()
        if value and name != "step"
    }


def test_a_result_gives_the_optimisers_steps(tmp_path):
    _, result = Fit(tiny("d2g2"), REAL, 0, "cpu").sample(0, "full")
    steps = result.curve_steps
    assert (steps["early/loss"], steps["validation/loss"]) == ([2, 4], [6, 8])
    steps = steps_of(plain("tigger-i").curves)
    assert [steps[n] for n in ("sage/train/loss", "wgan/mmd", "train/gap")] == [
        [2, 3],
        [2, 4, 5],
        [4, 8],
    ]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", EVERY)
def test_a_logger_and_a_watcher_get_the_curves_and_change_nothing(name):
    logger, heard = CSVLogger("logs"), set()
    with watching(lambda point, step: heard.update((n, step, v) for n, v in point.items())):
        model = fit(name, logger=logger)
    assert logged(logger) == heard == points(model.curves) != set()
    assert dict(logger.experiment.hparams) == model.settings.model_dump(mode="json")
    assert is_same_fit(model, plain(name))


def test_a_watcher_hears_during_the_fit_and_nothing_of_scoring():
    events = []
    callback = LambdaCallback(on_train_batch_start=lambda *_: events.append("step"))
    with watching(lambda _, step: events.append(step)):
        sample = fit("age", callbacks=callback).sample()
        tggbench.evaluate(REAL, sample, "nndr", device="cpu", encoder={"steps": 1})
    assert events == ["step", "step", 2, "step", "step", 4, "step", 5]


@pytest.mark.parametrize("name", EVERY)
def test_a_trainer_of_ones_own_gives_the_same_fit(name):
    def train_with(module, batches):
        Trainer(accelerator="cpu").fit(module, batches)

    assert is_same_fit(fit(name, train_with=train_with), plain(name))


def test_lightnings_own_callbacks_work(tmp_path, capsys):
    stopping = EarlyStopping("validation/loss", min_delta=1e9, patience=2)
    saving = ModelCheckpoint("saved", monitor="validation/loss")
    logger = CSVLogger("logs")
    callbacks = [stopping, saving, LearningRateMonitor("step"), TQDMProgressBar()]
    curves = fit("damnets", callbacks=callbacks, logger=logger).curves
    assert curves == {name: curve[:3] for name, curve in plain("damnets").curves.items()}
    assert float(saving.best_model_score) == min(curves["validation/loss"])
    assert len(list(tmp_path.glob("saved/*.ckpt"))) == 1
    assert "lr-AdamW" in {name for name, _, _ in logged(logger)}
    assert "Epoch 0" in capsys.readouterr().out


def test_early_stopping_passes_over_a_stage_with_no_validation():
    assert is_same_fit(fit("d2g2", callbacks=EarlyStopping("validation/loss")), plain("d2g2"))


def test_a_fit_that_is_cut_short_is_checked_at_its_last_step():
    curves = fit("damnets", trainer_options={"max_steps": 5}).curves
    assert curves["step"] == [2, 4, 5]
    assert curves["validation/loss"][:2] == plain("damnets").curves["validation/loss"][:2]


def test_the_trainers_clipping_replaces_the_generators():
    norms = []

    def measure(_, module, *__):
        norms.append(float(sum(w.grad.square().sum() for w in module.parameters()) ** 0.5))

    callback = LambdaCallback(on_train_batch_end=measure)
    tiny("tigger", clip=0.01).fit(REAL, device="cpu", callbacks=callback)
    fit("tigger", callbacks=callback, trainer_options={"gradient_clip_val": 0.1})
    assert norms == pytest.approx([0.01] * 12 + [0.1] * 12, rel=1e-3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trainer_options": {"max_step": 1}}, "Did you mean 'max_steps'"),
        ({"trainer_options": {"devices": 2}}, "CUDA_VISIBLE_DEVICES"),
        ({"trainer_options": {"max_epochs": 2}}, "settings give their number"),
        ({"trainer_options": {"precision": "bf16-mixed"}}, "only in float32"),
        ({"trainer_options": {"accumulate_grad_batches": 2}}, "schedule"),
        ({"trainer_options": "fast"}, "is a dict"),
        ({"callbacks": [EarlyStopping]}, "no Callback of pytorch_lightning"),
        ({"logger": "wandb"}, "'wandb' is no Logger"),
        ({"train_with": "mine"}, "is a function"),
        ({"train_with": lambda *_: None}, "took no step"),
        ({"train_with": print, "callbacks": LambdaCallback()}, "to its Trainer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_work_is_refused(options, message):
    with pytest.raises(tggbench.InputError, match=message):
        fit("tigger", **options)


def test_a_trainer_that_has_finished_is_not_taken_for_a_second_stage():
    with pytest.raises(tggbench.InputError, match="make a new Trainer for each call"):
        fit("d2g2", train_with=Trainer(accelerator="cpu", max_epochs=1).fit)


def test_a_control_says_that_it_has_no_trainer(caplog):
    fit("rewire", callbacks=LambdaCallback())
    assert "rewire ran no Trainer" in caplog.text


def test_a_private_fit_logs_only_the_size_of_its_noisy_summary():
    pytest.importorskip("opendp")
    logger = CSVLogger("logs")
    model = tiny("likeness", epsilon=1).fit(REAL, logger=logger, resume="progress")
    assert logged(logger) == {("summary_bytes", 0, len(model._state()["summary"]))}
    assert dict(logger.experiment.hparams) == model.settings.model_dump(mode="json")
