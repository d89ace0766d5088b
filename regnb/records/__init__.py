"""What goes to disk: the disposable cache, and the result tables that users keep."""
