"""Word alignment: models, links and their geometry."""
