"""What any of our processes needs: resources, children and background work."""
