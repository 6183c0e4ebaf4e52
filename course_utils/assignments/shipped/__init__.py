"""The tasks of the four assignments. These files hold the solutions: students, try the tasks first."""
