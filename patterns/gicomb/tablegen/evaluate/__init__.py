"""Gives statements their meaning: classes, fields and operators."""
