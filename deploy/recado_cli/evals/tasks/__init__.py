"""One file for each subject. A function under `@task` is a task, and raises `Failed` to fail."""
