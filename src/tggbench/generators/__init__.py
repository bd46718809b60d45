"""Generators: the contract, the registry, the controls and the models."""
