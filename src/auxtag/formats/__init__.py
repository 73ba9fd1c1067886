"""Files as documents, and documents as files: one module a format."""
