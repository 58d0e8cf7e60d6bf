"""Fits the models that read a visible page. Run it with `make train DATA=FOLDER`."""
