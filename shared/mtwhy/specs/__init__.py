"""Each job's options. Imports only pydantic, so that help is instant."""
