"""Hide secrets in everything that is published, stored or printed."""
