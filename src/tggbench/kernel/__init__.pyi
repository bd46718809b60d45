from .classification import classify as classify
from .forecasting import forecast as forecast
from .transformer import TempG3NTK as TempG3NTK
