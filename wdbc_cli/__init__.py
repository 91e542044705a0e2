"""How few measurements diagnose as well as all of them, and how sure can we be?"""

__version__ = "0.2.0"
