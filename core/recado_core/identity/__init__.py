"""Accounts, people, groups and their rights."""
