"""Logistic regression and optimal decisions, from scratch."""
