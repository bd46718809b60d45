from . import datasets as datasets
from . import kernel as kernel
from . import report as report
from .analyses.audit import audit as audit
from .analyses.compare import compare as compare
from .analyses.sensitivity import sensitivity as sensitivity
from .errors import DatasetUnavailableError as DatasetUnavailableError
from .errors import InputError as InputError
from .experiments.tuning.request import tune as tune
from .generators.base import Generator as Generator
from .generators.battery import check as check
from .generators.registry import generator as generator
from .generators.registry import load_generator as load_generator
from .generators.search import Range as Range
from .graph import TemporalGraph as TemporalGraph
from .io.storage.writing import save as save
from .loading import load as load
from .loading import load_generated as load_generated
from .metrics.evaluation import Evaluation as Evaluation
from .metrics.evaluation import Evaluator as Evaluator
from .metrics.evaluation import evaluate as evaluate
from .metrics.groups import ScoreGroup as ScoreGroup
from .report.results import Results as Results
from .results import Result as Result
from .scores import Score as Score
from .settings import Settings as Settings

__version__: str
