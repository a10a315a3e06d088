"""The paper's ablation: its rows as settings, run as DVC experiments."""
