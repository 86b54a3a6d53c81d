"""The ABS's rivals for choices, and the terms that all choice models share."""
