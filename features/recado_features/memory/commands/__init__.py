"""/memory and /forget"""
