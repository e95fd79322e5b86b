"""The demo: two synthetic projects played through the real pipeline."""
