"""Read DVC's own files, and hash data as DVC does."""
