"""Saved models, and prediction from them.

from wdbc_cli.model import load_model
calls = load_model("artifacts/panel/model.npz").predict("patients.csv")
"""

from wdbc_cli.model.names import model_path
from wdbc_cli.model.saved import Model, load_model, models_of

__all__ = ["Model", "load_model", "model_path", "models_of"]
