"""Measure runs and write their receipts."""
