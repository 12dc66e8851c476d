"""Signing in to mail and calendar servers, which several features need."""
