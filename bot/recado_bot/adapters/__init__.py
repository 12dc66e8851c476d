"""Adapters translate between a platform and neutral messages. They decide nothing."""
