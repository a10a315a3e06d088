"""The sRGB curve, between linear light and encoded values. Both run from 0 to 1."""

import numpy as np


def encode(light: np.ndarray) -> np.ndarray:
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def decode(signal: np.ndarray) -> np.ndarray:
    return np.where(signal < 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)
