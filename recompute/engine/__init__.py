"""From a package to figures: the database, its relations and the estimators."""
