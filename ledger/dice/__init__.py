"""Dice notation and formulas: one parser, one evaluator, and exact chances."""
