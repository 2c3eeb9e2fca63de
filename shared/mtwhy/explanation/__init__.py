"""Why systems differ: causes, features, regression, checks and advice."""
